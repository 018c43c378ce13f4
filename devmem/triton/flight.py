"""A request from when Triton takes it until Triton has finished with it, and Triton's callbacks.

A callback never raises, never waits, and never drops what may run a user's code. A thread of
ours, the sweeper, does the dropping.
"""

from __future__ import annotations

import abc
import contextlib
import itertools
import queue
import threading
import time
from ctypes import c_int
from typing import Any

from devmem.errors import TritonError
from devmem.handle import HAS_PYTHON_API, Handle, keep_forever, python_api
from devmem.mr import SynchronousResource
from devmem.process import PROCESS, after_fork
from devmem.triton import outputs
from devmem.triton.api import LIBRARY
from devmem.triton.errors import InternalError
from devmem_raw import tritonserver as raw

_SWEEP_SECONDS = 0.005
_MOST_THREAD_STATES = 256
_tokens = itertools.count(1)
_FLIGHTS: dict[int, Flight] = {}


class Flight(abc.ABC):
    """`request` holds the inputs and the server, until both the release and the last response."""

    is_lost = False

    def __init__(self, request: Handle, resource: SynchronousResource | None, model: Any) -> None:
        self.request: Handle | None = request
        self.resource, self.model, self.token = resource, model, next(_tokens)
        self._awaited = [False, True]  # whichever callback pops the False is the second
        self._process = PROCESS.identity
        self._over: queue.SimpleQueue[None] = queue.SimpleQueue()

    @abc.abstractmethod
    def receive(self, native: int | None, final: bool, error: TritonError | None = None) -> bool:
        """Deletes `native` at once, since it pins its model, and passes on what it held.

        Returns whether more responses are wanted.
        """

    def take_off(self, server: Handle, allocator: Handle) -> None:
        api, request, token = LIBRARY.get(), self.request, self.token
        api.InferenceRequestSetReleaseCallback(request, _ON_RELEASE, token)
        api.InferenceRequestSetResponseCallback(request, allocator, token, _ON_RESPONSE, token)
        _SWEEPER.start()
        self.server = server.value
        outcome: list[int | None] = []
        try:
            _FLIGHTS[token] = self
            # In one step, so that even after an interrupt it is known whether Triton took it.
            outcome += map(api.infer, (server,), (request,), (None,))
        finally:
            if outcome != [None]:  # no callback will come
                self._land()
        if outcome[0]:
            raise api.error(outcome[0])

    def cancel(self) -> None:
        request = self.request
        if request is not None and self._process is PROCESS.identity:
            with contextlib.suppress(TritonError):  # it was never sent, or it is over
                LIBRARY.get().InferenceRequestCancel(request)

    def give_up(self, reason: str) -> None:
        """Ends the responses of a request that Triton may never finish, nor let go of."""
        self.is_lost = True
        self.cancel()
        self.receive(None, True, InternalError(reason))
        self.wake()

    def wait(self) -> None:
        """Until Triton has finished with the request, which is then dropped on this thread."""
        request = self.request
        self._over.get()
        if not self._awaited:
            self._land()
        del request

    def wake(self) -> None:
        self._over.put(None)

    def _heard(self) -> None:
        if not self._awaited.pop():
            _SWEEPER.queue.put(self._land)
            self.wake()

    def _land(self) -> None:
        self.request = None
        _FLIGHTS.pop(self.token, None)


def failure(error: BaseException) -> TritonError:
    """For a reader to raise, with no traceback to hold a callback's frames."""
    return (
        error.with_traceback(None) if isinstance(error, TritonError) else InternalError(str(error))
    )


def of_server(server: int | None) -> list[Flight]:
    return [it for it in _FLIGHTS.copy().values() if it.server == server]


def have_landed(flights: list[Flight], seconds: float) -> bool:
    """Waits that long for those that are not lost."""
    deadline = time.monotonic() + seconds
    for flight in flights:
        while flight.token in _FLIGHTS and not flight.is_lost:
            if time.monotonic() >= deadline:
                return False
            time.sleep(_SWEEP_SECONDS)
    return True


def place_of(block: Any) -> tuple[int, int]:
    """Triton's numbers for the memory and the device of a block or a resource."""
    memory_type = block.memory_type
    return memory_type.triton_code, block.device_id if memory_type.triton_name == "GPU" else 0


def new_allocator() -> Handle:
    no_start = raw.TRITONSERVER_ResponseAllocatorStartFn_t()
    return LIBRARY.get().new("ResponseAllocator", _ON_ALLOCATE, _ON_FREE, no_start)


class _Sweeper:
    def __init__(self) -> None:
        self.queue: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._lock = threading.RLock()
        self._thread: threading.Thread | None = None

    def start(self) -> None:
        if self._thread is None:
            with self._lock:
                if self._thread is None:
                    thread = threading.Thread(target=self._sweep, name="devmem.triton", daemon=True)
                    thread.start()
                    self._thread = thread

    def _sweep(self) -> None:
        while True:
            self.queue.get()()
            if self.queue.empty():
                time.sleep(_SWEEP_SECONDS)  # or it would wake, and want the GIL, for every request


_SWEEPER = _Sweeper()


class _Thread(threading.local):
    """ctypes makes and destroys a Python thread state around each callback, which is slow.

    No safe moment comes to free one that is kept, so it outlasts its thread: about 20 KiB.
    """

    is_kept = not HAS_PYTHON_API
    _count = itertools.count()

    def keep(self) -> None:
        self.is_kept = True
        if next(self._count) < _MOST_THREAD_STATES:
            python_api("PyGILState_Ensure", c_int)()


_THREAD = _Thread()


@after_fork
def _forget_the_parents_requests() -> None:
    _SWEEPER.__init__()  # type: ignore[misc]
    _FLIGHTS.clear()


def _on_allocate(*arguments: Any) -> int | None:
    _, _, nbytes, _, _, token, address, block_token, memory_type, device_id = arguments
    try:
        resource = _FLIGHTS[token].resource
        if resource is None:
            memory_type[0], device_id[0] = raw.TRITONSERVER_MEMORY_CPU, 0
        else:
            memory_type[0], device_id[0] = place_of(resource)
        address[0] = block_token[0] = None
        if nbytes:
            block, key = outputs.allocate(resource, nbytes), next(_tokens)
            outputs.BLOCKS[key] = block
            address[0], block_token[0] = block.address, key
    except BaseException as error:
        message = f"cannot allocate {nbytes} bytes for an output: {error!r}".encode(
            errors="replace"
        )
        failure: int = LIBRARY.get().ErrorNew(raw.TRITONSERVER_ERROR_INTERNAL, message)
        return failure
    return None


def _on_free(allocator: int, address: int, block_token: int, *rest: object) -> None:
    outputs.BLOCKS.pop(block_token, None)


def _on_release(request: int, flags: int, token: int) -> None:
    if flags & raw.TRITONSERVER_REQUEST_RELEASE_ALL and token in _FLIGHTS:
        _FLIGHTS[token]._heard()


def _on_response(native: int | None, flags: int, token: int) -> None:
    flight, final = _FLIGHTS[token], flags & raw.TRITONSERVER_RESPONSE_COMPLETE_FINAL != 0
    try:
        if not flight.receive(native, final) and not final:
            _SWEEPER.queue.put(flight.cancel)
    finally:
        if final:
            flight._heard()
    if not _THREAD.is_kept:
        _THREAD.keep()


_ON_ALLOCATE = keep_forever(raw.TRITONSERVER_ResponseAllocatorAllocFn_t(_on_allocate))
_ON_FREE = keep_forever(raw.TRITONSERVER_ResponseAllocatorReleaseFn_t(_on_free))
_ON_RELEASE = keep_forever(raw.TRITONSERVER_InferenceRequestReleaseFn_t(_on_release))
_ON_RESPONSE = keep_forever(raw.TRITONSERVER_InferenceResponseCompleteFn_t(_on_response))
