"""As much of the FlatBuffers format as LoRA adapters and a model's metadata need."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from typing import NamedTuple, Union

from devmem import ranges
from devmem.ort._onnx.wire import Data

_ALIGNMENT = 8


class Vector(NamedTuple):
    """A vector of numbers, or a string, to be written. `data` is its little-endian bytes."""

    length: int
    data: bytes


Field = Union[int, Vector, "Sequence[Sequence[Field]]"]
"""An int32, a vector of numbers, or a list of tables, each of which is a list of fields."""


class Table:
    """Reads the table that the offset at `pointer` leads to. A bad offset raises RangeError."""

    def __init__(self, data: Data, pointer: int = 0) -> None:
        self._data = data
        self._start = self._follow(pointer)
        self._vtable = self._start - self._number("i", self._start)

    def int32(self, field: int) -> int:
        position = self._position(field)
        return self._number("i", position) if position else 0

    def vector(self, field: int, itemsize: int = 1) -> tuple[int, int]:
        """Where the elements start and stop. A vector that is absent is empty."""
        position = self._position(field)
        if not position:
            return 0, 0
        start = self._follow(position)
        return ranges.extent(start + 4, self._number("I", start) * itemsize, len(self._data))

    def table(self, field: int) -> Table:
        return Table(self._data, self._position(field))

    def tables(self, field: int) -> list[Table]:
        return [Table(self._data, it) for it in range(*self.vector(field, 4), 4)]

    def strings(self, field: int) -> list[bytes]:
        starts = (self._follow(it) + 4 for it in range(*self.vector(field, 4), 4))
        return [bytes(self._data[it : it + self._number("I", it - 4)]) for it in starts]

    def _position(self, field: int) -> int:
        entry = 4 + 2 * field
        is_listed = entry < self._number("H", self._vtable)
        offset = self._number("H", self._vtable + entry) if is_listed else 0
        return offset and self._start + offset

    def _follow(self, pointer: int) -> int:
        return pointer + self._number("I", pointer)

    def _number(self, code: str, position: int) -> int:
        start, stop = ranges.extent(position, struct.calcsize(f"<{code}"), len(self._data))
        return int(struct.unpack(f"<{code}", self._data[start:stop])[0])


def write(identifier: bytes, root: Sequence[Field]) -> bytearray:
    """A whole file. Each object follows the one that points to it."""
    out = bytearray(4) + identifier
    _append_table(out, 0, root)
    return out


def _append_table(out: bytearray, pointer: int, fields: Sequence[Field]) -> None:
    out += bytes(len(out) % 2)
    vtable, size = len(out), 4 + 4 * len(fields)
    out += struct.pack(f"<{len(fields) + 2}H", 4 + 2 * len(fields), size, *range(4, size, 4))
    start = _begin(out, pointer)
    out += struct.pack("<i", start - vtable)
    out += b"".join(struct.pack("<i", it if isinstance(it, int) else 0) for it in fields)
    for place, field in zip(range(start + 4, start + size, 4), fields):
        if isinstance(field, Vector):
            _begin(out, place)
            out += struct.pack("<I", field.length) + field.data + b"\0"  # as a string needs
        elif not isinstance(field, int):
            first = _begin(out, place) + 4
            out += struct.pack("<I", len(field)) + bytes(4 * len(field))
            for index, table in enumerate(field):
                _append_table(out, first + 4 * index, table)


def _begin(out: bytearray, pointer: int) -> int:
    """Pads so that what follows a 4-byte header is aligned, and points `pointer` at the header."""
    out += bytes(-(len(out) + 4) % _ALIGNMENT)
    struct.pack_into("<I", out, pointer, len(out) - pointer)
    return len(out)
