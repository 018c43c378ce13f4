"""Native calls that must not overlap: those on one allocator, and all those on some devices."""

from __future__ import annotations

from collections import deque
from functools import partial
from typing import Any, Callable

from devmem._core.interrupts import uninterrupted
from devmem._core.locks import if_free, new_lock
from devmem._core.process import after_fork


class Serial:
    """Makes calls one at a time."""

    def __init__(self) -> None:
        self.lock = new_lock()
        self._put_off: deque[tuple[Callable[..., object], tuple[object, ...]]] = deque()
        self._depth = 0

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        try:
            with self.lock:
                self._depth += 1
                try:
                    return function(*arguments)
                finally:
                    self._depth -= 1
        finally:
            self._catch_up()

    @uninterrupted
    def release(self, function: Callable[..., object], *arguments: object) -> None:
        """Like `call`, but never blocks: if another call is running, this is queued after it."""
        self._put_off += ((function, arguments),)
        self._catch_up()

    def wrap(self, name: str, function: Any) -> Any:
        """The library's `function`, whose name is `name`, as one that goes through this object."""
        is_release = name.startswith("Release") or name == "AllocatorFree"
        return partial(self.release if is_release else self.call, function)

    def _catch_up(self) -> None:
        while self._put_off and bool(if_free(self.lock, self._release_one)):
            pass

    def _release_one(self) -> bool:
        if self._depth:  # a finalizer, within a call on this very thread
            return False
        if self._put_off:
            function, arguments = self._put_off[0]
            del self._put_off[0]  # an interrupt could land after a call to `popleft`
            function(*arguments)
        return True


DEVICES = Serial()
"""For providers that are not thread-safe, and opaque memory, whose device all sessions share."""
after_fork(DEVICES.__init__)  # type: ignore[misc]
