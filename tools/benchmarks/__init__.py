"""The cases that tools/benchmark.py times."""

from typing import Any, Callable, NamedTuple


class Case(NamedTuple):
    """The callables return their results, or else `written` fetches them. They must agree."""

    work: str
    peer_name: str
    ours: Callable[[], Any]
    peer: Callable[[], Any]
    written: Callable[[], tuple[Any, Any]] = lambda: (None, None)
