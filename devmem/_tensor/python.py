"""Python's own objects as tensors: numbers, strings, nested lists, and the buffer protocol.

The common types need no numpy.
"""

from __future__ import annotations

import array
import ctypes
import math
import sys
from ctypes import c_int, c_void_p, py_object
from typing import Any

from devmem import ranges
from devmem._core.cpython import HAS_PYTHON_API, python_api
from devmem._memory.allocation import Allocation
from devmem._tensor import arrays, strings
from devmem._tensor.view import TensorView
from devmem.dtypes import INTEGER_KINDS, DataType, integer_limits
from devmem.errors import DataTypeError, RangeError

SEQUENCES = (list, tuple, range)
TYPES = (*SEQUENCES, int, float, complex, str)

_BUILTIN = {*TYPES, bool, bytes}
_PLAIN: dict[str, set[type]] = {"bool": {bool}, "int": {int}, "uint": {int}, "float": {int, float}}
"""For each `kind`, the Python types that the array module packs, or refuses as out of range."""
# The `kind` of each format code of the buffer protocol. The item size gives the rest.
_KINDS = {
    **dict.fromkeys("bhilqn", "int"),
    **dict.fromkeys("cBHILQN", "uint"),
    **dict.fromkeys("efd", "float"),
    **dict.fromkeys(("Zf", "Zd", "F", "D"), "complex"),
}
_FOREIGN_ORDER = (">", "!") if sys.byteorder == "little" else ("<",)

if HAS_PYTHON_API:
    _get_buffer = python_api("PyObject_GetBuffer", c_int, py_object, c_void_p, c_int)
    _release_buffer = python_api("PyBuffer_Release", None, c_void_p)
    # Room for a Py_buffer, which is in the stable ABI and starts with the address.
    _PyBuffer = c_void_p * 12


# Numbers, strings and nested lists


def from_list(value: Any, dtype: DataType | None = None) -> TensorView:
    """A tensor of the values in a nested list, or of one value. `dtype=None` infers the type.

    Raises DataTypeError if converting would drop a fraction, or a number is out of range.
    """
    return (dtype and _from_plain_list(value, dtype)) or _from_any_list(value, dtype)


def _from_plain_list(value: Any, dtype: DataType) -> TensorView | None:
    """The fast path, for regular lists of numbers that need no converting. Otherwise None."""
    shape: tuple[int, ...] = ()
    items = [value]
    while type(items[0]) is list:
        length = len(items[0])
        rows, items = items, []
        for row in rows:
            if type(row) is not list or len(row) != length:
                return None
            items += row
        shape += (length,)
        if not items or len(shape) > ranges.MAX_RANK:
            return None
    if dtype not in TYPECODES or not _PLAIN[dtype.kind].issuperset(map(type, items)):
        return None
    try:
        packed = _packed(items, dtype)
    except OverflowError:
        return None
    block = Allocation(packed.buffer_info()[0], len(items) * dtype.itemsize, packed)
    return TensorView.whole(block, shape, dtype, True)


def _packed(items: list[Any], dtype: DataType) -> array.array[Any]:
    """Raises OverflowError for a number that is out of range."""
    packed = array.array(TYPECODES[dtype], items)
    if packed.typecode == "f" and not math.isfinite(sum(packed)):  # a large one becomes infinite
        for given, stored in zip(items, packed):
            if math.isinf(stored) and not math.isinf(given):
                raise OverflowError
    return packed


def _from_any_list(value: Any, dtype: DataType | None) -> TensorView:
    shape, items, has_numpy = _flatten(value)
    types = set(map(type, items))
    has_text = any(issubclass(cls, (str, bytes)) for cls in types)
    if has_numpy and not has_text and (dtype is None or not items):
        import numpy as np  # which knows how dtypes combine, and the shape of an empty array

        stacked = np.asarray(value)
        if types != {int} or stacked.dtype.kind != "f":  # numpy mixes int64 and uint64 as floats
            return arrays.from_array(
                stacked if dtype is None else stacked.astype(dtype.numpy_dtype)
            )
    dtype = dtype or _infer(types)
    if dtype is DataType.BYTES:
        return strings.frame(items, shape)
    is_integer = dtype.kind in INTEGER_KINDS
    if is_integer:
        items = _integers(items, types, dtype)
    else:
        _check_numbers(items, types, dtype)
    try:
        if dtype in TYPECODES:
            return TensorView.of_bytes(_packed(items, dtype).tobytes(), shape, dtype)
        import numpy as np

        widest = np.int8 if is_integer else complex if dtype.kind == "complex" else float
        return arrays.from_array(arrays.cast(np.array(items, widest).reshape(shape), dtype))
    except OverflowError:
        largest = max((it for it in items if abs(it) < math.inf), key=abs)
        shown = ranges.show(largest) if isinstance(largest, int) else largest
        raise DataTypeError(f"{shown} does not fit {dtype}") from None


def _flatten(value: Any) -> tuple[tuple[int, ...], list[Any], bool]:
    """The shape, the leaves, and whether any numpy objects were among them."""
    shape: tuple[int, ...] = ()
    items = [value]
    has_numpy = False
    while True:
        types = set(map(type, items))
        if not types <= _BUILTIN:
            has_numpy = has_numpy or any(map(arrays.is_numpy, items))
            items = [_unwrapped(it) if arrays.is_numpy(it) else it for it in items]
            types = set(map(type, items))
        if not any(issubclass(cls, SEQUENCES) for cls in types):
            return shape, items, has_numpy
        lengths = {len(it) if isinstance(it, SEQUENCES) else None for it in items}
        if len(lengths) > 1:
            raise RangeError(f"the nested lists differ in length along axis {len(shape)}")
        shape = ranges.shape_of((*shape, *lengths))
        items = [leaf for row in items for leaf in row]


def _unwrapped(value: Any) -> Any:
    """An array or a numpy scalar as Python's own values."""
    if isinstance(value, (str, bytes)):  # `tolist` would drop the NULs at its end
        return value
    arrays.refuse_masked(value)
    return sys.modules["numpy"].asarray(value).tolist()


def _infer(types: set[type]) -> DataType:
    """The dtype for leaves of these Python types."""
    if any(issubclass(cls, (str, bytes, bytearray)) for cls in types):
        return DataType.BYTES
    for cls in (bool, int):
        if types and all(issubclass(it, cls) for it in types):
            return DataType.of(cls)
    return DataType.of(complex if complex in types else float)


def _integers(items: list[Any], types: set[type], dtype: DataType) -> list[Any]:
    """The leaves as ints, if `dtype` holds each of them exactly."""
    low, high = integer_limits(dtype)
    if types <= {int, bool} and low <= min(items, default=0) and max(items, default=0) <= high:
        return items
    _check_numbers(items, types, dtype)
    for position, item in enumerate(items):
        if not low <= item <= high or item != int(item):
            shown = ranges.show(item) if isinstance(item, int) else item
            raise DataTypeError(
                f"element {position} is {shown}, but {dtype} holds integers from {low} to {high}"
            )
    return [int(item) for item in items]


def _check_numbers(items: list[Any], types: set[type], dtype: DataType) -> None:
    allowed = (int, float, complex) if dtype.kind == "complex" else (int, float)
    if not all(issubclass(cls, allowed) for cls in types):
        position, item = next(it for it in enumerate(items) if not isinstance(it[1], allowed))
        raise DataTypeError(f"element {position} is {type(item).__name__}, not {dtype}")


# Objects with the buffer protocol


def is_raw(value: object) -> bool:
    """Whether `value` is plain bytes. An array of uint8, a number or a list is not."""
    if isinstance(value, (bytes, bytearray)):
        return True
    if isinstance(value, (array.array, *TYPES)) or hasattr(value, "dtype"):
        return False
    try:
        return memoryview(value).format.lstrip("@=<>!") in ("B", "c")  # type: ignore[arg-type]
    except TypeError:
        return False


def from_memoryview(view: memoryview, in_place: bool = False) -> TensorView:
    """A tensor over `view`, or over a copy if its layout cannot be shared and not `in_place`.

    Holding the view stops its owner from resizing or closing the memory.
    """
    dtype, shape = _dtype(view), view.shape or ()
    if view.itemsize > 1 and view.format.startswith(_FOREIGN_ORDER):
        import numpy as np

        return arrays.from_array(np.asarray(view), in_place)
    if view.c_contiguous or not view.nbytes:
        address = _address(view) if view.nbytes else 0
        if not address % dtype.alignment:
            return arrays.borrow(view, address, shape, dtype, view.readonly)
    if in_place:
        fault = "is not aligned for its dtype" if view.c_contiguous else "is not C-contiguous"
        raise arrays.not_in_place(f"the memory {fault}", "copy it with Buffer.from_array")
    arrays.wait_for_pending(view)
    return TensorView.of_bytes(view.tobytes(), shape, dtype)


def _dtype(view: memoryview) -> DataType:
    code = view.format.lstrip("@=<>!")
    if code == "?":
        return DataType.BOOL
    if code not in _KINDS:
        raise DataTypeError(f"buffer format {view.format!r} is not a supported data type")
    return DataType.of(f"{_KINDS[code]}{view.itemsize * 8}")


def _address(view: memoryview) -> int:
    if not view.readonly:
        return ctypes.addressof(ctypes.c_char.from_buffer(view))
    if not HAS_PYTHON_API:
        return int(view._pypy_raw_address())  # type: ignore[attr-defined]  # noqa: SLF001
    request = _PyBuffer()
    try:
        _get_buffer(view, request, 0)
        return request[0] or 0
    finally:
        _release_buffer(request)


# The types that the array module can pack, and so need no numpy.
TYPECODES = {_dtype(memoryview(array.array(code))): code for code in "BHIQbhiqfd"}
TYPECODES[DataType.BOOL] = "B"
