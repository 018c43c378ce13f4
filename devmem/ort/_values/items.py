"""Items: the values that a model takes and gives, in devmem's own form, and as Python values."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Callable, NamedTuple, Union

from devmem._tensor import arrays
from devmem._tensor.view import TensorHolder, TensorView
from devmem.dtypes import MemoryType
from devmem.ort._native.types import Port, SparseHolder, parts_of
from devmem.ort._values.slots import LARGEST_COPY
from devmem.ort._values.strings import Strings


class Map(NamedTuple):
    keys: TensorView
    values: TensorView


Item = Union[TensorView, Strings, Map, SparseHolder, "dict[Any, Any]", "list[Item]", None]
"""A list is a sequence, None is an optional with no value, and a dict is a map from a run."""


class ItemHolder(TensorHolder):
    """The base of OrtValue. A tensor is its `_state`, and any other item is in `_composite`."""

    __slots__ = ("_composite",)

    _composite: tuple[Item] | None


def is_empty_optional(value: object) -> bool:
    """Whether `value` is an OrtValue that has no value."""
    return isinstance(value, ItemHolder) and value._composite == (None,)  # noqa: SLF001


def tensors_in(item: Item) -> list[TensorView]:
    if isinstance(item, TensorView):
        return [item]
    if isinstance(item, (Strings, dict)):
        return []
    if isinstance(item, SparseHolder):
        return [parts_of(item).values]
    return [tensor for part in item or () for tensor in tensors_in(part)]


def to_python(item: Item, present: Callable[[TensorView], Any]) -> Any:
    """`item` as lists, dicts and None, with `present(tensor)` in place of each tensor."""
    if isinstance(item, TensorView):
        return present(item)
    if isinstance(item, Strings):
        return present(item.framed())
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


class Held(NamedTuple):
    """Given to `OrtValue()` to have it hold any item, with ONNX's spelling of its type."""

    item: Item
    type_name: str = ""
    is_copy: bool = False


def held(ports: dict[str, Port], names: Iterable[str], results: Iterable[Item]) -> list[Any]:
    """The `results` of the outputs with those `names`, each as `OrtValue()` takes it."""
    return [
        it if type(it) is TensorView else Held(it, str(ports[name].type))
        for name, it in zip(names, results)
    ]
