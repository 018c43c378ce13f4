"""The library's types: its numbers for dtypes, and what a model declares for each value."""

from __future__ import annotations

from ctypes import c_char_p, c_int, c_int64, c_size_t, c_void_p
from operator import attrgetter
from typing import Any, Callable

from devmem._core.handle import Handle
from devmem._tensor.view import TensorView
from devmem.dtypes import BY_ONNX_CODE, DataType
from devmem.ort._native.api import Api
from devmem.ort.signature import Dimension, NodeArg, ValueType
from devmem_raw import onnxruntime_data as raw

# The C API numbers element types as ONNX does, except for these.
ELEMENT_CODES = {dtype: dtype.onnx_code for dtype in DataType} | {
    DataType.UINT2: raw.ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT2,
    DataType.INT2: raw.ONNX_TENSOR_ELEMENT_DATA_TYPE_INT2,
    DataType.FLOAT8_E8M0FNU: raw.ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT8E8M0,
}
DTYPES = {code: dtype for dtype, code in ELEMENT_CODES.items()}


type_of: Callable[[NodeArg], ValueType] = attrgetter("_kind")
"""The whole type that the model declares for an input or output."""


class SparseParts:
    """A sparse tensor's format, its dense shape, its values, and its one or two sets of indices."""

    def __init__(
        self, form: int, shape: tuple[int, ...], values: TensorView, indices: tuple[TensorView, ...]
    ) -> None:
        self.format, self.shape, self.values, self.indices = form, shape, values, indices

    def as_if_dense(self) -> TensorView:
        """A tensor with its dtype and its dense shape, for checks alone. Never read from it."""
        return self.values._replace(shape=self.shape)


class SparseHolder:
    """The base of SparseTensor, by which the modules below it recognise one."""

    __slots__ = ("_parts",)

    _parts: SparseParts


parts_of: Callable[[SparseHolder], SparseParts] = attrgetter("_parts")


def element_type(given: Any) -> DataType:
    """The DataType for `given`, which is a dtype or ONNX's number for one."""
    found = BY_ONNX_CODE.get(given) if isinstance(given, int) else None
    return found or DataType.of(given)


def read_nodes(api: Api, session: Handle, role: str) -> list[NodeArg]:
    """Describes each "Input", "Output" or "OverridableInitializer" of a session, by `role`."""
    nodes = []
    for index in range(api.get(c_size_t, getattr(api, f"SessionGet{role}Count"), session)):
        name = api.text(getattr(api, f"SessionGet{role}Name"), session, index)
        info = api.new("TypeInfo", getattr(api, f"SessionGet{role}TypeInfo"), session, index)
        nodes.append(NodeArg(name, _describe(api, info)))
    return nodes


def dimensions(api: Api, tensor_info: Handle | int) -> tuple[int, ...]:
    """The length of each axis in a native tensor description, with -1 for one that is open."""
    rank = api.get(c_size_t, api.GetDimensionsCount, tensor_info)
    lengths = (c_int64 * rank)()
    api.GetDimensions(tensor_info, lengths, rank)
    return tuple(lengths)


def _describe(api: Api, info: Handle) -> ValueType:
    def cast(to: str) -> int:
        return int(api.get(c_void_p, getattr(api, f"CastTypeInfoTo{to}Info"), info))

    def inner(function: object, outer: int) -> ValueType:
        return _describe(api, api.new("TypeInfo", function, outer))

    form = api.get(c_int, api.GetOnnxTypeFromTypeInfo, info)
    if form in (raw.ONNX_TYPE_TENSOR, raw.ONNX_TYPE_SPARSETENSOR):
        dtype = DTYPES.get(api.get(c_int, api.GetTensorElementType, cast("Tensor")))
        name = "tensor" if form == raw.ONNX_TYPE_TENSOR else "sparse_tensor"
        return ValueType(name, dtype, _symbolic_shape(api, cast("Tensor")))
    if form == raw.ONNX_TYPE_SEQUENCE:
        # The library does not hold a sequence's elements to their declared shape.
        element = inner(api.GetSequenceElementType, cast("SequenceType"))
        return ValueType("seq", inner=element._replace(shape=()))
    if form == raw.ONNX_TYPE_MAP:
        key = DTYPES.get(api.get(c_int, api.GetMapKeyType, cast("MapType")))
        return ValueType(
            "map", key, inner=inner(api.GetMapValueType, cast("MapType"))._replace(shape=())
        )
    if form == raw.ONNX_TYPE_OPTIONAL:
        held = inner(api.GetOptionalContainedTypeInfo, cast("OptionalType"))
        return ValueType("optional", shape=held.shape, inner=held)
    return ValueType("opaque")


def _symbolic_shape(api: Api, tensor_info: int) -> tuple[Dimension, ...]:
    lengths = dimensions(api, tensor_info)
    symbols = (c_char_p * len(lengths))()
    api.GetSymbolicDimensions(tensor_info, symbols, len(lengths))
    return tuple(
        length if length >= 0 else symbol.decode(errors="replace") or None
        for length, symbol in zip(lengths, symbols)
    )
