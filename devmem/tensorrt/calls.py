"""A native call in progress: what it logs, and what its callbacks raise."""

from __future__ import annotations

import sys
import threading
from typing import Any, Callable

from devmem.process import PROCESS, after_fork, delays_exit
from devmem.tensorrt import signals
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
            with signals.held(unless=lambda: self._in_user_code):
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
        """Within `guard`, for a function that a signal handler may stop."""
        try:
            self._in_user_code = True
            function(*arguments)
        finally:
            self._in_user_code = False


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
