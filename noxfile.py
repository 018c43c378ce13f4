"""The tests on other interpreters, from conda-forge, and on other platforms, under emulation.

`tools/dev pythons` and `tools/dev platforms` run the sessions that CI does. `--list` shows all.
"""

from __future__ import annotations

import os
import sys
from pathlib import Path

import nox

sys.path.insert(0, str(Path(__file__).with_name("tools")))
import platforms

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
    *(f"tests/ort/test_{it}.py" for it in ("run", "values", "prepared", "binding", "frames")),
]
# Later ones crash, or print a warning, on reading the host's description of its processor.
ON_QEMU = "1.19.2"


def _tests(folder: str, names: str) -> list[str]:
    return [f"tests/{folder}test_{name}.py" for name in names.split()]


ON_EVERY_PLATFORM = [
    *("tests/buffer", "tests/ipc", "tests/mr", "tests/core/test_handle.py"),
    *_tests("", "bare errors ranges unaided"),
    *_tests("ort/", "binding frames load memory prepared run stepper threads values"),
    *_tests("cli/", "inputs inspect random run"),
]
ON_WINDOWS = [
    *ON_EVERY_PLATFORM,
    *_tests("", "docs dtypes"),
    *_tests("ort/", "cache lifetimes memory_stats official_api pickle serving"),
    *_tests("cli/", "doctor exec install isolation main"),
    "tests/cli/test_shim.py::test_pip_installs_what_requires_onnxruntime_and_removal_leaves_nothing",
]
ON_DEBIAN = [*ON_EVERY_PLATFORM, *_tests("ort/", "serving")]
# Parts of the names of tests that take seconds each under emulation: too long for CI.
SLOW = ["any_sequence_of_runs", "_may_race", "damage_anywhere", "threads_and_finalizers"]
SLOW_ON_WINDOWS = [*SLOW, "a_damaged_entry", "pips_failure", "shims_wheel_is_not_mistaken"]
SLOW_ON_DEBIAN = [
    *SLOW,
    "a_pipe_reads_like_a_file",
    "a_signal_during_a_run",
    "behave_like_bytearrays",
    "cache_is_bounded_in_bytes",
    "ctrl_c",
    "exit_during_an_async_run",
    "interrupts_",
    "lacks_run_again_without_ml_dtypes",
    "log_handler_that_fails",
    "readmes_command",
    "refused_calls_do_not_use_up",
    "state_in_fixed_memory",
    "the_doctor_runs_a_model",
    "the_gil_is_as",
    "thread_of_a_timeout",
    "work_of_a_run_is_linear",
]

nox.options.envdir = ".cache/nox"
nox.options.sessions = [
    *("suite(3.9)", "suite(3.14)", "suite(3.14t)"),
    *("bare(3.9)", "bare(pypy)", "stress"),
]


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
    script, root = prefix / "bin" / "emulated", prefix / "aarch64-conda-linux-gnu" / "sysroot"
    libraries = "-L", root, "-E", f"LD_LIBRARY_PATH={prefix / 'lib'}"
    platforms.write_launcher(script, ("qemu-aarch64-static", *libraries), prefix / "bin" / "python")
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


@nox.session(python=False)
def stress(session: nox.Session) -> None:
    """The stress tool with no GIL, and so without Triton, whose wheel needs numpy 1."""
    python = _python(session, "3.14t", "numpy", "onnx", "onnxruntime")
    session.run(python, "tools/stress.py", "--no-triton", *session.posargs)


@nox.session(python=False)
def windows(session: nox.Session) -> None:
    """What differs on Windows, under Wine."""
    python = platforms.windows(session.cache_dir.resolve() / "windows")
    _test_emulated(session, python, ON_WINDOWS, SLOW_ON_WINDOWS)


@nox.session(python=False)
@nox.parametrize("architecture", [nox.param(it, id=it) for it in platforms.QEMU_NAMES])
def debian(session: nox.Session, architecture: str) -> None:
    """What differs on another processor, with Debian's own Python and library, under qemu-user."""
    python = platforms.debian(session.cache_dir.resolve() / f"debian-{architecture}", architecture)
    _test_emulated(session, python, ON_DEBIAN, SLOW_ON_DEBIAN)


def _test_emulated(session: nox.Session, python: Path, tests: list[str], slow: list[str]) -> None:
    """Runs `tests` less those whose names have a part in `slow`, or else what the user chose."""
    chosen = session.posargs or [*tests, "-k", f"not ({' or '.join(slow)})"]
    hosts = dict.fromkeys(it for it in os.environ if it.startswith(("DEVMEM_", "CUDA_", "CONDA_")))
    settings = {**hosts, "PYTHONPATH": None, "PYTHONDONTWRITEBYTECODE": None}
    session.run(python, "-m", "pytest", "-q", "--hypothesis-profile=brief", *chosen, env=settings)
