"""Generated from tensorrt11_rtx.h by tools/generate.py, with ctypesgen. Do not edit."""

from ctypes import CFUNCTYPE, POINTER, Structure, c_bool, c_char_p, c_int, c_int32, c_size_t, c_uint64, c_void_p

from .tensorrt import Dims64
from .tensorrt import InterfaceInfo
from .tensorrt11 import VRuntime_vtable
from .tensorrt11 import VCudaEngine_vtable
from .tensorrt11 import VExecutionContext_vtable
from .tensorrt11 import VBuilder_vtable
from .tensorrt11 import VOptimizationProfile_vtable
from .tensorrt11 import IParser_vtable
from .tensorrt11 import ILogger_vtable

TENSORRT_RELEASE = 1100
TENSORRT_RTX = 105
DataType_kFP4 = 10
DataType_kE8M0 = 11
ComputeCapability_kCURRENT = 1
ComputeCapability_kSM86 = 86


class VBuilderConfig_vtable(Structure):
    pass


VBuilderConfig_vtable._fields_ = [
    ("unused", (c_void_p * 23)),
    ("addOptimizationProfile", CFUNCTYPE(c_int32, c_void_p, c_void_p)),
    ("unused3", c_void_p),
    ("setProfilingVerbosity", CFUNCTYPE(None, c_void_p, c_int)),
    ("unused4", (c_void_p * 6)),
    ("setMemoryPoolLimit", CFUNCTYPE(None, c_void_p, c_int, c_size_t)),
    ("unused5", (c_void_p * 3)),
    ("setBuilderOptimizationLevel", CFUNCTYPE(None, c_void_p, c_int32)),
    ("unused6", (c_void_p * 18)),
    ("setNbComputeCapabilities", CFUNCTYPE(c_bool, c_void_p, c_int32)),
    ("unused7", c_void_p),
    ("setComputeCapability", CFUNCTYPE(c_bool, c_void_p, c_int, c_int32)),
]


class VNetworkDefinition_vtable(Structure):
    pass


VNetworkDefinition_vtable._fields_ = [
    ("unused", (c_void_p * 12)),
    ("getNbLayers", CFUNCTYPE(c_int32, c_void_p)),
    ("getLayer", CFUNCTYPE(c_void_p, c_void_p, c_int32)),
    ("getNbInputs", CFUNCTYPE(c_int32, c_void_p)),
    ("getInput", CFUNCTYPE(c_void_p, c_void_p, c_int32)),
    ("unused2", (c_void_p * 48)),
    ("markDebug", CFUNCTYPE(c_bool, c_void_p, c_void_p)),
    ("unused4", (c_void_p * 9)),
    ("markUnfusedTensorsAsDebugTensors", CFUNCTYPE(c_bool, c_void_p)),
]


class VTensor_vtable(Structure):
    pass


VTensor_vtable._fields_ = [
    ("unused", (c_void_p * 3)),
    ("getName", CFUNCTYPE(c_char_p, c_void_p)),
    ("unused2", c_void_p),
    ("getDimensions", CFUNCTYPE(Dims64, c_void_p)),
    ("unused3", (c_void_p * 5)),
    ("isShapeTensor", CFUNCTYPE(c_bool, c_void_p)),
]


class IOutputAllocator_vtable(Structure):
    pass


IOutputAllocator_vtable._fields_ = [
    ("getAPILanguage", CFUNCTYPE(c_int, c_void_p)),
    ("getInterfaceInfo", CFUNCTYPE(InterfaceInfo, c_void_p)),
    ("destruct", CFUNCTYPE(None, c_void_p)),
    ("destroy", CFUNCTYPE(None, c_void_p)),
    ("reallocateOutputAsync", CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_void_p, c_uint64, c_uint64, c_void_p)),
    ("notifyShape", CFUNCTYPE(None, c_void_p, c_char_p, POINTER(Dims64))),
]
