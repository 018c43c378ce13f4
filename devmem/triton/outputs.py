"""The memory that Triton writes outputs into, and the reading of its responses.

All of this runs on Triton's threads.
"""

from __future__ import annotations

import ctypes
import math
import threading
from ctypes import POINTER, byref, c_bool, c_char_p, c_double, c_int, c_int64, c_uint32, c_void_p
from typing import Any

from devmem import memory, ranges, strings, tensor
from devmem.dtypes import DataType
from devmem.errors import RangeError
from devmem.mr import HostResource, SynchronousResource
from devmem.mr.allocation import Allocation, host_block
from devmem.triton.api import Api
from devmem.triton.errors import InternalError
from devmem.triton.messages import InferenceResponse
from devmem.triton.tensor import Tensor
from devmem_raw import tritonserver as raw

_SMALL = 4096
_DTYPES = {dtype.triton_code: dtype for dtype in DataType}
_SCALARS: dict[int, Any] = {
    raw.TRITONSERVER_PARAMETER_INT: c_int64,
    raw.TRITONSERVER_PARAMETER_BOOL: c_bool,
    raw.TRITONSERVER_PARAMETER_DOUBLE: c_double,
}

BLOCKS: dict[int, Allocation] = {}
"""Those that Triton holds, by the token that it has for each."""


class _Places(threading.local):
    """Out-parameters, made once for each thread."""

    def __init__(self) -> None:
        self.count, self.token = c_uint32(), c_void_p()
        self.what = c_char_p(), c_int(), POINTER(c_int64)(), ctypes.c_uint64()
        where = c_void_p(), ctypes.c_size_t(), c_int(), c_int64()
        self.arguments = tuple(map(byref, (*self.what, *where, self.token)))


_PLACES = _Places()


def allocate(resource: SynchronousResource | None, nbytes: int) -> Allocation:
    """With no resource chosen, a small block is quickest to get from Python."""
    if resource is None and nbytes <= _SMALL:
        return host_block(bytearray(nbytes))
    return memory.allocate(resource or HostResource(), nbytes)


def read(api: Api, native: int, resource: SynchronousResource | None) -> dict[str, Tensor]:
    """The outputs. Raises the response's error, if it has one."""
    error = api.InferenceResponseError(native)
    if error:  # a new object each time, whatever the header says
        raise api.error(error)
    places, results = _PLACES, {}
    api.InferenceResponseOutputCount(native, places.count)
    for index in range(places.count.value):
        api.InferenceResponseOutput(native, index, *places.arguments)
        c_name, code, lengths, rank = places.what
        name, shape, dtype = _text(c_name), tuple(lengths[: rank.value]), _DTYPES[code.value]
        block = BLOCKS.get(places.token.value or 0) or allocate(resource, 0)
        result = tensor.Tensor(block, 0, block.nbytes, shape, dtype, False)
        is_plainly_sound = (
            0 < block.nbytes == math.prod(shape) * dtype.itemsize
            and dtype is not DataType.BYTES
            and min(shape, default=0) >= 0
        )
        if not is_plainly_sound:
            _check(name, result)
        results[name] = Tensor._of(result)
    return results


def describe(api: Api, native: int, response: InferenceResponse) -> None:
    """Fills in the model's version and the parameters."""
    version = api.get(c_int64, api.InferenceResponseModel, native, c_char_p())
    response.model = response.model._at(version)
    for index in range(api.get(c_uint32, api.InferenceResponseParameterCount, native)):
        name, kind, value = c_char_p(), c_int(), c_void_p()
        api.InferenceResponseParameter(native, index, name, kind, value)
        if kind.value == raw.TRITONSERVER_PARAMETER_STRING:
            response.parameters[_text(name)] = ctypes.string_at(value).decode(errors="replace")
        elif kind.value in _SCALARS:
            response.parameters[_text(name)] = _SCALARS[kind.value].from_address(value.value).value


def _check(name: str, output: tensor.Tensor) -> None:
    _, _, nbytes, shape, dtype, _ = output
    try:
        needed = ranges.byte_size(ranges.shape_of(shape), dtype.bits)
        if needed != (len(strings.unframe(output)) if dtype is DataType.BYTES else nbytes):
            raise RangeError(f"{nbytes} bytes are not {dtype} of shape {shape}")
    except RangeError as error:
        hint = "" if nbytes else "; a Python backend built for numpy 1 does this on numpy 2"
        raise InternalError(f"the model's output {name!r} is unsound: {error}{hint}") from None


def _text(name: c_char_p) -> str:
    return (name.value or b"").decode(errors="replace")
