"""Ownership of native objects: who releases them, when, and in what order.

A `Handle` releases its pointer when its last reference goes. Whatever needs the object holds the
handle: a public wrapper, a child object, a call in progress. `close()` only drops the wrapper's
reference, so no order of closes, on any thread, can free something that is still in use.
"""

from __future__ import annotations

import contextlib
import ctypes
import sys
from functools import partial
from operator import attrgetter
from typing import Any, Callable, Generic, NoReturn, TypeVar

from devmem._core.cpython import HAS_PYTHON_API, untrack
from devmem._core.interrupts import HELD, finalizer, is_interrupt, raise_held, uninterrupted
from devmem._core.process import PROCESS, Process, after_fork, delays_exit
from devmem.errors import ClosedError, DevmemError

_State = TypeVar("_State")
_Result = TypeVar("_Result")
_Self = TypeVar("_Self", bound="Closeable[Any]")

_IDLE = object()


class Handle(ctypes.c_void_p):
    """A pointer that calls `release(address)` once, when it is dropped, and before its `parents`.

    It starts out null. Let C fill it through `byref`, so that an interrupt cannot strike between
    the allocation and its ownership. A forked child releases only what `survives_fork`.

    Take weak references to its owner: one to a Handle still resolves while that is being released.
    """

    __slots__ = ("_owner", "_parents", "_release")

    def __init__(
        self, release: Callable[[int], object], *parents: object, survives_fork: bool = False
    ) -> None:
        self._release = release
        self._parents = parents
        self._owner = None if survives_fork else PROCESS.identity
        # The cycle collector finalizes garbage in no useful order. Hidden from it, a handle goes
        # by reference count alone: after every __del__ in the cycle, and before its parents.
        if HAS_PYTHON_API:
            untrack(self)
        else:  # PyPy's collector keeps that order anyway
            ctypes.c_void_p.__init__(self)

    @uninterrupted
    def disown(self) -> int:
        """Returns the address, which the caller must now release."""
        address, self.value = self.value, None
        return address or 0

    # The defaults outlive this module's globals, which are cleared as the interpreter exits.
    @finalizer
    @delays_exit
    def __del__(
        self, process: Process = PROCESS, exiting: Callable[[], bool] = sys.is_finalizing
    ) -> None:
        try:
            address = self.value
        except AttributeError:  # one from `handle_to_bytes` that an interrupt left unfilled
            return
        if address and (
            self._owner is process.running
            or (self._owner is None and process.running is process.identity)
            or process.may_release(self._owner)
        ):
            self.value = None
            try:
                self._release(address)
            except Exception:
                if not exiting():
                    raise
            except SystemExit:  # meant to end a daemon thread, which a finalizer cannot do
                if not process.is_left_behind():
                    raise

    def __reduce__(self) -> NoReturn:
        raise TypeError("a native handle cannot be copied or pickled")


def handle_to_bytes(nbytes: int, release: Callable[[int], object], **members: object) -> Any:
    """A class of ctypes arrays that release their `value` as a Handle does, in this process alone.

    An instance is the cheapest `base` for an ndarray. Only an ndarray may hold one: the cycle
    collector ignores those, so it is freed by reference count, as a Handle is.
    """
    members |= {
        "__slots__": ("value",),
        "__del__": Handle.__del__,
        "__reduce__": Handle.__reduce__,
        "_length_": nbytes,
        "_type_": ctypes.c_ubyte,
        "_owner": PROCESS.identity,
        "_release": staticmethod(release),
    }
    kind: Any = type(ctypes.Array)
    return kind("OwnedBytes", (ctypes.Array,), members)


class Finalizer(Handle):
    """Calls `action()` when it is dropped, by a Handle's rules. `disown()` calls it off."""

    __slots__ = ()

    def __init__(
        self, action: Callable[[], object], *parents: object, survives_fork: bool = False
    ) -> None:
        # Not super(): PyPy fails to create a ctypes subclass whose methods use it.
        Handle.__init__(self, partial(_act, action), *parents, survives_fork=survives_fork)
        self.value = 1


@uninterrupted
def _act(action: Callable[[], object], _: int) -> None:
    action()


_GUARDED: dict[object, object] = {}
"""What each Guard holds until its wait has ended, which no interrupt can then make it drop."""
after_fork(_GUARDED.clear)


class Guard(Finalizer):
    """A Finalizer that waits, by the rules of `after_waiting`, before it lets its `parents` go."""

    __slots__ = ()

    def __init__(self, wait: Callable[[], object], *parents: object) -> None:
        let_go = partial(_GUARDED.pop, wait, None)
        Finalizer.__init__(self, partial(after_waiting, wait, let_go), *parents)
        _GUARDED[wait] = parents


@uninterrupted
def after_waiting(wait: Callable[[], object], release: Callable[[], object]) -> None:
    """Calls `wait` and then `release`, even if the wait fails.

    A wait that an interrupt cuts short is made again. If a second does too, nothing is released,
    since a leak does less harm than memory that is reused too soon.
    """
    try:
        wait()
    except BaseException as error:
        if is_interrupt(error):
            with contextlib.suppress(DevmemError):
                wait()
        release()
        raise
    release()


class LentPointer(ctypes.c_void_p):
    """A native pointer for a raw call. It keeps its object alive, and never releases it."""

    __slots__ = ("_keep",)

    def __init__(self, address: int | None, keep: object) -> None:
        ctypes.c_void_p.__init__(self, address)
        self._keep = keep


class OverlapGuard:
    """Lets one call at a time through, and raises `refusal()` for a call that overlaps it.

    Deleting a key is atomic like taking a lock, but cheaper, and an interrupt cannot leave it held.
    """

    __slots__ = ("_idle", "_refusal")

    def __init__(self, refusal: Callable[[], Exception]) -> None:
        self._idle, self._refusal = {_IDLE: None}, refusal

    def call(self, function: Callable[[Any], _Result], argument: object) -> _Result:
        idle = self._idle
        try:
            del idle[_IDLE]
            result = function(argument)
            idle[_IDLE] = None
            return result
        except BaseException as error:
            if type(error) is KeyError and error.args and error.args[0] is _IDLE:
                raise self._refusal() from None
            idle[_IDLE] = None
            raise


class Closeable(Generic[_State]):
    """A public wrapper around a state object, which holds the handles and cannot be closed.

    Its methods take `_use()` into a local, which keeps the state alive for the call. Other modules
    call `state_of`.
    """

    __slots__ = ("__weakref__", "_state")

    _state: _State | None

    def close(self) -> None:
        """Lets go of the native object, which is released once nothing else uses it.

        Closing twice is harmless. Any other use afterwards raises ClosedError.
        """
        self._state = None
        if HELD:
            raise_held()

    @property
    def closed(self) -> bool:
        """Whether `close()` has been called."""
        return self._state is None

    def __enter__(self: _Self) -> _Self:
        self._use()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> str | tuple[Any, ...]:
        raise TypeError(f"this {type(self).__name__} cannot be pickled: make one in each process")

    def _use(self) -> _State:
        state = self._state
        if state is None:
            raise ClosedError(f"this {type(self).__name__} is closed")
        return state


class RuntimeObject(Closeable[_State]):
    """A wrapper whose native object depends on threads or a driver that a fork leaves behind."""

    __slots__ = ("_process",)

    def __init__(self, state: _State) -> None:
        self._state = state
        self._process = PROCESS.identity

    def _use(self) -> _State:
        state = self._state
        if state is None:
            return super()._use()
        if self._process is not PROCESS.running:
            PROCESS.end_thread_if_exiting()
            if self._process is not PROCESS.identity:
                self._inherit(state)
            PROCESS.check(self._process, f"this {type(self).__name__}")
            return super()._use()
        return state

    def _inherit(self, state: _State) -> None:
        """Called in a forked child. One that can work there sets `_process`, after any `_state`."""


def state_of(wrapper: Closeable[_State]) -> _State:
    """The state behind a public wrapper. Raises ClosedError or ForkError if it may not be used."""
    return wrapper._use()  # noqa: SLF001


peek_state: Callable[[Any], Any] = attrgetter("_state")
"""`state_of` for hot paths: it checks nothing, and gives None for a closed wrapper."""
