"""Outputs that are written into memory that the caller gives."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from ctypes import Array, c_void_p
from operator import itemgetter
from typing import Any

from devmem._core.handle import peek_state
from devmem._memory import UNFINISHED
from devmem._tensor.view import TensorView
from devmem.buffer import Buffer
from devmem.dtypes import CPU, MemoryType
from devmem.errors import OrtError
from devmem.ort import errors
from devmem.ort._run.model import LoadedModel, pairs
from devmem.ort._values import items, non_arrays
from devmem.ort._values.items import Item
from devmem.ort._values.slots import ADDRESSES, WORD_SHIFT, Window, element
from devmem.ort.errors import InvalidAccess, InvalidShape

# The library's words, across versions, for a result that does not fit the memory bound for it.
_MISFIT = ("OrtValue shape verification failed", "pre-allocated output", "Tensor size mismatch")


class Given:
    """The outputs of a frame that are in `plan.given`.

    Most are written `in_place`. The library ignores memory that is bound for an input, or for an
    optional with no value, so those outputs are `copied` there afterwards. `updates` is whether one
    is the memory of an input.
    """

    updates = False

    def __init__(self, model: LoadedModel, plan: Any, pointers: Array[c_void_p]) -> None:
        self._model, self._plan, self._apart = model, plan, list[Any]()
        self.in_place: dict[str, Window] = {}
        self.copied: dict[str, int] = {}
        fed, given = {*plan.inputs}, {*plan.given}
        for index, name in enumerate(plan.outputs):
            if name in given and model.outputs[name].dtype and name not in fed:
                port, pointer = model.outputs[name], element(pointers, index)
                self.in_place[name] = Window(model.places, port, pointer, not plan.is_ordered)
            elif name in given:
                self.copied[name] = index
        self._windows, self.names = [*self.in_place.values()], (*self.in_place, *self.copied)

    def fill(self, out: Any, inputs: list[Window], keep: list[Any]) -> bool:
        """Points the slots at `out`, and adds that memory to `keep`, which has the inputs'.

        Returns whether every slot shows the same host memory as in the last run.
        """
        places = []
        for slot in self._windows:
            view = value = out[slot.name]
            place = None
            if type(value) is slot.array_type:
                if value.dtype == slot.array_dtype and value.flags.carray:
                    place = ADDRESSES[id(value) >> WORD_SHIFT], value.shape
            elif type(view := peek_state(value) if type(value) is Buffer else value) is TensorView:
                block, offset, _, shape, dtype, readonly = view
                if dtype is slot.port.dtype and block.memory_type is CPU and not readonly:
                    place = block.address + offset, shape
            if not place or UNFINISHED or (place != slot.place and not slot.port.fits(place[1])):
                view = non_arrays.check(slot, "output", value)
            elif place != slot.place:
                slot.point_at(place)
            keep.append(view)
            places.append(slot.place)
        for slot in inputs:
            places.append(slot.place)
        if places == self._apart:  # which were found apart, and so need no check again
            return True
        self._apart = []
        keep += [self._model.check_value("output", name, out[name]) for name in self.copied]
        found = map(non_arrays.item_of, keep)
        fed = dict(zip(self._plan.inputs, found))
        outputs: Any = dict(zip(self.names, found))
        self.updates = check_apart(outputs, fed, self._plan.may_update)
        self._apart = [] if self.copied or None in places else places
        return False

    def copy_in(self, results: list[Any], out: Any, keep: list[Any]) -> None:
        """Copies the results that could not be written in place, and replaces them by `out`'s."""
        for (name, index), target in zip(self.copied.items(), keep[-len(self.copied) :]):
            if isinstance(item := results[index], TensorView):
                if item.shape != target.shape:
                    raise InvalidShape(
                        f"output {name!r} has shape {list(item.shape)}, not {list(target.shape)}"
                    )
                target.copy_from(item)
                results[index] = out[name]

    def explain(self, error: OrtError, keep: list[Any]) -> OrtError:
        if not any(words in str(error) for words in _MISFIT):
            return error
        given = zip(self.in_place, keep[len(self._plan.inputs) :])
        shapes = {name: list(it.shape) for name, it in given}
        return InvalidShape(f"a result does not fit its output. You gave {shapes}. {error}")


def check_outputs(
    model: LoadedModel, out: Mapping[str, Any], inputs: dict[str, Item], may_update: bool = False
) -> dict[str, TensorView]:
    given: Any = {name: model.check_value("output", name, it) for name, it in pairs(out)}
    check_apart(given, inputs, may_update)
    return given  # type: ignore[no-any-return]


def check_apart(
    outputs: Mapping[str, TensorView], inputs: Mapping[str, Item], may_update: bool = False
) -> bool:
    """Refuses outputs that overlap one another or an input, unless it `may_update` a whole one.

    Returns whether one does that.
    """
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
    updates = False
    for span in sorted(it for it in spans if it[0] < it[1]):
        start, stop, role, _ = span
        for other in furthest.values():
            is_update = may_update and other[:3] == (start, stop, "input")
            updates |= is_update and role == "output"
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
    return updates


def _span(tensor: TensorView) -> tuple[int, int]:
    if tensor.allocation.memory_type is MemoryType.OPAQUE:  # whose addresses are mere tokens
        return -id(tensor.allocation), 1 - id(tensor.allocation)
    return tensor.address, tensor.address + tensor.nbytes


def check_written(given: Iterable[str], results: dict[str, Any]) -> None:
    """For calls that return no results, whose callers would go on to read stale memory."""
    for name in given:
        if results[name] is None:
            raise errors.Fail(f"the optional output {name!r} has no value, so it was not written")
