/* The main table. */

struct OrtApi {
    OrtStatus *(*CreateStatus)(OrtErrorCode, const char *msg);
    OrtErrorCode (*GetErrorCode)(const OrtStatus *);
    const char *(*GetErrorMessage)(const OrtStatus *);
    OrtStatus *(*CreateEnv)(OrtLoggingLevel, const char *logid, OrtEnv **);
    OrtStatus *(*CreateEnvWithCustomLogger)(OrtLoggingFunction, void *context, OrtLoggingLevel,
        const char *log_id, OrtEnv **);
    OrtStatus *(*EnableTelemetryEvents)(const OrtEnv *);
    OrtStatus *(*DisableTelemetryEvents)(const OrtEnv *);
    OrtStatus *(*CreateSession)(const OrtEnv *, const char *path, const OrtSessionOptions *,
        OrtSession **);
    OrtStatus *(*CreateSessionFromArray)(const OrtEnv *, const void *model, size_t,
        const OrtSessionOptions *, OrtSession **);
    OrtStatus *(*Run)(OrtSession *, const OrtRunOptions *, const char *const *input_names,
        const OrtValue *const *, size_t, const char *const *output_names, size_t, OrtValue **);
    OrtStatus *(*CreateSessionOptions)(OrtSessionOptions **);
    OrtStatus *(*SetOptimizedModelFilePath)(OrtSessionOptions *, const char *path);
    OrtStatus *(*CloneSessionOptions)(const OrtSessionOptions *, OrtSessionOptions **);
    OrtStatus *(*SetSessionExecutionMode)(OrtSessionOptions *, ExecutionMode);
    OrtStatus *(*EnableProfiling)(OrtSessionOptions *, const char *path_prefix);
    OrtStatus *(*DisableProfiling)(OrtSessionOptions *);
    OrtStatus *(*EnableMemPattern)(OrtSessionOptions *);
    OrtStatus *(*DisableMemPattern)(OrtSessionOptions *);
    OrtStatus *(*EnableCpuMemArena)(OrtSessionOptions *);
    OrtStatus *(*DisableCpuMemArena)(OrtSessionOptions *);
    OrtStatus *(*SetSessionLogId)(OrtSessionOptions *, const char *);
    OrtStatus *(*SetSessionLogVerbosityLevel)(OrtSessionOptions *, int);
    OrtStatus *(*SetSessionLogSeverityLevel)(OrtSessionOptions *, int);
    OrtStatus *(*SetSessionGraphOptimizationLevel)(OrtSessionOptions *, GraphOptimizationLevel);
    OrtStatus *(*SetIntraOpNumThreads)(OrtSessionOptions *, int);
    OrtStatus *(*SetInterOpNumThreads)(OrtSessionOptions *, int);
    OrtStatus *(*CreateCustomOpDomain)(const char *domain, OrtCustomOpDomain **);
    OrtStatus *(*CustomOpDomain_Add)(OrtCustomOpDomain *, const OrtCustomOp *);
    OrtStatus *(*AddCustomOpDomain)(OrtSessionOptions *, OrtCustomOpDomain *);
    OrtStatus *(*RegisterCustomOpsLibrary)(OrtSessionOptions *, const char *library_path,
        void **library_handle);
    OrtStatus *(*SessionGetInputCount)(const OrtSession *, size_t *);
    OrtStatus *(*SessionGetOutputCount)(const OrtSession *, size_t *);
    OrtStatus *(*SessionGetOverridableInitializerCount)(const OrtSession *, size_t *);
    OrtStatus *(*SessionGetInputTypeInfo)(const OrtSession *, size_t, OrtTypeInfo **);
    OrtStatus *(*SessionGetOutputTypeInfo)(const OrtSession *, size_t, OrtTypeInfo **);
    OrtStatus *(*SessionGetOverridableInitializerTypeInfo)(const OrtSession *, size_t,
        OrtTypeInfo **);
    OrtStatus *(*SessionGetInputName)(const OrtSession *, size_t, OrtAllocator *, char **);
    OrtStatus *(*SessionGetOutputName)(const OrtSession *, size_t, OrtAllocator *, char **);
    OrtStatus *(*SessionGetOverridableInitializerName)(const OrtSession *, size_t, OrtAllocator *,
        char **);
    OrtStatus *(*CreateRunOptions)(OrtRunOptions **);
    OrtStatus *(*RunOptionsSetRunLogVerbosityLevel)(OrtRunOptions *, int);
    OrtStatus *(*RunOptionsSetRunLogSeverityLevel)(OrtRunOptions *, int);
    OrtStatus *(*RunOptionsSetRunTag)(OrtRunOptions *, const char *);
    OrtStatus *(*RunOptionsGetRunLogVerbosityLevel)(const OrtRunOptions *,
        int *log_verbosity_level);
    OrtStatus *(*RunOptionsGetRunLogSeverityLevel)(const OrtRunOptions *, int *log_severity_level);
    OrtStatus *(*RunOptionsGetRunTag)(const OrtRunOptions *, const char **run_tag);
    OrtStatus *(*RunOptionsSetTerminate)(OrtRunOptions *);
    OrtStatus *(*RunOptionsUnsetTerminate)(OrtRunOptions *);
    OrtStatus *(*CreateTensorAsOrtValue)(OrtAllocator *, const int64_t *shape, size_t rank,
        ONNXTensorElementDataType, OrtValue **);
    OrtStatus *(*CreateTensorWithDataAsOrtValue)(const OrtMemoryInfo *, void *address,
        size_t nbytes, const int64_t *shape, size_t rank, ONNXTensorElementDataType, OrtValue **);
    OrtStatus *(*IsTensor)(const OrtValue *, int *);
    OrtStatus *(*GetTensorMutableData)(OrtValue *, void **);
    OrtStatus *(*FillStringTensor)(OrtValue *, const char *const *, size_t count);
    OrtStatus *(*GetStringTensorDataLength)(const OrtValue *, size_t *);
    OrtStatus *(*GetStringTensorContent)(const OrtValue *, void *text, size_t nbytes,
        size_t *starts, size_t count);
    OrtStatus *(*CastTypeInfoToTensorInfo)(const OrtTypeInfo *, const OrtTensorTypeAndShapeInfo **);
    OrtStatus *(*GetOnnxTypeFromTypeInfo)(const OrtTypeInfo *, ONNXType *);
    OrtStatus *(*CreateTensorTypeAndShapeInfo)(OrtTensorTypeAndShapeInfo **);
    OrtStatus *(*SetTensorElementType)(OrtTensorTypeAndShapeInfo *, ONNXTensorElementDataType);
    OrtStatus *(*SetDimensions)(OrtTensorTypeAndShapeInfo *, const int64_t *dim_values,
        size_t dim_count);
    OrtStatus *(*GetTensorElementType)(const OrtTensorTypeAndShapeInfo *,
        ONNXTensorElementDataType *);
    OrtStatus *(*GetDimensionsCount)(const OrtTensorTypeAndShapeInfo *, size_t *);
    OrtStatus *(*GetDimensions)(const OrtTensorTypeAndShapeInfo *, int64_t *, size_t rank);
    OrtStatus *(*GetSymbolicDimensions)(const OrtTensorTypeAndShapeInfo *, const char **,
        size_t rank);
    OrtStatus *(*GetTensorShapeElementCount)(const OrtTensorTypeAndShapeInfo *, size_t *);
    OrtStatus *(*GetTensorTypeAndShape)(const OrtValue *, OrtTensorTypeAndShapeInfo **);
    OrtStatus *(*GetTypeInfo)(const OrtValue *, OrtTypeInfo **);
    OrtStatus *(*GetValueType)(const OrtValue *, ONNXType *);
    OrtStatus *(*CreateMemoryInfo)(const char *name, OrtAllocatorType, int device, OrtMemType,
        OrtMemoryInfo **);
    OrtStatus *(*CreateCpuMemoryInfo)(OrtAllocatorType, OrtMemType, OrtMemoryInfo **);
    OrtStatus *(*CompareMemoryInfo)(const OrtMemoryInfo *info1, const OrtMemoryInfo *info2, int *);
    OrtStatus *(*MemoryInfoGetName)(const OrtMemoryInfo *, const char **);
    OrtStatus *(*MemoryInfoGetId)(const OrtMemoryInfo *, int *);
    OrtStatus *(*MemoryInfoGetMemType)(const OrtMemoryInfo *, OrtMemType *);
    OrtStatus *(*MemoryInfoGetType)(const OrtMemoryInfo *, OrtAllocatorType *);
    OrtStatus *(*AllocatorAlloc)(OrtAllocator *, size_t, void **);
    OrtStatus *(*AllocatorFree)(OrtAllocator *, void *);
    OrtStatus *(*AllocatorGetInfo)(const OrtAllocator *, const OrtMemoryInfo **);
    OrtStatus *(*GetAllocatorWithDefaultOptions)(OrtAllocator **);
    OrtStatus *(*AddFreeDimensionOverride)(OrtSessionOptions *, const char *denotation, int64_t);
    OrtStatus *(*GetValue)(const OrtValue *, int index, OrtAllocator *, OrtValue **);
    OrtStatus *(*GetValueCount)(const OrtValue *, size_t *);
    OrtStatus *(*CreateValue)(const OrtValue *const *, size_t, ONNXType, OrtValue **);
    OrtStatus *(*CreateOpaqueValue)(const char *domain_name, const char *type_name,
        const void *data_container, size_t data_container_size, OrtValue **);
    OrtStatus *(*GetOpaqueValue)(const char *domain_name, const char *type_name, const OrtValue *,
        void *data_container, size_t data_container_size);
    OrtStatus *(*KernelInfoGetAttribute_float)(const OrtKernelInfo *, const char *name, float *);
    OrtStatus *(*KernelInfoGetAttribute_int64)(const OrtKernelInfo *, const char *name, int64_t *);
    OrtStatus *(*KernelInfoGetAttribute_string)(const OrtKernelInfo *, const char *name, char *,
        size_t *size);
    OrtStatus *(*KernelContext_GetInputCount)(const OrtKernelContext *, size_t *);
    OrtStatus *(*KernelContext_GetOutputCount)(const OrtKernelContext *, size_t *);
    OrtStatus *(*KernelContext_GetInput)(const OrtKernelContext *, size_t index, const OrtValue **);
    OrtStatus *(*KernelContext_GetOutput)(OrtKernelContext *, size_t index,
        const int64_t *dim_values, size_t dim_count, OrtValue **);
    void (*ReleaseEnv)(OrtEnv *);
    void (*ReleaseStatus)(OrtStatus *);
    void (*ReleaseMemoryInfo)(OrtMemoryInfo *);
    void (*ReleaseSession)(OrtSession *);
    void (*ReleaseValue)(OrtValue *);
    void (*ReleaseRunOptions)(OrtRunOptions *);
    void (*ReleaseTypeInfo)(OrtTypeInfo *);
    void (*ReleaseTensorTypeAndShapeInfo)(OrtTensorTypeAndShapeInfo *);
    void (*ReleaseSessionOptions)(OrtSessionOptions *);
    void (*ReleaseCustomOpDomain)(OrtCustomOpDomain *);
#if ORT_API_VERSION >= 2
    OrtStatus *(*GetDenotationFromTypeInfo)(const OrtTypeInfo *, const char **const denotation,
        size_t *len);
    OrtStatus *(*CastTypeInfoToMapTypeInfo)(const OrtTypeInfo *, const OrtMapTypeInfo **);
    OrtStatus *(*CastTypeInfoToSequenceTypeInfo)(const OrtTypeInfo *, const OrtSequenceTypeInfo **);
    OrtStatus *(*GetMapKeyType)(const OrtMapTypeInfo *, ONNXTensorElementDataType *);
    OrtStatus *(*GetMapValueType)(const OrtMapTypeInfo *, OrtTypeInfo **);
    OrtStatus *(*GetSequenceElementType)(const OrtSequenceTypeInfo *, OrtTypeInfo **);
    void (*ReleaseMapTypeInfo)(OrtMapTypeInfo *);
    void (*ReleaseSequenceTypeInfo)(OrtSequenceTypeInfo *);
    OrtStatus *(*SessionEndProfiling)(OrtSession *, OrtAllocator *, char **path);
    OrtStatus *(*SessionGetModelMetadata)(const OrtSession *, OrtModelMetadata **);
    OrtStatus *(*ModelMetadataGetProducerName)(const OrtModelMetadata *, OrtAllocator *, char **);
    OrtStatus *(*ModelMetadataGetGraphName)(const OrtModelMetadata *, OrtAllocator *, char **);
    OrtStatus *(*ModelMetadataGetDomain)(const OrtModelMetadata *, OrtAllocator *, char **);
    OrtStatus *(*ModelMetadataGetDescription)(const OrtModelMetadata *, OrtAllocator *, char **);
    OrtStatus *(*ModelMetadataLookupCustomMetadataMap)(const OrtModelMetadata *, OrtAllocator *,
        const char *key, char **);
    OrtStatus *(*ModelMetadataGetVersion)(const OrtModelMetadata *, int64_t *);
    void (*ReleaseModelMetadata)(OrtModelMetadata *);
#endif
#if ORT_API_VERSION >= 3
    OrtStatus *(*CreateEnvWithGlobalThreadPools)(OrtLoggingLevel, const char *logid,
        const OrtThreadingOptions *, OrtEnv **);
    OrtStatus *(*DisablePerSessionThreads)(OrtSessionOptions *);
    OrtStatus *(*CreateThreadingOptions)(OrtThreadingOptions **);
    void (*ReleaseThreadingOptions)(OrtThreadingOptions *);
    OrtStatus *(*ModelMetadataGetCustomMetadataMapKeys)(const OrtModelMetadata *, OrtAllocator *,
        char ***, int64_t *count);
    OrtStatus *(*AddFreeDimensionOverrideByName)(OrtSessionOptions *, const char *, int64_t);
#endif
#if ORT_API_VERSION >= 4
    OrtStatus *(*GetAvailableProviders)(char ***, int *count);
    OrtStatus *(*ReleaseAvailableProviders)(char **, int count);
#endif
#if ORT_API_VERSION >= 5
    OrtStatus *(*GetStringTensorElementLength)(const OrtValue *, size_t index, size_t *);
    OrtStatus *(*GetStringTensorElement)(const OrtValue *, size_t s_len, size_t index, void *s);
    OrtStatus *(*FillStringTensorElement)(OrtValue *, const char *s, size_t index);
    OrtStatus *(*AddSessionConfigEntry)(OrtSessionOptions *, const char *key, const char *);
    OrtStatus *(*CreateAllocator)(const OrtSession *, const OrtMemoryInfo *, OrtAllocator **);
    void (*ReleaseAllocator)(OrtAllocator *);
    OrtStatus *(*RunWithBinding)(OrtSession *, const OrtRunOptions *, const OrtIoBinding *);
    OrtStatus *(*CreateIoBinding)(OrtSession *, OrtIoBinding **);
    void (*ReleaseIoBinding)(OrtIoBinding *);
    OrtStatus *(*BindInput)(OrtIoBinding *, const char *name, const OrtValue *);
    OrtStatus *(*BindOutput)(OrtIoBinding *, const char *name, const OrtValue *);
    OrtStatus *(*BindOutputToDevice)(OrtIoBinding *, const char *name, const OrtMemoryInfo *);
    OrtStatus *(*GetBoundOutputNames)(const OrtIoBinding *, OrtAllocator *, char **buffer,
        size_t **lengths, size_t *count);
    OrtStatus *(*GetBoundOutputValues)(const OrtIoBinding *, OrtAllocator *, OrtValue ***,
        size_t *count);
    void (*ClearBoundInputs)(OrtIoBinding *);
    void (*ClearBoundOutputs)(OrtIoBinding *);
    OrtStatus *(*TensorAt)(OrtValue *, const int64_t *location_values, size_t location_values_count,
        void **);
    OrtStatus *(*CreateAndRegisterAllocator)(OrtEnv *, const OrtMemoryInfo *, const OrtArenaCfg *);
    OrtStatus *(*SetLanguageProjection)(const OrtEnv *, OrtLanguageProjection);
    OrtStatus *(*SessionGetProfilingStartTimeNs)(const OrtSession *, uint64_t *);
    OrtStatus *(*SetGlobalIntraOpNumThreads)(OrtThreadingOptions *, int intra_op_num_threads);
    OrtStatus *(*SetGlobalInterOpNumThreads)(OrtThreadingOptions *, int inter_op_num_threads);
    OrtStatus *(*SetGlobalSpinControl)(OrtThreadingOptions *, int allow_spinning);
#endif
#if ORT_API_VERSION >= 6
    OrtStatus *(*AddInitializer)(OrtSessionOptions *, const char *name, const OrtValue *);
    OrtStatus *(*CreateEnvWithCustomLoggerAndGlobalThreadPools)(OrtLoggingFunction,
        void *logger_param, OrtLoggingLevel, const char *logid, const OrtThreadingOptions *,
        OrtEnv **);
    OrtStatus *(*SessionOptionsAppendExecutionProvider_CUDA)(OrtSessionOptions *,
        const OrtCUDAProviderOptions *);
    OrtStatus *(*SessionOptionsAppendExecutionProvider_ROCM)(OrtSessionOptions *,
        const OrtROCMProviderOptions *);
    OrtStatus *(*SessionOptionsAppendExecutionProvider_OpenVINO)(OrtSessionOptions *,
        const OrtOpenVINOProviderOptions *);
    OrtStatus *(*SetGlobalDenormalAsZero)(OrtThreadingOptions *);
    OrtStatus *(*CreateArenaCfg)(size_t max_mem, int arena_extend_strategy,
        int initial_chunk_size_bytes, int max_dead_bytes_per_chunk, OrtArenaCfg **);
    void (*ReleaseArenaCfg)(OrtArenaCfg *);
#endif
#if ORT_API_VERSION >= 7
    OrtStatus *(*ModelMetadataGetGraphDescription)(const OrtModelMetadata *, OrtAllocator *,
        char **);
    OrtStatus *(*SessionOptionsAppendExecutionProvider_TensorRT)(OrtSessionOptions *,
        const OrtTensorRTProviderOptions *);
    OrtStatus *(*SetCurrentGpuDeviceId)(int device_id);
    OrtStatus *(*GetCurrentGpuDeviceId)(int *device_id);
#endif
#if ORT_API_VERSION >= 8
    OrtStatus *(*KernelInfoGetAttributeArray_float)(const OrtKernelInfo *, const char *name,
        float *, size_t *size);
    OrtStatus *(*KernelInfoGetAttributeArray_int64)(const OrtKernelInfo *, const char *name,
        int64_t *, size_t *size);
    OrtStatus *(*CreateArenaCfgV2)(const char *const *arena_config_keys,
        const size_t *arena_config_values, size_t num_keys, OrtArenaCfg **);
    OrtStatus *(*AddRunConfigEntry)(OrtRunOptions *, const char *key, const char *);
    OrtStatus *(*CreatePrepackedWeightsContainer)(OrtPrepackedWeightsContainer **);
    void (*ReleasePrepackedWeightsContainer)(OrtPrepackedWeightsContainer *);
    OrtStatus *(*CreateSessionWithPrepackedWeightsContainer)(const OrtEnv *, const char *model_path,
        const OrtSessionOptions *, OrtPrepackedWeightsContainer *, OrtSession **);
    OrtStatus *(*CreateSessionFromArrayWithPrepackedWeightsContainer)(const OrtEnv *,
        const void *model_data, size_t model_data_length, const OrtSessionOptions *,
        OrtPrepackedWeightsContainer *, OrtSession **);
#endif
#if ORT_API_VERSION >= 9
    OrtStatus *(*SessionOptionsAppendExecutionProvider_TensorRT_V2)(OrtSessionOptions *,
        const OrtTensorRTProviderOptionsV2 *);
    OrtStatus *(*CreateTensorRTProviderOptions)(OrtTensorRTProviderOptionsV2 **);
    OrtStatus *(*UpdateTensorRTProviderOptions)(OrtTensorRTProviderOptionsV2 *,
        const char *const *keys, const char *const *values, size_t);
    OrtStatus *(*GetTensorRTProviderOptionsAsString)(const OrtTensorRTProviderOptionsV2 *,
        OrtAllocator *, char **);
    void (*ReleaseTensorRTProviderOptions)(OrtTensorRTProviderOptionsV2 *);
    OrtStatus *(*EnableOrtCustomOps)(OrtSessionOptions *);
    OrtStatus *(*RegisterAllocator)(OrtEnv *, OrtAllocator *);
    OrtStatus *(*UnregisterAllocator)(OrtEnv *, const OrtMemoryInfo *);
    OrtStatus *(*IsSparseTensor)(const OrtValue *, int *);
    OrtStatus *(*CreateSparseTensorAsOrtValue)(OrtAllocator *, const int64_t *dense_shape,
        size_t dense_shape_len, ONNXTensorElementDataType, OrtValue **);
    OrtStatus *(*FillSparseTensorCoo)(OrtValue *, const OrtMemoryInfo *,
        const int64_t *values_shape, size_t values_shape_len, const void *values,
        const int64_t *indices_data, size_t indices_num);
    OrtStatus *(*FillSparseTensorCsr)(OrtValue *, const OrtMemoryInfo *,
        const int64_t *values_shape, size_t values_shape_len, const void *values,
        const int64_t *inner_indices_data, size_t inner_indices_num,
        const int64_t *outer_indices_data, size_t outer_indices_num);
    OrtStatus *(*FillSparseTensorBlockSparse)(OrtValue *, const OrtMemoryInfo *,
        const int64_t *values_shape, size_t values_shape_len, const void *values,
        const int64_t *indices_shape_data, size_t indices_shape_len, const int32_t *indices_data);
    OrtStatus *(*CreateSparseTensorWithValuesAsOrtValue)(const OrtMemoryInfo *, void *p_data,
        const int64_t *dense_shape, size_t dense_shape_len, const int64_t *values_shape,
        size_t values_shape_len, ONNXTensorElementDataType, OrtValue **);
    OrtStatus *(*UseCooIndices)(OrtValue *, int64_t *indices_data, size_t indices_num);
    OrtStatus *(*UseCsrIndices)(OrtValue *, int64_t *inner_data, size_t inner_num,
        int64_t *outer_data, size_t outer_num);
    OrtStatus *(*UseBlockSparseIndices)(OrtValue *, const int64_t *indices_shape,
        size_t indices_shape_len, int32_t *indices_data);
    OrtStatus *(*GetSparseTensorFormat)(const OrtValue *, OrtSparseFormat *);
    OrtStatus *(*GetSparseTensorValuesTypeAndShape)(const OrtValue *, OrtTensorTypeAndShapeInfo **);
    OrtStatus *(*GetSparseTensorValues)(const OrtValue *, const void **);
    OrtStatus *(*GetSparseTensorIndicesTypeShape)(const OrtValue *, OrtSparseIndicesFormat,
        OrtTensorTypeAndShapeInfo **);
    OrtStatus *(*GetSparseTensorIndices)(const OrtValue *, OrtSparseIndicesFormat,
        size_t *num_indices, const void **indices);
#endif
#if ORT_API_VERSION >= 10
    OrtStatus *(*HasValue)(const OrtValue *, int *);
    OrtStatus *(*KernelContext_GetGPUComputeStream)(const OrtKernelContext *, void **);
    OrtStatus *(*GetTensorMemoryInfo)(const OrtValue *, const OrtMemoryInfo **);
    OrtStatus *(*GetExecutionProviderApi)(const char *provider_name, uint32_t version,
        const void **provider_api);
    OrtStatus *(*SessionOptionsSetCustomCreateThreadFn)(OrtSessionOptions *,
        OrtCustomCreateThreadFn);
    OrtStatus *(*SessionOptionsSetCustomThreadCreationOptions)(OrtSessionOptions *,
        void *ort_custom_thread_creation_options);
    OrtStatus *(*SessionOptionsSetCustomJoinThreadFn)(OrtSessionOptions *, OrtCustomJoinThreadFn);
    OrtStatus *(*SetGlobalCustomCreateThreadFn)(OrtThreadingOptions *, OrtCustomCreateThreadFn);
    OrtStatus *(*SetGlobalCustomThreadCreationOptions)(OrtThreadingOptions *,
        void *ort_custom_thread_creation_options);
    OrtStatus *(*SetGlobalCustomJoinThreadFn)(OrtThreadingOptions *, OrtCustomJoinThreadFn);
    OrtStatus *(*SynchronizeBoundInputs)(OrtIoBinding *);
    OrtStatus *(*SynchronizeBoundOutputs)(OrtIoBinding *);
#endif
#if ORT_API_VERSION >= 11
    OrtStatus *(*SessionOptionsAppendExecutionProvider_CUDA_V2)(OrtSessionOptions *,
        const OrtCUDAProviderOptionsV2 *);
    OrtStatus *(*CreateCUDAProviderOptions)(OrtCUDAProviderOptionsV2 **);
    OrtStatus *(*UpdateCUDAProviderOptions)(OrtCUDAProviderOptionsV2 *, const char *const *keys,
        const char *const *values, size_t);
    OrtStatus *(*GetCUDAProviderOptionsAsString)(const OrtCUDAProviderOptionsV2 *, OrtAllocator *,
        char **);
    void (*ReleaseCUDAProviderOptions)(OrtCUDAProviderOptionsV2 *);
    OrtStatus *(*SessionOptionsAppendExecutionProvider_MIGraphX)(OrtSessionOptions *,
        const OrtMIGraphXProviderOptions *);
#endif
#if ORT_API_VERSION >= 12
    OrtStatus *(*AddExternalInitializers)(OrtSessionOptions *, const char *const *names,
        const OrtValue *const *, size_t);
    OrtStatus *(*CreateOpAttr)(const char *name, const void *data, int len, OrtOpAttrType,
        OrtOpAttr **);
    void (*ReleaseOpAttr)(OrtOpAttr *);
    OrtStatus *(*CreateOp)(const OrtKernelInfo *, const char *op_name, const char *domain,
        int version, const char **type_constraint_names, const ONNXTensorElementDataType *,
        int type_constraint_count, const OrtOpAttr *const *, int attr_count, int input_count,
        int output_count, OrtOp **);
    OrtStatus *(*InvokeOp)(const OrtKernelContext *, const OrtOp *, const OrtValue *const *,
        int input_count, OrtValue *const *, int output_count);
    void (*ReleaseOp)(OrtOp *);
    OrtStatus *(*SessionOptionsAppendExecutionProvider)(OrtSessionOptions *, const char *provider,
        const char *const *keys, const char *const *values, size_t);
    OrtStatus *(*CopyKernelInfo)(const OrtKernelInfo *, OrtKernelInfo **);
    void (*ReleaseKernelInfo)(OrtKernelInfo *);
#endif
#if ORT_API_VERSION >= 13
    const OrtTrainingApi *(*GetTrainingApi)(uint32_t version);
    OrtStatus *(*SessionOptionsAppendExecutionProvider_CANN)(OrtSessionOptions *,
        const OrtCANNProviderOptions *);
    OrtStatus *(*CreateCANNProviderOptions)(OrtCANNProviderOptions **);
    OrtStatus *(*UpdateCANNProviderOptions)(OrtCANNProviderOptions *,
        const char *const *provider_options_keys, const char *const *provider_options_values,
        size_t num_keys);
    OrtStatus *(*GetCANNProviderOptionsAsString)(const OrtCANNProviderOptions *, OrtAllocator *,
        char **);
    void (*ReleaseCANNProviderOptions)(OrtCANNProviderOptions *);
#endif
#if ORT_API_VERSION >= 14
    void (*MemoryInfoGetDeviceType)(const OrtMemoryInfo *, OrtMemoryInfoDeviceType *);
    OrtStatus *(*UpdateEnvWithCustomLogLevel)(OrtEnv *, OrtLoggingLevel);
    OrtStatus *(*SetGlobalIntraOpThreadAffinity)(OrtThreadingOptions *,
        const char *affinity_string);
    OrtStatus *(*RegisterCustomOpsLibrary_V2)(OrtSessionOptions *, const char *path);
    OrtStatus *(*RegisterCustomOpsUsingFunction)(OrtSessionOptions *,
        const char *registration_func_name);
    OrtStatus *(*KernelInfo_GetInputCount)(const OrtKernelInfo *, size_t *);
    OrtStatus *(*KernelInfo_GetOutputCount)(const OrtKernelInfo *, size_t *);
    OrtStatus *(*KernelInfo_GetInputName)(const OrtKernelInfo *, size_t index, char *,
        size_t *size);
    OrtStatus *(*KernelInfo_GetOutputName)(const OrtKernelInfo *, size_t index, char *,
        size_t *size);
    OrtStatus *(*KernelInfo_GetInputTypeInfo)(const OrtKernelInfo *, size_t index, OrtTypeInfo **);
    OrtStatus *(*KernelInfo_GetOutputTypeInfo)(const OrtKernelInfo *, size_t index, OrtTypeInfo **);
    OrtStatus *(*KernelInfoGetAttribute_tensor)(const OrtKernelInfo *, const char *name,
        OrtAllocator *, OrtValue **);
    OrtStatus *(*HasSessionConfigEntry)(const OrtSessionOptions *, const char *config_key, int *);
    OrtStatus *(*GetSessionConfigEntry)(const OrtSessionOptions *, const char *config_key,
        char *config_value, size_t *size);
#endif
#if ORT_API_VERSION >= 15
    OrtStatus *(*SessionOptionsAppendExecutionProvider_Dnnl)(OrtSessionOptions *,
        const OrtDnnlProviderOptions *);
    OrtStatus *(*CreateDnnlProviderOptions)(OrtDnnlProviderOptions **);
    OrtStatus *(*UpdateDnnlProviderOptions)(OrtDnnlProviderOptions *,
        const char *const *provider_options_keys, const char *const *provider_options_values,
        size_t num_keys);
    OrtStatus *(*GetDnnlProviderOptionsAsString)(const OrtDnnlProviderOptions *, OrtAllocator *,
        char **);
    void (*ReleaseDnnlProviderOptions)(OrtDnnlProviderOptions *);
    OrtStatus *(*KernelInfo_GetNodeName)(const OrtKernelInfo *, char *, size_t *size);
    OrtStatus *(*KernelInfo_GetLogger)(const OrtKernelInfo *, const OrtLogger **);
    OrtStatus *(*KernelContext_GetLogger)(const OrtKernelContext *, const OrtLogger **);
    OrtStatus *(*Logger_LogMessage)(const OrtLogger *, OrtLoggingLevel, const char *message,
        const char *file_path, int line_number, const char *func_name);
    OrtStatus *(*Logger_GetLoggingSeverityLevel)(const OrtLogger *, OrtLoggingLevel *);
    OrtStatus *(*KernelInfoGetConstantInput_tensor)(const OrtKernelInfo *, size_t index,
        int *is_constant, const OrtValue **);
    OrtStatus *(*CastTypeInfoToOptionalTypeInfo)(const OrtTypeInfo *, const OrtOptionalTypeInfo **);
    OrtStatus *(*GetOptionalContainedTypeInfo)(const OrtOptionalTypeInfo *, OrtTypeInfo **);
    OrtStatus *(*GetResizedStringTensorElementBuffer)(OrtValue *, size_t index, size_t nbytes,
        char **);
    OrtStatus *(*KernelContext_GetAllocator)(const OrtKernelContext *, const OrtMemoryInfo *,
        OrtAllocator **);
    const char *(*GetBuildInfoString)(void);
#endif
#if ORT_API_VERSION >= 16
    OrtStatus *(*CreateROCMProviderOptions)(OrtROCMProviderOptions **);
    OrtStatus *(*UpdateROCMProviderOptions)(OrtROCMProviderOptions *,
        const char *const *provider_options_keys, const char *const *provider_options_values,
        size_t num_keys);
    OrtStatus *(*GetROCMProviderOptionsAsString)(const OrtROCMProviderOptions *, OrtAllocator *,
        char **);
    void (*ReleaseROCMProviderOptions)(OrtROCMProviderOptions *);
    OrtStatus *(*CreateAndRegisterAllocatorV2)(OrtEnv *, const char *provider_type,
        const OrtMemoryInfo *, const OrtArenaCfg *, const char *const *provider_options_keys,
        const char *const *provider_options_values, size_t num_keys);
    OrtStatus *(*RunAsync)(OrtSession *, const OrtRunOptions *, const char *const *input_names,
        const OrtValue *const *, size_t input_len, const char *const *output_names,
        size_t output_names_len, OrtValue **, RunAsyncCallbackFn, void *user_data);
    OrtStatus *(*UpdateTensorRTProviderOptionsWithValue)(OrtTensorRTProviderOptionsV2 *,
        const char *key, void *);
    OrtStatus *(*GetTensorRTProviderOptionsByName)(const OrtTensorRTProviderOptionsV2 *,
        const char *key, void **);
    OrtStatus *(*UpdateCUDAProviderOptionsWithValue)(OrtCUDAProviderOptionsV2 *, const char *key,
        void *);
    OrtStatus *(*GetCUDAProviderOptionsByName)(const OrtCUDAProviderOptionsV2 *, const char *key,
        void **);
    OrtStatus *(*KernelContext_GetResource)(const OrtKernelContext *, int resource_version,
        int resource_id, void **resource);
#endif
#if ORT_API_VERSION >= 17
    OrtStatus *(*SetUserLoggingFunction)(OrtSessionOptions *, OrtLoggingFunction,
        void *user_logging_param);
    OrtStatus *(*ShapeInferContext_GetInputCount)(const OrtShapeInferContext *, size_t *);
    OrtStatus *(*ShapeInferContext_GetInputTypeShape)(const OrtShapeInferContext *, size_t index,
        OrtTensorTypeAndShapeInfo **);
    OrtStatus *(*ShapeInferContext_GetAttribute)(const OrtShapeInferContext *,
        const char *attr_name, const OrtOpAttr **);
    OrtStatus *(*ShapeInferContext_SetOutputTypeShape)(const OrtShapeInferContext *, size_t index,
        const OrtTensorTypeAndShapeInfo *);
    OrtStatus *(*SetSymbolicDimensions)(OrtTensorTypeAndShapeInfo *, const char **dim_params,
        size_t dim_params_length);
    OrtStatus *(*ReadOpAttr)(const OrtOpAttr *, OrtOpAttrType, void *data, size_t len, size_t *);
    OrtStatus *(*SetDeterministicCompute)(OrtSessionOptions *, _Bool);
    OrtStatus *(*KernelContext_ParallelFor)(const OrtKernelContext *, void (*fn)(void *, size_t),
        size_t total, size_t num_batch, void *usr_data);
    OrtStatus *(*SessionOptionsAppendExecutionProvider_OpenVINO_V2)(OrtSessionOptions *,
        const char *const *provider_options_keys, const char *const *provider_options_values,
        size_t num_keys);
#endif
#if ORT_API_VERSION >= 18
    OrtStatus *(*SessionOptionsAppendExecutionProvider_VitisAI)(OrtSessionOptions *,
        const char *const *provider_options_keys, const char *const *provider_options_values,
        size_t num_keys);
    OrtStatus *(*KernelContext_GetScratchBuffer)(const OrtKernelContext *, const OrtMemoryInfo *,
        size_t count_or_bytes, void **);
    OrtStatus *(*KernelInfoGetAllocator)(const OrtKernelInfo *, OrtMemType, OrtAllocator **);
    OrtStatus *(*AddExternalInitializersFromFilesInMemory)(OrtSessionOptions *,
        const char *const *external_initializer_file_names,
        char *const *external_initializer_file_buffer_array,
        const size_t *external_initializer_file_lengths, size_t num_external_initializer_files);
#endif
#if ORT_API_VERSION >= 20
    OrtStatus *(*CreateLoraAdapter)(const char *adapter_file_path, OrtAllocator *,
        OrtLoraAdapter **);
    OrtStatus *(*CreateLoraAdapterFromArray)(const void *bytes, size_t num_bytes, OrtAllocator *,
        OrtLoraAdapter **);
    void (*ReleaseLoraAdapter)(OrtLoraAdapter *);
    OrtStatus *(*RunOptionsAddActiveLoraAdapter)(OrtRunOptions *, const OrtLoraAdapter *);
    OrtStatus *(*SetEpDynamicOptions)(OrtSession *, const char *const *keys,
        const char *const *values, size_t kv_len);
#endif
#if ORT_API_VERSION >= 22
    void (*ReleaseValueInfo)(OrtValueInfo *);
    void (*ReleaseNode)(OrtNode *);
    void (*ReleaseGraph)(OrtGraph *);
    void (*ReleaseModel)(OrtModel *);
    OrtStatus *(*GetValueInfoName)(const OrtValueInfo *, const char **name);
    OrtStatus *(*GetValueInfoTypeInfo)(const OrtValueInfo *, const OrtTypeInfo **);
    const OrtModelEditorApi *(*GetModelEditorApi)(void);
    OrtStatus *(*CreateTensorWithDataAndDeleterAsOrtValue)(OrtAllocator *, void *p_data,
        size_t p_data_len, const int64_t *shape, size_t shape_len, ONNXTensorElementDataType,
        OrtValue **);
    OrtStatus *(*SessionOptionsSetLoadCancellationFlag)(OrtSessionOptions *, _Bool cancel);
    const OrtCompileApi *(*GetCompileApi)(void);
    void (*CreateKeyValuePairs)(OrtKeyValuePairs **);
    void (*AddKeyValuePair)(OrtKeyValuePairs *, const char *key, const char *);
    const char *(*GetKeyValue)(const OrtKeyValuePairs *, const char *key);
    void (*GetKeyValuePairs)(const OrtKeyValuePairs *, const char *const **keys,
        const char *const **values, size_t *count);
    void (*RemoveKeyValuePair)(OrtKeyValuePairs *, const char *key);
    void (*ReleaseKeyValuePairs)(OrtKeyValuePairs *);
    OrtStatus *(*RegisterExecutionProviderLibrary)(OrtEnv *, const char *name, const char *path);
    OrtStatus *(*UnregisterExecutionProviderLibrary)(OrtEnv *, const char *name);
    OrtStatus *(*GetEpDevices)(const OrtEnv *, const OrtEpDevice *const **, size_t *count);
    OrtStatus *(*SessionOptionsAppendExecutionProvider_V2)(OrtSessionOptions *, OrtEnv *,
        const OrtEpDevice *const *, size_t, const char *const *keys, const char *const *values,
        size_t);
    OrtStatus *(*SessionOptionsSetEpSelectionPolicy)(OrtSessionOptions *,
        OrtExecutionProviderDevicePolicy);
    OrtStatus *(*SessionOptionsSetEpSelectionPolicyDelegate)(OrtSessionOptions *,
        EpSelectionDelegate, void *delegate_state);
    OrtHardwareDeviceType (*HardwareDevice_Type)(const OrtHardwareDevice *);
    uint32_t (*HardwareDevice_VendorId)(const OrtHardwareDevice *);
    const char *(*HardwareDevice_Vendor)(const OrtHardwareDevice *);
    uint32_t (*HardwareDevice_DeviceId)(const OrtHardwareDevice *);
    const OrtKeyValuePairs *(*HardwareDevice_Metadata)(const OrtHardwareDevice *);
    const char *(*EpDevice_EpName)(const OrtEpDevice *);
    const char *(*EpDevice_EpVendor)(const OrtEpDevice *);
    const OrtKeyValuePairs *(*EpDevice_EpMetadata)(const OrtEpDevice *);
    const OrtKeyValuePairs *(*EpDevice_EpOptions)(const OrtEpDevice *);
    const OrtHardwareDevice *(*EpDevice_Device)(const OrtEpDevice *);
    const OrtEpApi *(*GetEpApi)(void);
#endif
#if ORT_API_VERSION >= 23
    OrtStatus *(*GetTensorSizeInBytes)(const OrtValue *, size_t *size);
    OrtStatus *(*AllocatorGetStats)(const OrtAllocator *, OrtKeyValuePairs **);
    OrtStatus *(*CreateMemoryInfo_V2)(const char *name, OrtMemoryInfoDeviceType, uint32_t vendor,
        int32_t device, OrtDeviceMemoryType, size_t alignment, OrtAllocatorType, OrtMemoryInfo **);
    OrtDeviceMemoryType (*MemoryInfoGetDeviceMemType)(const OrtMemoryInfo *);
    uint32_t (*MemoryInfoGetVendorId)(const OrtMemoryInfo *);
    OrtStatus *(*ValueInfo_GetValueProducer)(const OrtValueInfo *, const OrtNode **,
        size_t *producer_output_index);
    OrtStatus *(*ValueInfo_GetValueNumConsumers)(const OrtValueInfo *, size_t *num_consumers);
    OrtStatus *(*ValueInfo_GetValueConsumers)(const OrtValueInfo *, const OrtNode **,
        int64_t *input_indices, size_t num_consumers);
    OrtStatus *(*ValueInfo_GetInitializerValue)(const OrtValueInfo *, const OrtValue **);
    OrtStatus *(*ValueInfo_GetExternalInitializerInfo)(const OrtValueInfo *,
        OrtExternalInitializerInfo **);
    OrtStatus *(*ValueInfo_IsRequiredGraphInput)(const OrtValueInfo *,
        _Bool *is_required_graph_input);
    OrtStatus *(*ValueInfo_IsOptionalGraphInput)(const OrtValueInfo *,
        _Bool *is_optional_graph_input);
    OrtStatus *(*ValueInfo_IsGraphOutput)(const OrtValueInfo *, _Bool *is_graph_output);
    OrtStatus *(*ValueInfo_IsConstantInitializer)(const OrtValueInfo *,
        _Bool *is_constant_initializer);
    OrtStatus *(*ValueInfo_IsFromOuterScope)(const OrtValueInfo *, _Bool *is_from_outer_scope);
    OrtStatus *(*Graph_GetName)(const OrtGraph *, const char **graph_name);
    OrtStatus *(*Graph_GetModelPath)(const OrtGraph *, const char **model_path);
    OrtStatus *(*Graph_GetOnnxIRVersion)(const OrtGraph *, int64_t *onnx_ir_version);
    OrtStatus *(*Graph_GetNumOperatorSets)(const OrtGraph *, size_t *num_operator_sets);
    OrtStatus *(*Graph_GetOperatorSets)(const OrtGraph *, const char **domains,
        int64_t *opset_versions, size_t num_operator_sets);
    OrtStatus *(*Graph_GetNumInputs)(const OrtGraph *, size_t *num_inputs);
    OrtStatus *(*Graph_GetInputs)(const OrtGraph *, const OrtValueInfo **, size_t num_inputs);
    OrtStatus *(*Graph_GetNumOutputs)(const OrtGraph *, size_t *num_outputs);
    OrtStatus *(*Graph_GetOutputs)(const OrtGraph *, const OrtValueInfo **, size_t num_outputs);
    OrtStatus *(*Graph_GetNumInitializers)(const OrtGraph *, size_t *num_initializers);
    OrtStatus *(*Graph_GetInitializers)(const OrtGraph *, const OrtValueInfo **,
        size_t num_initializers);
    OrtStatus *(*Graph_GetNumNodes)(const OrtGraph *, size_t *num_nodes);
    OrtStatus *(*Graph_GetNodes)(const OrtGraph *, const OrtNode **, size_t num_nodes);
    OrtStatus *(*Graph_GetParentNode)(const OrtGraph *, const OrtNode **);
    OrtStatus *(*Graph_GetGraphView)(const OrtGraph *, const OrtNode **, size_t num_nodes,
        OrtGraph **);
    OrtStatus *(*Node_GetId)(const OrtNode *, size_t *node_id);
    OrtStatus *(*Node_GetName)(const OrtNode *, const char **node_name);
    OrtStatus *(*Node_GetOperatorType)(const OrtNode *, const char **operator_type);
    OrtStatus *(*Node_GetDomain)(const OrtNode *, const char **domain_name);
    OrtStatus *(*Node_GetSinceVersion)(const OrtNode *, int *since_version);
    OrtStatus *(*Node_GetNumInputs)(const OrtNode *, size_t *num_inputs);
    OrtStatus *(*Node_GetInputs)(const OrtNode *, const OrtValueInfo **, size_t num_inputs);
    OrtStatus *(*Node_GetNumOutputs)(const OrtNode *, size_t *num_outputs);
    OrtStatus *(*Node_GetOutputs)(const OrtNode *, const OrtValueInfo **, size_t num_outputs);
    OrtStatus *(*Node_GetNumImplicitInputs)(const OrtNode *, size_t *num_implicit_inputs);
    OrtStatus *(*Node_GetImplicitInputs)(const OrtNode *, const OrtValueInfo **,
        size_t num_implicit_inputs);
    OrtStatus *(*Node_GetNumAttributes)(const OrtNode *, size_t *num_attributes);
    OrtStatus *(*Node_GetAttributes)(const OrtNode *, const OrtOpAttr **, size_t num_attributes);
    OrtStatus *(*Node_GetAttributeByName)(const OrtNode *, const char *attribute_name,
        const OrtOpAttr **);
    OrtStatus *(*OpAttr_GetTensorAttributeAsOrtValue)(const OrtOpAttr *, OrtValue **);
    OrtStatus *(*OpAttr_GetType)(const OrtOpAttr *, OrtOpAttrType *);
    OrtStatus *(*OpAttr_GetName)(const OrtOpAttr *, const char **name);
    OrtStatus *(*Node_GetNumSubgraphs)(const OrtNode *, size_t *num_subgraphs);
    OrtStatus *(*Node_GetSubgraphs)(const OrtNode *, const OrtGraph **, size_t num_subgraphs,
        const char **attribute_names);
    OrtStatus *(*Node_GetGraph)(const OrtNode *, const OrtGraph **);
    OrtStatus *(*Node_GetEpName)(const OrtNode *, const char **);
    void (*ReleaseExternalInitializerInfo)(OrtExternalInitializerInfo *);
    const char *(*ExternalInitializerInfo_GetFilePath)(const OrtExternalInitializerInfo *);
    int64_t (*ExternalInitializerInfo_GetFileOffset)(const OrtExternalInitializerInfo *);
    size_t (*ExternalInitializerInfo_GetByteSize)(const OrtExternalInitializerInfo *);
    const char *(*GetRunConfigEntry)(const OrtRunOptions *, const char *config_key);
    const OrtMemoryInfo *(*EpDevice_MemoryInfo)(const OrtEpDevice *, OrtDeviceMemoryType);
    OrtStatus *(*CreateSharedAllocator)(OrtEnv *, const OrtEpDevice *, OrtDeviceMemoryType,
        OrtAllocatorType, const OrtKeyValuePairs *, OrtAllocator **);
    OrtStatus *(*GetSharedAllocator)(OrtEnv *, const OrtMemoryInfo *, OrtAllocator **);
    OrtStatus *(*ReleaseSharedAllocator)(OrtEnv *, const OrtEpDevice *, OrtDeviceMemoryType);
    OrtStatus *(*GetTensorData)(const OrtValue *, const void **);
    OrtStatus *(*GetSessionOptionsConfigEntries)(const OrtSessionOptions *, OrtKeyValuePairs **);
    OrtStatus *(*SessionGetMemoryInfoForInputs)(const OrtSession *, const OrtMemoryInfo **,
        size_t num_inputs);
    OrtStatus *(*SessionGetMemoryInfoForOutputs)(const OrtSession *, const OrtMemoryInfo **,
        size_t num_outputs);
    OrtStatus *(*SessionGetEpDeviceForInputs)(const OrtSession *, const OrtEpDevice **,
        size_t num_inputs);
    OrtStatus *(*CreateSyncStreamForEpDevice)(const OrtEpDevice *, const OrtKeyValuePairs *,
        OrtSyncStream **);
    void *(*SyncStream_GetHandle)(OrtSyncStream *);
    void (*ReleaseSyncStream)(OrtSyncStream *);
    OrtStatus *(*CopyTensors)(const OrtEnv *, const OrtValue *const *, OrtValue *const *,
        OrtSyncStream *, size_t);
    OrtStatus *(*Graph_GetModelMetadata)(const OrtGraph *, OrtModelMetadata **);
    OrtStatus *(*GetModelCompatibilityForEpDevices)(const OrtEpDevice *const *,
        size_t num_ep_devices, const char *compatibility_info, OrtCompiledModelCompatibility *);
    OrtStatus *(*CreateExternalInitializerInfo)(const char *filepath, int64_t file_offset,
        size_t byte_size, OrtExternalInitializerInfo **);
#endif
#if ORT_API_VERSION >= 24
    _Bool (*TensorTypeAndShape_HasShape)(const OrtTensorTypeAndShapeInfo *);
    OrtStatus *(*KernelInfo_GetConfigEntries)(const OrtKernelInfo *, OrtKeyValuePairs **);
    OrtStatus *(*KernelInfo_GetOperatorDomain)(const OrtKernelInfo *, char *, size_t *size);
    OrtStatus *(*KernelInfo_GetOperatorType)(const OrtKernelInfo *, char *, size_t *size);
    OrtStatus *(*KernelInfo_GetOperatorSinceVersion)(const OrtKernelInfo *, int *since_version);
    const OrtInteropApi *(*GetInteropApi)(void);
    OrtStatus *(*SessionGetEpDeviceForOutputs)(const OrtSession *, const OrtEpDevice **,
        size_t num_outputs);
    OrtStatus *(*GetNumHardwareDevices)(const OrtEnv *, size_t *num_devices);
    OrtStatus *(*GetHardwareDevices)(const OrtEnv *, const OrtHardwareDevice **,
        size_t num_devices);
    OrtStatus *(*GetHardwareDeviceEpIncompatibilityDetails)(const OrtEnv *, const char *ep_name,
        const OrtHardwareDevice *, OrtDeviceEpIncompatibilityDetails **);
    OrtStatus *(*DeviceEpIncompatibilityDetails_GetReasonsBitmask)(
        const OrtDeviceEpIncompatibilityDetails *, uint32_t *reasons_bitmask);
    OrtStatus *(*DeviceEpIncompatibilityDetails_GetNotes)(const OrtDeviceEpIncompatibilityDetails *,
        const char **notes);
    OrtStatus *(*DeviceEpIncompatibilityDetails_GetErrorCode)(
        const OrtDeviceEpIncompatibilityDetails *, int32_t *error_code);
    void (*ReleaseDeviceEpIncompatibilityDetails)(OrtDeviceEpIncompatibilityDetails *);
    OrtStatus *(*GetCompatibilityInfoFromModel)(const char *model_path, const char *ep_type,
        OrtAllocator *, char **compatibility_info);
    OrtStatus *(*GetCompatibilityInfoFromModelBytes)(const void *model_data,
        size_t model_data_length, const char *ep_type, OrtAllocator *, char **compatibility_info);
    OrtStatus *(*CreateEnvWithOptions)(const OrtEnvCreationOptions *, OrtEnv **);
    OrtStatus *(*Session_GetEpGraphAssignmentInfo)(const OrtSession *,
        const OrtEpAssignedSubgraph *const **, size_t *num_ep_subgraphs);
    OrtStatus *(*EpAssignedSubgraph_GetEpName)(const OrtEpAssignedSubgraph *, const char **);
    OrtStatus *(*EpAssignedSubgraph_GetNodes)(const OrtEpAssignedSubgraph *,
        const OrtEpAssignedNode *const **, size_t *num_ep_nodes);
    OrtStatus *(*EpAssignedNode_GetName)(const OrtEpAssignedNode *, const char **);
    OrtStatus *(*EpAssignedNode_GetDomain)(const OrtEpAssignedNode *, const char **);
    OrtStatus *(*EpAssignedNode_GetOperatorType)(const OrtEpAssignedNode *, const char **);
    void (*RunOptionsSetSyncStream)(OrtRunOptions *, OrtSyncStream *);
    OrtStatus *(*GetTensorElementTypeAndShapeDataReference)(const OrtValue *,
        ONNXTensorElementDataType *, const int64_t **shape, size_t *rank);
#endif
#if ORT_API_VERSION >= 25
    OrtStatus *(*RunOptionsEnableProfiling)(OrtRunOptions *, const char *profile_file_prefix);
    OrtStatus *(*RunOptionsDisableProfiling)(OrtRunOptions *);
    OrtStatus *(*KernelInfoGetAttributeArray_string)(const OrtKernelInfo *, const char *name,
        OrtAllocator *, char ***, size_t *size);
    OrtStatus *(*SetPerSessionThreadPoolCallbacks)(OrtEnv *, const OrtThreadPoolCallbacksConfig *);
#endif
#if ORT_API_VERSION >= 27
    OrtStatus *(*GetMemPatternEnabled)(const OrtSessionOptions *, int *);
    OrtStatus *(*GetSessionExecutionMode)(const OrtSessionOptions *, ExecutionMode *);
    OrtStatus *(*SessionReleaseCapturedGraph)(OrtSession *, int graph_annotation_id);
#endif
#if ORT_API_VERSION >= 28
    OrtExperimentalFnPtr (*GetExperimentalFunction)(const char *name);
    OrtStatus *(*KernelContext_GetSyncStream)(const OrtKernelContext *, OrtSyncStream **);
#endif
#if ORT_API_VERSION >= 29
    OrtStatus *(*SessionOptionsSetWeightlessSourceModelBuffer)(OrtSessionOptions *,
        const void *source_model_data, size_t source_model_data_length);
#endif
#if ORT_API_VERSION >= 30
    OrtStatus *(*KernelContext_GetPreallocatedOutput)(const OrtKernelContext *, size_t index,
        OrtValue **);
#endif
#if ORT_API_VERSION >= 31
    OrtStatus *(*SessionOptionsSetEpContextDataReadFunc)(OrtSessionOptions *,
        OrtReadNamedBufferFunc, void *state);
    const OrtModelPackageApi *(*GetModelPackageApi)(void);
#endif
};
