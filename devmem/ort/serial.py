"""Native calls that must not overlap: those on one allocator, and all those on some devices."""

from __future__ import annotations

import threading
from collections import deque
from functools import partial
from typing import Any, Callable

from devmem.ort.api import Api
from devmem.process import after_fork

NOT_THREAD_SAFE = {"WebGpuExecutionProvider", "DmlExecutionProvider"}


class Serial:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._put_off: deque[Callable[[], object]] = deque()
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

    def release(self, function: Callable[..., object], *arguments: object) -> None:
        """A finalizer must not wait, so if a call is in progress, that makes this one after it."""
        self._put_off.append(partial(function, *arguments))
        self._catch_up()

    def _catch_up(self) -> None:
        while self._put_off and self.lock.acquire(blocking=False):
            try:
                if self._depth:  # a finalizer, within a call on this very thread
                    return
                if self._put_off:
                    self._put_off.popleft()()
            finally:
                self.lock.release()


DEVICES = Serial()
"""For those providers, and for all opaque memory. One device serves every session."""
after_fork(DEVICES.__init__)  # type: ignore[misc]


class SerialApi(Api):
    """`api`, with every call made through `serial`."""

    def __init__(self, api: Api, serial: Serial) -> None:
        self._api, self._serial = api, serial

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._api, name)
        if not name[0].isupper():
            return found
        is_release = name.startswith("Release") or name == "AllocatorFree"
        return partial(self._serial.release if is_release else self._serial.call, found)

    def unchecked(self, name: str) -> Any:
        return partial(self._serial.call, self._api.unchecked(name))

    def error(self, status: int) -> Any:
        return self._api.error(status)
