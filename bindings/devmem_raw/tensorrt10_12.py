"""Generated from tensorrt10_12.h by tools/generate.py, with ctypesgen. Do not edit."""

from ctypes import CFUNCTYPE, POINTER, Structure, c_bool, c_char_p, c_int32, c_int64, c_void_p

from .tensorrt import Dims64
from .tensorrt import InterfaceInfo
from .tensorrt10 import VRuntime_vtable
from .tensorrt10_11 import VCudaEngine_vtable
from .tensorrt10 import VBuilder_vtable
from .tensorrt10 import VBuilderConfig_vtable
from .tensorrt10_11 import VOptimizationProfile_vtable
from .tensorrt10 import VTensor_vtable
from .tensorrt10 import IParser_vtable
from .tensorrt10 import ILogger_vtable
from .tensorrt10 import IOutputAllocator_vtable

TENSORRT_RELEASE = 1012
BuilderFlag_kFP16 = 0
NetworkDefinitionCreationFlag_kSTRONGLY_TYPED = 1


class VExecutionContext_vtable(Structure):
    pass


VExecutionContext_vtable._fields_ = [
    ("unused", (c_void_p * 17)),
    ("setOptimizationProfileAsync", CFUNCTYPE(c_bool, c_void_p, c_int32, c_void_p)),
    ("unused2", (c_void_p * 3)),
    ("setInputShape", CFUNCTYPE(c_bool, c_void_p, c_char_p, POINTER(Dims64))),
    ("getTensorShape", CFUNCTYPE(Dims64, c_void_p, c_char_p)),
    ("unused3", c_void_p),
    ("setTensorAddress", CFUNCTYPE(c_bool, c_void_p, c_char_p, c_void_p)),
    ("unused4", (c_void_p * 3)),
    ("inferShapes", CFUNCTYPE(c_int32, c_void_p, c_int32, POINTER(c_char_p))),
    ("unused4b", (c_void_p * 3)),
    ("setOutputAllocator", CFUNCTYPE(c_bool, c_void_p, c_char_p, c_void_p)),
    ("unused5", c_void_p),
    ("getMaxOutputSize", CFUNCTYPE(c_int64, c_void_p, c_char_p)),
    ("unused6", (c_void_p * 2)),
    ("enqueueV3", CFUNCTYPE(c_bool, c_void_p, c_void_p)),
    ("unused7", (c_void_p * 5)),
    ("setDebugListener", CFUNCTYPE(c_bool, c_void_p, c_void_p)),
    ("unused8", c_void_p),
    ("setTensorDebugState", CFUNCTYPE(c_bool, c_void_p, c_char_p, c_bool)),
    ("getDebugState", CFUNCTYPE(c_bool, c_void_p, c_char_p)),
    ("setAllTensorsDebugState", CFUNCTYPE(c_bool, c_void_p, c_bool)),
    ("unused9", (c_void_p * 3)),
    ("setUnfusedTensorsDebugState", CFUNCTYPE(c_bool, c_void_p, c_bool)),
    ("getUnfusedTensorsDebugState", CFUNCTYPE(c_bool, c_void_p)),
]


class VNetworkDefinition_vtable(Structure):
    pass


VNetworkDefinition_vtable._fields_ = [
    ("unused", (c_void_p * 12)),
    ("getNbLayers", CFUNCTYPE(c_int32, c_void_p)),
    ("getLayer", CFUNCTYPE(c_void_p, c_void_p, c_int32)),
    ("getNbInputs", CFUNCTYPE(c_int32, c_void_p)),
    ("getInput", CFUNCTYPE(c_void_p, c_void_p, c_int32)),
    ("unused2", (c_void_p * 53)),
    ("markDebug", CFUNCTYPE(c_bool, c_void_p, c_void_p)),
    ("unused4", (c_void_p * 9)),
    ("markUnfusedTensorsAsDebugTensors", CFUNCTYPE(c_bool, c_void_p)),
]
