"""Between tensors and the library's `OrtValue`s."""

from __future__ import annotations

import ctypes
import math
from ctypes import POINTER, byref, c_int, c_int64, c_size_t, c_void_p
from typing import Any

from devmem import arrays, ranges, strings
from devmem.dtypes import DataType
from devmem.handle import Handle
from devmem.mr.allocation import Allocation
from devmem.ort import signature
from devmem.ort.api import Api, c_strings
from devmem.tensor import Tensor

LARGEST_COPY = 64 * 1024
"""Up to this many bytes, copying a tensor is about as quick as sharing it."""

_POINTER_SIZE = ctypes.sizeof(c_void_p)


def from_tensor(api: Api, tensor: Tensor) -> Handle:
    """A value over the tensor's own memory, which it keeps alive. Strings are copied."""
    rank = len(tensor.shape)
    layout = (c_int64 * rank)(*tensor.shape), rank, tensor.dtype.onnx_code
    if tensor.dtype is DataType.BYTES:
        value = api.new("Value", api.CreateTensorAsOrtValue, api.allocator, *layout)
        _write_strings(api, value, strings.unframe(tensor))
        return value
    data = api.cpu_memory, tensor.address, tensor.nbytes
    return api.new("Value", api.CreateTensorWithDataAsOrtValue, *data, *layout, keep=tensor)


def to_tensor(api: Api, value: Handle, dtype: DataType) -> Tensor:
    """A tensor over a host value's own memory, which it keeps alive. Strings are copied."""
    shape = shape_of(api, value)
    if dtype is DataType.BYTES:
        return strings.frame(_read_strings(api, value, math.prod(shape)), shape)
    address = api.get(c_void_p, api.GetTensorMutableData, value) or 0
    return Tensor.whole(
        Allocation(address, ranges.byte_size(shape, dtype.bits), value), shape, dtype
    )


def as_array(tensor: Tensor) -> Any:
    """A result as an array. A small one is copied, so as not to pin the session's arena."""
    if tensor.nbytes > LARGEST_COPY and arrays.can_share(tensor):
        return arrays.share(tensor)
    return arrays.copy_out(tensor)


def slot(api: Api, values: ctypes.Array[c_void_p], index: int) -> Handle:
    """A handle that is `values[index]` itself, and so owns whatever the library puts there."""
    handle = Handle.from_buffer(values, index * _POINTER_SIZE)
    handle.__init__(api.ReleaseValue)  # type: ignore[misc]
    return handle


def shape_of(api: Api, value: Handle) -> tuple[int, ...]:
    if api.version >= 24:
        lengths, rank = POINTER(c_int64)(), c_size_t()
        api.GetTensorElementTypeAndShapeDataReference(value, c_int(), lengths, rank)
        return tuple(lengths[: rank.value])
    info = api.new("TensorTypeAndShapeInfo", api.GetTensorTypeAndShape, value)
    return signature.dimensions(api, info)


def _write_strings(api: Api, value: Handle, items: list[bytes]) -> None:
    api.FillStringTensor(value, c_strings(items), len(items))
    for index, item in enumerate(items):
        if b"\0" in item:  # at which the call above stopped
            place = c_void_p()
            api.GetResizedStringTensorElementBuffer(value, index, len(item), byref(place))
            ctypes.memmove(place, item, len(item))


def _read_strings(api: Api, value: Handle, count: int) -> list[bytes]:
    if not count:
        return []
    nbytes = api.get(c_size_t, api.GetStringTensorDataLength, value)
    text, starts = ctypes.create_string_buffer(nbytes + 1), (c_size_t * count)()
    api.GetStringTensorContent(value, text, nbytes, starts, count)
    data = text.raw
    return [data[start:stop] for start, stop in zip(starts, [*starts[1:], nbytes])]
