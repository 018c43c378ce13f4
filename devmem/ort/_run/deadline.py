"""`timeout=`: the native call goes to a worker, so that the caller can keep time and take Ctrl-C.

An interrupt may strike the caller between any two steps. So this uses bare locks and threads, whose
every operation is atomic, and a worker is reused only after a run that ended well.
"""

from __future__ import annotations

import contextlib
import time
from _thread import TIMEOUT_MAX
from collections import deque
from functools import partial
from typing import Any, Callable

from devmem._core.handle import Finalizer
from devmem._core.process import PROCESS, delays_exit, unpatched
from devmem.errors import DataTypeError, RangeError
from devmem.ort._native.api import get_api
from devmem.ort._run.options import follower_of
from devmem.ort.errors import Timeout
from devmem.ort.run_options import RunOptions

_new_lock, _start_thread = unpatched("allocate_lock"), unpatched("start_new_thread")
_SLICE = 0.05  # seconds


def seconds(timeout: Any) -> float:
    try:
        if not timeout >= 0:
            raise RangeError(f"timeout must be zero or more seconds, not {timeout}")
        return float(min(timeout, TIMEOUT_MAX))
    except TypeError:
        raise DataTypeError(
            f"timeout must be a number of seconds, not {type(timeout).__name__}"
        ) from None


def within(timeout: Any, workers: deque[Worker], keep: object = None) -> Callable[..., int | None]:
    """A `deadline` for `Frame.run`. It borrows one of `workers`, which holds `keep` as it runs."""
    return partial(_call, timeout, seconds(timeout), workers, keep)


class Worker:
    """A thread that makes one call at a time. It ends when this is dropped, or wakes to no call."""

    def __init__(self) -> None:
        self.options, self.process = RunOptions(), PROCESS.identity
        self.calls: list[Callable[[], object]] = []
        self.outcomes: list[Any] = []
        self.wake, self.done = _new_lock(), _new_lock()
        self.wake.acquire()
        self.done.acquire()
        self._end = Finalizer(partial(_nudge, self.wake))
        _start_thread(_serve, (self.calls, self.outcomes, self.wake, self.done))


def _call(
    timeout: object,
    limit: float,
    workers: deque[Worker],
    owners_keep: object,
    start_with: Callable[[RunOptions], int | None],
    options: RunOptions | None,
    keep: object,
) -> int | None:
    try:
        worker = workers.pop()
    except IndexError:
        worker = Worker()
    if worker.process is not PROCESS.identity:  # a fork left its thread behind
        worker = Worker()
    own = worker.options if options is None else follower_of(options)
    claim: dict[str, str] = {}  # the first thread to fill it decides whether the call is made
    try:
        try:
            worker.calls.append(partial(_native_call, claim, start_with, own, (keep, owners_keep)))
            worker.wake.release()
            if not _wait(worker.done, limit):
                raise Timeout(f"the run did not finish in {timeout} seconds")
        except BaseException:
            _stop(worker, own, claim)
            raise
    except BaseException:  # again, since an interrupt may have struck outside the `try` of `_stop`
        _stop(worker, own, claim)
        raise
    if isinstance(worker.outcomes[0], BaseException):
        raise worker.outcomes.pop()
    status: int | None = worker.outcomes.pop()
    workers.append(worker)
    return status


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


def _stop(worker: Worker, options: RunOptions, claim: dict[str, str]) -> None:
    """Stops the call and ends the worker. Calling this twice is harmless.

    Until the call has stopped it may be writing the outputs, so an interrupt is raised only then.
    """
    interrupts = []  # and not a variable, which would make a cycle with the traceback
    while claim.setdefault("by", "caller") == "worker" and not worker.outcomes:
        try:
            options.terminate = True
            while not worker.outcomes:
                worker.done.acquire(True, 0.01)
        except BaseException as error:
            interrupts = [error]
    claim["by"] = "caller"
    worker.calls.clear()
    _nudge(worker.wake)
    if worker.outcomes and type(status := worker.outcomes.pop()) is int:
        get_api().ReleaseStatus(status)
    if interrupts:
        raise interrupts.pop()


def _nudge(lock: Any) -> None:
    with contextlib.suppress(RuntimeError):  # it has been released already
        lock.release()


@delays_exit
def _native_call(
    claim: dict[str, str],
    start_with: Callable[[RunOptions], int | None],
    options: RunOptions,
    keep: object,
) -> object:
    try:
        PROCESS.end_thread_if_exiting()
        return start_with(options) if claim.setdefault("by", "worker") == "worker" else None
    except BaseException as error:
        return error.with_traceback(None)


def _serve(calls: list[Callable[[], object]], outcomes: list[Any], wake: Any, done: Any) -> None:
    while wake.acquire():
        try:
            outcomes.append(calls.pop()())
        except IndexError:
            return
        done.release()
