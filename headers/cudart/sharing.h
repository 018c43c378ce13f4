/* Sharing with other processes and other APIs. */

cudaError_t cudaIpcGetEventHandle(cudaIpcEventHandle_t *, cudaEvent_t);
cudaError_t cudaIpcOpenEventHandle(cudaEvent_t *, cudaIpcEventHandle_t);
cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t *, void *);
cudaError_t cudaIpcOpenMemHandle(void **, cudaIpcMemHandle_t, unsigned flags);
cudaError_t cudaIpcCloseMemHandle(void *);
cudaError_t cudaDeviceGetNvSciSyncAttributes(void *nv_sci_sync_attr_list, int device, int flags);
cudaError_t cudaDestroyExternalMemory(cudaExternalMemory_t);
cudaError_t cudaDestroyExternalSemaphore(cudaExternalSemaphore_t);
#if IN_CUDA(11, 13)
cudaError_t cudaImportExternalMemory(cudaExternalMemory_t *,
    const struct cudaExternalMemoryHandleDesc *);
cudaError_t cudaExternalMemoryGetMappedBuffer(void **dev_ptr, cudaExternalMemory_t,
    const struct cudaExternalMemoryBufferDesc *);
cudaError_t cudaExternalMemoryGetMappedMipmappedArray(cudaMipmappedArray_t *, cudaExternalMemory_t,
    const struct cudaExternalMemoryMipmappedArrayDesc *);
cudaError_t cudaImportExternalSemaphore(cudaExternalSemaphore_t *,
    const struct cudaExternalSemaphoreHandleDesc *);
#endif
#if IN_CUDA(11, 12)
cudaError_t cudaSignalExternalSemaphoresAsync_v2(const cudaExternalSemaphore_t *,
    const struct cudaExternalSemaphoreSignalParams *, unsigned num_ext_sems, cudaStream_t);
cudaError_t cudaWaitExternalSemaphoresAsync_v2(const cudaExternalSemaphore_t *,
    const struct cudaExternalSemaphoreWaitParams *, unsigned num_ext_sems, cudaStream_t);
#endif
#if IN_CUDA(13, 13)
cudaError_t cudaSignalExternalSemaphoresAsync(const cudaExternalSemaphore_t *,
    const struct cudaExternalSemaphoreSignalParams *, unsigned num_ext_sems, cudaStream_t);
cudaError_t cudaWaitExternalSemaphoresAsync(const cudaExternalSemaphore_t *,
    const struct cudaExternalSemaphoreWaitParams *, unsigned num_ext_sems, cudaStream_t);
#endif
