"""One block of memory: what keeps it alive, and how bytes get in and out of it."""

from __future__ import annotations

import ctypes
from typing import Any, Callable, TypeVar

from devmem.dtypes import MemoryType
from devmem.errors import AccessError, OutOfMemoryError
from devmem.handle import Handle
from devmem.mr import adapter, ordering
from devmem.mr.host import host_bytes
from devmem.mr.ordering import Access
from devmem.mr.resource import DEFAULT_ALIGNMENT, SynchronousResource, check_open

_Self = TypeVar("_Self", bound="Allocation")

# Below this a memoryview copies faster. Above it, memmove is worth releasing the GIL for.
LARGE_COPY = 256 * 1024
_NO_BYTES = ctypes.c_char * 0


class Allocation:
    """Host memory that stays valid while this object lives. Everything that uses it holds this.

    Subclasses are the other kinds of memory. `keep` is the owner, and `handle` is set where
    devmem itself will release the block. Offsets given to the methods have been checked already,
    and a `stream` is None or has been through `memory.resolve_stream`.
    """

    __slots__ = (
        "__weakref__",
        "address",
        "device_id",
        "handle",
        "host",
        "keep",
        "memory_type",
        "nbytes",
        "pending",
        "resource",
    )

    rank = 0
    """Of the two ends of a copy, the one with the higher rank knows how to make it."""

    def __init__(
        self,
        address: int,
        nbytes: int,
        keep: object,
        memory_type: MemoryType = MemoryType.CPU,
        device_id: int = 0,
    ) -> None:
        self.address = address
        self.nbytes = nbytes
        self.keep = keep
        self.memory_type = memory_type
        self.device_id = device_id
        self.handle: Handle | None = None
        self.resource: SynchronousResource | None = None
        self.pending: list[ordering.Queued] = []
        # This view owns nothing, so it must never reach a user.
        self.host = host_bytes(address, nbytes if memory_type.host_accessible else 0)

    @classmethod
    def take(cls: type[_Self], resource: SynchronousResource, nbytes: int, stream: Any) -> _Self:
        """An uninitialised block. An empty one takes nothing from the resource."""
        check_open(resource)
        handle = Handle(
            lambda at: adapter.give_back(resource, stream, at, nbytes, DEFAULT_ALIGNMENT),
            survives_fork=resource.memory_type is MemoryType.CPU and stream is None,
        )
        if nbytes:
            try:
                handle.value = adapter.take(resource, stream, nbytes, DEFAULT_ALIGNMENT)
            except MemoryError:
                if not ordering.drain():  # queued copies may hold blocks that nothing else wants
                    raise
                handle.value = adapter.take(resource, stream, nbytes, DEFAULT_ALIGNMENT)
            if not handle.value:
                raise OutOfMemoryError(f"{resource!r} gave a null address for {nbytes} bytes")
        block = cls(handle.value or 0, nbytes, None, resource.memory_type, resource.device_id)
        block.handle, block.resource = handle, resource
        if stream is not None and nbytes and adapter.defers(resource):
            block.follow(stream)
        return block

    def release_with(self, release: Callable[[int], object]) -> None:
        self.handle = Handle(release, self.keep)
        self.handle.value = self.address

    def follow(self, stream: Any) -> None:
        """Makes every later access come after the work that is on `stream` now."""
        stream.synchronize()

    def access(self, offset: int, nbytes: int, writes: bool) -> Access:
        return Access(self.pending, self.address + offset, nbytes, writes)

    def touch(self, offset: int, nbytes: int, writes: bool) -> None:
        """Call this before the host reads or writes the range. It waits, or raises AccessError."""
        if not self.memory_type.host_accessible:
            raise AccessError(
                f"the host cannot touch {self.memory_type.name} memory: "
                "copy it with to_numpy(), get_owned_slice() or to(MemoryType.CPU)"
            )
        self.settle(offset, nbytes, writes)

    def settle(self, offset: int, nbytes: int, writes: bool) -> None:
        """Waits for the queued work that a read or a write of the range must come after."""
        if self.pending:
            ordering.wait(self.access(offset, nbytes, writes))

    def lend(self, offset: int, nbytes: int, writes: bool, stream: int | None) -> None:
        """Readies the range for another library, which names its stream as DLPack does."""
        if stream not in (None, -1):
            raise AccessError(f"host memory is exported with stream=None, not {stream!r}")
        self.touch(offset, nbytes, writes)

    def read(self, start: int, stop: int) -> bytes:
        if self.rank:
            staged = bytearray(stop - start)
            host_block(staged).copy_from(0, self, start, stop - start, None)
            return bytes(staged)
        self.touch(start, stop - start, False)
        return self.host[start:stop].tobytes()

    def zero(self, stream: Any) -> None:
        self.touch(0, self.nbytes, True)
        ctypes.memset(self.address, 0, self.nbytes)

    def copy_from(self, at: int, source: Allocation, start: int, nbytes: int, stream: Any) -> None:
        """Acts like memmove. It comes after the work on `stream`, and with None is complete."""
        if nbytes:
            mover = source if source.rank > self.rank else self
            mover.move(self, at, source, start, nbytes, stream)

    def move(
        self, target: Allocation, at: int, source: Allocation, start: int, nbytes: int, stream: Any
    ) -> None:
        if stream is not None:
            stream.synchronize()
        source.touch(start, nbytes, False)
        target.touch(at, nbytes, True)
        if nbytes < LARGE_COPY:
            target.host[at : at + nbytes] = source.host[start : start + nbytes]
        else:
            ctypes.memmove(target.address + at, source.address + start, nbytes)


def host_block(data: bytearray) -> Allocation:
    view = _NO_BYTES.from_buffer(data)
    return Allocation(ctypes.addressof(view), len(data), view)
