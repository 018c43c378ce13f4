"""Makes a fork wait until the threads of ONNX Runtime's pools are asleep.

A forked child has a pool but not its threads. Its runs still work: the caller queues a task for
each thread, does all the work itself, and takes the tasks back. For that it needs the lock of each
queue, and the lock by which a thread is woken. A thread takes those as it looks for work after a
run, and as it goes to sleep, and a fork at such a moment would hang the child. One that sleeps
holds neither.

Only Linux shows which threads are asleep. Elsewhere, a fork does not wait.
"""

from __future__ import annotations

import _thread
import contextlib
import ctypes
import os
import sys
import time
from collections.abc import Iterator
from typing import Any, Callable

WAIT_SECONDS = 2
"""By default a thread looks for work for some 40 ms of processor time, and then sleeps."""
_TASKS = "/proc/self/task"
_watched: set[str] = set()


@contextlib.contextmanager
def watching() -> Iterator[None]:
    """Takes the native threads that start within the block for those of a pool."""
    before = _threads()
    yield
    known, now = _watched.copy(), _threads()
    pythons: list[Any] = getattr(sys.modules.get("threading"), "enumerate", list)()
    _watched.difference_update(known - now)  # which have ended
    _watched.update(now - before - {str(it.native_id) for it in pythons})


def wait_until_asleep(give_up: Callable[[], bool]) -> bool:
    """Returns True once they all are, or False after WAIT_SECONDS, or as soon as `give_up()`."""
    threads = _watched and _watched & _threads() - {str(_thread.get_native_id())}
    deadline = time.monotonic() + WAIT_SECONDS
    # Twice, since one may have been waiting for a lock that another has released meanwhile.
    while not all(map(_is_asleep, [*threads] * 2)):
        if give_up() or time.monotonic() > deadline:
            return False
        ctypes.CDLL(None).usleep(1000)  # gevent's `sleep` would let other greenlets start runs
    return True


def _threads() -> set[str]:
    try:
        return set(os.listdir(_TASKS))
    except OSError:
        return set()


def _is_asleep(thread: str) -> bool:
    try:
        with open(f"{_TASKS}/{thread}/stat", "rb", buffering=0) as file:
            return file.read(512).rpartition(b") ")[2].startswith(b"S")
    except (FileNotFoundError, ProcessLookupError):  # it has ended
        return True
