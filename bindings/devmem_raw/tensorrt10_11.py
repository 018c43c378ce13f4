"""Generated from tensorrt10_11.h by tools/generate.py, with ctypesgen. Do not edit."""

from ctypes import CFUNCTYPE, POINTER, Structure, c_bool, c_char_p, c_int, c_int32, c_int64, c_void_p

class VCudaEngine_vtable(Structure):
    pass


VCudaEngine_vtable._fields_ = [
    ("unused", (c_void_p * 54)),
    ("getProfileTensorValuesV2", CFUNCTYPE(POINTER(c_int64), c_void_p, c_char_p, c_int32, c_int)),
]


class VOptimizationProfile_vtable(Structure):
    pass


VOptimizationProfile_vtable._fields_ = [
    ("unused", (c_void_p * 10)),
    ("setShapeValuesV2", CFUNCTYPE(c_bool, c_void_p, c_char_p, c_int, POINTER(c_int64), c_int32)),
]
