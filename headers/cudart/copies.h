/* Copies and fills. */

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *);
cudaError_t cudaMemcpy3DPeer(const struct cudaMemcpy3DPeerParms *);
cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *, cudaStream_t);
cudaError_t cudaMemcpy3DPeerAsync(const struct cudaMemcpy3DPeerParms *, cudaStream_t);
cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, enum cudaMemcpyKind);
cudaError_t cudaMemcpyPeer(void *dst, int dst_device, const void *src, int src_device,
    size_t count);
cudaError_t cudaMemcpy2D(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width,
    size_t height, enum cudaMemcpyKind);
cudaError_t cudaMemcpy2DToArray(cudaArray_t, size_t w_offset, size_t h_offset, const void *src,
    size_t spitch, size_t width, size_t height, enum cudaMemcpyKind);
cudaError_t cudaMemcpy2DFromArray(void *dst, size_t dpitch, cudaArray_const_t, size_t w_offset,
    size_t h_offset, size_t width, size_t height, enum cudaMemcpyKind);
cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t, size_t w_offset_dst, size_t h_offset_dst,
    cudaArray_const_t, size_t w_offset_src, size_t h_offset_src, size_t width, size_t height,
    enum cudaMemcpyKind);
cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *src, size_t count, size_t offset,
    enum cudaMemcpyKind);
cudaError_t cudaMemcpyFromSymbol(void *dst, const void *symbol, size_t count, size_t offset,
    enum cudaMemcpyKind);
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t, enum cudaMemcpyKind, cudaStream_t);
cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device, size_t,
    cudaStream_t);
cudaError_t cudaMemcpy2DAsync(void *dst, size_t dpitch, const void *src, size_t spitch,
    size_t width, size_t height, enum cudaMemcpyKind, cudaStream_t);
cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t, size_t w_offset, size_t h_offset, const void *src,
    size_t spitch, size_t width, size_t height, enum cudaMemcpyKind, cudaStream_t);
cudaError_t cudaMemcpy2DFromArrayAsync(void *dst, size_t dpitch, cudaArray_const_t, size_t w_offset,
    size_t h_offset, size_t width, size_t height, enum cudaMemcpyKind, cudaStream_t);
cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *src, size_t count,
    size_t offset, enum cudaMemcpyKind, cudaStream_t);
cudaError_t cudaMemcpyFromSymbolAsync(void *dst, const void *symbol, size_t count, size_t offset,
    enum cudaMemcpyKind, cudaStream_t);
cudaError_t cudaMemset(void *dev_ptr, int, size_t count);
cudaError_t cudaMemset2D(void *dev_ptr, size_t pitch, int, size_t width, size_t height);
cudaError_t cudaMemset3D(struct cudaPitchedPtr, int, struct cudaExtent);
cudaError_t cudaMemsetAsync(void *, int byte, size_t, cudaStream_t);
cudaError_t cudaMemset2DAsync(void *dev_ptr, size_t pitch, int, size_t width, size_t height,
    cudaStream_t);
cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr, int, struct cudaExtent, cudaStream_t);
cudaError_t cudaMemcpyToArray(cudaArray_t, size_t w_offset, size_t h_offset, const void *src,
    size_t count, enum cudaMemcpyKind);
cudaError_t cudaMemcpyFromArray(void *dst, cudaArray_const_t, size_t w_offset, size_t h_offset,
    size_t count, enum cudaMemcpyKind);
cudaError_t cudaMemcpyArrayToArray(cudaArray_t, size_t w_offset_dst, size_t h_offset_dst,
    cudaArray_const_t, size_t w_offset_src, size_t h_offset_src, size_t count, enum cudaMemcpyKind);
cudaError_t cudaMemcpyToArrayAsync(cudaArray_t, size_t w_offset, size_t h_offset, const void *src,
    size_t count, enum cudaMemcpyKind, cudaStream_t);
cudaError_t cudaMemcpyFromArrayAsync(void *dst, cudaArray_const_t, size_t w_offset, size_t h_offset,
    size_t count, enum cudaMemcpyKind, cudaStream_t);
#if IN_CUDA(12, 12)
cudaError_t cudaMemcpyBatchAsync(void **dsts, void **srcs, size_t *sizes, size_t count,
    struct cudaMemcpyAttributes *, size_t *attrs_idxs, size_t num_attrs, size_t *fail_idx,
    cudaStream_t);
cudaError_t cudaMemcpy3DBatchAsync(size_t num_ops, struct cudaMemcpy3DBatchOp *, size_t *fail_idx,
    unsigned long long flags, cudaStream_t);
#endif
#if IN_CUDA(13, 13)
cudaError_t cudaMemcpyBatchAsync(void *const *dsts, const void *const *srcs, const size_t *sizes,
    size_t count, struct cudaMemcpyAttributes *, size_t *attrs_idxs, size_t num_attrs,
    cudaStream_t);
cudaError_t cudaMemcpy3DBatchAsync(size_t num_ops, struct cudaMemcpy3DBatchOp *,
    unsigned long long flags, cudaStream_t);
cudaError_t cudaMemcpyWithAttributesAsync(void *dst, const void *src, size_t size,
    struct cudaMemcpyAttributes *, cudaStream_t);
cudaError_t cudaMemcpy3DWithAttributesAsync(struct cudaMemcpy3DBatchOp *, unsigned long long flags,
    cudaStream_t);
#endif
