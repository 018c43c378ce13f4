"""Writes models of a single node, by which devmem asks the library what its C API cannot tell."""

from __future__ import annotations

from devmem.dtypes import DataType
from devmem.ort._onnx import wire
from devmem.ort._onnx.wire import field

_IR_VERSION, _ONNX_OPSET, _INT = 7, 13, 2


def tensor(dtype: DataType, *lengths: int) -> bytes:
    """The type of a tensor with axes of those `lengths`. With none, it may have any shape."""
    axes = b"".join(field(wire.SHAPE_AXIS, field(wire.AXIS_LENGTH, it)) for it in lengths)
    shape = field(wire.TYPE_SHAPE, axes) if lengths else b""
    return field(wire.TYPE_TENSOR, field(wire.TYPE_ELEMENT, dtype.onnx_code), shape)


def sequence(element: bytes) -> bytes:
    """The type of a sequence of values of the type `element`."""
    return field(wire.TYPE_SEQUENCE, field(wire.TYPE_ELEMENT, element))


def attribute(name: str, value: int) -> bytes:
    """A node's field for an attribute that is an integer."""
    typed = field(wire.ATTRIBUTE_INT, value) + field(wire.ATTRIBUTE_TYPE, _INT)
    return field(wire.NODE_ATTRIBUTE, field(wire.ATTRIBUTE_NAME, name), typed)


def model(op_type: str, kind: bytes, operands: int = 0, domain: str = "", **integers: int) -> bytes:
    """The model `y = op_type(x, x, ...)`, with `integers` as the node's attributes.

    `kind` is the type of both `x` and `y`. With no `operands`, the model has no input.
    """
    node = [field(wire.NODE_OP_TYPE, op_type), field(wire.NODE_DOMAIN, domain)]
    node += [field(wire.NODE_INPUT, "x")] * operands + [field(wire.NODE_OUTPUT, "y")]
    node += (attribute(*it) for it in integers.items())
    x, y = (field(wire.VALUE_NAME, it) + field(wire.VALUE_TYPE, kind) for it in "xy")
    graph = field(wire.GRAPH_NAME, op_type) + field(wire.GRAPH_NODE, *node)
    graph += field(wire.GRAPH_INPUT, x) * bool(operands) + field(wire.GRAPH_OUTPUT, y)
    version = field(wire.OPSET_VERSION, 1 if domain else _ONNX_OPSET)
    opset = field(wire.MODEL_OPSET, field(wire.OPSET_DOMAIN, domain), version)
    return field(wire.MODEL_IR_VERSION, _IR_VERSION) + field(wire.MODEL_GRAPH, graph) + opset
