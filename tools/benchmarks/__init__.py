"""The cases that tools/benchmark.py times. Each module is a suite, with a `cases()`."""

from __future__ import annotations

from typing import Any, Callable, NamedTuple


class Case(NamedTuple):
    """The callables return their results, or else `written` fetches them. They must agree."""

    work: str
    peer_name: str
    ours: Callable[[], Any]
    peer: Callable[[], Any]
    target: float | None = None
    written: Callable[[], tuple[Any, Any]] = lambda: (None, None)
    unit: str | None = None
    """If given, each callable measures itself, and returns its cost in this unit and its result."""
