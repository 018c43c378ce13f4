"""Raises KeyboardInterrupt in the main thread, at a random moment of an action."""

from __future__ import annotations

import signal
import sys
from random import Random
from types import FrameType
from typing import Callable

from devmem._core.interrupts import HELD
from stressing.world import WrongResultError

_FRAGILE = {"threading", "logging", "importlib._bootstrap", __name__}
"""An interrupt in these can leave a lock of the standard library's held, or the timer set."""


class Interrupter:
    """`count` is how many interrupts have struck."""

    def __init__(self) -> None:
        self.count = 0
        self._delays: list[float] = []  # before each strike that is yet to come
        signal.signal(signal.SIGALRM, self._strike)

    def play(self, work: Callable[[], object], random: Random, strikes: int = 1) -> None:
        before, first = self.count, 10 ** random.uniform(-5, -2.5)
        try:
            try:
                self._delays = [first, *(random.uniform(2e-4, 1e-3) for _ in range(strikes - 1))]
                signal.setitimer(signal.ITIMER_REAL, first)
                work()
            finally:
                self._delays = []
                signal.setitimer(signal.ITIMER_REAL, 0)
            if HELD and not getattr(sys, "_is_gil_enabled", lambda: True)():
                raise HELD.pop()  # with no GIL, Python may raise it a few calls late
        except WrongResultError:
            raise
        except BaseException:
            # ctypes, and some of the standard library, turn an interrupt into another exception.
            if self.count == before:
                raise

    def _strike(self, _: int, frame: FrameType | None) -> None:
        if self._delays and frame and frame.f_globals.get("__name__") not in _FRAGILE:
            self.count += 1
            del self._delays[0]
            if self._delays:
                signal.setitimer(signal.ITIMER_REAL, self._delays[0])
            raise KeyboardInterrupt
