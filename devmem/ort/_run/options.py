"""What a run takes from its RunOptions: the native object, a copy to stop, and adapters."""

from __future__ import annotations

from typing import Any

from devmem._core.handle import peek_state
from devmem._core.process import PROCESS
from devmem.errors import DataTypeError
from devmem.ort._native.cancellation import NativeRunOptions
from devmem.ort._native.settings import parameters_of, settings_of
from devmem.ort.errors import InvalidValue
from devmem.ort.run_options import RunOptions


def native_of(options: RunOptions) -> NativeRunOptions:
    """The native object for `options`. A change builds another, as a run may be using it."""
    if not isinstance(options, RunOptions):
        raise DataTypeError(f"run_options must be a RunOptions, not {type(options).__name__}")
    settings, process, native = peek_state(options).latest
    if settings is not settings_of(options) or process is not PROCESS.identity:
        native = peek_state(options).build(options)
    return native  # type: ignore[no-any-return]


def follower_of(options: RunOptions | None) -> RunOptions:
    """A copy that can be terminated alone, and is also terminated with the original."""
    if options is None:
        return RunOptions()
    native_of(options)  # which checks them
    return peek_state(options).follower(options)  # type: ignore[no-any-return]


def with_adapters(feed: Any, options: RunOptions | None) -> Any:
    """`feed`, with the parameters of the active LoRA adapters added.

    The library has adapters of its own, but ignores them in a run that is bound, as many are here.
    """
    if not isinstance(options, RunOptions) or not hasattr(feed, "items"):
        return feed  # for the run to refuse, if it is wrong
    for parameters in map(parameters_of, settings_of(options).adapters):
        feed = dict(feed.items())
        for name in feed.keys() & parameters:
            raise InvalidValue(f"input {name!r} is given, and is a parameter of an adapter too")
        feed.update(parameters)
    return feed
