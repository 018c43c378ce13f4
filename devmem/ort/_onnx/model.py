"""An ONNX model as messages, with ways to reach each of its graphs, nodes and tensors."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

from devmem.ort._onnx import wire
from devmem.ort._onnx.message import Message

ORT_FORMAT = "it is in the ORT format"
# The values of an attribute's field `type`.
_FLOAT, _INT, _STRING, TENSOR, _FLOATS, _INTS, _STRINGS = 1, 2, 3, 4, 6, 7, 8
_LISTS = {wire.ATTRIBUTE_FLOATS, wire.ATTRIBUTE_INTS, wire.ATTRIBUTE_STRINGS}


class Node(NamedTuple):
    """A node as it was read. `inputs` and `outputs` have "" for one that is left out."""

    name: str
    """Its own, or else its type and its position among the nodes that are not constants."""
    domain: str
    op_type: str
    inputs: list[str]
    outputs: list[str]
    message: Message

    @property
    def operator(self) -> str:
        """Its type, after its domain and a dot if it has one."""
        return f"{self.domain}.{self.op_type}" if self.domain else self.op_type

    def attributes(self) -> dict[str, Message]:
        return {
            it.text(wire.ATTRIBUTE_NAME): it for it in self.message.messages(wire.NODE_ATTRIBUTE)
        }

    def integer(self, attribute: str) -> int:
        """The attribute's value, or 0 if the node lacks it."""
        found = (it for it in self.singles() if it.text(wire.ATTRIBUTE_NAME) == attribute)
        return next((it.integer(wire.ATTRIBUTE_INT) for it in found), 0)

    def singles(self) -> list[Message]:
        """The attributes that are not long lists. A forest's have a field for each leaf."""
        attributes = self.message.messages(wire.NODE_ATTRIBUTE)
        return [it for it in attributes if it.nbytes < 256 or not it.first_numbers(4) & _LISTS]

    def graphs(self) -> list[Message]:
        """A loop's body, or the branches of an If."""
        return [
            graph
            for it in self.singles()
            for graph in it.messages(wire.ATTRIBUTE_GRAPH) + it.messages(wire.ATTRIBUTE_GRAPHS)
        ]


class Model:
    """The model in `data`, which must stay open. Raises `wire.Malformed` unless it is ONNX.

    Weights are not read until it is encoded.
    """

    def __init__(self, data: wire.FileBytes) -> None:
        if data[4:8] == b"ORTM":
            raise wire.Malformed(ORT_FORMAT)
        self.message = Message(data, 0, data.size)
        if not self.message.has(wire.MODEL_GRAPH):
            raise wire.Malformed("it has no graph")
        self.graph = self.message.message(wire.MODEL_GRAPH)
        self.functions = self.message.messages(wire.MODEL_FUNCTION)

    def nodes(self) -> Iterator[Node]:
        """Every node: those in loops, branches and the model's own functions too."""
        yield from all_nodes(self.graph)
        for function in self.functions:
            yield from all_nodes(function, wire.FUNCTION_NODE)

    def tensors(self) -> Iterator[Message]:
        """Every tensor that is stored in the model, as a weight or as an attribute."""
        holders = [(self.graph, wire.GRAPH_INITIALIZER, wire.GRAPH_SPARSE)]
        for node in self.nodes():
            holders += ((it, wire.GRAPH_INITIALIZER, wire.GRAPH_SPARSE) for it in node.graphs())
            holders += ((it, wire.ATTRIBUTE_TENSOR, wire.ATTRIBUTE_SPARSE) for it in node.singles())
        for holder, dense, sparse in holders:
            yield from holder.messages(dense)
            for it in holder.messages(sparse):
                yield from it.messages(wire.SPARSE_VALUES) + it.messages(wire.SPARSE_INDICES)

    def opsets(self) -> dict[str, int]:
        """The version of each domain that the model imports. ONNX's own is ""."""
        imports = self.message.messages(wire.MODEL_OPSET)
        return {
            domain_of(it.text(wire.OPSET_DOMAIN)): it.integer(wire.OPSET_VERSION) for it in imports
        }

    def add_output(self, name: str, *fields: bytes) -> None:
        """With no `fields` to give its type, the library works that out."""
        self.graph.add(wire.field(wire.GRAPH_OUTPUT, wire.field(wire.VALUE_NAME, name), *fields))

    def import_domain(self, domain: str) -> None:
        if domain not in self.opsets():
            opset = wire.field(wire.OPSET_DOMAIN, domain), wire.field(wire.OPSET_VERSION, 1)
            self.message.add(wire.field(wire.MODEL_OPSET, *opset))


def domain_of(spelling: str) -> str:
    return "" if spelling == "ai.onnx" else spelling


def nodes_of(graph: Message, number: int = wire.GRAPH_NODE) -> list[Node]:
    """A graph's own nodes, in its order. `number` is the field that has them."""
    nodes, position = [], 0
    for it in graph.messages(number):
        domain, op_type = domain_of(it.text(wire.NODE_DOMAIN)), it.text(wire.NODE_OP_TYPE)
        name = it.text(wire.NODE_NAME) or f"{op_type}_{position}"  # as the library's profile has it
        ends = it.texts(wire.NODE_INPUT), it.texts(wire.NODE_OUTPUT)
        nodes.append(Node(name, domain, op_type, *ends, it))
        position += op_type != "Constant"
    return nodes


def all_nodes(graph: Message, number: int = wire.GRAPH_NODE) -> Iterator[Node]:
    """`nodes_of`, with the nodes of each inner graph before the node that holds it."""
    for node in nodes_of(graph, number):
        for inner in node.graphs():
            yield from all_nodes(inner)
        yield node


def by_name(graph: Message, number: int) -> dict[str, Message]:
    """A graph's inputs, outputs, declared tensors or initializers, by the `number` of the field."""
    name = wire.TENSOR_NAME if number == wire.GRAPH_INITIALIZER else wire.VALUE_NAME
    return {it.text(name): it for it in graph.messages(number)}


def weights_of(graph: Message) -> dict[str, Message]:
    """A graph's initializers by name, with the values of each sparse one."""
    sparse = (it.message(wire.SPARSE_VALUES) for it in graph.messages(wire.GRAPH_SPARSE))
    return by_name(graph, wire.GRAPH_INITIALIZER) | {it.text(wire.TENSOR_NAME): it for it in sparse}


def locations_of(tensor: Message) -> list[Message]:
    """The entry whose value names the tensor's file of external data, if it has one."""
    entries = tensor.messages(wire.TENSOR_EXTERNAL_DATA)
    return [it for it in entries if it.text(wire.ENTRY_KEY) == "location"]


def value_of(attribute: Message) -> Any:
    """An attribute's number or text, or a tuple of them. None for any other kind.

    Text that is not UTF-8 stays bytes.
    """
    kind = attribute.integer(wire.ATTRIBUTE_TYPE)
    if kind in (_INT, _INTS):
        integers = attribute.integers(wire.ATTRIBUTE_INTS)
        return (*integers,) if kind == _INTS else attribute.integer(wire.ATTRIBUTE_INT)
    if kind in (_FLOAT, _FLOATS):
        number = wire.ATTRIBUTE_FLOAT if kind == _FLOAT else wire.ATTRIBUTE_FLOATS
        packed = b"".join(attribute.contents(number))
        floats = struct.unpack_from(f"<{len(packed) // 4}f", packed)
        return floats if kind == _FLOATS else (0.0, *floats)[-1]
    if kind == _STRING:
        return _text_or_bytes(b"".join(attribute.contents(wire.ATTRIBUTE_STRING)[-1:]))
    if kind == _STRINGS:
        return (*map(_text_or_bytes, attribute.contents(wire.ATTRIBUTE_STRINGS)),)
    return None


def _text_or_bytes(encoded: bytes) -> str | bytes:
    try:
        return encoded.decode()
    except UnicodeError:
        return encoded
