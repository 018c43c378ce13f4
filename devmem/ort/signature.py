"""What a model declares about its inputs and outputs."""

from __future__ import annotations

from collections.abc import Collection
from ctypes import c_char_p, c_int, c_int64, c_size_t, c_void_p
from typing import Union

from devmem.dtypes import BY_ONNX_CODE, DataType
from devmem.errors import DataTypeError, RangeError
from devmem.handle import Handle
from devmem.ort.api import Api, c_string
from devmem.tensor import Tensor
from devmem_raw import onnxruntime as raw

Dimension = Union[int, str, None]


class NodeArg:
    """An input or output of a model."""

    __slots__ = ("_c_name", "_dtype", "_name", "_shape", "_type")

    def __init__(
        self, name: str, type: str, shape: tuple[Dimension, ...], dtype: DataType | None
    ) -> None:
        self._name, self._type, self._shape, self._dtype = name, type, shape, dtype
        self._c_name = c_string(name, "a name")

    @property
    def name(self) -> str:
        return self._name

    @property
    def type(self) -> str:
        """ONNX's spelling, such as "tensor(float)"."""
        return self._type

    @property
    def shape(self) -> list[Dimension]:
        """A length, a symbol or None for each axis. Empty for a scalar or an unknown rank."""
        return list(self._shape)

    @property
    def dtype(self) -> DataType | None:
        """The element type of a tensor, and None for any other kind of value."""
        return self._dtype

    def __repr__(self) -> str:
        return f"NodeArg(name={self._name!r}, type={self._type!r}, shape={self.shape})"

    def _check(self, tensor: Tensor) -> None:
        if tensor.dtype is not self._dtype:
            raise DataTypeError(f"the model wants {self._dtype}, and was given {tensor.dtype}")
        declared, given = self._shape, tensor.shape
        if declared and (
            len(declared) != len(given)
            or any(type(want) is int and want != got for want, got in zip(declared, given))
        ):
            raise RangeError(f"the model wants shape {self.shape}, and was given {list(given)}")


def read(api: Api, session: Handle, kind: str) -> list[NodeArg]:
    """`kind` is "Input", "Output" or "OverridableInitializer"."""
    nodes = []
    for index in range(api.get(c_size_t, getattr(api, f"SessionGet{kind}Count"), session)):
        name = api.text(getattr(api, f"SessionGet{kind}Name"), session, index)
        info = api.new("TypeInfo", getattr(api, f"SessionGet{kind}TypeInfo"), session, index)
        nodes.append(NodeArg(name, *_describe(api, info)))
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


def _describe(api: Api, info: Handle) -> tuple[str, tuple[Dimension, ...], DataType | None]:
    def cast(to: str) -> int:
        return int(api.get(c_void_p, getattr(api, f"CastTypeInfoTo{to}Info"), info))

    def inner(function: object, outer: int) -> tuple[str, tuple[Dimension, ...], DataType | None]:
        return _describe(api, api.new("TypeInfo", function, outer))

    kind = api.get(c_int, api.GetOnnxTypeFromTypeInfo, info)
    if kind in (raw.ONNX_TYPE_TENSOR, raw.ONNX_TYPE_SPARSETENSOR):
        tensor_info = cast("Tensor")
        code = api.get(c_int, api.GetTensorElementType, tensor_info)
        name, shape = f"tensor({_element_name(code)})", _symbolic_shape(api, tensor_info)
        if kind == raw.ONNX_TYPE_SPARSETENSOR:
            return f"sparse_{name}", shape, None
        return name, shape, BY_ONNX_CODE.get(code)
    if kind == raw.ONNX_TYPE_SEQUENCE:
        return f"seq({inner(api.GetSequenceElementType, cast('SequenceType'))[0]})", (), None
    if kind == raw.ONNX_TYPE_MAP:
        key = _element_name(api.get(c_int, api.GetMapKeyType, cast("MapType")))
        return f"map({key},{inner(api.GetMapValueType, cast('MapType'))[0]})", (), None
    if kind == raw.ONNX_TYPE_OPTIONAL:
        name, shape, _ = inner(api.GetOptionalContainedTypeInfo, cast("OptionalType"))
        return f"optional({name})", shape, None
    return "opaque", (), None


def _element_name(code: int) -> str:
    return BY_ONNX_CODE[code].onnx_name if code in BY_ONNX_CODE else f"type {code}"


def _symbolic_shape(api: Api, tensor_info: int) -> tuple[Dimension, ...]:
    lengths = dimensions(api, tensor_info)
    symbols = (c_char_p * len(lengths))()
    api.GetSymbolicDimensions(tensor_info, symbols, len(lengths))
    return tuple(
        length if length >= 0 else symbol.decode(errors="replace") or None
        for length, symbol in zip(lengths, symbols)
    )
