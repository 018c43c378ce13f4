"""Memory resources for device, pinned, managed and stream-ordered memory."""

from __future__ import annotations

import contextlib
from ctypes import byref, c_uint64, c_void_p
from functools import partial
from typing import Any

from devmem import ranges
from devmem._core.handle import Handle, after_waiting
from devmem._core.interrupts import uninterrupted
from devmem._memory import spare
from devmem._memory.allocation import host_block
from devmem._memory.ordering import put_off
from devmem._memory.resources import check_request
from devmem.cuda._queues import LEGACY, Queue
from devmem.cuda.runtime import CudaOutOfMemoryError, get_runtime
from devmem.cuda.streams import queue_of
from devmem.dtypes import MemoryType
from devmem.errors import CudaError
from devmem.mr import DEFAULT_ALIGNMENT
from devmem.mr._base import BuiltinResource
from devmem.mr.pool import PoolResource
from devmem_raw import cudart as raw

_GUARANTEED_ALIGNMENT = 256
_MAX_CACHED_BYTES = 2**30


def trim() -> None:
    """Gives CUDA back the freed memory that devmem keeps, so that other libraries can have it.

    It empties the caches of the default resources and of every `mr.PoolResource` of CUDA memory,
    on every GPU. It may wait for those GPUs.

    Each CUDA resource does this before it reports that it is out of memory. So do ONNX Runtime's
    loads, runs and allocators, and TensorRT's loads, which are then tried again. A run that updates
    a bound input cannot be tried again, and raises.

    It also frees the blocks that are set aside because kernels that devmem cannot see may still use
    them. A dropped block is set aside if it was ever exported, or if it would enter the shared
    cache after you took its `address` or a host view, or detached it. One wait for the whole device
    releases them all: at any `trim()`, a session's too, at `Device.synchronize()`, before a
    resource runs out, or past 512 MiB or 256 blocks. For pinned and managed memory, that wait is
    for each device that devmem has used. Until then a `TrackingResource` counts an exported block
    as in use.
    """
    spare.trim()


def _check_alignment(alignment: int) -> None:
    if alignment > _GUARANTEED_ALIGNMENT:
        ranges.bounded(alignment, 1, _GUARANTEED_ALIGNMENT, "the alignment of CUDA memory")


class _CudaResource(BuiltinResource):
    """The base of CUDA's resources. Subclasses override `_allocate` and `_free`."""

    memory_type = MemoryType.GPU

    def __init__(self, device_id: int | None = None) -> None:
        self._runtime = get_runtime()
        self.device_id = self._runtime.device(device_id)

    def copy_to_host(self, address: int, offset: int, target: memoryview) -> None:
        """Fills all of `target` from the block at `address`, starting `offset` bytes in.

        Unchecked: the caller vouches that the range is within the block.
        """
        staged = host_block(bytearray(target.nbytes))
        self._copy(staged.address, address + offset, staged.nbytes)
        target[:] = staged.host

    def copy_from_host(self, address: int, offset: int, source: memoryview) -> None:
        """Writes all of `source` to the block at `address`, starting `offset` bytes in.

        Unchecked: the caller vouches that the range is within the block.
        """
        staged = host_block(bytearray(source))
        self._copy(address + offset, staged.address, staged.nbytes)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(device_id={self.device_id})"

    def _copy(self, target: int, source: int, nbytes: int) -> None:
        with Queue(LEGACY, self.device_id).work((), None, wait=True):
            self._runtime.cudaMemcpyAsync(target, source, nbytes, raw.cudaMemcpyDefault, LEGACY)

    def _take(self, queue: Queue | None, nbytes: int, alignment: int) -> int:
        _check_alignment(alignment)
        try:
            return self._take_once(queue, nbytes, alignment)
        except CudaOutOfMemoryError:
            if not spare.reclaim():
                raise
        return self._take_once(queue, nbytes, alignment)

    def _take_once(self, queue: Queue | None, nbytes: int, alignment: int) -> int:
        block = c_void_p()
        try:
            with self._runtime.on(queue.device if queue else self.device_id):
                self._allocate(byref(block), nbytes or 1, queue)
        except BaseException as error:
            if block.value:
                with contextlib.suppress(CudaError):
                    self._give_back(queue, block.value, nbytes, alignment)
            if isinstance(error, CudaOutOfMemoryError):
                message = f"cannot allocate {nbytes} bytes from {self!r}: {error}"
                raise CudaOutOfMemoryError(message, error.code) from None
            raise
        return block.value or 0

    @uninterrupted
    def _give_back(self, queue: Queue | None, address: int, nbytes: int, alignment: int) -> None:
        self._runtime.release(queue.device if queue else self.device_id, self._free, address, queue)

    def _allocate(self, result: Any, nbytes: int, queue: Queue | None) -> None:
        raise NotImplementedError

    def _free(self, address: int, queue: Queue | None) -> None:
        raise NotImplementedError

    def _require(self, attribute: int, feature: str) -> None:
        if not self._runtime.attribute(attribute, self.device_id):
            message = f"CUDA device {self.device_id} does not support {feature}"
            raise CudaError(message, raw.cudaErrorNotSupported)


class _Uncached(_CudaResource):
    """Blocks straight from CUDA, for the cache of resources like `front`."""

    def __init__(self, front: CachingResource, flags: int) -> None:
        super().__init__(front.device_id)
        self.memory_type, self._flags = front.memory_type, flags

    def __repr__(self) -> str:
        name = "Device" if self.memory_type is MemoryType.GPU else self.memory_type.name.title()
        return f"{name}Resource(device_id={self.device_id})"

    def _allocate(self, result: Any, nbytes: int, queue: Queue | None) -> None:
        if self.memory_type is MemoryType.GPU:
            self._runtime.cudaMalloc(result, nbytes)
        elif self.memory_type is MemoryType.PINNED:
            self._runtime.cudaHostAlloc(result, nbytes, self._flags)
        else:
            self._runtime.cudaMallocManaged(result, nbytes, self._flags)

    @uninterrupted
    def _free(self, address: int, queue: Queue | None) -> None:
        is_pinned = self.memory_type is MemoryType.PINNED
        (self._runtime.cudaFreeHost if is_pinned else self._runtime.cudaFree)(address)


class CachingResource(_CudaResource):
    """The base of the resources that keep freed blocks, since CUDA's own free waits for the GPU.

    All those of one kind and device share a pool, which closing one of them leaves alone.
    """

    _flags = 0

    def __init__(self, device_id: int | None = None) -> None:
        super().__init__(device_id)
        self._exposed: set[int] = set()
        """An address in each block of which a user has had one. Such a block is set aside."""
        caches, key = self._runtime.caches, (self.memory_type, self.device_id, self._flags)
        self._cache: PoolResource = caches.get(key) or caches.setdefault(
            key, PoolResource(_Uncached(self, self._flags), _MAX_CACHED_BYTES)
        )

    @property
    def cached_bytes(self) -> int:
        """The bytes that are waiting to be reused, by any resource of this kind and device."""
        return self._cache.cached_bytes

    def trim(self, keep_bytes: int = 0) -> None:
        """Gives CUDA back cached blocks, down to `keep_bytes` bytes. It may wait for the GPU."""
        self._cache.trim(keep_bytes)

    def _take(self, queue: Queue | None, nbytes: int, alignment: int) -> int:
        _check_alignment(alignment)
        return self._cache._take(None, nbytes, _GUARANTEED_ALIGNMENT)  # noqa: SLF001

    @uninterrupted
    def _give_back(self, queue: Queue | None, address: int, nbytes: int, alignment: int) -> None:
        exposed = self._exposed
        if address in exposed:
            exposed.discard(address)
        elif exposed and (inner := [it for it in exposed.copy() if 0 < it - address < nbytes]):
            exposed.difference_update(inner)  # an adaptor's block, which lies within this one
        else:
            self._cache._give_back(None, address, nbytes, alignment)  # noqa: SLF001
            return
        # It is filled last, so that no interrupt can have the block reused without a wait.
        owner = Handle(partial(self._cache.deallocate_sync, nbytes=nbytes))
        block = owner, nbytes, self.memory_type, self.device_id
        fill = partial(setattr, owner, "value", address)
        after_waiting(partial(self._runtime.set_aside, *block), fill)


class DeviceResource(CachingResource):
    """GPU memory from `cudaMalloc`. Up to 1 GiB of freed blocks is kept for reuse on each GPU.

    `device_id` is the GPU, by default the one that is current when the resource is made.

    Resources of one kind and device share that cache, as pinned and managed ones do, and closing
    one leaves the others working. Sizes are rounded up by at most a quarter, and those that have
    gone longest unused are freed first.
    """

    _can_be_bypassed = True


class ManagedResource(CachingResource):
    """Memory that both the host and the GPUs can touch, and that migrates between them.

    Up to 1 GiB of freed blocks is kept for reuse, for each GPU.

    `device_id` is the GPU, by default the one that is current when the resource is made.
    Raises CudaError if that GPU does not support managed memory.
    """

    memory_type = MemoryType.MANAGED
    _can_be_bypassed = True
    _flags = raw.cudaMemAttachGlobal

    def __init__(self, device_id: int | None = None) -> None:
        super().__init__(device_id)
        self._require(raw.cudaDevAttrManagedMemory, "managed memory")


class PinnedResource(CachingResource):
    """Page-locked host memory, which every GPU can copy to and from without holding up the host.

    Up to 1 GiB of freed blocks is kept for reuse for each GPU, and as much of mapped ones.

    Args:
        device_id: The GPU to allocate through. By default, the current one.
        mapped: Whether kernels can use it in place, through a Buffer's `__cuda_array_interface__`.
            That saves a copy where the GPU shares the host's memory, as on a Jetson.

    Raises:
        CudaError: `mapped` is set, and the GPU cannot map host memory.
    """

    memory_type = MemoryType.PINNED
    _can_be_bypassed = True

    def __init__(self, device_id: int | None = None, *, mapped: bool = False) -> None:
        self._flags = raw.cudaHostAllocPortable | raw.cudaHostAllocMapped * mapped
        super().__init__(device_id)
        self.mapped = mapped
        if mapped:
            self._require(raw.cudaDevAttrCanMapHostMemory, "mapped host memory")


class MemoryPool(_CudaResource):
    """GPU memory from a `cudaMallocAsync` pool of its own, in the order of a stream's work.

    Args:
        device_id: The GPU. By default, the current one.
        release_threshold: How many bytes the driver keeps reserved for reuse. By default, all.

    Raises:
        CudaError: The GPU does not support stream-ordered pools.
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
        with runtime.on(self.device_id):
            runtime.cudaMemPoolSetAttribute(pool, raw.cudaMemPoolAttrReleaseThreshold, setting)
        self._handle = pool

    def allocate(self, stream: Any, nbytes: int, alignment: int = DEFAULT_ALIGNMENT) -> int:
        """Allocates a block for later work on `stream`, a CUDA stream, and returns its address.

        `nbytes` and `alignment`, and the errors, are as for `allocate_sync`.
        """
        nbytes, alignment = check_request(self, nbytes, alignment)
        return self._take(queue_of(stream, self.device_id), nbytes, alignment)

    def deallocate(
        self, stream: Any, address: int, nbytes: int, alignment: int = DEFAULT_ALIGNMENT
    ) -> None:
        """Frees the block at `address` after the work that is on `stream` now, without waiting.

        Unchecked, like `deallocate_sync`: `nbytes` and `alignment` must be the block's own.
        """
        self._give_back(queue_of(stream, self.device_id), address, nbytes, alignment)

    @property
    def used_bytes(self) -> int:
        """The bytes that are allocated and not yet freed."""
        return self._read(raw.cudaMemPoolAttrUsedMemCurrent)

    @property
    def reserved_bytes(self) -> int:
        """The bytes that the pool has taken from the device, whether in use or not."""
        return self._read(raw.cudaMemPoolAttrReservedMemCurrent)

    def trim(self, keep_bytes: int = 0) -> None:
        """Waits for the device, and gives it back unused memory, down to `keep_bytes` reserved."""
        keep_bytes = ranges.bounded(keep_bytes, 0, ranges.MAX_BYTES, "keep_bytes")
        with self._runtime.on(self.device_id):
            spare.settle(self.device_id)
            self._runtime.cudaDeviceSynchronize()
            self._runtime.cudaMemPoolTrimTo(self._use(), keep_bytes)

    def close(self) -> None:
        """Destroys the pool. Blocks that are in use stay valid, and can still be freed."""
        super().close()
        self._handle = None  # the driver keeps a destroyed pool until its last block is back

    def _read(self, which: int) -> int:
        runtime = self._runtime
        with runtime.on(self.device_id):
            read = runtime.cudaMemPoolGetAttribute
            return int(runtime.get_last(c_uint64, read, self._use(), which))

    def _allocate(self, result: Any, nbytes: int, queue: Queue | None) -> None:
        chosen = queue or Queue(LEGACY, self.device_id)
        chosen.refuse_capture()
        self._runtime.cudaMallocFromPoolAsync(result, nbytes, self._use(), chosen.address)
        if queue is None:
            self._runtime.cudaStreamSynchronize(LEGACY)

    def _give_back(self, queue: Queue | None, address: int, nbytes: int, alignment: int) -> None:
        queue = queue.usable() if queue else Queue(LEGACY, self.device_id)
        if queue.is_capturing():
            put_off(partial(self._give_back, queue, address, nbytes, alignment))
        else:
            super()._give_back(queue, address, nbytes, alignment)

    @uninterrupted
    def _free(self, address: int, queue: Queue | None) -> None:
        self._runtime.cudaFreeAsync(address, queue.address if queue else LEGACY)
