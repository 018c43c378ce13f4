"""Slots for memory that the caller gives: inputs, and outputs that are written in place."""

from __future__ import annotations

import struct
from ctypes import POINTER, Array, byref, c_size_t, c_void_p, cast, sizeof
from functools import partial
from typing import TYPE_CHECKING, Any

from devmem import ranges
from devmem._core.cpython import HAS_PYTHON_API
from devmem._core.handle import Handle, peek_state
from devmem._memory.ordering import UNFINISHED
from devmem._tensor import arrays, handover
from devmem._tensor.view import TensorHolder, TensorView
from devmem.buffer import Buffer
from devmem.dtypes import MemoryType
from devmem.ort._native.api import argument
from devmem.ort._native.types import ELEMENT_CODES
from devmem.ort._run.model import LoadedModel, Port
from devmem.ort._values import items
from devmem.ort._values import native as values
from devmem.ort._values.items import Item
from devmem.ort._values.results import Result

if TYPE_CHECKING:
    from devmem.ort.memory_info import MemoryInfo

_CPU = MemoryType.CPU
_RANKS = [(struct.Struct(f"{rank}q").pack, argument(rank)) for rank in range(ranges.MAX_RANK + 1)]
_AS_THE_SHAPE_SAYS = argument(ranges.MAX_BYTES)
# In numpy's C ABI, an array's data pointer comes straight after the object header. Reading it
# there, as `_DATA[id(array) // _WORD]`, takes a fifth of the time of any other way.
_DATA: Any = cast(object.__basicsize__, POINTER(c_size_t)) if HAS_PYTHON_API else None
_WORD = sizeof(c_size_t)


class Window:
    """A native value that describes memory, and owns none of it.

    Between runs it dangles. It is pointed at its memory before each, which costs nothing if that
    has the same address and shape as before.

    The slots below take an array or a host tensor of the right dtype as it is. All else goes
    through `LoadedModel.check_value`, which converts or refuses it.
    """

    def __init__(self, model: LoadedModel, port: Port, value: Handle) -> None:
        self.model, self.port, self.name = model, port, port.name
        self.place: Any = None
        """The address and shape of the host memory that the slot shows through this window."""
        self.shape: tuple[int, ...] | None = None
        """That of the tensor in the slot, whether it is there through this window or not."""
        self.waits = True
        """Whether filling the slot waits until the run may use the memory."""
        self._api = api = model.api
        self._value, self._result, self._address = value, byref(value), c_void_p()
        self._create, self._release = (
            api.unchecked("CreateTensorWithDataAsOrtValue"),
            api.release_instantly,
        )
        self._host, self._code = argument(api.cpu_memory), ELEMENT_CODES.get(port.dtype)  # type: ignore[arg-type]
        self._ndarray: Any = None  # until the slot has been given an array
        self._numpy_dtype: Any = None

    def point_at(
        self, place: tuple[int, tuple[int, ...]], device: MemoryInfo | None = None
    ) -> int | None:
        """Returns the new native value."""
        value, address, self.place = self._value, self._address, None
        old, value.value = value.value, None
        self._release(old)
        address.value, shape = place
        pack, rank = _RANKS[len(shape)]
        memory = self._host if device is None else argument(device)
        status = self._create(
            memory, address, _AS_THE_SHAPE_SAYS, pack(*shape), rank, self._code, self._result
        )
        if status:
            raise self._api.error(status)
        self.place, self.shape = place if device is None else None, shape
        return value.value

    def _check(self, role: str, value: Any) -> Item:
        item = self.model.check_value(role, self.name, value)
        is_plain = type(item) is TensorView and item.allocation.memory_type is _CPU
        if self.waits and (UNFINISHED or not is_plain):
            tensors = items.tensors_in(item)
            handover.wait_until_ready(tensors, tensors if role == "output" else ())
        dtype = self.port.dtype
        if (
            type(value) is arrays.array_type()
            and dtype
            and dtype.bits >= 8
            and value.dtype.isnative
        ):
            self._ndarray, self._numpy_dtype = type(value), value.dtype
        return item


class Input(Window):
    """Fills `pointers[index]`. An earlier run's result goes back in as the native value it was."""

    def __init__(
        self, model: LoadedModel, port: Port, pointers: Array[c_void_p], index: int
    ) -> None:
        super().__init__(model, port, Handle(model.api.release_instantly))
        self._pointers, self._index = pointers, index

    def fill(self, value: Any) -> Any:
        """Returns what the caller must hold until the run is over."""
        if type(value) is self._ndarray:
            dtype, shape, flags = value.dtype, value.shape, value.flags
            if (
                (dtype is not self._numpy_dtype and dtype != self._numpy_dtype)
                or not (flags.carray or (flags.c_contiguous and flags.aligned))
                or UNFINISHED
            ):
                return self._fill_checked(value)
            base = value.base
            if (
                base is not None
                and getattr(base, "result_dtype", None) is dtype
                and base.result_shape == shape
            ):
                self._pointers[self._index], self.place = base.value, None
                self.shape = shape
                return value
            address = arrays.address_of(value) if _DATA is None else _DATA[id(value) // _WORD]
        else:
            view = peek_state(value) if isinstance(value, TensorHolder) else value
            if type(view) is not TensorView:
                return self._fill_checked(value)
            block, offset, _, shape, dtype, _ = value = view
            if dtype is not self.port.dtype or block.memory_type is not _CPU or UNFINISHED:
                return self._fill_checked(value)
            address, owner = block.address + offset, block.keep
            if type(owner) is Result and owner.place == (address, shape) and owner.dtype is dtype:
                self._pointers[self._index], self.place = owner.value, None
                self.shape = shape
                return value
        if (place := (address, shape)) != self.place:
            self._pointers[self._index] = self.point_at(place)
        return value

    def _fill_checked(self, value: Any) -> Any:
        item = self._check("input", value)
        if isinstance(item, TensorView) and self.port.dtype:
            place, device = (item.address, item.shape), self.model.places.of(item)
            if place != self.place or device:
                self._pointers[self._index] = self.point_at(place, device)
            return item
        native = values.to_native(self.model.places, item, self.port.type)
        self.place = self.shape = None
        self._pointers[self._index] = native.value
        return Converted(item, native)


class Converted:
    """An input that needed a native value of its own: strings, a sequence, a map or an optional."""

    def __init__(self, item: Item, native: Handle) -> None:
        self.item, self.native = item, native


def item_of(held: Any) -> Item:
    """The item in what `fill` returned."""
    if type(held) is TensorView:
        return held
    return held.item if type(held) is Converted else arrays.from_array(held)


class GivenOutput(Window):
    """Has the library write an output into the caller's memory. `value` is its place in the run."""

    def fill(self, value: Any) -> Any:
        """Returns what the caller must hold until the run is over."""
        view, place = value, None
        if type(value) is self._ndarray:
            dtype = value.dtype
            if (dtype is self._numpy_dtype or dtype == self._numpy_dtype) and value.flags.carray:
                address = arrays.address_of(value) if _DATA is None else _DATA[id(value) // _WORD]
                place = address, value.shape
        elif type(view := peek_state(value) if type(value) is Buffer else value) is TensorView:
            block, offset, _, shape, dtype, readonly = view
            if dtype is self.port.dtype and block.memory_type is _CPU and not readonly:
                place = block.address + offset, shape

        if place is None or UNFINISHED or (place != self.place and not self.port.fits(place[1])):
            view = self._check("output", value)
            assert isinstance(view, TensorView)
            self.point_at((view.address, view.shape), self.model.places.of(view))
        elif place != self.place:
            self.point_at(place)
        return view


class FreshOutput(Window):
    """Has the library write an output of a known `shape` into a new array."""

    def __init__(
        self, model: LoadedModel, port: Port, value: Handle, shape: tuple[int, ...]
    ) -> None:
        import numpy as np

        super().__init__(model, port, value)
        assert port.dtype is not None
        self._shape, self._new = shape, partial(np.empty, shape, port.dtype.numpy_dtype)

    def fill(self) -> Any:
        array = self._new()
        address = arrays.address_of(array) if _DATA is None else _DATA[id(array) // _WORD]
        if (place := (address, self._shape)) != self.place:
            self.point_at(place)
        return array
