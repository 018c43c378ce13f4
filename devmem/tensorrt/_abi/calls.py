"""A native call in progress: what it logs, and what its callbacks raise."""

from __future__ import annotations

import sys
import threading
from typing import Any, Callable

from devmem._core.interrupts import is_interrupt
from devmem._core.process import PROCESS, after_fork, delays_exit
from devmem.tensorrt.logger import DEFAULT, Logger, Severity

_IN_PROGRESS: list[NativeCall] = []
after_fork(_IN_PROGRESS.clear)


class NativeCall:
    """One call into TensorRT, which collects what is logged and raised while it lasts.

    `errors` are the error messages that this thread logged. `raised` holds the first exception
    that a callback raised, if any.
    """

    __slots__ = ("errors", "logger", "raised", "thread")

    def __init__(self, logger: Logger) -> None:
        self.logger = logger
        self.thread = threading.get_ident()
        self.raised: list[BaseException] = []
        self.errors: list[str] = []

    @delays_exit
    def make(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Returns `function(*arguments)`, or raises what a callback raised in the meantime."""
        PROCESS.end_thread_if_exiting()
        try:
            _IN_PROGRESS.append(self)
            result = function(*arguments)
        finally:
            if self in _IN_PROGRESS:
                _IN_PROGRESS.remove(self)
        if self.raised:
            raise self.raised.pop()  # from no local, which would make a cycle with the traceback
        return result

    def guard(self, callback: Callable[..., Any], *arguments: object) -> Any:
        """Runs devmem's part of a callback. No exception can pass through C++, so `make` raises it.

        An interrupt is left to `Interface`, which runs the callback again.
        """
        try:
            return callback(*arguments)
        except BaseException as error:
            if is_interrupt(error):
                raise
            self.raised[:] = self.raised or [error]
            return None

    def call_user(self, function: Callable[..., object], *arguments: object) -> None:
        """Runs the user's own code, which an interrupt ends for good. `make` raises that too."""
        try:
            function(*arguments)
        except BaseException as error:
            self.raised[:] = self.raised or [error]


def log(
    this: int, severity: int, message: bytes | None, exiting: Callable[[], bool] = sys.is_finalizing
) -> None:
    """Implements `ILogger::log`, by passing the message to the Logger of the call in progress.

    TensorRT keeps the first ILogger that it is given, so this one has to serve every Logger.
    """
    if exiting():
        return
    calls, thread = _IN_PROGRESS[::-1], threading.get_ident()
    text = (message or b"").decode(errors="replace")
    level = Severity(min(max(severity, 0), Severity.VERBOSE))
    call = next((it for it in calls if it.thread == thread), None)
    if call is not None:
        if level <= Severity.ERROR:
            call.errors.append(text)
        call.call_user(call.logger.log, level, text)
    else:  # one of TensorRT's own threads, which is likely to be working for the newest call
        (calls[0].logger if calls else DEFAULT).log(level, text)
