"""Queued work: what it keeps alive, and which later accesses must wait for it.

No thread watches the queues. Finished work is let go of during later calls.
"""

from __future__ import annotations

import abc
import atexit
import contextlib
import threading
from collections import deque
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from devmem import ranges
from devmem.errors import DevmemError
from devmem.process import after_fork


class Marker(abc.ABC):
    """A point in a stream. Until the stream is seen to have passed it, it holds `keep`."""

    def __init__(self, stream: Hashable, keep: object) -> None:
        self.stream = stream
        self.keep = keep
        self.passed = False

    @abc.abstractmethod
    def query(self) -> bool: ...

    @abc.abstractmethod
    def synchronize(self) -> None: ...

    def retire(self) -> None:
        UNFINISHED.discard(self)
        self.passed, self.keep = True, None


class Access(NamedTuple):
    """A read or a write of a range of addresses, in the block whose list is `pending`."""

    pending: list[Queued]
    address: int
    nbytes: int
    writes: bool


class Queued(NamedTuple):
    """All of one stream's unfinished reads, or writes, of a block."""

    address: int
    nbytes: int
    writes: bool
    marker: Marker


UNFINISHED: set[Marker] = set()
"""While this is empty, a hot path need not ask whether to wait."""


class _Reaping(threading.local):
    active = False


class _Books:
    reaping = _Reaping()
    lock = threading.RLock()
    markers: dict[Hashable, deque[Marker]] = {}  # noqa: RUF012


def blockers(access: Access, stream: Hashable = None) -> list[Marker]:
    """What `access` must come after. On a `stream`, that includes what it will supersede."""
    return [
        it.marker
        for it in access.pending[:]
        if not it.marker.passed
        and (
            it.marker.stream == stream
            or (
                (it.writes or access.writes)
                and ranges.overlap(it.address, it.nbytes, access.address, access.nbytes)
            )
        )
    ]


def wait(access: Access) -> None:
    """Returns when the host may make `access`."""
    for marker in blockers(access):
        marker.synchronize()
    reap()
    with _Books.lock:
        access.pending[:] = [it for it in access.pending if not it.marker.passed]


def in_order() -> contextlib.AbstractContextManager[object]:
    """Hold this from placing a marker until `note` has it, so that the later one is noted last."""
    return _Books.lock


def note(marker: Marker, accesses: Iterable[Access]) -> None:
    UNFINISHED.add(marker)
    _Books.markers = {stream: it for stream, it in _Books.markers.items() if it}
    _Books.markers.setdefault(marker.stream, deque()).append(marker)
    for pending, address, nbytes, writes in accesses:
        start, stop, others = address, address + nbytes, []
        for it in pending:
            if it.marker.passed:
                continue
            if (it.marker.stream, it.writes) == (marker.stream, writes):
                start, stop = min(start, it.address), max(stop, it.address + it.nbytes)
            else:
                others.append(it)
        pending[:] = [*others, Queued(start, stop - start, writes, marker)]


def reap() -> None:
    """Lets go of what finished work was keeping. It takes no lock, so a finalizer may call it."""
    if not UNFINISHED or _Books.reaping.active:  # a free waits for its stream, which reaps
        return
    try:
        _Books.reaping.active = True
        for markers in _Books.markers.copy().values():
            _retire_finished(markers)
    finally:
        _Books.reaping.active = False


def _retire_finished(markers: deque[Marker]) -> None:
    with contextlib.suppress(IndexError):
        while (oldest := markers[0]).passed or oldest.query():
            oldest.retire()
            with contextlib.suppress(ValueError):  # another thread was quicker
                markers.remove(oldest)


def drain() -> bool:
    """Waits for all queued work, and says whether there was any."""
    newest = [marker for it in _Books.markers.copy().values() for marker in list(it)[-1:]]
    for marker in newest:
        marker.synchronize()
    reap()
    return bool(newest)


@atexit.register
def _drain_at_exit() -> None:
    with contextlib.suppress(DevmemError):
        drain()


@after_fork
def _forget_the_parents_work() -> None:
    _Books.lock = threading.RLock()
    for markers in _Books.markers.values():
        while markers:
            markers.pop().retire()
