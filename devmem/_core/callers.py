"""Finds the user's line behind a call, however many of devmem's own frames lie between."""

from __future__ import annotations

import sys
import warnings
from types import FrameType


def calling_line() -> tuple[str, int]:
    """The file and line of the nearest caller outside devmem."""
    frame, _ = _nearest_outside()
    return frame.f_code.co_filename, frame.f_lineno


def warn(message: str) -> None:
    """Issues a UserWarning that points to the nearest caller outside devmem."""
    _, level = _nearest_outside()
    warnings.warn(message, stacklevel=level)


def _nearest_outside() -> tuple[FrameType, int]:
    """That frame, and its `stacklevel` as seen from the function that asks."""
    frame, level = sys._getframe(), 0  # noqa: SLF001
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("devmem."):
        frame, level = frame.f_back, level + 1
    return frame, level
