"""Native calls that must not overlap: those on one allocator, and all those on some devices."""

from __future__ import annotations

from collections import deque
from functools import partial
from typing import Any, Callable

from devmem._core.locks import if_free, new_lock
from devmem._core.process import after_fork
from devmem.ort._native.api import Api

NOT_THREAD_SAFE = {"WebGpuExecutionProvider", "DmlExecutionProvider"}


class Serial:
    def __init__(self) -> None:
        self.lock = new_lock()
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
        while self._put_off and bool(if_free(self.lock, self._release_one)):
            pass

    def _release_one(self) -> bool:
        if self._depth:  # a finalizer, within a call on this very thread
            return False
        if self._put_off:
            self._put_off.popleft()()
        return True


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

    def unchecked(self, name: str, keeps_gil: bool = False) -> Any:
        return partial(self._serial.call, self._api.unchecked(name, keeps_gil))

    def error(self, status: int) -> Any:
        return self._api.error(status)
