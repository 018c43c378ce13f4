"""Sends the library's log messages to the `devmem.ort` logger, or to the user's function."""

from __future__ import annotations

import ctypes
import sys
from typing import Callable

from devmem._core import callbacks

_LEVELS = (10, 20, 30, 40, 50)  # logging's DEBUG to CRITICAL, for the library's VERBOSE to FATAL
sink: list[Callable[..., object]] = []
"""The user's function that takes the place of `usual`, if there is one."""


def to_logging(severity: int, category: str, log_id: str, location: str, message: str) -> None:
    import logging  # only now, since most runs log nothing and it is slow to import

    logger, level = logging.getLogger("devmem.ort"), _LEVELS[min(severity, 4)]
    extra = {"log_id": log_id, "location": location}
    if level >= logging.WARNING or logger.level or logging.getLogger("devmem").level:
        logger.log(level, "%s", message, extra=extra)
    elif level > logger.manager.disable:
        # The user has asked the library for this, so the root logger's level does not hide it.
        record = logger.makeRecord(logger.name, level, "", 0, "%s", (message,), None, extra=extra)
        (logger if logger.hasHandlers() else logging.lastResort or logger).handle(record)


usual: Callable[..., object] = to_logging


def log(severity: int, category: str, log_id: str, location: str, message: str) -> None:
    (sink[:] or [usual])[0](severity, category, log_id, location, message)


def _log(
    context: int | None,
    severity: int,
    category: bytes,
    log_id: bytes | None,
    location: bytes | None,
    message: bytes | None,
    exiting: Callable[[], bool] = sys.is_finalizing,
) -> None:
    if not exiting():
        texts = (category, log_id, location, message)
        log(severity, *((it or b"").decode(errors="replace") for it in texts))


_OrtLoggingFunction = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int, *[ctypes.c_char_p] * 4)
CALLBACK = callbacks.make(_OrtLoggingFunction, _log)
