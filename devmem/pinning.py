"""Page-locked host memory, from which a GPU copies sooner and without holding up the host.

>>> import numpy as np
>>> from devmem.pinning import PinningManager, pin_in_place
>>> batch = np.ones((8, 128), np.float32)
>>> with PinningManager() as manager:
...     manager.pin_memory(batch, "cuda").memory_type  # a copy
MemoryType.PINNED
>>> with pin_in_place(batch) as pinned:  # no copy
...     pinned.address == batch.ctypes.data
True

Pinning has run against a double of libcudart, and not on a GPU.
"""

from __future__ import annotations

import re
import weakref
from collections.abc import Iterator
from functools import partial
from time import monotonic, sleep
from typing import Any

from devmem import cuda
from devmem._core.blocks import contextmanager
from devmem._core.handle import Closeable, Handle, state_of
from devmem._core.interrupts import uninterrupted
from devmem._core.locks import GlobalLock
from devmem._tensor import arrays, memory
from devmem._tensor.convert import as_tensor
from devmem._tensor.view import TensorView
from devmem.buffer import Buffer
from devmem.cuda.runtime import Cudart, get_runtime
from devmem.dtypes import ON_HOST, MemoryType
from devmem.errors import AccessError, RangeError
from devmem.mr import PoolResource
from devmem_raw import cudart as raw

__all__ = ["PinningManager", "pin_in_place"]

_UNPINNING_SECONDS = 30


class PinningManager(Closeable[dict[int, PoolResource]]):
    """Copies data into pinned memory if it is bound for a GPU, and leaves it unpinned otherwise.

    Pinning is slow, so up to `max_cached_bytes` bytes of freed blocks are kept for each device.
    """

    __slots__ = ("_max_cached_bytes",)

    def __init__(self, max_cached_bytes: int = 2**28) -> None:
        self._max_cached_bytes = max_cached_bytes
        self._state = {}

    def available_pinners(self) -> list[str]:
        """Returns the kinds of device that it can pin for: "cpu", and "cuda" if there is a GPU."""
        return ["cpu", "cuda"] if cuda.is_available() else ["cpu"]

    def supports_pinning(self, device: Any = None) -> bool:
        """Whether `device`, named as for `pin_memory`, is a GPU that this process can use."""
        wants_cuda, index = _parse(device)
        return wants_cuda and cuda.is_available() and (index or 0) < get_runtime().device_count()

    def pin_memory(self, data: Any, device: Any = None) -> Buffer:
        """Returns `data` as a Buffer in host memory, which is pinned if `device` is a GPU.

        With no GPU it is not pinned, and its `memory_type` says so. It shares the memory of `data`
        where no copy is needed, and stays valid after the manager is closed.

        Args:
            data: An array, a Buffer or a list.
            device: Where it is bound: None, "cpu", "cuda" or "cuda:1", or a torch device.

        Raises:
            RangeError: `device` is none of those, or is past the last GPU.
        """
        pools = self._use()
        wants_cuda, index = _parse(device)
        tensor = as_tensor(data)
        now = tensor.allocation.memory_type
        if wants_cuda and cuda.is_available():
            index = get_runtime().device(index)
            if index not in pools:
                pools[index] = PoolResource(cuda.PinnedResource(index), self._max_cached_bytes)
            if now is not MemoryType.PINNED:
                tensor = tensor.copy_to(pools[index])
        elif now not in ON_HOST:
            tensor = tensor.copy_to(memory.resource_for(MemoryType.CPU))
        return Buffer.wrap(tensor)

    def close(self) -> None:
        """Frees the cached blocks. Buffers that it has returned stay valid."""
        pools = list((self._state or {}).values())
        super().close()
        for pool in pools:
            pool.close()


def _parse(device: Any) -> tuple[bool, int | None]:
    match = re.fullmatch(r"(cpu|cuda)(?::(\d+))?", "cpu" if device is None else str(device))
    if match is None:
        raise RangeError(f'a device is None, "cpu", "cuda" or "cuda:N", and not {device!r}')
    return match[1] == "cuda", None if match[2] is None else int(match[2])


_REGISTERED: dict[int, weakref.ref[Any]] = {}
"""The blocks that CUDA has pinned in place, by address."""
_REGISTERING = GlobalLock()


@contextmanager
def pin_in_place(data: Any, device_id: int | None = None) -> Iterator[Buffer]:
    """Pins host memory where it is, for a `with` block, and gives it as a PINNED Buffer.

    Leaving the block waits for the copies queued on it and closes the Buffer. The memory is
    unpinned then, or when the last view of it goes.

    Args:
        data: A contiguous array, or anything else that `Buffer.wrap` takes.
        device_id: The CUDA device to register it with. By default, the current one.

    Raises:
        AccessError: `data` is not contiguous host memory.
        CudaError: CUDA refused, for instance because part of the range is pinned already.
    """
    with Buffer.wrap(_pinned(as_tensor(data, in_place=True), device_id)) as buffer:
        tensor = state_of(buffer)
        try:
            yield buffer
        finally:
            tensor.prepare_host_access(writes=True)
            del tensor  # a traceback would keep it pinned


def _pinned(tensor: TensorView, device_id: int | None) -> TensorView:
    runtime, source = get_runtime(), tensor.allocation
    device = runtime.device(device_id)
    if source.memory_type is MemoryType.PINNED:
        return tensor
    if source.memory_type is not MemoryType.CPU:
        raise AccessError(f"only host memory can be pinned, not {source.memory_type.name}")

    unregister = partial(_unregister, runtime, device, runtime.cudaHostUnregister)
    address, nbytes = tensor.address, tensor.nbytes
    with _REGISTERING.lock:
        block = arrays.pinned_block_at(address, nbytes)  # CUDA refuses to pin the same bytes twice
        if block is None:
            _wait_for_unpinning()
            registration = Handle(unregister, source)  # needed: unpinned before freed
            if nbytes:
                statuses: list[int] = []
                try:
                    with runtime.on(device):
                        _register(address, nbytes, tensor.readonly, statuses)
                except BaseException:
                    if raw.cudaSuccess in statuses:
                        unregister(address)
                    raise
                registration.value = address
            block = memory.borrow(address, nbytes, registration, MemoryType.PINNED, device)
            block.pending = source.pending
            if nbytes:
                _REGISTERED[address] = weakref.ref(block)
            arrays.PINNED_IN_PLACE.append(weakref.ref(block, arrays.PINNED_IN_PLACE.remove))
    return tensor._replace(allocation=block, offset=address - block.address)


def _wait_for_unpinning() -> None:
    """CUDA still has a block that has gone, until the thread that dropped it has unpinned it."""
    deadline = monotonic() + _UNPINNING_SECONDS
    for address, reference in _REGISTERED.copy().items():
        while reference() is None and address in _REGISTERED:
            if monotonic() > deadline:  # an interrupt has cut its finalizer short
                _REGISTERED.pop(address, None)
            sleep(1e-4)


def _register(address: int, nbytes: int, readonly: bool, statuses: list[int]) -> None:
    """Pins a range. CUDA's answers are in `statuses` even if an interrupt comes as it returns."""
    runtime, name, flags = get_runtime(), "cudaHostRegister", raw.cudaHostRegisterPortable
    register = partial(runtime.unchecked(name), address, nbytes)
    statuses += map(register, [flags])
    if readonly and statuses[-1] not in (raw.cudaSuccess, raw.cudaErrorHostMemoryAlreadyRegistered):
        runtime.unchecked("cudaGetLastError")()
        # A read-only mapping needs this flag, which not every device supports.
        statuses += map(register, [flags | raw.cudaHostRegisterReadOnly])
    if statuses[-1] != raw.cudaSuccess:
        raise runtime.error(name, statuses[-1])


@uninterrupted
def _unregister(runtime: Cudart, device: int, function: Any, address: int) -> None:
    try:
        runtime.release(device, function, address)
    finally:
        _REGISTERED.pop(address, None)
