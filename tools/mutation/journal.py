"""A pytest plugin that keeps a file of how far the tests got, which is there even after a crash.

Each line has a test, and its PROGRESS, "failed" or why its failure proves nothing.
"""

from __future__ import annotations

import concurrent.futures
import json
import os
import queue
import re
import subprocess
from typing import Any

import pytest

VARIABLE = "DEVMEM_TEST_JOURNAL"
PROGRESS = ("setting up", "running", "finished")
_TIME_OUTS = (TimeoutError, subprocess.TimeoutExpired, concurrent.futures.TimeoutError, queue.Empty)
# These mean that the mutant is nonsense. One from a child, a thread or a finalizer is in the text.
_NONSENSE = re.compile(
    r"\b(Attribute|Import|ModuleNotFound|Name|Syntax|Type|UnboundLocal)Error: .*"
)


def _write(test: str, state: str) -> None:
    with open(os.environ[VARIABLE], "a") as file:
        print(json.dumps([test, state]), file=file)


def pytest_runtest_logstart(nodeid: str) -> None:
    _write(nodeid, "setting up")


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    if report.when != "call" and report.passed:
        _write(report.nodeid, "running" if report.when == "setup" else "finished")


def pytest_exception_interact(node: Any, call: pytest.CallInfo[Any]) -> None:
    error = call.excinfo and call.excinfo.value
    if call.when not in ("call", "teardown"):
        _write(node.nodeid, f"failed in its {call.when} phase")
    elif isinstance(error, _TIME_OUTS):
        _write(node.nodeid, "timed out")
    elif nonsense := _NONSENSE.search(f"{type(error).__name__}: {error}"):
        _write(node.nodeid, f"met {nonsense[0]}")
    else:
        _write(node.nodeid, "failed")
