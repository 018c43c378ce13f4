"""Generated from tensorrt11_enterprise.h by tools/generate.py, with ctypesgen. Do not edit."""

from ctypes import CFUNCTYPE, POINTER, Structure, c_bool, c_char_p, c_int, c_int32, c_uint64, c_void_p

from .tensorrt import Dims64
from .tensorrt import InterfaceInfo

class VNetworkDefinition_vtable(Structure):
    pass


VNetworkDefinition_vtable._fields_ = [
    ("unused", (c_void_p * 12)),
    ("getNbLayers", CFUNCTYPE(c_int32, c_void_p)),
    ("getLayer", CFUNCTYPE(c_void_p, c_void_p, c_int32)),
    ("getNbInputs", CFUNCTYPE(c_int32, c_void_p)),
    ("getInput", CFUNCTYPE(c_void_p, c_void_p, c_int32)),
    ("unused2", (c_void_p * 50)),
    ("markDebug", CFUNCTYPE(c_bool, c_void_p, c_void_p)),
    ("unused3", (c_void_p * 9)),
    ("markUnfusedTensorsAsDebugTensors", CFUNCTYPE(c_bool, c_void_p)),
]


class VTensor_vtable(Structure):
    pass


VTensor_vtable._fields_ = [
    ("unused", (c_void_p * 3)),
    ("getName", CFUNCTYPE(c_char_p, c_void_p)),
    ("unused2", c_void_p),
    ("getDimensions", CFUNCTYPE(Dims64, c_void_p)),
    ("unused3", (c_void_p * 9)),
    ("isShapeTensor", CFUNCTYPE(c_bool, c_void_p)),
]


class IOutputAllocator_vtable(Structure):
    pass


IOutputAllocator_vtable._fields_ = [
    ("getAPILanguage", CFUNCTYPE(c_int, c_void_p)),
    ("getInterfaceInfo", CFUNCTYPE(InterfaceInfo, c_void_p)),
    ("destruct", CFUNCTYPE(None, c_void_p)),
    ("destroy", CFUNCTYPE(None, c_void_p)),
    ("reallocateOutput", CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_void_p, c_uint64, c_uint64)),
    ("reallocateOutputAsync", CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_void_p, c_uint64, c_uint64, c_void_p)),
    ("notifyShape", CFUNCTYPE(None, c_void_p, c_char_p, POINTER(Dims64))),
]
