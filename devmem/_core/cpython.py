"""Calls into CPython's own C API, which other interpreters lack."""

from __future__ import annotations

import ctypes
import sys
from typing import Any, TypeVar

_Value = TypeVar("_Value")


def python_api(name: str, result: Any, *arguments: Any) -> Any:
    """A function of CPython's own. `ctypes.pythonapi`'s attributes are shared, so not those."""
    return ctypes.PYFUNCTYPE(result, *arguments)((name, ctypes.pythonapi))


HAS_PYTHON_API = sys.implementation.name == "cpython"
untrack = python_api("PyObject_GC_UnTrack", None, ctypes.py_object) if HAS_PYTHON_API else id


def hidden_from_collector(value: _Value) -> _Value:
    """Hides `value`, which holds a memoryview's buffer, from the cycle collector.

    An older Python's cycle collector may clear a memoryview that is still lent, and then crash.
    """
    untrack(value)
    return value


def keep_forever(value: _Value) -> _Value:
    """Leaks a reference to `value`, so that C can still use it while the interpreter shuts down."""
    if HAS_PYTHON_API:
        python_api("Py_IncRef", None, ctypes.py_object)(value)
    return value
