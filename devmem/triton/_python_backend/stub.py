"""Chooses the Python that models run in, and sets up the backend in NVIDIA's wheel to use it."""

from __future__ import annotations

import contextlib
import json
import os
import shlex
import shutil
import site
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Callable, NamedTuple

from devmem._discovery import installed, loader
from devmem._discovery.loader import PathLike
from devmem.errors import LibraryError
from devmem.triton._python_backend.workspace import Workspace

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
_REMEDY = (
    "run `devmem install triton` where there is a CPython 3.8 to 3.12 with a shared libpython, "
    "or give Options.python_executable a Python that suits"
)


class Python(NamedTuple):
    """What an interpreter reports about itself."""

    command: str
    """The path by which it was started."""
    executable: str
    """Its `sys.executable`, which differs from `command` behind a version manager's shim."""
    version: str
    """Such as "3.12". A build that is not plain CPython, and so has no stub, adds to that."""
    libpython_folder: str
    numpy: str | None


def make_backends(space: Workspace, wheel: Path, libraries: Path, python: PathLike | None) -> str:
    """Makes a backend directory in `space` that has the wheel's Python backend, and returns it.

    The stub is wrapped in a script, which sets its environment and records its process ID.
    `libraries` is the folder of libtritonserver, and `python` is `Options.python_executable`.
    """
    if not shutil.which("bash"):  # Triton would wait for ever
        raise LibraryError(
            "the Python backend starts its models with bash, which is not on the PATH"
        )
    for archive in libraries.glob("libarchive*"):  # the backend cannot find what this needs
        loader.open_library(str(archive))
    backend = space.new_path() / "python"
    backend.mkdir(parents=True)
    for file in (wheel / "backends" / "python").glob("*.*"):
        (backend / file.name).symlink_to(file)

    stub, variables = _stub_for_server(wheel, python)
    script = backend / _STUB
    lines = [
        "#!/bin/sh",
        *(
            f'export {name}={shlex.quote(value)}"${{{name}:+:${name}}}"'
            for name, value in variables.items()
        ),
        f"[ $# = 0 ] || : > {space.path}/stubs/$$",
        f'exec {shlex.quote(str(stub))} "$@"',
    ]
    script.write_bytes(os.fsencode("\n".join(lines)))
    script.chmod(0o700)
    _try_stub(script, {}, f"{space.path} must let programs run: set TMPDIR to another folder")
    return str(backend.parent)


def find_wheel(library_path: str) -> Path | None:
    """Triton's folder in NVIDIA's wheel, if that is where the library is from."""
    folder = Path(library_path).resolve().parent.parent / "pytriton" / "tritonserver"
    return folder if (folder / "python_backend_stubs").is_dir() else None


def describe(executable: str) -> Python:
    """Runs an interpreter to ask it about itself. Raises LibraryError if that fails."""
    try:
        done = subprocess.run(
            [executable, "-c", _DESCRIBE], capture_output=True, check=True, cwd="/", timeout=60
        )
        return Python(executable, *json.loads(done.stdout.splitlines()[-1]))
    except subprocess.SubprocessError:
        raise LibraryError(f"{executable} does not run as Python 3.8 or later") from None
    except (OSError, ValueError, IndexError, TypeError) as error:
        raise LibraryError(f"cannot run {executable} for the Python backend: {error}") from None


def choose_python(
    wheel: Path, candidates: Iterable[PathLike], check: Callable[[Python], None]
) -> tuple[Python | None, dict[str, str]]:
    """The first of `candidates` whose stub starts, or None, and why each before it was refused.

    A candidate is a path, or a name on the PATH. `check` raises LibraryError to refuse one.
    """
    faults: dict[str, str] = {}
    for given in candidates:
        command = os.path.abspath(shutil.which(os.fspath(given)) or given)
        if command in faults:
            continue
        try:
            python = describe(command)
            version = python.version
            stub = _stub_path(wheel, version)
            check(python)
            folders = filter(None, (python.libpython_folder, os.environ.get("LD_LIBRARY_PATH")))
            need = f"It needs libpython{version}.so: install that (libpython{version} on Debian)"
            _try_stub(stub, {"LD_LIBRARY_PATH": ":".join(folders)}, need)
            return python, faults
        except LibraryError as error:
            faults[command] = str(error)
    return None, faults


def _stub_path(wheel: Path, version: str) -> Path:
    stub = wheel / "python_backend_stubs" / version / _STUB
    if not stub.is_file():
        offered = sorted(os.listdir(stub.parent.parent), key=lambda it: (len(it), it))
        raise LibraryError(f"NVIDIA's wheel serves Python {', '.join(offered)}, not {version}")
    return stub


def _try_stub(program: Path, variables: dict[str, str], need: str) -> None:
    """Raises unless the stub starts, since Triton would wait forever for one that cannot.

    With no arguments, a working stub exits with status 1. `need` is the advice in the error.
    """
    try:
        trial = subprocess.run(
            [program], capture_output=True, errors="replace", env=os.environ | variables
        )
    except OSError as error:
        raise LibraryError(f"the Python backend cannot start: {error}. {need}") from None
    if trial.returncode != 1:
        raise LibraryError(f"the Python backend cannot start: {trial.stderr.strip()}. {need}")


def _stub_for_server(wheel: Path, wanted: PathLike | None) -> tuple[Path, dict[str, str]]:
    """The stub, and what to put at the front of each of its search paths.

    It runs the Python that is `wanted`. Without one it runs this interpreter, or failing that the
    one that `devmem install` set up, which also sees this one's packages if their versions match.
    """
    fallbacks = _installed_pythons(wheel) if wanted is None else []
    python, faults = choose_python(wheel, [wanted or sys.executable, *fallbacks], _check_numpy)
    if python is None:
        raise LibraryError(f"{'; '.join(faults.values())}; or {_REMEDY}")
    folder = os.path.dirname(python.command)
    variables = {"PATH": folder, "LD_LIBRARY_PATH": python.libpython_folder}
    ours = f"{sys.implementation.cache_tag}{sys.abiflags}"
    if faults and ours == f"cpython-{python.version.replace('.', '')}":
        own = [site.getusersitepackages(), *site.getsitepackages()]
        variables[installed.STUB_PACKAGES] = ":".join(it for it in sys.path if it in own)
    return _stub_path(wheel, python.version), variables


def _installed_pythons(wheel: Path) -> list[str]:
    """The Python that `devmem install` set up: beside the library, or in the current install."""
    copies = [wheel.parent.parent]
    with contextlib.suppress(LibraryError):
        install = installed.read(installed.folder_of(loader.TRITONSERVER.name))
        copies += [Path(install.copy)] if install else []
    pythons = (it / installed.STUB_ENVIRONMENT / "bin" / "python3" for it in copies)
    return [str(it) for it in pythons if os.path.lexists(it)][:1]


def _check_numpy(python: Python) -> None:
    numpy = python.numpy
    if not (numpy or "").startswith("1."):
        raise LibraryError(
            f"the Python backend in NVIDIA's wheel needs numpy 1, or its outputs are empty, and "
            f'{python.command} has {f"numpy {numpy}" if numpy else "none"}: pip install "numpy<2"'
        )
