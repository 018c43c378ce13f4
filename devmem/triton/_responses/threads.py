"""Keeps slow or unsafe work off Triton's threads, and waits for what they do."""

from __future__ import annotations

import itertools
import queue
import sys
import threading
import time
from ctypes import c_int
from typing import Any, Callable

from devmem._core.cpython import HAS_PYTHON_API, python_api
from devmem._core.process import after_fork

POLL_SECONDS = 0.005
_MOST_THREAD_STATES = 256


def wait_until(is_done: Callable[[], bool], interval: float, timeout: float | None) -> bool:
    """Polls `is_done`, and returns False if `timeout` passes first. Times are in seconds."""
    started = time.monotonic()
    while not is_done():
        if timeout is not None and time.monotonic() - started >= timeout:
            return False
        time.sleep(interval)
    return True


class _CleanupThread:
    """Calls each function that is put in `queue`, for callbacks that must not call it."""

    def __init__(self) -> None:
        self.reset()
        after_fork(self.reset)

    def reset(self) -> None:
        self.queue: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._has_started = False
        self._repeated: list[Callable[[], bool]] = []

    def start(self) -> None:
        """Starts the thread, unless it is running. The caller holds the lock for starts."""
        if not self._has_started:
            threading.Thread(target=self._run, name="devmem.triton", daemon=True).start()
            self._has_started = True

    def repeat(self, attempt: Callable[[], bool]) -> None:
        """Calls `attempt` every few milliseconds, until it returns True."""
        self.queue.put(lambda: self._repeated.append(attempt))

    def _run(self) -> None:
        while True:
            if not (self._repeated and self.queue.empty()):
                self.queue.get()()
            if self.queue.empty():
                self._repeated = [it for it in self._repeated if not it()]
                time.sleep(POLL_SECONDS)  # or it would wake, and want the GIL, for every request


class _ThreadState(threading.local):
    """Keeps the Python thread state that ctypes would make and destroy around each callback.

    That is slow. There is no safe moment to free a kept state, so its 20 KiB outlast the thread.
    With no GIL none is kept, since that puts off the freeing of later threads' objects.
    """

    is_kept = not HAS_PYTHON_API or "free-threading" in sys.version
    _count = itertools.count()

    def keep(self) -> None:
        self.is_kept = True
        if next(self._count) < _MOST_THREAD_STATES:
            python_api("PyGILState_Ensure", c_int)()


CLEANUP, THREAD_STATE = _CleanupThread(), _ThreadState()
