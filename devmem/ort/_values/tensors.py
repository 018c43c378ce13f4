"""Between tensors and the library's tensor values."""

from __future__ import annotations

import ctypes
import math
from ctypes import POINTER, byref, c_char, c_int, c_int64, c_size_t, c_void_p
from functools import partial
from typing import TYPE_CHECKING, Callable

from devmem import ranges
from devmem._core.handle import Handle
from devmem._memory.allocation import Allocation
from devmem._tensor import strings
from devmem._tensor.view import TensorView
from devmem.dtypes import DataType
from devmem.ort._native import types
from devmem.ort._native.api import Api, c_strings

if TYPE_CHECKING:
    from devmem.ort.memory_info import MemoryInfo

_POINTER_SIZE = ctypes.sizeof(c_void_p)


def to_native(api: Api, tensor: TensorView, place: MemoryInfo | None = None) -> Handle:
    """A value over the tensor's own memory, which it keeps alive. Strings are copied."""
    rank = len(tensor.shape)
    layout = (c_int64 * rank)(*tensor.shape), rank, types.ELEMENT_CODES[tensor.dtype]
    if tensor.dtype is DataType.BYTES:
        value = api.new("Value", api.CreateTensorAsOrtValue, api.allocator, *layout)
        _write_strings(api, value, strings.unframe(tensor))
        return value
    data = place or api.cpu_memory, tensor.address, tensor.nbytes
    return api.new("Value", api.CreateTensorWithDataAsOrtValue, *data, *layout, keep=tensor)


def slots(api: Api, values: ctypes.Array[c_void_p]) -> list[Handle]:
    """Handles that are the elements of `values`, and so own whatever the library puts there."""
    handles = [Handle.from_buffer(values, index * _POINTER_SIZE) for index in range(len(values))]
    for handle in handles:
        handle.__init__(api.ReleaseValue)  # type: ignore[misc]
    return handles


def shape_reader(api: Api, value: Handle) -> Callable[[], tuple[int, ...]]:
    """A function that gives the shape of whichever tensor `value` then holds."""
    if api.version < 24:
        describe = partial(api.new, "TensorTypeAndShapeInfo", api.GetTensorTypeAndShape, value)
        return lambda: types.dimensions(api, describe())
    lengths, rank = POINTER(c_int64)(), c_size_t()
    function = api.unchecked("GetTensorElementTypeAndShapeDataReference")
    get = partial(function, value, *map(byref, (c_int(), lengths, rank)))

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
    block = Allocation(address, ranges.byte_size(shape, dtype.bits), value)
    return TensorView.whole(block, shape, dtype).clone()


def read_strings(api: Api, value: Handle, shape: tuple[int, ...]) -> TensorView:
    count = math.prod(shape)
    return strings.frame(split(*string_reader(api, value)(count)) if count else [], shape)


def string_reader(api: Api, value: Handle) -> Callable[[int], tuple[bytes, list[int]]]:
    """A function from the number of strings in `value` to their joined bytes, and their starts."""
    size = c_size_t()
    get_size = partial(
        api.unchecked("GetStringTensorDataLength", keeps_gil=True), value, byref(size)
    )
    get_content = partial(api.unchecked("GetStringTensorContent", keeps_gil=True), value)

    def read(count: int) -> tuple[bytes, list[int]]:
        status = get_size()
        text, starts = (c_char * (size.value + 1))(), (c_size_t * count)()
        status = status or get_content(text, size, starts, c_size_t(count))
        if status:
            raise api.error(status)
        return text.raw[:-1], starts[:]

    return read


def split(joined: bytes, starts: list[int]) -> list[bytes]:
    return [joined[start:stop] for start, stop in zip(starts, [*starts[1:], len(joined)])]


def _write_strings(api: Api, value: Handle, items: list[bytes]) -> None:
    api.FillStringTensor(value, c_strings(items), len(items))
    for index, item in enumerate(items):
        if b"\0" in item:  # at which the call above stopped
            place = c_void_p()
            api.GetResizedStringTensorElementBuffer(value, index, len(item), byref(place))
            ctypes.memmove(place, item, len(item))
