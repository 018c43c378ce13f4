"""Takes the tensors that the library allocates as TensorViews, with few native calls."""

from __future__ import annotations

from ctypes import POINTER, byref, c_int, c_int64, c_size_t, c_void_p
from functools import partial
from math import prod
from typing import Any

from devmem._core.handle import Handle
from devmem._memory.allocation import Allocation
from devmem._tensor.view import TensorView, new_tuple
from devmem.dtypes import DataType
from devmem.ort._native.types import shape_query
from devmem.ort._values.places import Places


class Result(Handle):
    """A host tensor that the library allocated. `place` is its address and shape."""

    __slots__ = ("dtype", "place")

    dtype: DataType
    place: tuple[int, tuple[int, ...]]


class Reader:
    """Takes each host tensor of `dtype` that the library puts in `slot`."""

    def __init__(self, places: Places, slot: Handle, dtype: DataType) -> None:
        self._places, self._slot, self._dtype, api = places, slot, dtype, places.api
        self._release, self._keep = api.ReleaseValue, places.result_owner
        self._data, self._lengths, self._rank = c_void_p(), POINTER(c_int64)(), c_size_t()
        self._get_data = partial(api.unchecked("GetTensorMutableData"), slot, byref(self._data))
        self._get_shape = shape_query(api, slot, self._lengths, self._rank)

    def take(self) -> Any:
        dtype, slot, get_data, get_shape = self._dtype, self._slot, self._get_data, self._get_shape
        if status := get_data() or get_shape():
            return take_sparse(self._places, slot, dtype, status)
        address, shape = place = self._data.value or 0, tuple(self._lengths[: self._rank.value])
        result = Result(self._release, self._keep)
        result.place, result.dtype = place, dtype
        value, slot.value = slot.value, None
        result.value = value
        nbytes = (prod(shape) * dtype.bits + 7) // 8
        return new_tuple(
            TensorView, (Allocation(address, nbytes, result), 0, nbytes, shape, dtype, False)
        )


def take_sparse(places: Places, slot: Handle, dtype: Any, status: int) -> object:
    """An output that is a sparse weight is declared as dense. Otherwise, `status` is raised."""
    from devmem.ort._values import sparse

    api = places.api
    error, value = api.error(status), Handle(api.ReleaseValue, places.result_owner)
    value.value = slot.disown()
    if not (value.value and api.get(c_int, api.IsSparseTensor, value)):
        raise error
    return sparse.from_native(api, value, dtype)
