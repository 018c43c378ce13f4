"""Notices when a Python model's process dies, which Triton often does not."""

from __future__ import annotations

import contextlib
import os
import threading
import time
from pathlib import Path
from typing import Callable

from devmem.triton.workspace import Workspace

GRACE_SECONDS = 5
_INTERVAL_SECONDS = 0.5


class Watch:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._serving: dict[int, str] = {}
        self._died_at: dict[int, float] = {}
        self._has_lost = False
        self._ended = threading.Event()

    def start(self, on_death: Callable[[str], None]) -> None:
        """Until `end`, tells `on_death` the folder of each model that loses a stub."""

        def watch() -> None:
            told: set[int] = set()
            while not self._ended.wait(_INTERVAL_SECONDS):
                for pid in (self._dead() & self._serving.keys()) - told:
                    told.add(pid)
                    on_death(self._serving[pid])

        threading.Thread(target=watch, name="devmem.triton watch", daemon=True).start()

    def end(self) -> None:
        self._ended.set()

    def note_loaded(self) -> None:
        """Call it after a load. A stub's first argument is <folder>/<version>/model.py."""
        for marker in (self._workspace.path / "stubs").glob("*"):
            with contextlib.suppress(OSError, IndexError, ValueError):
                model = Path("/proc", marker.name, "cmdline").read_bytes().split(b"\0")[1]
                folder = Path(os.fsdecode(model)).relative_to(self._workspace.path).parts[1]
                self._serving = {**self._serving, int(marker.name): folder}

    def has_lost_a_stub(self) -> bool:
        """Triton can load such a model again, but never finishes unloading the dead instance."""
        self._has_lost |= bool(self._dead() & self._serving.keys())
        return self._has_lost

    def load_is_stuck(self) -> bool:
        """Whether a stub died before its model had loaded, and Triton still has not noticed."""
        starting = self._dead() - self._serving.keys()
        return any(time.monotonic() - self._died_at[it] > GRACE_SECONDS for it in starting)

    def _dead(self) -> set[int]:
        dead = self._workspace.dead_stubs()
        for pid in dead:
            self._died_at.setdefault(pid, time.monotonic())
        return dead
