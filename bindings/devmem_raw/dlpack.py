"""Generated from dlpack.h by tools/generate.py, with ctypesgen. Do not edit."""

from ctypes import CFUNCTYPE, POINTER, Structure, c_int, c_int32, c_int64, c_uint16, c_uint32, c_uint64, c_uint8, c_void_p

DLPACK_MAJOR_VERSION = 1
DLPACK_FLAG_BITMASK_READ_ONLY = 1
DLPACK_FLAG_BITMASK_IS_COPIED = 2
DLPACK_FLAG_BITMASK_IS_SUBBYTE_TYPE_PADDED = 4
kDLCPU = 1
kDLCUDA = 2
kDLCUDAHost = 3
kDLCUDAManaged = 13
DLDeviceType = c_int
kDLInt = 0
kDLUInt = 1
kDLFloat = 2
kDLBfloat = 4
kDLComplex = 5
kDLBool = 6
kDLFloat8_e4m3fn = 10
kDLFloat8_e4m3fnuz = 11
kDLFloat8_e5m2 = 12
kDLFloat8_e5m2fnuz = 13
kDLFloat8_e8m0fnu = 14
kDLFloat4_e2m1fn = 17
DLDataTypeCode = c_int


class DLPackVersion(Structure):
    pass


DLPackVersion._fields_ = [
    ("major", c_uint32),
    ("minor", c_uint32),
]


class DLDevice(Structure):
    pass


DLDevice._fields_ = [
    ("device_type", c_int),
    ("device_id", c_int32),
]


class DLDataType(Structure):
    pass


DLDataType._fields_ = [
    ("code", c_uint8),
    ("bits", c_uint8),
    ("lanes", c_uint16),
]


class DLTensor(Structure):
    pass


DLTensor._fields_ = [
    ("data", c_void_p),
    ("device", DLDevice),
    ("ndim", c_int32),
    ("dtype", DLDataType),
    ("shape", POINTER(c_int64)),
    ("strides", POINTER(c_int64)),
    ("byte_offset", c_uint64),
]


class DLManagedTensor(Structure):
    pass


DLManagedTensor._fields_ = [
    ("dl_tensor", DLTensor),
    ("manager_ctx", c_void_p),
    ("deleter", CFUNCTYPE(None, POINTER(DLManagedTensor))),
]


class DLManagedTensorVersioned(Structure):
    pass


DLManagedTensorVersioned._fields_ = [
    ("version", DLPackVersion),
    ("manager_ctx", c_void_p),
    ("deleter", CFUNCTYPE(None, POINTER(DLManagedTensorVersioned))),
    ("flags", c_uint64),
    ("dl_tensor", DLTensor),
]
