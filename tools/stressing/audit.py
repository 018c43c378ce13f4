"""Finds what a round has left behind."""

from __future__ import annotations

import gc
import os
import re
import tempfile
import weakref
from collections import Counter
from typing import Any

from devmem._core.handle import Handle
from stressing import remains
from stressing.world import World

SETTLE_SECONDS = 30
_SEGMENT = re.compile("/(memfd:|dev/shm)/devmem_")
_ALLOWED = {
    "blocks": (20, 0.05),
    "handles": (20, 0.04),
    "mappings": (20, 0.04),
    "segment descriptors": (40, 0.08),
    "other descriptors": (10, 0.005),
    "threads": (5, 0.003),
}
"""What interrupts may leak: a number, since one pool holds many blocks, and a fraction for each.

Each fraction is about three times what is usual, which a round prints.
"""


class Audit:
    """Compares the process with how it is now, when all that starts once must have started."""

    def __init__(self) -> None:
        self._handles: dict[int, weakref.ref[Handle]] = {}
        self._names, self._mapped = remains.segment_names(), set[str]()
        self._threads = Counter(remains.threads())
        self._descriptors = Counter(remains.descriptors())
        self._left: dict[str, list[Any]] = {}
        initialize = Handle.__init__

        def record(handle: Handle, *args: Any, **kwargs: Any) -> None:
            initialize(handle, *args, **kwargs)
            self._handles[id(handle)] = weakref.ref(handle)

        Handle.__init__ = record  # type: ignore[assignment,method-assign]

    def note_mappings(self) -> None:
        """Call this while Triton runs: other programs' names are in the same folder as its own."""
        self._mapped.update(remains.shared_mappings())

    def faults(self, world: World, interrupts: int) -> list[str]:
        """What is left. A few of the `interrupts` may have leaked what was being made or freed."""
        allowed = {
            what: number + fraction * interrupts if interrupts else 0
            for what, (number, fraction) in _ALLOWED.items()
        }

        def find() -> list[str]:
            gc.collect()
            self._left = self._leaks(world)
            found = {what: it for what, it in self._left.items() if len(it) > allowed[what]}
            names = self._mapped | (remains.segment_names() - self._names)
            found["shared-memory names"] = list(filter(os.path.exists, names))
            found["processes"] = [*{*remains.processes(tempfile.gettempdir()), *remains.children()}]
            return [f"{len(it)} {what} are left: {it[:8]}" for what, it in found.items() if it]

        return remains.lasting(find, SETTLE_SECONDS)

    def summary(self) -> str:
        """What `faults` found and allowed."""
        left = ", ".join(f"{len(it)} {what}" for what, it in self._left.items() if it)
        return f", which left {left}" if left else ""

    def _leaks(self, world: World) -> dict[str, list[Any]]:
        handles = (it() for it in self._handles.copy().values())
        descriptors = list((Counter(remains.descriptors()) - self._descriptors).elements())
        return {
            "blocks": [*world.heap.leaks(), *world.shared.leaks()],
            "handles": [repr(it._release) for it in handles if it is not None and it.value],
            "threads": list((Counter(remains.threads()) - self._threads).elements()),
            "segment descriptors": [it for it in descriptors if _SEGMENT.match(it)],
            "other descriptors": [it for it in descriptors if not _SEGMENT.match(it)],
            "mappings": remains.shared_mappings(),
        }
