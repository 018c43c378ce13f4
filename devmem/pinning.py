"""Page-locked host memory, from which a GPU copies sooner and without holding up the host."""

from __future__ import annotations

import contextlib
import re
import threading
import weakref
from collections.abc import Iterator
from typing import Any

from devmem import cuda, memory, views
from devmem.buffer import Buffer
from devmem.convert import as_tensor
from devmem.cuda.runtime import get_runtime
from devmem.dtypes import MemoryType
from devmem.errors import AccessError, CudaError, RangeError
from devmem.handle import Closeable, Handle
from devmem.mr import PoolResource
from devmem.process import after_fork
from devmem.tensor import Tensor
from devmem_raw import cudart as raw

__all__ = ["PinningManager", "pin_in_place"]


class PinningManager(Closeable[dict[int, PoolResource]]):
    """Picks a pinner by the device that data is bound for: None, "cpu", "cuda" or "cuda:1".

    Pinning is slow, so up to `max_cached_bytes` of freed blocks are kept for each device.
    """

    __slots__ = ("_max_cached_bytes",)

    def __init__(self, max_cached_bytes: int = 2**28) -> None:
        self._max_cached_bytes = max_cached_bytes
        self._state = {}

    def available_pinners(self) -> list[str]:
        """The names: "cpu", which pins nothing, and "cuda" if there is a GPU."""
        return ["cpu", "cuda"] if cuda.is_available() else ["cpu"]

    def supports_pinning(self, device: Any = None) -> bool:
        wants_cuda, index = _parse(device)
        return wants_cuda and cuda.is_available() and (index or 0) < get_runtime().device_count()

    def pin_memory(self, data: Any, device: Any = None) -> Buffer:
        """An array, Buffer or list in host memory, which is pinned if `device` supports that.

        The result's `memory_type` says whether it is. It shares `data` where no copy is needed.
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
        elif now not in (MemoryType.CPU, MemoryType.PINNED):
            tensor = tensor.copy_to(memory.resource_for(MemoryType.CPU))
        return Buffer._of(tensor)

    def close(self) -> None:
        pools = list((self._state or {}).values())
        super().close()
        for pool in pools:
            pool.close()


def _parse(device: Any) -> tuple[bool, int | None]:
    match = re.fullmatch(r"(cpu|cuda)(?::(\d+))?", "cpu" if device is None else str(device))
    if match is None:
        raise RangeError(f'a device is None, "cpu", "cuda" or "cuda:N", and not {device!r}')
    return match[1] == "cuda", None if match[2] is None else int(match[2])


class _Registered:
    lock = threading.RLock()


after_fork(lambda: setattr(_Registered, "lock", threading.RLock()))


@contextlib.contextmanager
def pin_in_place(data: Any, device_id: int | None = None) -> Iterator[Buffer]:
    """Pins the memory of a contiguous array where it is, and gives it as a PINNED Buffer.

    Leaving waits for the copies queued on it and closes the Buffer. The memory is unpinned then,
    or when the last view of it goes.
    """
    with Buffer._of(_pinned(as_tensor(data, in_place=True), device_id)) as buffer:
        tensor = buffer._use()
        try:
            yield buffer
        finally:
            tensor.touch(writes=True)
            del tensor  # a traceback would keep it pinned


def _pinned(tensor: Tensor, device_id: int | None) -> Tensor:
    runtime, source = get_runtime(), tensor.allocation
    device = runtime.device(device_id)
    if source.memory_type is MemoryType.PINNED:
        return tensor
    if source.memory_type is not MemoryType.CPU:
        raise AccessError(f"only host memory can be pinned, not {source.memory_type.name}")

    def unregister(address: int) -> None:
        with runtime.releasing(device):
            runtime.cudaHostUnregister(address)

    address, nbytes = tensor.address, tensor.nbytes
    with _Registered.lock:
        block = views.pinned_block_at(address, nbytes)  # CUDA refuses to pin the same bytes twice
        if block is None:
            registration = Handle(unregister, source)
            if nbytes:
                with runtime.on(device):
                    _register(address, nbytes, tensor.readonly)
                    registration.value = address
            block = memory.borrow(address, nbytes, registration, MemoryType.PINNED, device)
            block.pending = source.pending
            views.PINNED_IN_PLACE.append(weakref.ref(block, views.PINNED_IN_PLACE.remove))
    return tensor._replace(allocation=block, offset=address - block.address)


def _register(address: int, nbytes: int, readonly: bool) -> None:
    register, flags = get_runtime().cudaHostRegister, raw.cudaHostRegisterPortable
    try:
        register(address, nbytes, flags)
    except CudaError as error:
        if not readonly or error.code == raw.cudaErrorHostMemoryAlreadyRegistered:
            raise
        # A read-only mapping needs this flag, which not every device supports.
        register(address, nbytes, flags | raw.cudaHostRegisterReadOnly)
