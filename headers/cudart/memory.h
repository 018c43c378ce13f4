/* Allocations, pools and arrays. */

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *, int device);
cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t);
cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *, int device);
cudaError_t cudaMallocManaged(void **, size_t, unsigned flags);
cudaError_t cudaMalloc(void **, size_t);
cudaError_t cudaMallocHost(void **, size_t size);
cudaError_t cudaMallocPitch(void **dev_ptr, size_t *pitch, size_t width, size_t height);
cudaError_t cudaMallocArray(cudaArray_t *, const struct cudaChannelFormatDesc *, size_t width,
    size_t height, unsigned flags);
cudaError_t cudaFree(void *);
cudaError_t cudaFreeHost(void *);
cudaError_t cudaFreeArray(cudaArray_t);
cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t);
cudaError_t cudaHostAlloc(void **, size_t, unsigned flags);
cudaError_t cudaHostRegister(void *, size_t, unsigned flags);
cudaError_t cudaHostUnregister(void *);
cudaError_t cudaHostGetDevicePointer(void **on_device, void *on_host, unsigned flags);
cudaError_t cudaHostGetFlags(unsigned *p_flags, void *p_host);
cudaError_t cudaMalloc3D(struct cudaPitchedPtr *, struct cudaExtent);
cudaError_t cudaMalloc3DArray(cudaArray_t *, const struct cudaChannelFormatDesc *,
    struct cudaExtent, unsigned flags);
cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t *, const struct cudaChannelFormatDesc *,
    struct cudaExtent, unsigned num_levels, unsigned flags);
cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t *, cudaMipmappedArray_const_t, unsigned level);
cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes);
cudaError_t cudaArrayGetInfo(struct cudaChannelFormatDesc *, struct cudaExtent *, unsigned *flags,
    cudaArray_t);
cudaError_t cudaArrayGetPlane(cudaArray_t *, cudaArray_t, unsigned plane_idx);
cudaError_t cudaArrayGetMemoryRequirements(struct cudaArrayMemoryRequirements *, cudaArray_t,
    int device);
cudaError_t cudaMipmappedArrayGetMemoryRequirements(struct cudaArrayMemoryRequirements *,
    cudaMipmappedArray_t, int device);
cudaError_t cudaArrayGetSparseProperties(struct cudaArraySparseProperties *, cudaArray_t);
cudaError_t cudaMipmappedArrayGetSparseProperties(struct cudaArraySparseProperties *,
    cudaMipmappedArray_t);
cudaError_t cudaMemRangeGetAttribute(void *data, size_t data_size, enum cudaMemRangeAttribute,
    const void *dev_ptr, size_t count);
cudaError_t cudaMemRangeGetAttributes(void **data, size_t *data_sizes, enum cudaMemRangeAttribute *,
    size_t num_attributes, const void *dev_ptr, size_t count);
cudaError_t cudaMallocAsync(void **dev_ptr, size_t size, cudaStream_t);
cudaError_t cudaFreeAsync(void *, cudaStream_t);
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t, size_t keep_bytes);
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t, enum cudaMemPoolAttr, void *);
cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t, enum cudaMemPoolAttr, void *);
cudaError_t cudaMemPoolCreate(cudaMemPool_t *, const struct cudaMemPoolProps *);
cudaError_t cudaMemPoolDestroy(cudaMemPool_t);
cudaError_t cudaMallocFromPoolAsync(void **, size_t, cudaMemPool_t, cudaStream_t);
cudaError_t cudaMemPoolExportToShareableHandle(void *shareable_handle, cudaMemPool_t,
    enum cudaMemAllocationHandleType, unsigned flags);
cudaError_t cudaMemPoolImportFromShareableHandle(cudaMemPool_t *, void *shareable_handle,
    enum cudaMemAllocationHandleType, unsigned flags);
cudaError_t cudaMemPoolExportPointer(struct cudaMemPoolPtrExportData *, void *);
cudaError_t cudaMemPoolImportPointer(void **, cudaMemPool_t, struct cudaMemPoolPtrExportData *);
cudaError_t cudaGetChannelDesc(struct cudaChannelFormatDesc *, cudaArray_const_t);
struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
    enum cudaChannelFormatKind);
#if IN_CUDA(11, 13)
cudaError_t cudaMemPoolSetAccess(cudaMemPool_t, const struct cudaMemAccessDesc *, size_t count);
cudaError_t cudaMemPoolGetAccess(enum cudaMemAccessFlags *, cudaMemPool_t,
    struct cudaMemLocation *);
cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *, const void *);
#endif
#if IN_CUDA(11, 12)
cudaError_t cudaMemPrefetchAsync(const void *dev_ptr, size_t count, int dst_device, cudaStream_t);
cudaError_t cudaMemAdvise(const void *dev_ptr, size_t count, enum cudaMemoryAdvise, int device);
#endif
#if IN_CUDA(12, 12)
cudaError_t cudaMemPrefetchAsync_v2(const void *dev_ptr, size_t count, struct cudaMemLocation,
    unsigned flags, cudaStream_t);
cudaError_t cudaMemAdvise_v2(const void *dev_ptr, size_t count, enum cudaMemoryAdvise,
    struct cudaMemLocation);
#endif
#if IN_CUDA(13, 13)
cudaError_t cudaMemPrefetchAsync(const void *dev_ptr, size_t count, struct cudaMemLocation,
    unsigned flags, cudaStream_t);
cudaError_t cudaMemPrefetchBatchAsync(void **dptrs, size_t *sizes, size_t count,
    struct cudaMemLocation *, size_t *prefetch_loc_idxs, size_t num_prefetch_locs,
    unsigned long long flags, cudaStream_t);
cudaError_t cudaMemDiscardBatchAsync(void **dptrs, size_t *sizes, size_t count,
    unsigned long long flags, cudaStream_t);
cudaError_t cudaMemDiscardAndPrefetchBatchAsync(void **dptrs, size_t *sizes, size_t count,
    struct cudaMemLocation *, size_t *prefetch_loc_idxs, size_t num_prefetch_locs,
    unsigned long long flags, cudaStream_t);
cudaError_t cudaMemGetLocationInfo(void *dev_ptr, size_t size, size_t summary_granularity,
    size_t sampling_granularity, struct cudaMemLocation *);
cudaError_t cudaMemAdvise(const void *dev_ptr, size_t count, enum cudaMemoryAdvise,
    struct cudaMemLocation);
cudaError_t cudaMemGetDefaultMemPool(cudaMemPool_t *, struct cudaMemLocation *,
    enum cudaMemAllocationType);
cudaError_t cudaMemGetMemPool(cudaMemPool_t *, struct cudaMemLocation *,
    enum cudaMemAllocationType);
cudaError_t cudaMemSetMemPool(struct cudaMemLocation *, enum cudaMemAllocationType, cudaMemPool_t);
cudaError_t cudaLogsDumpToMemory(cudaLogIterator *, char *buffer, size_t *size, unsigned flags);
#endif
