"""Runs that the caller does not block in: with a timeout, under asyncio, or with a callback.

The threads are daemons, so that exit stops a run instead of waiting for it.
"""

from __future__ import annotations

import contextlib
import functools
import os
import threading
from collections import deque
from concurrent.futures import Future, wait
from typing import Any, Callable

from devmem.errors import DataTypeError, RangeError
from devmem.ort.errors import Timeout
from devmem.ort.job import Job
from devmem.ort.options import RunOptions
from devmem.process import after_fork

MAX_THREADS = min(32, (os.cpu_count() or 1) + 4)


class _Pool:
    """A thread starts when there is work and room for it, and ends when there is no more."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._waiting: deque[Callable[[], None]] = deque()
        self._threads = 0

    def submit(self, work: Callable[[], None]) -> None:
        with self._lock:
            self._waiting.append(work)
            if self._threads < MAX_THREADS:
                _start(self._serve)
                self._threads += 1

    def _serve(self) -> None:
        while True:
            with self._lock:
                if not self._waiting:
                    self._threads -= 1
                    return
                work = self._waiting.popleft()
            with contextlib.suppress(BaseException):  # such as sys.exit() in a user's callback
                work()
            del work


_POOL = _Pool()
after_fork(_POOL.__init__)  # type: ignore[misc]


def run_with_timeout(job: Job, options: RunOptions | None, timeout: Any) -> list[Any]:
    """The run goes on another thread, so that this one can keep time and take Ctrl-C."""
    seconds, own, future = _seconds(timeout), RunOptions._under(options), Future[list[Any]]()
    try:
        _start(functools.partial(_fulfil, future, [job], own))
        del job
        if not wait([future], seconds).done:
            raise Timeout(f"the run did not finish in {timeout} seconds")
        return future.result()
    finally:
        if not future.done() and not future.cancel():
            own.terminate = True
            wait([future])  # until then it may still be writing the outputs
        del future  # its exception's traceback leads back to this frame


async def run_in_loop(job: Job, options: RunOptions | None, timeout: Any) -> list[Any]:
    import asyncio

    seconds = None if timeout is None else _seconds(timeout)
    own, future = RunOptions._under(options), Future[list[Any]]()
    _POOL.submit(functools.partial(_fulfil, future, [job], own))
    del job
    waiter = asyncio.wrap_future(future)
    # Or asyncio would report the error of a run that was stopped as never retrieved.
    waiter.add_done_callback(lambda done: done.cancelled() or done.exception())
    try:
        if not (await asyncio.wait([waiter], timeout=seconds))[0]:
            raise Timeout(f"the run did not finish in {timeout} seconds")
        return waiter.result()
    except BaseException as error:
        if not future.done() and not future.cancel():
            own.terminate = True
            # A task that is being collected cannot wait. One that is cancelled again still must.
            while not (waiter.done() or isinstance(error, GeneratorExit)):
                with contextlib.suppress(asyncio.CancelledError):
                    await asyncio.wait([waiter])
        raise
    finally:
        del future, waiter


def run_with_callback(
    job: Job, options: RunOptions | None, callback: Callable[..., object], user_data: object
) -> None:
    if not callable(callback):
        raise DataTypeError(f"callback must be callable, and {callback!r} is not")

    def report(done: Future[list[Any]]) -> None:
        error = done.exception()
        callback([] if error else done.result(), user_data, str(error or ""))

    future = Future[list[Any]]()
    future.add_done_callback(report)
    _POOL.submit(functools.partial(_fulfil, future, [job], RunOptions._under(options)))


def _fulfil(future: Future[list[Any]], jobs: list[Job], options: RunOptions) -> None:
    """The job comes in a list, so that this thread has let go of it when the caller wakes."""
    if not future.set_running_or_notify_cancel():
        return
    try:
        results = jobs.pop().run(options)
    except Exception as error:
        future.set_exception(error.with_traceback(None))
    else:
        future.set_result(results)


def _start(work: Callable[[], None]) -> None:
    threading.Thread(target=work, name="devmem.ort", daemon=True).start()


def _seconds(timeout: Any) -> float:
    with contextlib.suppress(TypeError):
        if not timeout >= 0:
            raise RangeError(f"timeout must be zero or more seconds, not {timeout}")
        return float(min(timeout, threading.TIMEOUT_MAX))
    raise DataTypeError(f"timeout must be a number of seconds, not {type(timeout).__name__}")
