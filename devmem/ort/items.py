"""Values of every kind, on the Python side: from what a user gives, and back."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Callable, NamedTuple, Union

from devmem import arrays, lists, strings
from devmem.convert import as_tensor
from devmem.dtypes import DataType, MemoryType
from devmem.errors import AccessError, DataTypeError, DevmemError
from devmem.ort import errors
from devmem.ort.signature import Kind
from devmem.tensor import Tensor, TensorHolder

LARGEST_COPY = 64 * 1024
"""Up to this many bytes, copying a tensor is about as quick as sharing it."""


class Map(NamedTuple):
    keys: Tensor
    values: Tensor


Item = Union[Tensor, Map, "list[Item]", None]
"""A list is a sequence, and None is an optional with no value."""


class ItemHolder(TensorHolder):
    """OrtValue's base. It holds a tensor, or in `_composite` any other item."""

    __slots__ = ("_composite",)

    _composite: tuple[Item] | None


def convert(value: Any, kind: Kind, in_place: bool = False) -> Item:
    """A user's value as the `kind` that a model wants, or an error."""
    if isinstance(value, ItemHolder) and value._composite:
        value = to_python(value._composite[0], as_array)
    if kind.inner is None:
        return _tensor(value, kind, in_place)
    if kind.form == "optional":
        return None if value is None else convert(value, kind.inner, in_place)
    if in_place:
        raise AccessError(f"a {kind} cannot be used in place")
    if kind.form == "map" and isinstance(value, Mapping):
        keys = lists.from_list(list(value), kind.dtype)
        return Map(
            keys, _tensor(list(value.values()), kind.inner._replace(shape=keys.shape), False)
        )
    if kind.form == "seq" and isinstance(value, (list, tuple)):
        return [_element(index, it, kind.inner) for index, it in enumerate(value)]
    wanted = "dict" if kind.form == "map" else "list"
    raise DataTypeError(f"the model wants a {wanted} for {kind}, not {type(value).__name__}")


def tensors_in(item: Item) -> list[Tensor]:
    if isinstance(item, Tensor):
        return [item]
    return [tensor for part in item or () for tensor in tensors_in(part)]


def to_python(item: Item, present: Callable[[Tensor], Any]) -> Any:
    """Lists, dicts and None, with `present(tensor)` for each tensor."""
    if isinstance(item, Tensor):
        return present(item)
    if isinstance(item, Map):
        return dict(zip(*(arrays.copy_out(part).tolist() for part in item)))
    return None if item is None else [to_python(part, present) for part in item]


def as_array(tensor: Tensor) -> Any:
    """A result as an array. A small one is copied, so as not to pin the session's arena."""
    is_large = tensor.nbytes > LARGEST_COPY and tensor.allocation.memory_type is MemoryType.CPU
    return (
        arrays.share(tensor) if is_large and arrays.can_share(tensor) else arrays.copy_out(tensor)
    )


def _element(index: int, value: Any, kind: Kind) -> Item:
    try:
        return convert(value, kind)
    except DevmemError as error:
        raise errors.about(f"element {index}", error) from None


def _tensor(value: Any, kind: Kind, in_place: bool) -> Tensor:
    tensor = as_tensor(value, kind.dtype, in_place=in_place)
    if tensor.dtype is DataType.BYTES:
        if in_place:
            raise AccessError("strings cannot be used in place, because the library keeps its own")
        if not tensor.holds_strings:  # raw bytes say how many they hold only when they are read
            tensor = tensor._replace(shape=(len(strings.unframe(tensor)),))
    kind.check(tensor)
    return tensor
