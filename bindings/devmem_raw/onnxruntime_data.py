"""Generated from onnxruntime.h by tools/generate.py, with ctypesgen. Do not edit."""

from ctypes import c_void_p

ORT_API_VERSION = 31
ORT_OK = 0
ORT_FAIL = 1
ORT_INVALID_ARGUMENT = 2
ORT_NO_SUCHFILE = 3
ORT_NO_MODEL = 4
ORT_ENGINE_ERROR = 5
ORT_RUNTIME_EXCEPTION = 6
ORT_INVALID_PROTOBUF = 7
ORT_MODEL_LOADED = 8
ORT_NOT_IMPLEMENTED = 9
ORT_INVALID_GRAPH = 10
ORT_EP_FAIL = 11
ORT_MODEL_LOAD_CANCELED = 12
ORT_MODEL_REQUIRES_COMPILATION = 13
ORT_NOT_FOUND = 14
ORT_DEVICE_RESET = 15
ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED = 0
ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT = 1
ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8 = 2
ONNX_TENSOR_ELEMENT_DATA_TYPE_INT8 = 3
ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT16 = 4
ONNX_TENSOR_ELEMENT_DATA_TYPE_INT16 = 5
ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32 = 6
ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64 = 7
ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING = 8
ONNX_TENSOR_ELEMENT_DATA_TYPE_BOOL = 9
ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16 = 10
ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE = 11
ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT32 = 12
ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT64 = 13
ONNX_TENSOR_ELEMENT_DATA_TYPE_COMPLEX64 = 14
ONNX_TENSOR_ELEMENT_DATA_TYPE_COMPLEX128 = 15
ONNX_TENSOR_ELEMENT_DATA_TYPE_BFLOAT16 = 16
ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT8E4M3FN = 17
ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT8E4M3FNUZ = 18
ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT8E5M2 = 19
ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT8E5M2FNUZ = 20
ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT4 = 21
ONNX_TENSOR_ELEMENT_DATA_TYPE_INT4 = 22
ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT4E2M1 = 23
ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT2 = 24
ONNX_TENSOR_ELEMENT_DATA_TYPE_INT2 = 25
ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT8E8M0 = 26
ONNX_TYPE_UNKNOWN = 0
ONNX_TYPE_TENSOR = 1
ONNX_TYPE_SEQUENCE = 2
ONNX_TYPE_MAP = 3
ONNX_TYPE_OPAQUE = 4
ONNX_TYPE_SPARSETENSOR = 5
ONNX_TYPE_OPTIONAL = 6
ORT_SPARSE_UNDEFINED = 0
ORT_SPARSE_COO = 1
ORT_SPARSE_CSRC = 2
ORT_SPARSE_BLOCK_SPARSE = 4
ORT_SPARSE_COO_INDICES = 0
ORT_SPARSE_CSR_INNER_INDICES = 1
ORT_SPARSE_CSR_OUTER_INDICES = 2
ORT_SPARSE_BLOCK_SPARSE_INDICES = 3
ORT_LOGGING_LEVEL_VERBOSE = 0
ORT_LOGGING_LEVEL_INFO = 1
ORT_LOGGING_LEVEL_WARNING = 2
ORT_LOGGING_LEVEL_ERROR = 3
ORT_LOGGING_LEVEL_FATAL = 4
ORT_OP_ATTR_UNDEFINED = 0
ORT_OP_ATTR_INT = 1
ORT_OP_ATTR_INTS = 2
ORT_OP_ATTR_FLOAT = 3
ORT_OP_ATTR_FLOATS = 4
ORT_OP_ATTR_STRING = 5
ORT_OP_ATTR_STRINGS = 6
ORT_OP_ATTR_GRAPH = 7
ORT_OP_ATTR_TENSOR = 8
ORT_DISABLE_ALL = 0
ORT_ENABLE_BASIC = 1
ORT_ENABLE_EXTENDED = 2
ORT_ENABLE_LAYOUT = 3
ORT_ENABLE_ALL = 99
ORT_SEQUENTIAL = 0
ORT_PARALLEL = 1
ORT_PROJECTION_C = 0
ORT_PROJECTION_CPLUSPLUS = 1
ORT_PROJECTION_CSHARP = 2
ORT_PROJECTION_PYTHON = 3
ORT_PROJECTION_JAVA = 4
ORT_PROJECTION_WINML = 5
ORT_PROJECTION_NODEJS = 6
OrtInvalidAllocator = -1
OrtDeviceAllocator = 0
OrtArenaAllocator = 1
OrtReadOnlyAllocator = 2
OrtMemTypeCPUInput = -2
OrtMemTypeCPUOutput = -1
OrtMemTypeCPU = -1
OrtMemTypeDefault = 0
OrtDeviceMemoryType_DEFAULT = 0
OrtDeviceMemoryType_HOST_ACCESSIBLE = 5
OrtMemoryInfoDeviceType_CPU = 0
OrtMemoryInfoDeviceType_GPU = 1
OrtMemoryInfoDeviceType_FPGA = 2
OrtMemoryInfoDeviceType_NPU = 3
OrtHardwareDeviceType_CPU = 0
OrtHardwareDeviceType_GPU = 1
OrtHardwareDeviceType_NPU = 2
OrtExecutionProviderDevicePolicy_DEFAULT = 0
OrtExecutionProviderDevicePolicy_PREFER_CPU = 1
OrtExecutionProviderDevicePolicy_PREFER_NPU = 2
OrtExecutionProviderDevicePolicy_PREFER_GPU = 3
OrtExecutionProviderDevicePolicy_MAX_PERFORMANCE = 4
OrtExecutionProviderDevicePolicy_MAX_EFFICIENCY = 5
OrtExecutionProviderDevicePolicy_MIN_OVERALL_POWER = 6
OrtDeviceEpIncompatibility_NONE = 0
OrtDeviceEpIncompatibility_DRIVER_INCOMPATIBLE = 1
OrtDeviceEpIncompatibility_DEVICE_INCOMPATIBLE = 2
OrtDeviceEpIncompatibility_MISSING_DEPENDENCY = 4
OrtDeviceEpIncompatibility_UNKNOWN = -2147483648
OrtCudnnConvAlgoSearchExhaustive = 0
OrtCudnnConvAlgoSearchHeuristic = 1
OrtCudnnConvAlgoSearchDefault = 2
ORT_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_RESOURCE = 0
ORT_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_HEAP = 1
ORT_EXTERNAL_MEMORY_HANDLE_TYPE_VK_MEMORY_WIN32 = 2
ORT_EXTERNAL_MEMORY_HANDLE_TYPE_VK_MEMORY_OPAQUE_FD = 3
ORT_EXTERNAL_MEMORY_HANDLE_TYPE_MEMORY_WIN32 = 2
ORT_EXTERNAL_MEMORY_HANDLE_TYPE_MEMORY_OPAQUE_FD = 3
ORT_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION = 4
ORT_EXTERNAL_SEMAPHORE_D3D12_FENCE = 0
ORT_EXTERNAL_SEMAPHORE_VK_TIMELINE_SEMAPHORE_WIN32 = 1
ORT_EXTERNAL_SEMAPHORE_VK_TIMELINE_SEMAPHORE_OPAQUE_FD = 2
OrtCompiledModelCompatibility_EP_NOT_APPLICABLE = 0
OrtCompiledModelCompatibility_EP_SUPPORTED_OPTIMAL = 1
OrtCompiledModelCompatibility_EP_SUPPORTED_PREFER_RECOMPILATION = 2
OrtCompiledModelCompatibility_EP_UNSUPPORTED = 3
INPUT_OUTPUT_REQUIRED = 0
INPUT_OUTPUT_OPTIONAL = 1
INPUT_OUTPUT_VARIADIC = 2
OrtCompileApiFlags_NONE = 0
OrtCompileApiFlags_ERROR_IF_NO_NODES_COMPILED = 1
OrtCompileApiFlags_ERROR_IF_OUTPUT_FILE_EXISTS = 2
OrtEpDataLayout_NCHW = 0
OrtEpDataLayout_NHWC = 1
OrtEpDataLayout_Default = 0
ORT_GRAPHICS_API_NONE = 0
ORT_GRAPHICS_API_D3D12 = 1
ORT_GRAPHICS_API_VULKAN = 2
OrtProfilingEventCategory_SESSION = 0
OrtProfilingEventCategory_NODE = 1
OrtProfilingEventCategory_KERNEL = 2
OrtProfilingEventCategory_API = 3
OrtResourceCountKind_None = 0
OrtResourceCountKind_TotalBytes = 1
OrtGraphCaptureNodeAssignmentPolicy_ALL_NODES_ON_EP = 0
OrtGraphCaptureNodeAssignmentPolicy_ALLOW_CPU_FOR_SHAPES = 1
OrtWeightlessSupport_NONE = 0
OrtWeightlessSupport_EXTERNAL_ONLY = 1
OrtWeightlessSupport_ALL = 2
OrtEpContextDataCallbackSupportFlags_NONE = 0
OrtEpContextDataCallbackSupportFlags_READ = 1
OrtEpContextDataCallbackSupportFlags_WRITE = 2
COREML_FLAG_USE_NONE = 0
COREML_FLAG_USE_CPU_ONLY = 1
COREML_FLAG_ENABLE_ON_SUBGRAPH = 2
COREML_FLAG_ONLY_ENABLE_DEVICE_WITH_ANE = 4
COREML_FLAG_ONLY_ALLOW_STATIC_INPUT_SHAPES = 8
COREML_FLAG_CREATE_MLPROGRAM = 16
COREML_FLAG_USE_CPU_AND_GPU = 32
COREML_FLAG_LAST = 32
NNAPI_FLAG_USE_NONE = 0
NNAPI_FLAG_USE_FP16 = 1
NNAPI_FLAG_USE_NCHW = 2
NNAPI_FLAG_CPU_DISABLED = 4
NNAPI_FLAG_CPU_ONLY = 8
NNAPI_FLAG_LAST = 8
OrtIntProperty = 0
OrtFloatProperty = 1
OrtStringProperty = 2

NOT_A_STATUS: set[str] = {
    "HardwareDevice_Metadata",
    "EpDevice_EpMetadata",
    "EpDevice_EpOptions",
    "EpDevice_Device",
    "EpDevice_MemoryInfo",
    "SyncStream_GetHandle",
    "MemoryInfo_GetMemoryDevice",
    "Value_GetMemoryDevice",
    "SyncStream_GetImpl",
}  # those that return some other c_void_p

# Each table's slots in order, by the version that added them.
# For each slot, the type of its result, and then those of its arguments.
TABLES: dict[str, dict[int, dict[str, tuple[str, ...]]]] = {
    "OrtApi": {
        1: {
            "CreateStatus": ("c_void_p", "c_int", "c_char_p"),
            "GetErrorCode": ("c_int", "c_void_p"),
            "GetErrorMessage": ("c_char_p", "c_void_p"),
            "CreateEnv": ("c_void_p", "c_int", "c_char_p", "POINTER(c_void_p)"),
            "CreateEnvWithCustomLogger": ("c_void_p", "CFUNCTYPE(None, c_void_p, c_int, c_char_p, c_char_p, c_char_p, c_char_p)", "c_void_p", "c_int", "c_char_p", "POINTER(c_void_p)"),
            "EnableTelemetryEvents": ("c_void_p", "c_void_p"),
            "DisableTelemetryEvents": ("c_void_p", "c_void_p"),
            "CreateSession": ("c_void_p", "c_void_p", "c_char_p", "c_void_p", "POINTER(c_void_p)"),
            "CreateSessionFromArray": ("c_void_p", "c_void_p", "c_void_p", "c_size_t", "c_void_p", "POINTER(c_void_p)"),
            "Run": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_char_p)", "POINTER(c_void_p)", "c_size_t", "POINTER(c_char_p)", "c_size_t", "POINTER(c_void_p)"),
            "CreateSessionOptions": ("c_void_p", "POINTER(c_void_p)"),
            "SetOptimizedModelFilePath": ("c_void_p", "c_void_p", "c_char_p"),
            "CloneSessionOptions": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "SetSessionExecutionMode": ("c_void_p", "c_void_p", "c_int"),
            "EnableProfiling": ("c_void_p", "c_void_p", "c_char_p"),
            "DisableProfiling": ("c_void_p", "c_void_p"),
            "EnableMemPattern": ("c_void_p", "c_void_p"),
            "DisableMemPattern": ("c_void_p", "c_void_p"),
            "EnableCpuMemArena": ("c_void_p", "c_void_p"),
            "DisableCpuMemArena": ("c_void_p", "c_void_p"),
            "SetSessionLogId": ("c_void_p", "c_void_p", "c_char_p"),
            "SetSessionLogVerbosityLevel": ("c_void_p", "c_void_p", "c_int"),
            "SetSessionLogSeverityLevel": ("c_void_p", "c_void_p", "c_int"),
            "SetSessionGraphOptimizationLevel": ("c_void_p", "c_void_p", "c_int"),
            "SetIntraOpNumThreads": ("c_void_p", "c_void_p", "c_int"),
            "SetInterOpNumThreads": ("c_void_p", "c_void_p", "c_int"),
            "CreateCustomOpDomain": ("c_void_p", "c_char_p", "POINTER(c_void_p)"),
            "CustomOpDomain_Add": ("c_void_p", "c_void_p", "c_void_p"),
            "AddCustomOpDomain": ("c_void_p", "c_void_p", "c_void_p"),
            "RegisterCustomOpsLibrary": ("c_void_p", "c_void_p", "c_char_p", "POINTER(c_void_p)"),
            "SessionGetInputCount": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "SessionGetOutputCount": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "SessionGetOverridableInitializerCount": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "SessionGetInputTypeInfo": ("c_void_p", "c_void_p", "c_size_t", "POINTER(c_void_p)"),
            "SessionGetOutputTypeInfo": ("c_void_p", "c_void_p", "c_size_t", "POINTER(c_void_p)"),
            "SessionGetOverridableInitializerTypeInfo": ("c_void_p", "c_void_p", "c_size_t", "POINTER(c_void_p)"),
            "SessionGetInputName": ("c_void_p", "c_void_p", "c_size_t", "c_void_p", "POINTER(c_void_p)"),
            "SessionGetOutputName": ("c_void_p", "c_void_p", "c_size_t", "c_void_p", "POINTER(c_void_p)"),
            "SessionGetOverridableInitializerName": ("c_void_p", "c_void_p", "c_size_t", "c_void_p", "POINTER(c_void_p)"),
            "CreateRunOptions": ("c_void_p", "POINTER(c_void_p)"),
            "RunOptionsSetRunLogVerbosityLevel": ("c_void_p", "c_void_p", "c_int"),
            "RunOptionsSetRunLogSeverityLevel": ("c_void_p", "c_void_p", "c_int"),
            "RunOptionsSetRunTag": ("c_void_p", "c_void_p", "c_char_p"),
            "RunOptionsGetRunLogVerbosityLevel": ("c_void_p", "c_void_p", "POINTER(c_int)"),
            "RunOptionsGetRunLogSeverityLevel": ("c_void_p", "c_void_p", "POINTER(c_int)"),
            "RunOptionsGetRunTag": ("c_void_p", "c_void_p", "POINTER(c_char_p)"),
            "RunOptionsSetTerminate": ("c_void_p", "c_void_p"),
            "RunOptionsUnsetTerminate": ("c_void_p", "c_void_p"),
            "CreateTensorAsOrtValue": ("c_void_p", "c_void_p", "POINTER(c_int64)", "c_size_t", "c_int", "POINTER(c_void_p)"),
            "CreateTensorWithDataAsOrtValue": ("c_void_p", "c_void_p", "c_void_p", "c_size_t", "POINTER(c_int64)", "c_size_t", "c_int", "POINTER(c_void_p)"),
            "IsTensor": ("c_void_p", "c_void_p", "POINTER(c_int)"),
            "GetTensorMutableData": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "FillStringTensor": ("c_void_p", "c_void_p", "POINTER(c_char_p)", "c_size_t"),
            "GetStringTensorDataLength": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "GetStringTensorContent": ("c_void_p", "c_void_p", "c_void_p", "c_size_t", "POINTER(c_size_t)", "c_size_t"),
            "CastTypeInfoToTensorInfo": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "GetOnnxTypeFromTypeInfo": ("c_void_p", "c_void_p", "POINTER(c_int)"),
            "CreateTensorTypeAndShapeInfo": ("c_void_p", "POINTER(c_void_p)"),
            "SetTensorElementType": ("c_void_p", "c_void_p", "c_int"),
            "SetDimensions": ("c_void_p", "c_void_p", "POINTER(c_int64)", "c_size_t"),
            "GetTensorElementType": ("c_void_p", "c_void_p", "POINTER(c_int)"),
            "GetDimensionsCount": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "GetDimensions": ("c_void_p", "c_void_p", "POINTER(c_int64)", "c_size_t"),
            "GetSymbolicDimensions": ("c_void_p", "c_void_p", "POINTER(c_char_p)", "c_size_t"),
            "GetTensorShapeElementCount": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "GetTensorTypeAndShape": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "GetTypeInfo": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "GetValueType": ("c_void_p", "c_void_p", "POINTER(c_int)"),
            "CreateMemoryInfo": ("c_void_p", "c_char_p", "c_int", "c_int", "c_int", "POINTER(c_void_p)"),
            "CreateCpuMemoryInfo": ("c_void_p", "c_int", "c_int", "POINTER(c_void_p)"),
            "CompareMemoryInfo": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_int)"),
            "MemoryInfoGetName": ("c_void_p", "c_void_p", "POINTER(c_char_p)"),
            "MemoryInfoGetId": ("c_void_p", "c_void_p", "POINTER(c_int)"),
            "MemoryInfoGetMemType": ("c_void_p", "c_void_p", "POINTER(c_int)"),
            "MemoryInfoGetType": ("c_void_p", "c_void_p", "POINTER(c_int)"),
            "AllocatorAlloc": ("c_void_p", "c_void_p", "c_size_t", "POINTER(c_void_p)"),
            "AllocatorFree": ("c_void_p", "c_void_p", "c_void_p"),
            "AllocatorGetInfo": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "GetAllocatorWithDefaultOptions": ("c_void_p", "POINTER(c_void_p)"),
            "AddFreeDimensionOverride": ("c_void_p", "c_void_p", "c_char_p", "c_int64"),
            "GetValue": ("c_void_p", "c_void_p", "c_int", "c_void_p", "POINTER(c_void_p)"),
            "GetValueCount": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "CreateValue": ("c_void_p", "POINTER(c_void_p)", "c_size_t", "c_int", "POINTER(c_void_p)"),
            "CreateOpaqueValue": ("c_void_p", "c_char_p", "c_char_p", "c_void_p", "c_size_t", "POINTER(c_void_p)"),
            "GetOpaqueValue": ("c_void_p", "c_char_p", "c_char_p", "c_void_p", "c_void_p", "c_size_t"),
            "KernelInfoGetAttribute_float": ("c_void_p", "c_void_p", "c_char_p", "POINTER(c_float)"),
            "KernelInfoGetAttribute_int64": ("c_void_p", "c_void_p", "c_char_p", "POINTER(c_int64)"),
            "KernelInfoGetAttribute_string": ("c_void_p", "c_void_p", "c_char_p", "c_char_p", "POINTER(c_size_t)"),
            "KernelContext_GetInputCount": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "KernelContext_GetOutputCount": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "KernelContext_GetInput": ("c_void_p", "c_void_p", "c_size_t", "POINTER(c_void_p)"),
            "KernelContext_GetOutput": ("c_void_p", "c_void_p", "c_size_t", "POINTER(c_int64)", "c_size_t", "POINTER(c_void_p)"),
            "ReleaseEnv": ("None", "c_void_p"),
            "ReleaseStatus": ("None", "c_void_p"),
            "ReleaseMemoryInfo": ("None", "c_void_p"),
            "ReleaseSession": ("None", "c_void_p"),
            "ReleaseValue": ("None", "c_void_p"),
            "ReleaseRunOptions": ("None", "c_void_p"),
            "ReleaseTypeInfo": ("None", "c_void_p"),
            "ReleaseTensorTypeAndShapeInfo": ("None", "c_void_p"),
            "ReleaseSessionOptions": ("None", "c_void_p"),
            "ReleaseCustomOpDomain": ("None", "c_void_p"),
        },
        2: {
            "GetDenotationFromTypeInfo": ("c_void_p", "c_void_p", "POINTER(c_char_p)", "POINTER(c_size_t)"),
            "CastTypeInfoToMapTypeInfo": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "CastTypeInfoToSequenceTypeInfo": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "GetMapKeyType": ("c_void_p", "c_void_p", "POINTER(c_int)"),
            "GetMapValueType": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "GetSequenceElementType": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "ReleaseMapTypeInfo": ("None", "c_void_p"),
            "ReleaseSequenceTypeInfo": ("None", "c_void_p"),
            "SessionEndProfiling": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "SessionGetModelMetadata": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "ModelMetadataGetProducerName": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "ModelMetadataGetGraphName": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "ModelMetadataGetDomain": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "ModelMetadataGetDescription": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "ModelMetadataLookupCustomMetadataMap": ("c_void_p", "c_void_p", "c_void_p", "c_char_p", "POINTER(c_void_p)"),
            "ModelMetadataGetVersion": ("c_void_p", "c_void_p", "POINTER(c_int64)"),
            "ReleaseModelMetadata": ("None", "c_void_p"),
        },
        3: {
            "CreateEnvWithGlobalThreadPools": ("c_void_p", "c_int", "c_char_p", "c_void_p", "POINTER(c_void_p)"),
            "DisablePerSessionThreads": ("c_void_p", "c_void_p"),
            "CreateThreadingOptions": ("c_void_p", "POINTER(c_void_p)"),
            "ReleaseThreadingOptions": ("None", "c_void_p"),
            "ModelMetadataGetCustomMetadataMapKeys": ("c_void_p", "c_void_p", "c_void_p", "POINTER(POINTER(c_void_p))", "POINTER(c_int64)"),
            "AddFreeDimensionOverrideByName": ("c_void_p", "c_void_p", "c_char_p", "c_int64"),
        },
        4: {
            "GetAvailableProviders": ("c_void_p", "POINTER(POINTER(c_void_p))", "POINTER(c_int)"),
            "ReleaseAvailableProviders": ("c_void_p", "POINTER(c_void_p)", "c_int"),
        },
        5: {
            "GetStringTensorElementLength": ("c_void_p", "c_void_p", "c_size_t", "POINTER(c_size_t)"),
            "GetStringTensorElement": ("c_void_p", "c_void_p", "c_size_t", "c_size_t", "c_void_p"),
            "FillStringTensorElement": ("c_void_p", "c_void_p", "c_char_p", "c_size_t"),
            "AddSessionConfigEntry": ("c_void_p", "c_void_p", "c_char_p", "c_char_p"),
            "CreateAllocator": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "ReleaseAllocator": ("None", "c_void_p"),
            "RunWithBinding": ("c_void_p", "c_void_p", "c_void_p", "c_void_p"),
            "CreateIoBinding": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "ReleaseIoBinding": ("None", "c_void_p"),
            "BindInput": ("c_void_p", "c_void_p", "c_char_p", "c_void_p"),
            "BindOutput": ("c_void_p", "c_void_p", "c_char_p", "c_void_p"),
            "BindOutputToDevice": ("c_void_p", "c_void_p", "c_char_p", "c_void_p"),
            "GetBoundOutputNames": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_void_p)", "POINTER(POINTER(c_size_t))", "POINTER(c_size_t)"),
            "GetBoundOutputValues": ("c_void_p", "c_void_p", "c_void_p", "POINTER(POINTER(c_void_p))", "POINTER(c_size_t)"),
            "ClearBoundInputs": ("None", "c_void_p"),
            "ClearBoundOutputs": ("None", "c_void_p"),
            "TensorAt": ("c_void_p", "c_void_p", "POINTER(c_int64)", "c_size_t", "POINTER(c_void_p)"),
            "CreateAndRegisterAllocator": ("c_void_p", "c_void_p", "c_void_p", "c_void_p"),
            "SetLanguageProjection": ("c_void_p", "c_void_p", "c_int"),
            "SessionGetProfilingStartTimeNs": ("c_void_p", "c_void_p", "POINTER(c_uint64)"),
            "SetGlobalIntraOpNumThreads": ("c_void_p", "c_void_p", "c_int"),
            "SetGlobalInterOpNumThreads": ("c_void_p", "c_void_p", "c_int"),
            "SetGlobalSpinControl": ("c_void_p", "c_void_p", "c_int"),
        },
        6: {
            "AddInitializer": ("c_void_p", "c_void_p", "c_char_p", "c_void_p"),
            "CreateEnvWithCustomLoggerAndGlobalThreadPools": ("c_void_p", "CFUNCTYPE(None, c_void_p, c_int, c_char_p, c_char_p, c_char_p, c_char_p)", "c_void_p", "c_int", "c_char_p", "c_void_p", "POINTER(c_void_p)"),
            "SessionOptionsAppendExecutionProvider_CUDA": ("c_void_p", "c_void_p", "c_void_p"),
            "SessionOptionsAppendExecutionProvider_ROCM": ("c_void_p", "c_void_p", "c_void_p"),
            "SessionOptionsAppendExecutionProvider_OpenVINO": ("c_void_p", "c_void_p", "c_void_p"),
            "SetGlobalDenormalAsZero": ("c_void_p", "c_void_p"),
            "CreateArenaCfg": ("c_void_p", "c_size_t", "c_int", "c_int", "c_int", "POINTER(c_void_p)"),
            "ReleaseArenaCfg": ("None", "c_void_p"),
        },
        7: {
            "ModelMetadataGetGraphDescription": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "SessionOptionsAppendExecutionProvider_TensorRT": ("c_void_p", "c_void_p", "c_void_p"),
            "SetCurrentGpuDeviceId": ("c_void_p", "c_int"),
            "GetCurrentGpuDeviceId": ("c_void_p", "POINTER(c_int)"),
        },
        8: {
            "KernelInfoGetAttributeArray_float": ("c_void_p", "c_void_p", "c_char_p", "POINTER(c_float)", "POINTER(c_size_t)"),
            "KernelInfoGetAttributeArray_int64": ("c_void_p", "c_void_p", "c_char_p", "POINTER(c_int64)", "POINTER(c_size_t)"),
            "CreateArenaCfgV2": ("c_void_p", "POINTER(c_char_p)", "POINTER(c_size_t)", "c_size_t", "POINTER(c_void_p)"),
            "AddRunConfigEntry": ("c_void_p", "c_void_p", "c_char_p", "c_char_p"),
            "CreatePrepackedWeightsContainer": ("c_void_p", "POINTER(c_void_p)"),
            "ReleasePrepackedWeightsContainer": ("None", "c_void_p"),
            "CreateSessionWithPrepackedWeightsContainer": ("c_void_p", "c_void_p", "c_char_p", "c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "CreateSessionFromArrayWithPrepackedWeightsContainer": ("c_void_p", "c_void_p", "c_void_p", "c_size_t", "c_void_p", "c_void_p", "POINTER(c_void_p)"),
        },
        9: {
            "SessionOptionsAppendExecutionProvider_TensorRT_V2": ("c_void_p", "c_void_p", "c_void_p"),
            "CreateTensorRTProviderOptions": ("c_void_p", "POINTER(c_void_p)"),
            "UpdateTensorRTProviderOptions": ("c_void_p", "c_void_p", "POINTER(c_char_p)", "POINTER(c_char_p)", "c_size_t"),
            "GetTensorRTProviderOptionsAsString": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "ReleaseTensorRTProviderOptions": ("None", "c_void_p"),
            "EnableOrtCustomOps": ("c_void_p", "c_void_p"),
            "RegisterAllocator": ("c_void_p", "c_void_p", "c_void_p"),
            "UnregisterAllocator": ("c_void_p", "c_void_p", "c_void_p"),
            "IsSparseTensor": ("c_void_p", "c_void_p", "POINTER(c_int)"),
            "CreateSparseTensorAsOrtValue": ("c_void_p", "c_void_p", "POINTER(c_int64)", "c_size_t", "c_int", "POINTER(c_void_p)"),
            "FillSparseTensorCoo": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_int64)", "c_size_t", "c_void_p", "POINTER(c_int64)", "c_size_t"),
            "FillSparseTensorCsr": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_int64)", "c_size_t", "c_void_p", "POINTER(c_int64)", "c_size_t", "POINTER(c_int64)", "c_size_t"),
            "FillSparseTensorBlockSparse": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_int64)", "c_size_t", "c_void_p", "POINTER(c_int64)", "c_size_t", "POINTER(c_int32)"),
            "CreateSparseTensorWithValuesAsOrtValue": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_int64)", "c_size_t", "POINTER(c_int64)", "c_size_t", "c_int", "POINTER(c_void_p)"),
            "UseCooIndices": ("c_void_p", "c_void_p", "POINTER(c_int64)", "c_size_t"),
            "UseCsrIndices": ("c_void_p", "c_void_p", "POINTER(c_int64)", "c_size_t", "POINTER(c_int64)", "c_size_t"),
            "UseBlockSparseIndices": ("c_void_p", "c_void_p", "POINTER(c_int64)", "c_size_t", "POINTER(c_int32)"),
            "GetSparseTensorFormat": ("c_void_p", "c_void_p", "POINTER(c_int)"),
            "GetSparseTensorValuesTypeAndShape": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "GetSparseTensorValues": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "GetSparseTensorIndicesTypeShape": ("c_void_p", "c_void_p", "c_int", "POINTER(c_void_p)"),
            "GetSparseTensorIndices": ("c_void_p", "c_void_p", "c_int", "POINTER(c_size_t)", "POINTER(c_void_p)"),
        },
        10: {
            "HasValue": ("c_void_p", "c_void_p", "POINTER(c_int)"),
            "KernelContext_GetGPUComputeStream": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "GetTensorMemoryInfo": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "GetExecutionProviderApi": ("c_void_p", "c_char_p", "c_uint32", "POINTER(c_void_p)"),
            "SessionOptionsSetCustomCreateThreadFn": ("c_void_p", "c_void_p", "CFUNCTYPE(c_void_p, c_void_p, CFUNCTYPE(None, c_void_p), c_void_p)"),
            "SessionOptionsSetCustomThreadCreationOptions": ("c_void_p", "c_void_p", "c_void_p"),
            "SessionOptionsSetCustomJoinThreadFn": ("c_void_p", "c_void_p", "CFUNCTYPE(None, c_void_p)"),
            "SetGlobalCustomCreateThreadFn": ("c_void_p", "c_void_p", "CFUNCTYPE(c_void_p, c_void_p, CFUNCTYPE(None, c_void_p), c_void_p)"),
            "SetGlobalCustomThreadCreationOptions": ("c_void_p", "c_void_p", "c_void_p"),
            "SetGlobalCustomJoinThreadFn": ("c_void_p", "c_void_p", "CFUNCTYPE(None, c_void_p)"),
            "SynchronizeBoundInputs": ("c_void_p", "c_void_p"),
            "SynchronizeBoundOutputs": ("c_void_p", "c_void_p"),
        },
        11: {
            "SessionOptionsAppendExecutionProvider_CUDA_V2": ("c_void_p", "c_void_p", "c_void_p"),
            "CreateCUDAProviderOptions": ("c_void_p", "POINTER(c_void_p)"),
            "UpdateCUDAProviderOptions": ("c_void_p", "c_void_p", "POINTER(c_char_p)", "POINTER(c_char_p)", "c_size_t"),
            "GetCUDAProviderOptionsAsString": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "ReleaseCUDAProviderOptions": ("None", "c_void_p"),
            "SessionOptionsAppendExecutionProvider_MIGraphX": ("c_void_p", "c_void_p", "c_void_p"),
        },
        12: {
            "AddExternalInitializers": ("c_void_p", "c_void_p", "POINTER(c_char_p)", "POINTER(c_void_p)", "c_size_t"),
            "CreateOpAttr": ("c_void_p", "c_char_p", "c_void_p", "c_int", "c_int", "POINTER(c_void_p)"),
            "ReleaseOpAttr": ("None", "c_void_p"),
            "CreateOp": ("c_void_p", "c_void_p", "c_char_p", "c_char_p", "c_int", "POINTER(c_char_p)", "POINTER(c_int)", "c_int", "POINTER(c_void_p)", "c_int", "c_int", "c_int", "POINTER(c_void_p)"),
            "InvokeOp": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_void_p)", "c_int", "POINTER(c_void_p)", "c_int"),
            "ReleaseOp": ("None", "c_void_p"),
            "SessionOptionsAppendExecutionProvider": ("c_void_p", "c_void_p", "c_char_p", "POINTER(c_char_p)", "POINTER(c_char_p)", "c_size_t"),
            "CopyKernelInfo": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "ReleaseKernelInfo": ("None", "c_void_p"),
        },
        13: {
            "GetTrainingApi": ("POINTER(OrtTrainingApi)", "c_uint32"),
            "SessionOptionsAppendExecutionProvider_CANN": ("c_void_p", "c_void_p", "c_void_p"),
            "CreateCANNProviderOptions": ("c_void_p", "POINTER(c_void_p)"),
            "UpdateCANNProviderOptions": ("c_void_p", "c_void_p", "POINTER(c_char_p)", "POINTER(c_char_p)", "c_size_t"),
            "GetCANNProviderOptionsAsString": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "ReleaseCANNProviderOptions": ("None", "c_void_p"),
        },
        14: {
            "MemoryInfoGetDeviceType": ("None", "c_void_p", "POINTER(c_int)"),
            "UpdateEnvWithCustomLogLevel": ("c_void_p", "c_void_p", "c_int"),
            "SetGlobalIntraOpThreadAffinity": ("c_void_p", "c_void_p", "c_char_p"),
            "RegisterCustomOpsLibrary_V2": ("c_void_p", "c_void_p", "c_char_p"),
            "RegisterCustomOpsUsingFunction": ("c_void_p", "c_void_p", "c_char_p"),
            "KernelInfo_GetInputCount": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "KernelInfo_GetOutputCount": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "KernelInfo_GetInputName": ("c_void_p", "c_void_p", "c_size_t", "c_char_p", "POINTER(c_size_t)"),
            "KernelInfo_GetOutputName": ("c_void_p", "c_void_p", "c_size_t", "c_char_p", "POINTER(c_size_t)"),
            "KernelInfo_GetInputTypeInfo": ("c_void_p", "c_void_p", "c_size_t", "POINTER(c_void_p)"),
            "KernelInfo_GetOutputTypeInfo": ("c_void_p", "c_void_p", "c_size_t", "POINTER(c_void_p)"),
            "KernelInfoGetAttribute_tensor": ("c_void_p", "c_void_p", "c_char_p", "c_void_p", "POINTER(c_void_p)"),
            "HasSessionConfigEntry": ("c_void_p", "c_void_p", "c_char_p", "POINTER(c_int)"),
            "GetSessionConfigEntry": ("c_void_p", "c_void_p", "c_char_p", "c_char_p", "POINTER(c_size_t)"),
        },
        15: {
            "SessionOptionsAppendExecutionProvider_Dnnl": ("c_void_p", "c_void_p", "c_void_p"),
            "CreateDnnlProviderOptions": ("c_void_p", "POINTER(c_void_p)"),
            "UpdateDnnlProviderOptions": ("c_void_p", "c_void_p", "POINTER(c_char_p)", "POINTER(c_char_p)", "c_size_t"),
            "GetDnnlProviderOptionsAsString": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "ReleaseDnnlProviderOptions": ("None", "c_void_p"),
            "KernelInfo_GetNodeName": ("c_void_p", "c_void_p", "c_char_p", "POINTER(c_size_t)"),
            "KernelInfo_GetLogger": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "KernelContext_GetLogger": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "Logger_LogMessage": ("c_void_p", "c_void_p", "c_int", "c_char_p", "c_char_p", "c_int", "c_char_p"),
            "Logger_GetLoggingSeverityLevel": ("c_void_p", "c_void_p", "POINTER(c_int)"),
            "KernelInfoGetConstantInput_tensor": ("c_void_p", "c_void_p", "c_size_t", "POINTER(c_int)", "POINTER(c_void_p)"),
            "CastTypeInfoToOptionalTypeInfo": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "GetOptionalContainedTypeInfo": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "GetResizedStringTensorElementBuffer": ("c_void_p", "c_void_p", "c_size_t", "c_size_t", "POINTER(c_void_p)"),
            "KernelContext_GetAllocator": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "GetBuildInfoString": ("c_char_p",),
        },
        16: {
            "CreateROCMProviderOptions": ("c_void_p", "POINTER(c_void_p)"),
            "UpdateROCMProviderOptions": ("c_void_p", "c_void_p", "POINTER(c_char_p)", "POINTER(c_char_p)", "c_size_t"),
            "GetROCMProviderOptionsAsString": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "ReleaseROCMProviderOptions": ("None", "c_void_p"),
            "CreateAndRegisterAllocatorV2": ("c_void_p", "c_void_p", "c_char_p", "c_void_p", "c_void_p", "POINTER(c_char_p)", "POINTER(c_char_p)", "c_size_t"),
            "RunAsync": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_char_p)", "POINTER(c_void_p)", "c_size_t", "POINTER(c_char_p)", "c_size_t", "POINTER(c_void_p)", "CFUNCTYPE(None, c_void_p, POINTER(c_void_p), c_size_t, c_void_p)", "c_void_p"),
            "UpdateTensorRTProviderOptionsWithValue": ("c_void_p", "c_void_p", "c_char_p", "c_void_p"),
            "GetTensorRTProviderOptionsByName": ("c_void_p", "c_void_p", "c_char_p", "POINTER(c_void_p)"),
            "UpdateCUDAProviderOptionsWithValue": ("c_void_p", "c_void_p", "c_char_p", "c_void_p"),
            "GetCUDAProviderOptionsByName": ("c_void_p", "c_void_p", "c_char_p", "POINTER(c_void_p)"),
            "KernelContext_GetResource": ("c_void_p", "c_void_p", "c_int", "c_int", "POINTER(c_void_p)"),
        },
        17: {
            "SetUserLoggingFunction": ("c_void_p", "c_void_p", "CFUNCTYPE(None, c_void_p, c_int, c_char_p, c_char_p, c_char_p, c_char_p)", "c_void_p"),
            "ShapeInferContext_GetInputCount": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "ShapeInferContext_GetInputTypeShape": ("c_void_p", "c_void_p", "c_size_t", "POINTER(c_void_p)"),
            "ShapeInferContext_GetAttribute": ("c_void_p", "c_void_p", "c_char_p", "POINTER(c_void_p)"),
            "ShapeInferContext_SetOutputTypeShape": ("c_void_p", "c_void_p", "c_size_t", "c_void_p"),
            "SetSymbolicDimensions": ("c_void_p", "c_void_p", "POINTER(c_char_p)", "c_size_t"),
            "ReadOpAttr": ("c_void_p", "c_void_p", "c_int", "c_void_p", "c_size_t", "POINTER(c_size_t)"),
            "SetDeterministicCompute": ("c_void_p", "c_void_p", "c_bool"),
            "KernelContext_ParallelFor": ("c_void_p", "c_void_p", "CFUNCTYPE(None, c_void_p, c_size_t)", "c_size_t", "c_size_t", "c_void_p"),
            "SessionOptionsAppendExecutionProvider_OpenVINO_V2": ("c_void_p", "c_void_p", "POINTER(c_char_p)", "POINTER(c_char_p)", "c_size_t"),
        },
        18: {
            "SessionOptionsAppendExecutionProvider_VitisAI": ("c_void_p", "c_void_p", "POINTER(c_char_p)", "POINTER(c_char_p)", "c_size_t"),
            "KernelContext_GetScratchBuffer": ("c_void_p", "c_void_p", "c_void_p", "c_size_t", "POINTER(c_void_p)"),
            "KernelInfoGetAllocator": ("c_void_p", "c_void_p", "c_int", "POINTER(c_void_p)"),
            "AddExternalInitializersFromFilesInMemory": ("c_void_p", "c_void_p", "POINTER(c_char_p)", "POINTER(c_char_p)", "POINTER(c_size_t)", "c_size_t"),
        },
        20: {
            "CreateLoraAdapter": ("c_void_p", "c_char_p", "c_void_p", "POINTER(c_void_p)"),
            "CreateLoraAdapterFromArray": ("c_void_p", "c_void_p", "c_size_t", "c_void_p", "POINTER(c_void_p)"),
            "ReleaseLoraAdapter": ("None", "c_void_p"),
            "RunOptionsAddActiveLoraAdapter": ("c_void_p", "c_void_p", "c_void_p"),
            "SetEpDynamicOptions": ("c_void_p", "c_void_p", "POINTER(c_char_p)", "POINTER(c_char_p)", "c_size_t"),
        },
        22: {
            "ReleaseValueInfo": ("None", "c_void_p"),
            "ReleaseNode": ("None", "c_void_p"),
            "ReleaseGraph": ("None", "c_void_p"),
            "ReleaseModel": ("None", "c_void_p"),
            "GetValueInfoName": ("c_void_p", "c_void_p", "POINTER(c_char_p)"),
            "GetValueInfoTypeInfo": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "GetModelEditorApi": ("POINTER(OrtModelEditorApi)",),
            "CreateTensorWithDataAndDeleterAsOrtValue": ("c_void_p", "c_void_p", "c_void_p", "c_size_t", "POINTER(c_int64)", "c_size_t", "c_int", "POINTER(c_void_p)"),
            "SessionOptionsSetLoadCancellationFlag": ("c_void_p", "c_void_p", "c_bool"),
            "GetCompileApi": ("POINTER(OrtCompileApi)",),
            "CreateKeyValuePairs": ("None", "POINTER(c_void_p)"),
            "AddKeyValuePair": ("None", "c_void_p", "c_char_p", "c_char_p"),
            "GetKeyValue": ("c_char_p", "c_void_p", "c_char_p"),
            "GetKeyValuePairs": ("None", "c_void_p", "POINTER(POINTER(c_char_p))", "POINTER(POINTER(c_char_p))", "POINTER(c_size_t)"),
            "RemoveKeyValuePair": ("None", "c_void_p", "c_char_p"),
            "ReleaseKeyValuePairs": ("None", "c_void_p"),
            "RegisterExecutionProviderLibrary": ("c_void_p", "c_void_p", "c_char_p", "c_char_p"),
            "UnregisterExecutionProviderLibrary": ("c_void_p", "c_void_p", "c_char_p"),
            "GetEpDevices": ("c_void_p", "c_void_p", "POINTER(POINTER(c_void_p))", "POINTER(c_size_t)"),
            "SessionOptionsAppendExecutionProvider_V2": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_void_p)", "c_size_t", "POINTER(c_char_p)", "POINTER(c_char_p)", "c_size_t"),
            "SessionOptionsSetEpSelectionPolicy": ("c_void_p", "c_void_p", "c_int"),
            "SessionOptionsSetEpSelectionPolicyDelegate": ("c_void_p", "c_void_p", "CFUNCTYPE(c_void_p, POINTER(c_void_p), c_size_t, c_void_p, c_void_p, POINTER(c_void_p), c_size_t, POINTER(c_size_t), c_void_p)", "c_void_p"),
            "HardwareDevice_Type": ("c_int", "c_void_p"),
            "HardwareDevice_VendorId": ("c_uint32", "c_void_p"),
            "HardwareDevice_Vendor": ("c_char_p", "c_void_p"),
            "HardwareDevice_DeviceId": ("c_uint32", "c_void_p"),
            "HardwareDevice_Metadata": ("c_void_p", "c_void_p"),
            "EpDevice_EpName": ("c_char_p", "c_void_p"),
            "EpDevice_EpVendor": ("c_char_p", "c_void_p"),
            "EpDevice_EpMetadata": ("c_void_p", "c_void_p"),
            "EpDevice_EpOptions": ("c_void_p", "c_void_p"),
            "EpDevice_Device": ("c_void_p", "c_void_p"),
            "GetEpApi": ("POINTER(OrtEpApi)",),
        },
        23: {
            "GetTensorSizeInBytes": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "AllocatorGetStats": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "CreateMemoryInfo_V2": ("c_void_p", "c_char_p", "c_int", "c_uint32", "c_int32", "c_int", "c_size_t", "c_int", "POINTER(c_void_p)"),
            "MemoryInfoGetDeviceMemType": ("c_int", "c_void_p"),
            "MemoryInfoGetVendorId": ("c_uint32", "c_void_p"),
            "ValueInfo_GetValueProducer": ("c_void_p", "c_void_p", "POINTER(c_void_p)", "POINTER(c_size_t)"),
            "ValueInfo_GetValueNumConsumers": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "ValueInfo_GetValueConsumers": ("c_void_p", "c_void_p", "POINTER(c_void_p)", "POINTER(c_int64)", "c_size_t"),
            "ValueInfo_GetInitializerValue": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "ValueInfo_GetExternalInitializerInfo": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "ValueInfo_IsRequiredGraphInput": ("c_void_p", "c_void_p", "POINTER(c_bool)"),
            "ValueInfo_IsOptionalGraphInput": ("c_void_p", "c_void_p", "POINTER(c_bool)"),
            "ValueInfo_IsGraphOutput": ("c_void_p", "c_void_p", "POINTER(c_bool)"),
            "ValueInfo_IsConstantInitializer": ("c_void_p", "c_void_p", "POINTER(c_bool)"),
            "ValueInfo_IsFromOuterScope": ("c_void_p", "c_void_p", "POINTER(c_bool)"),
            "Graph_GetName": ("c_void_p", "c_void_p", "POINTER(c_char_p)"),
            "Graph_GetModelPath": ("c_void_p", "c_void_p", "POINTER(c_char_p)"),
            "Graph_GetOnnxIRVersion": ("c_void_p", "c_void_p", "POINTER(c_int64)"),
            "Graph_GetNumOperatorSets": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "Graph_GetOperatorSets": ("c_void_p", "c_void_p", "POINTER(c_char_p)", "POINTER(c_int64)", "c_size_t"),
            "Graph_GetNumInputs": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "Graph_GetInputs": ("c_void_p", "c_void_p", "POINTER(c_void_p)", "c_size_t"),
            "Graph_GetNumOutputs": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "Graph_GetOutputs": ("c_void_p", "c_void_p", "POINTER(c_void_p)", "c_size_t"),
            "Graph_GetNumInitializers": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "Graph_GetInitializers": ("c_void_p", "c_void_p", "POINTER(c_void_p)", "c_size_t"),
            "Graph_GetNumNodes": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "Graph_GetNodes": ("c_void_p", "c_void_p", "POINTER(c_void_p)", "c_size_t"),
            "Graph_GetParentNode": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "Graph_GetGraphView": ("c_void_p", "c_void_p", "POINTER(c_void_p)", "c_size_t", "POINTER(c_void_p)"),
            "Node_GetId": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "Node_GetName": ("c_void_p", "c_void_p", "POINTER(c_char_p)"),
            "Node_GetOperatorType": ("c_void_p", "c_void_p", "POINTER(c_char_p)"),
            "Node_GetDomain": ("c_void_p", "c_void_p", "POINTER(c_char_p)"),
            "Node_GetSinceVersion": ("c_void_p", "c_void_p", "POINTER(c_int)"),
            "Node_GetNumInputs": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "Node_GetInputs": ("c_void_p", "c_void_p", "POINTER(c_void_p)", "c_size_t"),
            "Node_GetNumOutputs": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "Node_GetOutputs": ("c_void_p", "c_void_p", "POINTER(c_void_p)", "c_size_t"),
            "Node_GetNumImplicitInputs": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "Node_GetImplicitInputs": ("c_void_p", "c_void_p", "POINTER(c_void_p)", "c_size_t"),
            "Node_GetNumAttributes": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "Node_GetAttributes": ("c_void_p", "c_void_p", "POINTER(c_void_p)", "c_size_t"),
            "Node_GetAttributeByName": ("c_void_p", "c_void_p", "c_char_p", "POINTER(c_void_p)"),
            "OpAttr_GetTensorAttributeAsOrtValue": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "OpAttr_GetType": ("c_void_p", "c_void_p", "POINTER(c_int)"),
            "OpAttr_GetName": ("c_void_p", "c_void_p", "POINTER(c_char_p)"),
            "Node_GetNumSubgraphs": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "Node_GetSubgraphs": ("c_void_p", "c_void_p", "POINTER(c_void_p)", "c_size_t", "POINTER(c_char_p)"),
            "Node_GetGraph": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "Node_GetEpName": ("c_void_p", "c_void_p", "POINTER(c_char_p)"),
            "ReleaseExternalInitializerInfo": ("None", "c_void_p"),
            "ExternalInitializerInfo_GetFilePath": ("c_char_p", "c_void_p"),
            "ExternalInitializerInfo_GetFileOffset": ("c_int64", "c_void_p"),
            "ExternalInitializerInfo_GetByteSize": ("c_size_t", "c_void_p"),
            "GetRunConfigEntry": ("c_char_p", "c_void_p", "c_char_p"),
            "EpDevice_MemoryInfo": ("c_void_p", "c_void_p", "c_int"),
            "CreateSharedAllocator": ("c_void_p", "c_void_p", "c_void_p", "c_int", "c_int", "c_void_p", "POINTER(c_void_p)"),
            "GetSharedAllocator": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "ReleaseSharedAllocator": ("c_void_p", "c_void_p", "c_void_p", "c_int"),
            "GetTensorData": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "GetSessionOptionsConfigEntries": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "SessionGetMemoryInfoForInputs": ("c_void_p", "c_void_p", "POINTER(c_void_p)", "c_size_t"),
            "SessionGetMemoryInfoForOutputs": ("c_void_p", "c_void_p", "POINTER(c_void_p)", "c_size_t"),
            "SessionGetEpDeviceForInputs": ("c_void_p", "c_void_p", "POINTER(c_void_p)", "c_size_t"),
            "CreateSyncStreamForEpDevice": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "SyncStream_GetHandle": ("c_void_p", "c_void_p"),
            "ReleaseSyncStream": ("None", "c_void_p"),
            "CopyTensors": ("c_void_p", "c_void_p", "POINTER(c_void_p)", "POINTER(c_void_p)", "c_void_p", "c_size_t"),
            "Graph_GetModelMetadata": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "GetModelCompatibilityForEpDevices": ("c_void_p", "POINTER(c_void_p)", "c_size_t", "c_char_p", "POINTER(c_int)"),
            "CreateExternalInitializerInfo": ("c_void_p", "c_char_p", "c_int64", "c_size_t", "POINTER(c_void_p)"),
        },
        24: {
            "TensorTypeAndShape_HasShape": ("c_bool", "c_void_p"),
            "KernelInfo_GetConfigEntries": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "KernelInfo_GetOperatorDomain": ("c_void_p", "c_void_p", "c_char_p", "POINTER(c_size_t)"),
            "KernelInfo_GetOperatorType": ("c_void_p", "c_void_p", "c_char_p", "POINTER(c_size_t)"),
            "KernelInfo_GetOperatorSinceVersion": ("c_void_p", "c_void_p", "POINTER(c_int)"),
            "GetInteropApi": ("POINTER(OrtInteropApi)",),
            "SessionGetEpDeviceForOutputs": ("c_void_p", "c_void_p", "POINTER(c_void_p)", "c_size_t"),
            "GetNumHardwareDevices": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "GetHardwareDevices": ("c_void_p", "c_void_p", "POINTER(c_void_p)", "c_size_t"),
            "GetHardwareDeviceEpIncompatibilityDetails": ("c_void_p", "c_void_p", "c_char_p", "c_void_p", "POINTER(c_void_p)"),
            "DeviceEpIncompatibilityDetails_GetReasonsBitmask": ("c_void_p", "c_void_p", "POINTER(c_uint32)"),
            "DeviceEpIncompatibilityDetails_GetNotes": ("c_void_p", "c_void_p", "POINTER(c_char_p)"),
            "DeviceEpIncompatibilityDetails_GetErrorCode": ("c_void_p", "c_void_p", "POINTER(c_int32)"),
            "ReleaseDeviceEpIncompatibilityDetails": ("None", "c_void_p"),
            "GetCompatibilityInfoFromModel": ("c_void_p", "c_char_p", "c_char_p", "c_void_p", "POINTER(c_void_p)"),
            "GetCompatibilityInfoFromModelBytes": ("c_void_p", "c_void_p", "c_size_t", "c_char_p", "c_void_p", "POINTER(c_void_p)"),
            "CreateEnvWithOptions": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "Session_GetEpGraphAssignmentInfo": ("c_void_p", "c_void_p", "POINTER(POINTER(c_void_p))", "POINTER(c_size_t)"),
            "EpAssignedSubgraph_GetEpName": ("c_void_p", "c_void_p", "POINTER(c_char_p)"),
            "EpAssignedSubgraph_GetNodes": ("c_void_p", "c_void_p", "POINTER(POINTER(c_void_p))", "POINTER(c_size_t)"),
            "EpAssignedNode_GetName": ("c_void_p", "c_void_p", "POINTER(c_char_p)"),
            "EpAssignedNode_GetDomain": ("c_void_p", "c_void_p", "POINTER(c_char_p)"),
            "EpAssignedNode_GetOperatorType": ("c_void_p", "c_void_p", "POINTER(c_char_p)"),
            "RunOptionsSetSyncStream": ("None", "c_void_p", "c_void_p"),
            "GetTensorElementTypeAndShapeDataReference": ("c_void_p", "c_void_p", "POINTER(c_int)", "POINTER(POINTER(c_int64))", "POINTER(c_size_t)"),
        },
        25: {
            "RunOptionsEnableProfiling": ("c_void_p", "c_void_p", "c_char_p"),
            "RunOptionsDisableProfiling": ("c_void_p", "c_void_p"),
            "KernelInfoGetAttributeArray_string": ("c_void_p", "c_void_p", "c_char_p", "c_void_p", "POINTER(POINTER(c_void_p))", "POINTER(c_size_t)"),
            "SetPerSessionThreadPoolCallbacks": ("c_void_p", "c_void_p", "c_void_p"),
        },
        27: {
            "GetMemPatternEnabled": ("c_void_p", "c_void_p", "POINTER(c_int)"),
            "GetSessionExecutionMode": ("c_void_p", "c_void_p", "POINTER(c_int)"),
            "SessionReleaseCapturedGraph": ("c_void_p", "c_void_p", "c_int"),
        },
        28: {
            "GetExperimentalFunction": ("CFUNCTYPE(None)", "c_char_p"),
            "KernelContext_GetSyncStream": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
        },
        29: {
            "SessionOptionsSetWeightlessSourceModelBuffer": ("c_void_p", "c_void_p", "c_void_p", "c_size_t"),
        },
        30: {
            "KernelContext_GetPreallocatedOutput": ("c_void_p", "c_void_p", "c_size_t", "POINTER(c_void_p)"),
        },
        31: {
            "SessionOptionsSetEpContextDataReadFunc": ("c_void_p", "c_void_p", "CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_void_p, POINTER(c_void_p), POINTER(c_size_t))", "c_void_p"),
            "GetModelPackageApi": ("POINTER(OrtModelPackageApi)",),
        },
    },
    "OrtModelEditorApi": {
        22: {
            "CreateTensorTypeInfo": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "CreateSparseTensorTypeInfo": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "CreateMapTypeInfo": ("c_void_p", "c_int", "c_void_p", "POINTER(c_void_p)"),
            "CreateSequenceTypeInfo": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "CreateOptionalTypeInfo": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "CreateValueInfo": ("c_void_p", "c_char_p", "c_void_p", "POINTER(c_void_p)"),
            "CreateNode": ("c_void_p", "c_char_p", "c_char_p", "c_char_p", "POINTER(c_char_p)", "c_size_t", "POINTER(c_char_p)", "c_size_t", "POINTER(c_void_p)", "c_size_t", "POINTER(c_void_p)"),
            "CreateGraph": ("c_void_p", "POINTER(c_void_p)"),
            "SetGraphInputs": ("c_void_p", "c_void_p", "POINTER(c_void_p)", "c_size_t"),
            "SetGraphOutputs": ("c_void_p", "c_void_p", "POINTER(c_void_p)", "c_size_t"),
            "AddInitializerToGraph": ("c_void_p", "c_void_p", "c_char_p", "c_void_p", "c_bool"),
            "AddNodeToGraph": ("c_void_p", "c_void_p", "c_void_p"),
            "CreateModel": ("c_void_p", "POINTER(c_char_p)", "POINTER(c_int)", "c_size_t", "POINTER(c_void_p)"),
            "AddGraphToModel": ("c_void_p", "c_void_p", "c_void_p"),
            "CreateSessionFromModel": ("c_void_p", "c_void_p", "c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "CreateModelEditorSession": ("c_void_p", "c_void_p", "c_char_p", "c_void_p", "POINTER(c_void_p)"),
            "CreateModelEditorSessionFromArray": ("c_void_p", "c_void_p", "c_void_p", "c_size_t", "c_void_p", "POINTER(c_void_p)"),
            "SessionGetOpsetForDomain": ("c_void_p", "c_void_p", "c_char_p", "POINTER(c_int)"),
            "ApplyModelToModelEditorSession": ("c_void_p", "c_void_p", "c_void_p"),
            "FinalizeModelEditorSession": ("c_void_p", "c_void_p", "c_void_p", "c_void_p"),
        },
    },
    "OrtCompileApi": {
        22: {
            "ReleaseModelCompilationOptions": ("None", "c_void_p"),
            "CreateModelCompilationOptionsFromSessionOptions": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "ModelCompilationOptions_SetInputModelPath": ("c_void_p", "c_void_p", "c_char_p"),
            "ModelCompilationOptions_SetInputModelFromBuffer": ("c_void_p", "c_void_p", "c_void_p", "c_size_t"),
            "ModelCompilationOptions_SetOutputModelPath": ("c_void_p", "c_void_p", "c_char_p"),
            "ModelCompilationOptions_SetOutputModelExternalInitializersFile": ("c_void_p", "c_void_p", "c_char_p", "c_size_t"),
            "ModelCompilationOptions_SetOutputModelBuffer": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_void_p)", "POINTER(c_size_t)"),
            "ModelCompilationOptions_SetEpContextEmbedMode": ("c_void_p", "c_void_p", "c_bool"),
            "CompileModel": ("c_void_p", "c_void_p", "c_void_p"),
        },
        23: {
            "ModelCompilationOptions_SetFlags": ("c_void_p", "c_void_p", "c_uint32"),
            "ModelCompilationOptions_SetEpContextBinaryInformation": ("c_void_p", "c_void_p", "c_char_p", "c_char_p"),
            "ModelCompilationOptions_SetGraphOptimizationLevel": ("c_void_p", "c_void_p", "c_int"),
            "ModelCompilationOptions_SetOutputModelWriteFunc": ("c_void_p", "c_void_p", "CFUNCTYPE(c_void_p, c_void_p, c_void_p, c_size_t)", "c_void_p"),
            "ModelCompilationOptions_SetOutputModelGetInitializerLocationFunc": ("c_void_p", "c_void_p", "CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_void_p, c_void_p, POINTER(c_void_p))", "c_void_p"),
        },
        25: {
            "ModelCompilationOptions_SetInputModel": ("c_void_p", "c_void_p", "c_void_p"),
        },
        29: {
            "ModelCompilationOptions_SetWeightlessEnabled": ("c_void_p", "c_void_p", "c_bool"),
        },
        31: {
            "ModelCompilationOptions_SetEpContextDataWriteFunc": ("c_void_p", "c_void_p", "CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_void_p, c_size_t)", "c_void_p"),
            "ModelCompilationOptions_SetOutputModelExternalInitializersBuffer": ("c_void_p", "c_void_p", "c_char_p", "c_size_t", "c_void_p", "POINTER(c_void_p)", "POINTER(c_size_t)"),
            "ModelCompilationOptions_SetOutputModelExternalInitializersAlignment": ("c_void_p", "c_void_p", "c_size_t", "c_size_t"),
        },
    },
    "OrtModelPackageApi": {
        31: {
            "CreateModelPackageOptionsFromSessionOptions": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "ReleaseModelPackageOptions": ("None", "c_void_p"),
            "CreateModelPackageContext": ("c_void_p", "c_char_p", "POINTER(c_void_p)"),
            "ReleaseModelPackageContext": ("None", "c_void_p"),
            "ModelPackage_GetSchemaVersion": ("c_void_p", "c_void_p", "POINTER(c_int64)"),
            "ModelPackage_GetComponentCount": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "ModelPackage_GetComponentNames": ("c_void_p", "c_void_p", "POINTER(POINTER(c_char_p))", "POINTER(c_size_t)"),
            "ModelPackage_GetVariantCount": ("c_void_p", "c_void_p", "c_char_p", "POINTER(c_size_t)"),
            "ModelPackage_GetVariantNames": ("c_void_p", "c_void_p", "c_char_p", "POINTER(POINTER(c_char_p))", "POINTER(c_size_t)"),
            "ModelPackage_GetVariantEpName": ("c_void_p", "c_void_p", "c_char_p", "c_char_p", "POINTER(c_char_p)"),
            "ModelPackage_ResolveStringRef": ("c_void_p", "c_void_p", "c_char_p", "c_char_p", "c_int", "POINTER(c_char_p)"),
            "SelectComponent": ("c_void_p", "c_void_p", "c_char_p", "c_void_p", "POINTER(c_void_p)"),
            "ReleaseModelPackageComponentContext": ("None", "c_void_p"),
            "ModelPackageComponent_GetSelectedVariantName": ("c_void_p", "c_void_p", "POINTER(c_char_p)"),
            "ModelPackageComponent_GetSelectedVariantFolderPath": ("c_void_p", "c_void_p", "POINTER(c_char_p)"),
            "CreateSession": ("c_void_p", "c_void_p", "c_void_p", "c_void_p", "POINTER(c_void_p)"),
        },
    },
    "OrtEpApi": {
        22: {
            "CreateEpDevice": ("c_void_p", "c_void_p", "c_void_p", "c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "ReleaseEpDevice": ("None", "c_void_p"),
        },
        23: {
            "EpGraphSupportInfo_AddNodesToFuse": ("c_void_p", "c_void_p", "POINTER(c_void_p)", "c_size_t", "c_void_p"),
            "EpGraphSupportInfo_AddSingleNode": ("c_void_p", "c_void_p", "c_void_p"),
            "NodeComputeContext_NodeName": ("c_char_p", "c_void_p"),
            "EpDevice_AddAllocatorInfo": ("c_void_p", "c_void_p", "c_void_p"),
            "MemoryInfo_GetMemoryDevice": ("c_void_p", "c_void_p"),
            "Value_GetMemoryDevice": ("c_void_p", "c_void_p"),
            "MemoryDevice_AreEqual": ("c_bool", "c_void_p", "c_void_p"),
            "MemoryDevice_GetDeviceType": ("c_int", "c_void_p"),
            "MemoryDevice_GetMemoryType": ("c_int", "c_void_p"),
            "MemoryDevice_GetVendorId": ("c_uint32", "c_void_p"),
            "MemoryDevice_GetDeviceId": ("c_uint32", "c_void_p"),
            "SyncStream_GetImpl": ("c_void_p", "c_void_p"),
            "SyncStream_GetSyncId": ("c_uint64", "c_void_p"),
            "GetSyncIdForLastWaitOnSyncStream": ("c_uint64", "c_void_p", "c_void_p"),
        },
        24: {
            "CreateHardwareDevice": ("c_void_p", "c_int", "c_uint32", "c_uint32", "c_char_p", "c_void_p", "POINTER(c_void_p)"),
            "ReleaseHardwareDevice": ("None", "c_void_p"),
            "CreateKernelRegistry": ("c_void_p", "POINTER(c_void_p)"),
            "ReleaseKernelRegistry": ("None", "c_void_p"),
            "KernelRegistry_AddKernel": ("c_void_p", "c_void_p", "c_void_p", "CFUNCTYPE(c_void_p, c_void_p, c_void_p, POINTER(c_void_p))", "c_void_p"),
            "CreateKernelDefBuilder": ("c_void_p", "POINTER(c_void_p)"),
            "ReleaseKernelDefBuilder": ("None", "c_void_p"),
            "KernelDefBuilder_SetOperatorType": ("c_void_p", "c_void_p", "c_char_p"),
            "KernelDefBuilder_SetDomain": ("c_void_p", "c_void_p", "c_char_p"),
            "KernelDefBuilder_SetSinceVersion": ("c_void_p", "c_void_p", "c_int", "c_int"),
            "KernelDefBuilder_SetExecutionProvider": ("c_void_p", "c_void_p", "c_char_p"),
            "KernelDefBuilder_SetInputMemType": ("c_void_p", "c_void_p", "c_size_t", "c_int"),
            "KernelDefBuilder_SetOutputMemType": ("c_void_p", "c_void_p", "c_size_t", "c_int"),
            "KernelDefBuilder_AddTypeConstraint": ("c_void_p", "c_void_p", "c_char_p", "POINTER(c_void_p)", "c_size_t"),
            "KernelDefBuilder_AddInputOutputAliases": ("c_void_p", "c_void_p", "POINTER(c_int)", "POINTER(c_int)", "c_size_t"),
            "KernelDefBuilder_AddInputOutputMutableAliases": ("c_void_p", "c_void_p", "POINTER(c_int)", "POINTER(c_int)", "c_size_t"),
            "KernelDefBuilder_Build": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "ReleaseKernelDef": ("None", "c_void_p"),
            "KernelDef_GetOperatorType": ("c_char_p", "c_void_p"),
            "KernelDef_GetDomain": ("c_char_p", "c_void_p"),
            "KernelDef_GetSinceVersion": ("c_void_p", "c_void_p", "POINTER(c_int)", "POINTER(c_int)"),
            "KernelDef_GetExecutionProvider": ("c_char_p", "c_void_p"),
            "KernelDef_GetInputMemType": ("c_void_p", "c_void_p", "c_size_t", "POINTER(c_int)"),
            "KernelDef_GetOutputMemType": ("c_void_p", "c_void_p", "c_size_t", "POINTER(c_int)"),
            "GetTensorDataType": ("c_void_p", "c_int", "POINTER(c_void_p)"),
            "EpGraphSupportInfo_LookUpKernel": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "SharedPrePackedWeightCache_StoreWeightData": ("c_void_p", "c_void_p", "POINTER(c_void_p)", "POINTER(c_size_t)", "c_size_t"),
            "KernelInfo_GetEp": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "DeviceEpIncompatibilityDetails_SetDetails": ("c_void_p", "c_void_p", "c_uint32", "c_int32", "c_char_p"),
            "CreateIfKernel": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "CreateLoopKernel": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "CreateScanKernel": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "ReleaseKernelImpl": ("None", "c_void_p"),
            "GetEnvConfigEntries": ("c_void_p", "POINTER(c_void_p)"),
        },
        25: {
            "GetOpSchema": ("c_void_p", "c_char_p", "c_int", "c_char_p", "POINTER(c_void_p)"),
            "ReleaseOpSchema": ("None", "c_void_p"),
            "OpSchema_GetSinceVersion": ("c_void_p", "c_void_p", "POINTER(c_int)"),
            "OpSchema_GetNumInputs": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "OpSchema_GetInputName": ("c_void_p", "c_void_p", "c_size_t", "POINTER(c_char_p)"),
            "OpSchema_GetInputTypeConstraint": ("c_void_p", "c_void_p", "c_size_t", "POINTER(c_void_p)"),
            "OpSchema_GetNumOutputs": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "OpSchema_GetOutputName": ("c_void_p", "c_void_p", "c_size_t", "POINTER(c_char_p)"),
            "OpSchema_GetOutputTypeConstraint": ("c_void_p", "c_void_p", "c_size_t", "POINTER(c_void_p)"),
            "OpSchema_GetTypeConstraintCount": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "OpSchema_GetTypeConstraint": ("c_void_p", "c_void_p", "c_size_t", "POINTER(c_void_p)"),
            "OpSchemaTypeConstraint_GetTypeParamName": ("c_void_p", "c_void_p", "POINTER(c_char_p)"),
            "OpSchemaTypeConstraint_GetAllowedTypes": ("c_void_p", "c_void_p", "POINTER(POINTER(c_char_p))", "POINTER(c_size_t)"),
            "OpSchemaTypeConstraint_GetInputIndices": ("c_void_p", "c_void_p", "POINTER(POINTER(c_size_t))", "POINTER(c_size_t)"),
            "OpSchemaTypeConstraint_GetOutputIndices": ("c_void_p", "c_void_p", "POINTER(POINTER(c_size_t))", "POINTER(c_size_t)"),
            "CreateProfilingEvent": ("c_void_p", "c_int", "c_int32", "c_int32", "c_char_p", "c_int64", "c_int64", "POINTER(c_char_p)", "POINTER(c_char_p)", "c_size_t", "POINTER(c_void_p)"),
            "ReleaseProfilingEvent": ("None", "c_void_p"),
            "ProfilingEvent_GetCategory": ("c_void_p", "c_void_p", "POINTER(c_int)"),
            "ProfilingEvent_GetName": ("c_void_p", "c_void_p", "POINTER(c_char_p)"),
            "ProfilingEvent_GetTimestampUs": ("c_void_p", "c_void_p", "POINTER(c_int64)"),
            "ProfilingEvent_GetDurationUs": ("c_void_p", "c_void_p", "POINTER(c_int64)"),
            "ProfilingEvent_GetArgValue": ("c_void_p", "c_void_p", "c_char_p", "POINTER(c_char_p)"),
            "ProfilingEventsContainer_AddEvents": ("c_void_p", "c_void_p", "POINTER(c_void_p)", "c_size_t"),
        },
        29: {
            "SessionOptionsGetWeightlessSourceModelBuffer": ("c_void_p", "c_void_p", "POINTER(c_void_p)", "POINTER(c_size_t)"),
        },
        31: {
            "SessionOptionsGetEpContextConfig": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "ReleaseEpContextConfig": ("None", "c_void_p"),
            "EpContextConfigGetEpContextDataReadFunc": ("c_void_p", "c_void_p", "POINTER(CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_void_p, POINTER(c_void_p), POINTER(c_size_t)))", "POINTER(c_void_p)"),
            "EpContextConfigGetEpContextDataWriteFunc": ("c_void_p", "c_void_p", "POINTER(CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_void_p, c_size_t))", "POINTER(c_void_p)"),
        },
    },
    "OrtInteropApi": {
        24: {
            "CreateExternalResourceImporterForDevice": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "ReleaseExternalResourceImporter": ("None", "c_void_p"),
            "CanImportMemory": ("c_void_p", "c_void_p", "c_int", "POINTER(c_bool)"),
            "ImportMemory": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "ReleaseExternalMemoryHandle": ("None", "c_void_p"),
            "CreateTensorFromMemory": ("c_void_p", "c_void_p", "c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "CanImportSemaphore": ("c_void_p", "c_void_p", "c_int", "POINTER(c_bool)"),
            "ImportSemaphore": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "ReleaseExternalSemaphoreHandle": ("None", "c_void_p"),
            "WaitSemaphore": ("c_void_p", "c_void_p", "c_void_p", "c_void_p", "c_uint64"),
            "SignalSemaphore": ("c_void_p", "c_void_p", "c_void_p", "c_void_p", "c_uint64"),
        },
        25: {
            "InitGraphicsInteropForEpDevice": ("c_void_p", "c_void_p", "c_void_p"),
            "DeinitGraphicsInteropForEpDevice": ("c_void_p", "c_void_p"),
        },
    },
    "OrtDmlApi": {
        1: {
            "SessionOptionsAppendExecutionProvider_DML": ("c_void_p", "c_void_p", "c_int"),
            "SessionOptionsAppendExecutionProvider_DML1": ("c_void_p", "c_void_p", "c_void_p", "c_void_p"),
            "CreateGPUAllocationFromD3DResource": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "FreeGPUAllocation": ("c_void_p", "c_void_p"),
            "GetD3D12ResourceFromAllocation": ("c_void_p", "c_void_p", "c_void_p", "POINTER(c_void_p)"),
        },
        17: {
            "SessionOptionsAppendExecutionProvider_DML2": ("c_void_p", "c_void_p", "c_void_p"),
        },
        24: {
            "GetDMLDevice": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
            "GetDMLCommandQueue": ("c_void_p", "c_void_p", "POINTER(c_void_p)"),
        },
    },
    "OrtTrainingApi": {
        1: {
            "LoadCheckpoint": ("c_void_p", "c_char_p", "POINTER(c_void_p)"),
            "SaveCheckpoint": ("c_void_p", "c_void_p", "c_char_p", "c_bool"),
            "CreateTrainingSession": ("c_void_p", "c_void_p", "c_void_p", "c_void_p", "c_char_p", "c_char_p", "c_char_p", "POINTER(c_void_p)"),
            "CreateTrainingSessionFromBuffer": ("c_void_p", "c_void_p", "c_void_p", "c_void_p", "c_void_p", "c_size_t", "c_void_p", "c_size_t", "c_void_p", "c_size_t", "POINTER(c_void_p)"),
            "TrainingSessionGetTrainingModelOutputCount": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "TrainingSessionGetEvalModelOutputCount": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "TrainingSessionGetTrainingModelOutputName": ("c_void_p", "c_void_p", "c_size_t", "c_void_p", "POINTER(c_void_p)"),
            "TrainingSessionGetEvalModelOutputName": ("c_void_p", "c_void_p", "c_size_t", "c_void_p", "POINTER(c_void_p)"),
            "LazyResetGrad": ("c_void_p", "c_void_p"),
            "TrainStep": ("c_void_p", "c_void_p", "c_void_p", "c_size_t", "POINTER(c_void_p)", "c_size_t", "POINTER(c_void_p)"),
            "EvalStep": ("c_void_p", "c_void_p", "c_void_p", "c_size_t", "POINTER(c_void_p)", "c_size_t", "POINTER(c_void_p)"),
            "SetLearningRate": ("c_void_p", "c_void_p", "c_float"),
            "GetLearningRate": ("c_void_p", "c_void_p", "POINTER(c_float)"),
            "OptimizerStep": ("c_void_p", "c_void_p", "c_void_p"),
            "RegisterLinearLRScheduler": ("c_void_p", "c_void_p", "c_int64", "c_int64", "c_float"),
            "SchedulerStep": ("c_void_p", "c_void_p"),
            "GetParametersSize": ("c_void_p", "c_void_p", "POINTER(c_size_t)", "c_bool"),
            "CopyParametersToBuffer": ("c_void_p", "c_void_p", "c_void_p", "c_bool"),
            "CopyBufferToParameters": ("c_void_p", "c_void_p", "c_void_p", "c_bool"),
            "ReleaseTrainingSession": ("None", "c_void_p"),
            "ReleaseCheckpointState": ("None", "c_void_p"),
            "ExportModelForInferencing": ("c_void_p", "c_void_p", "c_char_p", "c_size_t", "POINTER(c_char_p)"),
            "SetSeed": ("c_void_p", "c_int64"),
            "TrainingSessionGetTrainingModelInputCount": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "TrainingSessionGetEvalModelInputCount": ("c_void_p", "c_void_p", "POINTER(c_size_t)"),
            "TrainingSessionGetTrainingModelInputName": ("c_void_p", "c_void_p", "c_size_t", "c_void_p", "POINTER(c_void_p)"),
            "TrainingSessionGetEvalModelInputName": ("c_void_p", "c_void_p", "c_size_t", "c_void_p", "POINTER(c_void_p)"),
            "AddProperty": ("c_void_p", "c_void_p", "c_char_p", "c_int", "c_void_p"),
            "GetProperty": ("c_void_p", "c_void_p", "c_char_p", "c_void_p", "POINTER(c_int)", "POINTER(c_void_p)"),
            "LoadCheckpointFromBuffer": ("c_void_p", "c_void_p", "c_size_t", "POINTER(c_void_p)"),
            "GetParameterTypeAndShape": ("c_void_p", "c_void_p", "c_char_p", "POINTER(c_void_p)"),
            "UpdateParameter": ("c_void_p", "c_void_p", "c_char_p", "c_void_p"),
            "GetParameter": ("c_void_p", "c_void_p", "c_char_p", "c_void_p", "POINTER(c_void_p)"),
        },
    },
    "OrtApiBase": {
        1: {
            "GetApi": ("POINTER(OrtApi)", "c_uint32"),
            "GetVersionString": ("c_char_p",),
        },
    },
}
