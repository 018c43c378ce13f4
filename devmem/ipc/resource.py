"""Host memory that other processes can map."""

from __future__ import annotations

import mmap
from typing import Any

from devmem import ranges
from devmem._core.interrupts import uninterrupted
from devmem.ipc._segment import Segment
from devmem.mr._base import BuiltinResource

SEGMENTS: dict[int, Segment] = {}
"""The segments that any SharedMemoryResource has allocated and not freed, by address."""


class SharedMemoryResource(BuiltinResource):
    """Host memory that `share` can offer to other processes.

    Each block is a segment of the system's shared memory, which costs two file descriptors and
    whole pages. So share views of a few large buffers, and not many small ones. A block outlasts an
    exporter that dies, and an importer can share it onward.

    On Linux a segment is a `memfd`, which has no name. It counts towards a container's memory
    limit, and not the size of /dev/shm. Importers open it through /proc, so an exporter that has
    dropped privileges with `setuid` must call `prctl(PR_SET_DUMPABLE, 1)`.
    """

    def _take(self, stream: Any, nbytes: int, alignment: int) -> int:
        ranges.bounded(alignment, 1, mmap.PAGESIZE, "the alignment of shared memory")
        segment = Segment.create(nbytes or 1)
        SEGMENTS[segment.address] = segment
        return segment.address

    @uninterrupted
    def _give_back(self, stream: Any, address: int, nbytes: int, alignment: int) -> None:
        self._pop(SEGMENTS, address)

    def __repr__(self) -> str:
        return "SharedMemoryResource()"
