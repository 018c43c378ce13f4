"""Changes to a model that is about to be loaded. The user's file is never written."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable

from devmem._core.diagnose import suggest
from devmem.ort._onnx import wire
from devmem.ort._onnx.message import Message
from devmem.ort._onnx.model import Model, by_name, locations_of, nodes_of, weights_of
from devmem.ort.errors import InvalidValue


def expose(model: Model, names: Iterable[str]) -> None:
    """Makes those tensors outputs, after the model's own. The library works out their types."""
    graph = model.graph
    made = [name for node in nodes_of(graph) for name in node.outputs if name]
    given = by_name(graph, wire.GRAPH_INPUT) | by_name(graph, wire.GRAPH_INITIALIZER)
    known, outputs = dict.fromkeys([*made, *given]), by_name(graph, wire.GRAPH_OUTPUT)
    for name in dict.fromkeys(names):
        if name not in known:
            raise InvalidValue(_why_not_exposed(model, name, known))
        if name not in outputs:
            model.add_output(name)


def _why_not_exposed(model: Model, name: str, known: Collection[str]) -> str:
    for node in nodes_of(model.graph):
        if node.name == name:
            return f"{name!r} is a node, and not a tensor: it makes {[*filter(None, node.outputs)]}"
    if name in weights_of(model.graph):
        return f"{name!r} is a sparse weight, which the library cannot give as an output"
    if name and any(name in it.outputs for it in model.nodes()):
        return (
            f"{name!r} is inside a loop, a branch or a function, so it cannot be an output: "
            "devmem.ort.debug.watch sees inside loops and branches"
        )
    return f"the model has no tensor {name!r}{suggest(name, known, 0.4, most=3)}"


def external_files(model: Model, supplied: Collection[str]) -> list[Message]:
    """The entries that name a file of external data, but for those `supplied` in memory."""
    entries = (it for tensor in model.tensors() for it in locations_of(tensor))
    return [it for it in entries if it.text(wire.ENTRY_VALUE) not in supplied]


def move(entries: list[Message], folder: str, to: str) -> None:
    """Makes `external_files` that are relative to `folder` relative to the folder `to`."""
    for entry in entries:
        file = os.path.realpath(os.path.join(folder, entry.text(wire.ENTRY_VALUE)))
        entry.set(wire.ENTRY_VALUE, os.path.relpath(file, to))
