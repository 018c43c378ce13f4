"""Blocks of pinned, GPU and managed memory."""

from __future__ import annotations

from ctypes import c_void_p
from typing import Any

from devmem import ranges
from devmem.cuda.queues import LEGACY, Queue
from devmem.cuda.resources import DeviceResource
from devmem.cuda.runtime import get_runtime
from devmem.cuda.streams import queue_of
from devmem.dtypes import MemoryType
from devmem.errors import AccessError, RangeError
from devmem.handle import Handle
from devmem.mr.allocation import Allocation
from devmem.mr.resource import innermost
from devmem.process import PROCESS, delays_exit
from devmem_raw import cudart as raw


class PinnedAllocation(Allocation):
    """Copied like any host memory, except to and from a device. A forked child has none of it."""

    __slots__ = ("_lent", "_process")

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._process = PROCESS.identity
        self._lent: Handle | None = None

    def follow(self, stream: Any) -> None:
        with queue_of(stream, self.device_id).work([self.access(0, self.nbytes, True)], None):
            pass

    def settle(self, offset: int, nbytes: int, writes: bool) -> None:
        PROCESS.check(self._process, f"this {self.memory_type.name} memory")
        super().settle(offset, nbytes, writes)

    def lend(self, offset: int, nbytes: int, writes: bool, stream: int | None) -> None:
        super().lend(offset, nbytes, writes, stream)
        self._wait_before_release()

    def lend_to_kernels(self, offset: int, nbytes: int, writes: bool, stream: int) -> int:
        """Makes `stream` wait for the range, and returns its address as kernels see it."""
        runtime = get_runtime()
        queue = Queue(stream, self.device_id)
        with runtime.on(self.device_id):
            queue.wait_for([self.access(offset, nbytes, writes)])
            address = self.address
            if self.memory_type is MemoryType.PINNED and address:
                address = runtime.get(c_void_p, runtime.cudaHostGetDevicePointer, address, 0)
        self._wait_before_release()
        return address + offset

    @property
    def kernels_can_use(self) -> bool:
        return bool(getattr(innermost(self.resource), "mapped", False))

    def _wait_before_release(self) -> None:
        """A borrower may let go while its kernels still run, and a pool would reuse the block."""
        if self._lent is None:
            runtime, own = get_runtime(), {self.device_id}
            any_device = self.memory_type is not MemoryType.GPU

            def wait(_: int) -> None:
                for device in own | runtime.devices_in_use if any_device else own:
                    with runtime.releasing(device):
                        runtime.cudaDeviceSynchronize()

            self._lent = Handle(wait, self.handle, self.keep)
            self._lent.value = self.address


class DeviceAllocation(PinnedAllocation):
    """GPU or managed memory. The runtime makes every copy, even where the host could."""

    __slots__ = ()

    rank = 1
    kernels_can_use = True

    def touch(self, offset: int, nbytes: int, writes: bool) -> None:
        super().touch(offset, nbytes, writes)
        runtime = get_runtime()
        # On such a device, touching managed memory while any kernel runs is a segfault.
        if not runtime.attribute(raw.cudaDevAttrConcurrentManagedAccess, self.device_id):
            with runtime.on(self.device_id):
                runtime.cudaDeviceSynchronize()

    def lend(self, offset: int, nbytes: int, writes: bool, stream: int | None) -> None:
        if stream is None and self.memory_type is MemoryType.MANAGED:  # perhaps to numpy
            super().lend(offset, nbytes, writes, None)
        elif stream == -1:
            self._wait_before_release()
        elif stream is None or (type(stream) is int and 0 < stream <= ranges.MAX_ADDRESS):
            self.lend_to_kernels(offset, nbytes, writes, stream or LEGACY)
        else:
            raise AccessError(f"a DLPack stream is None, -1, 1, 2 or a handle, and not {stream!r}")

    @delays_exit
    def zero(self, stream: Any) -> None:
        # A new block is freed on the stream that it was made on, so this need not keep it alive.
        queue = self._queue(stream, self)
        if self.nbytes:
            with queue.work([self.access(0, self.nbytes, True)], None, wait=stream is None):
                queue.runtime.cudaMemsetAsync(self.address, 0, self.nbytes, queue.address)

    @delays_exit
    def move(
        self, target: Allocation, at: int, source: Allocation, start: int, nbytes: int, stream: Any
    ) -> None:
        queue = self._queue(stream, target, source)
        to, origin = target.access(at, nbytes, True), source.access(start, nbytes, False)
        if ranges.overlap(to.address, nbytes, origin.address, nbytes):  # which CUDA forbids
            staged = DeviceAllocation.take(DeviceResource(queue.device), nbytes, None)
            staged.copy_from(0, source, start, nbytes, stream)
            target.copy_from(at, staged, 0, nbytes, stream)
            return
        runtime = queue.runtime
        with queue.work([to, origin], (target, source), wait=stream is None):
            if len(_gpus(target, source)) > 1:
                ends = to.address, target.device_id, origin.address, source.device_id
                runtime.cudaMemcpyPeerAsync(*ends, nbytes, queue.address)
            else:
                kind = raw.cudaMemcpyDefault
                runtime.cudaMemcpyAsync(to.address, origin.address, nbytes, kind, queue.address)

    def _queue(self, stream: Any, *ends: Allocation) -> Queue:
        gpus = _gpus(*ends)
        device = get_runtime().device(min(gpus, default=self.device_id))
        queue = Queue(LEGACY, device) if stream is None else queue_of(stream, device)
        if gpus and queue.device not in gpus:
            raise RangeError(
                f"the stream is on device {queue.device}, and the memory on "
                f"{' and '.join(map(str, sorted(gpus)))}: use a stream of the memory's device"
            )
        return queue


def _gpus(*ends: Allocation) -> set[int]:
    return {end.device_id for end in ends if end.memory_type is MemoryType.GPU}
