"""Notices when a Python model's process dies, which Triton often does not."""

from __future__ import annotations

import contextlib
import os
import threading
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Callable

from devmem.triton._python_backend.workspace import stub_states

GRACE_SECONDS = 5
_INTERVAL_SECONDS = 0.5


class Watch:
    """Tracks which of a server's stubs are serving a model, and which have died."""

    def __init__(self, workspace: Path) -> None:
        self._workspace = workspace
        self._serving: dict[int, str] = {}
        self._newest: dict[str, set[int]] = {}  # the stubs of each folder's latest load
        self._folders: dict[str, str] = {}
        self._died_at: dict[int, float] = {}
        self._has_lost, self._lock = False, threading.Lock()
        self.ended = threading.Event()

    def start(self, on_death: Callable[[str], None]) -> None:
        """Starts a thread that calls `on_death(folder)` when a stub dies, until `ended` is set."""

        def watch() -> None:
            told: set[int] = set()
            while not self.ended.wait(_INTERVAL_SECONDS):
                for pid in (self._dead() & self._serving.keys()) - told:
                    told.add(pid)
                    on_death(self._serving[pid])

        threading.Thread(target=watch, name="devmem.triton watch", daemon=True).start()

    def note_loaded(self) -> None:
        """Records each live stub as serving its model. Call it after a load.

        A stub's first argument is <repository>/<folder>/<version>/model.py, its second is its
        shared-memory region, and its eighth is its instance's name.
        """
        new: dict[str, set[int]] = {}
        for marker in (self._workspace / "stubs").glob("*"):
            with contextlib.suppress(OSError, IndexError, ValueError):
                words = os.fsdecode(Path("/proc", marker.name, "cmdline").read_bytes()).split("\0")
                folder = Path(words[1]).relative_to(self._workspace).parts[1]
                with self._lock:
                    if int(marker.name) not in self._serving:
                        self._newest[folder] = new.setdefault(folder, set())
                        new[folder].add(int(marker.name))
                    self._serving = {**self._serving, int(marker.name): folder}
                    self._folders.update({words[2]: folder, words[8]: folder})

    def has_stubs_besides(self, names: Iterable[str]) -> bool:
        """Whether a stub still runs for a model that has none of those instances or regions."""
        excepted = {None, *map(self._folders.get, names)}
        living = (pid for pid, state in stub_states(self._workspace).items() if state != "Z")
        return any(self._serving.get(pid) not in excepted for pid in living)

    def has_lost_a_stub(self) -> bool:
        """Whether a stub has ever died while serving.

        Triton can load its model again, but never finishes unloading the dead instance.
        """
        self._has_lost |= bool(self._dead() & self._serving.keys())
        return self._has_lost

    def broken_folders(self) -> list[str]:
        """Those of the models that have lost a stub since they were last loaded."""
        dead = self._dead()
        with self._lock:
            return [folder for folder, stubs in self._newest.items() if stubs & dead]

    def load_is_stuck(self) -> bool:
        """Whether a stub died before its model had loaded, and Triton still has not noticed."""
        starting = self._dead() - self._serving.keys()
        return any(time.monotonic() - self._died_at[it] > GRACE_SECONDS for it in starting)

    def _dead(self) -> set[int]:
        dead = {pid for pid, state in stub_states(self._workspace).items() if state == "Z"}
        for pid in dead:
            self._died_at.setdefault(pid, time.monotonic())
        return dead
