"""The cases that tools/benchmark.py times. A suite is a module with a `cases()`."""

from __future__ import annotations

from typing import Any, Callable, NamedTuple


class Case(NamedTuple):
    """The callables return their results, or else `written` fetches them. They must agree."""

    work: str
    peer_name: str
    ours: Callable[[], Any]
    peer: Callable[[], Any]
    written: Callable[[], tuple[Any, Any]] = lambda: (None, None)
    unit: str | None = None
    """If given, each callable measures itself, and returns its cost in this unit and its result."""
    rounds: int = 101
    """The most pairs of samples to take."""
