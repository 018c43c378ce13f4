"""An adaptor that keeps freed blocks for reuse."""

from __future__ import annotations

from typing import Any, NamedTuple

from devmem import ranges
from devmem.dtypes import MemoryType
from devmem.handle import Handle
from devmem.mr.adapter import SynchronousResourceAdapter, give_back_when_idle
from devmem.mr.meter import Meter

_SMALLEST = 256


class _Cached(NamedTuple):
    """Dropping one gives the block back upstream, so a collected pool leaks nothing."""

    handle: Handle
    stream: Any


class PoolResource(SynchronousResourceAdapter):
    """Caches up to `max_cached_bytes` of freed blocks, in sizes rounded up by at most a quarter.

    A block freed on a stream is reused at once on that stream, and elsewhere after a wait for it.
    If `upstream` runs out, the pool empties its cache and tries again.
    """

    # Each shared structure changes by one atomic dict operation, so no release waits for a lock.

    def __init__(self, upstream: Any, max_cached_bytes: int = 2**30) -> None:
        super().__init__(upstream)
        self._limit = ranges.bounded(max_cached_bytes, 0, ranges.MAX_BYTES, "max_cached_bytes")
        self._defers = True
        self._meter = Meter()
        self._sizes: dict[int, tuple[int, int]] = {}
        self._bins: dict[tuple[int, int], dict[int, _Cached]] = {}

    @property
    def cached_bytes(self) -> int:
        return self._meter.total

    def trim(self, keep_bytes: int = 0) -> None:
        """Gives cached blocks back upstream until at most `keep_bytes` remain."""
        keep_bytes = ranges.bounded(keep_bytes, 0, ranges.MAX_BYTES, "keep_bytes")
        while self.cached_bytes > keep_bytes and self._evict():
            pass

    def close(self) -> None:
        super().close()
        self.trim()

    def _take(self, stream: Any, nbytes: int, alignment: int) -> int:
        size = size_class(nbytes)
        address = self._reuse(stream, size, alignment)
        if address is None:
            try:
                address = self.upstream.allocate_sync(size, alignment)
            except MemoryError:
                self.trim()
                size = nbytes  # the rounding may be all that did not fit
                address = self.upstream.allocate_sync(size, alignment)
        self._sizes[address] = size, alignment
        return address

    def _reuse(self, stream: Any, size: int, alignment: int) -> int | None:
        blocks = self._bins.get((size, alignment), {})
        try:
            address, cached = blocks.popitem()
        except KeyError:
            return None
        if cached.stream is not None and cached.stream != stream:
            ready = (at for at, it in blocks.copy().items() if it.stream in (None, stream))
            other = blocks.pop(next(ready, 0), None)
            if other is None:
                cached.stream.synchronize()
            else:
                blocks[address], cached = cached, other
        self._meter.subtract(size)
        return cached.handle.disown()

    def _give_back(self, stream: Any, address: int, nbytes: int, alignment: int) -> None:
        key = self._sizes.pop(address, None)
        if key is None:
            raise self._not_ours(address)
        stream = stream._lasting() if hasattr(type(stream), "_lasting") else stream
        upstream, meter, size = self.upstream, self._meter, key[0]
        if self.closed or size != size_class(nbytes) or not self._make_room(size):
            give_back_when_idle(upstream, stream, address, *key)
            return

        def release(address: int) -> None:
            meter.subtract(size)
            give_back_when_idle(upstream, stream, address, *key)

        handle = Handle(release, survives_fork=self.memory_type is MemoryType.CPU)
        handle.value = address
        self._bins.setdefault(key, {})[address] = _Cached(handle, stream)

    def _make_room(self, size: int) -> bool:
        while not self._meter.add_without_waiting(size, self._limit):
            if size > self._limit or not self._evict():
                return False
        return True

    def _evict(self) -> bool:
        for blocks in self._bins.copy().values():
            try:
                blocks.popitem()
            except KeyError:
                continue
            return True
        return False


def size_class(nbytes: int) -> int:
    """There are four to each doubling."""
    step = 1 << max(nbytes.bit_length() - 3, 0)
    return min(max(-(-nbytes // step) * step, _SMALLEST), ranges.MAX_BYTES)
