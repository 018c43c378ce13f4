"""What the command prints. Results go to standard output, and all else to standard error."""

from __future__ import annotations

import contextlib
import errno
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence

import devmem
from devmem._core.blocks import contextmanager
from devmem._core.diagnose import about
from devmem.errors import DevmemError, LibraryError, OrtError


class CommandError(DevmemError):
    """Something that the user can mend, which the command reports with no traceback.

    Its message may have several lines, so it must quote a model's names with `repr`.
    """


@contextmanager
def errors_about(subject: object) -> Iterator[None]:
    """Turns the block's errors into CommandErrors that start with `subject`."""
    try:
        yield
    except DevmemError as error:
        raise about(_escaped(str(subject)), CommandError(explain(error))) from None


def show(*lines: str) -> None:
    """Prints results, on standard output. Each is one line, whatever it holds."""
    print(*map(_escaped, lines), sep="\n", flush=True)


def tell(*lines: str) -> None:
    """Prints progress, a warning or an error, on standard error. Each is one line, as in `show`."""
    if sys.stderr is not None:
        print(*map(_escaped, lines), sep="\n", file=sys.stderr, flush=True)


def fail(error: BaseException) -> int:
    """Reports the error that ends the command, and returns the exit code for it."""
    is_closed_pipe = _is_closed_pipe(error)
    if not is_closed_pipe:
        tell(*f"devmem: error: {explain(error)}".split("\n"))
    _drop_unwritten()
    return 141 if is_closed_pipe else 1  # the first is a shell's code for SIGPIPE


def table(rows: Iterable[Sequence[str]], indent: str = "  ") -> list[str]:
    """Lines with aligned columns."""
    rows = [list(map(_escaped, cells)) for cells in rows]
    widths = [max(map(len, column)) + 2 for column in zip(*rows)]
    return [(indent + "".join(map(str.ljust, cells, widths))).rstrip() for cells in rows]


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


def _is_closed_pipe(error: BaseException) -> bool:
    if sys.platform == "win32" and isinstance(error, OSError) and not error.filename:
        # Its C library has no better number for a write to one.
        return error.errno in (errno.EINVAL, errno.EPIPE)
    return isinstance(error, BrokenPipeError)


def explain(error: BaseException) -> str:
    """An error's message for the terminal. Only devmem's own may have several lines."""
    if sys.platform == "win32" and isinstance(error, PermissionError):
        # Windows refuses to open a folder in the same words as a file that may not be read.
        is_folder = isinstance(error.filename, str) and os.path.isdir(error.filename)
        error.strerror = os.strerror(errno.EISDIR) if is_folder else error.strerror
    if isinstance(error, OSError) and error.strerror:
        return _escaped(f"{error.filename}: {error.strerror}" if error.filename else error.strerror)
    if isinstance(error, (CommandError, LibraryError)):
        return str(error)
    if isinstance(error, OrtError) and error.__cause__:  # what a Python operator raised
        import traceback

        frames = traceback.extract_tb(error.__cause__.__traceback__)
        ours = devmem.__path__[0] + os.sep
        if frame := next((it for it in frames if not it.filename.startswith(ours)), None):
            return _escaped(f"{error} ({frame.filename}, line {frame.lineno})")
    # A library quotes a model's names as they are. Its own line breaks are blank or indented.
    return _escaped(re.sub(r"\s*\n\s+", " ", str(error).strip())) or "out of memory"


def _drop_unwritten() -> None:
    """Discards output that cannot be written, which the interpreter would report as it exits."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            with contextlib.suppress(OSError):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
