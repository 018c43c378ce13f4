"""Generated from tensorrt10_8.h by tools/generate.py, with ctypesgen. Do not edit."""

from ctypes import CFUNCTYPE, Structure, c_bool, c_void_p

class VNetworkDefinition_vtable(Structure):
    pass


VNetworkDefinition_vtable._fields_ = [
    ("unused", (c_void_p * 70)),
    ("markDebug", CFUNCTYPE(c_bool, c_void_p, c_void_p)),
]
