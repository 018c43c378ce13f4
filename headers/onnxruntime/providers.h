/* What a library has only if it was built with that provider. */

typedef struct IDMLDevice IDMLDevice;
typedef struct OrtDmlApi OrtDmlApi;
typedef struct OrtDmlDeviceOptions OrtDmlDeviceOptions;
typedef struct ID3D12CommandQueue ID3D12CommandQueue;
typedef struct ID3D12Resource ID3D12Resource;

enum COREMLFlags {
    COREML_FLAG_USE_NONE = 0, COREML_FLAG_USE_CPU_ONLY = 1, COREML_FLAG_ENABLE_ON_SUBGRAPH = 2,
    COREML_FLAG_ONLY_ENABLE_DEVICE_WITH_ANE = 4, COREML_FLAG_ONLY_ALLOW_STATIC_INPUT_SHAPES = 8,
    COREML_FLAG_CREATE_MLPROGRAM = 16, COREML_FLAG_USE_CPU_AND_GPU = 32, COREML_FLAG_LAST = 32,
};

enum NNAPIFlags {
    NNAPI_FLAG_USE_NONE = 0, NNAPI_FLAG_USE_FP16 = 1, NNAPI_FLAG_USE_NCHW = 2,
    NNAPI_FLAG_CPU_DISABLED = 4, NNAPI_FLAG_CPU_ONLY = 8, NNAPI_FLAG_LAST = 8,
};

OrtStatus *OrtSessionOptionsAppendExecutionProvider_DML(OrtSessionOptions *, int device_id);
OrtStatus *OrtSessionOptionsAppendExecutionProviderEx_DML(OrtSessionOptions *,
    IDMLDevice *dml_device, ID3D12CommandQueue *cmd_queue);
OrtStatus *OrtSessionOptionsAppendExecutionProvider_ACL(OrtSessionOptions *,
    _Bool enable_fast_math);
OrtStatus *OrtSessionOptionsAppendExecutionProvider_ArmNN(OrtSessionOptions *, int use_arena);
OrtStatus *OrtSessionOptionsAppendExecutionProvider_CoreML(OrtSessionOptions *,
    uint32_t coreml_flags);
OrtStatus *OrtSessionOptionsAppendExecutionProvider_CPU(OrtSessionOptions *, int use_arena);
OrtStatus *OrtSessionOptionsAppendExecutionProvider_Nnapi(OrtSessionOptions *,
    uint32_t nnapi_flags);
OrtStatus *OrtSessionOptionsAppendExecutionProvider_Rknpu(OrtSessionOptions *);
OrtStatus *OrtSessionOptionsAppendExecutionProvider_VSINPU(OrtSessionOptions *);

/* From GetExecutionProviderApi("DML"). */
struct OrtDmlApi {
    OrtStatus *(*SessionOptionsAppendExecutionProvider_DML)(OrtSessionOptions *, int device_id);
    OrtStatus *(*SessionOptionsAppendExecutionProvider_DML1)(OrtSessionOptions *,
        IDMLDevice *dml_device, ID3D12CommandQueue *cmd_queue);
    OrtStatus *(*CreateGPUAllocationFromD3DResource)(ID3D12Resource *d3d_resource,
        void **dml_resource);
    OrtStatus *(*FreeGPUAllocation)(void *dml_resource);
    OrtStatus *(*GetD3D12ResourceFromAllocation)(OrtAllocator *, void *dml_resource,
        ID3D12Resource **d3d_resource);
#if ORT_API_VERSION >= 17
    OrtStatus *(*SessionOptionsAppendExecutionProvider_DML2)(OrtSessionOptions *,
        OrtDmlDeviceOptions *);
#endif
#if ORT_API_VERSION >= 24
    OrtStatus *(*GetDMLDevice)(OrtSessionOptions *, IDMLDevice **dml_device);
    OrtStatus *(*GetDMLCommandQueue)(OrtSessionOptions *, ID3D12CommandQueue **dml_command_queue);
#endif
};
