"""Memory resources for device, pinned, managed and stream-ordered memory."""

from __future__ import annotations

import contextlib
from ctypes import byref, c_uint64, c_void_p
from typing import Any

from devmem import ranges
from devmem.cuda.queues import LEGACY, Queue
from devmem.cuda.runtime import CudaOutOfMemoryError, get_runtime
from devmem.cuda.streams import queue_of
from devmem.dtypes import MemoryType
from devmem.errors import ClosedError, CudaError
from devmem.handle import Handle
from devmem.mr import DEFAULT_ALIGNMENT, MemoryResourceBase
from devmem.mr.allocation import host_block
from devmem.mr.resource import check_request
from devmem_raw import cudart as raw

_GUARANTEED_ALIGNMENT = 256


class _CudaResource(MemoryResourceBase):
    """`device_id=None` is the device that is current when the resource is made."""

    memory_type = MemoryType.GPU

    def __init__(self, device_id: int | None = None) -> None:
        self._runtime = get_runtime()
        self.device_id = self._runtime.device(device_id)

    def allocate_sync(self, nbytes: int, alignment: int = DEFAULT_ALIGNMENT) -> int:
        return self._take(None, nbytes, alignment)

    def deallocate_sync(
        self, address: int, nbytes: int, alignment: int = DEFAULT_ALIGNMENT
    ) -> None:
        self._give_back(None, address)

    def copy_to_host(self, address: int, offset: int, target: memoryview) -> None:
        staged = host_block(bytearray(target.nbytes))
        self._copy(staged.address, address + offset, staged.nbytes)
        target[:] = staged.host

    def copy_from_host(self, address: int, offset: int, source: memoryview) -> None:
        staged = host_block(bytearray(source))
        self._copy(address + offset, staged.address, staged.nbytes)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(device_id={self.device_id})"

    def _copy(self, target: int, source: int, nbytes: int) -> None:
        with Queue(LEGACY, self.device_id).work((), None, wait=True):
            self._runtime.cudaMemcpyAsync(target, source, nbytes, raw.cudaMemcpyDefault, LEGACY)

    def _take(self, queue: Queue | None, nbytes: int, alignment: int) -> int:
        nbytes, alignment = check_request(self, nbytes, alignment)
        ranges.bounded(alignment, 1, _GUARANTEED_ALIGNMENT, "the alignment of CUDA memory")
        block = c_void_p()
        try:
            with self._runtime.on(queue.device if queue else self.device_id):
                self._allocate(byref(block), nbytes or 1, queue)
        except BaseException as error:
            if block.value:
                with contextlib.suppress(CudaError):
                    self._give_back(queue, block.value)
            if isinstance(error, CudaOutOfMemoryError):
                message = f"cannot allocate {nbytes} bytes from {self!r}: {error}"
                raise CudaOutOfMemoryError(message, error.code) from None
            raise
        return block.value or 0

    def _give_back(self, queue: Queue | None, address: int) -> None:
        with self._runtime.releasing(queue.device if queue else self.device_id):
            self._free(address, queue)

    def _allocate(self, result: Any, nbytes: int, queue: Queue | None) -> None:
        self._runtime.cudaMalloc(result, nbytes)

    def _free(self, address: int, queue: Queue | None) -> None:
        self._runtime.cudaFree(address)

    def _require(self, attribute: int, feature: str) -> None:
        if not self._runtime.attribute(attribute, self.device_id):
            message = f"CUDA device {self.device_id} does not support {feature}"
            raise CudaError(message, raw.cudaErrorNotSupported)


class DeviceResource(_CudaResource):
    """GPU memory from `cudaMalloc`, which is slow: put a pool in front for frequent use."""


class ManagedResource(_CudaResource):
    """Memory that both the host and the GPUs can touch, and that migrates between them."""

    memory_type = MemoryType.MANAGED

    def __init__(self, device_id: int | None = None) -> None:
        super().__init__(device_id)
        self._require(raw.cudaDevAttrManagedMemory, "managed memory")

    def _allocate(self, result: Any, nbytes: int, queue: Queue | None) -> None:
        self._runtime.cudaMallocManaged(result, nbytes, raw.cudaMemAttachGlobal)


class PinnedResource(_CudaResource):
    """Page-locked host memory, which every GPU can copy to and from without waiting.

    With `mapped`, kernels can use it in place, through a Buffer's `__cuda_array_interface__`.
    That saves a copy where the GPU shares the host's memory, as on a Jetson.
    """

    memory_type = MemoryType.PINNED

    def __init__(self, device_id: int | None = None, *, mapped: bool = False) -> None:
        super().__init__(device_id)
        self.mapped = mapped
        if mapped:
            self._require(raw.cudaDevAttrCanMapHostMemory, "mapped host memory")

    def _allocate(self, result: Any, nbytes: int, queue: Queue | None) -> None:
        flags = raw.cudaHostAllocPortable | raw.cudaHostAllocMapped * self.mapped
        self._runtime.cudaHostAlloc(result, nbytes, flags)

    def _free(self, address: int, queue: Queue | None) -> None:
        self._runtime.cudaFreeHost(address)


class MemoryPool(_CudaResource):
    """GPU memory from a `cudaMallocAsync` pool of its own, in the order of a stream.

    The driver keeps up to `release_threshold` bytes for reuse, and by default all of them.
    """

    def __init__(
        self, device_id: int | None = None, *, release_threshold: int | None = None
    ) -> None:
        threshold = ranges.MAX_BYTES if release_threshold is None else release_threshold
        threshold = ranges.bounded(threshold, 0, ranges.MAX_BYTES, "release_threshold")
        super().__init__(device_id)
        self._require(raw.cudaDevAttrMemoryPoolsSupported, "stream-ordered pools")
        runtime = self._runtime
        properties = raw.cudaMemPoolProps(
            allocType=raw.cudaMemAllocationTypePinned,
            location=raw.cudaMemLocation(raw.cudaMemLocationTypeDevice, self.device_id),
        )
        create, destroy = runtime.cudaMemPoolCreate, runtime.cudaMemPoolDestroy
        pool = runtime.new(create, destroy, self.device_id, properties)
        setting = byref(c_uint64(threshold))
        runtime.cudaMemPoolSetAttribute(pool, raw.cudaMemPoolAttrReleaseThreshold, setting)
        self._pool: Handle | None = pool

    def allocate(self, stream: Any, nbytes: int, alignment: int = DEFAULT_ALIGNMENT) -> int:
        return self._take(queue_of(stream, self.device_id), nbytes, alignment)

    def deallocate(
        self, stream: Any, address: int, nbytes: int, alignment: int = DEFAULT_ALIGNMENT
    ) -> None:
        self._give_back(queue_of(stream, self.device_id), address)

    @property
    def used_bytes(self) -> int:
        return self._read(raw.cudaMemPoolAttrUsedMemCurrent)

    @property
    def reserved_bytes(self) -> int:
        """What the pool has taken from the device, whether in use or not."""
        return self._read(raw.cudaMemPoolAttrReservedMemCurrent)

    def trim(self, keep_bytes: int = 0) -> None:
        """Waits for the device, and gives it back unused memory down to `keep_bytes` reserved."""
        keep_bytes = ranges.bounded(keep_bytes, 0, ranges.MAX_BYTES, "keep_bytes")
        with self._runtime.on(self.device_id):
            self._runtime.cudaDeviceSynchronize()
            self._runtime.cudaMemPoolTrimTo(self._use(), keep_bytes)

    def close(self) -> None:
        super().close()
        self._pool = None  # the driver keeps a destroyed pool until its last block is back

    def _use(self) -> Handle:
        pool = self._pool
        if pool is None:
            raise ClosedError("this MemoryPool is closed")
        return pool

    def _read(self, attribute: int) -> int:
        self._runtime.device_count()
        return int(
            self._runtime.get_last(
                c_uint64, self._runtime.cudaMemPoolGetAttribute, self._use(), attribute
            )
        )

    def _allocate(self, result: Any, nbytes: int, queue: Queue | None) -> None:
        stream = queue.address if queue else LEGACY
        self._runtime.cudaMallocFromPoolAsync(result, nbytes, self._use(), stream)
        if queue is None:
            self._runtime.cudaStreamSynchronize(stream)

    def _free(self, address: int, queue: Queue | None) -> None:
        self._runtime.cudaFreeAsync(address, queue.address if queue else LEGACY)
