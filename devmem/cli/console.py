"""What the command prints. Results go to standard output, and all else to standard error."""

from __future__ import annotations

import contextlib
import errno
import os
import sys
from collections.abc import Iterable, Iterator, Sequence

from devmem._core.diagnose import about
from devmem.errors import DevmemError


class CommandError(DevmemError):
    """Something that the user can mend, which the command reports with no traceback."""


@contextlib.contextmanager
def errors_about(subject: object) -> Iterator[None]:
    """Turns the block's errors into CommandErrors that start with `subject`."""
    try:
        yield
    except DevmemError as error:
        raise about(_escaped(str(subject)), CommandError(error)) from None


@contextlib.contextmanager
def errors_on_one_line(kind: type[Exception]) -> Iterator[None]:
    """For a library's errors, which quote the names in a model as they are."""
    try:
        yield
    except kind as error:
        raise CommandError(" ".join(str(error).split())) from None


def show(*lines: str) -> None:
    """Prints results, on standard output. Each is one line, whatever it holds."""
    print(*map(_escaped, lines), sep="\n", flush=True)


def tell(message: str) -> None:
    """Prints progress, a warning or an error, on standard error."""
    if sys.stderr is not None:
        print(*map(_escaped, _lines(message)), sep="\n", file=sys.stderr, flush=True)


def fail(error: BaseException) -> int:
    """Reports the error that ends the command, and returns the exit code for it."""
    is_closed_pipe = _is_closed_pipe(error)
    if not is_closed_pipe:
        tell(f"devmem: error: {_explain(error)}")
    _drop_unwritten()
    return 141 if is_closed_pipe else 1  # the first is a shell's code for SIGPIPE


def table(rows: Iterable[Sequence[str]], indent: str = "  ") -> list[str]:
    """Lines with aligned columns. Only a row's last cell may have several lines."""
    rows = [[*map(_escaped, cells), last] for *cells, last in rows]
    widths = [max(map(len, column)) + 2 for column in zip(*rows)]
    lines = []
    for *cells, last in rows:
        start = indent + "".join(map(str.ljust, cells, widths))
        for line in _lines(last.rstrip()):
            lines.append((start + line).rstrip())
            start = " " * len(start)
    return lines


def size(nbytes: int) -> str:
    """Such as "1.5 MiB"."""
    for power, unit in reversed(list(enumerate(("KiB", "MiB", "GiB", "TiB", "PiB", "EiB"), 1))):
        if nbytes >= 1024**power:
            return f"{nbytes / 1024**power:.4g} {unit}"
    return f"{nbytes} bytes"


class Progress:
    """Reports work on `total` bytes: as a percentage on a terminal, and elsewhere as one line."""

    def __init__(self, title: str, total: int) -> None:
        self._title, self._total, self._done = f"{title} ({size(total)})", total, 0
        self._is_live = sys.stderr is not None and sys.stderr.isatty()

    def __enter__(self) -> Progress:
        if not self._is_live:
            tell(self._title)
        return self

    def advance(self, nbytes: int) -> None:
        self._done += nbytes
        if self._is_live:
            percent = 100 * self._done // max(self._total, 1)
            print(f"\r{_escaped(self._title)} {percent:3}%", end="", file=sys.stderr, flush=True)

    def __exit__(self, *exception: object) -> None:
        if self._is_live:
            tell("")


def _escaped(text: str) -> str:
    """Escapes control characters: a name from a file must not steer a terminal, or start a line."""
    return "".join(it if it.isprintable() or it == "\t" else repr(it)[1:-1] for it in text)


def _lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").split("\n")


def _is_closed_pipe(error: BaseException) -> bool:
    if sys.platform == "win32" and isinstance(error, OSError) and not error.filename:
        # Its C library has no better number for a write to one.
        return error.errno in (errno.EINVAL, errno.EPIPE)
    return isinstance(error, BrokenPipeError)


def _explain(error: BaseException) -> str:
    if sys.platform == "win32" and isinstance(error, PermissionError):
        # Windows refuses to open a folder in the same words as a file that may not be read.
        is_folder = isinstance(error.filename, str) and os.path.isdir(error.filename)
        error.strerror = os.strerror(errno.EISDIR) if is_folder else error.strerror
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) or "out of memory"


def _drop_unwritten() -> None:
    """Discards output that cannot be written, which the interpreter would report as it exits."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            with contextlib.suppress(OSError):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
