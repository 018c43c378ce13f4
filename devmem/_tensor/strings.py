"""BYTES tensors, in Triton's framing: each string follows its length, a little-endian uint32."""

from __future__ import annotations

import math
import struct
from itertools import chain, count, repeat
from typing import Any

from devmem import ranges
from devmem._tensor.view import TensorView
from devmem.dtypes import DataType
from devmem.errors import DataTypeError, RangeError

_PREFIX = struct.Struct("<I")
_MAX_LENGTH = 2**32 - 1


def frame(items: list[Any], shape: tuple[int, ...]) -> TensorView:
    """A tensor of `items`, which are bytes, or str to be stored as UTF-8."""
    parts = encode(items)
    lengths = list(map(len, parts))
    ranges.bounded(max(lengths, default=0), 0, _MAX_LENGTH, "the length of a string")
    framed = b"".join(chain.from_iterable(zip(map(_PREFIX.pack, lengths), parts)))
    return TensorView.of_bytes(framed, shape, DataType.BYTES)


def unframe(tensor: TensorView) -> list[bytes]:
    """The strings of a BYTES tensor, in row-major order."""
    if tensor.dtype is not DataType.BYTES:
        raise DataTypeError(f"strings need dtype bytes, and this is {tensor.dtype}")
    data = tensor.read()
    items: list[bytes] = []
    stop = 0
    while stop + _PREFIX.size <= len(data):
        start = stop + _PREFIX.size
        stop = start + _PREFIX.unpack_from(data, stop)[0]
        items.append(data[start:stop])
    if stop != len(data):
        position = len(items) - (stop > len(data))
        raise RangeError(f"string element {position} runs past the end of {len(data)} bytes")
    if tensor.holds_strings and len(items) != math.prod(tensor.shape):
        raise RangeError(f"the bytes hold {len(items)} strings, but the shape is {tensor.shape}")
    return items


def encode(items: list[Any]) -> list[bytes]:
    """Each str in UTF-8, and bytes as they are. Raises a DataTypeError that says which is bad."""
    try:
        return list(map(str.encode, items))
    except (TypeError, UnicodeError):
        return items if {*map(type, items)} == {bytes} else list(map(_encode, items, count()))


def decode(items: list[bytes], encoding: str = "utf-8") -> list[str]:
    """Decodes each string, or raises a DataTypeError that says which one failed."""
    texts: list[str] = []
    try:
        texts.extend(map(bytes.decode, items, repeat(encoding)))
    except UnicodeError as error:
        raise DataTypeError(
            f"string element {len(texts)} is not {encoding} ({error}): "
            "Buffer.to_strings(encoding=None) gives the bytes"
        ) from None
    return texts


def _encode(item: object, position: int) -> bytes:
    if isinstance(item, (bytes, bytearray)):
        return bytes(item)
    if not isinstance(item, str):
        raise DataTypeError(f"element {position} is {type(item).__name__}, not str or bytes")
    try:
        return item.encode()
    except UnicodeError as error:
        raise DataTypeError(f"element {position} is not valid Unicode: {error}") from None
