"""Actions that fork, while the other threads carry on. Some children are killed."""

from __future__ import annotations

import contextlib
import os
import signal
import time
import traceback
from itertools import starmap
from random import Random
from typing import Callable

from devmem import Buffer, ClosedError, ipc
from devmem._core.process import FORKS, get_ident
from stressing import buffers, sessions
from stressing import world as basics
from stressing.world import Action, World, WrongResultError, expect

CHILD_SECONDS = 60
FORKABLE = {**basics.ACTIONS, **buffers.ACTIONS, **sessions.ACTIONS}
"""The actions that work in a child too."""


def _fork(world: World, random: Random, child: Callable[[], None]) -> int:
    for turn in world.turns:
        turn.acquire()
    pids: list[int] = []
    while not pids:  # `extend` has the result before an interrupt can lose it
        world.interruptibly(lambda: pids.extend(starmap(os.fork, [()])), random, 1)
    if pids[0]:
        for turn in world.turns:
            turn.release()
        expect("a fork is still under way", get_ident() in FORKS._under_way, False)
        return pids[0]
    try:
        world.interruptibly = basics.undisturbed
        for shelf in (world.exports, world.allocators):  # which stay the parent's
            shelf.clear()
        if world.server:
            from stressing import serving

            serving.check_is_refused(world)
        child()
        os._exit(0)
    except BaseException:
        os.write(2, f"In a forked child: {traceback.format_exc()}".encode())
    finally:
        os._exit(1)


def _act(world: World, random: Random, count: int) -> None:
    for action in random.choices(list(FORKABLE), list(FORKABLE.values()), k=count):
        action(world, random)


def _wait(pid: int) -> int:
    """The child's status. One that hangs is aborted, which prints its stacks."""
    deadline = time.monotonic() + CHILD_SECONDS
    while not (ended := os.waitpid(pid, os.WNOHANG))[0]:
        if time.monotonic() > deadline:
            os.kill(pid, signal.SIGABRT)
        time.sleep(0.01)
    return os.waitstatus_to_exitcode(ended[1])


def fork_child(world: World, random: Random) -> None:
    """The child uses what it inherited, and frees it all. Neither side may see the other's work."""

    def child() -> None:
        _act(world, random, random.randrange(40))
        buffers.check_all(world)
        world.clear()

    expect("a child's status", _wait(_fork(world, random, child)), 0)
    buffers.check_all(world)


def kill_child(world: World, random: Random) -> None:
    """The child shares a Buffer, and is killed at work. What was attached in time stays whole."""
    data, path = buffers.some_bytes(random), world.folder / f"ticket-{random.getrandbits(64)}"

    def child() -> None:
        with ipc.share(Buffer.from_array(data, world.shared)) as export:
            path.symlink_to(export.ticket)  # which appears whole, or not at all
            while True:
                _act(world, random, 100)

    pid, attached = _fork(world, random, child), []
    try:
        time.sleep(random.uniform(0, 0.1))
        if path.is_symlink():
            attached.append(ipc.attach(os.readlink(path)))
    finally:
        os.kill(pid, signal.SIGKILL)
        try:
            with contextlib.suppress(FileNotFoundError, ClosedError):  # a race with its end
                attached.append(ipc.attach(os.readlink(path)))
        finally:
            expect("a killed child's status", _wait(pid), -signal.SIGKILL)
    for buffer in attached:
        expect("a dead exporter's buffer", buffer.get_owned_slice(), data)
        world.buffers.put(random, buffer, data)
    with contextlib.suppress(FileNotFoundError, ClosedError):
        ipc.attach(os.readlink(path))
        raise WrongResultError("a ticket outlived its process")


ACTIONS: dict[Action, float] = {fork_child: 0.4, kill_child: 0.2}
