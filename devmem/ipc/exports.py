"""Offering a Buffer to other processes, and taking up the offer.

A ticket names a small segment, the record, in which the exporter describes the Buffer. So a ticket
that was altered on its way cannot make the importer believe in memory that is not there.
"""

from __future__ import annotations

import json
import sys
from typing import Any

from devmem import mr, ranges
from devmem._core.handle import Guard, Handle, RuntimeObject, state_of
from devmem._core.weak import WeakValues
from devmem._memory.allocation import Allocation
from devmem._tensor import memory, slices
from devmem._tensor.view import TensorView
from devmem.buffer import Buffer
from devmem.dtypes import DataType, MemoryType
from devmem.errors import AccessError, DataTypeError, RangeError
from devmem.ipc._segment import Segment
from devmem.ipc.resource import SEGMENTS, SharedMemoryResource

_PREFIX = "devmem-ipc-1:"
# These hand out their upstream's blocks whole, and CUDA can export only a whole block.
_WHOLE = (mr.LimitingResource, mr.TrackingResource, mr.SynchronousResourceAdapter)
_OWN_GPU_BLOCKS: WeakValues[Allocation] = WeakValues()


class Export(RuntimeObject[tuple[str, Handle]]):
    """A Buffer on offer to other processes, as `share` returns it.

    Until it is closed or collected, it keeps the memory alive and its ticket valid. Buffers that
    were attached before then stay valid.
    """

    __slots__ = ()

    @property
    def ticket(self) -> str:
        """A short ASCII string for `attach`, which any number of processes may use."""
        return self._use()[0]

    def __reduce__(self) -> str:
        raise TypeError("an Export stays in its process: send its ticket")


def share(buffer: Buffer, *, readonly: bool = False) -> Export:
    """Offers a Buffer to other processes. Keep the Export until they have attached.

    It first waits for the copies that are queued on the Buffer. Nothing orders later reads and
    writes across processes. A GPU block is freed only when its importers have closed it or died.
    Sharing one has run against a double of libcudart, and not on a GPU.

    Args:
        buffer: A Buffer in a `SharedMemoryResource`, or on Linux in a `cuda.DeviceResource`.
        readonly: Whether the attached Buffers refuse writes. This guards against mistakes only.

    Raises:
        AccessError: The Buffer is in memory that cannot be shared. It is never copied.
    """
    if not isinstance(buffer, Buffer):
        raise DataTypeError(f"share takes a Buffer, not {type(buffer).__name__}")
    block, offset, nbytes, shape, dtype, is_readonly = state_of(buffer)
    place = _place_of(block) if nbytes else {}
    block.wait_for_pending(offset, nbytes, True)
    layout = offset, nbytes, shape, str(dtype), is_readonly or bool(readonly)
    description = json.dumps({**place, "size": block.nbytes, "layout": layout}).encode()
    record = Segment.create(len(description))
    record.data[:] = description
    ticket = _PREFIX + record.locator
    if "gpu" in place:
        from devmem.ipc import _gpu

        _OWN_GPU_BLOCKS[ticket] = block

    def withdraw() -> None:
        record.revoke()
        if "gpu" in place:
            _gpu.hold_while_leased(record, block)  # needed: another process may have it mapped

    return Export((ticket, Guard(withdraw, block)))


def attach(ticket: str, *, device_id: int | None = None) -> Buffer:
    """Returns a Buffer over the memory that another process has shared, and keeps it mapped.

    An empty Buffer attaches as host memory.

    Args:
        ticket: The `ticket` of that process's Export.
        device_id: The exporter's GPU as this process numbers it, if that differs.

    Raises:
        ClosedError: The Export has closed, or its process has ended.
        RangeError: `ticket` is not a ticket.
        AccessError: The exporter is another user's process.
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
        block = Allocation(segment.address, len(segment.data), segment)
    elif "gpu" in description:
        from devmem.ipc import _gpu

        device = description["device"] if device_id is None else device_id
        own = _OWN_GPU_BLOCKS.get(ticket)  # CUDA does not let a process import its own block
        block = own or _gpu.attach(record, description["gpu"], description["size"], device)
    else:
        block, offset = memory.allocate(mr.HostResource(), 0), 0
    whole = TensorView.whole(block, (block.nbytes,), DataType.UINT8, readonly)
    return Buffer.wrap(
        slices.view(whole, *ranges.extent(offset, nbytes, block.nbytes), dtype, shape)
    )


def _place_of(block: Allocation) -> dict[str, Any]:
    """What an importer needs to find the block: a segment's locator, or a CUDA IPC handle."""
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
        from devmem.ipc import _gpu

        if type(resource) is cuda.DeviceResource:
            return {"gpu": _gpu.export(block), "device": block.device_id}
    source = "borrowed memory" if resource is None else f"memory from {resource!r}"
    remedy = "cuda.DeviceResource()" if on_gpu else "ipc.SharedMemoryResource()"
    raise AccessError(f"{source} cannot be shared: allocate in {remedy}, or copy with to({remedy})")
