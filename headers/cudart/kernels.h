/* Kernels and their libraries. */

cudaError_t cudaLaunchKernel(const void *func, dim3 grid_dim, dim3 block_dim, void **args,
    size_t shared_mem, cudaStream_t);
cudaError_t cudaLaunchCooperativeKernel(const void *func, dim3 grid_dim, dim3 block_dim,
    void **args, size_t shared_mem, cudaStream_t);
cudaError_t cudaFuncSetCacheConfig(const void *func, enum cudaFuncCache);
cudaError_t cudaFuncSetAttribute(const void *func, enum cudaFuncAttribute, int);
cudaError_t cudaLaunchHostFunc(cudaStream_t, cudaHostFn_t, void *user_data);
cudaError_t cudaFuncSetSharedMemConfig(const void *func, enum cudaSharedMemConfig);
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *num_blocks, const void *func,
    int block_size, size_t dynamic_smem_size);
cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *dynamic_smem_size, const void *func,
    int num_blocks, int block_size);
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *num_blocks,
    const void *func, int block_size, size_t dynamic_smem_size, unsigned flags);
cudaError_t cudaGetSymbolAddress(void **dev_ptr, const void *symbol);
cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol);
cudaError_t cudaGetFuncBySymbol(cudaFunction_t *, const void *symbol_ptr);
#if IN_CUDA(11, 13)
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *, const void *func, void **args);
cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *, const void *func);
cudaError_t cudaOccupancyMaxPotentialClusterSize(int *cluster_size, const void *func,
    const cudaLaunchConfig_t *);
cudaError_t cudaOccupancyMaxActiveClusters(int *num_clusters, const void *func,
    const cudaLaunchConfig_t *);
#endif
#if IN_CUDA(11, 12)
cudaError_t cudaLaunchCooperativeKernelMultiDevice(struct cudaLaunchParams *, unsigned num_devices,
    unsigned flags);
cudaError_t cudaSetDoubleForDevice(double *d);
cudaError_t cudaSetDoubleForHost(double *d);
#endif
#if IN_CUDA(12, 13)
cudaError_t cudaFuncGetName(const char **name, const void *func);
cudaError_t cudaFuncGetParamInfo(const void *func, size_t param_index, size_t *param_offset,
    size_t *param_size);
cudaError_t cudaLibraryLoadData(cudaLibrary_t *, const void *code, enum cudaJitOption *,
    void **jit_options_values, unsigned num_jit_options, enum cudaLibraryOption *,
    void **library_option_values, unsigned num_library_options);
cudaError_t cudaLibraryLoadFromFile(cudaLibrary_t *, const char *file_name, enum cudaJitOption *,
    void **jit_options_values, unsigned num_jit_options, enum cudaLibraryOption *,
    void **library_option_values, unsigned num_library_options);
cudaError_t cudaLibraryUnload(cudaLibrary_t);
cudaError_t cudaLibraryGetKernel(cudaKernel_t *, cudaLibrary_t, const char *name);
cudaError_t cudaLibraryGetGlobal(void **dptr, size_t *bytes, cudaLibrary_t, const char *name);
cudaError_t cudaLibraryGetManaged(void **dptr, size_t *bytes, cudaLibrary_t, const char *name);
cudaError_t cudaLibraryGetUnifiedFunction(void **fptr, cudaLibrary_t, const char *symbol);
cudaError_t cudaLibraryGetKernelCount(unsigned *count, cudaLibrary_t);
cudaError_t cudaLibraryEnumerateKernels(cudaKernel_t *, unsigned num_kernels, cudaLibrary_t);
cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t, enum cudaFuncAttribute, int, int device);
cudaError_t cudaGetKernel(cudaKernel_t *, const void *entry_func_addr);
#endif
#if IN_CUDA(13, 13)
cudaError_t cudaFuncGetParamCount(const void *func, size_t *param_count);
cudaError_t cudaLaunchHostFunc_v2(cudaStream_t, cudaHostFn_t, void *user_data, unsigned sync_mode);
#endif
