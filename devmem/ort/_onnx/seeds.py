"""Writes seeds into a model's random nodes, since the C API cannot set the library's own."""

from __future__ import annotations

import contextlib
import itertools
import struct
from functools import partial
from typing import Callable

from devmem.ort._onnx import wire
from devmem.ort._onnx.model_file import opened

_RANDOM = "Bernoulli Multinomial RandomNormal RandomNormalLike RandomUniform RandomUniformLike"
_FLOAT_TAG, _FLOAT = bytes([2 << 3 | wire.FIXED_32]), 1  # an attribute's value, and its type
_EXACT = 2**24  # a seed is a float32


def with_seed(source: str | bytes, seed: int) -> bytes | None:
    """The model, with a seed for each random node that has none. None if it has no such node.

    As in the library, that is `seed` plus the node's position in its graph, not counting constants.
    """
    with contextlib.suppress(OSError, ValueError), opened(source) as data:
        graphs = (it[3:] for it in wire.fields(data, 0, data.size) if it[0] == wire.MODEL_GRAPH)
        nodes = (
            it for span in graphs for it in wire.fields(data, *span) if it[0] == wire.GRAPH_NODE
        )
        names = _RANDOM.encode().split()
        if any(it in node for node in (data[it[3] : it[4]] for it in nodes) for it in names):
            model = data[0 : data.size]
            edited = _edit(model, wire.MODEL_GRAPH, partial(_graph, seed))
            return None if edited == model else edited
    return None


def _edit(message: bytes, number: int, change: Callable[[bytes], bytes]) -> bytes:
    """`message`, with the content of each field `number` passed through `change`."""
    return b"".join(
        wire.field(number, change(message[start:end])) if found == number else message[first:end]
        for found, _, first, start, end in wire.fields(message, 0, len(message))
    )


def _graph(seed: int, graph: bytes) -> bytes:
    seeds = itertools.count(seed)

    def change(node: bytes) -> bytes:
        parsed = wire.parse(node)
        if (operator := wire.operator(parsed)) == "Constant":
            return node
        own = struct.pack("<f", next(seeds) % _EXACT)
        attributes = wire.names(parsed, wire.NODE_ATTRIBUTE, wire.ATTRIBUTE_NAME)
        if operator in _RANDOM.split() and "seed" not in attributes:
            name, kind = (
                wire.field(wire.ATTRIBUTE_NAME, "seed"),
                wire.field(wire.ATTRIBUTE_TYPE, _FLOAT),
            )
            return node + wire.field(wire.NODE_ATTRIBUTE, name, _FLOAT_TAG, own, kind)
        inside = partial(_edit, number=wire.ATTRIBUTE_GRAPH, change=partial(_graph, seed))
        return _edit(node, wire.NODE_ATTRIBUTE, inside)

    return _edit(graph, wire.GRAPH_NODE, change)
