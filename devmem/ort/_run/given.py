"""Outputs that are written into memory that the caller gives."""

from __future__ import annotations

from collections.abc import Iterable
from ctypes import Array, c_void_p
from typing import Any

from devmem._core.handle import peek_state
from devmem._memory import UNFINISHED
from devmem._tensor.view import TensorView
from devmem.buffer import Buffer
from devmem.dtypes import CPU
from devmem.errors import OrtError
from devmem.ort import errors
from devmem.ort._run import non_arrays
from devmem.ort._run.checks import check_apart, check_value
from devmem.ort._run.model import LoadedModel
from devmem.ort._values.slots import ADDRESSES, WORD_SHIFT, Window, element

# The library's words, across versions, for a result that does not fit the memory bound for it.
_MISFIT = ("OrtValue shape verification failed", "pre-allocated output")


class Given:
    """The outputs of a frame that are in `plan.given`.

    Most are written `in_place`. The library ignores memory that is bound for an input, or for an
    optional with no value, so those outputs are `copied` there afterwards.
    """

    def __init__(self, model: LoadedModel, plan: Any, pointers: Array[c_void_p]) -> None:
        self._model, self._plan, self._apart = model, plan, list[Any]()
        self.in_place: dict[str, Window] = {}
        self.copied: dict[str, int] = {}
        fed, given = {*plan.inputs}, {*plan.given}
        for index, name in enumerate(plan.outputs):
            if name in given and model.outputs[name].dtype and name not in fed:
                self.in_place[name] = Window(
                    model.api, model.outputs[name], element(pointers, index)
                )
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
                view = non_arrays.check(self._model, slot, "output", value, self._plan.is_ordered)
            elif place != slot.place:
                slot.point_at(place)
            keep.append(view)
            places.append(slot.place)
        for slot in inputs:
            places.append(slot.place)
        if places == self._apart:  # which were found apart, and so need no check again
            return True
        self._apart = []
        keep += [check_value(self._model, "output", name, out[name]) for name in self.copied]
        items = map(non_arrays.item_of, keep)
        fed = dict(zip(self._plan.inputs, items))
        outputs: Any = dict(zip(self.names, items))
        check_apart(outputs, fed, self._plan.may_update)
        self._apart = [] if self.copied or None in places else places
        return False

    def copy_in(self, results: list[Any], out: Any, keep: list[Any]) -> None:
        """Copies the results that could not be written in place, and replaces them by `out`'s."""
        for (name, index), target in zip(self.copied.items(), keep[-len(self.copied) :]):
            if isinstance(item := results[index], TensorView):
                if item.shape != target.shape:
                    raise errors.InvalidShape(
                        f"output {name!r} has shape {list(item.shape)}, not {list(target.shape)}"
                    )
                target.copy_from(item)
                results[index] = out[name]

    def explain(self, error: OrtError, keep: list[Any]) -> OrtError:
        if not any(words in str(error) for words in _MISFIT):
            return error
        given = zip(self.in_place, keep[len(self._plan.inputs) :])
        shapes = {name: list(it.shape) for name, it in given}
        return errors.InvalidShape(f"a result does not fit its output, of {shapes}. {error}")


def check_written(given: Iterable[str], results: dict[str, Any]) -> None:
    """For calls that return no results, whose callers would go on to read stale memory."""
    for name in given:
        if results[name] is None:
            raise errors.Fail(f"the optional output {name!r} has no value, so it was not written")
