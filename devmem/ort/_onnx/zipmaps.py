"""Finds the scores behind a classifier's maps, which are far quicker to fetch than the maps.

The C API gives a sequence's maps one at a time, in nine calls each. A `ZipMap` node makes them from
one tensor and a list of labels, so the model is loaded with that tensor as one more output.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from devmem.dtypes import DataType
from devmem.ort._onnx import identity, one_node, wire
from devmem.ort._onnx.model_file import ML, opened

_LARGEST = 64 * 2**20
"""The edited model is in memory while it loads, and a larger one's runs dwarf its maps."""


class ZipMap(NamedTuple):
    """How to make an output's maps from the tensor `scores`, which has a column for each label."""

    scores: str
    is_hidden: bool
    """Whether `scores` is an output only because devmem made it one."""
    labels: tuple[Any, ...]
    """In the order of a map's keys, which is sorted."""
    columns: tuple[int, ...]


def expose_scores(source: str | bytes, finds_files: bool) -> tuple[str | bytes, dict[str, ZipMap]]:
    """The model with its scores among its outputs, and a ZipMap for each output made from them.

    One that cannot be edited comes back as it is, with none. That includes a model with external
    data, unless the library `finds_files` without the model's path.
    """
    with contextlib.suppress(OSError, ValueError), opened(source) as data:
        if data.size <= _LARGEST and _gives_a_sequence(data):
            needs_path = not finds_files and any(identity.locations(data))
            return (source, {}) if needs_path else _edited(data[0 : data.size])
    return source, {}


def _gives_a_sequence(data: wire.FileBytes) -> bool:
    """Whether any output is a sequence. It reads no weights."""

    def inside(spans: Iterable[tuple[int, ...]], number: int) -> Iterator[tuple[int, ...]]:
        return (it[3:] for span in spans for it in wire.fields(data, *span) if it[0] == number)

    outputs = inside(inside([(0, data.size)], wire.MODEL_GRAPH), wire.GRAPH_OUTPUT)
    return any(inside(inside(outputs, wire.VALUE_TYPE), wire.TYPE_SEQUENCE))


def _edited(model: bytes) -> tuple[bytes, dict[str, ZipMap]]:
    (graph,) = map(wire.parse, wire.parse(model).get(wire.MODEL_GRAPH, []))
    makers = {
        name: node
        for node in map(wire.parse, graph.get(wire.GRAPH_NODE, ()))
        for name in wire.texts(node, wire.NODE_OUTPUT)
    }
    outputs, found = wire.names(graph, wire.GRAPH_OUTPUT, wire.VALUE_NAME), {}
    for name in outputs:
        node = _maker(makers, name)
        if wire.operator(node) == f"{ML}.ZipMap":
            (scores,), labels = wire.texts(node, wire.NODE_INPUT), _labels(node)
            if len({*labels}) == len(labels) > 0:
                columns = sorted(range(len(labels)), key=labels.__getitem__)
                found[name] = ZipMap(scores, scores not in outputs, (*sorted(labels),), (*columns,))
    kind = wire.field(wire.VALUE_TYPE, one_node.tensor(DataType.FLOAT32))
    added = [
        wire.field(wire.GRAPH_OUTPUT, wire.field(wire.VALUE_NAME, it), kind)
        for it in sorted({it.scores for it in found.values() if it.is_hidden})
    ]
    # Protobuf merges a second graph into the first.
    return model + wire.field(wire.MODEL_GRAPH, b"".join(added)), found


def _maker(makers: dict[str, wire.Message], name: str) -> wire.Message:
    """The node that makes the value `name`, or the first before it that is not an Identity."""
    node = makers.get(name, {})
    for _ in makers:  # and no more, in case they form a cycle
        if wire.operator(node) != "Identity":
            break
        node = makers.get("".join(wire.texts(node, wire.NODE_INPUT)), {})
    return node


def _labels(node: wire.Message) -> list[Any]:
    labels: list[Any] = []
    for attribute in node.get(wire.NODE_ATTRIBUTE, ()):
        for number, _, _, at, stop in wire.fields(attribute, 0, len(attribute)):
            if number == wire.ATTRIBUTE_STRINGS:
                labels.append(str(attribute[at:stop], "utf-8"))
            while number == wire.ATTRIBUTE_INTS and at < stop:  # one, or many if they are packed
                value, at = wire.varint(attribute, at)
                labels.append((value + 2**63) % 2**64 - 2**63)
    return labels if len({*map(type, labels)}) == 1 else []
