"""How much memory one of the library's arenas holds."""

from __future__ import annotations

from typing import NamedTuple


class MemoryStats(NamedTuple):
    """An arena's sizes in bytes, from `InferenceSession.get_memory_stats`.

    Weights that are mapped from a file, as the model cache's are, lie outside the arena.

    Attributes:
        in_use: What weights, live results and runs in progress take now.
        reserved: What the arena holds, in use or not. `InferenceSession.trim` lowers it.
        peak: The most that has ever been in use.
    """

    in_use: int
    reserved: int
    peak: int
