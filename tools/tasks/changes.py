"""Which slow tasks cover which paths."""

from __future__ import annotations

import subprocess
from collections.abc import Iterable
from pathlib import Path

from tasks.suites import APART

_PLATFORMS = ["windows", "debian(armhf)", "debian(riscv64)"]
_SUITES = ["suite(3.9)", "suite(3.14)", "suite(3.14t)"]
_PYTHONS = [*_SUITES, "bare(3.9)", "bare(pypy)", "races"]
_PORTABILITY = [*_PLATFORMS, *_PYTHONS]
_ON_ONNXRUNTIME = [
    "forks",
    "versions",
    "applications",
    "examples",
    "tutorial",
    "interop",
    "conformance",
    "tooling",
]
_ON_A_GPU = [*_SUITES, "abi", "tooling", "rehearsal", "tensorrt", "mutants"]

EVERY_TASK = [
    *(*_PORTABILITY, *_ON_ONNXRUNTIME),
    *("installs", "abi", "rehearsal", "tensorrt", "mutants"),
]
COVERED_BY = {
    "devmem/_pyinstaller": ["applications"],
    "devmem/cli": [
        *_PORTABILITY,
        "applications",
        "installs",
        "tutorial",
        "versions",
        "rehearsal",
        "tooling",
        "mutants",
    ],
    "devmem/cuda": [*_PORTABILITY, *_ON_A_GPU, "installs", "interop"],
    "devmem/ort": [*_PORTABILITY, *_ON_ONNXRUNTIME, "installs", "rehearsal", "mutants"],
    "devmem/tensorrt": [*_PORTABILITY, *_ON_A_GPU],
    "devmem/triton": [*_PYTHONS, "installs", "tutorial", "tooling", "rehearsal", "mutants"],
    "examples": [*_PORTABILITY, "examples", "tutorial", "interop", "applications", "versions"],
    "headers": ["abi", "tooling", "versions"],
    "tests": [*_PORTABILITY, "mutants"],
    "tests/cli": [*_PORTABILITY, "applications", "installs", "tooling", "mutants"],
    "tests/cuda": [*_ON_A_GPU, "interop"],
    "tests/gpu/support.py": ["rehearsal", "interop"],
    "tests/interop/triple.c": [*_SUITES, "interop"],
    "tests/interop/machine.py": ["applications"],
    "tests/interop/programs": ["applications"],
    "tests/ort": [*_PORTABILITY, "versions", "mutants"],
    "tests/ort/inside": [*_PORTABILITY, "versions", "interop", "rehearsal", "mutants"],
    "tests/ort/replays.py": ["interop", "mutants"],
    "tests/ort/steps": [*_PORTABILITY, "versions", "interop", "mutants"],
    "tests/provider": ["mutants"],
    "tests/releases": [*_SUITES, "tutorial"],
    "tests/tensorrt": _ON_A_GPU,
    "tests/tooling/test_gpu.py": ["tooling", "rehearsal"],
    "tests/triton": ["mutants"],
    "tools/benchmark.py": ["tooling", "examples", "rehearsal"],
    "tools/benchmarks": ["tooling", "examples", "rehearsal"],
    "tools/check_abi.py": ["tooling", "abi"],
    "tools/classifiers.py": ["interop"],
    "tools/conformance.py": ["conformance", "rehearsal"],
    "tools/gpu.py": ["tooling", "rehearsal"],
    "tools/hardware": ["tooling", "rehearsal", "conformance"],
    "tools/mutants.py": ["tooling", "mutants"],
    "tools/mutation": ["tooling", "mutants"],
    "tools/stress.py": ["tooling", "races"],
    "tools/stressing": ["tooling", "races"],
    ".github": ["tooling"],
    **{path: [task] for task, paths in APART.items() if task in EVERY_TASK for path in paths},
    # Imported by other tests.
    **dict.fromkeys(["tests/conftest.py", "tests/support.py"], EVERY_TASK),
    "README.md": [*_PLATFORMS, "tutorial", "tooling"],  # for its examples and its figures
    **{f"docs/{it}.md": ["tutorial"] for it in ("tutorial", "generation", "web-service")},
    **{f"docs/performance.{it}": ["tooling"] for it in ("md", "svg")},
    # The gate runs the manual's other programs, and builds its site.
    **{path: [] for path in ("docs", "tools/manual", "LICENSE")},
    **{f"{page}.md": [] for page in ("ARCHITECTURE", "CHANGELOG", "CONTRIBUTING")},
}
"""The nearest entry above a file counts. Every task covers a file that has none."""


def tasks_for(paths: Iterable[str]) -> list[str]:
    """The slow tasks that cover those paths, which are relative to the checkout."""
    wanted: set[str] = set()
    for path in map(Path, paths):
        entries = (COVERED_BY.get(it.as_posix()) for it in (path, *path.parents))
        wanted.update(next((it for it in entries if it is not None), EVERY_TASK))
    return [it for it in EVERY_TASK if it in wanted]


def changed_since(commit: str) -> list[str]:
    """With uncommitted and new files, and both names of one that moved."""
    changed = _git("diff", "-z", "--name-only", "--no-renames", f"{commit}^{{commit}}", "--")
    return changed + _git("ls-files", "-z", "--others", "--exclude-standard")


def _git(*arguments: str) -> list[str]:
    return subprocess.check_output(["git", *arguments], text=True).split("\0")[:-1]
