"""A user's functions that the library calls back, and whose result is a status."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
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
_keys = itertools.count(1)
"""No key is used again, since the library may have one for longer than its hook lives."""


class Hook:
    """`function` as a C callback of `count` arguments, which are addresses or sizes.

    Give the library `arguments`: the callback, and a key that it passes back as the argument
    at index `state_at`. `function` gets the others, and returns None or a status from `failed`.
    Make the native call within `blaming`.
    """

    def __init__(self, function: Callable[..., int | None], count: int, state_at: int) -> None:
        self.function = function
        self.failure: BaseException | None = None
        self.arguments = _entry_point(count, state_at), next(_keys)
        _live[self.arguments[1]] = self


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
        hook = _live.get(arguments.pop(state_at))
        if hook is None:
            return failed("the function has gone with its session")
        try:
            return hook.function(*arguments) or 0
        except BaseException as error:
            hook.failure = error
            return failed(f"{type(error).__name__}: {error}")

    return callbacks.giving_pointer(count, enter, lambda *_: failed("it was interrupted"))


def failed(message: str, code: int = raw.ORT_FAIL) -> int:
    """A status, which the library will release."""
    create_status = LIBRARY.get().unchecked("CreateStatus")
    return int(create_status(code, message.encode(errors="replace")))
