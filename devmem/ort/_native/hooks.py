"""A user's functions that the library calls back, and whose result is a status."""

from __future__ import annotations

from collections.abc import Iterator
from ctypes import CFUNCTYPE, c_void_p
from functools import cache
from typing import Any, Callable

from devmem._core import callbacks
from devmem._core.blocks import contextmanager
from devmem._core.interrupts import is_interrupt
from devmem._core.weak import WeakValues
from devmem.errors import OrtError
from devmem.ort._native.api import LIBRARY
from devmem_raw import onnxruntime_data as raw

_live: WeakValues[Hook] = WeakValues()


class Hook:
    """`function` as a C callback of `count` arguments, which are addresses or sizes.

    Give the library `arguments`: the callback, and a pointer that it passes back as the argument
    at index `state_at`. `function` gets the others. Make the native call within `blaming`.
    """

    def __init__(self, function: Callable[..., None], count: int, state_at: int) -> None:
        self.function = function
        self.failure: BaseException | None = None
        self.arguments = _entry_point(count, state_at), id(self)
        _live.add(self)


@contextmanager
def blaming(hooks: list[Hook]) -> Iterator[None]:
    """Makes what one of `hooks` raised the cause of the block's OrtError."""
    try:
        yield
    except OrtError as error:
        for hook in hooks:
            error.__cause__, hook.failure = hook.failure or error.__cause__, None
        cause = error.__cause__
        if cause and (not isinstance(cause, Exception) or is_interrupt(cause)):
            raise cause from None
        raise


@cache
def _entry_point(count: int, state_at: int) -> Any:
    def enter(*given: int | None) -> int:
        arguments = [it or 0 for it in given]
        hook: Any = _live.get(arguments.pop(state_at))
        try:
            hook.function(*arguments)
        except BaseException as error:
            hook.failure = error
            return _failed(f"{type(error).__name__}: {error}")
        return 0

    prototype = CFUNCTYPE(c_void_p, *[c_void_p] * count)
    return callbacks.make(prototype, enter, lambda *_: _failed("it was interrupted"))


def _failed(message: str) -> int:
    create_status = LIBRARY.get().unchecked("CreateStatus")
    return int(create_status(raw.ORT_FAIL, message.encode(errors="replace")))
