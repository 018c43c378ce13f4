"""Ownership of native objects: who releases them, when, and in what order.

A `Handle` releases its pointer when its last reference goes. Whatever needs the object holds the
handle: a public wrapper, a child object, a call in progress. `close()` only drops the wrapper's
reference, so no order of closes, on any thread, can free something that is still in use.
"""

from __future__ import annotations

import ctypes
import sys
from typing import Any, Callable, Generic, NoReturn, TypeVar

from devmem.errors import ClosedError
from devmem.process import PROCESS, Process, delays_exit

_State = TypeVar("_State")
_Self = TypeVar("_Self", bound="Closeable[Any]")


def python_api(name: str, result: Any, *arguments: Any) -> Any:
    """A function of CPython's own. `ctypes.pythonapi`'s attributes are shared, so not those."""
    return ctypes.PYFUNCTYPE(result, *arguments)((name, ctypes.pythonapi))


HAS_PYTHON_API = sys.implementation.name == "cpython"
if HAS_PYTHON_API:
    _untrack = python_api("PyObject_GC_UnTrack", None, ctypes.py_object)


def keep_forever(value: _State) -> _State:
    """For what C may still use after the interpreter has cleared the module that holds it."""
    if HAS_PYTHON_API:
        python_api("Py_IncRef", None, ctypes.py_object)(value)
    return value


class Handle(ctypes.c_void_p):
    """A pointer that calls `release(address)` once, when it is dropped, and before its `parents`.

    It starts out null. Let C fill it through `byref`, so that an interrupt cannot strike between
    the allocation and its ownership. A forked child releases only what `survives_fork`.
    """

    __slots__ = ("_owner", "_parents", "_release")

    def __init__(
        self, release: Callable[[int], object], *parents: object, survives_fork: bool = False
    ) -> None:
        self._release = release
        self._parents = parents
        self._owner = None if survives_fork else PROCESS.identity
        # The cycle collector finalizes garbage in no useful order. Hidden from it, a handle goes
        # by reference count alone: after every __del__ in the cycle, and before its parents.
        if HAS_PYTHON_API:
            _untrack(self)
        else:  # PyPy's collector keeps that order anyway
            ctypes.c_void_p.__init__(self)

    def disown(self) -> int:
        """Returns the address, which the caller must now release."""
        address, self.value = self.value, None
        return address or 0

    # The defaults outlive this module's globals, which are cleared as the interpreter exits.
    @delays_exit
    def __del__(
        self, process: Process = PROCESS, exiting: Callable[[], bool] = sys.is_finalizing
    ) -> None:
        address = self.value
        if address and (
            self._owner is process.running
            or self._owner is None
            or (self._owner is process.identity and not process.is_left_behind())
        ):
            self.value = None
            try:
                self._release(address)
            except Exception:
                if not exiting():
                    raise

    def __reduce__(self) -> NoReturn:
        raise TypeError("a native handle cannot be copied or pickled")


class Closeable(Generic[_State]):
    """A public wrapper. Its methods take `_use()` into a local, which pins it for the call."""

    __slots__ = ("__weakref__", "_state")

    _state: _State | None

    def close(self) -> None:
        """Lets go of the native object, which is released once nothing else uses it."""
        self._state = None

    @property
    def closed(self) -> bool:
        return self._state is None

    def __enter__(self: _Self) -> _Self:
        self._use()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> str | tuple[Any, ...]:
        raise TypeError(f"a {type(self).__name__} cannot be pickled")

    def _use(self) -> _State:
        state = self._state
        if state is None:
            raise ClosedError(f"this {type(self).__name__} is closed")
        return state


class RuntimeObject(Closeable[_State]):
    """A wrapper whose native object depends on threads or a driver that a fork leaves behind."""

    __slots__ = ("_process",)

    def __init__(self, state: _State) -> None:
        self._state = state
        self._process = PROCESS.identity

    def _use(self) -> _State:
        state = self._state
        if state is None:
            return super()._use()
        if self._process is not PROCESS.running:
            PROCESS.check(self._process, f"this {type(self).__name__}")
        return state
