"""The native call that every kind of run comes down to."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from ctypes import POINTER, byref, c_size_t, c_void_p
from functools import partial
from typing import TYPE_CHECKING

from devmem.errors import OrtError
from devmem.handle import Handle
from devmem.ort import items, tensors, values
from devmem.ort.api import argument, c_strings
from devmem.ort.errors import InvalidShape
from devmem.ort.items import Item
from devmem.ort.model import Model
from devmem.ort.options import RunOptions
from devmem.ort.signature import NodeArg
from devmem.tensor import Tensor

if TYPE_CHECKING:
    from devmem.ort.memory_info import MemoryInfo

# The library's words, across versions, for a result that does not fit the memory bound for it.
_MISFIT = ("OrtValue shape verification failed", "pre-allocated output")


class Call:
    """The arguments of a run, and everything that they point to. For one caller at a time.

    Outputs in `bound` are written in place. The library allocates the others, on the host unless
    they are in `devices`; a call with any such device runs once only. `start()` runs with the
    default options. Its result goes to `finish`, unless that and `echoes` are both empty.
    """

    __slots__ = ("_bound", "_keep", "_model", "_reads", "_unread", "echoes", "slots", "start")

    def __init__(
        self,
        model: Model,
        inputs: Mapping[str, Item],
        names: Sequence[str],
        bound: Mapping[str, Tensor],
        devices: Mapping[str, MemoryInfo] | None = None,
        repeated: bool = False,
    ) -> None:
        self._model, self._bound = model, bound
        self._reads = [tensor for item in inputs.values() for tensor in items.tensors_in(item)]
        self.settle()
        given, places = self._native(inputs, model.feedable), self._native(bound, model.outputs)
        wanted = {model.outputs[name]._c_name: name for name in names}
        self._keep: list[object] = [given, places]
        self._unread: tuple[Handle, list[str]] | None = None
        self.slots: dict[str, Handle] = {}
        # For an output that is itself an input, the library ignores the memory that was bound.
        self.echoes = [
            (bound[it], echo) for it in bound if isinstance(echo := inputs.get(it), Tensor)
        ]

        # A binding is the quicker to run, but copies inputs to a device when they are bound.
        if devices or (repeated and model.cpu_only and len(places) == len(wanted)):
            function = model.native_run_with_binding
            arguments = self._bind(given, places, wanted, devices or {})
        else:
            function, arguments = model.native_run, self._list(given, places, wanted)
        if model.captures:
            function = model.captures.guard(
                function, [*inputs.items(), *((it, bound.get(it)) for it in names)]
            )
        arguments = [model.handle, model.default_options, *arguments]
        self.start = partial(function, *map(argument, arguments))

    def settle(self) -> None:
        """Waits for the copies that are queued on the tensors."""
        for group, writes in ((self._reads, False), (self._bound.values(), True)):
            for tensor in group:
                tensor.allocation.settle(tensor.offset, tensor.nbytes, writes)

    def run(self, options: RunOptions | None) -> None:
        self.finish(self.start() if options is None else self.start_with(options))

    def start_with(self, options: RunOptions) -> int | None:
        session, _, *arguments = self.start.args
        status: int | None = self.start.func(session, self._model.run_options(options), *arguments)
        return status

    def finish(self, status: int | None) -> None:
        if status:
            raise self._explained(self._model.api.error(status))
        for target, source in self.echoes:
            target.copy_from(source)
        if self._unread:
            self._read_binding(*self._unread)

    def take(self, name: str) -> Item:
        """An output that the library allocated in the last run. Nothing else shares it."""
        model = self._model
        value = Handle(model.api.ReleaseValue, None if model.cpu_only else model.handle)
        value.value = self.slots[name].disown()
        item = values.from_native(model, value, model.outputs[name]._kind)
        if isinstance(item, Tensor) and any(
            item.overlaps(it) or item.address == it.address for it in self._reads
        ):
            return item.clone()
        return item

    def _native(self, given: Mapping[str, Item], nodes: dict[str, NodeArg]) -> dict[bytes, Handle]:
        return {
            nodes[name]._c_name: values.to_native(self._model, item, nodes[name]._kind)
            for name, item in given.items()
            if item is not None  # which the library takes an absent optional to be
        }

    def _explained(self, error: OrtError) -> OrtError:
        if not (self._bound and is_misfit(error)):
            return error
        shapes = {name: list(tensor.shape) for name, tensor in self._bound.items()}
        return InvalidShape(f"a result does not fit its output, of {shapes}. {error}")

    def _bind(
        self,
        given: dict[bytes, Handle],
        places: dict[bytes, Handle],
        wanted: dict[bytes, str],
        devices: Mapping[str, MemoryInfo],
    ) -> list[object]:
        api, session = self._model.api, self._model.handle
        binding = api.new("IoBinding", api.CreateIoBinding, session, keep=(session, given, places))
        self._keep.append(binding)
        for c_name, value in given.items():
            api.BindInput(binding, c_name, value)
        for c_name, name in wanted.items():
            if c_name in places:
                api.BindOutput(binding, c_name, places[c_name])
            else:
                place = devices[name]._pointer if name in devices else api.cpu_memory
                api.BindOutputToDevice(binding, c_name, place)
        if devices:
            api.SynchronizeBoundInputs(binding)
            self._unread = binding, list(wanted.values())
        return [binding]

    def _read_binding(self, binding: Handle, names: list[str]) -> None:
        api, results, count = self._model.api, POINTER(c_void_p)(), c_size_t()
        self.slots = {name: Handle(api.ReleaseValue, self._model.handle) for name in names}
        try:
            api.GetBoundOutputValues(binding, api.allocator, byref(results), byref(count))
        finally:
            for slot, address in zip(self.slots.values(), results[: count.value]):
                slot.value = address
            api.AllocatorFree(api.allocator, results)

    def _list(
        self, given: dict[bytes, Handle], places: dict[bytes, Handle], wanted: dict[bytes, str]
    ) -> list[object]:
        results = (c_void_p * len(wanted))()
        for index, (c_name, name) in enumerate(wanted.items()):
            if c_name in places:
                results[index] = places[c_name].value
            else:
                self.slots[name] = tensors.slot(self._model.api, results, index)
        inputs = (c_void_p * len(given))(*[value.value for value in given.values()])
        return [c_strings(given), inputs, len(given), c_strings(wanted), len(wanted), results]


def is_misfit(error: OrtError) -> bool:
    return any(words in str(error) for words in _MISFIT)
