/* ONNX Runtime's C API, up to version 1.24.
 * Paths are `const char *` here. On Windows the library takes wide strings in their place. */
#include <stddef.h>
#include <stdint.h>

typedef struct OrtAllocator OrtAllocator;
typedef struct OrtCUDAProviderOptionsV2 OrtCUDAProviderOptionsV2;
typedef struct OrtEnv OrtEnv;
typedef struct OrtEpDevice OrtEpDevice;
typedef struct OrtHardwareDevice OrtHardwareDevice;
typedef struct OrtIoBinding OrtIoBinding;
typedef struct OrtKeyValuePairs OrtKeyValuePairs;
typedef struct OrtMapTypeInfo OrtMapTypeInfo;
typedef struct OrtMemoryInfo OrtMemoryInfo;
typedef struct OrtModelMetadata OrtModelMetadata;
typedef struct OrtOptionalTypeInfo OrtOptionalTypeInfo;
typedef struct OrtRunOptions OrtRunOptions;
typedef struct OrtSequenceTypeInfo OrtSequenceTypeInfo;
typedef struct OrtSession OrtSession;
typedef struct OrtSessionOptions OrtSessionOptions;
typedef struct OrtStatus OrtStatus;
typedef struct OrtSyncStream OrtSyncStream;
typedef struct OrtTensorRTProviderOptionsV2 OrtTensorRTProviderOptionsV2;
typedef struct OrtTensorTypeAndShapeInfo OrtTensorTypeAndShapeInfo;
typedef struct OrtTypeInfo OrtTypeInfo;
typedef struct OrtValue OrtValue;

typedef enum {
    ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED = 0,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT = 1,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8 = 2,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_INT8 = 3,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT16 = 4,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_INT16 = 5,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32 = 6,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64 = 7,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING = 8,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_BOOL = 9,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16 = 10,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE = 11,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT32 = 12,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT64 = 13,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_COMPLEX64 = 14,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_COMPLEX128 = 15,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_BFLOAT16 = 16,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT8E4M3FN = 17,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT8E4M3FNUZ = 18,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT8E5M2 = 19,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT8E5M2FNUZ = 20,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT4 = 21,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_INT4 = 22,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT4E2M1 = 23,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT2 = 24,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_INT2 = 25,
} ONNXTensorElementDataType;

typedef enum {
    ONNX_TYPE_UNKNOWN = 0, ONNX_TYPE_TENSOR = 1, ONNX_TYPE_SEQUENCE = 2, ONNX_TYPE_MAP = 3,
    ONNX_TYPE_OPAQUE = 4, ONNX_TYPE_SPARSETENSOR = 5, ONNX_TYPE_OPTIONAL = 6
} ONNXType;

typedef enum {
    ORT_OK = 0, ORT_FAIL = 1, ORT_INVALID_ARGUMENT = 2, ORT_NO_SUCHFILE = 3, ORT_NO_MODEL = 4,
    ORT_ENGINE_ERROR = 5, ORT_RUNTIME_EXCEPTION = 6, ORT_INVALID_PROTOBUF = 7,
    ORT_MODEL_LOADED = 8, ORT_NOT_IMPLEMENTED = 9, ORT_INVALID_GRAPH = 10, ORT_EP_FAIL = 11,
    ORT_MODEL_LOAD_CANCELED = 12, ORT_MODEL_REQUIRES_COMPILATION = 13, ORT_NOT_FOUND = 14
} OrtErrorCode;

typedef enum {
    ORT_LOGGING_LEVEL_VERBOSE = 0, ORT_LOGGING_LEVEL_INFO = 1, ORT_LOGGING_LEVEL_WARNING = 2,
    ORT_LOGGING_LEVEL_ERROR = 3, ORT_LOGGING_LEVEL_FATAL = 4
} OrtLoggingLevel;

typedef enum {
    ORT_DISABLE_ALL = 0, ORT_ENABLE_BASIC = 1, ORT_ENABLE_EXTENDED = 2, ORT_ENABLE_LAYOUT = 3,
    ORT_ENABLE_ALL = 99
} GraphOptimizationLevel;

typedef enum { ORT_SEQUENTIAL = 0, ORT_PARALLEL = 1 } ExecutionMode;

typedef enum {
    OrtInvalidAllocator = -1, OrtDeviceAllocator = 0, OrtArenaAllocator = 1,
    OrtReadOnlyAllocator = 2
} OrtAllocatorType;

typedef enum { OrtMemTypeCPUInput = -2, OrtMemTypeCPUOutput = -1, OrtMemTypeDefault = 0 } OrtMemType;

typedef enum {
    OrtMemoryInfoDeviceType_CPU = 0, OrtMemoryInfoDeviceType_GPU = 1,
    OrtMemoryInfoDeviceType_FPGA = 2, OrtMemoryInfoDeviceType_NPU = 3
} OrtMemoryInfoDeviceType;

typedef enum {
    OrtDeviceMemoryType_DEFAULT = 0, OrtDeviceMemoryType_HOST_ACCESSIBLE = 5
} OrtDeviceMemoryType;

typedef enum {
    OrtHardwareDeviceType_CPU = 0, OrtHardwareDeviceType_GPU = 1, OrtHardwareDeviceType_NPU = 2
} OrtHardwareDeviceType;

typedef void (*OrtLoggingFunction)(void *context, OrtLoggingLevel, const char *category,
    const char *log_id, const char *location, const char *message);

/* Releases only ever append to this table, so an older library has a prefix of it.
 * A `void *` member keeps the place of a function that devmem does not call. */
typedef struct OrtApi {
    void *CreateStatus;
    OrtErrorCode (*GetErrorCode)(const OrtStatus *);
    const char *(*GetErrorMessage)(const OrtStatus *);
    void *CreateEnv;
    OrtStatus *(*CreateEnvWithCustomLogger)(OrtLoggingFunction, void *context, OrtLoggingLevel,
        const char *log_id, OrtEnv **);
    OrtStatus *(*EnableTelemetryEvents)(const OrtEnv *);
    OrtStatus *(*DisableTelemetryEvents)(const OrtEnv *);
    OrtStatus *(*CreateSession)(const OrtEnv *, const char *path, const OrtSessionOptions *,
        OrtSession **);
    OrtStatus *(*CreateSessionFromArray)(const OrtEnv *, const void *model, size_t,
        const OrtSessionOptions *, OrtSession **);
    OrtStatus *(*Run)(OrtSession *, const OrtRunOptions *, const char *const *input_names,
        const OrtValue *const *inputs, size_t, const char *const *output_names, size_t,
        OrtValue **outputs);
    OrtStatus *(*CreateSessionOptions)(OrtSessionOptions **);
    OrtStatus *(*SetOptimizedModelFilePath)(OrtSessionOptions *, const char *path);
    void *CloneSessionOptions;
    OrtStatus *(*SetSessionExecutionMode)(OrtSessionOptions *, ExecutionMode);
    OrtStatus *(*EnableProfiling)(OrtSessionOptions *, const char *path_prefix);
    void *DisableProfiling, *EnableMemPattern;
    OrtStatus *(*DisableMemPattern)(OrtSessionOptions *);
    void *EnableCpuMemArena;
    OrtStatus *(*DisableCpuMemArena)(OrtSessionOptions *);
    OrtStatus *(*SetSessionLogId)(OrtSessionOptions *, const char *);
    OrtStatus *(*SetSessionLogVerbosityLevel)(OrtSessionOptions *, int);
    OrtStatus *(*SetSessionLogSeverityLevel)(OrtSessionOptions *, int);
    OrtStatus *(*SetSessionGraphOptimizationLevel)(OrtSessionOptions *, GraphOptimizationLevel);
    OrtStatus *(*SetIntraOpNumThreads)(OrtSessionOptions *, int);
    OrtStatus *(*SetInterOpNumThreads)(OrtSessionOptions *, int);
    void *CreateCustomOpDomain, *CustomOpDomain_Add, *AddCustomOpDomain, *RegisterCustomOpsLibrary;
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
    void *RunOptionsGetRunLogVerbosityLevel, *RunOptionsGetRunLogSeverityLevel,
        *RunOptionsGetRunTag;
    OrtStatus *(*RunOptionsSetTerminate)(OrtRunOptions *);
    OrtStatus *(*RunOptionsUnsetTerminate)(OrtRunOptions *);
    OrtStatus *(*CreateTensorAsOrtValue)(OrtAllocator *, const int64_t *shape, size_t rank,
        ONNXTensorElementDataType, OrtValue **);
    OrtStatus *(*CreateTensorWithDataAsOrtValue)(const OrtMemoryInfo *, void *address,
        size_t nbytes, const int64_t *shape, size_t rank, ONNXTensorElementDataType, OrtValue **);
    void *IsTensor;
    OrtStatus *(*GetTensorMutableData)(OrtValue *, void **);
    OrtStatus *(*FillStringTensor)(OrtValue *, const char *const *, size_t count);
    OrtStatus *(*GetStringTensorDataLength)(const OrtValue *, size_t *);
    OrtStatus *(*GetStringTensorContent)(const OrtValue *, void *text, size_t nbytes,
        size_t *starts, size_t count);
    OrtStatus *(*CastTypeInfoToTensorInfo)(const OrtTypeInfo *, const OrtTensorTypeAndShapeInfo **);
    OrtStatus *(*GetOnnxTypeFromTypeInfo)(const OrtTypeInfo *, ONNXType *);
    void *CreateTensorTypeAndShapeInfo, *SetTensorElementType, *SetDimensions;
    OrtStatus *(*GetTensorElementType)(const OrtTensorTypeAndShapeInfo *,
        ONNXTensorElementDataType *);
    OrtStatus *(*GetDimensionsCount)(const OrtTensorTypeAndShapeInfo *, size_t *);
    OrtStatus *(*GetDimensions)(const OrtTensorTypeAndShapeInfo *, int64_t *, size_t rank);
    OrtStatus *(*GetSymbolicDimensions)(const OrtTensorTypeAndShapeInfo *, const char **,
        size_t rank);
    void *GetTensorShapeElementCount;
    OrtStatus *(*GetTensorTypeAndShape)(const OrtValue *, OrtTensorTypeAndShapeInfo **);
    void *GetTypeInfo, *GetValueType;
    OrtStatus *(*CreateMemoryInfo)(const char *name, OrtAllocatorType, int device, OrtMemType,
        OrtMemoryInfo **);
    OrtStatus *(*CreateCpuMemoryInfo)(OrtAllocatorType, OrtMemType, OrtMemoryInfo **);
    void *CompareMemoryInfo;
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
    OrtStatus *(*CreateValue)(const OrtValue *const *parts, size_t, ONNXType, OrtValue **);
    void *CreateOpaqueValue, *GetOpaqueValue, *KernelInfoGetAttribute_float,
        *KernelInfoGetAttribute_int64, *KernelInfoGetAttribute_string, *KernelContext_GetInputCount,
        *KernelContext_GetOutputCount, *KernelContext_GetInput, *KernelContext_GetOutput,
        *ReleaseEnv;
    void (*ReleaseStatus)(OrtStatus *);
    void *ReleaseMemoryInfo;
    void (*ReleaseSession)(OrtSession *);
    void (*ReleaseValue)(OrtValue *);
    void (*ReleaseRunOptions)(OrtRunOptions *);
    void (*ReleaseTypeInfo)(OrtTypeInfo *);
    void (*ReleaseTensorTypeAndShapeInfo)(OrtTensorTypeAndShapeInfo *);
    void (*ReleaseSessionOptions)(OrtSessionOptions *);
    void *ReleaseCustomOpDomain, *GetDenotationFromTypeInfo;
    OrtStatus *(*CastTypeInfoToMapTypeInfo)(const OrtTypeInfo *, const OrtMapTypeInfo **);
    OrtStatus *(*CastTypeInfoToSequenceTypeInfo)(const OrtTypeInfo *, const OrtSequenceTypeInfo **);
    OrtStatus *(*GetMapKeyType)(const OrtMapTypeInfo *, ONNXTensorElementDataType *);
    OrtStatus *(*GetMapValueType)(const OrtMapTypeInfo *, OrtTypeInfo **);
    OrtStatus *(*GetSequenceElementType)(const OrtSequenceTypeInfo *, OrtTypeInfo **);
    void *ReleaseMapTypeInfo, *ReleaseSequenceTypeInfo;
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
    void *CreateEnvWithGlobalThreadPools, *DisablePerSessionThreads, *CreateThreadingOptions,
        *ReleaseThreadingOptions;
    OrtStatus *(*ModelMetadataGetCustomMetadataMapKeys)(const OrtModelMetadata *, OrtAllocator *,
        char ***, int64_t *count);
    OrtStatus *(*AddFreeDimensionOverrideByName)(OrtSessionOptions *, const char *, int64_t);
    OrtStatus *(*GetAvailableProviders)(char ***, int *count);
    OrtStatus *(*ReleaseAvailableProviders)(char **, int count);
    void *GetStringTensorElementLength, *GetStringTensorElement, *FillStringTensorElement;
    OrtStatus *(*AddSessionConfigEntry)(OrtSessionOptions *, const char *key, const char *value);
    OrtStatus *(*CreateAllocator)(const OrtSession *, const OrtMemoryInfo *, OrtAllocator **);
    void (*ReleaseAllocator)(OrtAllocator *);
    OrtStatus *(*RunWithBinding)(OrtSession *, const OrtRunOptions *, const OrtIoBinding *);
    OrtStatus *(*CreateIoBinding)(OrtSession *, OrtIoBinding **);
    void (*ReleaseIoBinding)(OrtIoBinding *);
    OrtStatus *(*BindInput)(OrtIoBinding *, const char *name, const OrtValue *);
    OrtStatus *(*BindOutput)(OrtIoBinding *, const char *name, const OrtValue *);
    OrtStatus *(*BindOutputToDevice)(OrtIoBinding *, const char *name, const OrtMemoryInfo *);
    void *GetBoundOutputNames;
    OrtStatus *(*GetBoundOutputValues)(const OrtIoBinding *, OrtAllocator *, OrtValue ***,
        size_t *count);
    void *ClearBoundInputs, *ClearBoundOutputs, *TensorAt, *CreateAndRegisterAllocator,
        *SetLanguageProjection;
    OrtStatus *(*SessionGetProfilingStartTimeNs)(const OrtSession *, uint64_t *);
    void *SetGlobalIntraOpNumThreads, *SetGlobalInterOpNumThreads, *SetGlobalSpinControl;
    OrtStatus *(*AddInitializer)(OrtSessionOptions *, const char *name, const OrtValue *);
    void *CreateEnvWithCustomLoggerAndGlobalThreadPools,
        *SessionOptionsAppendExecutionProvider_CUDA, *SessionOptionsAppendExecutionProvider_ROCM,
        *SessionOptionsAppendExecutionProvider_OpenVINO, *SetGlobalDenormalAsZero, *CreateArenaCfg,
        *ReleaseArenaCfg;
    OrtStatus *(*ModelMetadataGetGraphDescription)(const OrtModelMetadata *, OrtAllocator *,
        char **);
    void *SessionOptionsAppendExecutionProvider_TensorRT, *SetCurrentGpuDeviceId,
        *GetCurrentGpuDeviceId, *KernelInfoGetAttributeArray_float,
        *KernelInfoGetAttributeArray_int64, *CreateArenaCfgV2;
    OrtStatus *(*AddRunConfigEntry)(OrtRunOptions *, const char *key, const char *value);
    void *CreatePrepackedWeightsContainer, *ReleasePrepackedWeightsContainer,
        *CreateSessionWithPrepackedWeightsContainer,
        *CreateSessionFromArrayWithPrepackedWeightsContainer;
    OrtStatus *(*SessionOptionsAppendExecutionProvider_TensorRT_V2)(OrtSessionOptions *,
        const OrtTensorRTProviderOptionsV2 *);
    OrtStatus *(*CreateTensorRTProviderOptions)(OrtTensorRTProviderOptionsV2 **);
    OrtStatus *(*UpdateTensorRTProviderOptions)(OrtTensorRTProviderOptionsV2 *,
        const char *const *keys, const char *const *values, size_t);
    void *GetTensorRTProviderOptionsAsString;
    void (*ReleaseTensorRTProviderOptions)(OrtTensorRTProviderOptionsV2 *);
    void *EnableOrtCustomOps, *RegisterAllocator, *UnregisterAllocator, *IsSparseTensor,
        *CreateSparseTensorAsOrtValue, *FillSparseTensorCoo, *FillSparseTensorCsr,
        *FillSparseTensorBlockSparse, *CreateSparseTensorWithValuesAsOrtValue, *UseCooIndices,
        *UseCsrIndices, *UseBlockSparseIndices, *GetSparseTensorFormat,
        *GetSparseTensorValuesTypeAndShape, *GetSparseTensorValues,
        *GetSparseTensorIndicesTypeShape, *GetSparseTensorIndices;
    OrtStatus *(*HasValue)(const OrtValue *, int *);
    void *KernelContext_GetGPUComputeStream;
    OrtStatus *(*GetTensorMemoryInfo)(const OrtValue *, const OrtMemoryInfo **);
    void *GetExecutionProviderApi, *SessionOptionsSetCustomCreateThreadFn,
        *SessionOptionsSetCustomThreadCreationOptions, *SessionOptionsSetCustomJoinThreadFn,
        *SetGlobalCustomCreateThreadFn, *SetGlobalCustomThreadCreationOptions,
        *SetGlobalCustomJoinThreadFn;
    OrtStatus *(*SynchronizeBoundInputs)(OrtIoBinding *);
    void *SynchronizeBoundOutputs;
    OrtStatus *(*SessionOptionsAppendExecutionProvider_CUDA_V2)(OrtSessionOptions *,
        const OrtCUDAProviderOptionsV2 *);
    OrtStatus *(*CreateCUDAProviderOptions)(OrtCUDAProviderOptionsV2 **);
    OrtStatus *(*UpdateCUDAProviderOptions)(OrtCUDAProviderOptionsV2 *, const char *const *keys,
        const char *const *values, size_t);
    void *GetCUDAProviderOptionsAsString;
    void (*ReleaseCUDAProviderOptions)(OrtCUDAProviderOptionsV2 *);
    void *SessionOptionsAppendExecutionProvider_MIGraphX;
    OrtStatus *(*AddExternalInitializers)(OrtSessionOptions *, const char *const *names,
        const OrtValue *const *, size_t);
    void *CreateOpAttr, *ReleaseOpAttr, *CreateOp, *InvokeOp, *ReleaseOp;
    OrtStatus *(*SessionOptionsAppendExecutionProvider)(OrtSessionOptions *, const char *provider,
        const char *const *keys, const char *const *values, size_t);
    void *CopyKernelInfo, *ReleaseKernelInfo, *GetTrainingApi,
        *SessionOptionsAppendExecutionProvider_CANN, *CreateCANNProviderOptions,
        *UpdateCANNProviderOptions, *GetCANNProviderOptionsAsString, *ReleaseCANNProviderOptions;
    void (*MemoryInfoGetDeviceType)(const OrtMemoryInfo *, OrtMemoryInfoDeviceType *);
    OrtStatus *(*UpdateEnvWithCustomLogLevel)(OrtEnv *, OrtLoggingLevel);
    void *SetGlobalIntraOpThreadAffinity;
    OrtStatus *(*RegisterCustomOpsLibrary_V2)(OrtSessionOptions *, const char *path);
    void *RegisterCustomOpsUsingFunction, *KernelInfo_GetInputCount, *KernelInfo_GetOutputCount,
        *KernelInfo_GetInputName, *KernelInfo_GetOutputName, *KernelInfo_GetInputTypeInfo,
        *KernelInfo_GetOutputTypeInfo, *KernelInfoGetAttribute_tensor, *HasSessionConfigEntry,
        *GetSessionConfigEntry, *SessionOptionsAppendExecutionProvider_Dnnl,
        *CreateDnnlProviderOptions, *UpdateDnnlProviderOptions, *GetDnnlProviderOptionsAsString,
        *ReleaseDnnlProviderOptions, *KernelInfo_GetNodeName, *KernelInfo_GetLogger,
        *KernelContext_GetLogger, *Logger_LogMessage, *Logger_GetLoggingSeverityLevel,
        *KernelInfoGetConstantInput_tensor;
    OrtStatus *(*CastTypeInfoToOptionalTypeInfo)(const OrtTypeInfo *, const OrtOptionalTypeInfo **);
    OrtStatus *(*GetOptionalContainedTypeInfo)(const OrtOptionalTypeInfo *, OrtTypeInfo **);
    OrtStatus *(*GetResizedStringTensorElementBuffer)(OrtValue *, size_t index, size_t nbytes,
        char **);
    void *KernelContext_GetAllocator;
    const char *(*GetBuildInfoString)(void);
    void *CreateROCMProviderOptions, *UpdateROCMProviderOptions, *GetROCMProviderOptionsAsString,
        *ReleaseROCMProviderOptions, *CreateAndRegisterAllocatorV2, *RunAsync,
        *UpdateTensorRTProviderOptionsWithValue, *GetTensorRTProviderOptionsByName,
        *UpdateCUDAProviderOptionsWithValue, *GetCUDAProviderOptionsByName,
        *KernelContext_GetResource;

    /* Added in 1.17 */
    void *SetUserLoggingFunction, *ShapeInferContext_GetInputCount,
        *ShapeInferContext_GetInputTypeShape, *ShapeInferContext_GetAttribute,
        *ShapeInferContext_SetOutputTypeShape, *SetSymbolicDimensions, *ReadOpAttr;
    OrtStatus *(*SetDeterministicCompute)(OrtSessionOptions *, _Bool);
    void *KernelContext_ParallelFor, *SessionOptionsAppendExecutionProvider_OpenVINO_V2;

    /* Added in 1.18 */
    void *SessionOptionsAppendExecutionProvider_VitisAI, *KernelContext_GetScratchBuffer,
        *KernelInfoGetAllocator, *AddExternalInitializersFromFilesInMemory;

    /* Added in 1.20 */
    void *CreateLoraAdapter, *CreateLoraAdapterFromArray, *ReleaseLoraAdapter,
        *RunOptionsAddActiveLoraAdapter, *SetEpDynamicOptions;

    /* Added in 1.22 */
    void *ReleaseValueInfo, *ReleaseNode, *ReleaseGraph, *ReleaseModel, *GetValueInfoName,
        *GetValueInfoTypeInfo, *GetModelEditorApi, *CreateTensorWithDataAndDeleterAsOrtValue,
        *SessionOptionsSetLoadCancellationFlag, *GetCompileApi, *CreateKeyValuePairs,
        *AddKeyValuePair, *GetKeyValue;
    void (*GetKeyValuePairs)(const OrtKeyValuePairs *, const char *const **keys,
        const char *const **values, size_t *count);
    void *RemoveKeyValuePair, *ReleaseKeyValuePairs;
    OrtStatus *(*RegisterExecutionProviderLibrary)(OrtEnv *, const char *name, const char *path);
    OrtStatus *(*UnregisterExecutionProviderLibrary)(OrtEnv *, const char *name);
    OrtStatus *(*GetEpDevices)(const OrtEnv *, const OrtEpDevice *const **, size_t *count);
    OrtStatus *(*SessionOptionsAppendExecutionProvider_V2)(OrtSessionOptions *, OrtEnv *,
        const OrtEpDevice *const *, size_t, const char *const *keys, const char *const *values,
        size_t);
    void *SessionOptionsSetEpSelectionPolicy, *SessionOptionsSetEpSelectionPolicyDelegate;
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
    void *GetEpApi;

    /* Added in 1.23 */
    void *GetTensorSizeInBytes, *AllocatorGetStats;
    OrtStatus *(*CreateMemoryInfo_V2)(const char *name, OrtMemoryInfoDeviceType, uint32_t vendor,
        int32_t device, OrtDeviceMemoryType, size_t alignment, OrtAllocatorType, OrtMemoryInfo **);
    OrtDeviceMemoryType (*MemoryInfoGetDeviceMemType)(const OrtMemoryInfo *);
    uint32_t (*MemoryInfoGetVendorId)(const OrtMemoryInfo *);
    void *ValueInfo_GetValueProducer, *ValueInfo_GetValueNumConsumers, *ValueInfo_GetValueConsumers,
        *ValueInfo_GetInitializerValue, *ValueInfo_GetExternalInitializerInfo,
        *ValueInfo_IsRequiredGraphInput, *ValueInfo_IsOptionalGraphInput, *ValueInfo_IsGraphOutput,
        *ValueInfo_IsConstantInitializer, *ValueInfo_IsFromOuterScope, *Graph_GetName,
        *Graph_GetModelPath, *Graph_GetOnnxIRVersion, *Graph_GetNumOperatorSets,
        *Graph_GetOperatorSets, *Graph_GetNumInputs, *Graph_GetInputs, *Graph_GetNumOutputs,
        *Graph_GetOutputs, *Graph_GetNumInitializers, *Graph_GetInitializers, *Graph_GetNumNodes,
        *Graph_GetNodes, *Graph_GetParentNode, *Graph_GetGraphView, *Node_GetId, *Node_GetName,
        *Node_GetOperatorType, *Node_GetDomain, *Node_GetSinceVersion, *Node_GetNumInputs,
        *Node_GetInputs, *Node_GetNumOutputs, *Node_GetOutputs, *Node_GetNumImplicitInputs,
        *Node_GetImplicitInputs, *Node_GetNumAttributes, *Node_GetAttributes,
        *Node_GetAttributeByName, *OpAttr_GetTensorAttributeAsOrtValue, *OpAttr_GetType,
        *OpAttr_GetName, *Node_GetNumSubgraphs, *Node_GetSubgraphs, *Node_GetGraph, *Node_GetEpName,
        *ReleaseExternalInitializerInfo, *ExternalInitializerInfo_GetFilePath,
        *ExternalInitializerInfo_GetFileOffset, *ExternalInitializerInfo_GetByteSize,
        *GetRunConfigEntry;
    const OrtMemoryInfo *(*EpDevice_MemoryInfo)(const OrtEpDevice *, OrtDeviceMemoryType);
    void *CreateSharedAllocator;
    OrtStatus *(*GetSharedAllocator)(OrtEnv *, const OrtMemoryInfo *, OrtAllocator **);
    void *ReleaseSharedAllocator, *GetTensorData, *GetSessionOptionsConfigEntries,
        *SessionGetMemoryInfoForInputs, *SessionGetMemoryInfoForOutputs,
        *SessionGetEpDeviceForInputs, *CreateSyncStreamForEpDevice, *SyncStream_GetHandle,
        *ReleaseSyncStream;
    OrtStatus *(*CopyTensors)(const OrtEnv *, const OrtValue *const *from, OrtValue *const *to,
        OrtSyncStream *, size_t);
    void *Graph_GetModelMetadata, *GetModelCompatibilityForEpDevices,
        *CreateExternalInitializerInfo;

    /* Added in 1.24 */
    void *TensorTypeAndShape_HasShape, *KernelInfo_GetConfigEntries, *KernelInfo_GetOperatorDomain,
        *KernelInfo_GetOperatorType, *KernelInfo_GetOperatorSinceVersion, *GetInteropApi,
        *SessionGetEpDeviceForOutputs, *GetNumHardwareDevices, *GetHardwareDevices,
        *GetHardwareDeviceEpIncompatibilityDetails,
        *DeviceEpIncompatibilityDetails_GetReasonsBitmask, *DeviceEpIncompatibilityDetails_GetNotes,
        *DeviceEpIncompatibilityDetails_GetErrorCode, *ReleaseDeviceEpIncompatibilityDetails,
        *GetCompatibilityInfoFromModel, *GetCompatibilityInfoFromModelBytes, *CreateEnvWithOptions,
        *Session_GetEpGraphAssignmentInfo, *EpAssignedSubgraph_GetEpName,
        *EpAssignedSubgraph_GetNodes, *EpAssignedNode_GetName, *EpAssignedNode_GetDomain,
        *EpAssignedNode_GetOperatorType, *RunOptionsSetSyncStream;
    OrtStatus *(*GetTensorElementTypeAndShapeDataReference)(const OrtValue *,
        ONNXTensorElementDataType *, const int64_t **shape, size_t *rank);
} OrtApi;

typedef struct OrtApiBase {
    const OrtApi *(*GetApi)(uint32_t version);
    const char *(*GetVersionString)(void);
} OrtApiBase;

const OrtApiBase *OrtGetApiBase(void);
