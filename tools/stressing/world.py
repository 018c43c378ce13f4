"""What the threads of a round share."""

from __future__ import annotations

import contextlib
import gc
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any, Callable

from devmem import ClosedError, ForkError, MemoryType, ipc, mr

_ADAPTORS: list[Callable[[Any], Any]] = [
    lambda it: mr.PoolResource(it, max_cached_bytes=2**20),
    lambda it: mr.LimitingResource(it, 2**40),
    mr.GuardedResource,
    mr.TrackingResource,
    mr.SynchronousResourceAdapter,
    lambda it: mr.SharedResource(mr.SynchronousResourceAdapter(it)),
]


class WrongResultError(Exception):
    """devmem gave something other than the plain model did."""


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise WrongResultError(f"{what}: found {found!r:.200}, and expected {wanted!r:.200}")


@contextlib.contextmanager
def unless_closed(*users: Any) -> Iterator[None]:
    """Allows a ClosedError, but only if some thread has closed one of `users`."""
    try:
        yield
    except ClosedError as error:
        if isinstance(error, ForkError) or not any(getattr(it, "closed", 0) for it in users):
            raise


def undisturbed(work: Callable[[], object], random: Random, strikes: int) -> None:
    work()


class Shelf:
    """A few objects that any thread may use, each with the model of what it should give.

    Every change is one assignment, so it needs no lock, and survives interrupts and forks.
    """

    def __init__(self, size: int) -> None:
        self._slots: list[tuple[Any, Any] | None] = [None] * size

    def put(self, random: Random, thing: Any, model: Any) -> None:
        """Whatever had the slot is dropped, and not closed."""
        self._slots[random.randrange(len(self._slots))] = thing, model

    def pick(self, random: Random) -> tuple[Any, Any] | None:
        return random.choice(self._slots)

    def items(self) -> list[tuple[Any, Any]]:
        return list(filter(None, self._slots[:]))

    def discard(self, random: Random) -> None:
        """Closes one, or leaves it to the cycle collector, while other threads may be using it."""
        index = random.randrange(len(self._slots))
        garbage: list[Any] = [self._slots[index]]
        if garbage[0] and hasattr(garbage[0][0], "close") and random.random() < 0.6:
            garbage[0][0].close()
        else:
            garbage.append(garbage)
            self._slots[index] = None

    def clear(self) -> None:
        self._slots[:] = [None] * len(self._slots)


class World:
    """The shelves, and the two resources from which all the others get their blocks.

    Attributes:
        folder: For models and their cache.
        buffers: Buffers of bytes that nobody writes, with those bytes.
        arrays: Arrays and memoryviews of those, likewise.
        exports: Exports of those, with their tickets and bytes.
        resources: Stacks of adaptors.
        sessions: Sessions, with their weights.
        allocators: Allocators of those.
        metrics: Triton's metrics.
        server: The Triton server, if there is one.
        generators: The requests of that server whose generators have begun and not ended.
        turns: Locks that a fork takes first, to keep out other threads' actions or forks.
        interruptibly: Does some work, which may take up to that many interrupts. It is for the
            actions that are not interrupted as a whole.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.heap = mr.TrackingResource(mr.HostResource())
        self.shared = mr.TrackingResource(ipc.SharedMemoryResource())
        self._shelves = [Shelf(size) for size in (24, 8, 6, 6, 4, 2, 4)]
        self.buffers, self.arrays, self.exports, self.resources = self._shelves[:4]
        self.sessions, self.allocators, self.metrics = self._shelves[4:]
        self.server: Any = None
        self.generators: set[object] = set()
        self.turns: list[Any] = []
        self.interruptibly = undisturbed

    def memory(self, random: Random) -> Any:
        """Somewhere to allocate. Another thread may close it at any moment."""
        stack = self.resources.pick(random)
        bases = MemoryType.CPU, self.heap, self.shared
        return stack[0] if stack and random.random() < 0.7 else random.choice(bases)

    def clear(self) -> None:
        for shelf in self._shelves:
            shelf.clear()
        gc.collect()


Action = Callable[[World, Random], None]


def stack_adaptors(world: World, random: Random) -> None:
    resource = random.choice([world.heap, world.shared])
    for adapt in random.choices(_ADAPTORS, [3, 1, 3, 1, 1, 1], k=random.randint(1, 3)):
        resource = adapt(resource)
    world.resources.put(random, resource, None)


def tend_resource(world: World, random: Random) -> None:
    resource = world.memory(random)
    for method in ("trim", "check", "leaks"):
        getattr(resource, method, int)()
    if random.random() < 0.2:
        world.resources.discard(random)


def collect(world: World, random: Random) -> None:
    gc.collect(random.randrange(3))


ACTIONS: dict[Action, float] = {stack_adaptors: 2, tend_resource: 2, collect: 1}
"""Each action, and how often it is chosen."""
