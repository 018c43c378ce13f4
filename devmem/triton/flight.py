"""A request from when Triton takes it until Triton has finished with it, and Triton's callbacks.

A callback never raises, never waits, and never drops what may run a user's code. A thread of
ours, the sweeper, does the dropping.
"""

from __future__ import annotations

import contextlib
import itertools
import queue
import threading
from typing import Any

from devmem import memory
from devmem.errors import TritonError
from devmem.handle import Handle, keep_forever
from devmem.mr import SynchronousResource
from devmem.process import PROCESS, after_fork
from devmem.triton import outputs
from devmem.triton.api import LIBRARY
from devmem.triton.errors import InternalError
from devmem.triton.inbox import Inbox
from devmem.triton.messages import InferenceResponse
from devmem_raw import tritonserver as raw

_tokens = itertools.count(1)
_FLIGHTS: dict[int, Flight] = {}


class Flight:
    """`request` holds the inputs and the server, until both the release and the last response."""

    def __init__(
        self,
        request: Handle,
        resource: SynchronousResource,
        inbox: Inbox,
        model: Any,
        request_id: Any,
    ) -> None:
        self.request: Handle | None = request
        self.resource, self.inbox, self.model, self.request_id = resource, inbox, model, request_id
        self.token = next(_tokens)
        self.landed = threading.Event()
        self._awaited = [False, True]  # whichever callback pops the False is the second
        self._process = PROCESS.identity

    def take_off(self, server: Handle, allocator: Handle) -> None:
        api, request, token = LIBRARY.get(), self.request, self.token
        api.InferenceRequestSetReleaseCallback(request, _ON_RELEASE, token)
        api.InferenceRequestSetResponseCallback(request, allocator, token, _ON_RESPONSE, token)
        _SWEEPER.start()
        self.server = server.value
        _FLIGHTS[token] = self
        try:
            api.ServerInferAsync(server, request, None)
        except TritonError:  # no callback will come
            self._land()
            raise

    def cancel(self) -> None:
        request = self.request
        if request is not None and self._process is PROCESS.identity:
            LIBRARY.get().InferenceRequestCancel(request)

    def _heard(self) -> None:
        if not self._awaited.pop():
            _SWEEPER.queue.put(self._land)

    def _land(self) -> None:
        _FLIGHTS.pop(self.token, None)
        self.request = None
        self.landed.set()


def of_server(server: int | None) -> list[Flight]:
    return [it for it in _FLIGHTS.copy().values() if it.server == server]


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
            with contextlib.suppress(TritonError):  # a cancel that came too late
                self.queue.get()()


_SWEEPER = _Sweeper()


@after_fork
def _forget_the_parents_requests() -> None:
    _SWEEPER.__init__()  # type: ignore[misc]
    _FLIGHTS.clear()


def _on_allocate(*arguments: Any) -> int | None:
    _, _, nbytes, _, _, token, address, block_token, memory_type, device_id = arguments
    try:
        resource = _FLIGHTS[token].resource
        memory_type[0], device_id[0] = resource.memory_type.triton_code, 0
        if resource.memory_type.triton_name == "GPU":
            device_id[0] = resource.device_id
        address[0] = block_token[0] = None
        if nbytes:
            block, key = memory.allocate(resource, nbytes), next(_tokens)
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
    api, flight = LIBRARY.get(), _FLIGHTS[token]
    final = bool(flags & raw.TRITONSERVER_RESPONSE_COMPLETE_FINAL)
    response = InferenceResponse(flight.model, flight.request_id, final=final)
    try:
        if native:
            outputs.read(api, native, flight.resource, response)
    except BaseException as error:
        response.error = InternalError(str(error))
    finally:
        if native:  # at once, since a response would pin its model
            api.InferenceResponseDelete(native)
    try:
        if not flight.inbox.put(response) and not final:
            _SWEEPER.queue.put(flight.cancel)
    finally:
        if final:
            flight._heard()


_ON_ALLOCATE = keep_forever(raw.TRITONSERVER_ResponseAllocatorAllocFn_t(_on_allocate))
_ON_FREE = keep_forever(raw.TRITONSERVER_ResponseAllocatorReleaseFn_t(_on_free))
_ON_RELEASE = keep_forever(raw.TRITONSERVER_InferenceRequestReleaseFn_t(_on_release))
_ON_RESPONSE = keep_forever(raw.TRITONSERVER_InferenceResponseCompleteFn_t(_on_response))
