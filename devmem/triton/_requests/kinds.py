"""The two kinds of request, which differ in what they do with the responses."""

from __future__ import annotations

import queue
import sys
from ctypes import c_void_p
from typing import Any

from devmem import ranges
from devmem._core import diagnose
from devmem._core.handle import Handle
from devmem._tensor import memory
from devmem.errors import AccessError, DevmemError, TritonError
from devmem.mr import SynchronousResource
from devmem.triton._api import LIBRARY, ModelId
from devmem.triton._requests.native import add_inputs, check_inputs, set_fields
from devmem.triton._responses import outputs
from devmem.triton._responses.inbox import Inbox
from devmem.triton._responses.pending import PendingRequest
from devmem.triton.errors import InvalidArgumentError, copy_of
from devmem.triton.memory import parse_device, refusing_a_bad_device
from devmem.triton.messages import InferenceRequest, InferenceResponse
from devmem.triton.tensor import Tensor


class BlockingRequest(PendingRequest):
    """For a caller that waits for one response, and so needs no queue or iterator.

    `result` has the outputs so far or an error, and is None once the caller has left.
    """

    def __init__(self, server: Handle, model: ModelId, inputs: Any) -> None:
        checked = check_inputs(LIBRARY.get(), server, model, inputs, quick=True)
        super().__init__(server, model, checked, None)
        self.result: dict[str, Tensor] | TritonError | None = {}

    def fill(self, native: c_void_p) -> None:
        add_inputs(self.api, native, self.inputs)

    def run(self) -> dict[str, Tensor]:
        """Submits the request, and returns its outputs once Triton has let go of the inputs."""
        held = self.inputs  # needed: see `wait`
        try:
            self.submit()
            self.wait()
        except BaseException:
            self.cancel()
            raise
        finally:
            result, self.result = self.result, None
            del held
        if isinstance(result, TritonError):
            raise copy_of(result)
        return result or {}

    def receive(self, native: int | None, final: bool, error: TritonError | None = None) -> bool:
        api, result = self.api, self.result
        try:
            if native:
                latest = outputs.read(api, native, None)
                if isinstance(result, dict):
                    result = sole(result, latest, self.model)
        except BaseException as fault:
            error = self.failure(fault)
        finally:
            if native:
                api.InferenceResponseDelete(native)
        if isinstance(self.result, dict):
            self.result = error or result
            if error and not final:
                self.wake()
        return isinstance(self.result, dict)


class StreamedRequest(PendingRequest):
    """Puts responses in `inboxes`: first the iterator's, then one for any `response_queue`.

    `at` gives the Model for a name and a version. `loop` is the asyncio loop that will read
    the responses, or None.
    """

    def __init__(
        self, server: Handle, model: ModelId, request: InferenceRequest, at: Any, loop: Any
    ) -> None:
        api, device, nbytes = LIBRARY.get(), request.output_memory_type, request.max_buffered_bytes
        resource = None if device is None else _resource(device)
        limit = ranges.bounded(nbytes, 0, ranges.MAX_BYTES, "max_buffered_bytes")
        queues = [sys.modules["asyncio"].Queue() if loop else queue.SimpleQueue()]
        if request.response_queue is not None:
            queues.append(_check_queue(request.response_queue, loop))
        checked = check_inputs(api, server, model, request.inputs, quick=False)
        super().__init__(server, model, checked, resource)
        self.inboxes = [Inbox(it, loop, limit) for it in queues]
        self._origin, self._at = (request.model, request.request_id), at
        self._fields = request

    def fill(self, native: c_void_p) -> None:
        fields = self._fields
        del self._fields  # which holds the user's own inputs
        add_inputs(self.api, native, self.inputs)
        set_fields(self.api, native, fields)

    def receive(self, native: int | None, final: bool, error: TritonError | None = None) -> bool:
        response = InferenceResponse(*self._origin, error=error, final=final)
        if native:
            try:
                response.model = self._at(self.model.name, outputs.version(self.api, native))
                response.parameters = outputs.parameters(self.api, native)
                response.outputs = outputs.read(self.api, native, self.resource)
            except BaseException as fault:
                response.error = self.failure(fault)
            finally:
                self.api.InferenceResponseDelete(native)
        return sum(inbox.put(response) for inbox in self.inboxes) > 0


def sole(earlier: dict[str, Tensor], later: dict[str, Tensor], model: ModelId) -> dict[str, Tensor]:
    """Whichever of two responses' outputs is not empty. Raises if neither is."""
    if earlier and later:
        raise InvalidArgumentError(f"{model} gave several responses: iterate over infer()")
    return earlier or later


def _resource(device: Any) -> SynchronousResource:
    try:
        with refusing_a_bad_device():
            resource = memory.resource_for(*parse_device(device))
            if resource.memory_type.triton_code is None:
                raise AccessError("Triton cannot write outputs into OPAQUE memory")
    except DevmemError as error:
        diagnose.about("output_memory_type", error)
        raise
    return resource


def _check_queue(given: Any, loop: Any) -> Any:
    is_async = loop is not None and isinstance(given, sys.modules["asyncio"].Queue)
    if isinstance(given, queue.SimpleQueue) or (is_async and given.maxsize <= 0):
        return given
    raise InvalidArgumentError(
        "response_queue must be a queue.SimpleQueue, or, with async_infer in a running loop, an "
        "unbounded asyncio.Queue"
    )
