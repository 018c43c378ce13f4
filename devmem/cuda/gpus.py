"""The GPUs in the machine."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from ctypes import c_size_t
from typing import NamedTuple

from devmem.cuda.runtime import get_runtime, is_available
from devmem.mr import ordering
from devmem_raw import cudart as raw


class Device(NamedTuple):
    id: int
    name: str
    compute_capability: tuple[int, int]
    integrated: bool
    """Whether it shares the host's memory, as on a Jetson."""

    def memory_info(self) -> tuple[int, int]:
        """The free and the total bytes."""
        runtime, free, total = get_runtime(), c_size_t(), c_size_t()
        with runtime.on(self.id):
            runtime.cudaMemGetInfo(free, total)
        return free.value, total.value

    def synchronize(self) -> None:
        """Waits for all the work on this device, other libraries' included."""
        runtime = get_runtime()
        with runtime.on(self.id):
            runtime.cudaDeviceSynchronize()
        ordering.reap()


def devices() -> list[Device]:
    """Empty if CUDA is not available."""
    count = get_runtime().device_count() if is_available() else 0
    return [_describe(device_id) for device_id in range(count)]


def current_device() -> int:
    """The calling thread's. It is what `device_id=None` means."""
    return get_runtime().device(None)


@contextlib.contextmanager
def device(device_id: int) -> Iterator[Device]:
    """Makes a device the calling thread's current one, and then puts the earlier one back."""
    runtime = get_runtime()
    described, previous = _describe(runtime.device(device_id)), runtime.device(None)
    try:
        runtime.cudaSetDevice(described.id)
        yield described
    finally:  # always, since the body may have set another
        runtime.cudaSetDevice(previous)


def _describe(device_id: int) -> Device:
    runtime = get_runtime()
    if device_id not in runtime.described:
        properties = runtime.abi.cudaDeviceProp()
        suffix = "_v2" if runtime.version[0] == 12 else ""
        getattr(runtime, f"cudaGetDeviceProperties{suffix}")(properties, device_id)
        major = runtime.attribute(raw.cudaDevAttrComputeCapabilityMajor, device_id)
        minor = runtime.attribute(raw.cudaDevAttrComputeCapabilityMinor, device_id)
        integrated = bool(runtime.attribute(raw.cudaDevAttrIntegrated, device_id))
        runtime.described[device_id] = properties.name.decode(), (major, minor), integrated
    return Device(device_id, *runtime.described[device_id])
