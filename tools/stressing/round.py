"""One round, in the process that tools/stress.py starts for it."""

from __future__ import annotations

import argparse
import gc
import logging
import os
import sys
import sysconfig
import threading
import time
import traceback
import warnings
from collections import Counter
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, Callable, NoReturn

from stressing import buffers, forks, sessions
from stressing.audit import Audit
from stressing.interrupts import Interrupter
from stressing.world import Action, World, expect

HANG_SECONDS = 120
_WARM_UP_TURNS = 60
_HAS_GIL = not sysconfig.get_config_var("Py_GIL_DISABLED")
_OWN = threading.local()
_PARTLY_INTERRUPTED = {*forks.ACTIONS, sessions.run_slowly}
"""These must go on to check what an interrupt did, so they choose where one may strike."""


def fail(report: str) -> NoReturn:
    """Ends the process at once, from any thread, since the others may be stuck."""
    os.write(2, f"\n{report}\n".encode(errors="backslashreplace"))
    os._exit(1)


def _fail_on_unraisable(event: Any) -> None:
    if not issubclass(event.exc_type, KeyboardInterrupt):  # which others' finalizers and hooks drop
        lines = traceback.format_exception(event.exc_type, event.exc_value, event.exc_traceback)
        fail(f"In a finalizer or a thread: {''.join(lines)}")


class Round:
    """Plays random actions on several threads, and then audits what is left."""

    def __init__(self, options: argparse.Namespace) -> None:
        self._options, self._folder = options, options.folder
        self._actions = dict(forks.FORKABLE)
        self._start_server: Callable[[World], None] = lambda _: None
        if not options.no_triton:
            from stressing import serving

            self._actions.update(serving.ACTIONS)
            self._start_server = partial(
                serving.start, has_stubs=not options.no_stubs, python=options.stub_python
            )
        self._interrupter, self._is_over = Interrupter(), False
        self._counts = [Counter[str]() for _ in range(options.threads + 1)]
        self._turns = [threading.Lock() for _ in self._counts]
        self._forker = 0 if options.seed % 2 else 1  # if there is no GIL

    def play(self) -> list[str]:
        """Returns what was left behind."""
        self._warm_up()
        self._audit = audit = Audit()
        world = World(self._folder)
        self._start_server(world)
        if not _HAS_GIL:
            world.turns = [it for it in self._turns if it is not self._turns[self._forker]]
        elif self._options.seed % 2:
            # One fork at a time. If an interrupt ends the wait for the lock that a hook of
            # concurrent.futures takes, Python goes on to release the other fork's.
            world.turns = [threading.Lock()]
        world.interruptibly = self._interruptibly
        audit.note_mappings()
        threads = [threading.Thread(target=self._conduct, args=(world,), daemon=True)]
        threads += [
            threading.Thread(target=self._work, args=(world, number), daemon=True)
            for number in range(1, self._options.threads + 1)
        ]
        watchdog = threading.Timer(self._options.seconds + HANG_SECONDS, _report_hang)
        for thread in (watchdog, *threads):
            thread.start()
        self._work(world, 0)
        for thread in threads:
            thread.join()
        watchdog.cancel()
        buffers.check_all(world)
        expect("generators that outlived the server", len(world.generators), 0)
        world.server = None
        world.clear()
        return audit.faults(world, self._interrupter.count)

    def summary(self) -> str:
        counts = sum(self._counts, Counter[str]())
        return (
            f"{sum(counts.values()):,} actions, {counts['fork_child']} forks, "
            f"{counts['kill_child']} kills, {self._interrupter.count:,} interrupts"
            f"{self._audit.summary()}"
        )

    def _warm_up(self) -> None:
        """Imports every module, which a fork must not catch half done, and starts what lasts."""
        world, random = World(self._folder), Random(0)
        self._start_server(world)
        for _ in range(_WARM_UP_TURNS):
            for action in self._actions:
                action(world, random)
        if world.server:
            world.server.stop()
        world.clear()
        gc.freeze()  # or each collection would go through all of numpy and onnx

    def _interruptibly(self, work: Callable[[], object], random: Random, strikes: int) -> None:
        if self._options.seed % 2 and threading.current_thread() is threading.main_thread():
            self._interrupter.play(work, random, strikes)
        else:
            work()

    def _work(self, world: World, number: int) -> None:
        """Thread 0 is the main one, which takes the interrupts. All of them fork.

        With no GIL, a child may find any list or dict locked for ever that two threads were using.
        So there one thread forks, while the others are between actions.
        """
        random, counts = Random(f"{self._options.seed}/{number}"), self._counts[number]
        is_forking = _HAS_GIL or number == self._forker
        share = 1 if _HAS_GIL else self._options.threads
        actions = {it: weight * share for it, weight in forks.ACTIONS.items() if is_forking}
        actions.update(self._actions)
        while not self._is_over:
            action: Action = random.choices(list(actions), list(actions.values()))[0]
            # A generator of its own, so that how far it gets does not change the later actions.
            own = Random(random.getrandbits(64))
            with self._turns[number]:
                if action in _PARTLY_INTERRUPTED:
                    action(world, own)
                else:
                    self._interruptibly(partial(action, world, own), own, 1)
                if random.random() < 0.05:  # which a forked child drops as it starts
                    _OWN.kept = world.sessions.pick(own), world.buffers.pick(own)
            counts[action.__name__] += 1
        _OWN.kept = None

    def _conduct(self, world: World) -> None:
        """Ends the round, once it has forked and killed. Triton stops with requests coming."""
        time.sleep(self._options.seconds)
        while not all(any(it[kind.__name__] for it in self._counts) for kind in forks.ACTIONS):
            time.sleep(0.01)
        if world.server:
            world.server.stop()
        self._is_over = True


def _report_hang() -> None:
    stacks = map(traceback.format_stack, sys._current_frames().values())
    fail("It hung. The threads are at:\n\n" + "\n".join(map("".join, stacks)))


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("seed", type=int)
    parser.add_argument("seconds", type=float)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--no-triton", action="store_true")
    parser.add_argument("--no-stubs", action="store_true")
    parser.add_argument("--stub-python")
    options = parser.parse_args()

    sys.unraisablehook = threading.excepthook = _fail_on_unraisable
    sys.setswitchinterval(2e-4)
    warnings.filterwarnings("ignore", ".* use of fork", DeprecationWarning)
    logging.getLogger("devmem").addHandler(logging.NullHandler())
    played = Round(options)
    try:
        faults = played.play()
    except BaseException:
        faults = [traceback.format_exc()]
    if faults:
        fail("\n".join(faults))
    print(played.summary())


if __name__ == "__main__":
    main()
