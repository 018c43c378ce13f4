"""Generated from tritonserver.h by tools/generate.py, with ctypesgen. Do not edit."""

from ctypes import CDLL, CFUNCTYPE, POINTER, c_bool, c_char_p, c_double, c_int, c_int64, c_size_t, c_uint, c_uint32, c_uint64, c_void_p
from typing import Any

TRITONSERVER_API_VERSION_MAJOR = 1
TRITONSERVER_API_VERSION_MINOR = 34
TRITONSERVER_ERROR_UNKNOWN = 0
TRITONSERVER_ERROR_INTERNAL = 1
TRITONSERVER_ERROR_NOT_FOUND = 2
TRITONSERVER_ERROR_INVALID_ARG = 3
TRITONSERVER_ERROR_UNAVAILABLE = 4
TRITONSERVER_ERROR_UNSUPPORTED = 5
TRITONSERVER_ERROR_ALREADY_EXISTS = 6
TRITONSERVER_ERROR_CANCELLED = 7
TRITONSERVER_Error_Code = c_int
TRITONSERVER_LOG_INFO = 0
TRITONSERVER_LOG_WARN = 1
TRITONSERVER_LOG_ERROR = 2
TRITONSERVER_LOG_VERBOSE = 3
TRITONSERVER_LogLevel = c_int
TRITONSERVER_TYPE_INVALID = 0
TRITONSERVER_TYPE_BOOL = 1
TRITONSERVER_TYPE_BYTES = 13
TRITONSERVER_TYPE_UINT8 = 2
TRITONSERVER_TYPE_UINT16 = 3
TRITONSERVER_TYPE_UINT32 = 4
TRITONSERVER_TYPE_UINT64 = 5
TRITONSERVER_TYPE_INT8 = 6
TRITONSERVER_TYPE_INT16 = 7
TRITONSERVER_TYPE_INT32 = 8
TRITONSERVER_TYPE_INT64 = 9
TRITONSERVER_TYPE_FP16 = 10
TRITONSERVER_TYPE_FP32 = 11
TRITONSERVER_TYPE_FP64 = 12
TRITONSERVER_TYPE_BF16 = 14
TRITONSERVER_DataType = c_int
TRITONSERVER_MEMORY_CPU = 0
TRITONSERVER_MEMORY_CPU_PINNED = 1
TRITONSERVER_MEMORY_GPU = 2
TRITONSERVER_MemoryType = c_int
TRITONSERVER_PARAMETER_STRING = 0
TRITONSERVER_PARAMETER_INT = 1
TRITONSERVER_PARAMETER_BOOL = 2
TRITONSERVER_PARAMETER_DOUBLE = 3
TRITONSERVER_PARAMETER_BYTES = 4
TRITONSERVER_ParameterType = c_int
TRITONSERVER_RATE_LIMIT_OFF = 0
TRITONSERVER_RATE_LIMIT_EXEC_COUNT = 1
TRITONSERVER_RateLimitMode = c_int
TRITONSERVER_LOG_DEFAULT = 0
TRITONSERVER_LOG_ISO8601 = 1
TRITONSERVER_LogFormat = c_int
TRITONSERVER_BATCH_UNKNOWN = 1
TRITONSERVER_BATCH_FIRST_DIM = 2
TRITONSERVER_ModelBatchFlag = c_int
TRITONSERVER_INDEX_FLAG_READY = 1
TRITONSERVER_ModelIndexFlag = c_int
TRITONSERVER_TXN_ONE_TO_ONE = 1
TRITONSERVER_TXN_DECOUPLED = 2
TRITONSERVER_ModelTxnPropertyFlag = c_int
TRITONSERVER_INSTANCEGROUPKIND_AUTO = 0
TRITONSERVER_INSTANCEGROUPKIND_CPU = 1
TRITONSERVER_INSTANCEGROUPKIND_GPU = 2
TRITONSERVER_INSTANCEGROUPKIND_MODEL = 3
TRITONSERVER_InstanceGroupKind = c_int
TRITONSERVER_MODEL_CONTROL_NONE = 0
TRITONSERVER_MODEL_CONTROL_POLL = 1
TRITONSERVER_MODEL_CONTROL_EXPLICIT = 2
TRITONSERVER_ModelControlMode = c_int
TRITONSERVER_METRIC_PROMETHEUS = 0
TRITONSERVER_MetricFormat = c_int
TRITONSERVER_METRIC_KIND_COUNTER = 0
TRITONSERVER_METRIC_KIND_GAUGE = 1
TRITONSERVER_METRIC_KIND_HISTOGRAM = 2
TRITONSERVER_MetricKind = c_int
TRITONSERVER_TRACE_LEVEL_DISABLED = 0
TRITONSERVER_TRACE_LEVEL_MIN = 1
TRITONSERVER_TRACE_LEVEL_MAX = 2
TRITONSERVER_TRACE_LEVEL_TIMESTAMPS = 4
TRITONSERVER_TRACE_LEVEL_TENSORS = 8
TRITONSERVER_InferenceTraceLevel = c_int
TRITONSERVER_TRACE_REQUEST_START = 0
TRITONSERVER_TRACE_QUEUE_START = 1
TRITONSERVER_TRACE_COMPUTE_START = 2
TRITONSERVER_TRACE_COMPUTE_INPUT_END = 3
TRITONSERVER_TRACE_COMPUTE_OUTPUT_START = 4
TRITONSERVER_TRACE_COMPUTE_END = 5
TRITONSERVER_TRACE_REQUEST_END = 6
TRITONSERVER_TRACE_TENSOR_QUEUE_INPUT = 7
TRITONSERVER_TRACE_TENSOR_BACKEND_INPUT = 8
TRITONSERVER_TRACE_TENSOR_BACKEND_OUTPUT = 9
TRITONSERVER_TRACE_CUSTOM_ACTIVITY = 10
TRITONSERVER_InferenceTraceActivity = c_int
TRITONSERVER_InferenceTraceActivityFn_t = CFUNCTYPE(None, c_void_p, c_int, c_uint64, c_void_p)
TRITONSERVER_InferenceTraceTensorActivityFn_t = CFUNCTYPE(None, c_void_p, c_int, c_char_p, c_int, c_void_p, c_size_t, POINTER(c_int64), c_uint64, c_int, c_int64, c_void_p)
TRITONSERVER_InferenceTraceReleaseFn_t = CFUNCTYPE(None, c_void_p, c_void_p)
TRITONSERVER_ResponseAllocatorAllocFn_t = CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_size_t, c_int, c_int64, c_void_p, POINTER(c_void_p), POINTER(c_void_p), POINTER(c_int), POINTER(c_int64))
TRITONSERVER_ResponseAllocatorReleaseFn_t = CFUNCTYPE(c_void_p, c_void_p, c_void_p, c_void_p, c_size_t, c_int, c_int64)
TRITONSERVER_ResponseAllocatorStartFn_t = CFUNCTYPE(c_void_p, c_void_p, c_void_p)
TRITONSERVER_ResponseAllocatorBufferAttributesFn_t = CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_void_p, c_void_p, c_void_p)
TRITONSERVER_ResponseAllocatorQueryFn_t = CFUNCTYPE(c_void_p, c_void_p, c_void_p, c_char_p, POINTER(c_size_t), POINTER(c_int), POINTER(c_int64))
TRITONSERVER_REQUEST_FLAG_SEQUENCE_START = 1
TRITONSERVER_REQUEST_FLAG_SEQUENCE_END = 2
TRITONSERVER_RequestFlag = c_int
TRITONSERVER_REQUEST_RELEASE_ALL = 1
TRITONSERVER_REQUEST_RELEASE_RESCHEDULE = 2
TRITONSERVER_RequestReleaseFlag = c_int
TRITONSERVER_RESPONSE_COMPLETE_FINAL = 1
TRITONSERVER_ResponseCompleteFlag = c_int
TRITONSERVER_InferenceRequestReleaseFn_t = CFUNCTYPE(None, c_void_p, c_uint32, c_void_p)
TRITONSERVER_InferenceResponseCompleteFn_t = CFUNCTYPE(None, c_void_p, c_uint32, c_void_p)

# The result type of each function, then its argument types.
PROTOTYPES: dict[str, list[Any]] = {
    "TRITONSERVER_ApiVersion": [c_void_p, POINTER(c_uint32), POINTER(c_uint32)],
    "TRITONSERVER_ErrorNew": [c_void_p, c_int, c_char_p],
    "TRITONSERVER_ErrorDelete": [None, c_void_p],
    "TRITONSERVER_ErrorCode": [c_int, c_void_p],
    "TRITONSERVER_ErrorMessage": [c_char_p, c_void_p],
    "TRITONSERVER_MessageSerializeToJson": [c_void_p, c_void_p, POINTER(c_char_p), POINTER(c_size_t)],
    "TRITONSERVER_MessageDelete": [c_void_p, c_void_p],
    "TRITONSERVER_ErrorCodeString": [c_char_p, c_void_p],
    "TRITONSERVER_MessageNewFromSerializedJson": [c_void_p, POINTER(c_void_p), c_char_p, c_size_t],
    "TRITONSERVER_LogIsEnabled": [c_bool, c_int],
    "TRITONSERVER_LogMessage": [c_void_p, c_int, c_char_p, c_int, c_char_p],
    "TRITONSERVER_DataTypeString": [c_char_p, c_int],
    "TRITONSERVER_StringToDataType": [c_int, c_char_p],
    "TRITONSERVER_DataTypeByteSize": [c_uint32, c_int],
    "TRITONSERVER_MemoryTypeString": [c_char_p, c_int],
    "TRITONSERVER_BufferAttributesNew": [c_void_p, POINTER(c_void_p)],
    "TRITONSERVER_BufferAttributesDelete": [c_void_p, c_void_p],
    "TRITONSERVER_BufferAttributesSetMemoryTypeId": [c_void_p, c_void_p, c_int64],
    "TRITONSERVER_BufferAttributesSetMemoryType": [c_void_p, c_void_p, c_int],
    "TRITONSERVER_BufferAttributesSetCudaIpcHandle": [c_void_p, c_void_p, c_void_p],
    "TRITONSERVER_BufferAttributesSetByteSize": [c_void_p, c_void_p, c_size_t],
    "TRITONSERVER_BufferAttributesMemoryTypeId": [c_void_p, c_void_p, POINTER(c_int64)],
    "TRITONSERVER_BufferAttributesMemoryType": [c_void_p, c_void_p, POINTER(c_int)],
    "TRITONSERVER_BufferAttributesCudaIpcHandle": [c_void_p, c_void_p, POINTER(c_void_p)],
    "TRITONSERVER_BufferAttributesByteSize": [c_void_p, c_void_p, POINTER(c_size_t)],
    "TRITONSERVER_ParameterNew": [c_void_p, c_char_p, c_int, c_void_p],
    "TRITONSERVER_ParameterBytesNew": [c_void_p, c_char_p, c_void_p, c_uint64],
    "TRITONSERVER_ParameterDelete": [None, c_void_p],
    "TRITONSERVER_ParameterTypeString": [c_char_p, c_int],
    "TRITONSERVER_ServerOptionsNew": [c_void_p, POINTER(c_void_p)],
    "TRITONSERVER_ServerOptionsDelete": [c_void_p, c_void_p],
    "TRITONSERVER_ServerOptionsSetModelRepositoryPath": [c_void_p, c_void_p, c_char_p],
    "TRITONSERVER_ServerOptionsSetBackendDirectory": [c_void_p, c_void_p, c_char_p],
    "TRITONSERVER_ServerOptionsSetBackendConfig": [c_void_p, c_void_p, c_char_p, c_char_p, c_char_p],
    "TRITONSERVER_ServerOptionsSetModelControlMode": [c_void_p, c_void_p, c_int],
    "TRITONSERVER_ServerOptionsSetExitTimeout": [c_void_p, c_void_p, c_uint],
    "TRITONSERVER_ServerOptionsSetServerId": [c_void_p, c_void_p, c_char_p],
    "TRITONSERVER_ServerOptionsSetStartupModel": [c_void_p, c_void_p, c_char_p],
    "TRITONSERVER_ServerOptionsSetCacheDirectory": [c_void_p, c_void_p, c_char_p],
    "TRITONSERVER_ServerOptionsSetRepoAgentDirectory": [c_void_p, c_void_p, c_char_p],
    "TRITONSERVER_ServerOptionsSetLogFile": [c_void_p, c_void_p, c_char_p],
    "TRITONSERVER_ServerOptionsSetStrictModelConfig": [c_void_p, c_void_p, c_bool],
    "TRITONSERVER_ServerOptionsSetExitOnError": [c_void_p, c_void_p, c_bool],
    "TRITONSERVER_ServerOptionsSetStrictReadiness": [c_void_p, c_void_p, c_bool],
    "TRITONSERVER_ServerOptionsSetModelNamespacing": [c_void_p, c_void_p, c_bool],
    "TRITONSERVER_ServerOptionsSetEnablePeerAccess": [c_void_p, c_void_p, c_bool],
    "TRITONSERVER_ServerOptionsSetLogInfo": [c_void_p, c_void_p, c_bool],
    "TRITONSERVER_ServerOptionsSetLogWarn": [c_void_p, c_void_p, c_bool],
    "TRITONSERVER_ServerOptionsSetLogError": [c_void_p, c_void_p, c_bool],
    "TRITONSERVER_ServerOptionsSetMetrics": [c_void_p, c_void_p, c_bool],
    "TRITONSERVER_ServerOptionsSetGpuMetrics": [c_void_p, c_void_p, c_bool],
    "TRITONSERVER_ServerOptionsSetCpuMetrics": [c_void_p, c_void_p, c_bool],
    "TRITONSERVER_ServerOptionsSetBufferManagerThreadCount": [c_void_p, c_void_p, c_uint],
    "TRITONSERVER_ServerOptionsSetModelLoadThreadCount": [c_void_p, c_void_p, c_uint],
    "TRITONSERVER_ServerOptionsSetModelLoadRetryCount": [c_void_p, c_void_p, c_uint],
    "TRITONSERVER_ServerOptionsSetLogVerbose": [c_void_p, c_void_p, c_int],
    "TRITONSERVER_ServerOptionsSetLogFormat": [c_void_p, c_void_p, c_int],
    "TRITONSERVER_ServerOptionsSetMetricsInterval": [c_void_p, c_void_p, c_uint64],
    "TRITONSERVER_ServerOptionsSetMinSupportedComputeCapability": [c_void_p, c_void_p, c_double],
    "TRITONSERVER_ServerOptionsSetPinnedMemoryPoolByteSize": [c_void_p, c_void_p, c_uint64],
    "TRITONSERVER_ServerOptionsSetCudaMemoryPoolByteSize": [c_void_p, c_void_p, c_int, c_uint64],
    "TRITONSERVER_ServerOptionsSetRateLimiterMode": [c_void_p, c_void_p, c_int],
    "TRITONSERVER_ServerOptionsAddRateLimiterResource": [c_void_p, c_void_p, c_char_p, c_size_t, c_int],
    "TRITONSERVER_ServerOptionsSetModelLoadDeviceLimit": [c_void_p, c_void_p, c_int, c_int, c_double],
    "TRITONSERVER_ServerOptionsSetCacheConfig": [c_void_p, c_void_p, c_char_p, c_char_p],
    "TRITONSERVER_ServerOptionsSetHostPolicy": [c_void_p, c_void_p, c_char_p, c_char_p, c_char_p],
    "TRITONSERVER_ServerOptionsSetMetricsConfig": [c_void_p, c_void_p, c_char_p, c_char_p, c_char_p],
    "TRITONSERVER_ServerNew": [c_void_p, POINTER(c_void_p), c_void_p],
    "TRITONSERVER_ServerStop": [c_void_p, c_void_p],
    "TRITONSERVER_ServerSetExitTimeout": [c_void_p, c_void_p, c_uint],
    "TRITONSERVER_ServerDelete": [c_void_p, c_void_p],
    "TRITONSERVER_ServerIsLive": [c_void_p, c_void_p, POINTER(c_bool)],
    "TRITONSERVER_ServerIsReady": [c_void_p, c_void_p, POINTER(c_bool)],
    "TRITONSERVER_ServerMetadata": [c_void_p, c_void_p, POINTER(c_void_p)],
    "TRITONSERVER_ServerModelIndex": [c_void_p, c_void_p, c_uint32, POINTER(c_void_p)],
    "TRITONSERVER_ServerPollModelRepository": [c_void_p, c_void_p],
    "TRITONSERVER_ServerRegisterModelRepository": [c_void_p, c_void_p, c_char_p, POINTER(c_void_p), c_uint32],
    "TRITONSERVER_ServerUnregisterModelRepository": [c_void_p, c_void_p, c_char_p],
    "TRITONSERVER_ServerLoadModel": [c_void_p, c_void_p, c_char_p],
    "TRITONSERVER_ServerLoadModelWithParameters": [c_void_p, c_void_p, c_char_p, POINTER(c_void_p), c_uint64],
    "TRITONSERVER_ServerUnloadModelAndDependents": [c_void_p, c_void_p, c_char_p],
    "TRITONSERVER_ServerModelConfig": [c_void_p, c_void_p, c_char_p, c_int64, c_uint32, POINTER(c_void_p)],
    "TRITONSERVER_ServerModelStatistics": [c_void_p, c_void_p, c_char_p, c_int64, POINTER(c_void_p)],
    "TRITONSERVER_ServerModelBatchProperties": [c_void_p, c_void_p, c_char_p, c_int64, POINTER(c_uint32), POINTER(c_void_p)],
    "TRITONSERVER_ServerModelTransactionProperties": [c_void_p, c_void_p, c_char_p, c_int64, POINTER(c_uint32), POINTER(c_void_p)],
    "TRITONSERVER_ServerUnloadModel": [c_void_p, c_void_p, c_char_p],
    "TRITONSERVER_ServerModelIsReady": [c_void_p, c_void_p, c_char_p, c_int64, POINTER(c_bool)],
    "TRITONSERVER_ServerModelMetadata": [c_void_p, c_void_p, c_char_p, c_int64, POINTER(c_void_p)],
    "TRITONSERVER_ServerInferAsync": [c_void_p, c_void_p, c_void_p, c_void_p],
    "TRITONSERVER_InstanceGroupKindString": [c_char_p, c_int],
    "TRITONSERVER_ServerOptionsSetModelConfigName": [c_void_p, c_void_p, c_char_p],
    "TRITONSERVER_ServerOptionsSetCudaVirtualAddressSize": [c_void_p, c_void_p, c_int, c_size_t],
    "TRITONSERVER_ServerOptionsSetResponseCacheByteSize": [c_void_p, c_void_p, c_uint64],
    "TRITONSERVER_ServerMetrics": [c_void_p, c_void_p, POINTER(c_void_p)],
    "TRITONSERVER_MetricsFormatted": [c_void_p, c_void_p, c_int, POINTER(c_char_p), POINTER(c_size_t)],
    "TRITONSERVER_MetricsDelete": [c_void_p, c_void_p],
    "TRITONSERVER_MetricFamilyNew": [c_void_p, POINTER(c_void_p), c_int, c_char_p, c_char_p],
    "TRITONSERVER_MetricFamilyDelete": [c_void_p, c_void_p],
    "TRITONSERVER_MetricNew": [c_void_p, POINTER(c_void_p), c_void_p, POINTER(c_void_p), c_uint64],
    "TRITONSERVER_MetricDelete": [c_void_p, c_void_p],
    "TRITONSERVER_MetricValue": [c_void_p, c_void_p, POINTER(c_double)],
    "TRITONSERVER_MetricIncrement": [c_void_p, c_void_p, c_double],
    "TRITONSERVER_MetricSet": [c_void_p, c_void_p, c_double],
    "TRITONSERVER_GetMetricFamilyKind": [c_void_p, c_void_p, POINTER(c_int)],
    "TRITONSERVER_MetricArgsNew": [c_void_p, POINTER(c_void_p)],
    "TRITONSERVER_MetricArgsSetHistogram": [c_void_p, c_void_p, POINTER(c_double), c_uint64],
    "TRITONSERVER_MetricArgsDelete": [c_void_p, c_void_p],
    "TRITONSERVER_MetricNewWithArgs": [c_void_p, POINTER(c_void_p), c_void_p, POINTER(c_void_p), c_uint64, c_void_p],
    "TRITONSERVER_MetricObserve": [c_void_p, c_void_p, c_double],
    "TRITONSERVER_GetMetricKind": [c_void_p, c_void_p, POINTER(c_int)],
    "TRITONSERVER_InferenceTraceLevelString": [c_char_p, c_int],
    "TRITONSERVER_InferenceTraceActivityString": [c_char_p, c_int],
    "TRITONSERVER_InferenceTraceNew": [c_void_p, POINTER(c_void_p), c_int, c_uint64, CFUNCTYPE(None, c_void_p, c_int, c_uint64, c_void_p), CFUNCTYPE(None, c_void_p, c_void_p), c_void_p],
    "TRITONSERVER_InferenceTraceTensorNew": [c_void_p, POINTER(c_void_p), c_int, c_uint64, CFUNCTYPE(None, c_void_p, c_int, c_uint64, c_void_p), CFUNCTYPE(None, c_void_p, c_int, c_char_p, c_int, c_void_p, c_size_t, POINTER(c_int64), c_uint64, c_int, c_int64, c_void_p), CFUNCTYPE(None, c_void_p, c_void_p), c_void_p],
    "TRITONSERVER_InferenceTraceReportActivity": [c_void_p, c_void_p, c_uint64, c_char_p],
    "TRITONSERVER_InferenceTraceDelete": [c_void_p, c_void_p],
    "TRITONSERVER_InferenceTraceId": [c_void_p, c_void_p, POINTER(c_uint64)],
    "TRITONSERVER_InferenceTraceParentId": [c_void_p, c_void_p, POINTER(c_uint64)],
    "TRITONSERVER_InferenceTraceModelName": [c_void_p, c_void_p, POINTER(c_char_p)],
    "TRITONSERVER_InferenceTraceModelVersion": [c_void_p, c_void_p, POINTER(c_int64)],
    "TRITONSERVER_InferenceTraceRequestId": [c_void_p, c_void_p, POINTER(c_char_p)],
    "TRITONSERVER_InferenceTraceSpawnChildTrace": [c_void_p, c_void_p, POINTER(c_void_p)],
    "TRITONSERVER_InferenceTraceSetContext": [c_void_p, c_void_p, c_char_p],
    "TRITONSERVER_InferenceTraceContext": [c_void_p, c_void_p, POINTER(c_char_p)],
    "TRITONSERVER_ResponseAllocatorNew": [c_void_p, POINTER(c_void_p), CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_size_t, c_int, c_int64, c_void_p, POINTER(c_void_p), POINTER(c_void_p), POINTER(c_int), POINTER(c_int64)), CFUNCTYPE(c_void_p, c_void_p, c_void_p, c_void_p, c_size_t, c_int, c_int64), CFUNCTYPE(c_void_p, c_void_p, c_void_p)],
    "TRITONSERVER_ResponseAllocatorDelete": [c_void_p, c_void_p],
    "TRITONSERVER_ResponseAllocatorSetBufferAttributesFunction": [c_void_p, c_void_p, CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_void_p, c_void_p, c_void_p)],
    "TRITONSERVER_ResponseAllocatorSetQueryFunction": [c_void_p, c_void_p, CFUNCTYPE(c_void_p, c_void_p, c_void_p, c_char_p, POINTER(c_size_t), POINTER(c_int), POINTER(c_int64))],
    "TRITONSERVER_InferenceRequestNew": [c_void_p, POINTER(c_void_p), c_void_p, c_char_p, c_int64],
    "TRITONSERVER_InferenceRequestDelete": [c_void_p, c_void_p],
    "TRITONSERVER_InferenceRequestCancel": [c_void_p, c_void_p],
    "TRITONSERVER_InferenceRequestSetId": [c_void_p, c_void_p, c_char_p],
    "TRITONSERVER_InferenceRequestSetFlags": [c_void_p, c_void_p, c_uint32],
    "TRITONSERVER_InferenceRequestSetCorrelationId": [c_void_p, c_void_p, c_uint64],
    "TRITONSERVER_InferenceRequestSetCorrelationIdString": [c_void_p, c_void_p, c_char_p],
    "TRITONSERVER_InferenceRequestSetPriorityUInt64": [c_void_p, c_void_p, c_uint64],
    "TRITONSERVER_InferenceRequestSetTimeoutMicroseconds": [c_void_p, c_void_p, c_uint64],
    "TRITONSERVER_InferenceRequestSetStringParameter": [c_void_p, c_void_p, c_char_p, c_char_p],
    "TRITONSERVER_InferenceRequestSetIntParameter": [c_void_p, c_void_p, c_char_p, c_int64],
    "TRITONSERVER_InferenceRequestSetBoolParameter": [c_void_p, c_void_p, c_char_p, c_bool],
    "TRITONSERVER_InferenceRequestSetDoubleParameter": [c_void_p, c_void_p, c_char_p, c_double],
    "TRITONSERVER_InferenceRequestAddInput": [c_void_p, c_void_p, c_char_p, c_int, POINTER(c_int64), c_uint64],
    "TRITONSERVER_InferenceRequestAppendInputData": [c_void_p, c_void_p, c_char_p, c_void_p, c_size_t, c_int, c_int64],
    "TRITONSERVER_InferenceRequestAddRequestedOutput": [c_void_p, c_void_p, c_char_p],
    "TRITONSERVER_InferenceRequestSetReleaseCallback": [c_void_p, c_void_p, CFUNCTYPE(None, c_void_p, c_uint32, c_void_p), c_void_p],
    "TRITONSERVER_InferenceRequestSetResponseCallback": [c_void_p, c_void_p, c_void_p, c_void_p, CFUNCTYPE(None, c_void_p, c_uint32, c_void_p), c_void_p],
    "TRITONSERVER_InferenceResponseDelete": [c_void_p, c_void_p],
    "TRITONSERVER_InferenceResponseError": [c_void_p, c_void_p],
    "TRITONSERVER_InferenceResponseParameterCount": [c_void_p, c_void_p, POINTER(c_uint32)],
    "TRITONSERVER_InferenceResponseParameter": [c_void_p, c_void_p, c_uint32, POINTER(c_char_p), POINTER(c_int), POINTER(c_void_p)],
    "TRITONSERVER_InferenceResponseOutputCount": [c_void_p, c_void_p, POINTER(c_uint32)],
    "TRITONSERVER_InferenceResponseModel": [c_void_p, c_void_p, POINTER(c_char_p), POINTER(c_int64)],
    "TRITONSERVER_InferenceResponseOutput": [c_void_p, c_void_p, c_uint32, POINTER(c_char_p), POINTER(c_int), POINTER(POINTER(c_int64)), POINTER(c_uint64), POINTER(c_void_p), POINTER(c_size_t), POINTER(c_int), POINTER(c_int64), POINTER(c_void_p)],
    "TRITONSERVER_InferenceRequestId": [c_void_p, c_void_p, POINTER(c_char_p)],
    "TRITONSERVER_InferenceRequestFlags": [c_void_p, c_void_p, POINTER(c_uint32)],
    "TRITONSERVER_InferenceRequestCorrelationId": [c_void_p, c_void_p, POINTER(c_uint64)],
    "TRITONSERVER_InferenceRequestCorrelationIdString": [c_void_p, c_void_p, POINTER(c_char_p)],
    "TRITONSERVER_InferenceRequestIsCancelled": [c_void_p, c_void_p, POINTER(c_bool)],
    "TRITONSERVER_InferenceRequestPriority": [c_void_p, c_void_p, POINTER(c_uint32)],
    "TRITONSERVER_InferenceRequestPriorityUInt64": [c_void_p, c_void_p, POINTER(c_uint64)],
    "TRITONSERVER_InferenceRequestSetPriority": [c_void_p, c_void_p, c_uint32],
    "TRITONSERVER_InferenceRequestTimeoutMicroseconds": [c_void_p, c_void_p, POINTER(c_uint64)],
    "TRITONSERVER_InferenceRequestAddRawInput": [c_void_p, c_void_p, c_char_p],
    "TRITONSERVER_InferenceRequestRemoveInput": [c_void_p, c_void_p, c_char_p],
    "TRITONSERVER_InferenceRequestRemoveAllInputs": [c_void_p, c_void_p],
    "TRITONSERVER_InferenceRequestAppendInputDataWithHostPolicy": [c_void_p, c_void_p, c_char_p, c_void_p, c_size_t, c_int, c_int64, c_char_p],
    "TRITONSERVER_InferenceRequestAppendInputDataWithBufferAttributes": [c_void_p, c_void_p, c_char_p, c_void_p, c_void_p],
    "TRITONSERVER_InferenceRequestRemoveAllInputData": [c_void_p, c_void_p, c_char_p],
    "TRITONSERVER_InferenceRequestRemoveRequestedOutput": [c_void_p, c_void_p, c_char_p],
    "TRITONSERVER_InferenceRequestRemoveAllRequestedOutputs": [c_void_p, c_void_p],
    "TRITONSERVER_InferenceResponseId": [c_void_p, c_void_p, POINTER(c_char_p)],
    "TRITONSERVER_InferenceResponseOutputClassificationLabel": [c_void_p, c_void_p, c_uint32, c_size_t, POINTER(c_char_p)],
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


NOT_A_STATUS: set[str] = {
    "TRITONSERVER_ParameterNew",
    "TRITONSERVER_ParameterBytesNew",
}  # those that return some other c_void_p
