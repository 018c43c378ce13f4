"""Values of every kind, on the Python side: from what a user gives, and back."""

from __future__ import annotations

from collections.abc import Mapping
from operator import attrgetter
from typing import Any, Callable, NamedTuple, Union

from devmem._tensor import arrays, python, strings
from devmem._tensor.convert import as_tensor
from devmem._tensor.view import TensorHolder, TensorView
from devmem.dtypes import DataType, MemoryType
from devmem.errors import AccessError, DataTypeError, DevmemError
from devmem.ort import errors
from devmem.ort.signature import ValueType

LARGEST_COPY = 4 * 1024
"""A result of up to this many bytes is copied, which is quicker than sharing it."""


class Map(NamedTuple):
    keys: TensorView
    values: TensorView


class SparseParts:
    """A sparse tensor's format, its dense shape, its values, and its one or two sets of indices."""

    def __init__(
        self, form: int, shape: tuple[int, ...], values: TensorView, indices: tuple[TensorView, ...]
    ) -> None:
        self.format, self.shape, self.values, self.indices = form, shape, values, indices

    def as_if_dense(self) -> TensorView:
        """Its values under the whole shape. That describes it, and must never be read."""
        return self.values._replace(shape=self.shape)


class SparseHolder:
    """SparseTensor's base. It is an item, and the user's form of that item too."""

    __slots__ = ("_parts",)

    _parts: SparseParts


parts_of: Callable[[SparseHolder], SparseParts] = attrgetter("_parts")

Item = Union[TensorView, Map, SparseHolder, "dict[Any, Any]", "list[Item]", None]
"""A list is a sequence, None is an optional with no value, and a dict is a map from a run."""


class ItemHolder(TensorHolder):
    """OrtValue's base. It holds a tensor, or in `_composite` any other item."""

    __slots__ = ("_composite",)

    _composite: tuple[Item] | None


def convert(value: Any, kind: ValueType, in_place: bool = False) -> Item:
    """A user's value as the `kind` that a model wants, or an error. It also takes an item."""
    if isinstance(value, ItemHolder) and (composite := value._composite):  # noqa: SLF001
        value = to_python(composite[0], as_array)
    if kind.form == "tensor":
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


def tensors_in(item: Item) -> list[TensorView]:
    if isinstance(item, TensorView):
        return [item]
    if isinstance(item, dict):
        return []
    if isinstance(item, SparseHolder):
        return [parts_of(item).values]
    return [tensor for part in item or () for tensor in tensors_in(part)]


def to_python(item: Item, present: Callable[[TensorView], Any]) -> Any:
    """Lists, dicts and None, with `present(tensor)` for each tensor."""
    if isinstance(item, TensorView):
        return present(item)
    if isinstance(item, dict):
        return item.copy()
    if isinstance(item, Map):
        return dict(zip(*(arrays.copy_out(part).tolist() for part in item)))
    return [to_python(part, present) for part in item] if isinstance(item, list) else item


def as_array(tensor: TensorView) -> Any:
    """A result as an array. A small one is copied, so as not to pin the session's arena."""
    is_large = tensor.nbytes > LARGEST_COPY and tensor.allocation.memory_type is MemoryType.CPU
    return (
        arrays.share(tensor) if is_large and arrays.can_share(tensor) else arrays.copy_out(tensor)
    )


def _element(index: int, value: Any, kind: ValueType) -> Item:
    try:
        return convert(value, kind)
    except DevmemError as error:
        raise errors.about(f"element {index}", error) from None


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


def _tensor(value: Any, kind: ValueType, in_place: bool) -> TensorView:
    if kind.dtype is DataType.BYTES and arrays.is_numpy(value) and value.dtype.name[:4] == "void":
        value = strings.frame(value.ravel().tolist(), value.shape)
    tensor = value if type(value) is TensorView else as_tensor(value, kind.dtype, in_place=in_place)
    if tensor.dtype is DataType.BYTES:
        if in_place:
            raise AccessError("strings cannot be used in place, because the library keeps its own")
        if not tensor.holds_strings:  # raw bytes say how many they hold only when they are read
            tensor = tensor._replace(shape=(len(strings.unframe(tensor)),))
    kind.check(tensor)
    return tensor
