"""Runs tests on a copy of the tree, and says whether they caught what was changed in it.

Only a test that fails or crashes has caught something. A time-out proves nothing, since a busy
machine has those too. Nor does an error in collecting or setting up.
"""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from mutation import journal

SECONDS = 60
"""How long one test may take."""
_MOST_SECONDS = 1200
_MOST_DOUBTS = 4
_CRASHES = {-it for it in (signal.SIGABRT, signal.SIGBUS, signal.SIGILL, signal.SIGSEGV)}


class Verdict(NamedTuple):
    """With neither field, every test passed."""

    catcher: str = ""
    """The test function that failed."""
    doubts: tuple[str, ...] = ()
    """What else went wrong."""


@contextlib.contextmanager
def copy_of(root: Path, changes: Mapping[str, str]) -> Iterator[Path]:
    """A temporary copy, in which each path of `changes` has its new text."""
    with tempfile.TemporaryDirectory() as folder:
        skipped = shutil.ignore_patterns(".*", "*.pyc.*")  # which another Python is writing
        tree = Path(shutil.copytree(root, f"{folder}/tree", ignore=skipped))
        for path, text in changes.items():
            (tree / path).write_text(text)
        yield tree


def run(tree: Path, python: str, tests: Sequence[str], *options: str) -> Verdict:
    """Runs `tests` until one catches something, and starts again without any that is in doubt."""
    doubts: dict[str, str] = {}
    while len(doubts) < _MOST_DOUBTS:
        left_out = [f"--deselect={it}" for it in doubts]
        test, state = _first_failure(tree, python, [*tests, *options, *left_out])
        if state == "failed":
            return Verdict(test)
        is_new = state != "passed" and not (doubts and state == "was not found")
        if is_new:
            doubts[test] = f"{test or 'pytest'} {state}"
        if not (is_new and "::" in test):
            break
    return Verdict(doubts=tuple(doubts.values()))


def _first_failure(tree: Path, python: str, arguments: Sequence[str]) -> tuple[str, str]:
    """A test function, if one is to blame, and how it ended."""
    path = tree / ".journal"
    path.write_text("")
    # The thread method ends the process, so it also stops a test that waits in native code.
    options = "--exitfirst", f"--timeout={SECONDS}", "--timeout-method=thread"
    command = [python, "-m", "pytest", "-p", journal.__name__, *options, *arguments]
    variables = {**os.environ, journal.VARIABLE: str(path), "PYTHONPATH": str(tree / "tools")}
    quiet = subprocess.DEVNULL
    try:
        status = subprocess.call(
            command, cwd=tree, env=variables, stdout=quiet, stderr=quiet, timeout=_MOST_SECONDS
        )
    except subprocess.TimeoutExpired:
        return "", "timed out"
    rows = list(map(json.loads, path.read_text().splitlines()))
    rows = [(test.partition("[")[0], state) for test, state in rows]
    for test, state in rows:
        if state not in journal.PROGRESS:
            return test, state
    if status == 0:
        return "", "passed"
    test, state = rows[-1] if rows else ("", "finished")
    if state == "finished":  # so no test was under way
        return "", "was not found" if status in (4, 5) else f"ended with status {status}"
    if status in _CRASHES and state == "running":
        return test, "failed"
    return test, "timed out" if status == 1 else f"ended with status {status} while {state}"
