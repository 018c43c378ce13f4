"""What a model's outermost graph says about its tensors: who makes them, and their shapes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Union

from devmem.ort._onnx import wire
from devmem.ort._onnx.model import Model, by_name, nodes_of

Shape = tuple[Union[int, str, None], ...]


class Graph:
    """The outermost graph of the model in `data`, which must stay open.

    Attributes:
        makers: The node that gives each tensor.
        inputs, weights: The message of each input and of each initializer.
    """

    def __init__(self, data: wire.FileBytes) -> None:
        self.model = model = Model(data)
        self.nodes = nodes_of(model.graph)
        self.makers = {name: it for it in self.nodes for name in it.outputs if name}
        self.inputs = by_name(model.graph, wire.GRAPH_INPUT)
        self.weights = by_name(model.graph, wire.GRAPH_INITIALIZER)
        self._declared = by_name(model.graph, wire.GRAPH_VALUE_INFO) | self.inputs
        self._shapes: dict[str, Shape] = {}

    def shape(self, name: str) -> Shape:
        """The declared length or symbol of each of a tensor's axes. Empty if there are none."""
        if name in self._declared and name not in self._shapes:
            tensor = self._declared[name].message(wire.VALUE_TYPE).message(wire.TYPE_TENSOR)
            self._shapes[name] = tuple(
                it.text(wire.AXIS_SYMBOL) or (None, *it.integers(wire.AXIS_LENGTH))[-1]
                for it in tensor.message(wire.TYPE_SHAPE).messages(wire.SHAPE_AXIS)
            )
        return self._shapes.get(name, ())

    def rank(self, name: str) -> int | None:
        """How many axes a weight has, or another tensor is declared to have. None if unknown."""
        weight = self.weights.get(name)
        return len(self.shape(name)) or (len(weight.integers(wire.TENSOR_AXIS)) if weight else None)

    def ancestry(self, names: Iterable[str]) -> set[str]:
        """Those tensors, and all that they are computed from."""
        found, pending = {""}, [*names]
        while pending:
            if (name := pending.pop()) not in found:
                found.add(name)
                pending += self.makers[name].inputs if name in self.makers else ()
        return found - {""}
