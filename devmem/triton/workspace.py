"""A server's private folder, and the Python backend's stub processes that it starts from there."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import shlex
import shutil
import signal
import site
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from devmem import installed, library
from devmem.errors import LibraryError
from devmem.handle import Handle
from devmem.library import PathLike
from devmem.triton.repository import is_plain

_STUB = "triton_python_backend_stub"
_DESCRIBE = """
import importlib.metadata as m, json, sys, sysconfig
version = "%d.%d" % sys.version_info[:2] + getattr(sys, "abiflags", "")
if sys.implementation.name != "cpython":
    version += " (%s)" % sys.implementation.name
numpy = next((it.version for it in m.distributions(name="numpy")), None)
libpython = sysconfig.get_config_var("LIBDIR") or "/usr/lib"
print(json.dumps([sys.executable, version, libpython, numpy]))
"""
_REMEDY = "run `devmem install triton`, or give Options.python_executable a Python that suits"


class Python(NamedTuple):
    executable: str
    """The one that ran, which for a version manager's shim is another."""
    version: str
    """Such as "3.12". A build that is not plain CPython, and so has no stub, adds to that."""
    libpython_folder: str
    numpy: str | None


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

        stub, variables = _choose(wheel, python)
        script = backend / _STUB
        lines = [
            "#!/bin/sh",
            *(
                f'export {name}={shlex.quote(value)}"${{{name}:+:${name}}}"'
                for name, value in variables.items()
            ),
            f"[ $# = 0 ] || : > {self.path}/stubs/$$",
            f'exec {shlex.quote(str(stub))} "$@"',
        ]
        script.write_bytes(os.fsencode("\n".join(lines)))
        script.chmod(0o700)
        _try_stub(script, {}, f"{self.path} must let programs run: set TMPDIR to another folder")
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


def describe(executable: str) -> Python:
    try:
        done = subprocess.run(
            [executable, "-c", _DESCRIBE], capture_output=True, check=True, cwd="/", timeout=60
        )
        return Python(*json.loads(done.stdout.splitlines()[-1]))
    except subprocess.SubprocessError:
        raise LibraryError(f"{executable} does not run as Python 3.8 or later") from None
    except (OSError, ValueError, IndexError, TypeError) as error:
        raise LibraryError(f"cannot run {executable} for the Python backend: {error}") from None


def working_stub(wheel: Path, version: str, libpython_folder: str) -> Path:
    """The stub for that Python, once it has been seen to start."""
    stub = wheel / "python_backend_stubs" / version / _STUB
    if not stub.is_file():
        offered = sorted(os.listdir(stub.parent.parent), key=lambda it: (len(it), it))
        raise LibraryError(f"NVIDIA's wheel serves Python {', '.join(offered)}, not {version}")
    folders = filter(None, (libpython_folder, os.environ.get("LD_LIBRARY_PATH")))
    need = f"It needs libpython{version}.so: install that (libpython{version} on Debian)"
    _try_stub(stub, {"LD_LIBRARY_PATH": ":".join(folders)}, need)
    return stub


def _try_stub(program: Path, variables: dict[str, str], need: str) -> None:
    """With no arguments a sound stub exits with 1. Triton would wait forever for any other."""
    try:
        trial = subprocess.run(
            [program], capture_output=True, errors="replace", env=os.environ | variables
        )
    except OSError as error:
        raise LibraryError(f"the Python backend cannot start: {error}. {need}") from None
    if trial.returncode != 1:
        raise LibraryError(f"the Python backend cannot start: {trial.stderr.strip()}. {need}")


def _choose(wheel: Path, wanted: PathLike | None) -> tuple[Path, dict[str, str]]:
    """The stub, and what goes at the front of its search paths.

    It runs the Python that is `wanted`. Else it runs this one if that suits, and failing that the
    one that `devmem install` set up, to which this one lends its packages if they fit.
    """
    given = os.fspath(wanted or sys.executable)
    candidates = [os.path.abspath(shutil.which(given) or given)]
    if wanted is None:
        candidates += _installed_pythons(wheel)
    faults = []
    for executable in candidates:
        try:
            version, libpython_folder = _describe(executable)
            stub = working_stub(wheel, version, libpython_folder)
        except LibraryError as error:
            faults.append(str(error))
            continue
        variables = {"PATH": os.path.dirname(executable), "LD_LIBRARY_PATH": libpython_folder}
        ours = f"{sys.implementation.cache_tag}{sys.abiflags}"
        if faults and ours == f"cpython-{version.replace('.', '')}":
            own = [site.getusersitepackages(), *site.getsitepackages()]
            variables[installed.STUB_PACKAGES] = ":".join(it for it in sys.path if it in own)
        return stub, variables
    raise LibraryError(f"{'; '.join(faults)}; or {_REMEDY}")


def _installed_pythons(wheel: Path) -> list[str]:
    """The one beside the library, or else that of the current install."""
    copies = [wheel.parent.parent]
    with contextlib.suppress(LibraryError):
        install = installed.read(installed.folder_of(library.TRITONSERVER.name))
        copies += [Path(install.copy)] if install else []
    pythons = (it / installed.STUB_ENVIRONMENT / "bin" / "python3" for it in copies)
    return [str(it) for it in pythons if os.path.lexists(it)][:1]


def _describe(executable: str) -> tuple[str, str]:
    _, version, libpython_folder, numpy = describe(executable)
    if not (numpy or "").startswith("1."):
        raise LibraryError(
            f"the Python backend in NVIDIA's wheel needs numpy 1, or its outputs are empty, and "
            f'{executable} has {f"numpy {numpy}" if numpy else "none"}: pip install "numpy<2"'
        )
    return version, libpython_folder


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
