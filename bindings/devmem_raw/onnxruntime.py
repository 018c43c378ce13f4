"""Generated from onnxruntime.h by tools/generate.py, with ctypesgen. Do not edit."""

from ctypes import CDLL, CFUNCTYPE, POINTER, c_bool, c_char_p, c_int, c_size_t, c_uint32, c_void_p
from typing import Any

from .onnxruntime_data import *
from .tables import Table

class OrtApi(Table):
    pass


class OrtApiBase(Table):
    pass


class OrtCompileApi(Table):
    pass


class OrtEpApi(Table):
    pass


class OrtInteropApi(Table):
    pass


class OrtModelEditorApi(Table):
    pass


class OrtModelPackageApi(Table):
    pass


class OrtTrainingApi(Table):
    pass


OrtErrorCode = c_int
ONNXTensorElementDataType = c_int
ONNXType = c_int
OrtSparseFormat = c_int
OrtSparseIndicesFormat = c_int
OrtLoggingLevel = c_int
OrtOpAttrType = c_int
GraphOptimizationLevel = c_int
ExecutionMode = c_int
OrtLanguageProjection = c_int
OrtAllocatorType = c_int
OrtMemType = c_int
OrtDeviceMemoryType = c_int
OrtMemoryInfoDeviceType = c_int
OrtHardwareDeviceType = c_int
OrtExecutionProviderDevicePolicy = c_int
OrtDeviceEpIncompatibilityReason = c_int
OrtCudnnConvAlgoSearch = c_int
OrtExternalMemoryHandleType = c_int
OrtExternalSemaphoreType = c_int
OrtCompiledModelCompatibility = c_int
OrtCustomOpInputOutputCharacteristic = c_int
OrtCompileApiFlags = c_int
OrtEpDataLayout = c_int
OrtGraphicsApi = c_int
OrtProfilingEventCategory = c_int
OrtResourceCountKind = c_int
OrtGraphCaptureNodeAssignmentPolicy = c_int
OrtWeightlessSupport = c_int
OrtEpContextDataCallbackSupportFlags = c_int
OrtLoggingFunction = CFUNCTYPE(None, c_void_p, c_int, c_char_p, c_char_p, c_char_p, c_char_p)
EpSelectionDelegate = CFUNCTYPE(c_void_p, POINTER(c_void_p), c_size_t, c_void_p, c_void_p, POINTER(c_void_p), c_size_t, POINTER(c_size_t), c_void_p)
OrtWriteBufferFunc = CFUNCTYPE(c_void_p, c_void_p, c_void_p, c_size_t)
OrtGetInitializerLocationFunc = CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_void_p, c_void_p, POINTER(c_void_p))
OrtThreadWorkerFn = CFUNCTYPE(None, c_void_p)
OrtCustomThreadHandle = c_void_p
OrtCustomCreateThreadFn = CFUNCTYPE(c_void_p, c_void_p, CFUNCTYPE(None, c_void_p), c_void_p)
OrtCustomJoinThreadFn = CFUNCTYPE(None, c_void_p)
RegisterCustomOpsFn = CFUNCTYPE(c_void_p, c_void_p, POINTER(OrtApiBase))
RunAsyncCallbackFn = CFUNCTYPE(None, c_void_p, POINTER(c_void_p), c_size_t, c_void_p)
OrtKernelCreateFunc = CFUNCTYPE(c_void_p, c_void_p, c_void_p, POINTER(c_void_p))
CreateEpApiFactoriesFn = CFUNCTYPE(c_void_p, c_char_p, POINTER(OrtApiBase), c_void_p, POINTER(c_void_p), c_size_t, POINTER(c_size_t))
ReleaseEpApiFactoryFn = CFUNCTYPE(c_void_p, c_void_p)
OrtThreadPoolWorkEnqueueFn = CFUNCTYPE(c_void_p, c_void_p)
OrtThreadPoolWorkStartFn = CFUNCTYPE(None, c_void_p, c_void_p)
OrtThreadPoolWorkStopFn = CFUNCTYPE(None, c_void_p, c_void_p)
OrtThreadPoolWorkAbandonFn = CFUNCTYPE(None, c_void_p, c_void_p)
OrtExperimentalFnPtr = CFUNCTYPE(None)
OrtWriteNamedBufferFunc = CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_void_p, c_size_t)
OrtReadNamedBufferFunc = CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_void_p, POINTER(c_void_p), POINTER(c_size_t))
OrtApi.declare(TABLES["OrtApi"], globals())
OrtModelEditorApi.declare(TABLES["OrtModelEditorApi"], globals())
OrtCompileApi.declare(TABLES["OrtCompileApi"], globals())
OrtModelPackageApi.declare(TABLES["OrtModelPackageApi"], globals())
OrtEpApi.declare(TABLES["OrtEpApi"], globals())
OrtInteropApi.declare(TABLES["OrtInteropApi"], globals())


class OrtDmlApi(Table):
    pass


OrtDmlApi.declare(TABLES["OrtDmlApi"], globals())
OrtPropertyType = c_int
OrtTrainingApi.declare(TABLES["OrtTrainingApi"], globals())
OrtApiBase.declare(TABLES["OrtApiBase"], globals())

# The result type of each function, then its argument types.
PROTOTYPES: dict[str, list[Any]] = {
    "OrtSessionOptionsAppendExecutionProvider_DML": [c_void_p, c_void_p, c_int],
    "OrtSessionOptionsAppendExecutionProviderEx_DML": [c_void_p, c_void_p, c_void_p, c_void_p],
    "OrtSessionOptionsAppendExecutionProvider_ACL": [c_void_p, c_void_p, c_bool],
    "OrtSessionOptionsAppendExecutionProvider_ArmNN": [c_void_p, c_void_p, c_int],
    "OrtSessionOptionsAppendExecutionProvider_CoreML": [c_void_p, c_void_p, c_uint32],
    "OrtSessionOptionsAppendExecutionProvider_CPU": [c_void_p, c_void_p, c_int],
    "OrtSessionOptionsAppendExecutionProvider_Nnapi": [c_void_p, c_void_p, c_uint32],
    "OrtSessionOptionsAppendExecutionProvider_Rknpu": [c_void_p, c_void_p],
    "OrtSessionOptionsAppendExecutionProvider_VSINPU": [c_void_p, c_void_p],
    "OrtGetApiBase": [POINTER(OrtApiBase)],
    "OrtSessionOptionsAppendExecutionProvider_CUDA": [c_void_p, c_void_p, c_int],
    "OrtSessionOptionsAppendExecutionProvider_ROCM": [c_void_p, c_void_p, c_int],
    "OrtSessionOptionsAppendExecutionProvider_MIGraphX": [c_void_p, c_void_p, c_int],
    "OrtSessionOptionsAppendExecutionProvider_Dnnl": [c_void_p, c_void_p, c_int],
    "OrtSessionOptionsAppendExecutionProvider_Tensorrt": [c_void_p, c_void_p, c_int],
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
