"""What the command prints. Results go to standard output, and all else to standard error."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence

from devmem.errors import DevmemError


class CommandError(DevmemError):
    """Something that the user can mend, which the command reports with no traceback."""


def show(*lines: str) -> None:
    print(*map(_harmless, lines), sep="\n", flush=True)


def tell(message: str) -> None:
    if sys.stderr is not None:
        print(_harmless(message), file=sys.stderr, flush=True)


def table(rows: Iterable[Sequence[str]], indent: str = "  ") -> list[str]:
    """Lines with aligned columns. Only a row's last cell may have several lines."""
    rows = list(rows)
    widths = [max(map(len, column)) + 2 for column in zip(*rows)]
    lines = []
    for *cells, last in rows:
        start = indent + "".join(map(str.ljust, cells, widths))
        lines.append((start + last.replace("\n", "\n" + " " * len(start))).rstrip())
    return lines


def size(nbytes: int) -> str:
    for power, unit in reversed(list(enumerate(("KiB", "MiB", "GiB", "TiB", "PiB", "EiB"), 1))):
        if nbytes >= 1024**power:
            return f"{nbytes / 1024**power:.4g} {unit}"
    return f"{nbytes} bytes"


class Progress:
    """One line, which a terminal shows with a percentage."""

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
            print(f"\r{_harmless(self._title)} {percent:3}%", end="", file=sys.stderr, flush=True)

    def __exit__(self, *exception: object) -> None:
        if self._is_live:
            tell("")


def _harmless(text: str) -> str:
    """Names and metadata come from files, and must not be able to steer a terminal."""
    return "".join(
        it if it.isprintable() or it in "\n\t" else repr(it)[1:-1]
        for it in text.replace("\r\n", "\n")
    )
