"""Turns a user's choice of memory and stream into resources and blocks.

CUDA is imported only when it is asked for, so that host-only programs start sooner.
"""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from typing import Any

from devmem import ranges
from devmem._memory.allocation import Allocation
from devmem._memory.opaque import OpaqueAllocation
from devmem.dtypes import ON_GPU, MemoryType
from devmem.errors import AccessError, RangeError
from devmem.mr import HostResource, SynchronousResource, get_memory_resource
from devmem.mr.resource import check_stream, copier_of


def resource_for(memory: Any, device_id: int | None = None) -> SynchronousResource:
    """The resource for a MemoryType, or the one that `memory` is or gives."""
    resource: SynchronousResource
    if memory is MemoryType.CPU:
        resource = HostResource()
    elif memory is MemoryType.OPAQUE:
        raise AccessError("OPAQUE memory has no default resource: pass the one that provides it")
    elif isinstance(memory, MemoryType):
        from devmem import cuda

        kinds = {"PINNED": cuda.PinnedResource, "MANAGED": cuda.ManagedResource}
        resource = kinds.get(memory.name, cuda.DeviceResource)(device_id)
    else:
        resource = get_memory_resource(memory)
    if device_id is not None and ranges.integer(device_id, "device_id") != resource.device_id:
        raise RangeError(f"{resource!r} is on device {resource.device_id}, not {device_id}")
    return resource


def resolve_stream(stream: Any, *places: Any) -> Any:
    """A stream that stays usable even if the user closes theirs.

    `places` are the resources or blocks involved, for a stream that does not know its device.
    """
    if stream is None:
        return None
    from devmem.cuda import Stream, _queues, streams

    devices = [it.device_id for it in places if it.memory_type is MemoryType.GPU]
    if isinstance(stream, Stream) or devices or _queues.foreign_address(stream) is not None:
        stream = Stream.wrap(stream, min(devices, default=None))
        streams.uncaptured_queue_of(stream)
        return stream
    check_stream(stream)
    return stream


def allocate(resource: SynchronousResource, nbytes: int, stream: Any = None) -> Allocation:
    """An uninitialised block. `stream` is None or has come from `resolve_stream`."""
    if resource.memory_type is MemoryType.OPAQUE:
        copier_of(resource)
    return _kind(resource.memory_type).take(resource, nbytes, stream)


def borrow(
    address: int, nbytes: int, keep: object, memory_type: MemoryType, device_id: int
) -> Allocation:
    """A block over memory that `keep` owns."""
    return _kind(memory_type)(address, nbytes, keep, memory_type, device_id)


# needed: each call
def on_device(memory_type: MemoryType, device_id: int) -> AbstractContextManager[None]:
    """Makes the device of GPU or managed memory current, for a call into another library."""
    if memory_type not in ON_GPU:
        return nullcontext()
    from devmem.cuda.runtime import get_runtime

    return get_runtime().on(get_runtime().device(device_id))


# needed: each call
def order_after_producer(block: Allocation, stream: int, device_id: int | None = None) -> None:
    """Orders uses of a borrowed device block after the work on a bare stream handle.

    `device_id` is the stream's device, if that may not be the block's.
    """
    from devmem.cuda import Stream

    device_id = block.device_id if device_id is None else device_id
    block.order_after(Stream.from_address(stream, device_id))


def owner_of_managed(address: int, default: int) -> int:
    """The GPU that managed memory was allocated on, or `default` if CUDA does not say."""
    from devmem.cuda.runtime import get_runtime

    found = get_runtime().abi.cudaPointerAttributes()
    get_runtime().cudaPointerGetAttributes(found, address)
    return int(found.device) if found.device >= 0 else default


def _kind(memory_type: MemoryType) -> type[Allocation]:
    """The class of Allocation that handles this memory."""
    if memory_type is MemoryType.CPU:
        return Allocation
    if memory_type is MemoryType.OPAQUE:
        return OpaqueAllocation
    from devmem.cuda import _allocation

    if memory_type is MemoryType.PINNED:
        return _allocation.PinnedAllocation
    return _allocation.DeviceAllocation
