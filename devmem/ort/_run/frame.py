"""The native arguments of a run, which are built once and then filled for each run."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterable, Mapping
from ctypes import c_void_p
from functools import partial
from typing import TYPE_CHECKING, Any, Callable, NamedTuple

from devmem._core.handle import Handle, peek_state
from devmem._tensor import arrays
from devmem._tensor.view import TensorView
from devmem.buffer import Buffer
from devmem.dtypes import CPU, DataType
from devmem.errors import DataTypeError, DevmemError, OrtError
from devmem.ort import errors
from devmem.ort._native.api import argument, c_strings
from devmem.ort._native.refusals import about
from devmem.ort._run.model import LoadedModel, Port, check_apart
from devmem.ort._run.options import native_of
from devmem.ort._run.ordering import refuse_capture, waiting
from devmem.ort._run.windows import FreshOutput, GivenOutput, Input, item_of
from devmem.ort._values import items as _items
from devmem.ort._values import native, tensors
from devmem.ort._values.items import Item
from devmem.ort._values.results import Reader
from devmem.ort.run_options import RunOptions

if TYPE_CHECKING:
    from devmem.ort.memory_info import MemoryInfo

Shape = tuple[int, ...]

LARGEST_STAGED = 32 * 1024
"""Up to this many bytes, copying a tensor is quicker than making a native value for it."""
LARGEST_FRESH = 2**22
"""A larger result is better off in the library's arena, whose pages are mapped already."""
SLOT_BYTES = 2048
"""About what a slot takes, without any tensor."""
_REPEATS_TO_BIND = 16
"""A native binding is slow to make, so `out` gets one only once its memory has stayed put."""
# The library's words, across versions, for a result that does not fit the memory bound for it.
_MISFIT = ("OrtValue shape verification failed", "pre-allocated output")


class Plan(NamedTuple):
    """What a run is, apart from its values. All of its names have been checked."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    """In the order of the results. A name may repeat."""
    given: tuple[str, ...] = ()
    """The outputs for which the caller gives memory."""
    as_items: bool = False
    """Whether the other results are items, rather than arrays and Python values."""
    devices: tuple[tuple[str, MemoryInfo], ...] = ()
    """The outputs that the library is to allocate on a device."""
    carried_in: tuple[str, ...] = ()
    carried_out: tuple[str, ...] = ()
    """State tensors, in and out. They take the last slots, which the stepper fills."""
    may_update: bool = False
    """Whether a given output may be the whole of an input, as in a shared key-value cache."""
    is_ordered: bool = False
    """Whether the frame's owner runs it inside `ordering.ordered`, so that it need not wait."""


class Layout:
    """Shapes that have come more than once: of every input, and of the outputs that they fix."""

    def __init__(self, inputs: dict[str, Shape], outputs: dict[str, Shape]) -> None:
        self.inputs, self.outputs = inputs, outputs


class Frame:
    """Runs a plan, for one caller at a time. Drop a frame whose run has raised.

    With a `layout` it takes only arrays and Buffers of those shapes. It then stages small tensors
    in memory of its own, and binds the outputs whose shapes it knows.
    """

    def __init__(self, model: LoadedModel, plan: Plan, layout: Layout | None = None) -> None:
        self._model, self.plan, self._ndarray = model, plan, arrays.array_type()
        distinct = tuple(dict.fromkeys(plan.outputs))
        position = {name: index for index, name in enumerate(distinct)}
        self._order = None if distinct == plan.outputs else [position[it] for it in plan.outputs]
        ports_in = [model.inputs[it] for it in plan.inputs + plan.carried_in]
        ports_out = [model.outputs[it] for it in distinct + plan.carried_out]
        self._ports = ports_in, ports_out
        self.pointers_in = (c_void_p * len(ports_in))()
        self.pointers_out = (c_void_p * len(ports_out))()
        self.slots_out = tensors.slots(model.api, self.pointers_out)
        self.nbytes = SLOT_BYTES * (len(ports_in) + len(ports_out))

        self._storage: list[object] = []
        self._staged: list[tuple[str, Any, Shape, Any, DataType, memoryview]] = []
        self._sized: list[tuple[str, Shape]] = []
        self._inputs: list[Input] = []
        for index, port in enumerate(ports_in[: len(plan.inputs)]):
            self._add_input(index, port, layout.inputs[port.name] if layout else None)

        self._given: list[tuple[GivenOutput, list[Any]]] = []
        self._copied: list[tuple[str, list[Any]]] = []
        self._fresh: list[tuple[FreshOutput, list[Any]]] = []
        fed, given, devices = {it.name for it in ports_in}, {*plan.given}, dict(plan.devices)
        self._readers: list[Callable[[], Any]] = []
        for port, slot in zip(ports_out[: len(distinct)], self.slots_out):
            is_echo = port.name in fed
            if port.name in given:
                self._readers.append(self._add_given(port, slot, is_echo))
            elif layout and port.name in layout.outputs and not is_echo:
                self._readers.append(self._add_known(port, slot, layout.outputs[port.name]))
            else:
                self._readers.append(self._add_unknown(port, slot, is_echo, port.name in devices))
        if plan.is_ordered:
            for window in (*self._inputs, *(it for it, _ in self._given)):
                window.waits = False
        self._must_finish = not (model.cpu_only or plan.is_ordered)
        self._apart: object = None
        self._repeats = 0
        self._needs_fill = bool(self._inputs or self._given or self._copied or self._fresh)
        self._needs_fill |= model.captures is not None or model.user_stream is not None

        names_in, names_out = (
            c_strings(it.c_name for it in ports) for ports in (ports_in, ports_out)
        )
        arguments = names_in, self.pointers_in, len(names_in), names_out, len(names_out)
        self._unbound: tuple[Any, ...] = model.native_run, *arguments, self.pointers_out
        if devices:
            from devmem.ort._run.io_binding import run_to_devices

            places = [devices.get(it.name) for it in ports_out]
            inputs, outputs = (ports_in, self.pointers_in), (ports_out, self.slots_out, places)
            self._unbound = (partial(run_to_devices, model, inputs, outputs),)
        self._start_by(*self._unbound)
        if layout:
            self.bind_if_staged()

    def run(
        self,
        feed: Mapping[str, Any],
        options: RunOptions | None,
        out: Any = None,
        deadline: Callable[..., int | None] | None = None,
    ) -> list[Any] | None:
        """The results. None means that `feed` does not suit the layout, and nothing has run.

        `deadline(start_with, options, keep)` makes the native call, if the run has a timeout.
        """
        value: Any
        for name, dtype, shape, array, element, memory in self._staged:
            value = feed.get(name)
            if type(value) is self._ndarray:
                if value.shape != shape or (value.dtype is not dtype and value.dtype != dtype):
                    return None
                array[...] = value
            elif type(value) is Buffer and (view := peek_state(value)) is not None:
                block, start, nbytes, given_shape, given, _ = view
                if given is not element or given_shape != shape or block.memory_type is not CPU:
                    return None
                memory[:] = block.host[start : start + nbytes]
            else:
                return None
        keep = None
        if self._needs_fill:
            if self._must_finish:
                refuse_capture(self._model)
            for name, shape in self._sized:
                value = feed.get(name)
                if type(value) not in (self._ndarray, Buffer) or value.shape != shape:
                    return None
            keep = self.fill(feed, out)

        if deadline is not None:
            status = deadline(self.start_with, options, keep)
        else:
            status = self.start() if options is None else self.start_with(options)
        if status:
            raise self.error(status)
        results = []
        for read in self._readers:  # before Python 3.12, a comprehension costs a function call
            results.append(read())
        return results if self._order is None else list(map(results.__getitem__, self._order))

    def fill(self, feed: Mapping[str, Any], out: Any) -> list[Any]:
        """Points the slots at a run's memory. The caller holds the result until the run is over."""
        keep = []
        for slot in self._inputs:
            keep.append(slot.fill(feed[slot.name]))
        for fresh, result in self._fresh:
            result.append(fresh.fill())
        if out:
            places = []
            for output, result in self._given:
                value = out[output.name]
                keep.append(output.fill(value))
                places.append(output.place)
                result.append(value)
            for slot in self._inputs:
                places.append(slot.place)
            if places != self._apart:
                self._check_given(out, keep, places)
            elif self._repeats < _REPEATS_TO_BIND:
                self._repeats += 1
                if self._repeats == _REPEATS_TO_BIND:
                    self.bind()
        if self._model.captures:
            inputs, outputs = self._items(keep)
            bound = [*inputs.items(), *((it, outputs.get(it)) for it in self.plan.outputs)]
            self._guarded = self._model.captures.guard(self._function, bound)
            self.start = partial(self._guarded, *self._arguments)
        return keep

    def bind(self) -> None:
        """Switches to a native binding, which starts sooner, if no slot is left to the library.

        The binding goes on using the memory that the slots show now.
        """
        model, (ports_in, ports_out) = self._model, self._ports
        # On a device, a binding would copy the inputs now rather than at each run.
        if model.cpu_only and all(self.pointers_in) and all(self.pointers_out):
            from devmem.ort._run.io_binding import new_binding

            inputs, outputs = zip(ports_in, self.pointers_in), zip(ports_out, self.slots_out)
            self._start_by(model.native_run_with_binding, new_binding(model, inputs, outputs))

    def bind_if_staged(self) -> None:
        """`bind`, unless some slot must be filled for each run."""
        if not self._needs_fill:
            self.bind()

    def start_with(self, options: RunOptions) -> int | None:
        """`start()` with other options. Both return the native status, which is for `error`."""
        if self._must_finish:
            options = waiting(options)
        session, _, *arguments = self._arguments
        status: int | None = self._guarded(session, native_of(options), *arguments)
        return status

    def error(self, status: int) -> DevmemError:
        """The library checks the inputs' shapes. This says which is wrong in devmem's own words."""
        error: OrtError = self._model.api.error(status)
        for slot in self._inputs:
            if slot.shape is not None and not slot.port.fits(slot.shape):
                return about(f"input {slot.name!r}", slot.port.type.misfit(slot.shape))
        if self._given and any(words in str(error) for words in _MISFIT):
            shapes = {it.name: [*(it.shape or ())] for it, _ in self._given}
            return errors.InvalidShape(f"a result does not fit its output, of {shapes}. {error}")
        return error

    def _check_given(self, out: Any, keep: list[Any], places: list[Any]) -> None:
        """Refuses outputs that overlap. If all are windows, those `places` need no check again."""
        if self._repeats == _REPEATS_TO_BIND:
            self._start_by(*self._unbound)
        self._repeats, self._apart = 0, None
        for name, result in self._copied:
            keep.append(self._model.check_value("output", name, out[name]))
            result[:] = out[name], keep[-1]
        inputs, outputs = self._items(keep)
        check_apart(outputs, inputs, self.plan.may_update)
        self._apart = None if self._copied or None in places else places

    def _start_by(self, function: Callable[..., Any], *arguments: object) -> None:
        self._held = arguments
        model, self._function, self._guarded = self._model, function, function
        self._arguments = tuple(map(argument, (model.handle, model.default_options, *arguments)))
        self.start = partial(function, *self._arguments)

    def _items(self, keep: list[Any]) -> tuple[dict[str, Item], dict[str, Any]]:
        items = map(item_of, keep)
        inputs = dict(zip([it.name for it in self._inputs], items))
        names = [it.name for it, _ in self._given] + [name for name, _ in self._copied]
        return inputs, dict(zip(names, items))

    # Choosing each slot

    def _add_input(self, index: int, port: Port, shape: Shape | None) -> None:
        slot = Input(self._model, port, self.pointers_in, index)
        if shape is not None and (array := self._scratch(port, shape)) is not None:
            view = arrays.from_array(array)
            self._storage += slot, slot.fill(view)
            self._staged.append(
                (port.name, array.dtype, shape, array, view.dtype, view.allocation.host)
            )
            return
        self._inputs.append(slot)
        if shape is not None:
            self._sized.append((port.name, shape))

    def _add_given(self, port: Port, slot: Handle, is_echo: bool) -> Callable[[], Any]:
        result: list[Any] = []
        if port.dtype and not is_echo:
            self._given.append((GivenOutput(self._model, port, slot), result))
            return result.pop
        # The library ignores memory that is bound for an input, or for an optional with no value.
        self._copied.append((port.name, result))
        return partial(_copy_into, result, port, partial(_take, self._model, port, slot, False))

    def _add_known(self, port: Port, slot: Handle, shape: Shape) -> Callable[[], Any]:
        array = self._scratch(port, shape)
        if array is not None:
            GivenOutput(self._model, port, slot).fill(array)
            return array.copy  # type: ignore[no-any-return]
        if _nbytes(port, shape) > LARGEST_FRESH:
            return self._add_unknown(port, slot, False, False)
        result: list[Any] = []
        self._fresh.append((FreshOutput(self._model, port, slot, shape), result))
        return result.pop

    def _add_unknown(
        self, port: Port, slot: Handle, is_echo: bool, on_device: bool
    ) -> Callable[[], Any]:
        model = self._model
        if port.dtype and not is_echo and not on_device:
            reader = Reader(model.api, slot, port.dtype, model.result_owner)
            if self.plan.as_items:
                return reader.take_view
            if port.dtype.bits >= 8:
                with contextlib.suppress(DataTypeError):
                    return reader.for_arrays().take_array
        take = partial(_take, model, port, slot, is_echo)
        return take if self.plan.as_items else lambda: _items.to_python(take(), _items.as_array)

    def _scratch(self, port: Port, shape: Shape) -> Any:
        """An array to stage a tensor in, or None if it is too large."""
        import numpy as np

        if port.dtype is None or _nbytes(port, shape) > LARGEST_STAGED:
            return None
        self.nbytes += _nbytes(port, shape)
        return np.zeros(shape, port.dtype.numpy_dtype)


def check_written(given: Iterable[str], results: dict[str, Any]) -> None:
    """For calls that return no results, whose callers would go on to read stale memory."""
    for name in given:
        if results[name] is None:
            raise errors.Fail(f"the optional output {name!r} has no value, so it was not written")


def _nbytes(port: Port, shape: Shape) -> int:
    return math.prod(shape) * (port.dtype.itemsize if port.dtype else 0)


def _take(model: LoadedModel, port: Port, slot: Handle, is_echo: bool) -> Item:
    """Any output that the library allocated. One that is an input too shares its memory."""
    value = Handle(model.api.ReleaseValue, model.result_owner)
    value.value = slot.disown()
    item = native.from_native(model.places, value, port.type)
    return item.clone() if is_echo and isinstance(item, TensorView) else item


def _copy_into(result: list[Any], port: Port, take: Callable[[], Item]) -> Any:
    (given, target), item = result, take()
    result.clear()
    if not isinstance(item, TensorView):
        return None
    if item.shape != target.shape:
        raise errors.InvalidShape(
            f"output {port.name!r} has shape {list(item.shape)}, not {list(target.shape)}"
        )
    target.copy_from(item)
    return given
