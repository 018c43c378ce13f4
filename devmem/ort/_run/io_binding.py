"""The library's own `OrtIoBinding`: quicker to start, and the only way to results on a device."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from ctypes import POINTER, Array, byref, c_size_t, c_void_p
from typing import TYPE_CHECKING

from devmem._core.handle import Handle
from devmem.ort._run.model import LoadedModel, Port

if TYPE_CHECKING:
    from devmem.ort.memory_info import MemoryInfo


def new_binding(
    model: LoadedModel,
    inputs: Iterable[tuple[Port, int | None]],
    outputs: Iterable[tuple[Port, Handle]],
    devices: Sequence[MemoryInfo | None] = (),
) -> Handle:
    """An output whose slot is empty goes to its place in `devices`, where None is the host."""
    api = model.api
    binding = api.new("IoBinding", api.CreateIoBinding, model.handle, keep=model.handle)
    for port, value in inputs:
        api.BindInput(binding, port.c_name, value)
    for index, (port, slot) in enumerate(outputs):
        if slot.value:
            api.BindOutput(binding, port.c_name, slot)
        else:
            api.BindOutputToDevice(binding, port.c_name, devices[index] or api.cpu_memory)
    return binding


def synchronize(model: LoadedModel, function: str) -> None:  # needed: each call
    """Waits for the providers that take the model's inputs, or give its outputs, by `function`."""
    if not model.cpu_only:
        getattr(model.api, function)(new_binding(model, (), ()))


def run_to_devices(
    model: LoadedModel,
    inputs: tuple[list[Port], Array[c_void_p]],
    outputs: tuple[list[Port], list[Handle], list[MemoryInfo | None]],
    session: object,
    options: object,
) -> int | None:
    """Acts like the library's `Run`, which fills the empty slots, but with a device for each."""
    api, (ports, slots, devices) = model.api, outputs
    binding = new_binding(model, zip(*inputs), zip(ports, slots), devices)
    api.SynchronizeBoundInputs(binding)
    status: int | None = model.native_run_with_binding(session, options, binding)
    if not status:
        results, count = POINTER(c_void_p)(), c_size_t()
        try:
            api.GetBoundOutputValues(binding, api.allocator, byref(results), byref(count))
        finally:
            for slot, value in zip(slots, results[: count.value]):
                if slot.value:
                    api.ReleaseValue(value)
                else:
                    slot.value = value
            api.AllocatorFree(api.allocator, results)
    return status
