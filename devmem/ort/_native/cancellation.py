"""The flag by which one thread stops the loads that others have begun."""

from __future__ import annotations

import weakref
from typing import Any

from devmem.ort._native.api import get_library
from devmem.ort.errors import ModelLoadCanceled


class Cancellation:
    """Passes its value on to the native session options that it watches, while they last."""

    def __init__(self) -> None:
        self._is_set = False
        self._watched: dict[int, weakref.ref[Any]] = {}

    def set(self, value: bool) -> None:
        set_flag = get_library().SessionOptionsSetLoadCancellationFlag
        self._is_set = value
        for reference in self._watched.copy().values():
            owner = reference()
            if owner is not None:
                set_flag(owner.native, value)

    def check(self) -> None:
        if self._is_set:
            raise ModelLoadCanceled("the load was cancelled while it waited")

    def watch(self, owner: Any) -> None:
        """`owner` has the options as its `native`."""
        watched, key = self._watched, id(owner)
        watched[key] = weakref.ref(owner, lambda _: watched.pop(key, None))
        if self._is_set:
            get_library().SessionOptionsSetLoadCancellationFlag(owner.native, True)
