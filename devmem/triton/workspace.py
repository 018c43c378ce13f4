"""A server's private folder, and the Python backend's stub processes that it starts from there."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from devmem import library
from devmem.errors import LibraryError
from devmem.handle import Handle
from devmem.library import PathLike
from devmem.triton.repository import is_plain

_STUB = "triton_python_backend_stub"
_DESCRIBE = """
import importlib.metadata as m, json, sys, sysconfig
numpy = [it.version for it in m.distributions(name="numpy")]
print(json.dumps(["%d.%d" % sys.version_info[:2], sysconfig.get_config_var("LIBDIR"), numpy[:1]]))
"""
_REMEDY = "or give Options.python_executable a Python that suits"


class Workspace:
    """`handle` removes the folder, and any stub or shared memory that Triton left behind."""

    def __init__(self) -> None:
        root = next(it for it in (tempfile.gettempdir(), "/tmp") if is_plain(it))
        self.path = path = Path(tempfile.mkdtemp(prefix="devmem_triton_", dir=root))
        self.handle = Handle(lambda _: _clean_up(path))
        self.handle.value = id(self)
        self.shared_memory_prefix = f"{path.name}_"
        self._names = itertools.count()
        (path / "stubs").mkdir()

    def new_path(self) -> Path:
        return self.path / str(next(self._names))

    def link(self, folder: PathLike) -> str:
        """A plain name for `folder`."""
        path = self.new_path()
        path.symlink_to(os.path.abspath(folder))
        return str(path)

    def backends_from_wheel(self, wheel: Path, libraries: Path, python: PathLike | None) -> str:
        """Assembles the Python backend. The stub gets its environment from a script around it."""
        for archive in libraries.glob("libarchive*"):  # the backend cannot find what this needs
            library.open_library(str(archive))
        backend = self.new_path() / "python"
        backend.mkdir(parents=True)
        for file in (wheel / "backends" / "python").glob("*.*"):
            (backend / file.name).symlink_to(file)

        executable = os.path.abspath(
            shutil.which(os.fspath(python or sys.executable)) or str(python)
        )
        version, libpython = _describe(executable)
        stub = wheel / "python_backend_stubs" / version / _STUB
        if not stub.is_file():
            offered = ", ".join(sorted(it.name for it in stub.parent.parent.iterdir()))
            raise LibraryError(
                f"NVIDIA's wheel serves Python {offered}, not {version}: switch, {_REMEDY}"
            )
        script = backend / _STUB
        lines = [
            "#!/bin/sh",
            f'export PATH={shlex.quote(os.path.dirname(executable))}:"$PATH"',
            f"export LD_LIBRARY_PATH={shlex.quote(libpython)}"
            + '"${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"',
            f"[ $# = 0 ] || : > {self.path}/stubs/$$",
            f'exec {shlex.quote(str(stub))} "$@"',
        ]
        script.write_bytes(os.fsencode("\n".join(lines)))
        script.chmod(0o700)
        # With no arguments a sound stub exits with 1. Triton would wait forever for any other.
        trial = subprocess.run([script], capture_output=True, text=True, errors="replace")
        if trial.returncode != 1:
            raise LibraryError(
                f"the Python backend cannot start: {trial.stderr.strip()}. It needs "
                f"libpython{version}.so: install that (libpython{version} on Debian), {_REMEDY}"
            )
        return str(backend.parent)

    def dead_stubs(self) -> set[int]:
        """Those that have exited and that Triton has not noticed."""
        return {pid for pid, state in _stubs(self.path).items() if state == "Z"}

    def kill_stubs(self) -> None:
        _kill(self.path)

    def abandon(self) -> None:
        """Cleans up now, although a server that is stuck still holds `handle`."""
        self.handle.disown()
        _clean_up(self.path)


def find_wheel(library_path: str) -> Path | None:
    """Triton's folder in NVIDIA's wheel, if that is where the library is from."""
    folder = Path(library_path).resolve().parent.parent / "pytriton" / "tritonserver"
    return folder if (folder / "python_backend_stubs").is_dir() else None


def _describe(executable: str) -> tuple[str, str]:
    try:
        done = subprocess.run(
            [executable, "-c", _DESCRIBE], capture_output=True, check=True, cwd="/"
        )
        version, libpython, numpy = json.loads(done.stdout.splitlines()[-1])
    except (OSError, subprocess.CalledProcessError, ValueError, IndexError) as error:
        raise LibraryError(f"cannot run {executable} for the Python backend: {error}") from None
    if not numpy or not numpy[0].startswith("1."):
        raise LibraryError(
            f"the Python backend in NVIDIA's wheel needs numpy 1, or its outputs are empty, and "
            f"{executable} has {f'numpy {numpy[0]}' if numpy else 'none'}: "
            f'pip install "numpy<2", {_REMEDY}'
        )
    return version, libpython or "/usr/lib"


def _stubs(path: Path) -> dict[int, str]:
    """The state of each of this workspace's stubs that is still a child of this process."""
    states = {}
    for marker in (path / "stubs").glob("*"):
        try:
            state, parent = (
                Path("/proc", marker.name, "stat").read_text().rpartition(")")[2].split()[:2]
            )
        except OSError:
            marker.unlink(missing_ok=True)
            continue
        if int(parent) == os.getpid():
            states[int(marker.name)] = state
    return states


def _kill(path: Path) -> None:
    for pid in _stubs(path):
        with contextlib.suppress(OSError):
            # A number can be reused, so make sure by the arguments.
            if os.fsencode(path) in Path("/proc", str(pid), "cmdline").read_bytes():
                os.kill(pid, signal.SIGKILL)


def _clean_up(path: Path) -> None:
    _kill(path)
    for region in Path("/dev/shm").glob(f"{path.name}_*"):
        region.unlink(missing_ok=True)
    shutil.rmtree(path, ignore_errors=True)
