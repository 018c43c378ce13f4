"""The static frame: a run of shapes that repeat, on memory that is bound beforehand."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from ctypes import c_void_p
from functools import partial
from typing import TYPE_CHECKING, Any

from numpy import dtype as numpy_dtype
from numpy import empty, ndarray

from devmem._core import lazy
from devmem._core.handle import Handle, peek_state
from devmem._memory import UNFINISHED
from devmem.dtypes import CPU, array_dtype
from devmem.ort._native.api import argument
from devmem.ort._native.types import Port
from devmem.ort._run.frame import Deadline
from devmem.ort._run.io_binding import new_binding
from devmem.ort._run.model import LoadedModel
from devmem.ort._run.options import native_of
from devmem.ort._values.places import Places
from devmem.ort._values.slots import ADDRESSES, WORD_SHIFT, Window
from devmem.ort.run_options import RunOptions

if TYPE_CHECKING:
    from devmem._tensor import view as tensors
    from devmem.ort._values import inputs
else:
    inputs = lazy.module("devmem.ort._values.inputs", globals())
    tensors = lazy.module("devmem._tensor.view", globals())

_LARGEST_COPIED = 32 * 1024
"""Up to this many bytes, copying a result is quicker than binding a new array for it."""
_LARGEST_BOUND = 2**22
"""A larger result is better off in the library's arena, whose pages are mapped already."""
_ALIGNMENT, _BYTE = 64, numpy_dtype("u1")
_WINDOWS = 4
"""For each slot. An allocator gives a loop's arrays the same few addresses again and again."""


def suits(model: LoadedModel, results: Mapping[str, Any]) -> bool:
    """Whether a StaticFrame can repeat a run, if the shapes of its `results` have been proved."""
    return all(
        # The library refuses memory whose shape is not the declared one.
        type(it) is ndarray and it.nbytes <= _LARGEST_BOUND and model.fetchable[name].fits(it.shape)
        for name, it in results.items()
    )


class _Slot:
    """One tensor of a binding, which is at `address`."""

    def __init__(self, places: Places, binding: Handle, role: str, port: Port, like: Any) -> None:
        self._places, self.port, self.name, self.address = places, port, port.name, -1
        self.shape, self.nbytes, self.dtype = like.shape, like.nbytes, array_dtype(port.dtype)
        bind = places.api.unchecked(f"Bind{role}", keeps_gil=True)
        self._bind = partial(bind, argument(binding), port.c_name)
        self._windows: dict[int, Window] = {}

    def move_to(self, address: int) -> None:
        windows = self._windows
        if address not in windows:
            if len(windows) < _WINDOWS:
                windows[address] = Window(self._places, self.port, c_void_p())
            else:
                windows[address] = windows.pop(next(iter(windows)))
            windows[address].point_at((address, self.shape))
        if status := self._bind(windows[address].value):
            raise self._places.api.error(status)
        self.address = address

    def new_array(self) -> Any:
        """Moves to a new array, aligned as the library's own results are."""
        memory = empty(self.nbytes + _ALIGNMENT, _BYTE)
        start = ADDRESSES[id(memory) >> WORD_SHIFT]
        skipped = -start % _ALIGNMENT
        if start + skipped != self.address:
            self.move_to(start + skipped)
        return ndarray(self.shape, self.dtype, memory, skipped)


class StaticFrame:
    """Repeats a run that it `suits`, on other values of the same shapes.

    Kernels round differently as their memory is aligned. So each input is read where it lies, and
    each output is aligned as in the general frame, which makes the two give the same bits.

    It serves one caller at a time. Drop one whose run has raised.
    """

    def __init__(
        self, model: LoadedModel, feed: Mapping[str, Any], results: Mapping[str, Any]
    ) -> None:
        self._model, places = model, model.places
        self.binding = binding = new_binding(model, (), ())
        self._inputs = [
            _Slot(places, binding, "Input", model.inputs[k], v) for k, v in feed.items()
        ]
        outputs = [
            _Slot(places, binding, "Output", model.fetchable[k], v) for k, v in results.items()
        ]
        self._large, self._fresh = (
            [it for it in outputs if it.nbytes > _LARGEST_COPIED],
            deque[Any](),
        )
        self._readers = [
            self._fresh.popleft if it in self._large else it.new_array().copy for it in outputs
        ]
        self.nbytes = sum(it.nbytes for it in outputs if it not in self._large)
        arguments = model.handle, model.default_options, binding
        self._start = partial(model.native_run_with_binding, *map(argument, arguments))

    def run(
        self, feed: dict[str, Any], options: RunOptions | None, deadline: Deadline | None
    ) -> list[Any] | None:
        """The results. None means that `feed` does not suit the frame, and nothing has run."""
        keep = []
        for slot in self._inputs:
            value: Any = feed.get(slot.name)
            if type(value) is list:
                value = inputs.as_numbers(self._model.places, slot.port, value)
            if type(value) is ndarray:
                if (
                    value.shape != slot.shape
                    or (value.dtype is not slot.dtype and value.dtype != slot.dtype)
                    or not (
                        value.flags.carray or (value.flags.c_contiguous and value.flags.aligned)
                    )
                ):
                    return None
                address = ADDRESSES[id(value) >> WORD_SHIFT]
            else:
                value = peek_state(value) if isinstance(value, tensors.TensorHolder) else value
                if type(value) is not tensors.TensorView:
                    return None
                block, offset, _, shape, dtype, _ = value
                if (
                    shape != slot.shape
                    or dtype is not slot.port.dtype
                    or block.memory_type is not CPU
                ):
                    return None
                address = block.address + offset
            if address != slot.address:
                slot.move_to(address)
            keep.append(value)
        if UNFINISHED:
            return None
        for slot in self._large:
            self._fresh.append(slot.new_array())

        if deadline is not None:
            status = deadline(self.start_with, options, keep)
        else:
            status = self._start() if options is None else self.start_with(options)
        if status:
            raise self._model.api.error(status)
        results = []
        for read in self._readers:  # before Python 3.12, a comprehension costs a function call
            results.append(read())
        return results

    def start_with(self, options: RunOptions) -> Any:
        session, _, binding = self._start.args
        return self._start.func(session, native_of(options), binding)
