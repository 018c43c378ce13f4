"""Runs that the caller does not block in: under asyncio, or with a callback."""

from __future__ import annotations

import contextlib
import functools
from concurrent.futures import Future
from typing import Any, Callable

from devmem.errors import DataTypeError
from devmem.ort._run import deadline, threads
from devmem.ort._run.job import Job
from devmem.ort._run.options import follower_of
from devmem.ort.errors import Timeout
from devmem.ort.run_options import RunOptions


async def run_in_loop(job: Job, options: RunOptions | None, timeout: Any) -> list[Any]:
    import asyncio

    seconds = None if timeout is None else deadline.seconds(timeout)
    own, future = follower_of(options), Future[list[Any]]()
    waiter = asyncio.wrap_future(future)
    # Or asyncio would report the error of a run that was stopped as never retrieved.
    waiter.add_done_callback(lambda done: done.cancelled() or done.exception())
    try:
        threads.enqueue(functools.partial(_fulfil, future, [job], own))
        del job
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
    threads.enqueue(functools.partial(_fulfil, future, [job], follower_of(options)))


def _fulfil(future: Future[list[Any]], jobs: list[Job], options: RunOptions) -> None:
    """Runs the one job in `jobs`. It pops it, so as to hold nothing when the caller wakes."""
    if not future.set_running_or_notify_cancel():
        return
    try:
        results = jobs.pop().run(options)
    except Exception as error:
        future.set_exception(error.with_traceback(None))
    else:
        future.set_result(results)
