"""Keeps what a signal's handler raises, such as Ctrl-C's KeyboardInterrupt, out of callbacks.

Python runs a handler at its next instruction. During a native call, that is the first instruction
of any callback. ctypes would print the exception, drop it, and give C an undefined result. So
`shield` catches it, lets the callback go on, and has it raised once the native call has returned.
"""

from __future__ import annotations

import _thread
import ctypes
import sys
from functools import partial
from types import CodeType
from typing import Any, Callable

from devmem._core.handle import HAS_PYTHON_API, keep_forever, python_api

_held: list[BaseException] = []
"""The interrupt that the main thread has yet to raise, if there is one."""


def shield(function: Callable[..., Any], if_interrupted: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps `function` as a callback that loses no interrupt.

    If one ends `function` early, `if_interrupted` is called with the same arguments. Both return an
    integer or None. Any other exception from `function` is only printed, and C gets 0.
    """
    return partial(_enter, function, if_interrupted)


def is_interrupt(error: BaseException) -> bool:
    """Whether `error`, which this thread has caught, came from a signal or asks Python to exit."""
    import signal
    import threading
    from traceback import walk_tb

    if threading.get_ident() != threading.main_thread().ident:
        return False
    if not isinstance(error, Exception):
        return True
    handlers = {getattr(signal.getsignal(it), "__code__", None) for it in signal.valid_signals()}
    frames = [frame for frame, _ in walk_tb(error.__traceback__)]
    # A handler that is wrapped, or has removed itself, is known by its argument: the frame below.
    return any(frame.f_code in handlers for frame in frames) or any(
        (value[-1] if type(value) is tuple and value else value) is below
        for below, frame in zip(frames, frames[1:])
        for value in frame.f_locals.values()
    )


def _enter(function: Any, if_interrupted: Any, *arguments: object, result: Any = 0) -> Any:
    try:
        try:
            try:
                int()  # noqa: UP018 (Python handles a waiting signal here at the latest)
            except BaseException as error:
                _held[:] = [error]
            result = function(*arguments)
        except BaseException as error:
            if is_interrupt(error):
                _held[:] = [error]
                result = if_interrupted(*arguments)
            else:
                _FailedCallback(error)
        return _LastResult(result or 0) if _held else result
    except BaseException as error:
        _held[:] = [error]
        return _LastResult(result or 0)


def _guard_both_ends(code: CodeType) -> CodeType:
    """Patches `_enter`'s bytecode, so that its `try` also covers its entry and its return."""
    if sys.version_info >= (3, 11):
        # These check for signals before a function's first statement, so the innermost `try` is
        # stretched back over that. An entry of the table is 0x80 plus its start, and its length.
        # Those before it cover only the `try:` lines.
        table = code.co_exceptiontable
        at = next(at for at, byte in enumerate(table) if byte >= 0x80 and table[at + 1] > 2)
        stretched = bytes([0x80, table[at] - 0x80 + table[at + 1]])
        return code.replace(co_exceptiontable=stretched + table[at + 2 :])
    if sys.version_info < (3, 10) and HAS_PYTHON_API and not hasattr(sys, "gettotalrefcount"):
        # 3.9 checks between POP_BLOCK and RETURN_VALUE. Only a debug build needs that POP_BLOCK.
        return code.replace(co_code=code.co_code.replace(b"W\0S\0", b"\t\0S\0"))
    return code


_enter.__code__ = _guard_both_ends(_enter.__code__)


class _FailedCallback:
    """Has Python print `error` as it does any that cannot be raised, by raising it when dropped."""

    def __init__(self, error: BaseException) -> None:
        self._errors = [error]

    def __del__(self) -> None:
        raise self._errors.pop()


class _RaisesHeld:
    def __bool__(self) -> bool:
        # Another callback may come first. It passes the exception on as it returns.
        if _held and sys._getframe(1).f_code is not _enter.__code__:  # noqa: SLF001
            raise _held.pop()
        return False


class _LastResult(int):
    """A result whose finalizer has Python raise what is held, at its next instruction.

    ctypes drops it after the callback has returned, and the finalizer runs no Python code.
    """

    if HAS_PYTHON_API:
        __del__ = staticmethod(
            partial(
                python_api("Py_AddPendingCall", ctypes.c_int, ctypes.c_void_p, ctypes.py_object),
                ctypes.cast(python_api("PyObject_IsTrue", ctypes.c_int), ctypes.c_void_p),
                keep_forever(_RaisesHeld()),
            )
        )
    else:  # PyPy's finalizers come late, so another thread repeats the interrupt, as a Ctrl-C

        def __init__(self, result: int) -> None:
            _held.clear()
            _thread.start_new_thread(_thread.interrupt_main, ())
