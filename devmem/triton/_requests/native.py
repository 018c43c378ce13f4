"""Checks what the user gave, and fills in the native request from it."""

from __future__ import annotations

import functools
from ctypes import c_int64, c_void_p
from typing import Any, NamedTuple

from devmem import ranges
from devmem._core import diagnose
from devmem._core.handle import Handle, peek_state
from devmem._memory.ordering import UNFINISHED
from devmem._tensor import arrays, handover, python, strings
from devmem._tensor.convert import as_tensor
from devmem._tensor.view import TensorView
from devmem.buffer import Buffer
from devmem.dtypes import DataType, MemoryType, is_numpys_own
from devmem.errors import AccessError, DevmemError
from devmem.triton._api import Api, ModelId, c_string, parameter
from devmem.triton._responses.outputs import place_of
from devmem.triton.errors import InvalidType, as_invalid_argument
from devmem.triton.messages import InferenceRequest
from devmem_raw import tritonserver as raw

_CPU = raw.TRITONSERVER_MEMORY_CPU, 0
_NUMERIC = {it for it in DataType if it.triton_code and it is not DataType.BYTES}
_MAX_UINT64 = 2**64 - 1


class Input(NamedTuple):
    """An input, as Triton is told of it. `keep` is the tensor or array that owns the bytes."""

    name: bytes
    dtype: DataType
    shape: tuple[int, ...]
    address: int
    nbytes: int
    place: tuple[int, int]
    keep: object


def check_inputs(api: Api, server: Handle, model: ModelId, inputs: Any, quick: bool) -> list[Input]:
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


def add_inputs(api: Api, native: c_void_p, inputs: list[Input]) -> None:
    """Points a native request at `inputs`, which must outlive Triton's use of it."""
    for name, dtype, shape, address, nbytes, place, _ in inputs:
        lengths = (c_int64 * len(shape))(*shape)
        api.InferenceRequestAddInput(native, name, dtype.triton_code, lengths, len(shape))
        api.InferenceRequestAppendInputData(native, name, address, nbytes, *place)


def set_fields(api: Api, native: c_void_p, request: InferenceRequest) -> None:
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
    elif type(value) is arrays.array_type():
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
