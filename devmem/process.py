"""The two events that pull a native runtime from under its users: a fork, and exit."""

from __future__ import annotations

import atexit
import contextlib
import os
import sys
import time
from _thread import get_ident
from collections.abc import Iterator
from types import CodeType, FrameType
from typing import Any, Callable, TypeVar

from devmem.errors import ForkError

_Function = TypeVar("_Function", bound=Callable[..., Any])

EXIT_WAIT_SECONDS = 30


class Process:
    """`identity` is replaced in a forked child. `running` is the same object, until exit begins.

    So one comparison with `running` tells a hot path that neither has happened.
    """

    __slots__ = ("exiting_thread", "identity", "running")

    def __init__(self) -> None:
        self.identity = object()
        self.running: object = self.identity
        self.exiting_thread: int | None = None

    def is_left_behind(self, get_ident: Callable[[], int] = get_ident) -> bool:
        """Whether this is a daemon thread of a process that is exiting."""
        return self.exiting_thread is not None and self.exiting_thread != get_ident()

    def end_thread_if_exiting(self) -> None:
        if self.is_left_behind():
            raise SystemExit  # which ends a thread quietly

    def check(self, identity: object, what: str) -> None:
        """Raises if this thread must keep out of what was created under `identity`."""
        self.end_thread_if_exiting()
        if identity is not self.identity:
            raise ForkError(
                f"{what} was created before a fork, and only the parent process can use it: "
                'create it in the child, or start processes with the "spawn" method'
            )


PROCESS = Process()
_delaying_exit: set[CodeType] = set()
_interrupters: list[Callable[[], contextlib.AbstractContextManager[object]]] = []


def after_fork(action: _Function) -> _Function:
    """Runs `action` in every forked child."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=action)
    return action


def delays_exit(function: _Function) -> _Function:
    """Makes exit wait for daemon threads to leave `function`, at no cost to a call.

    A library's static destructors would otherwise free what such a thread is still using.
    """
    _delaying_exit.add(function.__code__)
    return function


def hastens_exit(interrupter: Callable[[], Iterator[None]]) -> None:
    """Registers a generator that cuts long calls short, then yields, then allows them again."""
    _interrupters.append(contextlib.contextmanager(interrupter))


def _delays(frame: FrameType | None) -> bool:
    while frame is not None and frame.f_code not in _delaying_exit:
        frame = frame.f_back
    return frame is not None


def _others_are_busy() -> bool:
    frames = sys._current_frames()
    del frames[get_ident()]
    return any(map(_delays, frames.values()))


def _wait_for_daemon_threads() -> None:
    PROCESS.exiting_thread, PROCESS.running = get_ident(), None
    if _others_are_busy():
        with contextlib.ExitStack() as stack:
            for interrupter in _interrupters:
                stack.enter_context(interrupter())
            deadline = time.monotonic() + EXIT_WAIT_SECONDS
            while _others_are_busy() and time.monotonic() < deadline:
                time.sleep(0.001)


class _AfterExitHandlers:
    """Other exit handlers may need their daemon threads, to flush a queue for instance.

    CPython drops its handlers only once all have run, so a finalizer on one comes last.
    """

    exiting = False  # atexit also drops its handlers unrun, in a multiprocessing child

    def __call__(self) -> None:
        self.exiting = True
        if sys.implementation.name != "cpython":
            _wait_for_daemon_threads()

    def __del__(self) -> None:
        if self.exiting:
            _wait_for_daemon_threads()


atexit.register(_AfterExitHandlers())
after_fork(PROCESS.__init__)  # type: ignore[misc]
