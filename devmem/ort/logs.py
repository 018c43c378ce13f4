"""Sends the library's log messages to the `devmem.ort` logger."""

from __future__ import annotations

import sys
from typing import Callable

from devmem.handle import keep_forever
from devmem_raw import onnxruntime as raw

_LEVELS = (10, 20, 30, 40, 50)  # logging's DEBUG to CRITICAL, for the library's VERBOSE to FATAL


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
    import logging  # only now, since most runs log nothing and it is slow to import

    log_id_text, place, text = (
        (it or b"").decode(errors="replace") for it in (log_id, location, message)
    )
    extra = {"log_id": log_id_text, "location": place}
    logging.getLogger("devmem.ort").log(_LEVELS[min(severity, 4)], "%s", text, extra=extra)


CALLBACK = keep_forever(raw.OrtLoggingFunction(_log))
