"""Tells whether the threads of ONNX Runtime's pools are asleep, which a fork waits for.

A forked child has a pool but not its threads. Its runs still work: the caller queues a task for
each thread, does all the work itself, and takes the tasks back. For that it needs the lock of each
queue, and the lock by which a thread is woken. A thread takes those as it looks for work after a
run, and as it goes to sleep, and a fork at such a moment would hang the child. One that sleeps
holds neither.

Only Linux shows which threads are asleep. Elsewhere, they are taken to be.
"""

from __future__ import annotations

import _thread
import os
import sys

from devmem._core.weak import WeakValues

_TASKS = "/proc/self/task"


class Pool:
    """The native threads that start within its `with` block. They count while this object lives."""

    def __enter__(self) -> None:
        self._before = _threads()

    def __exit__(self, *exception: object) -> None:
        # Not `threading.enumerate()`, whose lock an interrupt could leave held.
        pythons = getattr(sys.modules.get("threading"), "_active", {}).copy().values()
        self.threads = _threads() - self._before - {str(it.native_id) for it in pythons}
        _POOLS.add(self)


_POOLS: WeakValues[Pool] = WeakValues()


def are_asleep() -> bool:
    threads = [it for pool in _POOLS.values() for it in pool.threads]
    # Twice, since one may have been waiting for a lock that another has released meanwhile.
    return all(_is_asleep(it) or int(it) == _thread.get_native_id() for it in threads * 2)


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
    except OSError:  # such as that no descriptor is free
        return False
