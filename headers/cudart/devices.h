/* Devices, their contexts, errors, logs and versions. */

cudaError_t cudaDeviceReset(void);
cudaError_t cudaDeviceSynchronize(void);
cudaError_t cudaDeviceSetLimit(enum cudaLimit, size_t);
cudaError_t cudaDeviceGetLimit(size_t *p_value, enum cudaLimit);
cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *);
cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache);
cudaError_t cudaDeviceGetByPCIBusId(int *device, const char *pci_bus_id);
cudaError_t cudaDeviceGetPCIBusId(char *pci_bus_id, int len, int device);
cudaError_t cudaDeviceFlushGPUDirectRDMAWrites(enum cudaFlushGPUDirectRDMAWritesTarget,
    enum cudaFlushGPUDirectRDMAWritesScope);
cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *);
cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig);
cudaError_t cudaGetLastError(void);
cudaError_t cudaPeekAtLastError(void);
const char *cudaGetErrorName(cudaError_t);
const char *cudaGetErrorString(cudaError_t);
cudaError_t cudaGetDeviceCount(int *);
cudaError_t cudaDeviceGetAttribute(int *, enum cudaDeviceAttr, int device);
cudaError_t cudaDeviceGetP2PAttribute(int *, enum cudaDeviceP2PAttr, int src_device,
    int dst_device);
cudaError_t cudaSetDevice(int);
cudaError_t cudaGetDevice(int *);
cudaError_t cudaSetValidDevices(int *device_arr, int len);
cudaError_t cudaSetDeviceFlags(unsigned flags);
cudaError_t cudaGetDeviceFlags(unsigned *flags);
cudaError_t cudaCtxResetPersistingL2Cache(void);
cudaError_t cudaDeviceCanAccessPeer(int *can_access_peer, int device, int peer_device);
cudaError_t cudaDeviceEnablePeerAccess(int peer_device, unsigned flags);
cudaError_t cudaDeviceDisablePeerAccess(int peer_device);
cudaError_t cudaDriverGetVersion(int *);
cudaError_t cudaRuntimeGetVersion(int *);
cudaError_t cudaGetExportTable(const void **pp_export_table, const cudaUUID_t *);
#if IN_CUDA(11, 13)
cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *);
#endif
#if IN_CUDA(11, 12)
cudaError_t cudaThreadExit(void);
cudaError_t cudaThreadSynchronize(void);
cudaError_t cudaThreadSetLimit(enum cudaLimit, size_t);
cudaError_t cudaThreadGetLimit(size_t *p_value, enum cudaLimit);
cudaError_t cudaThreadGetCacheConfig(enum cudaFuncCache *);
cudaError_t cudaThreadSetCacheConfig(enum cudaFuncCache);
#endif
#if IN_CUDA(12, 13)
cudaError_t cudaDeviceRegisterAsyncNotification(int device, cudaAsyncCallback, void *user_data,
    cudaAsyncCallbackHandle_t *);
cudaError_t cudaDeviceUnregisterAsyncNotification(int device, cudaAsyncCallbackHandle_t);
cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags);
cudaError_t cudaGetDriverEntryPoint(const char *symbol, void **func_ptr, unsigned long long flags,
    enum cudaDriverEntryPointQueryResult *);
cudaError_t cudaGetDriverEntryPointByVersion(const char *symbol, void **func_ptr,
    unsigned cuda_version, unsigned long long flags, enum cudaDriverEntryPointQueryResult *);
#endif
#if IN_CUDA(11, 11)
cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *, int device);
cudaError_t cudaGetDriverEntryPoint(const char *symbol, void **func_ptr, unsigned long long flags);
#endif
#if IN_CUDA(12, 12)
cudaError_t cudaGetDeviceProperties_v2(struct cudaDeviceProp *, int device);
#endif
#if IN_CUDA(13, 13)
cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *, int device);
cudaError_t cudaDeviceGetHostAtomicCapabilities(unsigned *capabilities,
    const enum cudaAtomicOperation *, unsigned count, int device);
cudaError_t cudaDeviceGetP2PAtomicCapabilities(unsigned *capabilities,
    const enum cudaAtomicOperation *, unsigned count, int src_device, int dst_device);
cudaError_t cudaLogsRegisterCallback(cudaLogsCallback_t, void *user_data, cudaLogsCallbackHandle *);
cudaError_t cudaLogsUnregisterCallback(cudaLogsCallbackHandle);
cudaError_t cudaLogsCurrent(cudaLogIterator *, unsigned flags);
cudaError_t cudaLogsDumpToFile(cudaLogIterator *, const char *path_to_file, unsigned flags);
cudaError_t cudaDeviceGetDevResource(int device, cudaDevResource *, enum cudaDevResourceType);
cudaError_t cudaDevSmResourceSplitByCount(cudaDevResource *result, unsigned *nb_groups,
    const cudaDevResource *, cudaDevResource *remaining, unsigned flags, unsigned min_count);
cudaError_t cudaDevSmResourceSplit(cudaDevResource *result, unsigned nb_groups,
    const cudaDevResource *, cudaDevResource *remainder, unsigned flags,
    cudaDevSmResourceGroupParams *);
cudaError_t cudaDevResourceGenerateDesc(cudaDevResourceDesc_t *, cudaDevResource *,
    unsigned nb_resources);
cudaError_t cudaGreenCtxCreate(cudaExecutionContext_t *, cudaDevResourceDesc_t, int device,
    unsigned flags);
cudaError_t cudaExecutionCtxDestroy(cudaExecutionContext_t);
cudaError_t cudaExecutionCtxGetDevResource(cudaExecutionContext_t, cudaDevResource *,
    enum cudaDevResourceType);
cudaError_t cudaExecutionCtxGetDevice(int *device, cudaExecutionContext_t);
cudaError_t cudaExecutionCtxGetId(cudaExecutionContext_t, unsigned long long *ctx_id);
cudaError_t cudaExecutionCtxSynchronize(cudaExecutionContext_t);
cudaError_t cudaDeviceGetExecutionCtx(cudaExecutionContext_t *, int device);
#endif
