"""Locks that an interrupt cannot leave held."""

from __future__ import annotations

import _thread
import sys
from typing import Any, Callable, TypeVar

from devmem._core.process import after_fork

_Result = TypeVar("_Result")
Lock = _thread.RLock
_NATIVE: Any = Lock


class _CarefulLock(_NATIVE):  # type: ignore[misc]
    """An RLock that Ctrl-C cannot leave held, on Python 3.14 and later.

    There a signal can raise between a C `__enter__` and the block. A Python one has no such gap.
    `__exit__` stays in C, so that no signal is handled before it.
    """

    __slots__ = ()

    def __enter__(self) -> bool:
        try:
            self.acquire()
        except BaseException:
            if self._is_owned():  # and so it did not have to wait, or had finished waiting
                self.release()
            raise
        return True


def new_lock(is_brief: bool = False) -> Lock:
    """A reentrant lock, for `with`.

    If gevent has patched `threading`, it is gevent's, which an interrupt can leave held. One that
    `is_brief` is not, so its block must never switch to another greenlet.
    """
    threading = None if is_brief else sys.modules.get("threading")  # which is slow to import
    lock: Lock = getattr(threading, "RLock", _NATIVE)()
    return _CarefulLock() if sys.version_info >= (3, 14) and type(lock) is _NATIVE else lock


class GlobalLock:
    """Holds a `lock` for the whole process. A forked child gets a new one, which is free."""

    def __init__(self, is_brief: bool = False) -> None:
        self.lock = new_lock(is_brief)
        after_fork(lambda: setattr(self, "lock", new_lock(is_brief)))


def if_free(lock: Lock, action: Callable[..., _Result], *arguments: object) -> _Result | None:
    """Calls `action` under `lock`, or returns None at once if another thread holds that."""
    try:
        return action(*arguments) if lock.acquire(blocking=False) else None
    finally:
        # An interrupt may come just as `acquire` returns, so only the lock knows if it is held.
        try:  # noqa: SIM105 (another could strike inside `suppress`)
            lock.release()
        except RuntimeError:
            pass
