"""A pytest plugin that keeps a file of how far the tests got, which is there even after a crash.

Each line has a test, and "started", "failed" or why its failure proves nothing.
"""

from __future__ import annotations

import concurrent.futures
import json
import os
import subprocess
from typing import Any

import pytest

VARIABLE = "DEVMEM_TEST_JOURNAL"
_TIME_OUTS = (TimeoutError, subprocess.TimeoutExpired, concurrent.futures.TimeoutError)
# Exactly these, and not devmem's subclasses, mean that the mutant is nonsense.
_NONSENSE = (AttributeError, ImportError, NameError, SyntaxError, TypeError, UnboundLocalError)


def _write(test: str, state: str) -> None:
    with open(os.environ[VARIABLE], "a") as file:
        print(json.dumps([test, state]), file=file)


def pytest_runtest_logstart(nodeid: str) -> None:
    _write(nodeid, "started")


def pytest_exception_interact(node: Any, call: pytest.CallInfo[Any]) -> None:
    error = call.excinfo and call.excinfo.value
    if call.when not in ("call", "teardown"):
        _write(node.nodeid, f"failed in its {call.when} phase")
    elif isinstance(error, _TIME_OUTS):
        _write(node.nodeid, "timed out")
    elif type(error) in _NONSENSE:
        _write(node.nodeid, f"raised {error!r}")
    else:
        _write(node.nodeid, "failed")
