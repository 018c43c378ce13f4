"""Python functions that native code can call, whatever becomes of the process around them.

ctypes makes each from a libffi closure: a few instructions, and the address of what they call.
"""

from __future__ import annotations

import contextlib
import ctypes
import itertools
import os
import sys
from ctypes import c_void_p
from functools import cache, partial
from typing import Any, Callable

from devmem._core.cpython import HAS_PYTHON_API, keep_forever
from devmem._core.interrupts import shield
from devmem._core.locks import GlobalLock
from devmem._core.process import after_exit_handlers, after_fork, get_ident

_Target = c_void_p * 3  # a closure ends in its signature, its C function and that one's argument
_LONGEST_CLOSURE = 16  # in words
_MAKING = GlobalLock()
"""Held while a closure is written, so that `unshare_closures` does not copy half of it."""


def make(
    prototype: Any, function: Callable[..., Any], if_interrupted: Callable[..., Any] = lambda *_: 0
) -> Any:
    """`function` as a C function of that ctypes `prototype`. It is never freed.

    No interrupt is lost in it: `interrupts.shield` explains that, and `if_interrupted`.
    """
    return of_builtin(prototype, shield(function, if_interrupted))


def giving_pointer(
    count: int, function: Callable[..., int], if_interrupted: Callable[..., int]
) -> Any:
    """`make`, for a callback of `count` addresses that gives C a pointer to free, or null.

    Before Python 3.11, a burst of interrupts can get past a shield, and ctypes then leaves the
    result unset. So there the pointer is put aside, and builtins alone fetch it for C.
    """
    prototype = ctypes.CFUNCTYPE(c_void_p, *[c_void_p] * count)
    if sys.version_info >= (3, 11) or not HAS_PYTHON_API:
        return make(prototype, function, if_interrupted)
    results: dict[int, int] = {}

    def put_aside(source: Callable[..., int], *arguments: object) -> None:
        results[get_ident()] = source(*arguments)

    void = ctypes.PYFUNCTYPE(None, *[c_void_p] * count)
    inner = make(void, partial(put_aside, function), partial(put_aside, if_interrupted))
    inner.restype = partial(next, map(results.pop, iter(get_ident, None), itertools.repeat(0)))
    return of_builtin(prototype, inner)


def of_builtin(prototype: Any, function: Callable[..., Any]) -> Any:
    """`make`, for a function that needs no shield, since it runs no Python code."""
    with _MAKING.lock:
        unshare_closures()
        callback = keep_forever(prototype(function))
    if _shared_mappings():
        _unshare_in_children()
    return callback


@cache
def _unshare_in_children() -> None:
    """Gives each forked child its own closure file, or even other libraries' would collide."""
    after_fork(unshare_closures)


def outlive_python(callback: Any, holder: int) -> None:
    """Makes `callback` safe after Python ends. `holder` is the address of the object that keeps it.

    Once Python has ended, calling it does nothing. If a C program then starts Python again, the
    holder still has the first callback, so that one is made to call the new one's function.
    """
    if not HAS_PYTHON_API:
        return
    # The environment is all that one interpreter can leave to the next.
    name = f"_DEVMEM_CALLBACK_{holder:x}"
    targets = [_target_of(callback)]
    process, _, address = os.environ.get(name, "").partition(":")
    if process and process == _address_space():
        targets.append(_Target.from_address(int(address)))
        with _MAKING.lock:
            unshare_closures()
            for word in (0, 2, 1):  # the function last, since another thread may call it meanwhile
                targets[1][word] = targets[0][word]
    harmless = ctypes.cast(ctypes.pythonapi["Py_IsInitialized"], c_void_p).value

    @after_exit_handlers
    def disarm() -> None:
        unshare_closures()
        for target in targets:
            target[1] = harmless
        os.putenv(name, f"{_address_space()}:{ctypes.addressof(targets[-1])}")


def _address_space() -> str:
    """Text that a fork keeps, and that the start of another program changes."""
    if sys.platform != "linux":
        return str(os.getpid())
    at_random = 25  # a place on the first stack, which also moves with the size of the environment
    return str(
        ctypes.CFUNCTYPE(c_void_p, ctypes.c_ulong)(("getauxval", ctypes.CDLL(None)))(at_random)
    )


def _target_of(callback: Any) -> Any:
    # ctypes' thunk starts with a pointer to the closure, which ends with one back to the thunk.
    thunk, word = id(callback._objects["0"]), ctypes.sizeof(c_void_p)  # noqa: SLF001
    closure = c_void_p.from_address(thunk + object.__basicsize__ + word).value or 0
    targets = (_Target.from_address(closure + it * word) for it in range(_LONGEST_CLOSURE))
    return next((it for it in targets if it[2] == thunk), _Target())


def unshare_closures() -> None:
    """Makes libffi's closures private to this process. Call it before making or changing one.

    Where memory may not be both writable and executable, libffi maps one file twice. A fork shares
    that file, and each process would then put its next closure in the same place.
    """
    if maps := _shared_mappings():
        from devmem._core import closure_file

        with contextlib.suppress(OSError):
            closure_file.replace(maps)


def _shared_mappings() -> str | None:
    """The list of this process's mappings, if any is both shared and executable."""
    with contextlib.suppress(OSError), open("/proc/self/maps", "rb") as file:
        maps = file.read()
        return os.fsdecode(maps) if b" r-xs " in maps else None
    return None
