"""Triton's log, which is one for the whole process: its settings, and reading it back.

The library can only write its log to the console or a file. So records reach Python through a
file, which also keeps a user's callback off Triton's threads.
"""

from __future__ import annotations

import calendar
import contextlib
import ctypes
import dataclasses
import json
import os
import re
import threading
import time
from pathlib import Path
from typing import Callable, NamedTuple

from devmem import ranges
from devmem._core.locks import GlobalLock
from devmem.errors import TritonError
from devmem.triton._api import Api, c_string
from devmem.triton.errors import InvalidType
from devmem.triton.options import LogFormat, LogLevel, Options

_INTERVAL_SECONDS = 0.05
_PUNCH_A_HOLE = 3  # FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE
_LEVELS = {"I": LogLevel.INFO, "W": LogLevel.WARN, "E": LogLevel.ERROR}
_HEADING = re.compile(
    r"^([IWE])(\d\d)(\d\d) (\d\d):(\d\d):(\d\d)\.(\d{6}) \d+ (.*?):(-?\d+)] ", re.M
)


class Record(NamedTuple):
    """One entry of the log, as the arguments of `Options.log_callback`."""

    level: LogLevel
    filename: str
    line: int
    timestamp_us: int
    message: str


class LogFile:
    """A new file at `path` for Triton to log to, whose records are read once each."""

    def __init__(self, path: Path) -> None:
        self.path, self._position = path, 0
        self._last = Record(LogLevel.INFO, "", 0, 0, "")
        path.touch()

    def read(self) -> list[Record]:
        """The records that were written since the last call. It frees the space that they took."""
        try:
            with self.path.open("r+b") as file:
                file.seek(self._position)
                lines, end, _ = file.read().rpartition(b"\n")
                if not end:
                    return []
                self._position += len(lines) + 1
                span = ctypes.c_int64(0), ctypes.c_int64(self._position)
                ctypes.CDLL(None).fallocate(file.fileno(), _PUNCH_A_HOLE, *span)
        except FileNotFoundError:  # its server has been abandoned
            return []
        rest, *parts = _HEADING.split(lines.decode(errors="replace"))
        # A table of many lines may have been caught half written.
        records = [self._last._replace(message=rest.rstrip("\n"))] if rest.strip() else []
        step = _HEADING.groups + 1
        records += [_record(*parts[at : at + step]) for at in range(0, len(parts), step)]
        self._last = records[-1] if records else self._last
        return records


def _record(level: str, *fields: str) -> Record:
    *clock, microseconds, filename, line, text = fields
    now, date = time.gmtime(), tuple(map(int, clock))
    year = now.tm_year - (date[0] > now.tm_mon)  # the log has none
    timestamp = calendar.timegm((year, *date)) * 1_000_000 + int(microseconds)
    message = text.rstrip("\n")
    if message.startswith('"'):  # later libraries write most messages as JSON strings
        with contextlib.suppress(ValueError):
            message = json.loads(message)
    return Record(_LEVELS[level], filename, int(line), timestamp, message)


class _Log:
    file: LogFile | None = None
    """The one that Triton is writing to."""
    options = Options()
    lock = GlobalLock()


def configure(api: Api, options: Options, file: LogFile | None = None) -> None:
    """Applies the log settings of `options`, at once and to every server. `file` takes the log."""
    form = ranges.member_of(LogFormat, options.log_format, "log_format")
    verbosity = ranges.bounded(options.log_verbose, 0, ranges.MAX_INT, "log_verbose")
    path = os.fsdecode(file.path if file else options.log_file or "")
    handle, is_on = api.new("ServerOptions"), bool(verbosity)
    api.ServerOptionsSetLogFile(handle, c_string(path, "log_file"))
    _Log.file, _Log.options = file, dataclasses.replace(options, log_callback=None)
    api.ServerOptionsSetLogFormat(handle, LogFormat.DEFAULT if file else form)
    api.ServerOptionsSetLogVerbose(handle, verbosity)
    for level in ("Info", "Warn", "Error"):  # each implies the graver ones
        is_on = is_on or bool(getattr(options, f"log_{level.lower()}"))
        getattr(api, f"ServerOptionsSetLog{level}")(handle, is_on)


def errors_from(api: Api, call: Callable[[], object], path: Path) -> list[str]:
    """The errors that are logged during `call()`, for failures whose reason Triton only logs."""
    with _Log.lock.lock:
        before, file = (_Log.options, _Log.file), LogFile(path)
        try:
            configure(api, Options(log_error=True), file)
            with contextlib.suppress(TritonError):
                call()
        finally:
            configure(api, *before)
    return [it.message for it in file.read() if it.level is LogLevel.ERROR]


class Forwarder:
    """Passes each record in `file` to `options.log_callback`, on a thread of its own."""

    def __init__(self, api: Api, options: Options, path: Path) -> None:
        if not callable(options.log_callback):
            raise InvalidType(f"log_callback must be callable, not {options.log_callback!r}")
        self._api, self._options, self._callback = api, options, options.log_callback
        self.file, self._ended = LogFile(path), threading.Event()
        self._thread = threading.Thread(target=self._run, name="devmem.triton log", daemon=True)
        self._thread.start()

    def finish(self) -> None:
        """Passes on the last records, and gives the log back to the console or `log_file`."""
        if _Log.file is self.file:
            with contextlib.suppress(TritonError):  # `log_file` cannot be opened
                configure(self._api, self._options)
        self._ended.set()
        if self._thread is not threading.current_thread():
            self._thread.join()

    def _run(self) -> None:
        is_last = False
        while not is_last:
            is_last = self._ended.wait(_INTERVAL_SECONDS)
            for record in self.file.read():
                try:
                    self._callback(*record)
                except Exception:
                    import logging

                    logging.getLogger("devmem.triton").exception("log_callback failed")
