"""Lets the stand-in's objects pickle, though their classes claim the official modules.

Stored ones name `load` here: see `_core.moved`.
"""

from __future__ import annotations

from typing import Any, Callable

from devmem.ort._standin import PACKAGE


def by_name(kind: type, reduced: tuple[Any, ...]) -> tuple[Any, ...]:
    """What a strict class's `__reduce__` gave, with a name in place of the class `kind`."""
    loader, (version, given, *fields), *state = reduced
    return (load, (kind.__name__, loader, version, *fields), *state) if given is kind else reduced


def load(name: str, loader: Callable[..., Any], version: int, *fields: Any) -> Any:
    names = __import__(f"{__package__}.names", fromlist=["find"])  # which is above this one
    return loader(version, names.find(PACKAGE, name), *fields)
