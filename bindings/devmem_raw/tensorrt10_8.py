"""Generated from tensorrt10_8.h by tools/generate.py, with ctypesgen. Do not edit."""

from ctypes import CFUNCTYPE, Structure, c_bool, c_int32, c_void_p

from .tensorrt import Dims64
from .tensorrt import InterfaceInfo
from .tensorrt10 import VRuntime_vtable
from .tensorrt10 import VCudaEngine_vtable
from .tensorrt10 import VExecutionContext_vtable
from .tensorrt10 import VBuilder_vtable
from .tensorrt10 import VBuilderConfig_vtable
from .tensorrt10 import VOptimizationProfile_vtable
from .tensorrt10 import VTensor_vtable
from .tensorrt10 import IParser_vtable
from .tensorrt10 import ILogger_vtable
from .tensorrt10 import IOutputAllocator_vtable

TENSORRT_RELEASE = 1008
BuilderFlag_kFP16 = 0
NetworkDefinitionCreationFlag_kSTRONGLY_TYPED = 1


class VNetworkDefinition_vtable(Structure):
    pass


VNetworkDefinition_vtable._fields_ = [
    ("unused", (c_void_p * 12)),
    ("getNbLayers", CFUNCTYPE(c_int32, c_void_p)),
    ("getLayer", CFUNCTYPE(c_void_p, c_void_p, c_int32)),
    ("getNbInputs", CFUNCTYPE(c_int32, c_void_p)),
    ("getInput", CFUNCTYPE(c_void_p, c_void_p, c_int32)),
    ("unused2", (c_void_p * 53)),
    ("unused3", c_void_p),
    ("markDebug", CFUNCTYPE(c_bool, c_void_p, c_void_p)),
]
