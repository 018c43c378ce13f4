"""Between numpy arrays and tensors. numpy is imported when an array is first involved."""

from __future__ import annotations

import ctypes
import math
import sys
from typing import TYPE_CHECKING, Any

from devmem import strings, views
from devmem.dtypes import DataType
from devmem.errors import AccessError, DataTypeError
from devmem.handle import HAS_PYTHON_API
from devmem.tensor import Tensor

if TYPE_CHECKING:
    from numpy.typing import NDArray

_SMALL = 256


def is_numpy(value: object) -> bool:
    """Whether `value` is an array or a numpy scalar."""
    np = sys.modules.get("numpy")  # which another thread may be part way through importing
    return isinstance(value, (getattr(np, "ndarray", ()), getattr(np, "generic", ())))


def array_type() -> Any:
    """`ndarray`, or None if nothing has imported numpy yet."""
    return getattr(sys.modules.get("numpy"), "ndarray", None)


def from_array(value: Any, in_place: bool = False) -> Tensor:
    """Shares the array's memory where it can. Otherwise copies, or refuses if `in_place`."""
    import numpy as np

    if in_place and not isinstance(value, np.ndarray):
        raise not_in_place("a numpy scalar has no memory to share", "use an array")
    array = np.asarray(value)
    dtype = DataType.of(array.dtype)
    if dtype is DataType.BYTES or dtype.bits < 8:
        if in_place:
            raise not_in_place(f"numpy lays out {dtype} in its own way", "use Buffer.from_array")
        if dtype is DataType.BYTES:
            return strings.frame(array.ravel().tolist(), array.shape)
        return Tensor.of_bytes(_pack(array, dtype.bits), array.shape, dtype)
    flags = array.flags
    if not (flags.c_contiguous and flags.aligned and array.dtype.isnative):
        if in_place:
            raise not_in_place(_layout_fault(array), "copy it with Buffer.from_array")
        views.settle(array)
        array = array.astype(dtype.numpy_dtype, order="C")
        flags = array.flags
    return views.borrow(array, address_of(array), array.shape, dtype, not flags.writeable)


def not_in_place(fault: str, remedy: str) -> AccessError:
    return AccessError(f"this cannot be used in place, because {fault}: {remedy}")


def can_share(tensor: Tensor) -> bool:
    return tensor.dtype.bits >= 8 and not tensor.holds_strings


def share(tensor: Tensor) -> NDArray[Any]:
    """An array over the tensor's own memory."""
    tensor.touch(writes=not tensor.readonly)
    if not can_share(tensor):
        raise DataTypeError(f"numpy lays out {tensor.dtype} in its own way: to_numpy() copies it")
    dtype = DataType.UINT8 if tensor.dtype is DataType.BYTES else tensor.dtype
    if 0 < tensor.nbytes <= _SMALL and not tensor.readonly and HAS_PYTHON_API:
        return views.small_array(tensor, dtype.numpy_dtype)
    return views.array_at(
        tensor.address, tensor.shape, dtype.numpy_dtype, tensor.allocation, tensor.readonly
    )


def copy_out(tensor: Tensor) -> NDArray[Any]:
    """An array that owns a copy."""
    import numpy as np

    if tensor.holds_strings:
        return np.array(strings.decode(strings.unframe(tensor)), object).reshape(tensor.shape)
    if tensor.dtype.bits < 8:
        return _unpack(tensor)
    dtype = DataType.UINT8 if tensor.dtype is DataType.BYTES else tensor.dtype
    array = np.empty(tensor.shape, dtype.numpy_dtype)
    from_array(array).copy_from(tensor)
    return array


def cast(array: NDArray[Any], dtype: DataType) -> NDArray[Any]:
    """Converts values. Floats may round, as far as infinity; nothing else may change."""
    import numpy as np

    given = DataType.of(array.dtype)
    if DataType.BYTES in (given, dtype) or (
        "complex" in str(given) and "complex" not in str(dtype)
    ):
        raise DataTypeError(f"{given} does not convert to {dtype}")
    if given.numpy_dtype.isbuiltin != 1:  # ml_dtypes' types do not all convert to one another
        array = array.astype(np.float32)
    with np.errstate(all="ignore"):
        converted = array.astype(dtype.numpy_dtype)
        if "int" in str(dtype) or dtype is DataType.BOOL:
            exact = converted.astype(np.int8) if dtype.bits < 8 else converted
            changed = (exact.astype(array.dtype) != array) | ((exact < 0) != (array < 0))
            if array.dtype.kind == "f":  # some processors saturate, and the limit then rounds back
                changed |= array >= np.float64(2 ** (dtype.bits - ("uint" not in str(dtype))))
        elif "fn" in str(dtype):  # with no infinity, an overflow would turn to NaN or be clipped
            import ml_dtypes

            largest = float(ml_dtypes.finfo(converted.dtype).max)  # type: ignore[no-untyped-call]
            changed = np.abs(array.astype(np.float64)) > largest
            changed |= np.isnan(array) != np.isnan(converted)
        else:
            return converted
    if changed.any():
        raise DataTypeError(f"{array[changed].flat[0]} does not fit {dtype}")
    return converted


def address_of(array: NDArray[Any]) -> int:
    try:
        return ctypes.addressof(ctypes.c_char.from_buffer(array))  # type: ignore[arg-type]
    except (TypeError, ValueError):  # read-only, empty, or a dtype of ml_dtypes
        return int(array.__array_interface__["data"][0])


def _layout_fault(array: NDArray[Any]) -> str:
    if not array.flags.c_contiguous:
        return f"the array is not C-contiguous (shape {array.shape}, strides {array.strides})"
    if not array.dtype.isnative:
        return f"the array is not in native byte order ({array.dtype.str})"
    return "the array is not aligned for its dtype"


def _pack(array: NDArray[Any], bits: int) -> bytes:
    import numpy as np

    each = np.unpackbits(array.ravel().view("u1")[:, None], axis=1, count=bits, bitorder="little")
    return bytes(np.packbits(each, bitorder="little").data)


def _unpack(tensor: Tensor) -> NDArray[Any]:
    import numpy as np

    bits, packed = tensor.dtype.bits, np.frombuffer(tensor.read(), np.uint8)
    each = np.unpackbits(packed, count=math.prod(tensor.shape) * bits, bitorder="little")
    elements = np.packbits(each.reshape(-1, bits), axis=1, bitorder="little")
    return elements.view(tensor.dtype.numpy_dtype).reshape(tensor.shape)
