"""Between Python's strings and the library's string tensors, in bulk.

Many short strings are encoded or decoded as one text, with a NUL between each and the next. numpy
finds or inserts those. Few strings, long ones, and any that hold a NUL themselves go one by one.
"""

from __future__ import annotations

import contextlib
import ctypes
import struct
from ctypes import POINTER, byref, c_char, c_char_p, c_int64, c_size_t, c_void_p
from functools import partial
from itertools import compress, count, repeat
from math import prod
from operator import contains
from typing import Any

from devmem._core.handle import Handle
from devmem._tensor import strings
from devmem._tensor.view import TensorView
from devmem.dtypes import BYTES, array_type
from devmem.ort._native.api import Api, argument
from devmem.ort._native.types import ELEMENT_CODES, shape_query

_MANY, _SHORT = 64, 256


class Strings:
    """An input of strings, encoded. Raises DataTypeError unless all `items` are str or bytes."""

    __slots__ = ("_encoded", "shape")

    dtype = BYTES

    def __init__(self, items: list[Any], shape: tuple[int, ...]) -> None:
        self.shape = shape
        self._encoded: Any = _joined(items) or strings.encode(items)

    def framed(self) -> TensorView:
        parts = self._encoded
        return strings.frame(parts if type(parts) is list else parts.split(b"\0"), self.shape)

    def to_native(self, api: Api) -> Handle:
        """A native value with copies of the strings."""
        parts, rank, value = self._encoded, len(self.shape), Handle(api.ReleaseValue)
        layout = struct.pack(f"{rank}q", *self.shape), argument(rank), ELEMENT_CODES[BYTES]
        create = api.unchecked("CreateTensorAsOrtValue")
        api.check(create(argument(api.allocator), *layout, byref(value)))
        total, fill = prod(self.shape), api.unchecked("FillStringTensor")
        if type(parts) is not list:
            starts = _starts_in(parts, total)
            api.check(fill(value, byref(c_char.from_buffer(starts)), argument(total)))
            return value
        pointers = (c_char_p * total)()
        pointers[:] = parts
        api.check(fill(value, pointers, argument(total)))
        for index in compress(count(), map(contains, parts, repeat(0))):  # that stopped at a NUL
            place, part = c_void_p(), parts[index]
            api.GetResizedStringTensorElementBuffer(value, index, len(part), byref(place))
            ctypes.memmove(place, part, len(part))
        return value


class Reader:
    """Reads whichever string tensor `value` holds at the time."""

    def __init__(self, api: Api, value: Handle) -> None:
        self._api, self._value = api, value
        self._lengths, self._rank, self._size = POINTER(c_int64)(), c_size_t(), c_size_t()
        self._get_shape = shape_query(api, value, self._lengths, self._rank)
        self._get_size = partial(
            api.unchecked("GetStringTensorDataLength", keeps_gil=True), value, byref(self._size)
        )
        self._get_content = partial(api.unchecked("GetStringTensorContent", keeps_gil=True), value)

    def contents(self, total: int) -> tuple[bytearray, bytearray]:
        """The `total` strings end to end, and as `size_t`s the offset of each and of their end."""
        size, offsets = self._size, bytearray((total + 1) * _SIZE_T.size)
        self._api.check(self._get_size() if total else None)
        text = bytearray(size.value + 1 if total else 1)
        _SIZE_T.pack_into(offsets, total * _SIZE_T.size, len(text) - 1)
        if total:
            arguments = _pointer_to(text), size, _pointer_to(offsets), argument(total)
            self._api.check(self._get_content(*arguments))
        return text, offsets

    def take(self) -> Any:
        """An object array of str. It releases the value."""
        import numpy as np

        self._api.check(self._get_shape())
        shape = self._lengths[: self._rank.value]
        total = prod(shape)
        text, offsets = self.contents(total)
        self._api.ReleaseValue(self._value.disown())
        return np.fromiter(decode(text, offsets), object, total).reshape(shape)


_SIZE_T = struct.Struct("N")


def split(text: Any, offsets: bytearray) -> list[Any]:
    """The parts of `text` that lie between one of the `offsets` and the next."""
    bounds = memoryview(offsets).cast("P").tolist()
    return list(map(text.__getitem__, map(slice, bounds, bounds[1:])))


def decode(text: bytearray, offsets: bytearray) -> list[str]:
    """The strings in what `Reader.contents` gave."""
    total = len(offsets) // _SIZE_T.size - 1
    if _is_bulk(total, len(text)) and text.find(0) == len(text) - 1:
        import numpy as np

        is_text = np.ones(len(text) + total - 1, bool)
        is_text[np.frombuffer(offsets, np.intp)[1:] + np.arange(total)] = False
        joined = np.zeros(len(is_text), np.uint8)
        joined[is_text] = np.frombuffer(text, np.uint8)[:-1]
        with contextlib.suppress(UnicodeError):  # which is raised below, with its element
            return str(joined.data[:-1], "utf-8").split("\0")
    if text.isascii():
        return split(text.decode(), offsets)
    return strings.decode(split(bytes(text), offsets))


def _is_bulk(total: int, length: int) -> bool:
    return total >= _MANY and length < total * _SHORT and array_type() is not None


def _joined(items: list[Any]) -> bytes | None:
    """The strings with NULs between them, if they are many and short, and have no other NUL."""
    try:
        sample = items[:: len(items) // _MANY] if len(items) >= _MANY else ()
        if not _is_bulk(len(sample), sum(map(len, sample))):
            return None
        joined = b"\0".join(items) if type(items[0]) is bytes else "\0".join(items).encode()
    except (TypeError, UnicodeError):
        return None
    return joined if joined.count(0) == len(items) - 1 else None


def _starts_in(joined: bytes, total: int) -> Any:
    """An array of the address of each string in `joined`."""
    import numpy as np

    data, starts = np.frombuffer(joined, np.uint8), np.zeros(total, np.uintp)
    starts[1:] = np.flatnonzero(data == 0) + 1
    starts += np.uintp(data.ctypes.data)
    return starts


def _pointer_to(data: bytearray) -> object:
    return byref(c_char.from_buffer(data))
