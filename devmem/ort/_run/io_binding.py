"""The library's own `OrtIoBinding`: quicker to start, and the only way to results on a device."""

from __future__ import annotations

from collections.abc import Iterable
from ctypes import POINTER, Array, byref, c_size_t, c_void_p
from typing import TYPE_CHECKING

from devmem._core.handle import Handle
from devmem.ort._native.types import Port
from devmem.ort._run.model import LoadedModel

if TYPE_CHECKING:
    from devmem.ort.memory_info import MemoryInfo


def new_binding(
    model: LoadedModel,
    inputs: Iterable[tuple[Port, int | None]],
    outputs: Iterable[tuple[Port, int | None]],
    devices: Iterable[tuple[str, MemoryInfo]] = (),
) -> Handle:
    """An output with no native value goes to its place in `devices`, or else to the host."""
    api, places = model.api, dict(devices)
    binding = api.new("IoBinding", api.CreateIoBinding, model.handle, keep=model.handle)
    for port, value in inputs:
        api.BindInput(binding, port.c_name, value)
    for port, value in outputs:
        if value:
            api.BindOutput(binding, port.c_name, value)
        else:
            api.BindOutputToDevice(binding, port.c_name, places.get(port.name) or api.cpu_memory)
    return binding


def synchronize(model: LoadedModel, function: str) -> None:  # needed: each call
    """Waits for the providers that take the model's inputs, or give its outputs, by `function`."""
    if not model.cpu_only:
        getattr(model.api, function)(new_binding(model, (), ()))


def run_to_devices(
    model: LoadedModel,
    devices: Iterable[tuple[str, MemoryInfo]],
    inputs: tuple[list[Port], Array[c_void_p]],
    outputs: tuple[list[Port], Array[c_void_p]],
    session: object,
    options: object,
) -> int | None:
    """Acts like the library's `Run`, which fills the empty slots, but with a device for each."""
    api, (_, pointers) = model.api, outputs
    binding = new_binding(model, zip(*inputs), zip(*outputs), devices)
    api.SynchronizeBoundInputs(binding)
    status: int | None = model.native_run_with_binding(session, options, binding)
    if not status:
        results, count = POINTER(c_void_p)(), c_size_t()
        try:
            api.GetBoundOutputValues(binding, api.allocator, byref(results), byref(count))
        finally:
            for index, value in enumerate(results[: count.value]):
                if pointers[index]:
                    api.ReleaseValue(value)
                else:
                    pointers[index] = value
            api.AllocatorFree(api.allocator, results)
    return status
