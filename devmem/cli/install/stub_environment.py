"""A virtual environment with numpy 1, in which models for Triton's Python backend run."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from devmem._discovery import installed
from devmem.cli import console
from devmem.cli.console import CommandError
from devmem.cli.install import download, wheels
from devmem.errors import LibraryError
from devmem.triton._python_backend import stub

_WITH_NUMPY_1 = ("3.12", "3.11", "3.10", "3.9", "3.8")
_OWN_PACKAGES = r"numpy(\.libs|-\d.*)?|devmem_borrowed\.pth|__pycache__"
# Python runs this line as it starts. The folders come after the environment's own.
_BORROW = (
    "import os, site; list(map(site.addsitedir, filter(None, "
    f"os.environ.pop({installed.STUB_PACKAGES!r}, '').split(':'))))\n"
)


def create(
    install: installed.Install, wanted: str | None, numpy: wheels.Wheel | None, downloads: Path
) -> list[str]:
    """Makes the environment inside `install`, or else returns lines that say why it is left out.

    It is based on the Python that is `wanted`, or else on the first that suits. Without a `numpy`
    wheel, one is downloaded into `downloads`. What the user added to the last environment is kept.
    It is never left out if `wanted` or `numpy` is given, or if the user would lose the last one.
    """
    folder = Path(install.copy, installed.STUB_ENVIRONMENT)
    pattern = f"copy-*/{folder.name}/lib/python*/site-packages"
    earlier = sorted(Path(install.copy).parent.glob(pattern))
    try:
        packages = _make(folder, install.library, wanted, numpy, downloads)
    except CommandError as error:
        if wanted or numpy:
            raise
        for old in earlier:
            environment = old.parents[2]
            if _added_to(old) or (environment / "bin" / "python3").exists():
                raise CommandError(
                    f"{error}\nNothing has changed, since {environment} and its packages would be "
                    "lost. To do without them, run `devmem uninstall triton` first."
                ) from None
        shutil.rmtree(folder, ignore_errors=True)
        return [
            "Left out: the numpy 1 environment for Python-backend models (those with a model.py).",
            *(f"  {line}" for line in str(error).splitlines()),
            "Functions, ONNX models and ensembles of them do not need it.",
            "To add it later, fix the cause and run `devmem install triton` again.",
        ]
    for old in earlier:
        _keep_added_packages(old, packages)
    return []


def _make(
    folder: Path, library: str, wanted: str | None, numpy: wheels.Wheel | None, downloads: Path
) -> Path:
    """Makes the environment at `folder`, with only numpy, and returns its site-packages."""
    if numpy and not numpy.version.startswith("1."):
        raise CommandError(f"Triton's Python backend needs numpy 1, and this is {numpy.version}")
    wheel = stub.find_wheel(library)
    if wheel is None:
        raise CommandError("the wheel has no Python backend")
    executable, version = _choose(wheel, wanted, numpy)

    console.tell(f"Making an environment for the Python backend, from {executable}")
    command = [executable, "-I", "-m", "venv", "--without-pip", str(folder)]
    done = subprocess.run(command, capture_output=True, errors="replace")
    if done.returncode:
        raise CommandError(
            f"{executable} made no environment: {(done.stdout + done.stderr).strip()}"
        )
    packages = folder / "lib" / f"python{version}" / "site-packages"
    numpy = numpy or wheels.read(download.wheel("numpy<2", [version], downloads))
    numpy.unpack(lambda _: True, packages)
    (packages / "devmem_borrowed.pth").write_text(_BORROW)
    return packages


def _added_to(packages: Path) -> list[Path]:
    """What the user has put in an environment's site-packages."""
    return [it for it in packages.iterdir() if not re.fullmatch(_OWN_PACKAGES, it.name)]


def _keep_added_packages(old: Path, packages: Path) -> None:
    """Copies all but numpy from `old`, which is about to be replaced, into `packages`."""
    added = _added_to(old)
    if added and old.parent.name != packages.parent.name:
        raise CommandError(
            f"the packages that were added to {old} would be lost. Keep them with "
            f"--python {old.parent.name}, or drop them with `devmem uninstall triton`"
        )
    for path in added:
        (shutil.copytree if path.is_dir() else shutil.copy2)(path, packages / path.name)


def _choose(wheel: Path, wanted: str | None, numpy: wheels.Wheel | None) -> tuple[str, str]:
    """The executable and version of a Python that suits both the stub and numpy 1."""

    def check(python: stub.Python) -> None:
        if numpy is None and python.version not in _WITH_NUMPY_1:
            raise LibraryError(f"numpy 1 has no wheel for Python {python.version}")
        tag = f"cp{python.version.replace('.', '')}-"
        if numpy and not any(it.startswith(tag) for it in numpy.tags):
            raise LibraryError(f"{numpy.path.name} is not for Python {python.version}")

    python, faults = stub.choose_python(wheel, [wanted] if wanted else _pythons(), check)
    if python:
        return python.executable, python.version
    raise CommandError(
        "no Python suits Triton's Python backend. Tried:"
        + "".join(f"\n  {executable}: {fault}" for executable, fault in faults.items())
        + f"\nInstall CPython {_WITH_NUMPY_1[-1]} to {_WITH_NUMPY_1[0]} with a shared libpython, "
        "and name it with --python."
    )


def _pythons() -> Iterator[str]:
    """This one, those on the PATH, the system's, and those that pyenv and uv have installed."""
    yield sys.executable
    names = [f"python{version}" for version in _WITH_NUMPY_1]
    for path in (None, os.defpath):
        yield from filter(None, (shutil.which(name, path=path) for name in names))
    managed = [
        os.path.join(os.environ.get("PYENV_ROOT") or "~/.pyenv", "versions"),
        os.environ.get("UV_PYTHON_INSTALL_DIR") or "~/.local/share/uv/python",
    ]
    for name in names:
        for root in filter(os.path.isabs, map(os.path.expanduser, managed)):
            yield from map(str, sorted(Path(root).glob(f"*/bin/{name}"), reverse=True))
