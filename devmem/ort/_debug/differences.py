"""Measures how far the tensors of one run are from those of another."""

from __future__ import annotations

import math
import pickle
from collections import defaultdict, deque
from typing import IO, Any

import numpy as np

_CHUNK = 2**16  # elements
_MASK = -1e30
"""Attention masks use float32's least value, which would swamp the norm of the scores."""


class Spool:
    """Holds a run's tensors in `file`, since together they can be far larger than memory."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._offsets = file, defaultdict[str, deque[int]](deque)

    def put(self, name: str, array: Any) -> None:
        self._offsets[name].append(self._file.tell())
        pickle.dump(array, self._file, 5)

    def take(self, name: str) -> Any:
        """The oldest value that is left for `name`, or None."""
        if not self._offsets[name]:
            return None
        self._file.seek(self._offsets[name].popleft())
        return pickle.load(self._file)


class Distance:
    """Between all the values that one tensor has had in two runs. A loop's has several."""

    def __init__(self) -> None:
        self.largest = 0.0
        self._error = self._size = 0.0  # as Euclidean norms

    @property
    def relative(self) -> float:
        if not self._error or math.isinf(self._error):
            return self._error
        return self._error / self._size if self._size else math.inf

    def add(self, first: Any, second: Any) -> None:
        if first is None or first.shape != second.shape:
            self.largest = self._error = math.inf
        elif object in (first.dtype, second.dtype):
            self._add(np.ones(first.size), np.ravel(first != second).astype(float))
        else:
            for start in range(0, first.size, _CHUNK):
                a, b = (it.reshape(-1)[start : start + _CHUNK] for it in (first, second))
                with np.errstate(all="ignore"):
                    wide = a.astype(float)
                    gap = np.abs(wide - b.astype(float))
                if a.dtype == b.dtype and a.dtype.kind in "iu":  # which a float may not hold
                    gap = (
                        (np.maximum(a, b) - np.minimum(a, b)).astype(f"u{a.itemsize}").astype(float)
                    )
                elif (odd := ~np.isfinite(gap)).any():
                    a, b = wide[odd], b[odd].astype(float)
                    gap[odd] = np.where((a == b) | (np.isnan(a) & np.isnan(b)), 0, np.inf)
                    wide[odd] = 0
                wide[(wide < _MASK) & (gap == 0)] = 0
                self._add(wide, gap)

    def _add(self, values: Any, gaps: Any) -> None:
        self.largest = max(self.largest, float(gaps.max(initial=0)))
        self._error = math.hypot(self._error, _norm(gaps))
        self._size = math.hypot(self._size, _norm(values))


def _norm(values: Any) -> float:
    scale = float(np.abs(values).max(initial=0))  # or else the squares could overflow
    return scale * math.sqrt(np.square(values / scale).sum()) if 0 < scale < math.inf else scale
