"""A model's inputs and outputs, and the checks of a tensor against them and against its peers."""

from __future__ import annotations

from collections.abc import Mapping
from operator import itemgetter
from typing import Any, Callable

from devmem._tensor.view import TensorView
from devmem.dtypes import DataType, MemoryType
from devmem.ort._native.api import c_string
from devmem.ort._native.types import type_of
from devmem.ort._values import items
from devmem.ort._values.items import Item
from devmem.ort.errors import InvalidAccess, InvalidShape
from devmem.ort.signature import NodeArg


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


def check_apart(
    outputs: Mapping[str, TensorView], inputs: Mapping[str, Item], may_update: bool = False
) -> None:
    """Refuses outputs that overlap one another or an input, unless it `may_update` a whole one."""
    spans = [
        (*_span(it), "input", name) for name in inputs for it in items.tensors_in(inputs[name])
    ]
    for name, tensor in outputs.items():
        spans.append((*_span(tensor), "output", name))
        echoed = inputs.get(name)
        if isinstance(echoed, TensorView) and tensor.shape != echoed.shape:
            wanted, given = list(echoed.shape), list(tensor.shape)
            raise InvalidShape(f"output {name!r} has shape {wanted}, not {given}")

    # In order of address, a span need only be compared with the furthest that earlier ones reach.
    furthest: dict[str, tuple[int, int, str, str]] = {}
    for span in sorted(it for it in spans if it[0] < it[1]):
        start, stop, role, _ = span
        for other in furthest.values():
            is_update = may_update and other[:3] == (start, stop, "input")
            if start < other[1] and "output" in (role, other[2]) and not is_update:
                output, rest = (span, other) if role == "output" else (other, span)
                raise InvalidAccess(
                    f"output {output[3]!r} overlaps {rest[2]} {rest[3]!r}: give it its own memory"
                )
        reached = furthest.setdefault(role, span)
        if stop > reached[1]:
            furthest[role], span = span, reached
        # The furthest input may be one that an output updates, and that must not hide the next.
        if role == "input" and span[:2] != furthest[role][:2]:
            furthest["next input"] = max(span, furthest.get("next input", span), key=itemgetter(1))


def _span(tensor: TensorView) -> tuple[int, int]:
    if tensor.allocation.memory_type is MemoryType.OPAQUE:  # whose addresses are mere tokens
        return -id(tensor.allocation), 1 - id(tensor.allocation)
    return tensor.address, tensor.address + tensor.nbytes
