"""Chooses a tuned path for a run, and keeps a bounded cache of what those paths need.

A set of names takes the plain path once, which checks it, and the direct path from then on.
Shapes that come back get a path of their own: a replay if they are small, and otherwise a direct
path that knows the shapes of its results.
"""

from __future__ import annotations

import contextlib
from typing import Any

from devmem import arrays
from devmem.buffer import Buffer
from devmem.dtypes import DataType
from devmem.errors import DataTypeError
from devmem.mr.ordering import UNFINISHED
from devmem.ort.direct import Direct, Steady
from devmem.ort.model import Model
from devmem.ort.options import RunOptions
from devmem.ort.recipe import Recipe
from devmem.ort.replay import Replay

MAX_ENTRIES = 64
"""Of each kind: sets of names, and sets of shapes."""
MAX_MISSES = 20_000
"""A full cache is emptied only after this many, since refilling it costs more than they do."""
LARGEST_REPLAY = 64 * 1024
"""The bytes of all of a run's inputs and results."""

_Key = tuple[Any, ...]


class Tuned:
    def __init__(self, model: Model) -> None:
        self.latest: Replay | Steady | None = None
        """The path for the shapes of the last run. Trying it first saves the search."""
        self._model = model
        self._by_names: dict[_Key, Direct] = {}
        self._by_shapes: dict[_Key, Replay | Steady] = {}
        self._seen_once: set[_Key] = set()
        self._misses = 0

    def run(self, output_names: Any, feed: Any, options: RunOptions | None) -> list[Any] | None:
        """The results, or None if this run must take the plain path."""
        # A queued copy may be writing an input, and only the plain path waits.
        if UNFINISHED or type(feed) is not dict:
            return None
        try:
            wanted = () if output_names is None else (type(output_names), *output_names[:])
            parts = [wanted, *feed]
            direct = self._by_names[tuple(parts)]
            for value in feed.values():
                parts += type(value), value.shape
            key = tuple(parts)
            steady = self._by_shapes.get(key)
        except (AttributeError, TypeError, KeyError):
            return None
        self.latest = steady
        results = None if steady is None else steady.run(output_names, feed, options)
        if results is None:
            results = direct.run(output_names, feed, options)
            if results is not None and steady is None:
                self._missed(key, direct.recipe, feed, results)
        return results

    def learn(self, output_names: Any, feed: Any, names: list[str]) -> None:
        """Takes note of names with which a plain run has succeeded."""
        model, ndarray = self._model, arrays.array_type()
        if (
            ndarray is not None
            and not model.captures
            and type(feed) is dict
            and type(output_names) in (type(None), list, tuple)
            and all(type(value) in (ndarray, Buffer) for value in feed.values())
            and len(set(names)) == len(names)
            and all(_is_plain(model.feedable[name].dtype) for name in feed)
            and all(_is_plain(model.outputs[name].dtype) for name in names)
        ):
            if len(self._by_names) >= MAX_ENTRIES:
                self._by_names = {}
            wanted = () if output_names is None else (type(output_names), *output_names)
            direct = Direct(model, Recipe.of(output_names, names, feed))
            self._by_names.setdefault((wanted, *feed), direct)

    def _missed(self, key: _Key, recipe: Recipe, feed: dict[str, Any], results: list[Any]) -> None:
        if len(self._by_shapes) >= MAX_ENTRIES:
            self._misses += 1
            if self._misses >= MAX_MISSES:
                self._by_shapes, self._misses = {}, 0
        elif key not in self._seen_once:
            if len(self._seen_once) >= 4 * MAX_ENTRIES:
                self._seen_once = set()
            self._seen_once.add(key)
        else:
            is_small = sum(it.nbytes for it in (*feed.values(), *results)) <= LARGEST_REPLAY
            path = Replay if is_small else Steady
            self._by_shapes[key] = path(self._model, recipe.steady(self._model, feed, results))


def _is_plain(dtype: DataType | None) -> bool:
    """Whether an array can hold it as the library does. Some types need ml_dtypes for that."""
    with contextlib.suppress(DataTypeError):
        return dtype is not None and dtype.bits >= 8 and dtype.numpy_dtype.kind != "O"
    return False
