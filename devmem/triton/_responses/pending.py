"""A request while Triton holds it, and the callbacks that Triton makes about it.

Callbacks run on Triton's threads. They never raise, never wait, and never drop an object whose
finalizer could run a user's code: the cleanup thread drops those.
"""

from __future__ import annotations

import abc
import contextlib
import functools
import itertools
import queue
import re
from collections.abc import Iterator
from ctypes import c_void_p
from typing import Any

from devmem._core import callbacks
from devmem._core.handle import Handle
from devmem._core.locks import new_lock
from devmem._core.process import PROCESS, after_fork, delays_exit
from devmem.errors import TritonError
from devmem.mr import SynchronousResource
from devmem.triton._api import LIBRARY, ModelId
from devmem.triton._responses import outputs
from devmem.triton._responses.threads import CLEANUP, POLL_SECONDS, THREAD_STATE, wait_until
from devmem.triton.errors import InternalError
from devmem_raw import tritonserver as raw

_tokens = itertools.count(1)
PENDING: dict[int, PendingRequest] = {}
"""The requests that Triton holds, by the token that it passes to each callback."""
after_fork(PENDING.clear)

FAILED_STUBS: dict[int | None, set[str]] = {}
"""By a server's address, the instances and shared-memory regions that the Python backend has named
in failing a whole batch. It may then keep a reference to their model, which never unloads."""
_STUB_FAILURE = re.compile(
    r"Failed to (?:process the request\(s\) for model|increase the shared memory pool)"
    r"[\w ]* '(.*?)'"
)


class PendingRequest(abc.ABC):
    """A native request, from its submission until Triton has finished with it.

    Triton has finished once it has both released the request and sent the final response, in either
    order. Until then this keeps `inputs` and the server alive. Outputs are allocated from
    `resource`, or in host memory if that is None.

    A native request keeps its model from unloading, so no Handle owns it: an interrupt can cut a
    finalizer short, and a traceback can put one off. The cleanup thread, which gets no interrupts,
    deletes each that its caller has not.
    """

    is_abandoned = False

    def __init__(
        self,
        server: Handle,
        model: ModelId,
        inputs: list[Any],
        resource: SynchronousResource | None,
    ) -> None:
        self.inputs = inputs
        self._server: Handle | None = server
        self._native: c_void_p | None = None  # set only while it may be cancelled
        self._deletion: Iterator[object] = iter(())
        self._lock = new_lock()  # so that it is never deleted during a cancel
        self.server, self.model, self.resource = server.value, model, resource
        self.api, self.token = LIBRARY.get(), next(_tokens)
        self._awaited = [False, True]  # popped atomically: the later callback gets False
        self._process = PROCESS.identity
        self._wakeups: queue.SimpleQueue[None] = queue.SimpleQueue()

    @abc.abstractmethod
    def fill(self, native: c_void_p) -> None:
        """Gives a new native request its inputs and settings."""

    @abc.abstractmethod
    def receive(self, native: int | None, final: bool, error: TritonError | None = None) -> bool:
        """Passes on a native response or an error, and returns whether more are wanted.

        It must delete `native` at once, because a response keeps its model from unloading.
        """

    def submit(self) -> None:
        """Hands the request to Triton, and raises if Triton refuses it."""
        api, native, token = self.api, c_void_p(), self.token
        # Advancing this deletes the request once, in one step. The library ignores a null one.
        self._deletion = map(api.InferenceRequestDelete, (native,))
        outcome: list[int | None] = []
        try:
            PENDING[token] = self
            api.InferenceRequestNew(native, self.server, *self.model)
            self.fill(native)
            api.InferenceRequestSetReleaseCallback(native, _ON_RELEASE, token)
            api.InferenceRequestSetResponseCallback(
                native, _allocator(), token, _ON_RESPONSE, token
            )
            self._native = native
            # In one step, so that even after an interrupt it is known whether Triton took it.
            outcome += map(api.infer, (self.server,), (native,), (None,))
        finally:
            if outcome != [None]:  # no callback will come
                CLEANUP.queue.put(self._forget)  # in case the next line is interrupted
                self._forget()
        if outcome[0]:
            raise api.take_error(outcome[0])

    def cancel(self) -> None:
        """Asks Triton to stop working on the request. It still sends a final response."""
        if self._process is PROCESS.identity:
            with self._lock, contextlib.suppress(TritonError):  # it has not been sent yet
                if self._native is not None:
                    self.api.InferenceRequestCancel(self._native)

    def failure(self, error: BaseException) -> TritonError:
        """`error` for a reader to raise, without the traceback that holds a callback's frames."""
        if not isinstance(error, TritonError):
            return InternalError(str(error))
        if names := _STUB_FAILURE.findall(str(error)):
            FAILED_STUBS.setdefault(self.server, set()).update(names)
        return error.with_traceback(None)

    def abandon(self, reason: str) -> None:
        """Ends the responses with an error, for a request that Triton may never finish."""
        self.is_abandoned = True
        self.cancel()
        self.receive(None, True, InternalError(reason))
        self.wake()

    def wait(self) -> None:  # needed: each call
        """Blocks until `wake`, and lets go of `inputs` if Triton has finished.

        To know when the inputs are released, hold `inputs` from before `submit` until after this.
        Otherwise the cleanup thread may get there first, and still be releasing them.
        """
        self._wakeups.get()
        if not self._awaited:
            self._forget()

    def wake(self) -> None:
        """Makes `wait` return: Triton has finished, or the request has failed early."""
        self._wakeups.put(None)

    def on_complete(self) -> None:
        """Called twice: when Triton releases the request, and after the final response."""
        if not self._awaited.pop():  # needed: only the second call ends it
            CLEANUP.queue.put(self._forget)
            self.wake()

    @delays_exit
    def _forget(self) -> None:
        """Deletes the native request and lets go of what it needed. Any thread may repeat this."""
        with self._lock:
            self._native = None
            if PROCESS.running or not PROCESS.is_left_behind():
                next(self._deletion, None)
        self.inputs, self._server = [], None
        PENDING.pop(self.token, None)


def of_server(server: Handle | None) -> list[PendingRequest]:
    """The pending requests of a native server, or none for None."""
    return [it for it in PENDING.copy().values() if server and it.server == server.value]


def wait_for_all(requests: list[PendingRequest], seconds: float) -> bool:
    """Whether all of `requests` finish, or are abandoned, within that time."""

    def are_done() -> bool:
        return all(it.token not in PENDING or it.is_abandoned for it in requests)

    return wait_until(are_done, POLL_SECONDS, seconds)


@functools.cache
def _allocator() -> int:
    """The process's one response allocator. It only holds the callbacks, and is never deleted."""
    no_start = raw.TRITONSERVER_ResponseAllocatorStartFn_t()
    return LIBRARY.get().new("ResponseAllocator", _ON_ALLOCATE, _ON_FREE, no_start).disown()


def _on_allocate(*arguments: Any) -> int | None:
    _, _, nbytes, _, _, token, address, block_token, memory_type, device_id = arguments
    try:
        resource = PENDING[token].resource
        if resource is None:
            memory_type[0], device_id[0] = raw.TRITONSERVER_MEMORY_CPU, 0
        else:
            memory_type[0], device_id[0] = outputs.place_of(resource)
        address[0] = block_token[0] = None
        if nbytes:
            block, key = outputs.allocate(resource, nbytes), next(_tokens)
            outputs.BLOCKS[key] = block
            address[0], block_token[0] = block.address, key
    except BaseException as error:
        message = f"cannot allocate {nbytes} bytes for an output: {error!r}"
        return int(LIBRARY.get().ErrorNew(InternalError.code, message.encode(errors="replace")))
    return None


def _on_free(allocator: int, address: int, block_token: int, *rest: object) -> None:
    outputs.BLOCKS.pop(block_token, None)


def _on_release(request: int, flags: int, token: int) -> None:
    if flags & raw.TRITONSERVER_REQUEST_RELEASE_ALL and token in PENDING:
        PENDING[token].on_complete()


def _on_response(native: int | None, flags: int, token: int) -> None:
    pending, final = PENDING[token], flags & raw.TRITONSERVER_RESPONSE_COMPLETE_FINAL != 0
    try:
        if not pending.receive(native, final) and not final:
            CLEANUP.queue.put(pending.cancel)
    finally:
        if final:
            pending.on_complete()
    if not THREAD_STATE.is_kept:
        THREAD_STATE.keep()


_ON_ALLOCATE = callbacks.make(raw.TRITONSERVER_ResponseAllocatorAllocFn_t, _on_allocate)
_ON_FREE = callbacks.make(raw.TRITONSERVER_ResponseAllocatorReleaseFn_t, _on_free)
_ON_RELEASE = callbacks.make(raw.TRITONSERVER_InferenceRequestReleaseFn_t, _on_release)
_ON_RESPONSE = callbacks.make(raw.TRITONSERVER_InferenceResponseCompleteFn_t, _on_response)
