"""Checks an InferenceRequest, and builds the native one."""

from __future__ import annotations

import queue
import sys
from ctypes import c_int64
from typing import Any

from devmem import lists, memory, ranges, strings
from devmem.convert import as_tensor
from devmem.dtypes import DataType
from devmem.errors import AccessError, DataTypeError, DevmemError
from devmem.handle import Handle
from devmem.mr import SynchronousResource
from devmem.tensor import Tensor
from devmem.triton.api import Api, c_string, parameter
from devmem.triton.errors import InvalidArgumentError, InvalidType
from devmem.triton.flight import place_of
from devmem.triton.inbox import Inbox
from devmem.triton.iterators import Streamed
from devmem.triton.messages import InferenceRequest
from devmem.triton.tensor import parse_device

_MAX_UINT64 = 2**64 - 1


def build(api: Api, server: Handle, request: InferenceRequest, loop: Any) -> Streamed:
    model = request.model
    if not hasattr(request.inputs, "items"):
        raise InvalidType(f"inputs go in a dict by name, not a {type(request.inputs).__name__}")
    inputs = {name: _input(model, name, value) for name, value in request.inputs.items()}
    resource = None if request.output_memory_type is None else _resource(request.output_memory_type)
    limit = ranges.bounded(request.max_buffered_bytes, 0, ranges.MAX_BYTES, "max_buffered_bytes")
    inboxes = [Inbox(sys.modules["asyncio"].Queue() if loop else queue.SimpleQueue(), loop, limit)]
    if request.response_queue is not None:
        inboxes.append(Inbox(_check_queue(request.response_queue, loop), loop, limit))

    native = api.new(
        "InferenceRequest", server, model._c_name, model.version, keep=(server, inputs)
    )
    for name, tensor in inputs.items():
        c_name, rank = c_string(name, "an input's name"), len(tensor.shape)
        shape = (c_int64 * rank)(*tensor.shape)
        api.InferenceRequestAddInput(native, c_name, tensor.dtype.triton_code, shape, rank)
        where = tensor.address, tensor.nbytes, *place_of(tensor.allocation)
        api.InferenceRequestAppendInputData(native, c_name, *where)
    if isinstance(request.outputs, str):
        raise InvalidType("outputs must be a list of names, not a str")
    for name in request.outputs or ():
        api.InferenceRequestAddRequestedOutput(native, c_string(name, "an output's name"))
    _set_fields(api, native, request)
    flight = Streamed(native, resource, model)
    flight.inboxes, flight.request_id = inboxes, request.request_id
    return flight


def _resource(device: Any) -> SynchronousResource:
    try:
        resource = memory.resource_for(*parse_device(device))
    except DataTypeError as error:
        raise InvalidType(f"output_memory_type: {error}") from None
    if resource.memory_type.triton_code is None:
        raise AccessError("Triton cannot write outputs into OPAQUE memory")
    return resource


def _set_fields(api: Api, native: Handle, request: InferenceRequest) -> None:
    if request.request_id is not None:
        api.InferenceRequestSetId(native, c_string(request.request_id, "request_id"))
    correlation_id = request.correlation_id
    if isinstance(correlation_id, str):
        api.InferenceRequestSetCorrelationIdString(
            native, c_string(correlation_id, "correlation_id")
        )
        correlation_id = None
    for name, value, high, function in (
        ("correlation_id", correlation_id, _MAX_UINT64, "CorrelationId"),
        ("flags", request.flags, 2**32 - 1, "Flags"),
        ("priority", request.priority, _MAX_UINT64, "PriorityUInt64"),
        ("timeout", request.timeout, _MAX_UINT64, "TimeoutMicroseconds"),
    ):
        if value:
            getattr(api, f"InferenceRequestSet{function}")(
                native, ranges.bounded(value, 0, high, name)
            )
    for key, setting in request.parameters.items():
        kind, _, given = parameter(key, setting)
        name = f"InferenceRequestSet{kind}Parameter"
        getattr(api, name)(native, c_string(key, "a parameter's name"), given)


def _input(model: Any, name: str, value: Any) -> Tensor:
    try:
        is_python = isinstance(value, lists.TYPES)
        tensor = as_tensor(value, _declared_dtype(model, name) if is_python else None)
        if tensor.dtype.triton_code is None:
            raise InvalidType(f"Triton has no {tensor.dtype}")
        if tensor.allocation.memory_type.triton_code is None:
            raise AccessError("Triton cannot read OPAQUE memory")
        if tensor.dtype is DataType.BYTES:  # a backend may trust the lengths
            count = len(strings.unframe(tensor))
            tensor = tensor if tensor.holds_strings else tensor._replace(shape=(count,))
        tensor.allocation.settle(tensor.offset, tensor.nbytes, False)
    except DevmemError as error:
        error.args = (f"input {name!r}: {error}",)
        raise
    return tensor


def _declared_dtype(model: Any, name: str) -> DataType | None:
    declared = (it["datatype"] for it in model.metadata()["inputs"] if it["name"] == name)
    return next(map(DataType.of, declared), None)


def _check_queue(given: Any, loop: Any) -> Any:
    is_async = loop is not None and isinstance(given, sys.modules["asyncio"].Queue)
    if isinstance(given, queue.SimpleQueue) or (is_async and given.maxsize <= 0):
        return given
    raise InvalidArgumentError(
        "response_queue must be a queue.SimpleQueue, or with async_infer an unbounded asyncio.Queue"
    )
