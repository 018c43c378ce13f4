"""Tracks forks and interpreter exit, after which a native runtime may be unsafe to call."""

from __future__ import annotations

import _thread
import atexit
import contextlib
import ctypes
import gc
import os
import sys
import time
from collections.abc import Iterator
from functools import cache, wraps
from itertools import chain, compress, repeat, starmap
from operator import attrgetter
from types import CodeType, FrameType
from typing import Any, Callable, TypeVar, cast

from devmem._core import lazy, pool_threads
from devmem._core.blocks import contextmanager
from devmem._core.interrupts import FORK_CALLS, HELD, is_interrupt, shield, uninterrupted
from devmem.errors import ForkError

_Function = TypeVar("_Function", bound=Callable[..., Any])

EXIT_WAIT_SECONDS = 30
FORK_WAIT_SECONDS = 2
"""For a pool's threads to sleep. Each looks for work for some 40 ms of processor time first."""
_BUSY_LOOKS = 20
"""A fork gives up sooner once it has found another thread at work this many times."""
_FREE_THREADED = "free-threading" in sys.version


def unpatched(name: str) -> Any:
    """A function of `_thread` that concerns real threads, even once gevent has patched it."""
    monkey = sys.modules.get("gevent.monkey")
    return monkey.get_original("_thread", name) if monkey else getattr(_thread, name)


get_ident: Callable[[], int] = unpatched("get_ident")


class Process:
    """Whether this process has been forked, or has begun to exit.

    `identity` is a token for this process, and a forked child gets a new one. `running` normally
    equals it. It is `FORKS` from the start of a fork until the next call, and None once exit has
    begun. Objects store `identity`, so one comparison with `running` detects both.
    """

    __slots__ = ("exiting_thread", "identity", "running")

    def __init__(self) -> None:
        self.identity = object()
        self.running: object = self.identity
        self.exiting_thread: int | None = None

    def is_left_behind(self, get_ident: Callable[[], int] = get_ident) -> bool:
        """Whether this is a daemon thread of a process that is exiting.

        If `running` differs from your stored token, call this before you read `identity` or enter
        a library: it also updates the state after a fork.
        """
        running: Any = self.running
        if hasattr(running, "note_caller"):
            running.note_caller()
        return self.exiting_thread is not None and self.exiting_thread != get_ident()

    def may_release(self, owner: object) -> bool:
        """Whether this thread may free an object of the process `owner`. None is any process."""
        is_left_behind = self.is_left_behind()
        return owner is None or (owner is self.identity and not is_left_behind)

    def is_running(self, identity: object) -> bool:
        """Whether this is the process of that `identity`, and it has not begun to exit."""
        return not self.is_left_behind() and identity is self.identity and bool(self.running)

    def end_thread_if_exiting(self) -> None:
        """Ends the calling thread if another thread has begun to exit the process."""
        if self.is_left_behind():
            raise SystemExit  # which ends a thread quietly

    def check(self, identity: object, what: str) -> None:
        """Raises ForkError if `what`, which was created under `identity`, came through a fork.

        During exit it ends a daemon thread instead.
        """
        self.end_thread_if_exiting()
        if identity is not self.identity:
            raise ForkError(
                f"{what} was created before a fork, and only the parent process can use it: "
                'create it in the child, or start processes with the "spawn" method'
            )


PROCESS = Process()
_delaying_exit: set[CodeType] = set()
_open_calls: dict[int, list[int]] = {}
"""With no GIL: for each thread, a cell that counts the `delays_exit` functions that it is in."""
_interrupters: list[Callable[[], contextlib.AbstractContextManager[object]]] = []
_last_actions: list[Callable[[], object]] = []


def after_fork(action: _Function) -> _Function:
    """Runs `action` in every forked child. If an interrupt ends it early, it runs again."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=shield(action, action))
    return action


def after_exit_handlers(action: _Function) -> _Function:
    """Runs `action` at exit, once every exit handler has run and daemon threads are out of C."""
    _last_actions.append(action)
    return action


@cache
def skip_destructors_at_exit() -> None:
    """Once Python has shut down, flushes C's streams and leaves with the status that it chose."""
    libc = ctypes.CDLL(None)
    if hasattr(libc, "on_exit"):  # glibc's
        libc.on_exit(libc._exit, None)  # noqa: SLF001
        libc["__cxa_atexit"](libc.fflush, None, None)


def delays_exit(function: _Function) -> _Function:
    """Makes exit wait for daemon threads to leave `function`, and a fork note who is in it.

    A library's static destructors would otherwise free what such a thread is still using. With a
    GIL this costs a call nothing, since the threads' stacks are read instead. With none, reading
    another thread's stack can crash, so each call is counted.
    """
    if not _FREE_THREADED:
        _delaying_exit.add(function.__code__)
        return function
    open_calls, this_thread = _open_calls, get_ident  # which outlive the module's globals

    @wraps(function)
    def counted(*args: Any, **kwargs: Any) -> Any:
        thread = this_thread()
        cell = open_calls.get(thread) or open_calls.setdefault(thread, [0])
        cell[0] += 1  # no call comes between this and the `try`, so no interrupt does
        try:
            return function(*args, **kwargs)
        finally:
            cell[0] -= 1

    return cast(_Function, counted)


def cancels_at_exit(interrupter: Callable[[], Iterator[None]]) -> None:
    """Registers a generator function that cancels long native calls while exit waits for them.

    It cancels them, yields for as long as the wait lasts, and then allows calls again.
    """
    _interrupters.append(contextmanager(interrupter))


def _frames_of_other_threads() -> list[FrameType]:
    """Every frame on their stacks, read in one step during which no other thread runs.

    Python 3.11 makes a frame's object on demand, which can start the collector. A finalizer could
    then deadlock, or let another thread return from the very frame that is being read.
    """
    innermost: dict[int, FrameType] = {}
    frames: list[FrameType] = []
    callers = filter(None, map(attrgetter("f_back"), frames))  # which grows as it is read
    was_collecting: list[bool] = []
    try:
        # `format` takes any arguments. So this advances each iterator in turn, in C alone.
        step = map(
            "".format,
            map(was_collecting.append, _calls(gc.isenabled)),
            _calls(gc.disable),
            map(innermost.update, _calls(sys._current_frames)),  # noqa: SLF001
            map(innermost.pop, [get_ident()], [None]),
            map(frames.extend, [chain(innermost.values(), callers)]),
            # Enabled within the step, or another thread could fork with the collector off.
            chain(starmap(gc.enable, compress([()], was_collecting)), [None]),
        )
        next(step)
    except BaseException:
        if any(was_collecting):
            gc.enable()
        raise
    return frames


def _others_are_busy() -> bool:
    if _FREE_THREADED:
        return any(cell[0] for thread, cell in _open_calls.copy().items() if thread != get_ident())
    return any(frame.f_code in _delaying_exit for frame in _frames_of_other_threads())


def _wait_for_daemon_threads() -> None:
    PROCESS.exiting_thread, PROCESS.running = get_ident(), None
    if _others_are_busy():
        with contextlib.ExitStack() as stack:
            for interrupter in _interrupters:
                stack.enter_context(interrupter())
            deadline = time.monotonic() + EXIT_WAIT_SECONDS
            while _others_are_busy() and time.monotonic() < deadline:
                time.sleep(0.001)


def _calls(function: Callable[[], object]) -> Iterator[Any]:
    return starmap(function, repeat(()))


class _Fork:
    """A fork that has begun. It is safe if it was found `quiet`, and was not `disturbed` since."""

    quiet = disturbed = False
    interrupt: BaseException | None = None
    """What a signal's handler raised before the fork, for the parent to raise after it."""

    def wait_until_quiet(self) -> None:
        """Looks each millisecond for a moment at which no thread is inside a library."""
        deadline, looks = time.monotonic() + FORK_WAIT_SECONDS, _BUSY_LOOKS
        pause = unpatched("allocate_lock")()  # gevent's `sleep` would let other greenlets run
        pause.acquire()
        while looks and time.monotonic() < deadline:
            self.disturbed = False
            is_busy = _others_are_busy()
            if is_busy or pool_threads.are_asleep():
                self.quiet = not (is_busy or self.disturbed)
                if self.quiet:
                    return
                looks -= 1
            pause.acquire(True, 0.001)


class _Forks:
    """What the forks that this process has been through, as parent or child, have left behind.

    Attributes:
        era: A token that each fork replaces, on both sides.
        busy: How many of the forks that led to this process caught another thread inside a library.
            That thread is gone from the child, and any lock that it held there is held for ever.
    """

    def __init__(self) -> None:
        self.era, self.busy, self._parent = object(), 0, 0
        self._under_way: dict[int, _Fork] = {}  # by the thread that is forking

    def any_since(self, era: object) -> bool:
        """Whether a fork has happened, or begun, since `era` was read."""
        return bool(self._under_way) or era is not self.era

    @uninterrupted
    def before(self) -> None:
        try:
            lazy.replace_stand_ins()  # a child would wait for ever on an import that was under way
            self._begin().wait_until_quiet()
        except BaseException as error:
            fork = self._begin()
            if not is_interrupt(error):
                raise
            fork.interrupt = error

    def _begin(self) -> _Fork:
        self._parent = os.getpid()
        fork = self._under_way[get_ident()] = _Fork()
        # Other threads go on until the fork itself, so from here on each call must report.
        PROCESS.running = PROCESS.running and self
        if caller := sys._getframe(1).f_back:  # noqa: SLF001
            FORK_CALLS.add((caller.f_code, caller.f_lasti))
        return fork

    def after_in_parent(self) -> None:
        self.era = object()
        fork = self._under_way.pop(get_ident(), None)
        if fork and fork.interrupt:
            HELD[:], fork.interrupt = [fork.interrupt], None

    def after_in_child(self) -> None:
        fork = self._under_way.get(get_ident(), _Fork())
        self.busy += fork.disturbed or not fork.quiet
        self.era, self._under_way = object(), {}
        for thread in _open_calls.keys() - {get_ident()}:
            del _open_calls[thread]
        PROCESS.__init__()  # type: ignore[misc]

    def note_caller(self) -> None:
        # A child drops what belonged to the other threads before it calls any hook.
        if os.getpid() != self._parent:
            PROCESS.__init__()  # type: ignore[misc]
            return
        if not self._under_way:
            PROCESS.running = PROCESS.running and PROCESS.identity
            if self._under_way:  # another thread has begun a fork meanwhile
                PROCESS.running = PROCESS.running and self
        for thread, fork in self._under_way.copy().items():
            if thread != get_ident():
                fork.disturbed = True


FORKS = _Forks()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=HELD.clear)  # which is the parent's to raise
    os.register_at_fork(
        before=FORKS.before, after_in_parent=shield(FORKS.after_in_parent, FORKS.after_in_parent)
    )
after_fork(FORKS.after_in_child)


class _AfterExitHandlers:
    """Waits for daemon threads after every other exit handler, which may still need them.

    CPython drops its handlers only once all have run, so a finalizer on one comes last.
    """

    exiting = False  # atexit also drops its handlers unrun, in a multiprocessing child

    def __call__(self) -> None:
        self.exiting = True
        if sys.implementation.name != "cpython":
            _wait_for_daemon_threads()

    def __del__(self) -> None:
        if self.exiting:
            _wait_for_daemon_threads()
            for action in _last_actions:
                action()


atexit.register(_AfterExitHandlers())
