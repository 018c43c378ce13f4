"""The two kinds of request, and how each fills in a native one from what the user gave."""

from __future__ import annotations

import functools
import queue
import sys
from ctypes import c_int64, c_void_p
from typing import Any, NamedTuple

from devmem import ranges
from devmem._core import diagnose
from devmem._core.handle import Handle, peek_state
from devmem._memory import UNFINISHED
from devmem._tensor import arrays, handover, memory, python, strings
from devmem._tensor.convert import as_tensor
from devmem._tensor.view import TensorView
from devmem.buffer import Buffer
from devmem.dtypes import DataType, MemoryType, array_type, is_numpys_own
from devmem.errors import AccessError, DevmemError, TritonError
from devmem.mr import SynchronousResource
from devmem.triton._api import LIBRARY, Api, ModelId, c_string, parameter
from devmem.triton._responses import outputs
from devmem.triton._responses.inbox import Inbox
from devmem.triton._responses.outputs import place_of
from devmem.triton._responses.pending import PendingRequest
from devmem.triton.errors import InvalidArgumentError, InvalidType, as_invalid_argument, copy_of
from devmem.triton.memory import parse_device, refusing_a_bad_device
from devmem.triton.messages import InferenceRequest, InferenceResponse
from devmem.triton.tensor import Tensor
from devmem_raw import tritonserver as raw

_CPU = raw.TRITONSERVER_MEMORY_CPU, 0
_NUMERIC = {it for it in DataType if it.triton_code and it is not DataType.BYTES}
_MAX_UINT64 = 2**64 - 1


class BlockingRequest(PendingRequest):
    """For a caller that waits for one response, and so needs no queue or iterator.

    `result` has the outputs so far or an error, and is None once the caller has left.
    """

    def __init__(self, server: Handle, model: ModelId, inputs: Any) -> None:
        checked = _check_inputs(LIBRARY.get(), server, model, inputs, quick=True)
        super().__init__(server, model, checked, None)
        self.result: dict[str, Tensor] | TritonError | None = {}

    def fill(self, native: c_void_p) -> None:
        _add_inputs(self.api, native, self.inputs)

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
        checked = _check_inputs(api, server, model, request.inputs, quick=False)
        super().__init__(server, model, checked, resource)
        self.inboxes = [Inbox(it, loop, limit) for it in queues]
        self._origin, self._at = (request.model, request.request_id), at
        self._fields = request

    def fill(self, native: c_void_p) -> None:
        fields = self._fields
        del self._fields  # which holds the user's own inputs
        _add_inputs(self.api, native, self.inputs)
        _set_fields(self.api, native, fields)

    def receive(self, native: int | None, final: bool, error: TritonError | None = None) -> bool:
        response = InferenceResponse(*self._origin, error=error, final=final)
        if native:
            try:
                response.model = self._at(self.model.name, outputs.version(self.api, native))
                count, read = (
                    self.api.InferenceResponseParameterCount,
                    self.api.InferenceResponseParameter,
                )
                response.parameters = self.api.read_parameters(count, read, native)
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


class Input(NamedTuple):
    """An input, as Triton is told of it. `keep` is the tensor or array that owns the bytes."""

    name: bytes
    dtype: DataType
    shape: tuple[int, ...]
    address: int
    nbytes: int
    place: tuple[int, int]
    keep: object


def _check_inputs(
    api: Api, server: Handle, model: ModelId, inputs: Any, quick: bool
) -> list[Input]:
    """The user's `inputs`, ready for Triton to read.

    With `quick`, numeric arrays and Buffers in host memory skip the general conversion. That saves
    a small request about a tenth of its time, but does not tell Triton if an array is pinned.
    """
    if not hasattr(inputs, "items"):
        raise InvalidType(f"inputs go in a dict by name, not a {type(inputs).__name__}")
    checked: list[Input] = []
    for name, value in inputs.items():
        ready = _plain_input(value) if quick and not UNFINISHED else None
        if ready is None:
            tensor = _input(api, server, model, name, value)
            ready = tensor, tensor.dtype, tensor.address, place_of(tensor.allocation)
        owner, dtype, address, place = ready
        encoded = c_string(name, "an input's name")
        # needed: Triton reads the owner's bytes later
        described = Input(encoded, dtype, owner.shape, address, owner.nbytes, place, owner)
        checked.append(described)
    return checked


def _add_inputs(api: Api, native: c_void_p, inputs: list[Input]) -> None:
    """Points a native request at `inputs`, which must outlive Triton's use of it."""
    for name, dtype, shape, address, nbytes, place, _ in inputs:
        lengths = (c_int64 * len(shape))(*shape)
        api.InferenceRequestAddInput(native, name, dtype.triton_code, lengths, len(shape))
        api.InferenceRequestAppendInputData(native, name, address, nbytes, *place)


def _set_fields(api: Api, native: c_void_p, request: InferenceRequest) -> None:
    """Gives a native request the wanted outputs, IDs, scheduling and parameters of `request`."""
    if isinstance(request.outputs, str):
        raise InvalidType("outputs must be a list of names, not a str")
    for name in request.outputs or ():
        api.InferenceRequestAddRequestedOutput(native, c_string(name, "an output's name"))
    if request.request_id is not None:
        api.InferenceRequestSetId(native, c_string(request.request_id, "request_id"))
    correlation_id = request.correlation_id
    if isinstance(correlation_id, str):
        text = c_string(correlation_id, "correlation_id")
        api.InferenceRequestSetCorrelationIdString(native, text)
        correlation_id = None
    for name, value, high, function in (
        ("correlation_id", correlation_id, _MAX_UINT64, "CorrelationId"),
        ("flags", request.flags, 2**32 - 1, "Flags"),
        ("priority", request.priority, _MAX_UINT64, "PriorityUInt64"),
        ("timeout", request.timeout, _MAX_UINT64, "TimeoutMicroseconds"),
    ):
        if value:
            number = ranges.bounded(value, 0, high, name)
            getattr(api, f"InferenceRequestSet{function}")(native, number)
    for key, setting in request.parameters.items():
        kind, _, given = parameter(key, setting)
        name = f"InferenceRequestSet{kind}Parameter"
        getattr(api, name)(native, c_string(key, "a parameter's name"), given)


def _plain_input(value: Any) -> tuple[Any, DataType, int, tuple[int, int]] | None:
    """For numbers that are ready in host memory: their owner, dtype, address and place."""
    if isinstance(value, Buffer):
        tensor = peek_state(value)
        if tensor and tensor.dtype in _NUMERIC and tensor.allocation.memory_type is MemoryType.CPU:
            return tensor, tensor.dtype, tensor.address, _CPU
    elif type(value) is array_type():
        dtype, flags = _by_numpy_dtype().get(value.dtype), value.flags
        if dtype and flags.c_contiguous and flags.aligned:
            return value, dtype, arrays.address_of(value), _CPU
    return None


@functools.cache
def _by_numpy_dtype() -> dict[Any, DataType]:
    return {it.numpy_dtype: it for it in _NUMERIC if is_numpys_own(it)}


def _input(api: Api, server: Handle, model: ModelId, name: str, value: Any) -> TensorView:
    """`value` as a tensor that Triton can read. A list takes the dtype that the model declares."""
    dtype = None
    if isinstance(value, python.TYPES):
        inputs = api.json(api.ServerModelMetadata, server, *model)["inputs"]
        dtype = next((DataType.of(it["datatype"]) for it in inputs if it["name"] == name), None)
    try:
        tensor = as_tensor(value, dtype)
        if tensor.dtype.triton_code is None:
            raise InvalidType(f"Triton has no {tensor.dtype}")
        if tensor.allocation.memory_type.triton_code is None:
            raise AccessError("Triton cannot read OPAQUE memory")
        handover.wait_until_ready([tensor])
        if tensor.dtype is DataType.BYTES:  # a backend may trust the lengths
            count = len(strings.unframe(tensor))
            tensor = tensor if tensor.holds_strings else tensor._replace(shape=(count,))
    except DevmemError as error:
        diagnose.about(f"input {name!r}", error)
        with as_invalid_argument():
            raise
    return tensor
