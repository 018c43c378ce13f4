"""A registry of objects that does not keep them alive."""

from __future__ import annotations

import weakref
from functools import partial
from typing import Generic, TypeVar

_Value = TypeVar("_Value")


class WeakValues(Generic[_Value]):
    """Like a WeakValueDictionary, whose clean-up is Python code and so would drop an interrupt."""

    def __init__(self) -> None:
        self._references: dict[object, weakref.ref[_Value]] = {}

    def __setitem__(self, key: object, value: _Value) -> None:
        self._references[key] = weakref.ref(value, partial(self._references.pop, key))

    def add(self, value: _Value) -> None:
        """Adds `value` under its `id`."""
        self[id(value)] = value

    def get(self, key: object) -> _Value | None:
        reference = self._references.get(key)
        return None if reference is None else reference()

    def values(self) -> list[_Value]:
        found = (reference() for reference in self._references.copy().values())
        return [it for it in found if it is not None]
