"""Writes seeds into a model's random nodes, since the C API cannot set the library's own."""

from __future__ import annotations

import contextlib
import struct

from devmem.ort._onnx import wire
from devmem.ort._onnx.message import Message
from devmem.ort._onnx.model import Model, nodes_of
from devmem.ort._onnx.model_file import opened
from devmem.ort._onnx.wire import field

_RANDOM = "Bernoulli Multinomial RandomNormal RandomNormalLike RandomUniform RandomUniformLike"
_FLOAT_TAG, _FLOAT = bytes([2 << 3 | wire.FIXED_32]), 1  # an attribute's value, and its type
_EXACT = 2**24  # a seed is a float32


def with_seed(source: str | bytes, seed: int) -> bytes | None:
    """The model, with a seed for each random node that has none. None if it has no such node.

    As in the library, that is `seed` plus the node's position in its graph, not counting constants.
    """
    with contextlib.suppress(OSError, ValueError), opened(source) as data:
        if _add_seeds((model := Model(data)).graph, seed):
            return model.message.encode()
    return None


def _add_seeds(graph: Message, seed: int) -> int:
    """Returns how many it has added."""
    added = 0
    for own, node in enumerate((it for it in nodes_of(graph) if it.operator != "Constant"), seed):
        if node.operator in _RANDOM.split() and "seed" not in node.attributes():
            name, kind = field(wire.ATTRIBUTE_NAME, "seed"), field(wire.ATTRIBUTE_TYPE, _FLOAT)
            value = _FLOAT_TAG + struct.pack("<f", own % _EXACT)
            node.message.add(field(wire.NODE_ATTRIBUTE, name, value, kind))
            added += 1
        added += sum(_add_seeds(it, seed) for it in node.graphs())
    return added
