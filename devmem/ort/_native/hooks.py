"""A user's functions that the library calls back, and whose result is a status."""

from __future__ import annotations

import weakref
from concurrent.futures import ThreadPoolExecutor
from ctypes import CFUNCTYPE, c_void_p
from functools import cache
from typing import Any, Callable, TypeVar

from devmem._core import callbacks
from devmem._core.process import delays_exit
from devmem.errors import OrtError
from devmem.ort._native.api import Api
from devmem_raw import onnxruntime_data as raw

_Result = TypeVar("_Result")
_live: weakref.WeakValueDictionary[int, Hook] = weakref.WeakValueDictionary()


class Hook:
    """`function` as a C callback of `count` arguments, which are addresses or sizes.

    The library passes back a pointer of ours as argument `state_at`, which `function` is not
    given. Hand it `arguments`, and make the call that uses them through `call_with`.
    """

    def __init__(self, api: Api, function: Callable[..., None], count: int, state_at: int) -> None:
        self._function, self._create_status = function, api.unchecked("CreateStatus")
        self.failure: BaseException | None = None
        self.arguments = _entry_point(count, state_at), id(self)
        _live[id(self)] = self

    def __call__(self, *arguments: int) -> int | None:
        try:
            self._function(*arguments)
        except BaseException as error:
            self.failure = error
            message = f"{type(error).__name__}: {error}".encode(errors="replace")
            return int(self._create_status(raw.ORT_FAIL, message))
        return None


@cache
def _entry_point(count: int, state_at: int) -> Any:
    def enter(*given: int | None) -> int | None:
        arguments = [it or 0 for it in given]
        return _live[arguments.pop(state_at)](*arguments)

    return callbacks.make(CFUNCTYPE(c_void_p, *[c_void_p] * count), enter)


def call_with(hooks: list[Hook], call: Callable[[], _Result]) -> _Result:
    """Makes a native `call` that may use `hooks`. Its error has a hook's exception as its cause.

    It is made on another thread. On the main one a signal's handler could raise as a callback
    begins, and the library would take whatever was on the stack for a status.
    """
    with ThreadPoolExecutor(1, "devmem-hooks") as pool:
        return pool.submit(_blame_hooks, hooks, call).result()


@delays_exit
def _blame_hooks(hooks: list[Hook], call: Callable[[], _Result]) -> _Result:
    try:
        return call()
    except OrtError as error:
        for hook in hooks:
            error.__cause__, hook.failure = hook.failure or error.__cause__, None
        if error.__cause__ and not isinstance(error.__cause__, Exception):
            raise error.__cause__ from None
        raise
