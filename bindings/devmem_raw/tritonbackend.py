"""Generated from tritonbackend.h by tools/generate.py, with ctypesgen. Do not edit."""

from ctypes import CDLL, CFUNCTYPE, POINTER, c_bool, c_char_p, c_double, c_int, c_int32, c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any

TRITONBACKEND_API_VERSION_MAJOR = 1
TRITONBACKEND_API_VERSION_MINOR = 19
TRITONBACKEND_ARTIFACT_FILESYSTEM = 0
TRITONBACKEND_ArtifactType = c_int
TRITONBACKEND_EXECUTION_BLOCKING = 0
TRITONBACKEND_EXECUTION_DEVICE_BLOCKING = 1
TRITONBACKEND_ExecutionPolicy = c_int

# The result type of each function, then its argument types.
PROTOTYPES: dict[str, list[Any]] = {
    "TRITONBACKEND_ApiVersion": [c_void_p, POINTER(c_uint32), POINTER(c_uint32)],
    "TRITONBACKEND_BackendName": [c_void_p, c_void_p, POINTER(c_char_p)],
    "TRITONBACKEND_BackendConfig": [c_void_p, c_void_p, POINTER(c_void_p)],
    "TRITONBACKEND_BackendArtifacts": [c_void_p, c_void_p, POINTER(c_int), POINTER(c_char_p)],
    "TRITONBACKEND_BackendExecutionPolicy": [c_void_p, c_void_p, POINTER(c_int)],
    "TRITONBACKEND_BackendSetExecutionPolicy": [c_void_p, c_void_p, c_int],
    "TRITONBACKEND_BackendState": [c_void_p, c_void_p, POINTER(c_void_p)],
    "TRITONBACKEND_BackendSetState": [c_void_p, c_void_p, c_void_p],
    "TRITONBACKEND_BackendAttributeAddPreferredInstanceGroup": [c_void_p, c_void_p, c_int, c_uint64, POINTER(c_uint64), c_uint64],
    "TRITONBACKEND_BackendAttributeSetParallelModelInstanceLoading": [c_void_p, c_void_p, c_bool],
    "TRITONBACKEND_BackendMemoryManager": [c_void_p, c_void_p, POINTER(c_void_p)],
    "TRITONBACKEND_MemoryManagerAllocate": [c_void_p, c_void_p, POINTER(c_void_p), c_int, c_int64, c_uint64],
    "TRITONBACKEND_MemoryManagerFree": [c_void_p, c_void_p, c_void_p, c_int, c_int64],
    "TRITONBACKEND_ModelName": [c_void_p, c_void_p, POINTER(c_char_p)],
    "TRITONBACKEND_ModelVersion": [c_void_p, c_void_p, POINTER(c_uint64)],
    "TRITONBACKEND_ModelRepository": [c_void_p, c_void_p, POINTER(c_int), POINTER(c_char_p)],
    "TRITONBACKEND_ModelServer": [c_void_p, c_void_p, POINTER(c_void_p)],
    "TRITONBACKEND_ModelBackend": [c_void_p, c_void_p, POINTER(c_void_p)],
    "TRITONBACKEND_ModelConfig": [c_void_p, c_void_p, c_uint32, POINTER(c_void_p)],
    "TRITONBACKEND_ModelSetConfig": [c_void_p, c_void_p, c_uint32, c_void_p],
    "TRITONBACKEND_ModelAutoCompleteConfig": [c_void_p, c_void_p, POINTER(c_bool)],
    "TRITONBACKEND_ModelState": [c_void_p, c_void_p, POINTER(c_void_p)],
    "TRITONBACKEND_ModelSetState": [c_void_p, c_void_p, c_void_p],
    "TRITONBACKEND_ModelReportMemoryUsage": [c_void_p, c_void_p, POINTER(c_void_p), c_uint32],
    "TRITONBACKEND_ModelInstanceModel": [c_void_p, c_void_p, POINTER(c_void_p)],
    "TRITONBACKEND_ModelInstanceName": [c_void_p, c_void_p, POINTER(c_char_p)],
    "TRITONBACKEND_ModelInstanceKind": [c_void_p, c_void_p, POINTER(c_int)],
    "TRITONBACKEND_ModelInstanceDeviceId": [c_void_p, c_void_p, POINTER(c_int32)],
    "TRITONBACKEND_ModelInstanceHostPolicy": [c_void_p, c_void_p, POINTER(c_void_p)],
    "TRITONBACKEND_ModelInstanceIsPassive": [c_void_p, c_void_p, POINTER(c_bool)],
    "TRITONBACKEND_ModelInstanceProfileCount": [c_void_p, c_void_p, POINTER(c_uint32)],
    "TRITONBACKEND_ModelInstanceProfileName": [c_void_p, c_void_p, c_uint32, POINTER(c_char_p)],
    "TRITONBACKEND_ModelInstanceSecondaryDeviceCount": [c_void_p, c_void_p, POINTER(c_uint32)],
    "TRITONBACKEND_ModelInstanceSecondaryDeviceProperties": [c_void_p, c_void_p, c_uint32, POINTER(c_char_p), POINTER(c_int64)],
    "TRITONBACKEND_ModelInstanceState": [c_void_p, c_void_p, POINTER(c_void_p)],
    "TRITONBACKEND_ModelInstanceSetState": [c_void_p, c_void_p, c_void_p],
    "TRITONBACKEND_ModelInstanceReportMemoryUsage": [c_void_p, c_void_p, POINTER(c_void_p), c_uint32],
    "TRITONBACKEND_ModelInstanceReportStatistics": [c_void_p, c_void_p, c_void_p, c_bool, c_uint64, c_uint64, c_uint64, c_uint64],
    "TRITONBACKEND_ModelInstanceReportBatchStatistics": [c_void_p, c_void_p, c_uint64, c_uint64, c_uint64, c_uint64, c_uint64],
    "TRITONBACKEND_ModelInstanceResponseStatisticsNew": [c_void_p, POINTER(c_void_p)],
    "TRITONBACKEND_ModelInstanceResponseStatisticsDelete": [c_void_p, c_void_p],
    "TRITONBACKEND_ModelInstanceResponseStatisticsSetModelInstance": [c_void_p, c_void_p, c_void_p],
    "TRITONBACKEND_ModelInstanceResponseStatisticsSetResponseFactory": [c_void_p, c_void_p, c_void_p],
    "TRITONBACKEND_ModelInstanceResponseStatisticsSetResponseStart": [c_void_p, c_void_p, c_uint64],
    "TRITONBACKEND_ModelInstanceResponseStatisticsSetComputeOutputStart": [c_void_p, c_void_p, c_uint64],
    "TRITONBACKEND_ModelInstanceResponseStatisticsSetResponseEnd": [c_void_p, c_void_p, c_uint64],
    "TRITONBACKEND_ModelInstanceResponseStatisticsSetError": [c_void_p, c_void_p, c_void_p],
    "TRITONBACKEND_ModelInstanceReportResponseStatistics": [c_void_p, c_void_p],
    "TRITONBACKEND_RequestId": [c_void_p, c_void_p, POINTER(c_char_p)],
    "TRITONBACKEND_RequestFlags": [c_void_p, c_void_p, POINTER(c_uint32)],
    "TRITONBACKEND_RequestCorrelationId": [c_void_p, c_void_p, POINTER(c_uint64)],
    "TRITONBACKEND_RequestCorrelationIdString": [c_void_p, c_void_p, POINTER(c_char_p)],
    "TRITONBACKEND_RequestIsCancelled": [c_void_p, c_void_p, POINTER(c_bool)],
    "TRITONBACKEND_InferenceRequestTimeoutMicroseconds": [c_void_p, c_void_p, POINTER(c_uint64)],
    "TRITONBACKEND_RequestTrace": [c_void_p, c_void_p, POINTER(c_void_p)],
    "TRITONBACKEND_RequestParameterCount": [c_void_p, c_void_p, POINTER(c_uint32)],
    "TRITONBACKEND_RequestParameter": [c_void_p, c_void_p, c_uint32, POINTER(c_char_p), POINTER(c_int), POINTER(c_void_p)],
    "TRITONBACKEND_RequestOutputCount": [c_void_p, c_void_p, POINTER(c_uint32)],
    "TRITONBACKEND_RequestOutputName": [c_void_p, c_void_p, c_uint32, POINTER(c_char_p)],
    "TRITONBACKEND_RequestOutputBufferProperties": [c_void_p, c_void_p, c_char_p, POINTER(c_size_t), POINTER(c_int), POINTER(c_int64)],
    "TRITONBACKEND_RequestRelease": [c_void_p, c_void_p, c_uint32],
    "TRITONBACKEND_RequestInputCount": [c_void_p, c_void_p, POINTER(c_uint32)],
    "TRITONBACKEND_RequestInputName": [c_void_p, c_void_p, c_uint32, POINTER(c_char_p)],
    "TRITONBACKEND_RequestInput": [c_void_p, c_void_p, c_char_p, POINTER(c_void_p)],
    "TRITONBACKEND_RequestInputByIndex": [c_void_p, c_void_p, c_uint32, POINTER(c_void_p)],
    "TRITONBACKEND_InputProperties": [c_void_p, c_void_p, POINTER(c_char_p), POINTER(c_int), POINTER(POINTER(c_int64)), POINTER(c_uint32), POINTER(c_uint64), POINTER(c_uint32)],
    "TRITONBACKEND_InputPropertiesForHostPolicy": [c_void_p, c_void_p, c_char_p, POINTER(c_char_p), POINTER(c_int), POINTER(POINTER(c_int64)), POINTER(c_uint32), POINTER(c_uint64), POINTER(c_uint32)],
    "TRITONBACKEND_InputBuffer": [c_void_p, c_void_p, c_uint32, POINTER(c_void_p), POINTER(c_uint64), POINTER(c_int), POINTER(c_int64)],
    "TRITONBACKEND_InputBufferForHostPolicy": [c_void_p, c_void_p, c_char_p, c_uint32, POINTER(c_void_p), POINTER(c_uint64), POINTER(c_int), POINTER(c_int64)],
    "TRITONBACKEND_InputBufferAttributes": [c_void_p, c_void_p, c_uint32, POINTER(c_void_p), POINTER(c_void_p)],
    "TRITONBACKEND_ResponseNew": [c_void_p, POINTER(c_void_p), c_void_p],
    "TRITONBACKEND_ResponseDelete": [c_void_p, c_void_p],
    "TRITONBACKEND_ResponseSend": [c_void_p, c_void_p, c_uint32, c_void_p],
    "TRITONBACKEND_ResponseSetBoolParameter": [c_void_p, c_void_p, c_char_p, c_bool],
    "TRITONBACKEND_ResponseSetIntParameter": [c_void_p, c_void_p, c_char_p, c_int64],
    "TRITONBACKEND_ResponseSetDoubleParameter": [c_void_p, c_void_p, c_char_p, c_double],
    "TRITONBACKEND_ResponseSetStringParameter": [c_void_p, c_void_p, c_char_p, c_char_p],
    "TRITONBACKEND_ResponseFactoryNew": [c_void_p, POINTER(c_void_p), c_void_p],
    "TRITONBACKEND_ResponseFactoryDelete": [c_void_p, c_void_p],
    "TRITONBACKEND_ResponseFactoryIsCancelled": [c_void_p, c_void_p, POINTER(c_bool)],
    "TRITONBACKEND_ResponseFactorySendFlags": [c_void_p, c_void_p, c_uint32],
    "TRITONBACKEND_ResponseNewFromFactory": [c_void_p, POINTER(c_void_p), c_void_p],
    "TRITONBACKEND_ResponseOutput": [c_void_p, c_void_p, POINTER(c_void_p), c_char_p, c_int, POINTER(c_int64), c_uint32],
    "TRITONBACKEND_OutputBuffer": [c_void_p, c_void_p, POINTER(c_void_p), c_uint64, POINTER(c_int), POINTER(c_int64)],
    "TRITONBACKEND_OutputBufferAttributes": [c_void_p, c_void_p, POINTER(c_void_p)],
    "TRITONBACKEND_InferenceResponseOutput": [c_void_p, c_void_p, c_uint32, POINTER(c_char_p), POINTER(c_int), POINTER(POINTER(c_int64)), POINTER(c_uint64)],
    "TRITONBACKEND_InferenceResponseOutputByName": [c_void_p, c_void_p, c_char_p, POINTER(c_int), POINTER(POINTER(c_int64)), POINTER(c_uint64)],
    "TRITONBACKEND_StateNew": [c_void_p, POINTER(c_void_p), c_void_p, c_char_p, c_int, POINTER(c_int64), c_uint32],
    "TRITONBACKEND_StateBuffer": [c_void_p, c_void_p, POINTER(c_void_p), c_uint64, POINTER(c_int), POINTER(c_int64)],
    "TRITONBACKEND_StateBufferAttributes": [c_void_p, c_void_p, POINTER(c_void_p)],
    "TRITONBACKEND_StateUpdate": [c_void_p, c_void_p],
    "TRITONBACKEND_Initialize": [c_void_p, c_void_p],
    "TRITONBACKEND_Finalize": [c_void_p, c_void_p],
    "TRITONBACKEND_GetBackendAttribute": [c_void_p, c_void_p, c_void_p],
    "TRITONBACKEND_ModelInitialize": [c_void_p, c_void_p],
    "TRITONBACKEND_ModelFinalize": [c_void_p, c_void_p],
    "TRITONBACKEND_ModelInstanceInitialize": [c_void_p, c_void_p],
    "TRITONBACKEND_ModelInstanceFinalize": [c_void_p, c_void_p],
    "TRITONBACKEND_ModelInstanceExecute": [c_void_p, c_void_p, POINTER(c_void_p), c_uint32],
    "TRITONBACKEND_ModelInstanceReady": [c_void_p, c_void_p],
    "TRITONBACKEND_ModelBatcherInitialize": [c_void_p, POINTER(c_void_p), c_void_p],
    "TRITONBACKEND_ModelBatcherFinalize": [c_void_p, c_void_p],
    "TRITONBACKEND_ModelBatchInitialize": [c_void_p, c_void_p, POINTER(c_void_p)],
    "TRITONBACKEND_ModelBatchIncludeRequest": [c_void_p, c_void_p, c_void_p, POINTER(c_bool)],
    "TRITONBACKEND_ModelBatchFinalize": [c_void_p, c_void_p],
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


NOT_A_STATUS: set[str] = set()  # those that return some other c_void_p
