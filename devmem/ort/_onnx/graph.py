"""A model's nodes and declared shapes, read without its weights."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple, Union

from devmem.ort._onnx import wire

Shape = tuple[Union[int, str, None], ...]
_SMALL_WEIGHT, _FIELDS_OF_A_WEIGHT = 2**10, 100


class Node(NamedTuple):
    """`inputs` and `outputs` have "" for one that is left out. `encoded` is the whole node."""

    operator: str
    inputs: list[str]
    outputs: list[str]
    attributes: dict[str, memoryview]
    encoded: bytes

    def integer(self, attribute: str) -> int:
        """The attribute's value, or 0 if the node lacks it."""
        return wire.integer(self.attributes.get(attribute, b""), wire.ATTRIBUTE_INT) or 0


class Graph:
    """The outermost graph of the model in `data`. Raises ValueError unless that is protobuf.

    Attributes:
        makers: The node that gives each tensor.
        inputs, declared: The encoded description of each input, and of each tensor that has one.
        weights: Each initializer that is small and in the file itself, encoded.
        versions: The model's encoded fields that say which operators it means.
    """

    def __init__(self, data: wire.FileBytes) -> None:
        self.nodes: list[Node] = []
        self.inputs: dict[str, bytes] = {}
        self.declared: dict[str, bytes] = {}
        self.weights: dict[str, bytes] = {}
        self.versions = b""
        self._shapes: dict[str, Shape] = {}
        self._ranks: dict[str, int] = {}
        for number, _, first, start, stop in wire.fields(data, 0, data.size):
            if number in (wire.MODEL_IR_VERSION, wire.MODEL_OPSET):
                self.versions += data[first:stop]
            elif number == wire.MODEL_GRAPH:
                for part in wire.fields(data, start, stop):
                    self._read(data, part[0], *part[3:])
        self.makers = {name: it for it in self.nodes for name in it.outputs if name}

    def shape(self, name: str) -> Shape:
        """The declared length or symbol of each of a tensor's axes. Empty if there are none."""
        if name in self._shapes:
            return self._shapes[name]
        found = [memoryview(self.declared.get(name, b""))]
        for number in (wire.VALUE_TYPE, wire.TYPE_TENSOR, wire.TYPE_SHAPE, wire.SHAPE_AXIS):
            found = [it for outer in found for it in wire.parse(outer).get(number, ())]
        symbols = ("".join(wire.texts(wire.parse(it), wire.AXIS_SYMBOL)) for it in found)
        axes = (symbol or wire.integer(it, wire.AXIS_LENGTH) for it, symbol in zip(found, symbols))
        return self._shapes.setdefault(name, (*axes,))

    def rank(self, name: str) -> int | None:
        """How many axes a weight has, or another tensor is declared to have. None if unknown."""
        return len(self.shape(name)) or self._ranks.get(name)

    def ancestry(self, names: Iterable[str]) -> set[str]:
        """Those tensors, and all that they are computed from."""
        found, pending = {""}, [*names]
        while pending:
            if (name := pending.pop()) not in found:
                found.add(name)
                pending += self.makers[name].inputs if name in self.makers else ()
        return found - {""}

    def _read(self, data: wire.FileBytes, number: int, start: int, stop: int) -> None:
        if number == wire.GRAPH_NODE:
            node = wire.parse(encoded := data[start:stop])
            names = wire.names(node, wire.NODE_ATTRIBUTE, wire.ATTRIBUTE_NAME)
            attributes = dict(zip(names, node.get(wire.NODE_ATTRIBUTE, ())))
            ends = wire.texts(node, wire.NODE_INPUT), wire.texts(node, wire.NODE_OUTPUT)
            self.nodes.append(Node(wire.operator(node), *ends, attributes, encoded))
        elif number in (wire.GRAPH_INPUT, wire.GRAPH_VALUE_INFO):
            encoded = data[start:stop]
            for name in wire.texts(wire.parse(encoded), wire.VALUE_NAME):
                if number == wire.GRAPH_INPUT:
                    self.inputs[name] = self.declared[name] = encoded
                self.declared.setdefault(name, encoded)
        elif number == wire.GRAPH_INITIALIZER:
            parts = [*islice(wire.fields(data, start, stop), _FIELDS_OF_A_WEIGHT)]
            contents = {
                field: [data[it[3] : it[4]] for it in parts if it[0] == field]
                for field in (wire.TENSOR_AXIS, wire.TENSOR_NAME)
            }
            is_inside = all(it[0] != wire.TENSOR_EXTERNAL_DATA for it in parts)
            for name in (it.decode(errors="surrogateescape") for it in contents[wire.TENSOR_NAME]):
                # Each length ends in its only byte under 128, whether or not they are packed.
                self._ranks[name] = sum(it < 0x80 for it in b"".join(contents[wire.TENSOR_AXIS]))
                if is_inside and stop - start <= _SMALL_WEIGHT:
                    self.weights[name] = data[start:stop]
