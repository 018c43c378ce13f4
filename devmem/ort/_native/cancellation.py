"""The flags by which one thread stops the loads and the runs that others have begun."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from ctypes import c_void_p
from operator import attrgetter
from typing import Any, Callable

from devmem._core.handle import Handle, peek_state
from devmem._core.locks import GlobalLock
from devmem._core.process import PROCESS, cancels_at_exit
from devmem._core.weak import WeakValues
from devmem.ort._native.api import LIBRARY, get_api, get_library
from devmem.ort._native.settings import Options, build, settings_of
from devmem.ort.errors import ModelLoadCanceled

_TERMINATING = GlobalLock(is_brief=True)
_BUILT: WeakValues[Termination] = WeakValues()


class Cancellation:
    """A SessionOptions' cancel flag, which is passed on to each load in progress."""

    def __init__(self) -> None:
        self._is_set = False
        self._watched: WeakValues[Any] = WeakValues()

    def set(self, value: bool) -> None:
        set_flag = get_library().SessionOptionsSetLoadCancellationFlag
        self._is_set = value
        for owner in self._watched.values():
            set_flag(owner.native, value)

    def check(self) -> None:
        if self._is_set:
            raise ModelLoadCanceled("the load was cancelled while it waited")

    def watch(self, owner: Any) -> None:
        """Passes the flag on to the native options `owner.native`, for as long as `owner` lives."""
        self._watched.add(owner)
        if self._is_set:
            get_library().SessionOptionsSetLoadCancellationFlag(owner.native, True)


cancellation_of: Callable[[Options], Cancellation] = attrgetter("_cancellation")


class NativeRunOptions(c_void_p):
    """An `OrtRunOptions`, with its config entry "gpu_graph_id"."""

    __slots__ = ("graph_id", "handle")

    def __init__(self, handle: Handle, graph_id: str) -> None:
        c_void_p.__init__(self, handle.value)  # super() fails in a ctypes subclass on PyPy
        self.handle, self.graph_id = handle, graph_id


class Termination:
    """The state of a RunOptions: its flag that stops runs, and the native options that obey it."""

    def __init__(self) -> None:
        self.is_set = False
        self.latest: tuple[Any, ...] = (None,) * 3
        """The Settings and the process of the newest native options, and those options."""
        self._followers: WeakValues[Termination] = WeakValues()
        self._in_use: WeakValues[NativeRunOptions] = WeakValues()

    def set(self, value: bool) -> None:
        with _TERMINATING.lock:
            self.is_set = value
            for follower in self._followers.values() if value else ():
                follower.set(True)
            for native in self._in_use.values():
                api = LIBRARY.get()
                (api.RunOptionsSetTerminate if value else api.RunOptionsUnsetTerminate)(native)

    def follower(self, options: Options) -> Any:
        """A copy of `options`, whose flag is also set whenever this one is."""
        with _TERMINATING.lock:
            follower = copy.copy(options)
            self._followers.add(peek_state(follower))
        return follower

    def build(self, options: Options) -> NativeRunOptions:
        """New native options with the settings of `options`. They obey this flag."""
        with _TERMINATING.lock:
            api, settings = get_api(), settings_of(options)
            handle = build(api, options, "RunOptions", api.AddRunConfigEntry)
            native = NativeRunOptions(handle, settings.config.get("gpu_graph_id", "0"))
            self._in_use.add(native)
            _BUILT.add(self)
            self.set(self.is_set)
            self.latest = settings, PROCESS.identity, native
        return native


@cancels_at_exit
def _terminate_all() -> Iterator[None]:
    with _TERMINATING.lock:
        running = [flag for flag in _BUILT.values() if not flag.is_set]
    for flag in running:
        flag.set(True)
    yield
    for flag in running:  # later exit handlers may still run models
        flag.set(False)
