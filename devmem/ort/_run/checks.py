"""Checks the values that a caller gives, and converts them to items."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from operator import itemgetter
from typing import Any

from devmem._core.handle import peek_state
from devmem._tensor import python
from devmem._tensor.view import TensorHolder, TensorView
from devmem.dtypes import CPU, MemoryType, array_type
from devmem.errors import DataTypeError, DevmemError
from devmem.ort._native.refusals import about
from devmem.ort._run.model import LoadedModel, pairs
from devmem.ort._values import items
from devmem.ort._values.inputs import convert
from devmem.ort._values.items import Item
from devmem.ort.errors import InvalidAccess, InvalidShape


def check_value(
    model: LoadedModel, role: str, name: str, value: Any, in_place: bool = False
) -> Item:
    """Converts `value` for the "input" `name`, or checks it as memory for that "output"."""
    port = model.port(role, name)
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
        for tensor in items.tensors_in(item):
            model.places.of(tensor)
    except DevmemError as error:
        raise about(f"{role} {name!r}", error) from None
    return item


def as_tensor(model: LoadedModel, name: str, value: Any) -> Any:
    """`value` as an array or a TensorView, for an input whose dtype an array can have."""
    if type(value) is list and (ndarray := array_type()):
        dtype: Any = model.inputs[name].dtype
        try:
            shape, elements, types = python.flatten(value, True)
            if (packed := python.pack(elements, types, dtype)) is not None:
                return ndarray(shape, dtype.numpy_dtype, packed)
        except ValueError:  # which is raised again below, with the input's name
            pass
    return check_value(model, "input", name, value)


def check_inputs(
    model: LoadedModel, feed: Mapping[str, Any], in_place: bool = False
) -> dict[str, Item]:
    """Converts a whole feed."""
    given = model.check_feed(feed)
    return {name: check_value(model, "input", name, it, in_place) for name, it in given.items()}


def check_outputs(
    model: LoadedModel, out: Mapping[str, Any], inputs: dict[str, Item]
) -> dict[str, TensorView]:
    given: Any = {name: check_value(model, "output", name, it) for name, it in pairs(out)}
    check_apart(given, inputs)
    return given  # type: ignore[no-any-return]


def held(model: LoadedModel, names: Iterable[str], results: Iterable[Item]) -> list[Any]:
    """The `results` of the outputs with those `names`, each as `OrtValue()` takes it."""
    return [
        it if type(it) is TensorView else items.Held(it, str(model.outputs[name].type))
        for name, it in zip(names, results)
    ]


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
