"""Reads the tensors that the library allocates, with as few native calls as there can be."""

from __future__ import annotations

from ctypes import byref, c_int, c_void_p
from functools import partial
from math import prod
from typing import Any

from devmem._core.cpython import HAS_PYTHON_API
from devmem._core.handle import Handle, handle_to_bytes
from devmem._core.process import after_fork
from devmem._memory.allocation import Allocation
from devmem._memory.heap import ANY_LENGTH
from devmem._tensor import arrays
from devmem._tensor.view import TensorView, new_tuple
from devmem.dtypes import DataType
from devmem.ort._native.api import Api
from devmem.ort._values import tensors
from devmem.ort._values.items import LARGEST_COPY

_anywhere = ANY_LENGTH.from_address
_MAX_SIZES = 512
_bases: dict[int, Any] = {}
forget_sizes = after_fork(_bases.clear)


class Result(Handle):
    """A host tensor that the library allocated. `place` is its address and shape."""

    __slots__ = ("dtype", "place")

    dtype: DataType
    place: tuple[int, tuple[int, ...]]


class Reader:
    """Takes each host tensor of `dtype` that the library puts in `slot`, and leaves that empty.

    Results hold `keep`.
    """

    def __init__(self, api: Api, slot: Handle, dtype: DataType, keep: object = None) -> None:
        self._api, self._slot, self._dtype, self._keep = api, slot, dtype, keep
        self._release = api.ReleaseValue
        self._data, self._read_shape = c_void_p(), tensors.shape_reader(api, slot)
        self._get_data = partial(api.unchecked("GetTensorMutableData"), slot, byref(self._data))

    def take_view(self) -> Any:
        status = self._get_data()
        if status:
            return self._take_sparse(status)
        address, shape = place = self._data.value or 0, self._read_shape()
        dtype, slot, result = self._dtype, self._slot, Result(self._release, self._keep)
        result.place, result.dtype = place, dtype
        value, slot.value = slot.value, None
        result.value = value
        nbytes = (prod(shape) * dtype.bits + 7) // 8
        return new_tuple(
            TensorView, (Allocation(address, nbytes, result), 0, nbytes, shape, dtype, False)
        )

    def for_arrays(self) -> Reader:
        """Readies `take_array`. Raises DataTypeError if numpy lacks the dtype."""
        import numpy as np

        self._ndarray: Any = np.ndarray
        self._numpy_dtype, self._itemsize = self._dtype.numpy_dtype, self._dtype.itemsize
        return self

    def take_array(self) -> Any:
        """A small tensor is copied, and a large one shares the library's memory."""
        status = self._get_data()
        if status:
            return self._take_sparse(status)
        address, shape, slot = self._data.value or 0, self._read_shape(), self._slot
        nbytes = prod(shape) * self._itemsize
        if nbytes <= LARGEST_COPY:
            array = self._ndarray(shape, self._numpy_dtype, _anywhere(address or 1)).copy()
            value, slot.value = slot.value, None
            self._release(value)
            return array
        base_at = None if self._keep else _bases.get(nbytes) or _learn_size(nbytes, self._release)
        if base_at is None:
            return arrays.array_at(address, shape, self._numpy_dtype, self.take_view())
        base = base_at(address)
        base.result_shape, base.result_dtype = shape, self._numpy_dtype
        value, slot.value = slot.value, None
        base.value = value
        return self._ndarray(shape, self._numpy_dtype, base)

    def _take_sparse(self, status: int) -> object:
        """An output that is a sparse weight is declared as dense. Otherwise, `status` is raised."""
        from devmem.ort._values import sparse

        api = self._api
        error, value = api.error(status), Handle(self._release, self._keep)
        value.value = self._slot.disown()
        if not (value.value and api.get(c_int, api.IsSparseTensor, value)):
            raise error
        return sparse.from_native(api, value, self._dtype)


def _learn_size(nbytes: int, release: Any) -> Any:
    """A factory for the object that owns a result of `nbytes` bytes, as its array's base, or None.

    The class for a size is slow to make, so that waits until the size has come twice.
    """
    if len(_bases) >= _MAX_SIZES:
        _bases.clear()
    found = None
    if nbytes in _bases and HAS_PYTHON_API:  # PyPy's arrays do not hold their base
        found = handle_to_bytes(nbytes, release, "result_shape", "result_dtype").from_address
    _bases[nbytes] = found
    return found
