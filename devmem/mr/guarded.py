"""An adaptor that finds native code which writes outside its block."""

from __future__ import annotations

from typing import Any, NamedTuple

from devmem import ranges
from devmem.dtypes import MemoryType
from devmem.errors import AccessError, RangeError
from devmem.handle import Handle
from devmem.mr.adapter import SynchronousResourceAdapter
from devmem.mr.host import HostResource
from devmem.mr.resource import CopyingResource, copier_of
from devmem.mr.tracking import Leak, calling_line

_GUARD_SIZE = 256
_GUARD, _FRESH, _FREED = b"\xfd" * _GUARD_SIZE, b"\xcd", b"\xdd"
_CHUNK = 2**20


class _Block(NamedTuple):
    inner: Leak
    start: int
    # Holding the upstream block by a handle lets `check` read it while another thread frees it.
    outer: Handle


class GuardedResource(SynchronousResourceAdapter):
    """Puts 256 guard bytes on each side of a block, fills it with 0xCD, and 0xDD once it is freed.

    Freeing a block with a damaged guard raises RangeError. Python can only print an error that
    comes from a finalizer, as a Buffer's does, so `check()` and `close()` raise it again.
    """

    def __init__(self, upstream: Any) -> None:
        super().__init__(upstream)
        if self.memory_type is MemoryType.OPAQUE:
            raise AccessError("OPAQUE memory has no addresses to put guards at")
        on_host = self.memory_type in (MemoryType.CPU, MemoryType.PINNED)
        self._copier: CopyingResource = HostResource() if on_host else copier_of(self.upstream)
        self._defers = False
        self._blocks: dict[int, _Block] = {}
        self._faults: list[str] = []

    def check(self) -> None:
        """Raises RangeError for damage to a live block, or to one freed since the last check."""
        faults = [fault for block in self._blocks.copy().values() for fault in self._damage(block)]
        while self._faults:
            faults.append(self._faults.pop())
        if faults:
            raise RangeError("; ".join(faults))

    def close(self) -> None:
        if not self.closed:
            super().close()
            self.check()

    def _take(self, stream: Any, nbytes: int, alignment: int) -> int:
        upstream, start = self.upstream, max(alignment, _GUARD_SIZE)
        total = ranges.bounded(start + nbytes + _GUARD_SIZE, 0, ranges.MAX_BYTES, "nbytes")
        outer = Handle(
            lambda address: upstream.deallocate_sync(address, total, alignment),
            survives_fork=self.memory_type is MemoryType.CPU,
        )
        outer.value = base = upstream.allocate_sync(total, alignment)
        block = _Block(Leak(base + start, nbytes, *calling_line()), start, outer)
        for offset in (start - _GUARD_SIZE, start + nbytes):
            self._copier.copy_from_host(base, offset, memoryview(_GUARD))
        self._fill(block, _FRESH)
        self._blocks[block.inner.address] = block
        return block.inner.address

    def _give_back(self, stream: Any, address: int, nbytes: int, alignment: int) -> None:
        block = self._blocks.pop(address, None)
        if block is None:
            raise self._not_ours(address)
        try:
            if stream is not None:
                stream.synchronize()
            faults = self._damage(block)
            self._fill(block, _FREED)
        finally:
            del block  # a traceback would keep it
        if faults:
            self._faults += faults
            raise RangeError("; ".join(faults))

    def _fill(self, block: _Block, byte: bytes) -> None:
        nbytes, base = block.inner.nbytes, block.inner.address - block.start
        chunk = memoryview(byte * min(nbytes, _CHUNK))
        for done in range(0, nbytes, _CHUNK):
            self._copier.copy_from_host(base, block.start + done, chunk[: nbytes - done])

    def _damage(self, block: _Block) -> list[str]:
        faults, found = [], bytearray(_GUARD_SIZE)
        for side, offset in (("before", -_GUARD_SIZE), ("past the end of", block.inner.nbytes)):
            base = block.inner.address - block.start
            self._copier.copy_to_host(base, block.start + offset, memoryview(found))
            if found != _GUARD:
                count = _GUARD_SIZE - found.count(_GUARD[0])
                faults.append(f"{count} bytes were written {side} the {block.inner}")
        return faults
