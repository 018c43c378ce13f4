"""A native call in progress: what it logs, and what its callbacks raise."""

from __future__ import annotations

import contextlib
import signal
import sys
import threading
from collections.abc import Iterator
from types import FrameType
from typing import Any, Callable

from devmem.process import PROCESS, after_fork, delays_exit
from devmem.tensorrt.logger import DEFAULT, Logger, Severity

_IN_PROGRESS: list[Call] = []
after_fork(_IN_PROGRESS.clear)


class Call:
    """`errors` are the messages of that severity which this thread logged during `make`."""

    __slots__ = ("_in_user_code", "_logger", "_raised", "_thread", "errors")

    def __init__(self, logger: Logger) -> None:
        self._logger = logger
        self._thread = threading.get_ident()
        self._raised: list[BaseException] = []
        self._in_user_code = False
        self.errors: list[str] = []

    @delays_exit
    def make(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Returns what `function` does, unless a callback raised in the meantime."""
        PROCESS.end_thread_if_exiting()
        try:
            _IN_PROGRESS.append(self)
            result = function(*arguments)
        finally:
            if self in _IN_PROGRESS:
                _IN_PROGRESS.remove(self)
        if self._raised:
            raise self._raised.pop()  # from no local, which would make a cycle with the traceback
        return result

    @property
    def has_raised(self) -> bool:
        return bool(self._raised)

    def guard(self, callback: Callable[..., Any], *arguments: object) -> Any:
        """For a callback, since no exception can pass through C++. The first is kept for `make`."""
        try:
            return callback(*arguments)
        except BaseException as error:
            if not self._raised:
                self._raised.append(error)
            return None

    def call_user(self, function: Callable[..., object], *arguments: object) -> None:
        """Within `guard`, for a function that Ctrl-C may stop."""
        try:
            self._in_user_code = True
            function(*arguments)
        finally:
            self._in_user_code = False

    @contextlib.contextmanager
    def keeping_interrupts(self) -> Iterator[None]:
        """Holds back a Ctrl-C that comes while native code runs, or our part of a callback does.

        Python would raise it on entering the next callback, before `guard`, and ctypes would drop
        both it and that callback. Or it would leave a copy of TensorRT's memory unfinished.
        """
        handler = signal.getsignal(signal.SIGINT)
        if not callable(handler) or threading.current_thread() is not threading.main_thread():
            yield
            return
        held: list[int] = []

        def hold(number: int, frame: FrameType | None) -> None:
            if self._in_user_code:
                handler(number, frame)
            else:
                held.append(number)

        try:
            signal.signal(signal.SIGINT, hold)
            yield
        finally:
            signal.signal(signal.SIGINT, handler)
            if held:
                handler(signal.SIGINT, None)


def log(
    this: int, severity: int, message: bytes | None, exiting: Callable[[], bool] = sys.is_finalizing
) -> None:
    """`ILogger::log`. TensorRT keeps its first logger for good, so one serves every `Logger`."""
    if exiting():
        return
    calls, thread = _IN_PROGRESS[::-1], threading.get_ident()
    text = (message or b"").decode(errors="replace")
    level = Severity(min(max(severity, 0), Severity.VERBOSE))
    call = next((it for it in calls if it._thread == thread), None)
    if call is not None:
        if level <= Severity.ERROR:
            call.errors.append(text)
        call.guard(call.call_user, call._logger.log, level, text)
    else:  # one of TensorRT's own threads, which is likely to be working for the newest call
        (calls[0]._logger if calls else DEFAULT).log(level, text)
