"""Finds the scores behind a classifier's maps, which are far quicker to fetch than the maps.

The C API gives a sequence's maps one at a time, in nine calls each. A `ZipMap` node makes them from
one tensor and a list of labels, so the model is loaded with that tensor as one more output.
"""

from __future__ import annotations

import contextlib
from typing import Any, NamedTuple

from devmem.dtypes import DataType
from devmem.ort._onnx import identity, one_node, wire
from devmem.ort._onnx.model import Model, Node, by_name, nodes_of, value_of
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
        if data.size <= _LARGEST and (found := _find(model := Model(data))):
            if not finds_files and any(identity.locations(data)):
                return source, {}
            kind = wire.field(wire.VALUE_TYPE, one_node.tensor(DataType.FLOAT32))
            for name in sorted({it.scores for it in found.values() if it.is_hidden}):
                model.add_output(name, kind)
            return model.message.encode(), found
    return source, {}


def _find(model: Model) -> dict[str, ZipMap]:
    outputs, found = by_name(model.graph, wire.GRAPH_OUTPUT), {}
    if not any(it.message(wire.VALUE_TYPE).has(wire.TYPE_SEQUENCE) for it in outputs.values()):
        return {}
    makers = {name: node for node in nodes_of(model.graph) for name in node.outputs}
    for name in outputs:
        node = _maker(makers, name)
        if node and node.operator == f"{ML}.ZipMap":
            (scores,), labels = node.inputs, _labels(node)
            if len({*labels}) == len(labels) > 0:
                columns = sorted(range(len(labels)), key=labels.__getitem__)
                found[name] = ZipMap(scores, scores not in outputs, (*sorted(labels),), (*columns,))
    return found


def _maker(makers: dict[str, Node], name: str) -> Node | None:
    """The node that makes the value `name`, or the first before it that is not an Identity."""
    node = makers.get(name)
    for _ in makers:  # and no more, in case they form a cycle
        if not node or node.operator != "Identity":
            break
        node = makers.get("".join(node.inputs))
    return node


def _labels(node: Node) -> list[Any]:
    values = map(value_of, node.attributes().values())
    labels = [label for it in values if isinstance(it, tuple) for label in it]
    return labels if {*map(type, labels)} in ({int}, {str}) else []
