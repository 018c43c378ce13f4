"""Offering a Buffer to other processes, and taking up the offer.

A ticket names a small segment, the record, in which the exporter describes the Buffer. So a ticket
that was altered on its way cannot make the importer believe in memory that is not there.
"""

from __future__ import annotations

import json
import sys
import weakref
from typing import Any, NamedTuple

from devmem import memory, mr, ranges, slices
from devmem.buffer import Buffer
from devmem.dtypes import DataType, MemoryType
from devmem.errors import AccessError, DataTypeError, RangeError
from devmem.handle import Handle, RuntimeObject
from devmem.ipc.resource import SEGMENTS, SharedMemoryResource
from devmem.ipc.segment import Segment
from devmem.mr.allocation import Allocation
from devmem.tensor import Tensor

_PREFIX = "devmem-ipc-1:"
# These hand out their upstream's blocks whole, and CUDA can export only a whole block.
_WHOLE = (mr.LimitingResource, mr.TrackingResource, mr.SynchronousResourceAdapter)
_OWN_GPU_BLOCKS: weakref.WeakValueDictionary[str, Allocation] = weakref.WeakValueDictionary()


class _Offer(NamedTuple):
    ticket: str
    withdrawal: Handle


class Export(RuntimeObject[_Offer]):
    """Made by `share`. Until it is closed, it keeps the memory alive and its ticket good.

    Buffers that were attached before then stay valid.
    """

    __slots__ = ()

    @property
    def ticket(self) -> str:
        """A short ASCII string for `attach`, which any number of processes may use."""
        return self._use().ticket

    def __reduce__(self) -> str:
        raise TypeError("an Export stays in its process: send its ticket")


def share(buffer: Buffer, *, readonly: bool = False) -> Export:
    """Offers a Buffer that is in a `SharedMemoryResource`, or in the GPU's default memory.

    It first waits for the copies that are queued on it. Nothing orders later uses across processes.
    """
    if not isinstance(buffer, Buffer):
        raise DataTypeError(f"share takes a Buffer, not {type(buffer).__name__}")
    block, offset, nbytes, shape, dtype, is_readonly = buffer._use()
    place = _place_of(block) if nbytes else {}
    block.settle(offset, nbytes, True)
    layout = offset, nbytes, shape, str(dtype), is_readonly or bool(readonly)
    description = json.dumps({**place, "size": block.nbytes, "layout": layout}).encode()
    record = Segment.create(len(description))
    record.data[:] = description
    ticket = _PREFIX + record.locator
    if "gpu" in place:
        from devmem.ipc import gpu

        _OWN_GPU_BLOCKS[ticket] = block

    def withdraw(_: int) -> None:
        record.revoke()
        if "gpu" in place:
            gpu.hold_while_leased(record, block)

    withdrawal = Handle(withdraw, block)
    withdrawal.value = id(record)
    return Export(_Offer(ticket, withdrawal))


def attach(ticket: str, *, device_id: int | None = None) -> Buffer:
    """The exported Buffer, over the same memory. Raises ClosedError if the Export has closed.

    `device_id` is the exporter's GPU as this process numbers it, if that differs.
    """
    if not isinstance(ticket, str):
        raise DataTypeError(f"attach takes an Export's ticket, not {type(ticket).__name__}")
    if not ticket.startswith(_PREFIX):
        raise RangeError(f"{ticket[:80]!r} is not a ticket of this version of devmem")
    record = Segment.open(ticket[len(_PREFIX) :])
    try:
        description = json.loads(record.data.tobytes())
    except ValueError:
        raise RangeError(f"{ticket!r} is not a ticket that share() made") from None
    offset, nbytes, shape, dtype, readonly = description["layout"]
    if "host" in description:
        segment = Segment.open(description["host"])
        block = memory.borrow(segment.address, len(segment.data), segment, MemoryType.CPU, 0)
    elif "gpu" in description:
        block = _gpu_block(ticket, record, description, device_id)
    else:
        block, offset = memory.allocate(mr.HostResource(), 0), 0
    whole = Tensor.whole(block, (block.nbytes,), DataType.UINT8, readonly)
    return Buffer._of(
        slices.view(whole, *ranges.extent(offset, nbytes, block.nbytes), dtype, shape)
    )


def _place_of(block: Allocation) -> dict[str, Any]:
    if isinstance(block.keep, Segment):  # it was attached
        return {"host": block.keep.locator}
    resource: Any = block.resource
    on_gpu = block.memory_type is MemoryType.GPU
    # A pool would hand out shared host memory again while another process still had it.
    while (
        type(resource) in _WHOLE
        or isinstance(resource, mr.SharedResource)
        or (on_gpu and type(resource) is mr.PoolResource)
    ):
        resource = resource.upstream
    if isinstance(resource, SharedMemoryResource):
        return {"host": SEGMENTS[block.address].locator}
    if on_gpu:
        if sys.platform != "linux":
            raise AccessError("GPU memory can be shared only on Linux")
        from devmem import cuda
        from devmem.ipc import gpu

        if type(resource) is cuda.DeviceResource:
            return {"gpu": gpu.export(block), "device": block.device_id}
    source = "borrowed memory" if resource is None else f"memory from {resource!r}"
    remedy = "cuda.DeviceResource()" if on_gpu else "ipc.SharedMemoryResource()"
    raise AccessError(f"{source} cannot be shared: allocate in {remedy}, or copy with to({remedy})")


def _gpu_block(
    ticket: str, record: Segment, description: dict[str, Any], device_id: int | None
) -> Allocation:
    own = _OWN_GPU_BLOCKS.get(ticket)
    if own is not None:  # CUDA does not let a process import its own block
        return own
    from devmem.ipc import gpu

    device = description["device"] if device_id is None else device_id
    return gpu.attach(record, description["gpu"], description["size"], device)
