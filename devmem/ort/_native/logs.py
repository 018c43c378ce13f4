"""Sends the library's log messages to the `devmem.ort` logger.

A signal that comes during a native call is handled at Python's next instruction. If the library
logs, that is inside the callback, and an exception cannot pass through C. So the callback holds
what a handler raises, and raises it again once the native call has returned.
"""

from __future__ import annotations

import _thread
import ctypes
import sys
import threading
from collections.abc import Iterator
from functools import cache, partial
from itertools import repeat
from operator import attrgetter
from typing import Callable

from devmem._core import callbacks
from devmem._core.handle import HAS_PYTHON_API, keep_forever, python_api

_LEVELS = (10, 20, 30, 40, 50)  # logging's DEBUG to CRITICAL, for the library's VERBOSE to FATAL
_held: list[BaseException] = []
sink: list[Callable[..., object]] = []
"""The user's function that takes the place of `logging`, if there is one."""


class _RaisesHeld:
    def __bool__(self) -> bool:
        if _held:
            raise _held.pop()
        return False


@cache
def _raiser() -> type:
    """One of these, as a local, has what is held raised once its function has returned.

    Its finalizer is a C function, so the main thread meets the exception only outside the callback.
    """
    later: Callable[[], object] = _thread.interrupt_main
    if HAS_PYTHON_API:
        schedule = python_api("Py_AddPendingCall", ctypes.c_int, ctypes.c_void_p, ctypes.py_object)
        test = ctypes.cast(python_api("PyObject_IsTrue", ctypes.c_int), ctypes.c_void_p)
        later = partial(schedule, test, keep_forever(_RaisesHeld()))
    return type("Raiser", (), {"__del__": staticmethod(later)})


def _is_an_interrupt(error: BaseException) -> bool:
    """And not the failure of a log handler, which is only printed."""
    import signal
    from traceback import walk_tb

    if threading.get_ident() != threading.main_thread().ident:
        return False
    handlers = {getattr(signal.getsignal(it), "__code__", None) for it in signal.valid_signals()}
    codes = {frame.f_code for frame, _ in walk_tb(error.__traceback__)}
    return not isinstance(error, Exception) or bool(codes & handlers)


def _to_logging(severity: int, category: str, log_id: str, location: str, message: str) -> None:
    import logging  # only now, since most runs log nothing and it is slow to import

    extra = {"log_id": log_id, "location": location}
    logging.getLogger("devmem.ort").log(_LEVELS[min(severity, 4)], "%s", message, extra=extra)


def _log(
    context: int | None,
    severity: int,
    category: bytes,
    log_id: bytes | None,
    location: bytes | None,
    message: bytes | None,
    exiting: Callable[[], bool] = sys.is_finalizing,
) -> None:
    if exiting():
        return
    try:
        texts = [
            (it or b"").decode(errors="replace") for it in (category, log_id, location, message)
        ]
        (sink[:] or [_to_logging])[0](severity, *texts)
    except BaseException as error:
        if not _is_an_interrupt(error):
            raise
        _held[:] = [error.with_traceback(None)]  # which would keep these locals alive
    finally:
        if _held:
            _again = _raiser()()


def _take_signals() -> Iterator[Callable[..., None]]:
    """A function checks for signals before its `try` begins, but a generator resumes inside one."""
    while True:
        try:
            while True:
                yield _log
        except GeneratorExit:
            return
        except BaseException as error:
            _held[:] = [error]


class _ThreadSignals(threading.local):
    def __init__(self) -> None:
        self.generator = _take_signals()
        next(self.generator)


# Each step of this resumes the generator of the thread that takes it.
_logs_after_signals = map(next, map(attrgetter("generator"), repeat(_ThreadSignals())))


class _Callback:
    """Calling it resumes `_take_signals` and calls what that gives, with no Python code before."""

    __call__ = property(partial(next, _logs_after_signals))


_OrtLoggingFunction = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int, *[ctypes.c_char_p] * 4)
CALLBACK = callbacks.make(_OrtLoggingFunction, _Callback())
