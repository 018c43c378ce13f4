"""Between Python's strings and the library's string tensors, in bulk.

Many short strings are encoded or decoded as one text, with a NUL between each and the next. numpy
finds or inserts those. Few strings, long ones, and any that hold a NUL themselves go one by one.
"""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from ctypes import POINTER, byref, c_char, c_char_p, c_int64, c_size_t, c_void_p, sizeof
from functools import partial
from itertools import compress, count, repeat
from math import prod
from operator import contains
from typing import TYPE_CHECKING, Any

from devmem._core import lazy
from devmem._core.handle import Handle
from devmem._tensor import python, strings
from devmem._tensor.view import TensorView
from devmem.dtypes import BYTES, array_type
from devmem.ort._native.api import Api, argument
from devmem.ort._native.types import ELEMENT_CODES, Port, shape_query

if TYPE_CHECKING:
    import numpy as np
else:
    np = lazy.module("numpy", globals())

_MANY, _SHORT = 64, 256
"""From this many strings, with a mean length below that, joining them repays calling numpy."""
_WORD, _PAGE = 64, 1000
"""Between these mean lengths, ASCII results are quicker to decode at once and then slice."""
_ROOM = 8 * 1024
"""The bytes that a slot keeps for a few strings."""


class Strings:
    """An input of strings, encoded. Raises DataTypeError unless all `items` are str or bytes."""

    __slots__ = ("_encoded", "shape")

    dtype = BYTES

    def __init__(self, items: list[Any], shape: tuple[int, ...]) -> None:
        self.shape = shape
        self._encoded: Any = _joined(items) or strings.encode(items)

    def framed(self) -> TensorView:
        parts = self._encoded
        return strings.frame(parts if type(parts) is list else parts[0].split(b"\0"), self.shape)

    def to_native(self, api: Api) -> Handle:
        """A native value with copies of the strings."""
        value = _new_tensor(api, self.shape)
        self.fill(api, value)
        return value

    def fill(self, api: Api, value: c_void_p) -> None:
        """Copies the strings into a native tensor of their shape."""
        parts, total = self._encoded, prod(self.shape)
        if type(parts) is not list:
            api.FillStringTensor(value, byref(c_char_p.from_buffer(parts[1])), total)
            return
        pointers = (c_char_p * total)()
        pointers[:] = parts
        api.FillStringTensor(value, pointers, total)
        for index in compress(count(), map(contains, parts, repeat(0))):  # that stopped at a NUL
            place, part = c_void_p(), parts[index]
            api.GetResizedStringTensorElementBuffer(value, index, len(part), byref(place))
            ctypes.memmove(place, part, len(part))


class Writer:
    """Puts a few strings at a time in an input's slot, by refilling one native value."""

    def __init__(self, api: Api, port: Port, pointer: c_void_p) -> None:
        self._api, self._port, self._pointer = api, port, pointer
        self._shape: Any = None

    def put(self, value: Any) -> bool:
        """Returns False unless `value` is an array or a list of a few plain, short `str`s."""
        try:
            if type(value) is list and len(value) < _MANY:
                shape, items, _ = python.flatten(value)
            elif type(value) is array_type() and 0 < value.size < _MANY:
                shape, items = value.shape, value.ravel().tolist()
            else:
                return False
            parts: list[Any] = list(map(str.encode, items)) if len(items) < _MANY else []
        except (TypeError, ValueError):
            return False
        if not parts or len(whole := b"".join(parts)) > _ROOM or 0 in whole:
            return False
        if shape != self._shape:
            if not self._port.fits(shape):
                return False
            self._value, self._pointers = _new_tensor(self._api, shape), (c_char_p * len(parts))()
            arguments = map(argument, (self._value, self._pointers, len(parts)))
            self._fill = partial(self._api.unchecked("FillStringTensor", True), *arguments)
            self._shape = shape
        self._pointers[:] = parts
        if status := self._fill():
            raise self._api.error(status)
        self._pointer.value = self._value.value
        return True


class Reader:
    """Reads whichever string tensor `value` holds at the time."""

    def __init__(self, api: Api, value: Handle) -> None:
        self._api, self._value, self._release = api, value, api.ReleaseValue
        self._lengths, self._rank, self._size = POINTER(c_int64)(), c_size_t(), c_size_t()
        self._get_shape = shape_query(api, value, self._lengths, self._rank)
        self._get_size = partial(
            api.unchecked("GetStringTensorDataLength", keeps_gil=True), value, byref(self._size)
        )
        self._get_content = partial(api.unchecked("GetStringTensorContent", keeps_gil=True), value)
        self._room_for_few = _room(_ROOM, _MANY)

    def take(self) -> Any:
        """An object array of str. It releases the value."""
        if status := self._get_shape():
            raise self._api.error(status)
        shape = self._lengths[: self._rank.value]
        texts = self.texts(prod(shape))
        old, self._value.value = self._value.value, None
        self._release(old)
        found = np.fromiter(texts, object, len(texts))
        return found if len(shape) == 1 else found.reshape(shape)

    def texts(self, total: int) -> list[str]:
        """The tensor's `total` strings, decoded."""
        data, bounds = self._contents(total)
        try:
            if total == 1:
                return [str(data, "utf-8")]
            is_short = _is_bulk(total, len(data))
            is_bulk = is_short and (len(data) < total * _WORD or np.asarray(data).max() > 127)
            if is_bulk and (found := _split_in_bulk(data, bounds)):
                return found
            if len(data) < total * _PAGE and len(whole := str(data, "utf-8")) == len(data):
                return list(_split(whole, bounds))  # it is ASCII, so the offsets hold for it
            return list(map(str, _split(data, bounds), repeat("utf-8")))
        except UnicodeError:
            return strings.decode(self.raw(total))  # which says which it is

    def raw(self, total: int) -> list[bytes]:
        return list(map(bytes, _split(*self._contents(total))))

    def _contents(self, total: int) -> tuple[memoryview, memoryview]:
        """The strings end to end, and the offset of each and of their end. Use them at once."""
        if total and (status := self._get_size()):
            raise self._api.error(status)
        size = self._size.value if total else 0
        is_few = total < _MANY and size <= _ROOM
        data, bounds, to_data, to_bounds = self._room_for_few if is_few else _room(size, total)
        if total and (status := self._get_content(to_data, self._size, to_bounds, c_size_t(total))):
            raise self._api.error(status)
        bounds[total] = size
        return data[:size], bounds[: total + 1]


def _new_tensor(api: Api, shape: tuple[int, ...]) -> Handle:
    layout = (c_int64 * len(shape))(*shape), len(shape), ELEMENT_CODES[BYTES]
    return api.new("Value", api.CreateTensorAsOrtValue, api.allocator, *layout)


def _room(size: int, total: int) -> tuple[Any, ...]:
    """Memory for `size` bytes and for `total` offsets and one more, and a pointer to each."""
    data, bounds = bytearray(size + 1), bytearray((total + 1) * sizeof(c_size_t))
    pointers = (byref(c_char.from_buffer(it)) for it in (data, bounds))
    return memoryview(data), memoryview(bounds).cast("P"), *pointers


def _split(data: Any, bounds: memoryview) -> Iterator[Any]:
    offsets = bounds.tolist()
    return map(data.__getitem__, map(slice, offsets, offsets[1:]))


def _split_in_bulk(data: memoryview, bounds: memoryview) -> list[str] | None:
    """The strings, decoded as one text. None if any holds a NUL."""
    total = len(bounds) - 1
    is_text = np.ones(len(data) + total - 1, bool)
    is_text[np.frombuffer(bounds, np.intp)[1:-1] + np.arange(total - 1)] = False
    joined = np.zeros(len(is_text), np.uint8)
    joined[is_text] = np.frombuffer(data, np.uint8)
    found = str(joined.data, "utf-8").split("\0")
    return found if len(found) == total else None


def _is_bulk(total: int, length: int) -> bool:
    return total >= _MANY and length < total * _SHORT and array_type() is not None


def _joined(items: list[Any]) -> tuple[bytes, Any] | None:
    """The strings with NULs between them, and an array of the address of each in that.

    None unless they are many and short, and hold no NUL themselves.
    """
    try:
        sample = items[:: len(items) // _MANY] if len(items) >= _MANY else ()
        if not _is_bulk(len(sample), sum(map(len, sample))):
            return None
        are_bytes = type(items[0]) is bytes and {*map(type, items)} == {bytes}
        joined = b"\0".join(items) if are_bytes else "\0".join(items).encode()
    except (TypeError, UnicodeError):
        return None
    data = np.frombuffer(joined, np.uint8)
    ends = np.flatnonzero(data == 0)
    if len(ends) != len(items) - 1:
        return None
    starts = np.zeros(len(items), np.uintp)
    starts[1:] = ends + 1
    starts += np.uintp(data.ctypes.data)
    return joined, starts
