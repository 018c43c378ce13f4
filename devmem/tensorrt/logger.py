"""Where TensorRT's messages go."""

from __future__ import annotations

import enum
import logging

from devmem import ranges
from devmem.errors import DataTypeError
from devmem_raw import tensorrt as raw

_LEVELS = (logging.CRITICAL, logging.ERROR, logging.WARNING, logging.INFO, logging.DEBUG)


class Severity(enum.IntEnum):
    """How serious a message is. A smaller number is more serious."""

    INTERNAL_ERROR = raw.Severity_kINTERNAL_ERROR
    ERROR = raw.Severity_kERROR
    WARNING = raw.Severity_kWARNING
    INFO = raw.Severity_kINFO
    VERBOSE = raw.Severity_kVERBOSE


class Logger:
    """Passes TensorRT's messages on to Python's `logging`.

    A subclass may override `log`, which gets every message, at times on TensorRT's own threads.
    What it raises on the caller's thread is raised by the call that logged.

    What TensorRT logs while an object is destroyed, as in a finalizer, goes to the default logger.

    Args:
        min_severity: The least serious messages to pass on, such as `Logger.WARNING`.
        logger: The `logging.Logger` that gets them, by default the one named "devmem.tensorrt".
            Its own level applies too.
    """

    Severity = Severity
    INTERNAL_ERROR, ERROR, WARNING, INFO, VERBOSE = Severity

    def __init__(
        self, min_severity: int = Severity.VERBOSE, logger: logging.Logger | None = None
    ) -> None:
        self.min_severity = ranges.member_of(Severity, min_severity, "min_severity")
        if not isinstance(logger, (logging.Logger, logging.LoggerAdapter, type(None))):
            raise DataTypeError(f"logger must be one of the logging module's, not {logger!r}")
        self.logger = logging.getLogger("devmem.tensorrt") if logger is None else logger

    def log(self, severity: int, msg: str) -> None:
        """Passes on the text `msg`, if its `severity` is `min_severity` or more serious."""
        if ranges.member_of(Severity, severity, "severity") <= self.min_severity:
            self.logger.log(_LEVELS[severity], "%s", msg)


DEFAULT = Logger()


def or_default(logger: object) -> Logger:
    """A user's `logger` argument, checked, or the default Logger for None."""
    if logger is None:
        return DEFAULT
    if not isinstance(logger, Logger):
        raise DataTypeError(
            f"logger must be a devmem.tensorrt.Logger, not {logger!r}; "
            "Logger(logger=...) takes one of the logging module's"
        )
    return logger
