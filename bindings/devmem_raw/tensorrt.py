"""Generated from tensorrt.h by tools/generate.py, with ctypesgen. Do not edit."""

from ctypes import CDLL, CFUNCTYPE, POINTER, Structure, c_bool, c_char_p, c_int, c_int32, c_int64, c_size_t, c_void_p
from typing import Any

DataType_kFLOAT = 0
DataType_kHALF = 1
DataType_kINT8 = 2
DataType_kINT32 = 3
DataType_kBOOL = 4
DataType_kUINT8 = 5
DataType_kFP8 = 6
DataType_kBF16 = 7
DataType_kINT64 = 8
DataType_kINT4 = 9
Severity_kINTERNAL_ERROR = 0
Severity_kERROR = 1
Severity_kWARNING = 2
Severity_kINFO = 3
Severity_kVERBOSE = 4
ErrorCode_kUNSPECIFIED_ERROR = 1
ErrorCode_kINVALID_ARGUMENT = 3
ErrorCode_kFAILED_ALLOCATION = 5
ErrorCode_kINVALID_STATE = 9
ErrorCode_kUNSUPPORTED_STATE = 10
TensorIOMode_kINPUT = 1
TensorIOMode_kOUTPUT = 2
TensorLocation_kDEVICE = 0
TensorLocation_kHOST = 1
TensorFormat_kLINEAR = 0
OptProfileSelector_kMIN = 0
OptProfileSelector_kOPT = 1
OptProfileSelector_kMAX = 2
LayerInformationFormat_kONELINE = 0
LayerInformationFormat_kJSON = 1
ExecutionContextAllocationStrategy_kSTATIC = 0
ProfilingVerbosity_kDETAILED = 2
MemoryPoolType_kWORKSPACE = 0
APILanguage_kCPP = 0


class Dims64(Structure):
    pass


Dims64._fields_ = [
    ("nbDims", c_int32),
    ("d", (c_int64 * 8)),
]


class InterfaceInfo(Structure):
    pass


InterfaceInfo._fields_ = [
    ("kind", c_char_p),
    ("major", c_int32),
    ("minor", c_int32),
]


class INoCopy_vtable(Structure):
    pass


INoCopy_vtable._fields_ = [
    ("destruct", CFUNCTYPE(None, c_void_p)),
    ("destroy", CFUNCTYPE(None, c_void_p)),
]


class VHostMemory_vtable(Structure):
    pass


VHostMemory_vtable._fields_ = [
    ("unused", (c_void_p * 2)),
    ("data", CFUNCTYPE(c_void_p, c_void_p)),
    ("size", CFUNCTYPE(c_size_t, c_void_p)),
    ("type", CFUNCTYPE(c_int, c_void_p)),
]


class VEngineInspector_vtable(Structure):
    pass


VEngineInspector_vtable._fields_ = [
    ("unused", (c_void_p * 5)),
    ("getLayerInformation", CFUNCTYPE(c_char_p, c_void_p, c_int32, c_int)),
    ("getEngineInformation", CFUNCTYPE(c_char_p, c_void_p, c_int)),
]


class VLayer_vtable(Structure):
    pass


VLayer_vtable._fields_ = [
    ("unused", (c_void_p * 7)),
    ("getNbOutputs", CFUNCTYPE(c_int32, c_void_p)),
    ("getOutput", CFUNCTYPE(c_void_p, c_void_p, c_int32)),
]


class IParserError_vtable(Structure):
    pass


IParserError_vtable._fields_ = [
    ("unused", c_void_p),
    ("desc", CFUNCTYPE(c_char_p, c_void_p)),
    ("unused2", (c_void_p * 4)),
    ("nodeName", CFUNCTYPE(c_char_p, c_void_p)),
    ("nodeOperator", CFUNCTYPE(c_char_p, c_void_p)),
]


class IDebugListener_vtable(Structure):
    pass


IDebugListener_vtable._fields_ = [
    ("getAPILanguage", CFUNCTYPE(c_int, c_void_p)),
    ("getInterfaceInfo", CFUNCTYPE(InterfaceInfo, c_void_p)),
    ("destruct", CFUNCTYPE(None, c_void_p)),
    ("destroy", CFUNCTYPE(None, c_void_p)),
    ("processDebugTensor", CFUNCTYPE(c_bool, c_void_p, c_void_p, c_int, c_int, POINTER(Dims64), c_char_p, c_void_p)),
]

# The result type of each function, then its argument types.
PROTOTYPES: dict[str, list[Any]] = {
    "getInferLibVersion": [c_int32],
    "getInferLibMajorVersion": [c_int32],
    "getInferLibMinorVersion": [c_int32],
    "getInferLibPatchVersion": [c_int32],
    "getInferLibBuildVersion": [c_int32],
    "createInferRuntime_INTERNAL": [c_void_p, c_void_p, c_int32],
    "createInferBuilder_INTERNAL": [c_void_p, c_void_p, c_int32],
    "getNvOnnxParserVersion": [c_int],
    "createNvOnnxParser_INTERNAL": [c_void_p, c_void_p, c_void_p, c_int],
    "initLibNvInferPlugins": [c_bool, c_void_p, c_char_p],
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
