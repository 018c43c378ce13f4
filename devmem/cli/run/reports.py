"""The two forms of a report: tables with shares and bars for people, and JSON for programs."""

from __future__ import annotations

import json
import math
import sys
from collections.abc import Iterable, Sequence
from typing import Any, Callable

from devmem.cli import console

_JSON_FORMAT = 1
_BAR_WIDTH, _EIGHTHS = 16, " ▏▎▍▌▋▊▉█"


def ranking(
    headings: Sequence[str],
    rows: Iterable[tuple[float, Sequence[str]]],
    spell: Callable[[Any], str],
    most: int | None = 12,
) -> list[str]:
    """A table of amounts from 0 up, the largest first, and one row for all after the first `most`.

    A row is an amount, which `spell` words, and the cells that follow its share and its bar. Names
    belong last, where a long one can stay whole. An infinite amount has no share.
    """
    rows = sorted(rows, key=lambda it: -it[0])
    finite = [amount for amount, _ in rows if amount != math.inf]
    total, largest = sum(finite) or 1, max(finite, default=0) or 1

    def figures(amount: float) -> list[str]:
        return [spell(amount), "" if amount == math.inf else f"{amount / total:.1%}"]

    shown = rows if most is None or len(rows) <= most + 1 else rows[:most]
    lines = [[headings[0], "share", "", *headings[1:]]]
    lines += ([*figures(it), _bar(min(it / largest, 1)), *cells] for it, cells in shown)
    if rest := [amount for amount, _ in rows[len(shown) :]]:
        blanks = [""] * (len(headings) - 1)
        lines.append([*figures(sum(rest)), *blanks, f"({len(rest):,} more)"])
    for column in (0, 1):
        width = max(len(it[column]) for it in lines)
        for it in lines:
            it[column] = it[column].rjust(width)
    return console.table(lines) if rows else []


def show_json(report: dict[str, Any]) -> None:
    """Prints `report`, with null for each number that JSON lacks."""
    print(json.dumps(_strict({"format": _JSON_FORMAT, **report}), indent=2))


def _bar(fraction: float) -> str:
    try:
        _EIGHTHS.encode(getattr(sys.stdout, "encoding", None) or "ascii")
    except UnicodeError:
        return "#" * round(fraction * _BAR_WIDTH)
    whole, part = divmod(round(fraction * _BAR_WIDTH * 8), 8)
    return (_EIGHTHS[8] * whole + _EIGHTHS[part]).rstrip()


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _strict(it) for key, it in value.items()}
    if isinstance(value, (list, tuple)):
        return [*map(_strict, value)]
    return None if isinstance(value, float) and not math.isfinite(value) else value
