"""The Python environments that tasks run in. Each is made in .cache/ when it is first needed."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import nox
from filelock import FileLock

ROOT = Path(__file__).resolve().parents[2]
CACHE = ROOT / ".cache"
PINS = ROOT / "tools" / "pins"

GROUPS = {
    "test": ["test", "tools"],
    "triton": ["triton"],  # NVIDIA's wheel needs numpy 1
    "interop": ["interop"],
    "docs": ["docs"],
    "export": ["export"],  # the exporter needs old versions of what the tests use
    "builder": ["builder"],  # and this one needs a newer transformers than that
}
"""The dependency groups of pyproject.toml in each environment. PINS has a file for each."""

# The gate runs on 3.9 and 3.14t, so those are pinned.
INTERPRETERS = {
    "3.9": ["python=3.9.23"],
    **{version: [f"python={version}"] for version in ("3.10", "3.11", "3.12", "3.13")},
    "3.14": ["python=3.14", "python-gil"],
    "3.14t": ["python=3.14.7=*_cp314t"],
    "pypy": ["python=3.9", "pypy3.9"],
}
"""conda-forge's packages for each of the other Pythons."""


def once(folder: Path, recipe: object, fill: Callable[[], object]) -> Path:
    """Has `fill` make `folder`, unless it was made by the same `recipe`. Other tasks wait."""
    stamp, wanted = folder / ".stamp", f"{folder}\n{recipe}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not stamp.exists() or stamp.read_text() != wanted:
            print(f"Setting up {folder.relative_to(ROOT)}", file=sys.stderr, flush=True)
            shutil.rmtree(folder, ignore_errors=True)
            fill()
            stamp.write_text(wanted)
    return folder


def run(*command: str | Path, **variables: str) -> None:
    subprocess.run(command, check=True, env={**os.environ, **variables})


def uv(*arguments: str | Path, **variables: str) -> None:
    run(Path(sys.executable).with_name("uv"), "--quiet", *arguments, **variables)


def install(python: str | Path, *arguments: str | Path) -> None:
    """`pip install`, done by uv from the sources that pip's variables name."""
    sources = [f"--find-links={it}" for it in os.environ.get("PIP_FIND_LINKS", "").split()]
    sources += [f"--default-index={it}" for it in os.environ.get("PIP_INDEX_URL", "").split()]
    # A hard link changes its file's times, which fails a model cache test that is running.
    uv("pip", "install", f"--python={python}", "--link-mode=copy", *sources, *arguments)


def pins(name: str = "test") -> str:
    """The option that holds an install to the versions of that environment."""
    return f"--constraint={PINS / name}.txt"


def install_devmem(python: Path, *requirements: str) -> None:
    """Installs this checkout, without its dependency unless `requirements` bring it."""
    install(python, "--no-deps", f"--build-constraint={PINS / 'test.txt'}", "--editable", ROOT)
    install(python, *requirements)


def project_recipe(name: str = "test") -> object:
    """All that an environment with devmem and those pins is made from."""
    project = nox.project.load_toml(ROOT / "pyproject.toml")
    return project["project"], project["dependency-groups"], (PINS / f"{name}.txt").read_text()


def _venv(folder: Path, base: str | Path, name: str, *requirements: str) -> Path:
    python = folder / "bin" / "python"

    def fill() -> None:
        uv("venv", f"--python={base}", "--no-project", folder)
        install_devmem(python, pins(name), *requirements)

    once(folder, (base, requirements, project_recipe(name)), fill)
    return python


def python(name: str = "test") -> Path:
    """The interpreter of one of GROUPS. It is the same Python as runs nox."""
    groups = (f"--group={it}" for it in GROUPS[name])
    return _venv(
        CACHE / f"venv-{name}-{sys.implementation.cache_tag}", sys.executable, name, *groups
    )


def conda(name: str, *packages: str) -> Path:
    """A folder with those packages from conda-forge."""
    folder = CACHE / name
    create = "micromamba", "create", "--quiet", "--yes", f"--prefix={folder}"
    channel = "--override-channels", "--channel=conda-forge"
    return once(
        folder, packages, lambda: run(*create, *channel, *packages, CONDA_OVERRIDE_GLIBC="2.28")
    )


def debian_packages(files: dict[str, Path | str | None]) -> None:
    """Installs each of Debian's packages whose file in `files` is missing."""
    missing = [package for package, file in files.items() if not (file and os.path.exists(file))]
    if missing:
        with FileLock(CACHE / "apt.lock"):  # apt fails, and does not wait, if another is running
            run("apt-get", "-qq", "update")
            run("apt-get", "-qq", "install", "--no-install-recommends", "--yes", *missing)


def interpreter(version: str) -> Path:
    """One of INTERPRETERS, with nothing installed."""
    return conda(f"python{version}", *INTERPRETERS[version]) / "bin" / "python"


def other_python(version: str, group: str, extras: Sequence[str] = ()) -> Path:
    """One of INTERPRETERS, with devmem and a dependency group."""
    folder = CACHE / f"venv-{group}-{version}"
    return _venv(folder, interpreter(version), "test", f"--group={group}", *extras)
