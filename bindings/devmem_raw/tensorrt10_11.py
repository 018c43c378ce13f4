"""Generated from tensorrt10_11.h by tools/generate.py, with ctypesgen. Do not edit."""

from ctypes import CFUNCTYPE, POINTER, Structure, c_bool, c_char_p, c_int, c_int32, c_int64, c_void_p

from .tensorrt import Dims64
from .tensorrt import InterfaceInfo
from .tensorrt10 import VRuntime_vtable
from .tensorrt10 import VExecutionContext_vtable
from .tensorrt10 import VBuilder_vtable
from .tensorrt10 import VBuilderConfig_vtable
from .tensorrt10 import VNetworkDefinition_vtable
from .tensorrt10 import VTensor_vtable
from .tensorrt10 import IParser_vtable
from .tensorrt10 import ILogger_vtable
from .tensorrt10 import IOutputAllocator_vtable

TENSORRT_RELEASE = 1011
BuilderFlag_kFP16 = 0
NetworkDefinitionCreationFlag_kSTRONGLY_TYPED = 1


class VCudaEngine_vtable(Structure):
    pass


VCudaEngine_vtable._fields_ = [
    ("unused", (c_void_p * 3)),
    ("getNbLayers", CFUNCTYPE(c_int32, c_void_p)),
    ("serialize", CFUNCTYPE(c_void_p, c_void_p)),
    ("createExecutionContext", CFUNCTYPE(c_void_p, c_void_p, c_int)),
    ("unused2", (c_void_p * 3)),
    ("getName", CFUNCTYPE(c_char_p, c_void_p)),
    ("getNbOptimizationProfiles", CFUNCTYPE(c_int32, c_void_p)),
    ("getProfileTensorValues", CFUNCTYPE(POINTER(c_int32), c_void_p, c_char_p, c_int32, c_int)),
    ("unused3", (c_void_p * 6)),
    ("createEngineInspector", CFUNCTYPE(c_void_p, c_void_p)),
    ("getTensorShape", CFUNCTYPE(Dims64, c_void_p, c_char_p)),
    ("getTensorDataType", CFUNCTYPE(c_int, c_void_p, c_char_p)),
    ("getTensorLocation", CFUNCTYPE(c_int, c_void_p, c_char_p)),
    ("isShapeInferenceIO", CFUNCTYPE(c_bool, c_void_p, c_char_p)),
    ("getTensorIOMode", CFUNCTYPE(c_int, c_void_p, c_char_p)),
    ("unused4", (c_void_p * 5)),
    ("getProfileShape", CFUNCTYPE(Dims64, c_void_p, c_char_p, c_int32, c_int)),
    ("getNbIOTensors", CFUNCTYPE(c_int32, c_void_p)),
    ("getIOTensorName", CFUNCTYPE(c_char_p, c_void_p, c_int32)),
    ("unused5", (c_void_p * 4)),
    ("getTensorFormatV2", CFUNCTYPE(c_int, c_void_p, c_char_p, c_int32)),
    ("unused6", (c_void_p * 10)),
    ("isDebugTensor", CFUNCTYPE(c_bool, c_void_p, c_char_p)),
    ("unused7", (c_void_p * 6)),
    ("getProfileTensorValuesV2", CFUNCTYPE(POINTER(c_int64), c_void_p, c_char_p, c_int32, c_int)),
]


class VOptimizationProfile_vtable(Structure):
    pass


VOptimizationProfile_vtable._fields_ = [
    ("unused", (c_void_p * 2)),
    ("setDimensions", CFUNCTYPE(c_bool, c_void_p, c_char_p, c_int, POINTER(Dims64))),
    ("unused2", c_void_p),
    ("setShapeValues", CFUNCTYPE(c_bool, c_void_p, c_char_p, c_int, POINTER(c_int32), c_int32)),
    ("unused3", (c_void_p * 5)),
    ("setShapeValuesV2", CFUNCTYPE(c_bool, c_void_p, c_char_p, c_int, POINTER(c_int64), c_int32)),
]
