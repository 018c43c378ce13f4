"""Holds back Python's signal handlers while native code runs, or our part of a callback does.

A handler that raises would do so on entering the next callback, before any `try`. ctypes would then
drop both the exception and that callback, and hand TensorRT an undefined result.
"""

from __future__ import annotations

import contextlib
import importlib
import signal
import threading
from collections.abc import Iterator
from types import FrameType
from typing import Callable

_NUMBERS = sorted(map(int, signal.valid_signals()))
_raw = importlib.import_module("_signal")  # `signal` takes microseconds to wrap each result


@contextlib.contextmanager
def held(unless: Callable[[], bool]) -> Iterator[None]:
    """Puts off each signal's handler until the block ends, except while `unless()` is true."""
    is_main = threading.current_thread() is threading.main_thread()
    present = zip(_NUMBERS, map(_raw.getsignal, _NUMBERS)) if is_main else ()
    handlers = {number: handler for number, handler in present if callable(handler)}
    came: dict[int, None] = {}
    is_over = False

    def hold(number: int, frame: FrameType | None) -> None:
        if is_over or unless():
            handlers[number](number, frame)
        else:
            came[number] = None

    try:
        for number in handlers:
            _raw.signal(number, hold)
        yield
    finally:
        is_over = True
        for number, handler in handlers.items():
            if _raw.getsignal(number) is hold:  # a listener may have set another
                _raw.signal(number, handler)
        if came:
            with contextlib.ExitStack() as stack:  # which goes on after one has raised
                for number in reversed(came):
                    stack.callback(handlers[number], number, None)
