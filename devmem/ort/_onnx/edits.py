"""Changes to a model that is about to be loaded. The user's file is never written."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable

from devmem._core.diagnose import suggest
from devmem.ort._onnx import wire
from devmem.ort._onnx.model import Model, by_name, nodes_of
from devmem.ort.errors import InvalidValue

FINDS_FOLDER = 23
"""The first version of the library that is known to be told a folder of external data."""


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
    if name and any(name in it.outputs for it in model.nodes()):
        return (
            f"{name!r} is inside a loop, a branch or a function, so it cannot be an output: "
            "devmem.ort.debug.watch sees inside loops and branches"
        )
    return f"the model has no tensor {name!r}{suggest(name, known, 0.4, most=3)}"


def relocate(model: Model, path: str, version: int, supplied: Collection[str]) -> str:
    """Lets the model at the absolute `path` find its external data when it is loaded as bytes.

    Returns the folder that the library must be told. `supplied` names the files given in memory.
    """
    folder = os.path.dirname(path)
    entries = [
        entry
        for tensor in model.tensors()
        for entry in tensor.messages(wire.TENSOR_EXTERNAL_DATA)
        if entry.text(wire.ENTRY_KEY) == "location" and entry.text(wire.ENTRY_VALUE) not in supplied
    ]
    files = [os.path.join(folder, it.text(wire.ENTRY_VALUE)) for it in entries]
    if version >= FINDS_FOLDER:
        # In a hub's cache, the model and its data are links into one other folder. The library
        # follows such a link only if it can see where the model's own leads.
        linked = os.path.join(os.path.dirname(os.path.realpath(path)), "")
        files = [os.path.realpath(it) for it in files]
        if not (os.path.islink(path) and all(it.startswith(linked) for it in files)):
            return folder
        folder, files = linked, [it.removeprefix(linked) for it in files]
    for entry, file in zip(entries, files):
        entry.set(wire.ENTRY_VALUE, file)
    return folder
