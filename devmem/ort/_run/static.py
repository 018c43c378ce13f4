"""The static frame: a run of shapes that repeat, on memory that is bound beforehand."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from ctypes import c_void_p, memmove
from functools import partial
from typing import TYPE_CHECKING, Any

from devmem._core import lazy
from devmem._core.handle import Handle, peek_state
from devmem._memory import UNFINISHED
from devmem.dtypes import CPU, INTEGER_KINDS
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
    import numpy as np

    from devmem._tensor import view
    from devmem.ort._values import inputs
else:
    np = lazy.module("numpy", globals())
    view, inputs = lazy.modules(globals(), "devmem", "_tensor.view ort._values.inputs")

_LARGEST_STAGED = 32 * 1024
"""Up to this many bytes, copying a tensor is quicker than binding its own memory."""
_LARGEST_BOUND = 2**22
"""A larger result is better off in the library's arena, whose pages are mapped already."""
_ALIGNMENT = 64
"""That of the library's own tensors, and the widest that a kernel looks for."""
_WINDOWS = 4
"""An allocator gives a loop's arrays the same few addresses, so a slot keeps windows on a few."""
_COPIES_PER_WINDOW = 128
"""Once it has those, it copies this many small tensors from elsewhere before it moves one."""


def suits(model: LoadedModel, results: Mapping[str, Any]) -> bool:
    """Whether a StaticFrame can repeat a run, if the shapes of its `results` have been proved."""
    return all(
        # The library refuses memory whose shape is not the declared one.
        type(it) is np.ndarray
        and it.nbytes <= _LARGEST_BOUND
        and model.fetchable[name].fits(it.shape)
        for name, it in results.items()
    )


class _Slot:
    """One tensor of a binding. `address` is the caller's memory, if that is what is bound."""

    def __init__(self, places: Places, binding: Handle, role: str, port: Port, like: Any) -> None:
        element: Any = port.dtype
        self._places, self.port, self.name, self.address = places, port, port.name, -1
        self.shape, self.nbytes, self.dtype = like.shape, like.nbytes, element.numpy_dtype
        function = places.api.unchecked(f"Bind{role}", keeps_gil=True)
        self._bind = partial(function, argument(binding), port.c_name)
        self._bound: Any = None
        self.is_small, self._copies_left = like.nbytes <= _LARGEST_STAGED, 0
        self._mask = 0 if element.kind in INTEGER_KINDS else _ALIGNMENT - 1
        self._staging: Any = None
        # By address and by offset in `_staging`: a call that binds it, its window, and any array.
        self._known: dict[int, tuple[Any, ...]] = {}
        self._copies: dict[int, tuple[Any, ...]] = {}

    def take(self, value: Any, address: int) -> bool:
        """Binds `value` or a copy, or else returns False. `address` is 0 if it must be copied."""
        found = self._known.get(address)
        if found is None and self.is_small and (self._copies_left or not address):
            self._copies_left -= bool(address)
            offset = address & self._mask
            found = self._copies.get(offset) or self._stage(offset)
            if type(value) is np.ndarray:
                found[2][...] = value
            else:
                memmove(ADDRESSES[id(found[2]) >> WORD_SHIFT], address, self.nbytes)
            address = -1
        elif found is None:
            if not address:
                return False
            spare = self._known.pop(next(iter(self._known))) if len(self._known) == _WINDOWS else ()
            found = self._known[address] = self._window_on(address, spare)
            self._copies_left = _COPIES_PER_WINDOW if len(self._known) == _WINDOWS else 0
        if found is not self._bound and (status := found[0]()):
            raise self._places.api.error(status)
        self._bound, self.address = found, address
        return True

    def _stage(self, offset: int) -> tuple[Any, ...]:
        memory, start = self._staging = self._staging or _aligned(self.nbytes + _ALIGNMENT)
        array = np.ndarray(self.shape, self.dtype, memory, start + offset)
        self._copies[offset] = *self._window_on(ADDRESSES[id(array) >> WORD_SHIFT], ()), array
        return self._copies[offset]

    def new_array(self) -> Any:
        """Binds a new array, and returns it."""
        array = np.ndarray(self.shape, self.dtype, *_aligned(self.nbytes))
        self.take(array, ADDRESSES[id(array) >> WORD_SHIFT])
        return array

    def _window_on(self, address: int, spare: tuple[Any, ...]) -> tuple[Any, ...]:
        window = spare[1] if spare else Window(self._places, self.port, c_void_p())
        window.point_at((address, self.shape))
        return partial(self._bind, argument(window.value)), window


def _aligned(nbytes: int) -> Any:
    """New memory, and the offset in it of `nbytes` aligned bytes."""
    memory = np.empty(nbytes + _ALIGNMENT, np.uint8)
    return memory, -ADDRESSES[id(memory) >> WORD_SHIFT] % _ALIGNMENT


class StaticFrame:
    """Repeats a run that it `suits`, on other values of the same shapes.

    A kernel's rounding depends on how its floats are aligned. So an input is read where it lies, or
    from a copy that lies as far past an aligned address, and outputs are aligned as the library's
    own are. That is why it gives the general frame's bits.

    It serves one caller at a time. Drop one whose run has raised.
    """

    def __init__(
        self, model: LoadedModel, feed: Mapping[str, Any], results: Mapping[str, Any]
    ) -> None:
        self._model, self.binding = model, new_binding(model, (), ())
        new_slot = partial(_Slot, model.places, self.binding)
        self._inputs = [new_slot("Input", model.inputs[name], it) for name, it in feed.items()]
        made = [new_slot("Output", model.fetchable[name], it) for name, it in results.items()]
        self._large, self._fresh = [it for it in made if not it.is_small], deque[Any]()
        self._readers = [it.new_array().copy if it.is_small else self._fresh.popleft for it in made]
        self.nbytes = sum(it.nbytes for it in self._inputs + made if it.is_small)
        arguments = model.handle, model.default_options, self.binding
        self._start = partial(model.native_run_with_binding, *map(argument, arguments))

    def run(
        self, feed: dict[str, Any], options: RunOptions | None, deadline: Deadline | None
    ) -> list[Any] | None:
        """The results. None means that `feed` does not suit the frame, and nothing has run."""
        if UNFINISHED:
            return None
        keep = []
        for slot in self._inputs:
            value: Any = feed.get(slot.name)
            if type(value) is np.ndarray or (
                type(value) is list
                and type(value := inputs.as_numbers(self._model.places, slot.port, value))
                is np.ndarray
            ):
                dtype, flags = value.dtype, value.flags
                if value.shape != slot.shape or (dtype is not slot.dtype and dtype != slot.dtype):
                    return None
                is_plain = flags.carray or (flags.c_contiguous and flags.aligned)
                address = ADDRESSES[id(value) >> WORD_SHIFT] if is_plain else 0
            else:
                value = peek_state(value) if isinstance(value, view.TensorHolder) else value
                if type(value) is not view.TensorView:
                    return None
                block, offset, _, shape, element, _ = value
                if (
                    shape != slot.shape
                    or element is not slot.port.dtype
                    or block.memory_type is not CPU
                ):
                    return None
                address = block.address + offset
            if address != slot.address and not slot.take(value, address):
                return None
            keep.append(value)
        if self._large:
            self._fresh += map(_Slot.new_array, self._large)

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
