"""Aligns the weights in the data file of a model that the library has just saved.

The library aligns only those over 1 MiB. But a sum's last bits depend on its operand's alignment,
and 32-bit Arm faults on an unaligned float. So each is moved to where an allocator would put it.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import Callable

from devmem.ort._load.cache.settings import NotCached
from devmem.ort._onnx import wire

_ALIGNMENT, _LARGEST_ALIGNMENT, _BLOCK = 64, 2**16, 2**20
# The fields of onnx.proto that lead from a model to the keys and values of its external data.
_INSIDE = {
    "model": {wire.MODEL_GRAPH: "graph"},
    "graph": {wire.GRAPH_NODE: "node", wire.GRAPH_INITIALIZER: "tensor"},
    "node": {wire.NODE_ATTRIBUTE: "attribute"},
    "attribute": {
        wire.ATTRIBUTE_TENSOR: "tensor",
        wire.ATTRIBUTE_GRAPH: "graph",
        wire.ATTRIBUTE_GRAPHS: "graph",
    },
    "tensor": {wire.TENSOR_EXTERNAL_DATA: "entry"},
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

    try:
        _edited(graph, "model", collect)
    except wire.Malformed:
        raise NotCached("it was cut short: is the disk full?") from None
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
    """Moves each extent up to an aligned offset, and maps the old offsets to the new."""
    moved, end = {}, 0
    for offset, nbytes in lengths.items():
        alignment = min(max(offset & -offset, _ALIGNMENT), _LARGEST_ALIGNMENT)  # never lowered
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
        parts = wire.parse(message)
        key, value = (b"".join(parts.get(it, ())) for it in (wire.ENTRY_KEY, wire.ENTRY_VALUE))
        return wire.field(wire.ENTRY_KEY, key) + wire.field(wire.ENTRY_VALUE, edit(key, value))
    if b"location" not in message:
        return message
    return b"".join(
        wire.field(number, _edited(message[start:stop], _INSIDE[kind][number], edit))
        if number in _INSIDE[kind]
        else message[begin:stop]
        for number, _, begin, start, stop in wire.fields(message, 0, len(message))
    )
