/* What a plugin provider implements. */

struct OrtExternalMemoryHandle {
    uint32_t version;
    const OrtEpDevice *ep_device;
    OrtExternalMemoryDescriptor descriptor;
    void (*Release)(OrtExternalMemoryHandle *);
};

struct OrtExternalSemaphoreHandle {
    uint32_t version;
    const OrtEpDevice *ep_device;
    OrtExternalSemaphoreDescriptor descriptor;
    void (*Release)(OrtExternalSemaphoreHandle *);
};

struct OrtDataTransferImpl {
    uint32_t ort_version_supported;
    void (*Release)(OrtDataTransferImpl *);
    _Bool (*CanCopy)(const OrtDataTransferImpl *, const OrtMemoryDevice *src_memory_device,
        const OrtMemoryDevice *dst_memory_device);
    OrtStatus *(*CopyTensors)(OrtDataTransferImpl *, const OrtValue **, OrtValue **,
        OrtSyncStream **, size_t num_tensors);
};

struct OrtSyncNotificationImpl {
    uint32_t ort_version_supported;
    void (*Release)(OrtSyncNotificationImpl *);
    OrtStatus *(*Activate)(OrtSyncNotificationImpl *);
    OrtStatus *(*WaitOnDevice)(OrtSyncNotificationImpl *, OrtSyncStream *);
    OrtStatus *(*WaitOnHost)(OrtSyncNotificationImpl *);
};

struct OrtSyncStreamImpl {
    uint32_t ort_version_supported;
    void (*Release)(OrtSyncStreamImpl *);
    void *(*GetHandle)(OrtSyncStreamImpl *);
    OrtStatus *(*CreateNotification)(OrtSyncStreamImpl *, OrtSyncNotificationImpl **);
    OrtStatus *(*Flush)(OrtSyncStreamImpl *);
    OrtStatus *(*OnSessionRunEnd)(OrtSyncStreamImpl *);
};

struct OrtExternalResourceImporterImpl {
    uint32_t ort_version_supported;
    _Bool (*CanImportMemory)(const OrtExternalResourceImporterImpl *, OrtExternalMemoryHandleType);
    OrtStatus *(*ImportMemory)(OrtExternalResourceImporterImpl *,
        const OrtExternalMemoryDescriptor *, OrtExternalMemoryHandle **);
    void (*ReleaseMemory)(OrtExternalResourceImporterImpl *, OrtExternalMemoryHandle *);
    OrtStatus *(*CreateTensorFromMemory)(OrtExternalResourceImporterImpl *,
        const OrtExternalMemoryHandle *, const OrtExternalTensorDescriptor *, OrtValue **);
    _Bool (*CanImportSemaphore)(const OrtExternalResourceImporterImpl *, OrtExternalSemaphoreType);
    OrtStatus *(*ImportSemaphore)(OrtExternalResourceImporterImpl *,
        const OrtExternalSemaphoreDescriptor *, OrtExternalSemaphoreHandle **);
    void (*ReleaseSemaphore)(OrtExternalResourceImporterImpl *, OrtExternalSemaphoreHandle *);
    OrtStatus *(*WaitSemaphore)(OrtExternalResourceImporterImpl *, OrtExternalSemaphoreHandle *,
        OrtSyncStream *, uint64_t);
    OrtStatus *(*SignalSemaphore)(OrtExternalResourceImporterImpl *, OrtExternalSemaphoreHandle *,
        OrtSyncStream *, uint64_t);
    void (*Release)(OrtExternalResourceImporterImpl *);
};

struct OrtNodeFusionOptions { uint32_t ort_version_supported; _Bool drop_constant_initializers; };

struct OrtNodeComputeInfo {
    uint32_t ort_version_supported;
    OrtStatus *(*CreateState)(OrtNodeComputeInfo *, OrtNodeComputeContext *, void **compute_state);
    OrtStatus *(*Compute)(OrtNodeComputeInfo *, void *compute_state, OrtKernelContext *);
    void (*ReleaseState)(OrtNodeComputeInfo *, void *compute_state);
};

struct OrtKernelImpl {
    uint32_t ort_version_supported;
    uint32_t flags;
    OrtStatus *(*Compute)(OrtKernelImpl *, OrtKernelContext *);
    void (*Release)(OrtKernelImpl *);
    OrtStatus *(*PrePackWeight)(OrtKernelImpl *, const OrtValue *, int input_index, OrtAllocator *,
        OrtSharedPrePackedWeightCache *, _Bool *is_packed);
    OrtStatus *(*SetSharedPrePackedWeight)(OrtKernelImpl *, const void *const *buffer_data_ptrs,
        const size_t *buffer_data_sizes, size_t num_buffers, int input_index);
};

struct OrtLoopKernelHelper {
    uint32_t ort_version_supported;
    void (*Release)(OrtLoopKernelHelper *);
    OrtStatus *(*ConcatOutput)(OrtLoopKernelHelper *, void *stream_handle, const OrtValue *const *,
        size_t num_per_iteration_outputs, void *output, size_t output_size_in_bytes);
};

struct OrtScanKernelHelper {
    uint32_t ort_version_supported;
    void (*Release)(OrtScanKernelHelper *);
    OrtStatus *(*Transpose)(OrtScanKernelHelper *, const size_t *permutation,
        size_t num_permutation_elems, const OrtValue *, OrtSyncStream *, OrtValue *);
};

struct OrtEp {
    uint32_t ort_version_supported;
    const char *(*GetName)(const OrtEp *);
    OrtStatus *(*GetCapability)(OrtEp *, const OrtGraph *, OrtEpGraphSupportInfo *);
    OrtStatus *(*Compile)(OrtEp *, const OrtGraph **, const OrtNode **, size_t count,
        OrtNodeComputeInfo **, OrtNode **);
    void (*ReleaseNodeComputeInfos)(OrtEp *, OrtNodeComputeInfo **, size_t num_node_compute_infos);
    OrtStatus *(*GetPreferredDataLayout)(OrtEp *, OrtEpDataLayout *);
    OrtStatus *(*ShouldConvertDataLayoutForOp)(OrtEp *, const char *domain, const char *op_type,
        OrtEpDataLayout, int *should_convert);
    OrtStatus *(*SetDynamicOptions)(OrtEp *, const char *const *option_keys,
        const char *const *option_values, size_t num_options);
    OrtStatus *(*OnRunStart)(OrtEp *, const OrtRunOptions *);
    OrtStatus *(*OnRunEnd)(OrtEp *, const OrtRunOptions *, _Bool sync_stream);
    OrtStatus *(*CreateAllocator)(OrtEp *, const OrtMemoryInfo *, OrtAllocator **);
    OrtStatus *(*CreateSyncStreamForDevice)(OrtEp *, const OrtMemoryDevice *, OrtSyncStreamImpl **);
    const char *(*GetCompiledModelCompatibilityInfo)(OrtEp *, const OrtGraph *);
    OrtStatus *(*GetKernelRegistry)(OrtEp *, const OrtKernelRegistry **);
    OrtStatus *(*IsConcurrentRunSupported)(OrtEp *, _Bool *is_supported);
#if ORT_API_VERSION >= 25
    OrtStatus *(*Sync)(OrtEp *);
    OrtStatus *(*CreateProfiler)(OrtEp *, OrtEpProfilerImpl **);
#endif
#if ORT_API_VERSION >= 26
    _Bool (*IsGraphCaptureEnabled)(const OrtEp *);
    _Bool (*IsGraphCaptured)(const OrtEp *, int graph_annotation_id);
    OrtStatus *(*ReplayGraph)(OrtEp *, int graph_annotation_id);
    OrtGraphCaptureNodeAssignmentPolicy (*GetGraphCaptureNodeAssignmentPolicy)(const OrtEp *);
    OrtStatus *(*GetAvailableResource)(const OrtEp *, OrtResourceCount *);
#endif
#if ORT_API_VERSION >= 27
    OrtStatus *(*OnSessionInitializationEnd)(OrtEp *);
    OrtStatus *(*GetDefaultMemoryDevice)(const OrtEp *, const OrtMemoryDevice **);
    OrtStatus *(*ReleaseCapturedGraph)(OrtEp *, int graph_annotation_id);
#endif
#if ORT_API_VERSION >= 29
    OrtStatus *(*GetWeightlessSupport)(const OrtEp *, OrtWeightlessSupport *);
#endif
#if ORT_API_VERSION >= 31
    OrtStatus *(*GetEpContextDataCallbackSupport)(const OrtEp *, uint32_t *flags);
#endif
};

struct OrtEpFactory {
    uint32_t ort_version_supported;
    const char *(*GetName)(const OrtEpFactory *);
    const char *(*GetVendor)(const OrtEpFactory *);
    OrtStatus *(*GetSupportedDevices)(OrtEpFactory *, const OrtHardwareDevice *const *,
        size_t num_devices, OrtEpDevice **, size_t max_ep_devices, size_t *num_ep_devices);
    OrtStatus *(*CreateEp)(OrtEpFactory *, const OrtHardwareDevice *const *,
        const OrtKeyValuePairs *const *, size_t num_devices, const OrtSessionOptions *,
        const OrtLogger *, OrtEp **);
    void (*ReleaseEp)(OrtEpFactory *, OrtEp *);
    uint32_t (*GetVendorId)(const OrtEpFactory *);
    const char *(*GetVersion)(const OrtEpFactory *);
    OrtStatus *(*ValidateCompiledModelCompatibilityInfo)(OrtEpFactory *,
        const OrtHardwareDevice *const *, size_t num_devices, const char *compatibility_info,
        OrtCompiledModelCompatibility *);
    OrtStatus *(*CreateAllocator)(OrtEpFactory *, const OrtMemoryInfo *, const OrtKeyValuePairs *,
        OrtAllocator **);
    void (*ReleaseAllocator)(OrtEpFactory *, OrtAllocator *);
    OrtStatus *(*CreateDataTransfer)(OrtEpFactory *, OrtDataTransferImpl **);
    _Bool (*IsStreamAware)(const OrtEpFactory *);
    OrtStatus *(*CreateSyncStreamForDevice)(OrtEpFactory *, const OrtMemoryDevice *,
        const OrtKeyValuePairs *, OrtSyncStreamImpl **);
    OrtStatus *(*GetHardwareDeviceIncompatibilityDetails)(OrtEpFactory *, const OrtHardwareDevice *,
        OrtDeviceEpIncompatibilityDetails *);
    OrtStatus *(*CreateExternalResourceImporterForDevice)(OrtEpFactory *, const OrtEpDevice *,
        OrtExternalResourceImporterImpl **);
    OrtStatus *(*GetNumCustomOpDomains)(OrtEpFactory *, size_t *num_domains);
    OrtStatus *(*GetCustomOpDomains)(OrtEpFactory *, OrtCustomOpDomain **, size_t num_domains);
#if ORT_API_VERSION >= 25
    OrtStatus *(*InitGraphicsInterop)(OrtEpFactory *, const OrtEpDevice *,
        const OrtGraphicsInteropConfig *);
    OrtStatus *(*DeinitGraphicsInterop)(OrtEpFactory *, const OrtEpDevice *);
#endif
#if ORT_API_VERSION >= 28
    OrtStatus *(*SelectBestModelCandidate)(OrtEpFactory *, const OrtHardwareDevice *,
        const OrtKeyValuePairs *const *, size_t num_candidates, const OrtSessionOptions *,
        size_t *selected_index);
#endif
};
#if ORT_API_VERSION >= 25
struct OrtEpProfilerImpl {
    uint32_t ort_version_supported;
    void (*Release)(OrtEpProfilerImpl *);
    OrtStatus *(*StartProfiling)(OrtEpProfilerImpl *, int64_t ep_profiling_start_offset_ns);
    OrtStatus *(*StartEvent)(OrtEpProfilerImpl *, uint64_t ort_event_correlation_id);
    OrtStatus *(*StopEvent)(OrtEpProfilerImpl *, uint64_t ort_event_correlation_id,
        const OrtProfilingEvent *);
    OrtStatus *(*EndProfiling)(OrtEpProfilerImpl *, OrtProfilingEventsContainer *);
};
#endif
#if ORT_API_VERSION >= 26
struct OrtResourceCount {
    uint32_t kind;
    uint32_t reserved;
    union { uint64_t total_bytes; uint64_t reserved_words[6]; } value;
};
#endif
