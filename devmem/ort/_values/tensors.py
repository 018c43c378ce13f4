"""Between tensors and the library's tensor values."""

from __future__ import annotations

import math
from ctypes import POINTER, c_int, c_int64, c_size_t, c_void_p
from typing import TYPE_CHECKING, Callable

from devmem import ranges
from devmem._core.handle import Handle
from devmem._memory.allocation import Allocation
from devmem._tensor.strings import frame, unframe
from devmem._tensor.view import TensorView
from devmem.dtypes import DataType
from devmem.ort._native import types
from devmem.ort._native.api import Api
from devmem.ort._values import strings

if TYPE_CHECKING:
    from devmem.ort.memory_info import MemoryInfo


def to_native(api: Api, tensor: TensorView, place: MemoryInfo | None = None) -> Handle:
    """A value over the tensor's own memory, which it keeps alive. Strings are copied."""
    if tensor.dtype is DataType.BYTES:
        return strings.Strings(unframe(tensor), tensor.shape).to_native(api)
    rank = len(tensor.shape)
    layout = (c_int64 * rank)(*tensor.shape), rank, types.ELEMENT_CODES[tensor.dtype]
    data = place or api.cpu_memory, tensor.address, tensor.nbytes
    return api.new("Value", api.CreateTensorWithDataAsOrtValue, *data, *layout, keep=tensor)


def shape_reader(api: Api, value: Handle) -> Callable[[], tuple[int, ...]]:
    """A function that gives the shape of whichever tensor `value` then holds."""
    lengths, rank = POINTER(c_int64)(), c_size_t()
    get = types.shape_query(api, value, lengths, rank)

    def read() -> tuple[int, ...]:
        status = get()
        if status:
            raise api.error(status)
        return tuple(lengths[: rank.value])

    return read


def copy_of(api: Api, value: Handle) -> TensorView:
    """A copy of a host tensor of any type."""
    info = api.new("TensorTypeAndShapeInfo", api.GetTensorTypeAndShape, value)
    dtype = types.DTYPES[api.get(c_int, api.GetTensorElementType, info)]
    shape = types.dimensions(api, info)
    if dtype is DataType.BYTES:
        return read_strings(api, value, shape)
    address = api.get(c_void_p, api.GetTensorMutableData, value) or 0
    block = Allocation(address, ranges.bytes_for(shape, dtype.bits), value)
    return TensorView.whole(block, shape, dtype).clone()


def read_strings(api: Api, value: Handle, shape: tuple[int, ...]) -> TensorView:
    return frame(strings.Reader(api, value).raw(math.prod(shape)), shape)
