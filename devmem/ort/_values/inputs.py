"""Converts what a user feeds a model into the item that the model declares.

A new kind of Python object that holds a tensor goes in `_tensor.convert`, which Buffers use too.
"""

from __future__ import annotations

from collections.abc import Mapping
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from devmem._core import lazy
from devmem._core.handle import peek_state
from devmem._memory import UNFINISHED
from devmem._tensor import arrays, python, strings
from devmem._tensor.convert import as_tensor
from devmem._tensor.view import TensorHolder, TensorView
from devmem.dtypes import BYTES, CPU, DataType, array_type
from devmem.errors import AccessError, DataTypeError, DevmemError
from devmem.ort import errors
from devmem.ort._native.refusals import about
from devmem.ort._native.types import Port, SparseHolder, parts_of
from devmem.ort._values.items import Item, ItemHolder, Map, as_array, tensors_in, to_python
from devmem.ort._values.places import Places
from devmem.ort._values.strings import Strings
from devmem.ort.signature import ValueType

if TYPE_CHECKING:
    import numpy as np
else:
    np = lazy.module("numpy", globals())


def check(places: Places, role: str, port: Port, value: Any, in_place: bool = False) -> Item:
    """Converts `value` for an "input", or checks it as memory for an "output". Errors name it."""
    if role == "input" and isinstance(value, TensorHolder) and not in_place:
        view: TensorView | None = peek_state(value)
        is_plain = view and view.dtype is port.dtype and view.allocation.memory_type is CPU
        if view and is_plain and port.fits(view.shape):
            return view
    try:
        item = convert(value, port.type, in_place or role == "output")
        if role == "output":
            if not isinstance(item, TensorView):
                raise DataTypeError("it needs memory, and not None")
            item.check_writable()
        for tensor in tensors_in(item):
            places.of(tensor)
    except DevmemError as error:
        raise about(f"{role} {port.name!r}", error) from None
    return item


def as_numbers(places: Places, port: Port, value: Any) -> Any:
    """`check` for an input whose dtype an array can have. A plain list becomes an array."""
    if type(value) is list and (ndarray := array_type()):
        dtype: Any = port.dtype
        try:
            shape, elements, types = python.flatten(value, True)
            if (packed := python.pack(elements, types, dtype)) is not None:
                return ndarray(shape, dtype.numpy_dtype, packed)
            is_batch = types == {ndarray} and not UNFINISHED
            layouts = {*map(attrgetter("dtype", "shape"), elements)} if is_batch else None
            if layouts and layouts == {(dtype.numpy_dtype, elements[0].shape)}:
                return np.array(elements).reshape(shape + elements[0].shape)
        except ValueError:  # which is raised again below, with the input's name
            pass
    return check(places, "input", port, value)


def convert(value: Any, kind: ValueType, in_place: bool = False) -> Item:
    """Converts `value`, which may be an item already, to `kind`. `in_place` forbids a copy."""
    if isinstance(value, ItemHolder) and (composite := value._composite):  # noqa: SLF001
        value = to_python(composite[0], as_array)
    if kind.form == "tensor":
        if kind.dtype is BYTES and not in_place and type(value) is not TensorView:
            found = value if type(value) is Strings else _strings(value, kind)
            if found is not None:
                kind.check(found)
                return found
        return _tensor(value, kind, in_place)
    if kind.form == "optional" and kind.inner:
        return None if value is None else convert(value, kind.inner, in_place)
    if in_place:
        raise AccessError(f"a {kind} cannot be used in place")
    if kind.inner is None:
        return _sparse(value, kind)
    if kind.form == "map" and isinstance(value, Map):
        return value
    if kind.form == "map" and isinstance(value, Mapping):
        return _map(value, kind.dtype, kind.inner)
    if kind.form == "seq" and isinstance(value, (list, tuple)):
        return [_element(index, it, kind.inner) for index, it in enumerate(value)]
    wanted = "dict" if kind.form == "map" else "list"
    raise DataTypeError(f"the model wants a {wanted} for {kind}, not {type(value).__name__}")


def _element(index: int, value: Any, kind: ValueType) -> Item:
    try:
        return convert(value, kind)
    except DevmemError as error:
        raise about(f"element {index}", error) from None


def _map(value: Mapping[Any, Any], key_type: DataType | None, kind: ValueType) -> Map:
    try:
        keys = python.from_list(list(value), key_type)
        return Map(keys, _tensor(list(value.values()), kind._replace(shape=keys.shape), False))
    except DataTypeError as error:
        raise errors.InvalidMap(*error.args) from None


def _sparse(value: Any, kind: ValueType) -> SparseHolder:
    if not isinstance(value, SparseHolder):
        raise DataTypeError(f"the model wants a SparseTensor, not {type(value).__name__}")
    kind.check(parts_of(value).as_if_dense())
    return value


def _strings(value: Any, kind: ValueType) -> Strings | None:
    """Python's own strings, or an array of them. None for anything else."""
    if isinstance(value, python.TYPES):
        shape, elements, _ = python.flatten(value)
    elif hasattr(value, "__array__") and not isinstance(value, (TensorHolder, bytes)):
        array = value if type(value) is array_type() else arrays.as_arrays([value])[0]
        if array.dtype.kind not in "OSUT" and array.dtype.name[:4] != "void":
            return None
        shape, elements = array.shape, array.ravel().tolist()
    else:
        return None
    return Strings(elements, shape)


def _tensor(value: Any, kind: ValueType, in_place: bool) -> TensorView:
    tensor = value if type(value) is TensorView else as_tensor(value, kind.dtype, in_place=in_place)
    if tensor.dtype is BYTES:
        if in_place:
            raise AccessError("strings cannot be used in place, because the library keeps its own")
        if not tensor.holds_strings:  # raw bytes say how many they hold only when they are read
            tensor = tensor._replace(shape=(len(strings.unframe(tensor)),))
    kind.check(tensor)
    return tensor
