"""Generated from tensorrt10_12.h by tools/generate.py, with ctypesgen. Do not edit."""

from ctypes import CFUNCTYPE, Structure, c_bool, c_void_p

class VExecutionContext_vtable(Structure):
    pass


VExecutionContext_vtable._fields_ = [
    ("unused", (c_void_p * 51)),
    ("setUnfusedTensorsDebugState", CFUNCTYPE(c_bool, c_void_p, c_bool)),
    ("getUnfusedTensorsDebugState", CFUNCTYPE(c_bool, c_void_p)),
]


class VNetworkDefinition_vtable(Structure):
    pass


VNetworkDefinition_vtable._fields_ = [
    ("unused", (c_void_p * 79)),
    ("markUnfusedTensorsAsDebugTensors", CFUNCTYPE(c_bool, c_void_p)),
]
