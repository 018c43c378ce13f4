"""The library's types: its numbers for dtypes, and what a model declares for each value."""

from __future__ import annotations

from ctypes import byref, c_char_p, c_int, c_int64, c_size_t, c_void_p
from functools import partial
from operator import attrgetter, itemgetter
from typing import TYPE_CHECKING, Any, Callable

from devmem._core.handle import Handle
from devmem.dtypes import BY_ONNX_CODE, DataType
from devmem.ort._native.api import Api, c_string
from devmem.ort.signature import Dimension, NodeArg, ValueType
from devmem_raw import onnxruntime_data as raw

if TYPE_CHECKING:
    from devmem._tensor.view import TensorView

# The C API numbers element types as ONNX does, except for these.
ELEMENT_CODES = {dtype: dtype.onnx_code for dtype in DataType} | {
    DataType.UINT2: raw.ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT2,
    DataType.INT2: raw.ONNX_TENSOR_ELEMENT_DATA_TYPE_INT2,
    DataType.FLOAT8_E8M0FNU: raw.ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT8E8M0,
}
DTYPES = {code: dtype for dtype, code in ELEMENT_CODES.items()}


type_of: Callable[[NodeArg], ValueType] = attrgetter("_kind")
"""The whole type that the model declares for an input or output."""


class Port:
    """An input or an output. `dtype` is None unless it is a tensor of numbers."""

    __slots__ = ("_fixed_axes", "_lengths", "_rank", "c_name", "dtype", "name", "type")

    def __init__(self, node: NodeArg) -> None:
        self.name, self.c_name, self.type = node.name, c_string(node.name, "a name"), type_of(node)
        self.dtype = None if node.dtype is DataType.BYTES else node.dtype
        declared = self.type.shape
        fixed = [axis for axis, length in enumerate(declared) if type(length) is int]
        self._fixed_axes: Callable[[Any], object] = itemgetter(*fixed) if fixed else len
        self._rank, self._lengths = len(declared), self._fixed_axes(declared)

    def fits(self, shape: tuple[int, ...]) -> bool:
        """Whether the model's declaration allows `shape`."""
        if len(shape) == self._rank:
            return self._fixed_axes(shape) == self._lengths
        return not self._rank  # the library does not tell a scalar from an unknown rank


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


def shape_query(api: Api, value: Handle, lengths: Any, rank: c_size_t) -> Callable[[], int | None]:
    """A call that points `lengths` at the shape of whichever tensor `value` then holds.

    It also sets `rank`, and returns the native status.
    """
    if api.version >= 24:
        function = api.unchecked("GetTensorElementTypeAndShapeDataReference")
        return partial(function, value, *map(byref, (c_int(), lengths, rank)))

    def query() -> None:
        shape = dimensions(api, api.new("TensorTypeAndShapeInfo", api.GetTensorTypeAndShape, value))
        lengths.contents = c_int64.from_buffer((c_int64 * (len(shape) + 1))(*shape))
        rank.value = len(shape)

    return query


def _describe(api: Api, info: Handle) -> ValueType:
    def cast(to: str) -> int:
        return int(api.get(c_void_p, getattr(api, f"CastTypeInfoTo{to}Info"), info))

    def inner(function: object, outer: int) -> ValueType:
        return _describe(api, api.new("TypeInfo", function, outer))

    form = api.get(c_int, api.GetOnnxTypeFromTypeInfo, info)
    if form in (raw.ONNX_TYPE_TENSOR, raw.ONNX_TYPE_SPARSETENSOR):
        dtype = DTYPES.get(api.get(c_int, api.GetTensorElementType, cast("Tensor")))
        name = "tensor" if form == raw.ONNX_TYPE_TENSOR else "sparse_tensor"
        return ValueType(name, dtype, symbolic_shape(api, cast("Tensor")))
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


def symbolic_shape(api: Api, tensor_info: int) -> tuple[Dimension, ...]:
    """`dimensions`, with its symbol or None for each axis that is open."""
    lengths = dimensions(api, tensor_info)
    symbols = (c_char_p * len(lengths))()
    api.GetSymbolicDimensions(tensor_info, symbols, len(lengths))
    return tuple(
        length if length >= 0 else symbol.decode(errors="replace") or None
        for length, symbol in zip(lengths, symbols)
    )
