"""A server's private folder, and the stub processes that are recorded in it."""

from __future__ import annotations

import contextlib
import itertools
import os
import shutil
import signal
import tempfile
from pathlib import Path

from devmem._core.handle import Finalizer
from devmem._discovery.loader import PathLike
from devmem.triton._python_backend.janitor import Janitor
from devmem.triton._python_backend.repository import is_plain


class Workspace:
    """A temporary folder whose path is safe to pass to a shell.

    Each stub leaves a file in `stubs/`, named for its process ID. Dropping `finalizer` removes the
    folder, and any stub or shared memory that Triton left behind. If this process is killed, a
    janitor does that.
    """

    def __init__(self) -> None:
        root = next(it for it in (tempfile.gettempdir(), "/tmp") if is_plain(it))
        self.path = path = Path(tempfile.mkdtemp(prefix="devmem_triton_", dir=root))
        self._janitor = janitor = Janitor(path)
        self.finalizer: Finalizer | None = Finalizer(lambda: _clean_up(path, janitor))
        self.shared_memory_prefix = f"{path.name}_"
        self._names = itertools.count()
        (path / "stubs").mkdir()

    def new_path(self) -> Path:
        """A path in the folder that has not been used."""
        return self.path / str(next(self._names))

    def link(self, folder: PathLike) -> str:
        """A shell-safe path that leads to `folder`."""
        path = self.new_path()
        path.symlink_to(os.path.abspath(folder))
        return str(path)

    def abandon(self) -> None:
        """Cleans up at once, although a server that is stuck still holds `finalizer`."""
        if self.finalizer:
            self.finalizer.disown()
        _clean_up(self.path, self._janitor)


def stub_states(path: Path) -> dict[int, str]:
    """The state of each stub of the workspace at `path` that is still a child of this process.

    It is "Z" for one that has exited without Triton noticing.
    """
    states = {}
    for marker in (path / "stubs").glob("*"):
        try:
            stat = Path("/proc", marker.name, "stat").read_text()
        except OSError:
            marker.unlink(missing_ok=True)
            continue
        state, parent = stat.rpartition(")")[2].split()[:2]
        if int(parent) == os.getpid():
            states[int(marker.name)] = state
    return states


def kill_stubs(path: Path) -> None:
    """Kills the stubs of the workspace at `path`."""
    for pid in stub_states(path):
        with contextlib.suppress(OSError):
            # A number can be reused, so make sure by the arguments.
            if os.fsencode(path) in Path("/proc", str(pid), "cmdline").read_bytes():
                os.kill(pid, signal.SIGKILL)


def _clean_up(path: Path, janitor: Janitor) -> None:
    kill_stubs(path)
    for region in Path("/dev/shm").glob(f"{path.name}_*"):
        region.unlink(missing_ok=True)
    shutil.rmtree(path, ignore_errors=True)
    janitor.dismiss()
