"""One block of memory: what keeps it alive, and how bytes get in and out of it."""

from __future__ import annotations

import ctypes
import sys
from typing import Any

from devmem.dtypes import MemoryType
from devmem.errors import DataTypeError
from devmem.handle import Handle
from devmem.mr.resource import SynchronousResource

# ctypes makes a class for each array length, which is slow. One length serves for all.
_ANY_LENGTH = ctypes.c_ubyte * sys.maxsize
# Below this a memoryview copies faster. Above it, memmove is worth releasing the GIL for.
_LARGE_COPY = 256 * 1024


class Allocation:
    """A block that stays valid while this object lives. Everything that uses it holds this.

    `keep` is the owner. `handle` is set where devmem itself will release the block. Offsets
    given to the methods here have been checked already.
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
        "resource",
    )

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
        # This view owns nothing, so it must never reach a user.
        self.host = host_bytes(address, nbytes)

    def read(self, start: int, stop: int) -> bytes:
        return self.host[start:stop].tobytes()

    def zero(self, stream: Any) -> None:
        wait_for(stream)
        ctypes.memset(self.address, 0, self.nbytes)

    def copy_from(
        self, offset: int, source: Allocation, source_offset: int, nbytes: int, stream: Any
    ) -> None:
        """Acts like memmove, and is ordered after the work on `stream`."""
        wait_for(stream)
        if nbytes < _LARGE_COPY:
            self.host[offset : offset + nbytes] = source.host[
                source_offset : source_offset + nbytes
            ]
        else:
            ctypes.memmove(self.address + offset, source.address + source_offset, nbytes)


def host_bytes(address: int, nbytes: int) -> memoryview:
    """A view of a bare address, which keeps nothing alive."""
    return memoryview(_ANY_LENGTH.from_address(address or 1)).cast("B")[:nbytes]


def wait_for(stream: Any) -> None:
    if stream is not None:
        if not hasattr(stream, "synchronize"):
            raise DataTypeError(f"a stream must have synchronize(), and {stream!r} does not")
        stream.synchronize()
