"""Generated from onnxruntime.h by tools/generate.py, with ctypesgen. Do not edit."""

from ctypes import CDLL, CFUNCTYPE, POINTER, Structure, c_bool, c_char_p, c_int, c_int32, c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any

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
ONNXTensorElementDataType = c_int
ONNX_TYPE_UNKNOWN = 0
ONNX_TYPE_TENSOR = 1
ONNX_TYPE_SEQUENCE = 2
ONNX_TYPE_MAP = 3
ONNX_TYPE_OPAQUE = 4
ONNX_TYPE_SPARSETENSOR = 5
ONNX_TYPE_OPTIONAL = 6
ONNXType = c_int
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
OrtErrorCode = c_int
ORT_LOGGING_LEVEL_VERBOSE = 0
ORT_LOGGING_LEVEL_INFO = 1
ORT_LOGGING_LEVEL_WARNING = 2
ORT_LOGGING_LEVEL_ERROR = 3
ORT_LOGGING_LEVEL_FATAL = 4
OrtLoggingLevel = c_int
ORT_DISABLE_ALL = 0
ORT_ENABLE_BASIC = 1
ORT_ENABLE_EXTENDED = 2
ORT_ENABLE_LAYOUT = 3
ORT_ENABLE_ALL = 99
GraphOptimizationLevel = c_int
ORT_SEQUENTIAL = 0
ORT_PARALLEL = 1
ExecutionMode = c_int
OrtInvalidAllocator = -1
OrtDeviceAllocator = 0
OrtArenaAllocator = 1
OrtReadOnlyAllocator = 2
OrtAllocatorType = c_int
OrtMemTypeCPUInput = -2
OrtMemTypeCPUOutput = -1
OrtMemTypeDefault = 0
OrtMemType = c_int
OrtMemoryInfoDeviceType_CPU = 0
OrtMemoryInfoDeviceType_GPU = 1
OrtMemoryInfoDeviceType_FPGA = 2
OrtMemoryInfoDeviceType_NPU = 3
OrtMemoryInfoDeviceType = c_int
OrtDeviceMemoryType_DEFAULT = 0
OrtDeviceMemoryType_HOST_ACCESSIBLE = 5
OrtDeviceMemoryType = c_int
OrtHardwareDeviceType_CPU = 0
OrtHardwareDeviceType_GPU = 1
OrtHardwareDeviceType_NPU = 2
OrtHardwareDeviceType = c_int
OrtLoggingFunction = CFUNCTYPE(None, c_void_p, c_int, c_char_p, c_char_p, c_char_p, c_char_p)


class OrtApi(Structure):
    pass


OrtApi._fields_ = [
    ("CreateStatus", c_void_p),
    ("GetErrorCode", CFUNCTYPE(c_int, c_void_p)),
    ("GetErrorMessage", CFUNCTYPE(c_char_p, c_void_p)),
    ("CreateEnv", c_void_p),
    ("CreateEnvWithCustomLogger", CFUNCTYPE(c_void_p, CFUNCTYPE(None, c_void_p, c_int, c_char_p, c_char_p, c_char_p, c_char_p), c_void_p, c_int, c_char_p, POINTER(c_void_p))),
    ("EnableTelemetryEvents", CFUNCTYPE(c_void_p, c_void_p)),
    ("DisableTelemetryEvents", CFUNCTYPE(c_void_p, c_void_p)),
    ("CreateSession", CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_void_p, POINTER(c_void_p))),
    ("CreateSessionFromArray", CFUNCTYPE(c_void_p, c_void_p, c_void_p, c_size_t, c_void_p, POINTER(c_void_p))),
    ("Run", CFUNCTYPE(c_void_p, c_void_p, c_void_p, POINTER(c_char_p), POINTER(c_void_p), c_size_t, POINTER(c_char_p), c_size_t, POINTER(c_void_p))),
    ("CreateSessionOptions", CFUNCTYPE(c_void_p, POINTER(c_void_p))),
    ("SetOptimizedModelFilePath", CFUNCTYPE(c_void_p, c_void_p, c_char_p)),
    ("CloneSessionOptions", c_void_p),
    ("SetSessionExecutionMode", CFUNCTYPE(c_void_p, c_void_p, c_int)),
    ("EnableProfiling", CFUNCTYPE(c_void_p, c_void_p, c_char_p)),
    ("DisableProfiling", c_void_p),
    ("EnableMemPattern", c_void_p),
    ("DisableMemPattern", CFUNCTYPE(c_void_p, c_void_p)),
    ("EnableCpuMemArena", c_void_p),
    ("DisableCpuMemArena", CFUNCTYPE(c_void_p, c_void_p)),
    ("SetSessionLogId", CFUNCTYPE(c_void_p, c_void_p, c_char_p)),
    ("SetSessionLogVerbosityLevel", CFUNCTYPE(c_void_p, c_void_p, c_int)),
    ("SetSessionLogSeverityLevel", CFUNCTYPE(c_void_p, c_void_p, c_int)),
    ("SetSessionGraphOptimizationLevel", CFUNCTYPE(c_void_p, c_void_p, c_int)),
    ("SetIntraOpNumThreads", CFUNCTYPE(c_void_p, c_void_p, c_int)),
    ("SetInterOpNumThreads", CFUNCTYPE(c_void_p, c_void_p, c_int)),
    ("CreateCustomOpDomain", c_void_p),
    ("CustomOpDomain_Add", c_void_p),
    ("AddCustomOpDomain", c_void_p),
    ("RegisterCustomOpsLibrary", c_void_p),
    ("SessionGetInputCount", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_size_t))),
    ("SessionGetOutputCount", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_size_t))),
    ("SessionGetOverridableInitializerCount", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_size_t))),
    ("SessionGetInputTypeInfo", CFUNCTYPE(c_void_p, c_void_p, c_size_t, POINTER(c_void_p))),
    ("SessionGetOutputTypeInfo", CFUNCTYPE(c_void_p, c_void_p, c_size_t, POINTER(c_void_p))),
    ("SessionGetOverridableInitializerTypeInfo", CFUNCTYPE(c_void_p, c_void_p, c_size_t, POINTER(c_void_p))),
    ("SessionGetInputName", CFUNCTYPE(c_void_p, c_void_p, c_size_t, c_void_p, POINTER(c_void_p))),
    ("SessionGetOutputName", CFUNCTYPE(c_void_p, c_void_p, c_size_t, c_void_p, POINTER(c_void_p))),
    ("SessionGetOverridableInitializerName", CFUNCTYPE(c_void_p, c_void_p, c_size_t, c_void_p, POINTER(c_void_p))),
    ("CreateRunOptions", CFUNCTYPE(c_void_p, POINTER(c_void_p))),
    ("RunOptionsSetRunLogVerbosityLevel", CFUNCTYPE(c_void_p, c_void_p, c_int)),
    ("RunOptionsSetRunLogSeverityLevel", CFUNCTYPE(c_void_p, c_void_p, c_int)),
    ("RunOptionsSetRunTag", CFUNCTYPE(c_void_p, c_void_p, c_char_p)),
    ("RunOptionsGetRunLogVerbosityLevel", c_void_p),
    ("RunOptionsGetRunLogSeverityLevel", c_void_p),
    ("RunOptionsGetRunTag", c_void_p),
    ("RunOptionsSetTerminate", CFUNCTYPE(c_void_p, c_void_p)),
    ("RunOptionsUnsetTerminate", CFUNCTYPE(c_void_p, c_void_p)),
    ("CreateTensorAsOrtValue", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_int64), c_size_t, c_int, POINTER(c_void_p))),
    ("CreateTensorWithDataAsOrtValue", CFUNCTYPE(c_void_p, c_void_p, c_void_p, c_size_t, POINTER(c_int64), c_size_t, c_int, POINTER(c_void_p))),
    ("IsTensor", c_void_p),
    ("GetTensorMutableData", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_void_p))),
    ("FillStringTensor", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_char_p), c_size_t)),
    ("GetStringTensorDataLength", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_size_t))),
    ("GetStringTensorContent", CFUNCTYPE(c_void_p, c_void_p, c_void_p, c_size_t, POINTER(c_size_t), c_size_t)),
    ("CastTypeInfoToTensorInfo", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_void_p))),
    ("GetOnnxTypeFromTypeInfo", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_int))),
    ("CreateTensorTypeAndShapeInfo", c_void_p),
    ("SetTensorElementType", c_void_p),
    ("SetDimensions", c_void_p),
    ("GetTensorElementType", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_int))),
    ("GetDimensionsCount", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_size_t))),
    ("GetDimensions", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_int64), c_size_t)),
    ("GetSymbolicDimensions", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_char_p), c_size_t)),
    ("GetTensorShapeElementCount", c_void_p),
    ("GetTensorTypeAndShape", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_void_p))),
    ("GetTypeInfo", c_void_p),
    ("GetValueType", c_void_p),
    ("CreateMemoryInfo", CFUNCTYPE(c_void_p, c_char_p, c_int, c_int, c_int, POINTER(c_void_p))),
    ("CreateCpuMemoryInfo", CFUNCTYPE(c_void_p, c_int, c_int, POINTER(c_void_p))),
    ("CompareMemoryInfo", c_void_p),
    ("MemoryInfoGetName", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_char_p))),
    ("MemoryInfoGetId", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_int))),
    ("MemoryInfoGetMemType", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_int))),
    ("MemoryInfoGetType", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_int))),
    ("AllocatorAlloc", CFUNCTYPE(c_void_p, c_void_p, c_size_t, POINTER(c_void_p))),
    ("AllocatorFree", CFUNCTYPE(c_void_p, c_void_p, c_void_p)),
    ("AllocatorGetInfo", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_void_p))),
    ("GetAllocatorWithDefaultOptions", CFUNCTYPE(c_void_p, POINTER(c_void_p))),
    ("AddFreeDimensionOverride", CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_int64)),
    ("GetValue", CFUNCTYPE(c_void_p, c_void_p, c_int, c_void_p, POINTER(c_void_p))),
    ("GetValueCount", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_size_t))),
    ("CreateValue", CFUNCTYPE(c_void_p, POINTER(c_void_p), c_size_t, c_int, POINTER(c_void_p))),
    ("CreateOpaqueValue", c_void_p),
    ("GetOpaqueValue", c_void_p),
    ("KernelInfoGetAttribute_float", c_void_p),
    ("KernelInfoGetAttribute_int64", c_void_p),
    ("KernelInfoGetAttribute_string", c_void_p),
    ("KernelContext_GetInputCount", c_void_p),
    ("KernelContext_GetOutputCount", c_void_p),
    ("KernelContext_GetInput", c_void_p),
    ("KernelContext_GetOutput", c_void_p),
    ("ReleaseEnv", c_void_p),
    ("ReleaseStatus", CFUNCTYPE(None, c_void_p)),
    ("ReleaseMemoryInfo", c_void_p),
    ("ReleaseSession", CFUNCTYPE(None, c_void_p)),
    ("ReleaseValue", CFUNCTYPE(None, c_void_p)),
    ("ReleaseRunOptions", CFUNCTYPE(None, c_void_p)),
    ("ReleaseTypeInfo", CFUNCTYPE(None, c_void_p)),
    ("ReleaseTensorTypeAndShapeInfo", CFUNCTYPE(None, c_void_p)),
    ("ReleaseSessionOptions", CFUNCTYPE(None, c_void_p)),
    ("ReleaseCustomOpDomain", c_void_p),
    ("GetDenotationFromTypeInfo", c_void_p),
    ("CastTypeInfoToMapTypeInfo", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_void_p))),
    ("CastTypeInfoToSequenceTypeInfo", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_void_p))),
    ("GetMapKeyType", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_int))),
    ("GetMapValueType", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_void_p))),
    ("GetSequenceElementType", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_void_p))),
    ("ReleaseMapTypeInfo", c_void_p),
    ("ReleaseSequenceTypeInfo", c_void_p),
    ("SessionEndProfiling", CFUNCTYPE(c_void_p, c_void_p, c_void_p, POINTER(c_void_p))),
    ("SessionGetModelMetadata", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_void_p))),
    ("ModelMetadataGetProducerName", CFUNCTYPE(c_void_p, c_void_p, c_void_p, POINTER(c_void_p))),
    ("ModelMetadataGetGraphName", CFUNCTYPE(c_void_p, c_void_p, c_void_p, POINTER(c_void_p))),
    ("ModelMetadataGetDomain", CFUNCTYPE(c_void_p, c_void_p, c_void_p, POINTER(c_void_p))),
    ("ModelMetadataGetDescription", CFUNCTYPE(c_void_p, c_void_p, c_void_p, POINTER(c_void_p))),
    ("ModelMetadataLookupCustomMetadataMap", CFUNCTYPE(c_void_p, c_void_p, c_void_p, c_char_p, POINTER(c_void_p))),
    ("ModelMetadataGetVersion", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_int64))),
    ("ReleaseModelMetadata", CFUNCTYPE(None, c_void_p)),
    ("CreateEnvWithGlobalThreadPools", c_void_p),
    ("DisablePerSessionThreads", c_void_p),
    ("CreateThreadingOptions", c_void_p),
    ("ReleaseThreadingOptions", c_void_p),
    ("ModelMetadataGetCustomMetadataMapKeys", CFUNCTYPE(c_void_p, c_void_p, c_void_p, POINTER(POINTER(c_void_p)), POINTER(c_int64))),
    ("AddFreeDimensionOverrideByName", CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_int64)),
    ("GetAvailableProviders", CFUNCTYPE(c_void_p, POINTER(POINTER(c_void_p)), POINTER(c_int))),
    ("ReleaseAvailableProviders", CFUNCTYPE(c_void_p, POINTER(c_void_p), c_int)),
    ("GetStringTensorElementLength", c_void_p),
    ("GetStringTensorElement", c_void_p),
    ("FillStringTensorElement", c_void_p),
    ("AddSessionConfigEntry", CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_char_p)),
    ("CreateAllocator", CFUNCTYPE(c_void_p, c_void_p, c_void_p, POINTER(c_void_p))),
    ("ReleaseAllocator", CFUNCTYPE(None, c_void_p)),
    ("RunWithBinding", CFUNCTYPE(c_void_p, c_void_p, c_void_p, c_void_p)),
    ("CreateIoBinding", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_void_p))),
    ("ReleaseIoBinding", CFUNCTYPE(None, c_void_p)),
    ("BindInput", CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_void_p)),
    ("BindOutput", CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_void_p)),
    ("BindOutputToDevice", CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_void_p)),
    ("GetBoundOutputNames", c_void_p),
    ("GetBoundOutputValues", CFUNCTYPE(c_void_p, c_void_p, c_void_p, POINTER(POINTER(c_void_p)), POINTER(c_size_t))),
    ("ClearBoundInputs", c_void_p),
    ("ClearBoundOutputs", c_void_p),
    ("TensorAt", c_void_p),
    ("CreateAndRegisterAllocator", c_void_p),
    ("SetLanguageProjection", c_void_p),
    ("SessionGetProfilingStartTimeNs", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_uint64))),
    ("SetGlobalIntraOpNumThreads", c_void_p),
    ("SetGlobalInterOpNumThreads", c_void_p),
    ("SetGlobalSpinControl", c_void_p),
    ("AddInitializer", CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_void_p)),
    ("CreateEnvWithCustomLoggerAndGlobalThreadPools", c_void_p),
    ("SessionOptionsAppendExecutionProvider_CUDA", c_void_p),
    ("SessionOptionsAppendExecutionProvider_ROCM", c_void_p),
    ("SessionOptionsAppendExecutionProvider_OpenVINO", c_void_p),
    ("SetGlobalDenormalAsZero", c_void_p),
    ("CreateArenaCfg", c_void_p),
    ("ReleaseArenaCfg", c_void_p),
    ("ModelMetadataGetGraphDescription", CFUNCTYPE(c_void_p, c_void_p, c_void_p, POINTER(c_void_p))),
    ("SessionOptionsAppendExecutionProvider_TensorRT", c_void_p),
    ("SetCurrentGpuDeviceId", c_void_p),
    ("GetCurrentGpuDeviceId", c_void_p),
    ("KernelInfoGetAttributeArray_float", c_void_p),
    ("KernelInfoGetAttributeArray_int64", c_void_p),
    ("CreateArenaCfgV2", c_void_p),
    ("AddRunConfigEntry", CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_char_p)),
    ("CreatePrepackedWeightsContainer", c_void_p),
    ("ReleasePrepackedWeightsContainer", c_void_p),
    ("CreateSessionWithPrepackedWeightsContainer", c_void_p),
    ("CreateSessionFromArrayWithPrepackedWeightsContainer", c_void_p),
    ("SessionOptionsAppendExecutionProvider_TensorRT_V2", CFUNCTYPE(c_void_p, c_void_p, c_void_p)),
    ("CreateTensorRTProviderOptions", CFUNCTYPE(c_void_p, POINTER(c_void_p))),
    ("UpdateTensorRTProviderOptions", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_char_p), POINTER(c_char_p), c_size_t)),
    ("GetTensorRTProviderOptionsAsString", c_void_p),
    ("ReleaseTensorRTProviderOptions", CFUNCTYPE(None, c_void_p)),
    ("EnableOrtCustomOps", c_void_p),
    ("RegisterAllocator", c_void_p),
    ("UnregisterAllocator", c_void_p),
    ("IsSparseTensor", c_void_p),
    ("CreateSparseTensorAsOrtValue", c_void_p),
    ("FillSparseTensorCoo", c_void_p),
    ("FillSparseTensorCsr", c_void_p),
    ("FillSparseTensorBlockSparse", c_void_p),
    ("CreateSparseTensorWithValuesAsOrtValue", c_void_p),
    ("UseCooIndices", c_void_p),
    ("UseCsrIndices", c_void_p),
    ("UseBlockSparseIndices", c_void_p),
    ("GetSparseTensorFormat", c_void_p),
    ("GetSparseTensorValuesTypeAndShape", c_void_p),
    ("GetSparseTensorValues", c_void_p),
    ("GetSparseTensorIndicesTypeShape", c_void_p),
    ("GetSparseTensorIndices", c_void_p),
    ("HasValue", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_int))),
    ("KernelContext_GetGPUComputeStream", c_void_p),
    ("GetTensorMemoryInfo", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_void_p))),
    ("GetExecutionProviderApi", c_void_p),
    ("SessionOptionsSetCustomCreateThreadFn", c_void_p),
    ("SessionOptionsSetCustomThreadCreationOptions", c_void_p),
    ("SessionOptionsSetCustomJoinThreadFn", c_void_p),
    ("SetGlobalCustomCreateThreadFn", c_void_p),
    ("SetGlobalCustomThreadCreationOptions", c_void_p),
    ("SetGlobalCustomJoinThreadFn", c_void_p),
    ("SynchronizeBoundInputs", CFUNCTYPE(c_void_p, c_void_p)),
    ("SynchronizeBoundOutputs", c_void_p),
    ("SessionOptionsAppendExecutionProvider_CUDA_V2", CFUNCTYPE(c_void_p, c_void_p, c_void_p)),
    ("CreateCUDAProviderOptions", CFUNCTYPE(c_void_p, POINTER(c_void_p))),
    ("UpdateCUDAProviderOptions", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_char_p), POINTER(c_char_p), c_size_t)),
    ("GetCUDAProviderOptionsAsString", c_void_p),
    ("ReleaseCUDAProviderOptions", CFUNCTYPE(None, c_void_p)),
    ("SessionOptionsAppendExecutionProvider_MIGraphX", c_void_p),
    ("AddExternalInitializers", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_char_p), POINTER(c_void_p), c_size_t)),
    ("CreateOpAttr", c_void_p),
    ("ReleaseOpAttr", c_void_p),
    ("CreateOp", c_void_p),
    ("InvokeOp", c_void_p),
    ("ReleaseOp", c_void_p),
    ("SessionOptionsAppendExecutionProvider", CFUNCTYPE(c_void_p, c_void_p, c_char_p, POINTER(c_char_p), POINTER(c_char_p), c_size_t)),
    ("CopyKernelInfo", c_void_p),
    ("ReleaseKernelInfo", c_void_p),
    ("GetTrainingApi", c_void_p),
    ("SessionOptionsAppendExecutionProvider_CANN", c_void_p),
    ("CreateCANNProviderOptions", c_void_p),
    ("UpdateCANNProviderOptions", c_void_p),
    ("GetCANNProviderOptionsAsString", c_void_p),
    ("ReleaseCANNProviderOptions", c_void_p),
    ("MemoryInfoGetDeviceType", CFUNCTYPE(None, c_void_p, POINTER(c_int))),
    ("UpdateEnvWithCustomLogLevel", CFUNCTYPE(c_void_p, c_void_p, c_int)),
    ("SetGlobalIntraOpThreadAffinity", c_void_p),
    ("RegisterCustomOpsLibrary_V2", CFUNCTYPE(c_void_p, c_void_p, c_char_p)),
    ("RegisterCustomOpsUsingFunction", c_void_p),
    ("KernelInfo_GetInputCount", c_void_p),
    ("KernelInfo_GetOutputCount", c_void_p),
    ("KernelInfo_GetInputName", c_void_p),
    ("KernelInfo_GetOutputName", c_void_p),
    ("KernelInfo_GetInputTypeInfo", c_void_p),
    ("KernelInfo_GetOutputTypeInfo", c_void_p),
    ("KernelInfoGetAttribute_tensor", c_void_p),
    ("HasSessionConfigEntry", c_void_p),
    ("GetSessionConfigEntry", c_void_p),
    ("SessionOptionsAppendExecutionProvider_Dnnl", c_void_p),
    ("CreateDnnlProviderOptions", c_void_p),
    ("UpdateDnnlProviderOptions", c_void_p),
    ("GetDnnlProviderOptionsAsString", c_void_p),
    ("ReleaseDnnlProviderOptions", c_void_p),
    ("KernelInfo_GetNodeName", c_void_p),
    ("KernelInfo_GetLogger", c_void_p),
    ("KernelContext_GetLogger", c_void_p),
    ("Logger_LogMessage", c_void_p),
    ("Logger_GetLoggingSeverityLevel", c_void_p),
    ("KernelInfoGetConstantInput_tensor", c_void_p),
    ("CastTypeInfoToOptionalTypeInfo", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_void_p))),
    ("GetOptionalContainedTypeInfo", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_void_p))),
    ("GetResizedStringTensorElementBuffer", CFUNCTYPE(c_void_p, c_void_p, c_size_t, c_size_t, POINTER(c_void_p))),
    ("KernelContext_GetAllocator", c_void_p),
    ("GetBuildInfoString", CFUNCTYPE(c_char_p)),
    ("CreateROCMProviderOptions", c_void_p),
    ("UpdateROCMProviderOptions", c_void_p),
    ("GetROCMProviderOptionsAsString", c_void_p),
    ("ReleaseROCMProviderOptions", c_void_p),
    ("CreateAndRegisterAllocatorV2", c_void_p),
    ("RunAsync", c_void_p),
    ("UpdateTensorRTProviderOptionsWithValue", c_void_p),
    ("GetTensorRTProviderOptionsByName", c_void_p),
    ("UpdateCUDAProviderOptionsWithValue", c_void_p),
    ("GetCUDAProviderOptionsByName", c_void_p),
    ("KernelContext_GetResource", c_void_p),
    ("SetUserLoggingFunction", c_void_p),
    ("ShapeInferContext_GetInputCount", c_void_p),
    ("ShapeInferContext_GetInputTypeShape", c_void_p),
    ("ShapeInferContext_GetAttribute", c_void_p),
    ("ShapeInferContext_SetOutputTypeShape", c_void_p),
    ("SetSymbolicDimensions", c_void_p),
    ("ReadOpAttr", c_void_p),
    ("SetDeterministicCompute", CFUNCTYPE(c_void_p, c_void_p, c_bool)),
    ("KernelContext_ParallelFor", c_void_p),
    ("SessionOptionsAppendExecutionProvider_OpenVINO_V2", c_void_p),
    ("SessionOptionsAppendExecutionProvider_VitisAI", c_void_p),
    ("KernelContext_GetScratchBuffer", c_void_p),
    ("KernelInfoGetAllocator", c_void_p),
    ("AddExternalInitializersFromFilesInMemory", c_void_p),
    ("CreateLoraAdapter", c_void_p),
    ("CreateLoraAdapterFromArray", c_void_p),
    ("ReleaseLoraAdapter", c_void_p),
    ("RunOptionsAddActiveLoraAdapter", c_void_p),
    ("SetEpDynamicOptions", c_void_p),
    ("ReleaseValueInfo", c_void_p),
    ("ReleaseNode", c_void_p),
    ("ReleaseGraph", c_void_p),
    ("ReleaseModel", c_void_p),
    ("GetValueInfoName", c_void_p),
    ("GetValueInfoTypeInfo", c_void_p),
    ("GetModelEditorApi", c_void_p),
    ("CreateTensorWithDataAndDeleterAsOrtValue", c_void_p),
    ("SessionOptionsSetLoadCancellationFlag", c_void_p),
    ("GetCompileApi", c_void_p),
    ("CreateKeyValuePairs", c_void_p),
    ("AddKeyValuePair", c_void_p),
    ("GetKeyValue", c_void_p),
    ("GetKeyValuePairs", CFUNCTYPE(None, c_void_p, POINTER(POINTER(c_char_p)), POINTER(POINTER(c_char_p)), POINTER(c_size_t))),
    ("RemoveKeyValuePair", c_void_p),
    ("ReleaseKeyValuePairs", c_void_p),
    ("RegisterExecutionProviderLibrary", CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_char_p)),
    ("UnregisterExecutionProviderLibrary", CFUNCTYPE(c_void_p, c_void_p, c_char_p)),
    ("GetEpDevices", CFUNCTYPE(c_void_p, c_void_p, POINTER(POINTER(c_void_p)), POINTER(c_size_t))),
    ("SessionOptionsAppendExecutionProvider_V2", CFUNCTYPE(c_void_p, c_void_p, c_void_p, POINTER(c_void_p), c_size_t, POINTER(c_char_p), POINTER(c_char_p), c_size_t)),
    ("SessionOptionsSetEpSelectionPolicy", c_void_p),
    ("SessionOptionsSetEpSelectionPolicyDelegate", c_void_p),
    ("HardwareDevice_Type", CFUNCTYPE(c_int, c_void_p)),
    ("HardwareDevice_VendorId", CFUNCTYPE(c_uint32, c_void_p)),
    ("HardwareDevice_Vendor", CFUNCTYPE(c_char_p, c_void_p)),
    ("HardwareDevice_DeviceId", CFUNCTYPE(c_uint32, c_void_p)),
    ("HardwareDevice_Metadata", CFUNCTYPE(c_void_p, c_void_p)),
    ("EpDevice_EpName", CFUNCTYPE(c_char_p, c_void_p)),
    ("EpDevice_EpVendor", CFUNCTYPE(c_char_p, c_void_p)),
    ("EpDevice_EpMetadata", CFUNCTYPE(c_void_p, c_void_p)),
    ("EpDevice_EpOptions", CFUNCTYPE(c_void_p, c_void_p)),
    ("EpDevice_Device", CFUNCTYPE(c_void_p, c_void_p)),
    ("GetEpApi", c_void_p),
    ("GetTensorSizeInBytes", c_void_p),
    ("AllocatorGetStats", c_void_p),
    ("CreateMemoryInfo_V2", CFUNCTYPE(c_void_p, c_char_p, c_int, c_uint32, c_int32, c_int, c_size_t, c_int, POINTER(c_void_p))),
    ("MemoryInfoGetDeviceMemType", CFUNCTYPE(c_int, c_void_p)),
    ("MemoryInfoGetVendorId", CFUNCTYPE(c_uint32, c_void_p)),
    ("ValueInfo_GetValueProducer", c_void_p),
    ("ValueInfo_GetValueNumConsumers", c_void_p),
    ("ValueInfo_GetValueConsumers", c_void_p),
    ("ValueInfo_GetInitializerValue", c_void_p),
    ("ValueInfo_GetExternalInitializerInfo", c_void_p),
    ("ValueInfo_IsRequiredGraphInput", c_void_p),
    ("ValueInfo_IsOptionalGraphInput", c_void_p),
    ("ValueInfo_IsGraphOutput", c_void_p),
    ("ValueInfo_IsConstantInitializer", c_void_p),
    ("ValueInfo_IsFromOuterScope", c_void_p),
    ("Graph_GetName", c_void_p),
    ("Graph_GetModelPath", c_void_p),
    ("Graph_GetOnnxIRVersion", c_void_p),
    ("Graph_GetNumOperatorSets", c_void_p),
    ("Graph_GetOperatorSets", c_void_p),
    ("Graph_GetNumInputs", c_void_p),
    ("Graph_GetInputs", c_void_p),
    ("Graph_GetNumOutputs", c_void_p),
    ("Graph_GetOutputs", c_void_p),
    ("Graph_GetNumInitializers", c_void_p),
    ("Graph_GetInitializers", c_void_p),
    ("Graph_GetNumNodes", c_void_p),
    ("Graph_GetNodes", c_void_p),
    ("Graph_GetParentNode", c_void_p),
    ("Graph_GetGraphView", c_void_p),
    ("Node_GetId", c_void_p),
    ("Node_GetName", c_void_p),
    ("Node_GetOperatorType", c_void_p),
    ("Node_GetDomain", c_void_p),
    ("Node_GetSinceVersion", c_void_p),
    ("Node_GetNumInputs", c_void_p),
    ("Node_GetInputs", c_void_p),
    ("Node_GetNumOutputs", c_void_p),
    ("Node_GetOutputs", c_void_p),
    ("Node_GetNumImplicitInputs", c_void_p),
    ("Node_GetImplicitInputs", c_void_p),
    ("Node_GetNumAttributes", c_void_p),
    ("Node_GetAttributes", c_void_p),
    ("Node_GetAttributeByName", c_void_p),
    ("OpAttr_GetTensorAttributeAsOrtValue", c_void_p),
    ("OpAttr_GetType", c_void_p),
    ("OpAttr_GetName", c_void_p),
    ("Node_GetNumSubgraphs", c_void_p),
    ("Node_GetSubgraphs", c_void_p),
    ("Node_GetGraph", c_void_p),
    ("Node_GetEpName", c_void_p),
    ("ReleaseExternalInitializerInfo", c_void_p),
    ("ExternalInitializerInfo_GetFilePath", c_void_p),
    ("ExternalInitializerInfo_GetFileOffset", c_void_p),
    ("ExternalInitializerInfo_GetByteSize", c_void_p),
    ("GetRunConfigEntry", c_void_p),
    ("EpDevice_MemoryInfo", CFUNCTYPE(c_void_p, c_void_p, c_int)),
    ("CreateSharedAllocator", c_void_p),
    ("GetSharedAllocator", CFUNCTYPE(c_void_p, c_void_p, c_void_p, POINTER(c_void_p))),
    ("ReleaseSharedAllocator", c_void_p),
    ("GetTensorData", c_void_p),
    ("GetSessionOptionsConfigEntries", c_void_p),
    ("SessionGetMemoryInfoForInputs", c_void_p),
    ("SessionGetMemoryInfoForOutputs", c_void_p),
    ("SessionGetEpDeviceForInputs", c_void_p),
    ("CreateSyncStreamForEpDevice", c_void_p),
    ("SyncStream_GetHandle", c_void_p),
    ("ReleaseSyncStream", c_void_p),
    ("CopyTensors", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_void_p), POINTER(c_void_p), c_void_p, c_size_t)),
    ("Graph_GetModelMetadata", c_void_p),
    ("GetModelCompatibilityForEpDevices", c_void_p),
    ("CreateExternalInitializerInfo", c_void_p),
    ("TensorTypeAndShape_HasShape", c_void_p),
    ("KernelInfo_GetConfigEntries", c_void_p),
    ("KernelInfo_GetOperatorDomain", c_void_p),
    ("KernelInfo_GetOperatorType", c_void_p),
    ("KernelInfo_GetOperatorSinceVersion", c_void_p),
    ("GetInteropApi", c_void_p),
    ("SessionGetEpDeviceForOutputs", c_void_p),
    ("GetNumHardwareDevices", c_void_p),
    ("GetHardwareDevices", c_void_p),
    ("GetHardwareDeviceEpIncompatibilityDetails", c_void_p),
    ("DeviceEpIncompatibilityDetails_GetReasonsBitmask", c_void_p),
    ("DeviceEpIncompatibilityDetails_GetNotes", c_void_p),
    ("DeviceEpIncompatibilityDetails_GetErrorCode", c_void_p),
    ("ReleaseDeviceEpIncompatibilityDetails", c_void_p),
    ("GetCompatibilityInfoFromModel", c_void_p),
    ("GetCompatibilityInfoFromModelBytes", c_void_p),
    ("CreateEnvWithOptions", c_void_p),
    ("Session_GetEpGraphAssignmentInfo", c_void_p),
    ("EpAssignedSubgraph_GetEpName", c_void_p),
    ("EpAssignedSubgraph_GetNodes", c_void_p),
    ("EpAssignedNode_GetName", c_void_p),
    ("EpAssignedNode_GetDomain", c_void_p),
    ("EpAssignedNode_GetOperatorType", c_void_p),
    ("RunOptionsSetSyncStream", c_void_p),
    ("GetTensorElementTypeAndShapeDataReference", CFUNCTYPE(c_void_p, c_void_p, POINTER(c_int), POINTER(POINTER(c_int64)), POINTER(c_size_t))),
]


class OrtApiBase(Structure):
    pass


OrtApiBase._fields_ = [
    ("GetApi", CFUNCTYPE(POINTER(OrtApi), c_uint32)),
    ("GetVersionString", CFUNCTYPE(c_char_p)),
]

# The result type of each function, then its argument types.
PROTOTYPES: dict[str, list[Any]] = {
    "OrtGetApiBase": [POINTER(OrtApiBase)],
}


class Functions:
    """The functions in `PROTOTYPES`, each looked up in a loaded library on first use."""

    def __init__(self, library: CDLL) -> None:
        self._library = library

    def __getattr__(self, name: str) -> Any:
        if name not in PROTOTYPES:
            raise AttributeError(name)
        function = CFUNCTYPE(*PROTOTYPES[name])((name, self._library))
        setattr(self, name, function)
        return function
