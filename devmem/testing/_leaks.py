"""Finds the Buffers that a block of code leaves alive."""

from __future__ import annotations

import gc
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Any

from devmem._core import blocks
from devmem._core.diagnose import calling_line
from devmem._core.handle import peek_state
from devmem._core.locks import new_lock
from devmem._memory import ordering
from devmem._memory.allocation import Allocation
from devmem.buffer import Buffer


def no_leaks() -> AbstractContextManager[None]:
    """Returns a context manager that raises AssertionError if its block leaks a Buffer.

    A Buffer that was made in the block, on any thread, has leaked if it is still open and something
    refers to it, even a local variable. So has one whose memory was allocated in the block and is
    still held, as by an array, a memoryview or a stepper. The error gives the line that made each.

    If the block raises, nothing is checked. Blocks can nest. Draw examples before the block, since
    Hypothesis keeps them. The check does not see memory that had no Buffer, a block after `detach`,
    or an array's hold on memory that is older than the block: `mr.TrackingResource` counts those.
    """
    return _checked_block()


class _Watch:
    """What has been made during one `no_leaks` block. It keeps none of it alive."""

    def __init__(self) -> None:
        # By `id`, since a subclass may compare as it likes. An Allocation has the description of
        # its first Buffer, or "" until it has one.
        self._made: dict[int, tuple[weakref.ref[Any], str]] = {}

    def note(self, made: Buffer | Allocation) -> None:
        description = ""
        if isinstance(made, Buffer):
            (filename, lineno), block = calling_line(), peek_state(made).allocation
            description = f"{made.dtype}{list(made.shape)} made at {filename}:{lineno}"
            if self._description(block) == "":
                self._made[id(block)] = weakref.ref(block), description
        if self._description(made) is None:
            self._made[id(made)] = weakref.ref(made), description

    def _description(self, made: object) -> str | None:
        record = self._made.get(id(made))
        return record[1] if record and record[0]() is made else None

    def leaks(self) -> list[str]:
        alive = [(reference(), text) for reference, text in self._made.copy().values() if text]
        states = [(peek_state(it), text) for it, text in alive if isinstance(it, Buffer)]
        found = [f"{text} is still open" for state, text in states if state]
        reported = {state.allocation for state, _ in states if state}
        held = [text for it, text in alive if isinstance(it, Allocation) and it not in reported]
        return found + [f"{it} has gone, but an array or the like holds its memory" for it in held]


_WATCHES: list[_Watch] = []
_LOCK = new_lock(is_brief=True)
# Every constructor of these classes fills this slot. While a block is watched, a property stands in
# for the slot, so that the constructors need no code for it and cost nothing more at other times.
_SLOTS = [(it, vars(it)[name]) for it, name in [(Buffer, "_device_id"), (Allocation, "device_id")]]


def _spy_on(slot: Any) -> property:
    def fill(made: Any, value: int) -> None:
        slot.__set__(made, value)
        for watch in _WATCHES[:]:
            watch.note(made)

    return property(slot.__get__, fill)


@blocks.contextmanager
def _checked_block() -> Iterator[None]:
    watch = _Watch()
    try:
        with _LOCK:
            _WATCHES.append(watch)
            for kind, slot in _SLOTS:
                setattr(kind, slot.__name__, _spy_on(slot))
        yield
    finally:
        with _LOCK:
            _WATCHES[:] = [it for it in _WATCHES if it is not watch]
            for kind, slot in () if _WATCHES else _SLOTS:
                setattr(kind, slot.__name__, slot)
    # Cycles and queued copies let go by themselves. PyPy frees one link of a chain at a time.
    for let_go in (gc.collect, ordering.drain, gc.collect, gc.collect):
        if not watch.leaks():
            return
        let_go()
    if leaks := watch.leaks():
        count = "1 Buffer" if len(leaks) == 1 else f"{len(leaks)} Buffers"
        raise AssertionError("\n  ".join([f"{count} leaked:", *leaks]))
