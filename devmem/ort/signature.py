"""What a model declares about its inputs and outputs."""

from __future__ import annotations

from ctypes import c_char_p, c_int, c_int64, c_size_t, c_void_p
from typing import NamedTuple, Union

from devmem._core.handle import Handle
from devmem._tensor.view import TensorView
from devmem.dtypes import DataType
from devmem.errors import DataTypeError, RangeError
from devmem.ort._native.api import Api
from devmem_raw import onnxruntime_data as raw

Dimension = Union[int, str, None]

# The C API numbers element types as ONNX does, except for these.
ELEMENT_CODES = {dtype: dtype.onnx_code for dtype in DataType} | {
    DataType.UINT2: raw.ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT2,
    DataType.INT2: raw.ONNX_TENSOR_ELEMENT_DATA_TYPE_INT2,
    DataType.FLOAT8_E8M0FNU: raw.ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT8E8M0,
}
DTYPES = {code: dtype for dtype, code in ELEMENT_CODES.items()}


class ValueType(NamedTuple):
    """The declared type of an input or output: a tensor, or a container of other values.

    `dtype` is a tensor's element type or a map's key type. `inner` is what a container holds.
    """

    form: str
    """One of "tensor", "sparse_tensor", "seq", "map", "optional", or else unsupported."""
    dtype: DataType | None = None
    shape: tuple[Dimension, ...] = ()
    inner: ValueType | None = None

    @property
    def element(self) -> DataType | None:
        """The element type of a tensor, and None for any other kind of value."""
        return self.dtype if self.form == "tensor" else None

    @property
    def is_supported(self) -> bool:
        return self.inner.is_supported if self.inner else self.dtype is not None

    def __str__(self) -> str:
        parts = [self.dtype.onnx_name] if self.dtype else []
        parts += [str(self.inner)] if self.inner else []
        return f"{self.form}({','.join(parts) or 'unknown'})"

    def check(self, tensor: TensorView) -> None:
        """Raises unless a tensor of this type may have that dtype and shape."""
        if tensor.dtype is not self.dtype:
            raise DataTypeError(f"the model wants {self.dtype}, and was given {tensor.dtype}")
        if self.shape and len(self.shape) != len(tensor.shape):
            raise self.misfit(tensor.shape)
        for wanted, length in zip(self.shape, tensor.shape):
            if wanted != length and type(wanted) is int:
                raise self.misfit(tensor.shape)

    def misfit(self, given: tuple[int, ...]) -> RangeError:
        """The error for a tensor whose shape this type does not allow."""
        return RangeError(f"the model wants shape {list(self.shape)}, and was given {list(given)}")


Kind = ValueType  # the name in stored pickles


class NodeArg:
    """The name, type and shape that a model declares for one of its inputs or outputs.

    A session's `get_inputs` and `get_outputs` make these, from the value's `name` and its declared
    type, `kind`. They are read-only, and stay valid after the session closes.
    """

    __slots__ = ("_c_name", "_kind", "_name")  # stored pickles set all three

    def __init__(self, name: str, kind: ValueType) -> None:
        self._name, self._kind = name, kind

    @property
    def name(self) -> str:
        """The name by which a run is given this input, or asked for this output."""
        return self._name

    @property
    def type(self) -> str:
        """The type as ONNX spells it, such as "tensor(float)" or "seq(tensor(int64))"."""
        return str(self._kind)

    @property
    def shape(self) -> list[Dimension]:
        """For each axis, its length, a symbol such as "batch", or None if it is unknown.

        The list is empty for a scalar, an unknown rank, a sequence or a map.
        """
        return list(self._kind.shape)

    @property
    def dtype(self) -> DataType | None:
        """The element type of a tensor, and None for any other kind of value."""
        return self._kind.element

    def __repr__(self) -> str:
        return f"NodeArg(name={self._name!r}, type={self.type!r}, shape={self.shape})"


def type_of(node: NodeArg) -> ValueType:
    """For devmem's own modules: all that the model declares about `node`."""
    return node._kind  # noqa: SLF001


def read(api: Api, session: Handle, role: str) -> list[NodeArg]:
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
