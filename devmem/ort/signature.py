"""What a model declares about its inputs and outputs."""

from __future__ import annotations

from typing import Any, NamedTuple, Union

from devmem.dtypes import DataType
from devmem.errors import DataTypeError, RangeError

Dimension = Union[int, str, None]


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

    def check(self, tensor: Any) -> None:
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
