"""Which tests each task runs, and how it starts them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

import nox

APART = {
    "abi": ["tests/tensorrt/test_witness.py"],
    "applications": ["tests/interop/applications.py", "tests/interop/freezers.py"],
    "examples": ["tests/examples"],
    "installs": ["tests/cli/install/downloads.py"],
    "interop": ["tests/interop"],
    "mutants": ["tests/test_ranges_mutants.py"],
    "packaging": ["tests/test_packaging.py", "tests/tooling/test_generate.py"],
    "provider": ["tests/provider"],
    "rehearsal": ["tests/tooling/rehearsal.py", "tests/gpu"],  # the first runs the second
    "releases": ["tests/releases"],
    "tensorrt": ["tests/tensorrt/test_real_libraries.py"],
    "tooling": ["tests/tooling"],
    "triton": ["tests/triton"],
    "tutorial": ["tests/tutorial"],
}
"""The tests that a plain `pytest` leaves out, by the task that runs them."""


def modules(folder: str, names: str) -> list[str]:
    return [f"tests/{folder}test_{name}.py" for name in names.split()]


PORTABLE = [
    *("tests/buffer", "tests/ipc", "tests/memory", "tests/mr", "tests/tensor"),
    *("tests/core/test_handle.py", "tests/ort/values", "tests/ort/inside", "tests/ort/steps"),
    *modules("", "bare errors ranges testing unaided"),
    *modules("ort/", "binding memory prepared"),
    *modules("ort/load/", "load threads"),
    *modules("ort/run/", "frames run"),
    *modules("cli/run/", "compare debugging inputs inspect names random run tensor_proto"),
]
"""What runs on every platform, and needs neither a compiler nor a network."""


def python(
    session: nox.Session, interpreter: Path, *arguments: str | Path, **variables: str
) -> None:
    """Runs `interpreter` as if its environment were active."""
    path = f"{interpreter.parent}{os.pathsep}{os.environ['PATH']}"
    session.run(interpreter, *arguments, env={"PATH": path, **variables})


def pytest(
    session: nox.Session,
    interpreter: Path,
    tests: Sequence[str],
    *options: str,
    workers: str = "auto",
    **variables: str,
) -> None:
    """Runs `tests`. The user's arguments follow them, or replace them if the first is a test."""
    is_chosen = "".join(session.posargs[:1]).startswith("tests")
    arguments = [*options, *([] if is_chosen else tests), *session.posargs]
    parallel = f"--numprocesses={workers}", "--dist=worksteal"
    python(session, interpreter, "-m", "pytest", "--quiet", *parallel, *arguments, **variables)


def bare(session: nox.Session, interpreter: Path, home: Path, *install_options: str) -> None:
    """Has `devmem install` put ONNX Runtime in `home`, and runs the tests that need no numpy."""
    command = "-m", "devmem", "install", "onnxruntime", *install_options
    python(session, interpreter, *command, DEVMEM_HOME=str(home))
    library = str(home / "onnxruntime")
    tests = modules("", "bare errors")
    pytest(session, interpreter, tests, workers="0", DEVMEM_ONNXRUNTIME=library)
