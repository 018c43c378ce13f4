"""What a model declares about its inputs and outputs."""

from __future__ import annotations

from collections.abc import Collection
from ctypes import c_char_p, c_int, c_int64, c_size_t, c_void_p
from typing import NamedTuple, Union

from devmem.dtypes import DataType
from devmem.errors import DataTypeError, RangeError
from devmem.handle import Handle
from devmem.ort.api import Api, c_string
from devmem.tensor import Tensor
from devmem_raw import onnxruntime as raw

Dimension = Union[int, str, None]

# The C API numbers element types as ONNX does, except for these. The last is newer than 1.24.
ELEMENT_CODES = {dtype: dtype.onnx_code for dtype in DataType} | {
    DataType.UINT2: raw.ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT2,
    DataType.INT2: raw.ONNX_TENSOR_ELEMENT_DATA_TYPE_INT2,
    DataType.FLOAT8_E8M0FNU: 26,
}
_DTYPES = {code: dtype for dtype, code in ELEMENT_CODES.items()}


class Kind(NamedTuple):
    """A type of ONNX's. `dtype` is a tensor's element or a map's key; `inner` is what is held."""

    form: str
    """One of "tensor", "seq", "map", "optional", or else unsupported."""
    dtype: DataType | None = None
    shape: tuple[Dimension, ...] = ()
    inner: Kind | None = None

    @property
    def is_supported(self) -> bool:
        return self.inner.is_supported if self.inner else self.form == "tensor" and bool(self.dtype)

    def __str__(self) -> str:
        parts = [self.dtype.onnx_name] if self.dtype else []
        parts += [str(self.inner)] if self.inner else []
        return f"{self.form}({','.join(parts) or 'unknown'})"

    def check(self, tensor: Tensor) -> None:
        if tensor.dtype is not self.dtype:
            raise DataTypeError(f"the model wants {self.dtype}, and was given {tensor.dtype}")
        declared, given = self.shape, tensor.shape
        if declared and (
            len(declared) != len(given)
            or any(type(want) is int and want != got for want, got in zip(declared, given))
        ):
            raise RangeError(f"the model wants shape {list(declared)}, and was given {list(given)}")


class NodeArg:
    """An input or output of a model."""

    __slots__ = ("_c_name", "_kind", "_name")

    def __init__(self, name: str, kind: Kind) -> None:
        self._name, self._kind = name, kind
        self._c_name = c_string(name, "a name")

    @property
    def name(self) -> str:
        return self._name

    @property
    def type(self) -> str:
        """ONNX's spelling, such as "tensor(float)"."""
        return str(self._kind)

    @property
    def shape(self) -> list[Dimension]:
        """A length, a symbol or None for each axis. Empty for a scalar or an unknown rank."""
        return list(self._kind.shape)

    @property
    def dtype(self) -> DataType | None:
        """The element type of a tensor, and None for any other kind of value."""
        return self._kind.dtype if self._kind.form == "tensor" else None

    def __repr__(self) -> str:
        return f"NodeArg(name={self._name!r}, type={self.type!r}, shape={self.shape})"


def read(api: Api, session: Handle, role: str) -> list[NodeArg]:
    """`role` is "Input", "Output" or "OverridableInitializer"."""
    nodes = []
    for index in range(api.get(c_size_t, getattr(api, f"SessionGet{role}Count"), session)):
        name = api.text(getattr(api, f"SessionGet{role}Name"), session, index)
        info = api.new("TypeInfo", getattr(api, f"SessionGet{role}TypeInfo"), session, index)
        nodes.append(NodeArg(name, _describe(api, info)))
    return nodes


def dimensions(api: Api, tensor_info: Handle | int) -> tuple[int, ...]:
    rank = api.get(c_size_t, api.GetDimensionsCount, tensor_info)
    lengths = (c_int64 * rank)()
    api.GetDimensions(tensor_info, lengths, rank)
    return tuple(lengths)


def suggest(name: object, known: Collection[str], closeness: float = 0.6) -> str:
    """The end of a message about a `name` that is not among `known`."""
    import difflib

    close = difflib.get_close_matches(str(name), known, n=1, cutoff=closeness)
    if close:
        return f"; did you mean {close[0]!r}?"
    return f"; it has {', '.join(map(repr, list(known)[:20])) or 'none'}"


def _describe(api: Api, info: Handle) -> Kind:
    def cast(to: str) -> int:
        return int(api.get(c_void_p, getattr(api, f"CastTypeInfoTo{to}Info"), info))

    def inner(function: object, outer: int) -> Kind:
        return _describe(api, api.new("TypeInfo", function, outer))

    form = api.get(c_int, api.GetOnnxTypeFromTypeInfo, info)
    if form in (raw.ONNX_TYPE_TENSOR, raw.ONNX_TYPE_SPARSETENSOR):
        dtype = _DTYPES.get(api.get(c_int, api.GetTensorElementType, cast("Tensor")))
        name = "tensor" if form == raw.ONNX_TYPE_TENSOR else "sparse_tensor"
        return Kind(name, dtype, _symbolic_shape(api, cast("Tensor")))
    if form == raw.ONNX_TYPE_SEQUENCE:
        # The library does not hold a sequence's elements to their declared shape.
        element = inner(api.GetSequenceElementType, cast("SequenceType"))
        return Kind("seq", inner=element._replace(shape=()))
    if form == raw.ONNX_TYPE_MAP:
        key = _DTYPES.get(api.get(c_int, api.GetMapKeyType, cast("MapType")))
        return Kind(
            "map", key, inner=inner(api.GetMapValueType, cast("MapType"))._replace(shape=())
        )
    if form == raw.ONNX_TYPE_OPTIONAL:
        held = inner(api.GetOptionalContainedTypeInfo, cast("OptionalType"))
        return Kind("optional", shape=held.shape, inner=held)
    return Kind("opaque")


def _symbolic_shape(api: Api, tensor_info: int) -> tuple[Dimension, ...]:
    lengths = dimensions(api, tensor_info)
    symbols = (c_char_p * len(lengths))()
    api.GetSymbolicDimensions(tensor_info, symbols, len(lengths))
    return tuple(
        length if length >= 0 else symbol.decode(errors="replace") or None
        for length, symbol in zip(lengths, symbols)
    )
