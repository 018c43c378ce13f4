"""Generated from tensorrt10_15.h by tools/generate.py, with ctypesgen. Do not edit."""

from ctypes import CFUNCTYPE, Structure, c_char_p, c_void_p

class VCudaEngine_vtable(Structure):
    pass


VCudaEngine_vtable._fields_ = [
    ("unused", (c_void_p * 58)),
    ("getAliasedInputTensor", CFUNCTYPE(c_char_p, c_void_p, c_char_p)),
]
