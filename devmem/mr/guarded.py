"""An adaptor that finds native code which writes outside its block."""

from __future__ import annotations

from functools import partial
from typing import Any, NamedTuple

from devmem import ranges
from devmem._core.diagnose import calling_line
from devmem._core.handle import Handle, after_waiting
from devmem._core.interrupts import uninterrupted
from devmem._core.process import FORKS
from devmem._memory.resources import block_handle, copier_of, fork_may_share
from devmem.dtypes import ON_HOST, MemoryType
from devmem.errors import AccessError, RangeError
from devmem.mr.adapter import SynchronousResourceAdapter
from devmem.mr.host import HostResource
from devmem.mr.tracking import Leak

_GUARD_SIZE = 256
_GUARD, _FRESH, _FREED = b"\xfd" * _GUARD_SIZE, b"\xcd", b"\xdd"
_CHUNK = 2**20


class _Block(NamedTuple):
    """The `inner` block that the caller got, which lies within the upstream block at `base`."""

    inner: Leak
    base: int
    # Holding the upstream block by a handle lets `check` read it while another thread frees it.
    outer: Handle
    era: object


class GuardedResource(SynchronousResourceAdapter):
    """An adaptor that detects writes just outside the blocks that it gets from `upstream`.

    It puts 256 guard bytes on each side of a block, and fills the block with 0xCD at first and
    0xDD once it is freed, unless a fork may have shared it. Raises AccessError if `upstream` is
    OPAQUE memory.

    Freeing a block with a damaged guard raises RangeError. Python can only print an error that
    comes from a finalizer, as a Buffer's does, so `check()` and `close()` raise it again.
    """

    _fork_may_share = True  # for one from a pickle that lacks it

    def __init__(self, upstream: Any) -> None:
        super().__init__(upstream)
        if self.memory_type is MemoryType.OPAQUE:
            raise AccessError("OPAQUE memory has no addresses to put guards at")
        self._copier = HostResource() if self.memory_type in ON_HOST else copier_of(self.upstream)
        self._defers, self._fork_may_share = False, fork_may_share(self)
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
        """Stops further allocations, and then calls `check()`."""
        if not self.closed:
            super().close()
            self.check()

    def _take(self, stream: Any, nbytes: int, alignment: int) -> int:
        upstream, start = self.upstream, max(alignment, _GUARD_SIZE)
        total = ranges.bounded(start + nbytes + _GUARD_SIZE, 0, ranges.MAX_BYTES, "nbytes")
        outer = block_handle(upstream, None, total, alignment)
        outer.value = base = upstream.allocate_sync(total, alignment)
        block = _Block(Leak(base + start, nbytes, *calling_line()), base, outer, FORKS.era)
        for offset in (start - _GUARD_SIZE, start + nbytes):
            self._copier.copy_from_host(base, offset, memoryview(_GUARD))
        self._fill(block, _FRESH)
        self._blocks[block.inner.address] = block
        return block.inner.address

    @uninterrupted
    def _give_back(self, stream: Any, address: int, nbytes: int, alignment: int) -> None:
        if stream is not None:
            give_back = partial(self._give_back, None, address, nbytes, alignment)
            after_waiting(stream.synchronize, give_back)
            return
        block = self._pop(self._blocks, address)
        try:
            faults = self._damage(block)
            if not (self._fork_may_share and FORKS.any_since(block.era)):
                self._fill(block, _FREED)
        finally:
            del block  # a traceback would keep it
        if faults:
            self._faults += faults
            raise RangeError("; ".join(faults))

    def _fill(self, block: _Block, byte: bytes) -> None:
        start, nbytes = block.inner.address - block.base, block.inner.nbytes
        chunk = memoryview(byte * min(nbytes, _CHUNK))
        for done in range(0, nbytes, _CHUNK):
            self._copier.copy_from_host(block.base, start + done, chunk[: nbytes - done])

    def _damage(self, block: _Block) -> list[str]:
        start, faults, found = block.inner.address - block.base, [], bytearray(_GUARD_SIZE)
        for side, offset in (("before", -_GUARD_SIZE), ("past the end of", block.inner.nbytes)):
            self._copier.copy_to_host(block.base, start + offset, memoryview(found))
            if count := _GUARD_SIZE - found.count(_GUARD[0]):
                faults.append(f"{count} bytes were written {side} the {block.inner}")
        return faults
