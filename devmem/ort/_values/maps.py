"""Makes dicts from maps, or from their scores. A classifier gives one for each row."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from ctypes import POINTER, byref, c_double, c_float, c_int64, c_size_t, c_void_p
from functools import partial
from itertools import repeat
from operator import setitem
from typing import Any, Callable

from devmem._core.handle import Handle
from devmem._tensor import elements
from devmem._tensor.view import TensorView
from devmem.dtypes import DataType
from devmem.ort._native.api import Api, argument
from devmem.ort._onnx.zipmaps import ZipMap
from devmem.ort._values import strings, tensors
from devmem.ort.signature import ValueType

_C_TYPES: dict[Any, Any] = {
    DataType.INT64: c_int64,
    DataType.FLOAT32: c_float,
    DataType.FLOAT64: c_double,
}


def arranged(results: list[Any], order: list[tuple[int, ZipMap | None]]) -> list[Any]:
    """The results at the positions in `order`. One that has a ZipMap there is made into maps."""
    return [results[at] if it is None else _from_scores(results[at], it) for at, it in order]


def _from_scores(scores: Any, zipmap: ZipMap) -> list[dict[Any, float]]:
    flat = elements.flat(scores) if type(scores) is TensorView else scores.ravel().tolist()
    width = len(zipmap.labels)
    if len(flat) <= width * width:  # with few rows, each is made in one step; else each column
        rows = []
        for start in range(0, len(flat), width):
            row = flat[start : start + width]
            rows.append(dict(zip(zipmap.labels, map(row.__getitem__, zipmap.columns))))
        return rows
    rows = list(map(dict.copy, repeat(dict.fromkeys(zipmap.labels, 0.0), len(flat) // width)))
    for label, column in zip(zipmap.labels, zipmap.columns):
        deque(map(setitem, rows, repeat(label), flat[column::width]), 0)
    return rows


def read_maps(api: Api, sequence: Handle, kind: ValueType) -> Iterator[dict[Any, Any]]:
    release, get = api.release_instantly, api.unchecked("GetValue", keeps_gil=True)
    row = Handle(release)
    read = map_reader(api, row, kind)
    whole, allocator, result = argument(sequence), argument(api.allocator), byref(row)
    for index in range(api.get(c_size_t, api.GetValueCount, sequence)):
        old, row.value = row.value, None
        release(old)
        status = get(whole, index, allocator, result)
        if status:
            raise api.error(status)
        yield read()


def map_reader(api: Api, value: Handle, kind: ValueType) -> Callable[[], dict[Any, Any]]:
    """A function that reads whichever map `value` then holds. It makes as few calls as it can."""
    assert kind.inner is not None
    release, get = api.release_instantly, api.unchecked("GetValue", keeps_gil=True)
    keys, values, allocator = Handle(release), Handle(release), argument(api.allocator)
    copy_keys = partial(get, value, 0, allocator, byref(keys))
    copy_values = partial(get, value, 1, allocator, byref(values))
    read_shape = tensors.shape_reader(api, keys)
    read_keys = _list_reader(api, keys, kind.dtype)
    read_values = _list_reader(api, values, kind.inner.dtype)

    def read() -> dict[Any, Any]:
        old, keys.value = keys.value, None
        release(old)
        old, values.value = values.value, None
        release(old)
        status = copy_keys() or copy_values()
        if status:
            raise api.error(status)
        (count,) = read_shape()
        return dict(zip(read_keys(count), read_values(count))) if count else {}

    return read


def _list_reader(api: Api, tensor: Handle, dtype: DataType | None) -> Callable[[int], list[Any]]:
    if dtype is DataType.BYTES:
        return strings.Reader(api, tensor).texts

    data = POINTER(_C_TYPES.get(dtype, c_void_p))()
    get_data = partial(api.unchecked("GetTensorMutableData"), tensor, byref(data))

    def read_numbers(count: int) -> list[Any]:
        status = get_data()
        if status:
            raise api.error(status)
        return data[:count]  # type: ignore[no-any-return]

    return read_numbers
