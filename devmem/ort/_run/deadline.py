"""`timeout=`: another thread makes the native call, so the caller can keep time and take Ctrl-C."""

from __future__ import annotations

import time
from _thread import TIMEOUT_MAX
from collections import deque
from functools import partial
from typing import Any, Callable

from devmem._core.process import PROCESS, delays_exit
from devmem.errors import DataTypeError, RangeError
from devmem.ort._native.api import get_api
from devmem.ort._run import threads
from devmem.ort._run.options import follower_of
from devmem.ort.errors import Timeout
from devmem.ort.run_options import RunOptions

_SLICE = 0.05  # seconds


def seconds(timeout: Any) -> float:
    """A user's `timeout`, checked."""
    try:
        if not timeout >= 0:
            raise RangeError(f"timeout must be zero or more seconds, not {timeout}")
        return float(min(timeout, TIMEOUT_MAX))
    except TypeError:
        raise DataTypeError(
            f"timeout must be a number of seconds, not {type(timeout).__name__}"
        ) from None


def within(timeout: Any, spare: deque[RunOptions], keep: object) -> Callable[..., int | None]:
    """A `deadline` for `Frame.run`, which holds `keep` until the run has stopped.

    A run that has no options of its own borrows some from `spare`, since they are slow to build.
    """
    return partial(_call, timeout, seconds(timeout), spare, keep)


def _call(
    timeout: object,
    limit: float,
    spare: deque[RunOptions],
    owners_keep: object,
    start_with: Callable[[RunOptions], int | None],
    options: RunOptions | None,
    keep: object,
) -> int | None:
    try:
        own = spare.pop() if options is None else follower_of(options)
    except IndexError:
        own = RunOptions()
    # The first thread to set "by" decides whether the call is made. The worker sets "outcome".
    claim: dict[str, Any] = {}
    done = threads.held_lock()
    try:
        try:
            threads.start(partial(_native_call, claim, start_with, own, (keep, owners_keep)), done)
            if not _wait(done, limit):
                raise Timeout(f"the run did not finish in {timeout} seconds")
        except BaseException:
            _stop(own, claim, done)
            raise
    except BaseException:  # again, since an interrupt may have struck outside the `try` of `_stop`
        _stop(own, claim, done)
        raise
    if isinstance(claim["outcome"], BaseException):
        raise claim.pop("outcome")
    if options is None:
        spare.append(own)
    return claim["outcome"]  # type: ignore[no-any-return]


def _wait(lock: Any, limit: float) -> bool:
    """Acquires `lock` within `limit` seconds, in slices, since a signal does not always end a wait.

    It never does on Windows, nor anywhere if it lands just as the wait begins or on another thread.
    """
    end = time.monotonic() + limit
    while limit > _SLICE:
        if lock.acquire(True, _SLICE):
            return True
        limit = max(end - time.monotonic(), 0)
    return bool(lock.acquire(True, limit))


def _stop(options: RunOptions, claim: dict[str, Any], done: Any) -> None:
    """Stops the call, or calls it off. Calling this twice is harmless.

    Until the call has stopped it may be writing the outputs, so an interrupt is raised only then.
    """
    interrupts = []  # and not a variable, which would make a cycle with the traceback
    while claim.setdefault("by", "caller") == "worker" and "outcome" not in claim:
        try:
            options.terminate = True
            while "outcome" not in claim:
                done.acquire(True, 0.01)
        except BaseException as error:
            interrupts = [error]
    claim["by"] = "caller"
    if type(status := claim.pop("outcome", None)) is int:
        get_api().error(status)  # which releases it, and the error of any Python kernel
    if interrupts:
        raise interrupts.pop()


@delays_exit
def _native_call(
    claim: dict[str, Any],
    start_with: Callable[[RunOptions], int | None],
    options: RunOptions,
    keep: object,
) -> None:
    try:
        PROCESS.end_thread_if_exiting()
        if claim.setdefault("by", "worker") == "worker":
            claim["outcome"] = start_with(options)
    except BaseException as error:
        claim["outcome"] = error.with_traceback(None)
