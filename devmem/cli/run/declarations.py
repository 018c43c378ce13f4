"""A model's inputs, outputs and metadata: from a session, or else as its file declares them."""

from __future__ import annotations

from typing import NamedTuple

from devmem import ort
from devmem.dtypes import BY_ONNX_CODE
from devmem.ort._onnx import wire
from devmem.ort._onnx.message import Message
from devmem.ort._onnx.model import Model, by_name
from devmem.ort.signature import Dimension, ValueType

UNSET_VERSION = 2**63 - 1
# The numbers of fields in onnx.proto.
_MODEL_VERSION, _MAP_VALUE = 5, 2
_FORMS = {1: "tensor", 4: "seq", 5: "map", 8: "sparse_tensor", 9: "optional"}
_HAS_DEFAULTS = 4  # the first IR version in which a weight that is an input can be overridden


class Declarations(NamedTuple):
    inputs: list[ort.NodeArg]
    inputs_with_defaults: list[ort.NodeArg]
    outputs: list[ort.NodeArg]
    metadata: ort.ModelMetadata


def of_session(session: ort.InferenceSession) -> Declarations:
    inputs = session.get_inputs(), session.get_overridable_initializers()
    return Declarations(*inputs, session.get_outputs(), session.get_modelmeta())


def of_file(model: Model) -> Declarations:
    graph, top = model.graph, model.message
    inputs, outputs = (
        [ort.NodeArg(it.text(wire.VALUE_NAME), _type(it.message(wire.VALUE_TYPE))) for it in group]
        for group in map(graph.messages, (wire.GRAPH_INPUT, wire.GRAPH_OUTPUT))
    )
    weights = by_name(graph, wire.GRAPH_INITIALIZER)
    has_defaults = top.integer(wire.MODEL_IR_VERSION) >= _HAS_DEFAULTS
    entries = top.messages(wire.MODEL_METADATA)
    metadata = ort.ModelMetadata(
        top.text(wire.MODEL_PRODUCER),
        graph.text(wire.GRAPH_NAME),
        top.text(wire.MODEL_DOMAIN),
        top.text(wire.MODEL_DOC),
        graph.text(wire.GRAPH_DOC),
        top.integer(_MODEL_VERSION) if top.has(_MODEL_VERSION) else UNSET_VERSION,
        {it.text(wire.ENTRY_KEY): it.text(wire.ENTRY_VALUE) for it in entries},
    )
    required = [it for it in inputs if it.name not in weights]
    optional = [it for it in inputs if it.name in weights and has_defaults]
    return Declarations(required, optional, outputs, metadata)


def _type(message: Message) -> ValueType:
    number = next(filter(message.has, _FORMS), 0)
    form, kind = _FORMS.get(number, "unknown"), message.message(number)
    if form in ("seq", "optional"):
        inner = _type(kind.message(wire.TYPE_ELEMENT))
        return ValueType(form, None, inner.shape if form == "optional" else (), inner)
    dtype = BY_ONNX_CODE.get(kind.integer(wire.TYPE_ELEMENT))
    if form == "map":
        return ValueType(form, dtype, inner=_type(kind.message(_MAP_VALUE)))
    axes = kind.message(wire.TYPE_SHAPE).messages(wire.SHAPE_AXIS)
    return ValueType(form, dtype, (*map(_dimension, axes),))


def _dimension(axis: Message) -> Dimension:
    if axis.has(wire.AXIS_LENGTH) and (length := axis.integer(wire.AXIS_LENGTH)) >= 0:
        return length
    return axis.text(wire.AXIS_SYMBOL) or None
