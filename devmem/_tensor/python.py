"""Python's own objects as tensors: numbers, strings, nested lists, and the buffer protocol.

The common types need no numpy.
"""

from __future__ import annotations

import array
import contextlib
import ctypes
import math
import struct
import sys
from collections import deque
from collections.abc import Sequence
from ctypes import c_int, c_void_p, py_object
from itertools import chain
from operator import attrgetter
from typing import Any

from devmem import ranges
from devmem._core.cpython import HAS_PYTHON_API, python_api
from devmem._memory import UNFINISHED
from devmem._tensor import arrays, strings
from devmem._tensor.view import TensorView
from devmem.dtypes import BYTES, INTEGER_KINDS, DataType, integer_limits
from devmem.errors import DataTypeError, RangeError

_ROWS, _ELEMENTS = {list, tuple, range, deque}, {bool, int, float, complex, str, bytes}
TYPES = (*_ROWS, int, float, complex, str)

_PLAIN: dict[str, set[type]] = {"bool": {bool}, "int": {int}, "uint": {int}, "float": {int, float}}
"""For each `kind`, the Python types that `struct` packs, or refuses as out of range."""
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

    A row may be any sequence, or anything that numpy takes as an array. Raises DataTypeError if
    converting would drop a fraction, or a number is out of range.
    """
    shape, items, types = flatten(value, keeps_arrays=dtype is not BYTES)
    if any(map(_is_array, types)):
        stacked = None if any(map(_is_row, types)) else _stack(items, types, shape, dtype)
        if stacked is not None:
            return stacked
        shape, items, types = flatten(value)
    dtype = dtype or _infer(types)
    if dtype is BYTES:
        return strings.frame(items, shape)
    if (packed := pack(items, types, dtype)) is not None:
        return TensorView.of_bytes(packed, shape, dtype)
    return _converted(items, types, shape, dtype)


def flatten(value: Any, keeps_arrays: bool = False) -> tuple[tuple[int, ...], list[Any], set[type]]:
    """The shape of a nested list, its elements in order, and the set of their types.

    With `keeps_arrays`, the first level that has an array counts as the elements.
    """
    shape: tuple[int, ...] = ()
    items = [value]
    for _ in range(2 * ranges.MAX_RANK + 2):  # an axis may take two turns
        if len(items) == 1 and type(items[0]) is list:  # the same as below, and quicker
            items = items[0][:]
            shape += (len(items),)
            continue
        types = {*map(type, items)}
        if types <= _ELEMENTS:
            break
        if not types <= _ROWS and any(map(_is_array, types)):
            if keeps_arrays:
                break
            items = list(map(_unwrapped, items))
            continue
        are_rows = {*map(_is_row, types)}
        if are_rows == {False}:
            break
        if False in are_rows or len(lengths := {*map(len, items)}) > 1:
            raise _ragged(len(shape))
        shape = ranges.shape_of((*shape, *lengths))
        items = list(chain.from_iterable(items))
    else:
        raise RangeError(f"the lists are nested more than {ranges.MAX_RANK} deep")
    if len(items) != math.prod(shape):  # another thread has changed a row, or one has lied
        raise _ragged(len(shape) - 1)
    return (shape if len(shape) <= ranges.MAX_RANK else ranges.shape_of(shape)), items, types


def pack(items: list[Any], types: set[type], dtype: DataType) -> bytes | None:
    """The bytes of what `flatten` gave, if that is numbers which need no converting."""
    if dtype in TYPECODES and types <= _PLAIN[dtype.kind]:
        try:
            return struct.pack(f"={len(items)}{TYPECODES[dtype]}", *items)
        except (OverflowError, struct.error):
            pass
    return None


def _is_array(cls: type) -> bool:
    """Whether numpy can take an instance in one step. That includes most of its own scalars."""
    is_pythons = issubclass(cls, (str, bytes, float))
    has_array = hasattr(cls, "__array__") and not is_pythons
    return has_array or issubclass(cls, (array.array, memoryview))


def _is_row(cls: type) -> bool:
    is_other = issubclass(cls, (str, bytes, bytearray, array.array, memoryview))
    return cls in _ROWS or (not is_other and issubclass(cls, Sequence))


def _ragged(axis: int) -> RangeError:
    return RangeError(f"the nested lists differ in length along axis {axis}")


def _unwrapped(value: Any) -> Any:
    """An array or a numpy scalar as Python's own values."""
    if not _is_array(type(value)):
        return value
    (found,) = arrays.as_arrays([value])
    arrays.wait_for_pending(found)
    return found.tolist()


def _stack(
    items: list[Any], types: set[type], outer: tuple[int, ...], dtype: DataType | None
) -> TensorView | None:
    """One tensor of arrays that fill the shape `outer`. None if numpy would change a value."""
    import numpy as np

    if len(types) == 1 and issubclass(next(iter(types)), (np.number, np.bool_)):
        return _stack([np.array(items).reshape(outer)], {np.ndarray}, (), dtype)
    rows = arrays.as_arrays(items)
    inner, *others = {*map(attrgetter("shape"), rows)}
    for other in others:
        same = next((it for it, (a, b) in enumerate(zip(inner, other)) if a != b), None)
        raise _ragged(len(outer) + (min(len(inner), len(other)) if same is None else same))
    given = {*map(attrgetter("dtype"), rows)}
    kinds = {it.kind for it in given}
    if kinds & {*"OSUT"} or (len(given) > 1 and any(it.isbuiltin > 1 for it in given)):
        return None
    wants_integers = dtype.kind in INTEGER_KINDS if dtype else kinds <= {*"biu"}
    if wants_integers and kinds & {*"iu"} and np.result_type(*given).kind not in "iu":
        return None  # a float does not hold every integer
    for it in given:
        DataType.of(it)  # which refuses dates and records
    for row in rows if UNFINISHED else ():
        arrays.wait_for_pending(row)
    stacked = np.array(rows)
    if dtype is not None and DataType.of(stacked.dtype) is not dtype:
        stacked = arrays.cast(stacked, dtype)
    return arrays.from_array(stacked)._replace(shape=ranges.shape_of((*outer, *inner)))


def _converted(
    items: list[Any], types: set[type], shape: tuple[int, ...], dtype: DataType
) -> TensorView:
    """A tensor of numbers of any of Python's types, Decimal and Fraction included."""
    from numbers import Number

    refused = {it for it in types if not issubclass(it, Number)}
    refused |= {it for it in types if issubclass(it, complex) and dtype.kind != "complex"}
    if refused:
        position, item = next(it for it in enumerate(items) if type(it[1]) in refused)
        raise DataTypeError(f"element {position} is {type(item).__name__}, not {dtype}")
    widest: Any = {"float": float, "complex": complex}.get(dtype.kind, int)
    try:
        numbers: Any = _integers(items, dtype) if widest is int else list(map(widest, items))
        # A Decimal that is past a float's range becomes infinite with no error.
        if any(numbers.count(it) > items.count(it) for it in (math.inf, -math.inf)):
            raise OverflowError
        if dtype in TYPECODES:
            packed = struct.pack(f"={len(numbers)}{TYPECODES[dtype]}", *numbers)
            return TensorView.of_bytes(packed, shape, dtype)
    except (ValueError, ArithmeticError) as error:
        if not isinstance(error, OverflowError):  # a Decimal that is a signalling NaN
            raise DataTypeError(f"an element does not convert to {dtype}: {error}") from None
        largest = max((it for it in items if it == it and abs(it) != math.inf), key=abs)
        shown = ranges.show(largest) if isinstance(largest, int) else largest
        raise DataTypeError(f"{shown} does not fit {dtype}") from None
    import numpy as np

    return arrays.from_array(arrays.cast(np.array(numbers, widest), dtype))._replace(shape=shape)


def _infer(types: set[type]) -> DataType:
    """The dtype for elements of these Python types."""
    if any(issubclass(cls, (str, bytes, bytearray)) for cls in types):
        return BYTES
    for cls in (bool, int):
        if types and all(issubclass(it, cls) for it in types):
            return DataType.of(cls)
    return DataType.of(complex if complex in types else float)


def _integers(items: list[Any], dtype: DataType) -> list[int]:
    """The elements as ints, if `dtype` holds each of them exactly."""
    low, high = integer_limits(dtype)
    with contextlib.suppress(ValueError, ArithmeticError):  # from a NaN
        in_range = low <= min(items, default=0) and max(items, default=0) <= high
        if in_range and (integers := list(map(int, items))) == items:
            return integers
    position, item = next(
        (at, it)
        for at, it in enumerate(items)
        if it != it or not low <= it <= high or it != int(it)
    )
    shown = ranges.show(item) if isinstance(item, int) else item
    raise DataTypeError(
        f"element {position} is {shown}, but {dtype} holds integers from {low} to {high}"
    )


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


# The types that the array and struct modules can pack, and so need no numpy.
TYPECODES = {_dtype(memoryview(array.array(code))): code for code in "BHIQbhiqfd"}
TYPECODES[DataType.BOOL] = "B"
