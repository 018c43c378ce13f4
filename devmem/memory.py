"""Turns a user's choice of memory into a resource, and a resource or an address into a block."""

from __future__ import annotations

from typing import Any, Callable

from devmem import ranges
from devmem.dtypes import MemoryType
from devmem.errors import AccessError, OutOfMemoryError, RangeError
from devmem.handle import Handle
from devmem.mr import DEFAULT_ALIGNMENT, HostResource, SynchronousResource, get_memory_resource
from devmem.mr.allocation import Allocation
from devmem.mr.resource import check_open

_defaults: dict[MemoryType, HostResource] = {}


def resource_for(memory: Any, device_id: int | None = None) -> SynchronousResource:
    """The resource for a MemoryType, or the one that `memory` is or gives."""
    resource: SynchronousResource
    if isinstance(memory, MemoryType):
        _check_supported(memory)
        if memory not in _defaults or _defaults[memory].closed:
            _defaults[memory] = HostResource()
        resource = _defaults[memory]
    else:
        resource = get_memory_resource(memory)
    if device_id is not None and ranges.integer(device_id, "device_id") != resource.device_id:
        raise RangeError(f"{resource!r} is on device {resource.device_id}, not {device_id}")
    return resource


def allocate(resource: SynchronousResource, nbytes: int, stream: Any = None) -> Allocation:
    """An uninitialised block. An empty one takes nothing from the resource."""
    _check_supported(resource.memory_type)
    check_open(resource)
    handle = Handle(
        lambda address: resource.deallocate_sync(address, nbytes, DEFAULT_ALIGNMENT),
        survives_fork=True,
    )
    if nbytes:
        handle.value = resource.allocate_sync(nbytes, DEFAULT_ALIGNMENT)
        if not handle.value:
            raise OutOfMemoryError(f"{resource!r} gave a null address for {nbytes} bytes")
    allocation = borrow(handle.value or 0, nbytes, None, resource.memory_type, resource.device_id)
    allocation.handle, allocation.resource = handle, resource
    return allocation


def borrow(
    address: int,
    nbytes: int,
    keep: object,
    memory_type: MemoryType = MemoryType.CPU,
    device_id: int = 0,
    release: Callable[[int], object] | None = None,
) -> Allocation:
    """A block that `keep` owns, or that `release(address)` will free."""
    _check_supported(memory_type)
    allocation = Allocation(address, nbytes, keep, memory_type, device_id)
    if release is not None:
        allocation.handle = Handle(release, keep)
        allocation.handle.value = address
    return allocation


def _check_supported(memory_type: MemoryType) -> None:
    if memory_type is not MemoryType.CPU:
        raise AccessError(f"buffers hold CPU memory only, not {memory_type.name}")
