"""Element types and memory types, with their names and numbers in each runtime."""

from __future__ import annotations

import contextlib
import enum
import sys
from typing import TYPE_CHECKING, Any

from devmem.errors import DataTypeError

if TYPE_CHECKING:
    import numpy as np


class MemoryType(enum.Enum):
    """Where a buffer's bytes live. PINNED, GPU and MANAGED are CUDA's.

    OPAQUE is another provider's device memory, which has checked copies and no address.
    """

    # name, the host can touch it, DLDeviceType, TRITONSERVER_MemoryType and its name
    CPU = "cpu", True, 1, 0, "CPU"
    PINNED = "pinned", True, 3, 1, "CPU_PINNED"
    GPU = "gpu", False, 2, 2, "GPU"
    MANAGED = "managed", True, 13, 2, "GPU"
    OPAQUE = "opaque", False, None, None, None
    CPU_PINNED = PINNED  # Triton's spelling

    host_accessible: bool
    dlpack_code: int | None
    triton_code: int | None
    triton_name: str | None

    def __new__(cls, value: str, *facts: Any) -> MemoryType:
        member = object.__new__(cls)
        member._value_ = value
        member.host_accessible, member.dlpack_code, member.triton_code, member.triton_name = facts
        return member

    def __repr__(self) -> str:
        return f"MemoryType.{self.name}"


class DataType(enum.Enum):
    """The type of a buffer's elements. `str()` gives numpy's name for it.

    BYTES holds strings of any length, and has an `itemsize` of 1. Four-bit and two-bit types
    are packed, low bits first, and also have an `itemsize` of 1. A name or code is None where
    that runtime lacks the type.
    """

    # name, bits, DLDataTypeCode, ONNX's number and name, Triton's number and name
    BOOL = "bool", 8, 6, 9, "bool", 1, "BOOL"
    UINT8 = "uint8", 8, 1, 2, "uint8", 2, "UINT8"
    UINT16 = "uint16", 16, 1, 4, "uint16", 3, "UINT16"
    UINT32 = "uint32", 32, 1, 12, "uint32", 4, "UINT32"
    UINT64 = "uint64", 64, 1, 13, "uint64", 5, "UINT64"
    INT8 = "int8", 8, 0, 3, "int8", 6, "INT8"
    INT16 = "int16", 16, 0, 5, "int16", 7, "INT16"
    INT32 = "int32", 32, 0, 6, "int32", 8, "INT32"
    INT64 = "int64", 64, 0, 7, "int64", 9, "INT64"
    FLOAT16 = "float16", 16, 2, 10, "float16", 10, "FP16"
    BFLOAT16 = "bfloat16", 16, 4, 16, "bfloat16", 14, "BF16"
    FLOAT32 = "float32", 32, 2, 1, "float", 11, "FP32"
    FLOAT64 = "float64", 64, 2, 11, "double", 12, "FP64"
    BYTES = "bytes", 8, None, 8, "string", 13, "BYTES"
    COMPLEX64 = "complex64", 64, 5, 14, "complex64", None, None
    COMPLEX128 = "complex128", 128, 5, 15, "complex128", None, None
    FLOAT8_E4M3FN = "float8_e4m3fn", 8, 10, 17, "float8e4m3fn", None, None
    FLOAT8_E4M3FNUZ = "float8_e4m3fnuz", 8, 11, 18, "float8e4m3fnuz", None, None
    FLOAT8_E5M2 = "float8_e5m2", 8, 12, 19, "float8e5m2", None, None
    FLOAT8_E5M2FNUZ = "float8_e5m2fnuz", 8, 13, 20, "float8e5m2fnuz", None, None
    FLOAT8_E8M0FNU = "float8_e8m0fnu", 8, 14, 24, "float8e8m0", None, None
    UINT4 = "uint4", 4, 1, 21, "uint4", None, None
    INT4 = "int4", 4, 0, 22, "int4", None, None
    FLOAT4_E2M1FN = "float4_e2m1fn", 4, 17, 23, "float4e2m1", None, None
    UINT2 = "uint2", 2, 1, 25, "uint2", None, None
    INT2 = "int2", 2, 0, 26, "int2", None, None
    # Triton's spellings
    FP16 = FLOAT16
    BF16 = BFLOAT16
    FP32 = FLOAT32
    FP64 = FLOAT64

    _value_: str
    bits: int
    itemsize: int
    alignment: int
    dlpack_code: int | None
    onnx_code: int
    onnx_name: str
    triton_code: int | None
    triton_name: str | None

    def __new__(cls, value: str, bits: int, *codes: Any) -> DataType:
        member = object.__new__(cls)
        member._value_, member.bits = value, bits
        member.itemsize = (bits + 7) // 8
        member.alignment = member.itemsize // 2 if "complex" in value else member.itemsize
        member.dlpack_code, member.onnx_code, member.onnx_name = codes[:3]
        member.triton_code, member.triton_name = codes[3:]
        return member

    __hash__ = object.__hash__  # Enum's is written in Python, and these are keys on hot paths

    def __str__(self) -> str:
        return self._value_

    def __repr__(self) -> str:
        return f"DataType.{self.name}"

    @classmethod
    def of(cls, dtype: Any) -> DataType:
        """The DataType for a numpy, ml_dtypes or torch dtype, or for a name.

        Names are numpy's ("float32"), Triton's ("FP32", "TYPE_FP32") or ONNX's ("tensor(float)").
        Raises DataTypeError for anything else.
        """
        if isinstance(dtype, DataType):
            return dtype
        try:
            found = _KNOWN.get(dtype)
        except TypeError:
            found = None
        return found or _look_up(dtype)

    @property
    def numpy_dtype(self) -> np.dtype[Any]:
        """numpy's dtype, which is `object` for BYTES. Some types need the ml_dtypes package."""
        if self not in _NUMPY:
            _NUMPY[self] = _make_numpy_dtype(self)
        return _NUMPY[self]


BY_ONNX_CODE = {dtype.onnx_code: dtype for dtype in DataType}
BY_DLPACK_CODE = {(dtype.dlpack_code, dtype.bits): dtype for dtype in DataType}
BY_TENSORRT_CODE = {
    0: DataType.FLOAT32,
    1: DataType.FLOAT16,
    2: DataType.INT8,
    3: DataType.INT32,
    4: DataType.BOOL,
    5: DataType.UINT8,
    6: DataType.FLOAT8_E4M3FN,
    7: DataType.BFLOAT16,
    8: DataType.INT64,
    9: DataType.INT4,
    10: DataType.FLOAT4_E2M1FN,
    11: DataType.FLOAT8_E8M0FNU,
}

_NUMPY: dict[DataType, np.dtype[Any]] = {}
_KNOWN: dict[Any, DataType] = {
    bool: DataType.BOOL,
    int: DataType.INT64,
    float: DataType.FLOAT64,
    complex: DataType.COMPLEX128,
    **dict.fromkeys((str, bytes, "str", "string", "TYPE_STRING"), DataType.BYTES),
    **{str(dtype): dtype for dtype in DataType},
    **{dtype.name: dtype for dtype in DataType},
    **{f"tensor({dtype.onnx_name})": dtype for dtype in DataType},
    **{dtype.triton_name: dtype for dtype in DataType if dtype.triton_name},
    **{f"TYPE_{dtype.triton_name}": dtype for dtype in DataType if dtype.triton_name},
}


def stored_as(dtype: Any) -> DataType:
    """`DataType.of`, for a dtype that describes existing bytes and so cannot be byte-swapped."""
    foreign_order = ">" if sys.byteorder == "little" else "<"
    if str(dtype).startswith(foreign_order):
        raise DataTypeError(
            f"buffers hold native byte order, not {dtype}: "
            "convert with Buffer.from_array(numpy.frombuffer(data, dtype))"
        )
    return DataType.of(dtype)


def is_numpys_own(dtype: DataType) -> bool:
    """Whether numpy alone has this type, and lays it out as a Buffer does."""
    return dtype.bits >= 8 and not str(dtype).startswith(("bfloat", "float8", "bytes"))


def _look_up(dtype: Any) -> DataType:
    if isinstance(dtype, str) and dtype == "float":
        raise DataTypeError('"float" has 64 bits in numpy and 32 in ONNX: say which')
    if type(dtype).__module__ == "torch":
        return DataType.of(str(dtype).removeprefix("torch."))
    import numpy as np

    # np.dtype() would also take None, for float64, and any class at all, for object.
    is_scalar_type = dtype is object or (isinstance(dtype, type) and issubclass(dtype, np.generic))
    if is_scalar_type or isinstance(dtype, (str, np.dtype)):
        with contextlib.suppress(TypeError, ValueError, SyntaxError, KeyError):
            described = np.dtype(dtype)
            if described.kind in "OSUT":
                return DataType.BYTES
            found = _KNOWN[described] = _KNOWN[described.name]
            return found
    names = ", ".join(map(str, DataType))
    raise DataTypeError(f"{dtype!r} is not a supported data type; those are {names}")


def _make_numpy_dtype(dtype: DataType) -> np.dtype[Any]:
    import numpy as np

    if dtype is DataType.BYTES:
        return np.dtype(object)
    if is_numpys_own(dtype):
        return np.dtype(str(dtype))
    try:
        import ml_dtypes

        scalar_type: type[np.generic] = getattr(ml_dtypes, str(dtype))
        return np.dtype(scalar_type)
    except (ImportError, AttributeError):
        raise DataTypeError(f"numpy has no {dtype}: pip install --upgrade ml_dtypes") from None
