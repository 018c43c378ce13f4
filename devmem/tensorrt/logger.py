"""Where TensorRT's messages go."""

from __future__ import annotations

import enum
import logging

from devmem import ranges
from devmem.errors import DataTypeError
from devmem_raw import tensorrt as raw

_LEVELS = (logging.CRITICAL, logging.ERROR, logging.WARNING, logging.INFO, logging.DEBUG)


class Severity(enum.IntEnum):
    INTERNAL_ERROR = raw.Severity_kINTERNAL_ERROR
    ERROR = raw.Severity_kERROR
    WARNING = raw.Severity_kWARNING
    INFO = raw.Severity_kINFO
    VERBOSE = raw.Severity_kVERBOSE


class Logger:
    """Passes messages of `min_severity` or worse to `logger`, by default "devmem.tensorrt".

    That logger's own level applies too. A subclass may override `log`, which gets every message.
    What it raises is raised by the call that logged.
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
        if ranges.member_of(Severity, severity, "severity") <= self.min_severity:
            self.logger.log(_LEVELS[severity], "%s", msg)


DEFAULT = Logger()


def or_default(logger: object) -> Logger:
    if logger is None:
        return DEFAULT
    if not isinstance(logger, Logger):
        raise DataTypeError(
            f"logger must be a devmem.tensorrt.Logger, not {logger!r}; "
            "Logger(logger=...) takes one of the logging module's"
        )
    return logger
