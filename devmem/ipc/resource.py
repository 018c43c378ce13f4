"""Host memory that other processes can map."""

from __future__ import annotations

import mmap

from devmem import ranges
from devmem.errors import RangeError
from devmem.ipc.segment import Segment
from devmem.mr import DEFAULT_ALIGNMENT, MemoryResourceBase
from devmem.mr.resource import check_request

SEGMENTS: dict[int, Segment] = {}
"""Those that are allocated, by address."""


class SharedMemoryResource(MemoryResourceBase):
    """Each block is a segment of its own, which costs two file descriptors and whole pages."""

    def allocate_sync(self, nbytes: int, alignment: int = DEFAULT_ALIGNMENT) -> int:
        nbytes, alignment = check_request(self, nbytes, alignment)
        ranges.bounded(alignment, 1, mmap.PAGESIZE, "the alignment of shared memory")
        segment = Segment.create(nbytes or 1)
        SEGMENTS[segment.address] = segment
        return segment.address

    def deallocate_sync(
        self, address: int, nbytes: int, alignment: int = DEFAULT_ALIGNMENT
    ) -> None:
        if SEGMENTS.pop(address, None) is None:
            raise RangeError(f"{address:#x} is not a block of {self!r}, or was freed already")

    def __repr__(self) -> str:
        return "SharedMemoryResource()"
