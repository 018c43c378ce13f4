"""Between tensors and the library's tensor values."""

from __future__ import annotations

import ctypes
import math
from ctypes import POINTER, byref, c_int, c_int64, c_size_t, c_void_p
from typing import TYPE_CHECKING

from devmem import strings
from devmem.dtypes import DataType
from devmem.handle import Handle
from devmem.ort import signature
from devmem.ort.api import Api, c_strings
from devmem.tensor import Tensor

if TYPE_CHECKING:
    from devmem.ort.memory_info import MemoryInfo

_POINTER_SIZE = ctypes.sizeof(c_void_p)


def to_native(api: Api, tensor: Tensor, place: MemoryInfo | None = None) -> Handle:
    """A value over the tensor's own memory, which it keeps alive. Strings are copied."""
    rank = len(tensor.shape)
    layout = (c_int64 * rank)(*tensor.shape), rank, signature.ELEMENT_CODES[tensor.dtype]
    if tensor.dtype is DataType.BYTES:
        value = api.new("Value", api.CreateTensorAsOrtValue, api.allocator, *layout)
        _write_strings(api, value, strings.unframe(tensor))
        return value
    data = place._pointer if place else api.cpu_memory, tensor.address, tensor.nbytes
    return api.new("Value", api.CreateTensorWithDataAsOrtValue, *data, *layout, keep=tensor)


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


def read_strings(api: Api, value: Handle, shape: tuple[int, ...]) -> Tensor:
    count = math.prod(shape)
    if not count:
        return strings.frame([], shape)
    nbytes = api.get(c_size_t, api.GetStringTensorDataLength, value)
    text, starts = ctypes.create_string_buffer(nbytes + 1), (c_size_t * count)()
    api.GetStringTensorContent(value, text, nbytes, starts, count)
    data = text.raw
    return strings.frame((data[a:b] for a, b in zip(starts, [*starts[1:], nbytes])), shape)


def _write_strings(api: Api, value: Handle, items: list[bytes]) -> None:
    api.FillStringTensor(value, c_strings(items), len(items))
    for index, item in enumerate(items):
        if b"\0" in item:  # at which the call above stopped
            place = c_void_p()
            api.GetResizedStringTensorElementBuffer(value, index, len(item), byref(place))
            ctypes.memmove(place, item, len(item))
