"""The slots of a frame whose values are not plain arrays: Buffers, strings, lists and the rest."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Callable

from devmem._core import lazy
from devmem._core.handle import Handle, peek_state
from devmem._memory import UNFINISHED
from devmem._tensor import arrays
from devmem._tensor.view import TensorHolder, TensorView
from devmem.dtypes import BYTES, CPU
from devmem.ort._values import results
from devmem.ort._values.results import Result
from devmem.ort._values.slots import ADDRESSES, WORD_SHIFT, Output, Window

if TYPE_CHECKING:
    from devmem._tensor import handover
    from devmem.ort._values import inputs, items, native, strings
    from devmem.ort._values.items import Item
else:  # a run on host Buffers needs none of these
    handover = lazy.module("devmem._tensor.handover", globals())
    inputs, items, native, strings = lazy.modules(
        globals(), __package__, "inputs items native strings"
    )


class _Converted:
    """An input that needed a native value of its own: strings, a sequence, a map or an optional."""

    def __init__(self, item: Item, value: Any) -> None:
        self.item, self.value = item, value


_NO_ITEM = _Converted(None, None)


def fill(slot: Window, value: Any) -> Any:
    """Puts an input in its slot, and returns what the caller must hold until the run is over."""
    view = peek_state(value) if isinstance(value, TensorHolder) else value
    if type(view) is TensorView and not UNFINISHED:
        block, offset, _, shape, dtype, _ = view
        if dtype is slot.port.dtype and block.memory_type is CPU:
            place, owner = (block.address + offset, shape), block.keep
            if type(owner) is Result and owner.place == place and owner.dtype is dtype:
                slot.pointer.value, slot.place = owner.value, None  # it is fed back
            elif place != slot.place:
                slot.point_at(place)
            return view
    elif slot.writer and slot.writer.put(value):
        return _NO_ITEM
    elif slot.array_type:
        array: Any = None
        if type(value) is list:
            array = value = inputs.as_numbers(slot.places, slot.port, value)
        elif type(value) is slot.array_type and value.dtype == slot.array_dtype and not UNFINISHED:
            array = value.copy()  # since it is strided or unaligned
        if type(array) is slot.array_type:
            slot.point_at((ADDRESSES[id(array) >> WORD_SHIFT], array.shape))
            return array
    item = check(slot, "input", value)
    if slot.port.dtype:
        return item
    converted = _Converted(item, native.to_native(slot.places, item, slot.port.type))
    slot.pointer.value = converted.value.value
    if slot.writer is None and slot.port.type.element is BYTES:
        slot.writer = strings.Writer(slot.places.api, slot.port, slot.pointer)
    return converted


def check(slot: Window, role: str, value: Any) -> Any:
    """Checks a value in full, and points the slot at it if it is a tensor of numbers.

    If the slot `waits`, this first waits until the run may use the memory.
    """
    item: Any = inputs.check(slot.places, role, slot.port, value)
    if slot.waits and (tensors := items.tensors_in(item)):
        handover.wait_until_ready(tensors, tensors if role == "output" else ())
    if slot.port.dtype:
        slot.point_at((item.address, item.shape), slot.places.of(item))
        if slot.array_type is None:
            slot.expect_arrays()
    return item


def item_of(held: Any) -> Item:
    """The item in what a frame keeps for a slot."""
    if type(held) is TensorView:
        return held
    return held.item if type(held) is _Converted else arrays.from_array(held)


def taker(slot: Output, as_item: bool, is_echo: bool, is_on_host: bool) -> Callable[[], Any]:
    """A function that takes each result out of `slot`, as an item or else as Python's values."""
    places, kind, value = slot.places, slot.port.type, slot.value
    if as_item and slot.port.dtype and is_on_host and not is_echo:
        return results.Reader(places, value, slot.port.dtype).take
    if not as_item and kind.element is BYTES:
        return strings.Reader(places.api, value).take

    def take() -> Any:
        owner = Handle(places.api.ReleaseValue, places.result_owner)
        owner.value = value.disown()
        item = native.from_native(places, owner, kind)
        item = item.clone() if is_echo and isinstance(item, TensorView) else item
        return item if as_item else items.to_python(item, items.as_array)

    return take


def take_sparse(slot: Output, status: int) -> object:
    return results.take_sparse(slot.places, slot.value, slot.port.dtype, status)
