"""Keeps what a signal's handler raises, such as Ctrl-C's KeyboardInterrupt, from being lost.

Python runs a handler at its next check for signals. That may be in a callback or a finalizer, where
it can only print the exception and drop it. So these catch it, finish their work, and have Python
raise it once they have returned.
"""

from __future__ import annotations

import _thread
import ctypes
import os
import sys
from functools import partial
from types import CodeType, FunctionType
from typing import Any, Callable, TypeVar, cast

from devmem._core.cpython import HAS_PYTHON_API, keep_forever, python_api

_Function = TypeVar("_Function", bound=Callable[..., Any])
_HAS_STARRED = 4  # inspect.CO_VARARGS

HELD: list[BaseException] = []
"""The interrupt that the main thread has yet to raise, if there is one."""
FORK_CALLS: set[tuple[CodeType, int]] = set()
"""The instructions that have forked. No interrupt is raised in another library's hook below one."""
raise_held: Callable[[], object] = int
"""Has Python raise what is held now, as it does after any call to C."""


def uninterrupted(function: _Function) -> _Function:
    """Removes the check for signals that Python makes as `function` starts.

    So a `try` at its top catches every interrupt. From 3.11, the only other checks are at the end
    of a loop, after a call to C or one with `*arguments`, and in functions that are not marked like
    this. Code that avoids those is never interrupted, which is how a block is given back whole.
    """
    if not HAS_PYTHON_API or type(function) is not FunctionType:  # PyPy's, or compiled by Nuitka
        return function
    code = function.__code__.co_code
    if sys.version_info >= (3, 11):
        # The argument 2 tells RESUME that it follows a `yield from`, where Python does not check.
        resume = (lambda: None).__code__.co_code[0]
        argument = 2 * code[::2].index(resume) + 1
        code = code[:argument] + b"\2" + code[argument + 1 :]
    elif sys.version_info < (3, 10) and not hasattr(sys, "gettotalrefcount"):
        # 3.9 checks between POP_BLOCK and RETURN_VALUE. Only a debug build needs that POP_BLOCK.
        code = code.replace(b"W\0S\0", b"\t\0S\0")
    function.__code__ = function.__code__.replace(co_code=code)
    return function


def finalizer(function: _Function) -> _Function:
    """Wraps a `__del__` so that it loses no interrupt. One that is interrupted is called again."""
    held, finish, last_results = HELD, _finish, _LAST_RESULTS  # which outlive the module's globals

    @uninterrupted
    def finalize(owner: object) -> object:
        try:
            function(owner)
            return last_results[0] if held else None
        except BaseException as error:
            if not finish(error, function, owner):
                raise
            return last_results[0]

    return cast(_Function, finalize)


def shield(function: Callable[..., Any], if_interrupted: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps `function` as a callback that loses no interrupt.

    If one ends `function` early, `if_interrupted` is called with the same arguments. Both return an
    integer or None. Any other exception from `function` is only printed, and C gets 0.
    """
    return partial(_enter, function, if_interrupted)


def is_interrupt(error: BaseException) -> bool:
    """Whether `error`, which this thread has caught, came from a signal or asks Python to exit."""
    import threading

    main = threading.main_thread()
    # Under gevent, `get_ident` tells greenlets apart. A fork leaves an old `native_id` behind.
    is_main = threading.get_ident() == main.ident
    if not (is_main or _thread.get_native_id() in (main.native_id, os.getpid())):
        return False
    if not isinstance(error, Exception):
        return True
    import signal
    from traceback import walk_tb

    handlers = {getattr(signal.getsignal(it), "__code__", None) for it in signal.valid_signals()}
    frames = [frame for frame, _ in walk_tb(error.__traceback__)]
    # A handler that is wrapped, or has removed itself, is known by its argument: the frame below.
    return any(frame.f_code in handlers for frame in frames) or any(
        (value[-1] if type(value) is tuple and value else value) is below
        for below, frame in zip(frames, frames[1:])
        for value in map(frame.f_locals.get, _parameters(frame.f_code))
    )


def _parameters(code: CodeType) -> tuple[str, ...]:
    """The names of those that take arguments by position."""
    starred = code.co_argcount + code.co_kwonlyargcount
    return code.co_varnames[: starred + bool(code.co_flags & _HAS_STARRED)]


@uninterrupted
def _enter(function: Any, if_interrupted: Any, *arguments: object, result: Any = 0) -> Any:
    try:
        try:
            try:
                raise_held()  # Python handles a waiting signal here at the latest
            except BaseException as error:
                HELD[:] = [error]
            result = function(*arguments)
        except BaseException as error:
            if is_interrupt(error):
                HELD[:] = [error]
                result = if_interrupted(*arguments)
            else:
                _FailedCallback(error)
        return _LAST_RESULTS[result or 0] if HELD else result
    except BaseException as error:
        HELD[:] = [error]  # and no call follows, or one more would leave C with no result at all
        return _LAST_RESULTS[result or 0]


@uninterrupted
def _finish(error: BaseException, function: Callable[[Any], object], owner: object) -> bool:
    """If `error` is an interrupt, holds it, calls the finalizer again, and returns True."""
    try:
        if not is_interrupt(error):
            return False
        HELD[:] = [error]
        function(owner)
    except Exception:
        pass
    except BaseException as another:
        HELD[:] = HELD or [another]
    return HELD != []


class _FailedCallback:
    """Has Python print `error` as it does any that cannot be raised, by raising it when dropped."""

    def __init__(self, error: BaseException) -> None:
        self._errors = [error]

    def __del__(self) -> None:
        raise self._errors.pop()


class _RaisesHeld:
    def __bool__(self) -> bool:
        # Another callback or finalizer may come first. It passes the exception on as it returns.
        frame = sys._getframe().f_back  # noqa: SLF001
        while HELD and frame:
            if frame.f_globals is globals():
                return False
            frame = frame.f_back
            if frame and (frame.f_code, frame.f_lasti) in FORK_CALLS:
                _LastResult(0)  # so that Python asks again
                return False
        if HELD:
            raise HELD.pop()
        return False


class _LastResult(int):
    """A result whose finalizer has Python raise what is held, at its next instruction.

    It is dropped once the function that made it has returned, and its finalizer is C alone.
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
            HELD.clear()
            _thread.start_new_thread(_thread.interrupt_main, ())


class _LastResults(dict[int, _LastResult]):
    """Makes a `_LastResult` by a subscript, after which Python does not check for signals."""

    __missing__ = _LastResult


_LAST_RESULTS = _LastResults()
