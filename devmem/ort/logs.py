"""Sends the library's log messages to the `devmem.ort` logger."""

from __future__ import annotations

import _thread
import sys
from typing import Callable

from devmem.handle import keep_forever
from devmem_raw import onnxruntime as raw

_LEVELS = (10, 20, 30, 40, 50)  # logging's DEBUG to CRITICAL, for the library's VERBOSE to FATAL


class _Interrupt:
    """As a local, it repeats Ctrl-C just after the function's last instruction."""

    __del__ = staticmethod(_thread.interrupt_main)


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
        import logging  # only now, since most runs log nothing and it is slow to import

        given = (log_id, location, message)
        log_id_text, place, text = ((it or b"").decode(errors="replace") for it in given)
        extra = {"log_id": log_id_text, "location": place}
        logging.getLogger("devmem.ort").log(_LEVELS[min(severity, 4)], "%s", text, extra=extra)
    except KeyboardInterrupt:  # which cannot pass through C
        _again = _Interrupt()


CALLBACK = keep_forever(raw.OrtLoggingFunction(_log))
