"""Ctrl-C and other requests to stop.

The command leaves them their default action, which ends it at once and in silence even inside a
native call, and which a shell's loop understands. It catches them only to clean up after itself.
"""

from __future__ import annotations

import contextlib
import signal
import sys
from collections.abc import Iterator
from typing import Any, BinaryIO

from devmem._core import files
from devmem._core.blocks import contextmanager

_STOPS = [getattr(signal, it) for it in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, it)]


class Stopped(KeyboardInterrupt):
    """The signal with this `number` arrived inside `unwinding()`."""

    def __init__(self, number: int) -> None:
        self.number = number

    def resume(self) -> int:
        """Ends the process by the signal, or on Windows returns a shell's code for it."""
        if sys.platform != "win32":
            with ending_at_once():
                signal.raise_signal(self.number)
        return 128 + self.number


def ending_at_once() -> contextlib.AbstractContextManager[None]:
    """Within the block, a request to stop has its default action."""
    return _handled_by(signal.SIG_DFL)


def unwinding() -> contextlib.AbstractContextManager[None]:
    """Within the block, a request to stop raises Stopped, so that `finally` blocks run."""
    return _handled_by(_raise)


def _raise(number: int, frame: object) -> None:
    raise Stopped(number)


@contextmanager
def _handled_by(handler: Any) -> Iterator[None]:
    heeded = [it for it in _STOPS if signal.getsignal(it) not in (signal.SIG_IGN, None)]
    previous = {it: signal.signal(it, handler) for it in heeded}
    try:
        yield
    finally:
        for number, earlier in previous.items():
            signal.signal(number, earlier)


@contextmanager
def replacing(path: str) -> Iterator[BinaryIO]:
    """`files.replacing`, which also removes its draft if the command is asked to stop."""
    with unwinding(), files.replacing(path) as file:
        yield file
