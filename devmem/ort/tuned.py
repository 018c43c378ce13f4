"""Chooses a tuned path for a run, and keeps a bounded cache of what those paths need.

A set of names takes the plain path once, which checks it, and the direct path from then on.
Small inputs whose shapes come back are then replayed.
"""

from __future__ import annotations

import sys
from typing import Any

from devmem.buffer import Buffer
from devmem.dtypes import DataType
from devmem.mr.ordering import UNFINISHED
from devmem.ort.direct import Direct
from devmem.ort.model import Model
from devmem.ort.options import RunOptions
from devmem.ort.replay import Recipe, Replay, is_small

MAX_ENTRIES = 64
"""Of each kind: sets of names, and sets of shapes."""
MAX_IDLE = 16
"""For one entry. Each caller that runs at the same time needs an object of its own."""
MAX_MISSES = 20_000
"""A full cache is emptied only after this many, since refilling it costs more than they do."""

_Key = tuple[Any, ...]


class Tuned:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._direct: dict[_Key, tuple[list[str], list[Direct]]] = {}
        self._replays: dict[_Key, tuple[Recipe, list[Replay]]] = {}
        self._seen_once: set[_Key] = set()
        self._misses = 0

    def run(self, output_names: Any, feed: Any, options: RunOptions | None) -> list[Any] | None:
        """The results, or None if this run must take the plain path."""
        if UNFINISHED:  # a queued copy may be writing an input, and only the plain path waits
            return None
        try:
            wanted = () if output_names is None else (type(output_names), *output_names[:])
            key: _Key = (wanted,)
            for name, value in feed.items():
                key += (name, type(value), value.dtype, value.shape)
            entry = self._replays.get(key)
        except (AttributeError, TypeError):
            return None
        if entry is not None:
            recipe, replays = entry
            try:
                replay = replays.pop()
            except IndexError:
                replay = Replay(self._model, recipe)
            results = replay.run(feed, options)
            if results is not None:
                if len(replays) < MAX_IDLE:
                    replays.append(replay)
                return results
            self._replays[key] = recipe._replace(known_outputs={}), []

        plan = self._direct.get((wanted, *feed))
        if plan is None:
            return None
        names, idle = plan
        try:
            direct = idle.pop()
        except IndexError:
            direct = Direct(self._model, list(feed), names)
        results = direct.run(feed, options)
        if len(idle) < MAX_IDLE:
            idle.append(direct)
        if results is not None and entry is None:
            self._missed(key, feed, names, results)
        return results

    def learn(self, output_names: Any, feed: Any, names: list[str]) -> None:
        """Takes note of names with which a plain run has succeeded."""
        model, ndarray = self._model, getattr(sys.modules.get("numpy"), "ndarray", None)
        if (
            type(feed) is dict
            and type(output_names) in (type(None), list, tuple)
            and all(type(value) in (ndarray, Buffer) for value in feed.values())
            and len(set(names)) == len(names)
            and all(_is_plain(model.feedable[name].dtype) for name in feed)
            and all(_is_plain(model.outputs[name].dtype) for name in names)
        ):
            if len(self._direct) >= MAX_ENTRIES:
                self._direct = {}
            wanted = () if output_names is None else (type(output_names), *output_names)
            self._direct.setdefault((wanted, *feed), (names, []))

    def _missed(
        self, key: _Key, feed: dict[str, Any], names: list[str], results: list[Any]
    ) -> None:
        if len(self._replays) >= MAX_ENTRIES:
            self._misses += 1
            if self._misses >= MAX_MISSES:
                self._replays, self._misses = {}, 0
        elif key not in self._seen_once:
            if len(self._seen_once) >= 4 * MAX_ENTRIES:
                self._seen_once = set()
            self._seen_once.add(key)
        elif is_small(feed):
            self._replays[key] = Recipe.of(self._model, feed, dict(zip(names, results))), []


def _is_plain(dtype: DataType | None) -> bool:
    return dtype is not None and dtype is not DataType.BYTES and dtype.bits >= 8
