"""Keeps a model from unloading until its instance's thread is back in Triton's wait.

Triton destroys a model once its last request is deleted. If the thread that released that request
has not yet gone back for more, the destructor reads from an empty list, and crashes. A backend in
C++ is back within microseconds. One in Python must first wait for the GIL.
"""

from __future__ import annotations

import contextlib
import threading
import weakref
from ctypes import c_void_p
from pathlib import Path
from time import monotonic
from typing import Any

from devmem._core.locks import new_lock
from devmem.triton._api import Api
from devmem.triton._responses.threads import CLEANUP

_LEAST_SECONDS, _MOST_SECONDS = 0.01, 1


class Pin:
    """Holds a response factory, and so the model, for each request of an instance's latest call."""

    def __init__(self, api: Api) -> None:
        self._api, self._lock = api, new_lock(is_brief=True)
        self._factories: list[c_void_p] = []
        self._argument: Any = None
        self._left_at: float | None = None
        self._thread = 0

    def enter(self, natives: list[int], argument: object) -> None:
        """Call this as a callback starts. ctypes drops its `argument` once it has returned."""
        factories = [c_void_p() for _ in natives]
        for factory, native in zip(factories, natives):
            self._api.ResponseFactoryNew(factory, native)
        with self._lock:
            earlier, self._factories = self._factories, factories
            self._argument, self._left_at = weakref.ref(argument), None
        if not earlier:
            self._thread = threading.get_native_id()
            CLEANUP.repeat(self._let_go)
        self._delete(earlier)

    def leave(self) -> None:
        """Call this as the callback ends."""
        self._left_at = monotonic()

    def _let_go(self) -> bool:
        """Deletes the factories if the thread is back, and returns whether it did."""
        left_at = self._left_at
        idle = 0 if left_at is None else monotonic() - left_at
        # A traceback that the user keeps would hold the argument for ever.
        has_returned = idle > _MOST_SECONDS or (idle > _LEAST_SECONDS and self._argument() is None)
        if not has_returned or self._is_runnable():
            return False
        with self._lock:
            if self._left_at is not left_at:
                return False
            factories, self._factories = self._factories, []
        self._delete(factories)
        return True

    def _is_runnable(self) -> bool:
        with contextlib.suppress(OSError):
            stat = Path(f"/proc/self/task/{self._thread}/stat").read_bytes()
            return stat.rpartition(b") ")[2].startswith(b"R")
        return False

    def _delete(self, factories: list[c_void_p]) -> None:
        for factory in factories:
            self._api.ResponseFactoryDelete(factory)
