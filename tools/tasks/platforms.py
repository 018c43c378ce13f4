"""The tests on other platforms: under emulation in `.ci/run full`, or on the platform itself."""

from __future__ import annotations

import os
from pathlib import Path

import nox

from tasks import emulation, environments, suites
from tasks.environments import CACHE
from tasks.suites import PORTABLE, modules

TAGS = ["full", "platforms"]
# Emulation is too slow for the tests that race threads.
ON_AARCH64 = [
    *("tests/buffer", "tests/ipc", "tests/tensor", "tests/ort/values"),
    *modules("ort/", "prepared binding"),
    *modules("ort/run/", "run frames"),
]
# Later ones crash, or print a warning, on reading the host's description of its processor.
ONNXRUNTIME_ON_AARCH64 = "1.19.2"
ON_WINDOWS = [
    *PORTABLE,
    *modules("", "docs dtypes"),
    *modules("ort/", "lifetimes memory_stats pickles"),
    *("tests/ort/load/test_cache.py", "tests/ort/run/test_serving.py"),
    *("tests/ort/standin/test_official_api.py", "tests/cli/test_main.py", "tests/cli/doctor"),
    *("tests/cli/install/test_install.py", "tests/cli/standin/test_exec.py"),
    "tests/cli/standin/test_shim.py::"
    "test_pip_installs_what_requires_onnxruntime_and_removal_leaves_nothing",
]
ON_DEBIAN = [*PORTABLE, *modules("ort/run/", "serving")]
# Parts of the names of tests that take seconds each under emulation: too long for CI.
SLOW = ["any_sequence_of_runs", "_may_race", "damage_anywhere", "threads_and_finalizers"]
SLOW_ON_WINDOWS = [
    *SLOW,
    "a_damaged_entry",
    "pips_failure",
    "shims_wheel_is_not_mistaken",
    "whatever_rules_out",
]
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


@nox.session(tags=TAGS)
def windows(session: nox.Session) -> None:
    """What differs on Windows, under Wine."""
    _test_emulated(session, emulation.windows(CACHE / "windows"), ON_WINDOWS, SLOW_ON_WINDOWS)


@nox.session
@nox.parametrize(
    "architecture",
    [nox.param(it, id=it, tags=[] if it == "s390x" else TAGS) for it in emulation.QEMU_NAMES],
)
def debian(session: nox.Session, architecture: str) -> None:
    """What differs on another processor, with Debian's own Python and library, under qemu-user."""
    python = emulation.debian(CACHE / f"debian-{architecture}", architecture)
    _test_emulated(session, python, ON_DEBIAN, SLOW_ON_DEBIAN)


@nox.session
def aarch64(session: nox.Session) -> None:
    """conda-forge's Python for 64-bit Arm, under qemu-user: without numpy, and then with it."""
    python, version = emulation.aarch64("aarch64"), ONNXRUNTIME_ON_AARCH64
    pip = "-m", "pip", "install", "--quiet"
    suites.python(session, python, *pip, environments.pins(), "--group=pytest")
    suites.python(session, python, *pip, "--no-deps", "--editable=.")
    session.run(python, "-m", "pip", "uninstall", "--quiet", "--yes", "numpy", "onnxruntime")
    suites.bare(session, python, CACHE / "home-aarch64", f"--version={version}")
    suites.python(session, python, *pip, "ml_dtypes", "onnx", f"onnxruntime=={version}")
    suites.pytest(session, python, ON_AARCH64, workers="0")


@nox.session
def portable(session: nox.Session) -> None:
    """The portable tests on this machine's own Python, as on macOS."""
    suites.pytest(session, environments.python(), PORTABLE)


def _test_emulated(session: nox.Session, python: Path, tests: list[str], slow: list[str]) -> None:
    """Runs `tests` less those whose names have a part in `slow`, or else what the user chose."""
    chosen = session.posargs or [*tests, "-k", f"not ({' or '.join(slow)})"]
    hosts = dict.fromkeys(it for it in os.environ if it.startswith(("DEVMEM_", "CUDA_", "CONDA_")))
    settings = {**hosts, "PYTHONPATH": None}
    session.run(python, "-m", "pytest", "-q", "--hypothesis-profile=brief", *chosen, env=settings)
