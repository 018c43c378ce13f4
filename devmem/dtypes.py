"""Element types and memory types, with their names and numbers in each runtime."""

from __future__ import annotations

import contextlib
import enum
import functools
import sys
from typing import TYPE_CHECKING, Any

from devmem.errors import DataTypeError

if TYPE_CHECKING:
    import numpy as np


class MemoryType(enum.Enum):
    """Where a buffer's bytes live.

    CPU is ordinary host memory. PINNED, GPU and MANAGED are CUDA's: page-locked host memory,
    device memory, and memory that migrates between the two. OPAQUE is another provider's device
    memory, which has checked copies but no address, partial views or DLPack.

    Attributes:
        host_accessible: Whether the host can read and write it in place.
        dlpack_code: Its `DLDeviceType`, or None.
        triton_code: Its `TRITONSERVER_MemoryType`, or None.
        triton_name: The name of that, or None.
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

    BYTES holds strings of any length. Four-bit and two-bit types are packed, low bits first.

    Attributes:
        kind: "bool", "int" (signed), "uint", "float", "complex" or "bytes".
        bits: The size of an element in bits, which is 8 for BYTES.
        itemsize: That size in bytes, rounded up.
        alignment: What an element's address must be a multiple of, in bytes.
        dlpack_code: Its type code in DLPack, or None if DLPack lacks it.
        onnx_code: Its number in ONNX.
        onnx_name: Its name in ONNX, such as "float".
        triton_code: Its number in Triton, or None.
        triton_name: Its name in Triton, such as "FP32", or None.
        tensorrt_code: Its number in TensorRT, or None.
    """

    # name, kind, bits, DLPack's code, ONNX's number and name, Triton's number and name, TensorRT's
    BOOL = "bool", "bool", 8, 6, 9, "bool", 1, "BOOL", 4
    UINT8 = "uint8", "uint", 8, 1, 2, "uint8", 2, "UINT8", 5
    UINT16 = "uint16", "uint", 16, 1, 4, "uint16", 3, "UINT16", None
    UINT32 = "uint32", "uint", 32, 1, 12, "uint32", 4, "UINT32", None
    UINT64 = "uint64", "uint", 64, 1, 13, "uint64", 5, "UINT64", None
    INT8 = "int8", "int", 8, 0, 3, "int8", 6, "INT8", 2
    INT16 = "int16", "int", 16, 0, 5, "int16", 7, "INT16", None
    INT32 = "int32", "int", 32, 0, 6, "int32", 8, "INT32", 3
    INT64 = "int64", "int", 64, 0, 7, "int64", 9, "INT64", 8
    FLOAT16 = "float16", "float", 16, 2, 10, "float16", 10, "FP16", 1
    BFLOAT16 = "bfloat16", "float", 16, 4, 16, "bfloat16", 14, "BF16", 7
    FLOAT32 = "float32", "float", 32, 2, 1, "float", 11, "FP32", 0
    FLOAT64 = "float64", "float", 64, 2, 11, "double", 12, "FP64", None
    BYTES = "bytes", "bytes", 8, None, 8, "string", 13, "BYTES", None
    COMPLEX64 = "complex64", "complex", 64, 5, 14, "complex64", None, None, None
    COMPLEX128 = "complex128", "complex", 128, 5, 15, "complex128", None, None, None
    FLOAT8_E4M3FN = "float8_e4m3fn", "float", 8, 10, 17, "float8e4m3fn", None, None, 6
    FLOAT8_E4M3FNUZ = "float8_e4m3fnuz", "float", 8, 11, 18, "float8e4m3fnuz", None, None, None
    FLOAT8_E5M2 = "float8_e5m2", "float", 8, 12, 19, "float8e5m2", None, None, None
    FLOAT8_E5M2FNUZ = "float8_e5m2fnuz", "float", 8, 13, 20, "float8e5m2fnuz", None, None, None
    FLOAT8_E8M0FNU = "float8_e8m0fnu", "float", 8, 14, 24, "float8e8m0", None, None, 11
    UINT4 = "uint4", "uint", 4, 1, 21, "uint4", None, None, None
    INT4 = "int4", "int", 4, 0, 22, "int4", None, None, 9
    FLOAT4_E2M1FN = "float4_e2m1fn", "float", 4, 17, 23, "float4e2m1", None, None, 10
    UINT2 = "uint2", "uint", 2, 1, 25, "uint2", None, None, None
    INT2 = "int2", "int", 2, 0, 26, "int2", None, None, None
    # Triton's spellings
    FP16 = FLOAT16
    BF16 = BFLOAT16
    FP32 = FLOAT32
    FP64 = FLOAT64

    _value_: str
    kind: str
    bits: int
    itemsize: int
    alignment: int
    dlpack_code: int | None
    onnx_code: int
    onnx_name: str
    triton_code: int | None
    triton_name: str | None
    tensorrt_code: int | None

    def __new__(cls, value: str, kind: str, bits: int, *codes: Any) -> DataType:
        member = object.__new__(cls)
        member._value_, member.kind, member.bits = value, kind, bits
        member.itemsize = (bits + 7) // 8
        member.alignment = member.itemsize // 2 if kind == "complex" else member.itemsize
        member.dlpack_code, member.onnx_code, member.onnx_name = codes[:3]
        member.triton_code, member.triton_name, member.tensorrt_code = codes[3:]
        return member

    __hash__ = object.__hash__  # Enum's is written in Python, and these are keys on hot paths

    def __str__(self) -> str:
        return self._value_

    def __repr__(self) -> str:
        return f"DataType.{self.name}"

    @classmethod
    def of(cls, dtype: Any) -> DataType:
        """Returns the DataType for `dtype`, which is a numpy, ml_dtypes or torch dtype, or a name.

        Names are numpy's ("float32"), Triton's ("FP32", "TYPE_FP32") or ONNX's ("tensor(float)").
        Python's bool, int, float, complex, str and bytes are accepted too. Raises DataTypeError
        for anything else, and for the ambiguous name "float".
        """
        try:
            found = _KNOWN.get(dtype)
        except TypeError:
            found = None
        return found or _look_up(dtype)

    @property
    @functools.cache
    def numpy_dtype(self) -> np.dtype[Any]:
        """numpy's dtype for this type, which is `object` for BYTES.

        Raises DataTypeError for a type that numpy lacks, unless ml_dtypes is installed.
        """
        import numpy as np

        if self is DataType.BYTES:
            return np.dtype(object)
        if is_numpys_own(self):
            return np.dtype(str(self))
        try:
            import ml_dtypes

            scalar_type: type[np.generic] = getattr(ml_dtypes, str(self))
            return np.dtype(scalar_type)
        except (ImportError, AttributeError):
            raise DataTypeError(f"numpy has no {self}: pip install --upgrade ml_dtypes") from None


# Looking a name up on an Enum class is slow before Python 3.12, so hot paths use these.
CPU, BYTES, data_type_of = MemoryType.CPU, DataType.BYTES, DataType.of

ON_HOST = (MemoryType.CPU, MemoryType.PINNED)
ON_GPU = (MemoryType.GPU, MemoryType.MANAGED)
INTEGER_KINDS = ("bool", "int", "uint")
BY_ONNX_CODE = {dtype.onnx_code: dtype for dtype in DataType}
BY_DLPACK_CODE = {(dtype.dlpack_code, dtype.bits): dtype for dtype in DataType}
BY_TENSORRT_CODE = {it.tensorrt_code: it for it in DataType if it.tensorrt_code is not None}

_KNOWN: dict[Any, DataType] = {
    **{it: it for it in DataType},
    bool: DataType.BOOL,
    int: DataType.INT64,
    float: DataType.FLOAT64,
    complex: DataType.COMPLEX128,
    **dict.fromkeys((str, bytes, "str", "string", "TYPE_STRING"), DataType.BYTES),
    **{name: it for it in DataType for name in (str(it), it.name, f"tensor({it.onnx_name})")},
    **{tag + it.triton_name: it for it in DataType if it.triton_name for tag in ("", "TYPE_")},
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
    if dtype.kind == "float":
        return dtype.bits >= 16 and dtype is not DataType.BFLOAT16
    return dtype.bits >= 8 and dtype.kind != "bytes"


def array_type() -> Any:
    """`ndarray`, or None if nothing has imported numpy yet."""
    return getattr(sys.modules.get("numpy"), "ndarray", None)


def array_dtype(dtype: DataType | None) -> np.dtype[Any] | None:
    """The dtype of arrays that are laid out as `dtype` is, or None if there can be none yet."""
    if dtype and dtype.bits >= 8 and dtype is not BYTES:
        with contextlib.suppress(DataTypeError):
            if sys.modules.get("numpy" if is_numpys_own(dtype) else "ml_dtypes"):
                return dtype.numpy_dtype
    return None


def integer_limits(dtype: DataType) -> tuple[int, int]:
    """The least and the greatest value of an integer type, or of BOOL."""
    low = -(2 ** (dtype.bits - 1)) if dtype.kind == "int" else 0
    return low, 1 if dtype is DataType.BOOL else low + 2**dtype.bits - 1


def lacks_infinity(dtype: DataType) -> bool:
    """Whether this is one of the floating-point types that have only finite values."""
    return dtype.kind == "float" and dtype.bits <= 8 and dtype is not DataType.FLOAT8_E5M2


def _look_up(dtype: Any) -> DataType:
    """The slow half of `DataType.of`, for a spelling that is not yet in `_KNOWN`."""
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
            found = _KNOWN[dtype] = _KNOWN[described.name]
            return found
    names = ", ".join(map(str, DataType))
    raise DataTypeError(f"{dtype!r} is not a supported data type; those are {names}")
