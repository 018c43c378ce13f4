"""Where the weights of a model that the library has just saved lie in its data file.

The library aligns only those over 1 MiB. But a sum's last bits depend on its operand's alignment,
and 32-bit Arm faults on an unaligned float. So each is moved to where an allocator would put it.
"""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterator
from typing import Callable

from devmem.ort._load.cache.settings import NotCached
from devmem.ort._onnx.model_file import field, varint

_ALIGNMENT, _LARGEST_ALIGNMENT, _BLOCK = 64, 2**16, 2**20
# The fields of onnx.proto that lead from a model to the keys and values of its external data.
_INSIDE = {
    "model": {7: "graph"},
    "graph": {1: "node", 5: "tensor"},
    "node": {5: "attribute"},
    "attribute": {5: "tensor", 6: "graph", 11: "graph"},
    "tensor": {13: "entry"},
}
_PACKED = re.compile(rb"\|(\d+);(\d+)(?=;)")  # the offset and length of a weight's packed form


def check_and_align(model: str, weights: str) -> None:
    """Changes both files in place. Raises NotCached unless all of the data is in `weights`."""
    with open(model, "rb") as file:
        graph = file.read()
    entries: list[tuple[bytes, bytes]] = []

    def collect(key: bytes, value: bytes) -> bytes:
        entries.append((key, value))
        return value

    _edited(graph, "model", collect)
    if {it for key, it in entries if key == b"location"} - {os.path.basename(weights).encode()}:
        raise NotCached("it refers to data elsewhere")
    lengths = dict(sorted(_extents(entries)))
    # The library may not notice a full disk, and to read past the end of a mapping is a crash.
    if lengths and os.path.getsize(weights) < max(map(sum, lengths.items())):
        raise NotCached("its weights could not be written whole: is the disk full?")
    if not any(offset % _ALIGNMENT for offset in lengths):
        return
    moved = _spread(weights, lengths)

    def follow(key: bytes, value: bytes) -> bytes:
        if key.startswith(b"prepacked"):
            return _PACKED.sub(lambda it: b"|%d;%s" % (moved[int(it[1])], it[2]), value)
        return b"%d" % moved[int(value)] if key == b"offset" else value

    with open(model, "wb") as edited:
        edited.write(_edited(graph, "model", follow))


def _extents(entries: list[tuple[bytes, bytes]]) -> Iterator[tuple[int, int]]:
    """Each offset, with its length."""
    offsets, lengths = ([int(v) for k, v in entries if k == it] for it in (b"offset", b"length"))
    if len(offsets) != len(lengths):
        raise NotCached("it does not say where each weight ends")
    yield from zip(offsets, lengths)
    for key, value in entries:
        if key.startswith(b"prepacked"):
            yield from ((int(start), int(nbytes)) for start, nbytes in _PACKED.findall(value))


def _spread(weights: str, lengths: dict[int, int]) -> dict[int, int]:
    """Moves each extent up to an aligned offset, and returns those by the old ones."""
    moved, end = {}, 0
    for offset, nbytes in lengths.items():
        alignment = min(
            max(offset & -offset, _ALIGNMENT), _LARGEST_ALIGNMENT
        )  # no less than it had
        start = max(offset, end)
        moved[offset] = start + -start % alignment
        end = moved[offset] + nbytes
    with open(weights, "r+b") as file:
        for offset, nbytes in reversed(lengths.items()):
            for at in reversed(range(0, nbytes, _BLOCK) if moved[offset] != offset else ()):
                file.seek(offset + at)
                data = file.read(min(_BLOCK, nbytes - at))
                file.seek(moved[offset] + at)
                file.write(data)
    return moved


def _edited(message: bytes, kind: str, edit: Callable[[bytes, bytes], bytes]) -> bytes:
    """`message`, in which each value of external data is replaced by `edit(key, value)`."""
    if kind == "entry":
        parts = {number: content for number, content, _ in _fields(message)}
        key = parts.get(1, b"")
        return field(1, key) + field(2, edit(key, parts.get(2, b"")))
    if b"location" not in message:
        return message
    inside = _INSIDE[kind]
    return b"".join(
        field(number, _edited(content, inside[number], edit)) if number in inside else whole
        for number, content, whole in _fields(message)
    )


def _fields(message: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    """Each field's number, its content, and all of its bytes."""
    file = io.BytesIO(message)
    while (start := file.tell()) < len(message):
        try:
            number, wire_type = divmod(varint(file), 8)
            value = varint(file) if wire_type in (0, 2) else 0
        except EOFError:
            raise NotCached("it was cut short: is the disk full?") from None
        content = file.read({1: 8, 2: value, 5: 4}.get(wire_type, 0))
        yield number, content, message[start : file.tell()]
