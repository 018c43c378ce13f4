/* The tables for writing a provider and for sharing its memory: GetEpApi and GetInteropApi. */

struct OrtEpApi {
#if ORT_API_VERSION >= 22
    OrtStatus *(*CreateEpDevice)(OrtEpFactory *, const OrtHardwareDevice *,
        const OrtKeyValuePairs *ep_metadata, const OrtKeyValuePairs *ep_options, OrtEpDevice **);
    void (*ReleaseEpDevice)(OrtEpDevice *);
#endif
#if ORT_API_VERSION >= 23
    OrtStatus *(*EpGraphSupportInfo_AddNodesToFuse)(OrtEpGraphSupportInfo *, const OrtNode *const *,
        size_t num_nodes, const OrtNodeFusionOptions *);
    OrtStatus *(*EpGraphSupportInfo_AddSingleNode)(OrtEpGraphSupportInfo *, const OrtNode *);
    const char *(*NodeComputeContext_NodeName)(const OrtNodeComputeContext *);
    OrtStatus *(*EpDevice_AddAllocatorInfo)(OrtEpDevice *, const OrtMemoryInfo *);
    const OrtMemoryDevice *(*MemoryInfo_GetMemoryDevice)(const OrtMemoryInfo *);
    const OrtMemoryDevice *(*Value_GetMemoryDevice)(const OrtValue *);
    _Bool (*MemoryDevice_AreEqual)(const OrtMemoryDevice *a, const OrtMemoryDevice *b);
    OrtMemoryInfoDeviceType (*MemoryDevice_GetDeviceType)(const OrtMemoryDevice *);
    OrtDeviceMemoryType (*MemoryDevice_GetMemoryType)(const OrtMemoryDevice *);
    uint32_t (*MemoryDevice_GetVendorId)(const OrtMemoryDevice *);
    uint32_t (*MemoryDevice_GetDeviceId)(const OrtMemoryDevice *);
    const OrtSyncStreamImpl *(*SyncStream_GetImpl)(const OrtSyncStream *);
    uint64_t (*SyncStream_GetSyncId)(const OrtSyncStream *);
    uint64_t (*GetSyncIdForLastWaitOnSyncStream)(const OrtSyncStream *producer_stream,
        const OrtSyncStream *consumer_stream);
#endif
#if ORT_API_VERSION >= 24
    OrtStatus *(*CreateHardwareDevice)(OrtHardwareDeviceType, uint32_t vendor_id,
        uint32_t device_id, const char *vendor_name, const OrtKeyValuePairs *,
        OrtHardwareDevice **);
    void (*ReleaseHardwareDevice)(OrtHardwareDevice *);
    OrtStatus *(*CreateKernelRegistry)(OrtKernelRegistry **);
    void (*ReleaseKernelRegistry)(OrtKernelRegistry *);
    OrtStatus *(*KernelRegistry_AddKernel)(OrtKernelRegistry *, const OrtKernelDef *,
        OrtKernelCreateFunc, void *kernel_create_func_state);
    OrtStatus *(*CreateKernelDefBuilder)(OrtKernelDefBuilder **);
    void (*ReleaseKernelDefBuilder)(OrtKernelDefBuilder *);
    OrtStatus *(*KernelDefBuilder_SetOperatorType)(OrtKernelDefBuilder *, const char *op_type);
    OrtStatus *(*KernelDefBuilder_SetDomain)(OrtKernelDefBuilder *, const char *domain);
    OrtStatus *(*KernelDefBuilder_SetSinceVersion)(OrtKernelDefBuilder *, int since_version_start,
        int since_version_end);
    OrtStatus *(*KernelDefBuilder_SetExecutionProvider)(OrtKernelDefBuilder *, const char *ep_name);
    OrtStatus *(*KernelDefBuilder_SetInputMemType)(OrtKernelDefBuilder *, size_t input_index,
        OrtMemType);
    OrtStatus *(*KernelDefBuilder_SetOutputMemType)(OrtKernelDefBuilder *, size_t output_index,
        OrtMemType);
    OrtStatus *(*KernelDefBuilder_AddTypeConstraint)(OrtKernelDefBuilder *, const char *arg_name,
        const OrtDataType *const *, size_t num_types);
    OrtStatus *(*KernelDefBuilder_AddInputOutputAliases)(OrtKernelDefBuilder *,
        const int *input_indices, const int *output_indices, size_t num_io_indices);
    OrtStatus *(*KernelDefBuilder_AddInputOutputMutableAliases)(OrtKernelDefBuilder *,
        const int *input_indices, const int *output_indices, size_t num_io_indices);
    OrtStatus *(*KernelDefBuilder_Build)(OrtKernelDefBuilder *, OrtKernelDef **);
    void (*ReleaseKernelDef)(OrtKernelDef *);
    const char *(*KernelDef_GetOperatorType)(const OrtKernelDef *);
    const char *(*KernelDef_GetDomain)(const OrtKernelDef *);
    OrtStatus *(*KernelDef_GetSinceVersion)(const OrtKernelDef *, int *start_version,
        int *end_version);
    const char *(*KernelDef_GetExecutionProvider)(const OrtKernelDef *);
    OrtStatus *(*KernelDef_GetInputMemType)(const OrtKernelDef *, size_t input_index, OrtMemType *);
    OrtStatus *(*KernelDef_GetOutputMemType)(const OrtKernelDef *, size_t output_index,
        OrtMemType *);
    OrtStatus *(*GetTensorDataType)(ONNXTensorElementDataType, const OrtDataType **);
    OrtStatus *(*EpGraphSupportInfo_LookUpKernel)(OrtEpGraphSupportInfo *, const OrtNode *,
        const OrtKernelDef **);
    OrtStatus *(*SharedPrePackedWeightCache_StoreWeightData)(OrtSharedPrePackedWeightCache *,
        void **buffer_data_ptrs, size_t *buffer_data_sizes, size_t num_buffers);
    OrtStatus *(*KernelInfo_GetEp)(const OrtKernelInfo *, const OrtEp **);
    OrtStatus *(*DeviceEpIncompatibilityDetails_SetDetails)(OrtDeviceEpIncompatibilityDetails *,
        uint32_t reasons_bitmask, int32_t error_code, const char *notes);
    OrtStatus *(*CreateIfKernel)(const OrtKernelInfo *, OrtKernelImpl **);
    OrtStatus *(*CreateLoopKernel)(const OrtKernelInfo *, OrtLoopKernelHelper *, OrtKernelImpl **);
    OrtStatus *(*CreateScanKernel)(const OrtKernelInfo *, OrtScanKernelHelper *, OrtKernelImpl **);
    void (*ReleaseKernelImpl)(OrtKernelImpl *);
    OrtStatus *(*GetEnvConfigEntries)(OrtKeyValuePairs **);
#endif
#if ORT_API_VERSION >= 25
    OrtStatus *(*GetOpSchema)(const char *name, int max_inclusive_version, const char *domain,
        OrtOpSchema **);
    void (*ReleaseOpSchema)(OrtOpSchema *);
    OrtStatus *(*OpSchema_GetSinceVersion)(const OrtOpSchema *, int *);
    OrtStatus *(*OpSchema_GetNumInputs)(const OrtOpSchema *, size_t *);
    OrtStatus *(*OpSchema_GetInputName)(const OrtOpSchema *, size_t index, const char **);
    OrtStatus *(*OpSchema_GetInputTypeConstraint)(const OrtOpSchema *, size_t index,
        const OrtOpSchemaTypeConstraint **);
    OrtStatus *(*OpSchema_GetNumOutputs)(const OrtOpSchema *, size_t *);
    OrtStatus *(*OpSchema_GetOutputName)(const OrtOpSchema *, size_t index, const char **);
    OrtStatus *(*OpSchema_GetOutputTypeConstraint)(const OrtOpSchema *, size_t index,
        const OrtOpSchemaTypeConstraint **);
    OrtStatus *(*OpSchema_GetTypeConstraintCount)(const OrtOpSchema *, size_t *);
    OrtStatus *(*OpSchema_GetTypeConstraint)(const OrtOpSchema *, size_t index,
        const OrtOpSchemaTypeConstraint **);
    OrtStatus *(*OpSchemaTypeConstraint_GetTypeParamName)(const OrtOpSchemaTypeConstraint *,
        const char **);
    OrtStatus *(*OpSchemaTypeConstraint_GetAllowedTypes)(const OrtOpSchemaTypeConstraint *,
        const char *const **out_types, size_t *num_types);
    OrtStatus *(*OpSchemaTypeConstraint_GetInputIndices)(const OrtOpSchemaTypeConstraint *,
        const size_t **out_indices, size_t *count);
    OrtStatus *(*OpSchemaTypeConstraint_GetOutputIndices)(const OrtOpSchemaTypeConstraint *,
        const size_t **out_indices, size_t *count);
    OrtStatus *(*CreateProfilingEvent)(OrtProfilingEventCategory, int32_t process_id,
        int32_t thread_id, const char *event_name, int64_t timestamp_us, int64_t duration_us,
        const char *const *arg_keys, const char *const *arg_values, size_t num_args,
        OrtProfilingEvent **);
    void (*ReleaseProfilingEvent)(OrtProfilingEvent *);
    OrtStatus *(*ProfilingEvent_GetCategory)(const OrtProfilingEvent *,
        OrtProfilingEventCategory *);
    OrtStatus *(*ProfilingEvent_GetName)(const OrtProfilingEvent *, const char **);
    OrtStatus *(*ProfilingEvent_GetTimestampUs)(const OrtProfilingEvent *, int64_t *);
    OrtStatus *(*ProfilingEvent_GetDurationUs)(const OrtProfilingEvent *, int64_t *);
    OrtStatus *(*ProfilingEvent_GetArgValue)(const OrtProfilingEvent *, const char *key,
        const char **);
    OrtStatus *(*ProfilingEventsContainer_AddEvents)(OrtProfilingEventsContainer *,
        const OrtProfilingEvent *const *, size_t num_events);
#endif
#if ORT_API_VERSION >= 29
    OrtStatus *(*SessionOptionsGetWeightlessSourceModelBuffer)(const OrtSessionOptions *,
        const void **source_model_data, size_t *source_model_data_length);
#endif
#if ORT_API_VERSION >= 31
    OrtStatus *(*SessionOptionsGetEpContextConfig)(const OrtSessionOptions *,
        OrtEpContextConfig **);
    void (*ReleaseEpContextConfig)(OrtEpContextConfig *);
    OrtStatus *(*EpContextConfigGetEpContextDataReadFunc)(const OrtEpContextConfig *,
        OrtReadNamedBufferFunc *, void **state);
    OrtStatus *(*EpContextConfigGetEpContextDataWriteFunc)(const OrtEpContextConfig *,
        OrtWriteNamedBufferFunc *, void **state);
#endif
};

struct OrtInteropApi {
#if ORT_API_VERSION >= 24
    OrtStatus *(*CreateExternalResourceImporterForDevice)(const OrtEpDevice *,
        OrtExternalResourceImporter **);
    void (*ReleaseExternalResourceImporter)(OrtExternalResourceImporter *);
    OrtStatus *(*CanImportMemory)(const OrtExternalResourceImporter *, OrtExternalMemoryHandleType,
        _Bool *out_supported);
    OrtStatus *(*ImportMemory)(OrtExternalResourceImporter *, const OrtExternalMemoryDescriptor *,
        OrtExternalMemoryHandle **);
    void (*ReleaseExternalMemoryHandle)(OrtExternalMemoryHandle *);
    OrtStatus *(*CreateTensorFromMemory)(OrtExternalResourceImporter *,
        const OrtExternalMemoryHandle *, const OrtExternalTensorDescriptor *, OrtValue **);
    OrtStatus *(*CanImportSemaphore)(const OrtExternalResourceImporter *, OrtExternalSemaphoreType,
        _Bool *out_supported);
    OrtStatus *(*ImportSemaphore)(OrtExternalResourceImporter *,
        const OrtExternalSemaphoreDescriptor *, OrtExternalSemaphoreHandle **);
    void (*ReleaseExternalSemaphoreHandle)(OrtExternalSemaphoreHandle *);
    OrtStatus *(*WaitSemaphore)(OrtExternalResourceImporter *, OrtExternalSemaphoreHandle *,
        OrtSyncStream *, uint64_t);
    OrtStatus *(*SignalSemaphore)(OrtExternalResourceImporter *, OrtExternalSemaphoreHandle *,
        OrtSyncStream *, uint64_t);
#endif
#if ORT_API_VERSION >= 25
    OrtStatus *(*InitGraphicsInteropForEpDevice)(const OrtEpDevice *,
        const OrtGraphicsInteropConfig *);
    OrtStatus *(*DeinitGraphicsInteropForEpDevice)(const OrtEpDevice *);
#endif
};
