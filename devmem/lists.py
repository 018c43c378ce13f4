"""Python numbers, strings and nested lists of them, as tensors. Common types need no numpy."""

from __future__ import annotations

import array
from typing import Any

from devmem import arrays, ranges, strings
from devmem.dtypes import DataType
from devmem.errors import DataTypeError, RangeError
from devmem.tensor import Tensor

SEQUENCES = (list, tuple, range)
TYPES = (*SEQUENCES, int, float, complex, str)

_FAMILIAR = {*TYPES, bool, bytes}
_TYPECODES = {
    DataType.BOOL: "B",
    DataType.UINT8: "B",
    DataType.UINT16: "H",
    DataType.UINT32: "I",
    DataType.UINT64: "Q",
    DataType.INT8: "b",
    DataType.INT16: "h",
    DataType.INT32: "i",
    DataType.INT64: "q",
    DataType.FLOAT32: "f",
    DataType.FLOAT64: "d",
}


def from_list(value: Any, dtype: DataType | None = None) -> Tensor:
    """Converts, unless that would drop a fraction or overflow an integer."""
    shape, items, has_numpy = _flatten(value)
    kinds = set(map(type, items))
    if has_numpy and not kinds & {str, bytes} and (dtype is None or not items):
        import numpy as np  # which knows how dtypes combine, and the shape of an empty array

        stacked = np.asarray(value)
        return arrays.from_array(stacked if dtype is None else stacked.astype(dtype.numpy_dtype))
    dtype = dtype or _infer(kinds)
    if dtype is DataType.BYTES:
        return strings.frame(items, shape)
    is_integer = "int" in str(dtype) or dtype is DataType.BOOL
    if is_integer:
        items = _integers(items, kinds, dtype)
    else:
        _check_numbers(items, kinds, dtype)
    try:
        if dtype in _TYPECODES:
            return Tensor.of_bytes(array.array(_TYPECODES[dtype], items).tobytes(), shape, dtype)
        import numpy as np

        widest = np.int8 if is_integer else complex if "complex" in str(dtype) else float
        return arrays.from_array(arrays.cast(np.array(items, widest).reshape(shape), dtype))
    except OverflowError:
        raise DataTypeError(f"an integer is too large for {dtype}") from None


def _flatten(value: Any) -> tuple[tuple[int, ...], list[Any], bool]:
    """The shape, the leaves, and whether any numpy objects were among them."""
    shape: tuple[int, ...] = ()
    items = [value]
    has_numpy = False
    while True:
        kinds = set(map(type, items))
        if not kinds <= _FAMILIAR:
            has_numpy = has_numpy or any(map(arrays.is_numpy, items))
            items = [it.tolist() if arrays.is_numpy(it) else it for it in items]
            kinds = set(map(type, items))
        if not any(issubclass(kind, SEQUENCES) for kind in kinds):
            return shape, items, has_numpy
        lengths = {len(it) if isinstance(it, SEQUENCES) else None for it in items}
        if len(lengths) > 1:
            raise RangeError(f"the nested lists differ in length along axis {len(shape)}")
        shape = ranges.shape_of((*shape, *lengths))
        items = [leaf for row in items for leaf in row]


def _infer(kinds: set[type]) -> DataType:
    if any(issubclass(kind, (str, bytes, bytearray)) for kind in kinds):
        return DataType.BYTES
    for kind in (bool, int):
        if kinds and all(issubclass(it, kind) for it in kinds):
            return DataType.of(kind)
    return DataType.of(complex if complex in kinds else float)


def _integers(items: list[Any], kinds: set[type], dtype: DataType) -> list[Any]:
    signed = str(dtype).startswith("int")
    low = -(2 ** (dtype.bits - 1)) if signed else 0
    high = 1 if dtype is DataType.BOOL else low + 2**dtype.bits - 1
    if kinds <= {int, bool} and low <= min(items, default=0) and max(items, default=0) <= high:
        return items
    _check_numbers(items, kinds, dtype)
    for position, item in enumerate(items):
        if not low <= item <= high or item != int(item):
            shown = ranges.show(item) if isinstance(item, int) else item
            raise DataTypeError(
                f"element {position} is {shown}, but {dtype} holds integers from {low} to {high}"
            )
    return [int(item) for item in items]


def _check_numbers(items: list[Any], kinds: set[type], dtype: DataType) -> None:
    allowed = (int, float, complex) if "complex" in str(dtype) else (int, float)
    if not all(issubclass(kind, allowed) for kind in kinds):
        position, item = next(it for it in enumerate(items) if not isinstance(it[1], allowed))
        raise DataTypeError(f"element {position} is {type(item).__name__}, not {dtype}")
