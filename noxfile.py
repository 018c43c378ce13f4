"""The tests on other interpreters, which micromamba gets from conda-forge.

`tools/dev pythons` runs the sessions that CI does. `tools/dev pythons --list` shows them all.
"""

from __future__ import annotations

import shlex
from pathlib import Path

import nox

INTERPRETERS = {
    **{version: [f"python={version}"] for version in ("3.9", "3.10", "3.11", "3.12", "3.13")},
    "3.14": ["python=3.14", "python-gil"],
    "3.14t": ["python=3.14", "python-freethreading"],
    "pypy": ["python=3.9", "pypy3.9"],
    # On x86-64, under Debian's qemu-user-static.
    "arm": ["--platform=linux-aarch64", "python=3.11", "sysroot_linux-aarch64=2.28", "libstdcxx"],
}
# These test the tools and the benchmarks, which one interpreter is enough for.
ALL_BUT_TOOLS = ["--ignore=tests/tooling", "--ignore=tests/test_ranges_mutants.py"]
# Emulation is too slow for the tests that race threads.
EMULATED = [
    *("tests/buffer", "tests/ipc"),
    *(f"tests/ort/test_{it}.py" for it in ("run", "values", "prepared", "binding", "tuned")),
]
# Later ones crash, or print a warning, on reading the host's description of its processor.
ON_QEMU = "1.19.2"

nox.options.envdir = ".cache/nox"
nox.options.sessions = ["suite(3.9)", "suite(3.14)", "suite(3.14t)", "bare(3.9)", "bare(pypy)"]


def _python(session: nox.Session, name: str, *requirements: str) -> str:
    """A new environment, with devmem and without its dependency."""
    prefix = session.cache_dir.resolve() / f"{session.name.partition('(')[0]}-{name}"
    channel = "--override-channels", "--channel=conda-forge"
    create = "micromamba", "create", "--quiet", "--yes", f"--prefix={prefix}", *channel
    session.run(*create, *INTERPRETERS[name], "pip", env={"CONDA_OVERRIDE_GLIBC": "2.28"})
    python = str(_emulated(prefix) if name == "arm" else prefix / "bin" / "python")
    for arguments in (["--no-deps", "--editable", "."], requirements):
        session.run(python, "-m", "pip", "install", "--quiet", *arguments, silent=True)
    return python


def _emulated(prefix: Path) -> Path:
    """A script that is also the emulated Python's `sys.executable`, so that it can start others."""
    script, root = prefix / "bin" / "emulated", prefix / "aarch64-conda-linux-gnu" / "sysroot"
    libraries = "-L", root, "-E", f"LD_LIBRARY_PATH={prefix / 'lib'}"
    qemu = ["qemu-aarch64-static", *libraries, "-0", script, prefix / "bin" / "python"]
    script.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, qemu))} "$@"\n')
    script.chmod(0o755)
    return script


@nox.session(python=False)
@nox.parametrize("name", [nox.param(it, id=it) for it in INTERPRETERS if it != "pypy"])
def suite(session: nox.Session, name: str) -> None:
    """The test suite: with the oldest numpy on the oldest Python, and otherwise the newest."""
    needs = nox.project.dependency_groups(nox.project.load_toml(), "test")
    pin = {"3.9": "numpy==1.24.*", "arm": f"onnxruntime=={ON_QEMU}"}.get(name, "numpy")
    python = _python(session, name, *needs, pin)
    settings = {"DEVMEM_TEST_CUDA": "13"}
    chosen = session.posargs or (EMULATED if name == "arm" else ALL_BUT_TOOLS)
    session.run(python, "-m", "pytest", "-q", *chosen, env=settings)


@nox.session(python=False)
@nox.parametrize("name", [nox.param(it, id=it) for it in INTERPRETERS])
def bare(session: nox.Session, name: str) -> None:
    """What works with numpy absent, on the library that `devmem install` gets."""
    python = _python(session, name, "hypothesis", "pytest", "pytest-timeout")
    home = session.cache_dir.resolve() / f"devmem-{name}"
    install = ["install", "onnxruntime", *[f"--version={ON_QEMU}"] * (name == "arm")]
    session.run(python, "-m", "devmem", *install, env={"DEVMEM_HOME": str(home)})
    settings = {"DEVMEM_ONNXRUNTIME": str(home / "onnxruntime")}
    tests = "tests/test_bare.py", "tests/test_errors.py"
    session.run(python, "-m", "pytest", "-q", *tests, *session.posargs, env=settings)
