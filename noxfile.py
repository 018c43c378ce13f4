"""devmem's development tasks. `tools/dev TASK [ARGUMENT...]` runs one, and installs what it needs.

`tools/dev gpu` is the exception: it runs tools/gpu.py without nox, and installs nothing.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
from pathlib import Path

import nox

sys.path.insert(0, str(Path(__file__).with_name("tools")))
# Sessions run in the order that they are defined, so the slowest of `full` start first.
# isort: off
from tasks import changes, gate, platforms, full, chores  # noqa: F401
# isort: on

nox.options.default_venv_backend = "none"  # tasks.environments makes those that tasks share
nox.options.envdir = ".cache/nox"
nox.options.tags = ["gate"]

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# The tests start many Pythons, and each would compile devmem anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# One more than the cores, which a test that waits would leave idle.
os.environ.setdefault("PYTEST_XDIST_AUTO_NUM_WORKERS", str(min((os.cpu_count() or 1) + 1, 8)))


def _nox(session: nox.Session, *arguments: str, **variables: str) -> None:
    session.run(sys.executable, "-m", "nox", *arguments, env=variables)


def _side_by_side(session: nox.Session, *arguments: str) -> None:
    """Runs a task on each core, each with one pytest process, whatever becomes of the others."""
    parallel = "--parallel=auto", "--allow-parallel"
    _nox(session, *parallel, *arguments, PYTEST_XDIST_AUTO_NUM_WORKERS="0")


@nox.session(name="gate")
def run_gate(session: nox.Session) -> None:
    """`.ci/run`: each task that is marked with * above, as far as the first failure."""
    _nox(session, "--stop-on-first-error", "--tags=gate", PYTEST_ADDOPTS="--exitfirst")


@nox.session(name="full")
def run_full(session: nox.Session) -> None:
    """`.ci/run full`: every slow task."""
    _side_by_side(session, "--tags=full")


@nox.session
def pythons(session: nox.Session) -> None:
    """The slow tasks on other Pythons. Arguments for nox choose others."""
    _nox(session, *session.posargs or ["--tags=pythons"])


@nox.session(name="platforms")
def run_platforms(session: nox.Session) -> None:
    """The slow tasks on Windows, 32-bit Arm and RISC-V. Arguments for nox choose others."""
    _nox(session, *session.posargs or ["--tags=platforms"])


@nox.session
def since(session: nox.Session) -> None:
    """The slow tasks that cover the paths changed since COMMIT. With --list, only their names."""
    parser = argparse.ArgumentParser("tools/dev since")
    parser.add_argument("commit")
    parser.add_argument("--list", action="store_true", help="name the tasks, and run none")
    given = parser.parse_args(session.posargs)
    try:
        tasks = changes.tasks_for(changes.changed_since(given.commit))
    except subprocess.CalledProcessError:
        session.error(f"git cannot compare this checkout with {given.commit}")
    print(*tasks or ["No slow task covers what has changed"], sep="\n", flush=True)
    if tasks and not given.list:
        _side_by_side(session, "--sessions", *tasks)
