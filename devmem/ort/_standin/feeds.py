"""What the official package makes of a feed that `devmem.ort` refuses, or what it says of it."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from devmem._tensor.convert import as_tensor
from devmem.dtypes import BYTES, DataType, array_dtype
from devmem.errors import DevmemError
from devmem.ort._run.model import LoadedModel
from devmem.ort._standin.errors import marked
from devmem.ort.errors import InvalidArgument
from devmem.ort.signature import ValueType

_ADVICE = "Please fix either the inputs/outputs or the model."
_C_TYPES = {DataType.INT64: "int64_t", DataType.FLOAT32: "float"}


def checked(model: LoadedModel, names: Any, feed: Any) -> tuple[Any, dict[str, Any]]:
    """A run's output names and its feed, converted as the official package would.

    Raises what that package would: a RuntimeError for a list or a dict that does not convert, and
    InvalidArgument for a wrong name, dtype or shape.
    """
    feed = {
        name: _convert(it, model.inputs[name].type, name) if name in model.inputs else it
        for name, it in feed.items()
    }
    complaints = [
        complaint(model, "input", name, it) for name, it in feed.items() if it is not None
    ]
    if isinstance(names, Iterable) and not isinstance(names, (str, Mapping)):
        names = [it.decode() if isinstance(it, bytes) else it for it in names]
        for name in (it for it in names if not isinstance(it, str)):
            raise TypeError(f"an output's name is a str, and not {name!r}")
        complaints += [complaint(model, "output", it) for it in names]
    for first in filter(None, complaints):
        raise marked(InvalidArgument(first))
    return names or None, feed


def as_texts(value: Any) -> Any:
    """An object array, with `str` of each element that is not a string. Anything else stays."""
    if type(value) is not np.ndarray or value.dtype.kind != "O":
        return value
    texts = value.flatten()
    for position, it in enumerate(texts.tolist()):
        # The official package would make b"a" the four characters b'a'.
        if type(it) is not str and not isinstance(it, (str, bytes)):
            texts[position] = str(it)
    return texts.reshape(value.shape)


def unmasked(value: Any) -> Any:
    """The data of a masked array, hidden elements and all. Anything else stays as it is."""
    return np.asarray(value) if isinstance(value, np.ndarray) else value


def complaint(model: LoadedModel, role: str, name: str, value: Any = None) -> str:
    """What the library would say of `value` as the "input" or "output" `name`, or else ""."""
    port = (model.inputs if role == "input" else model.outputs).get(name)
    if port is None:
        return f"Invalid input name: {name}" if role == "input" else f"Invalid output name:{name}"
    kind = (port.type.form == "optional" and port.type.inner) or port.type
    with contextlib.suppress(DevmemError):
        if kind.form == "tensor" and value is not None:
            if isinstance(value, np.ndarray) and value.dtype.kind in "OSU":
                return _misfit(kind, role, name, BYTES, value.shape)
            tensor = as_tensor(value, kind.dtype)
            return _misfit(kind, role, name, tensor.dtype, tensor.shape)
    return ""


def _misfit(kind: ValueType, role: str, name: str, dtype: DataType, shape: tuple[int, ...]) -> str:
    if dtype is not kind.dtype:
        given = f"tensor({dtype.onnx_name})"
        return f"Unexpected {role} data type. Actual: ({given}) , expected: ({kind})"
    if kind.shape and len(shape) != len(kind.shape):
        ranks = f"Got: {len(shape)} Expected: {len(kind.shape)}"
        return f"Invalid rank for {role}: {name} {ranks} {_ADVICE}"
    rows = "".join(
        f" index: {axis} Got: {length} Expected: {wanted}\n"
        for axis, (length, wanted) in enumerate(zip(shape, kind.shape))
        if type(wanted) is int and length != wanted
    )
    start = f"Got invalid dimensions for {role}: {name} for the following indices"
    return rows and f"{start}\n{rows} {_ADVICE}"


def _convert(value: Any, kind: ValueType, name: str) -> Any:
    if kind.inner is None:
        return _tensor(value, kind.element)
    if kind.form == "optional":
        return _convert(value, kind.inner, name)
    if kind.form == "seq" and isinstance(value, list):
        return [_convert(it, kind.inner, name) for it in value]
    if kind.form == "map" and isinstance(value, Mapping):
        keys = (_number(it, "key", kind.dtype, name) for it in value)
        values = (_number(it, "value", kind.inner.dtype, name) for it in value.values())
        return dict(zip(keys, values))
    return value


def _number(value: Any, part: str, dtype: DataType | None, name: str) -> Any:
    """A map's key or value."""
    if dtype is BYTES:
        return str(value)
    if dtype in _C_TYPES and not hasattr(value, "__float__"):
        raise RuntimeError(
            f"Unexpected {part} type  {type(value)}, it cannot be linked to C type "
            f"{_C_TYPES[dtype]} for input '{name}'."
        )
    return np.float32(value) if dtype is DataType.FLOAT32 else value


def _tensor(value: Any, dtype: DataType | None) -> Any:
    if isinstance(value, list) and (target := object if dtype is BYTES else array_dtype(dtype)):
        value = _array(value, target)
    return as_texts(unmasked(value)) if dtype is BYTES else unmasked(value)


def _array(rows: list[Any], dtype: Any) -> Any:
    """numpy's own conversion, which drops fractions. An integer that would wrap is refused."""
    with contextlib.suppress(ValueError, TypeError, OverflowError):
        array = np.array(rows, dtype)
        given = np.array(rows) if array.dtype.kind in "iu" else array
        if given is array or given.dtype.kind not in "iuf" or (abs(given - array) < 1).all():
            return array
    raise RuntimeError("Could not create tensor from given input list")
