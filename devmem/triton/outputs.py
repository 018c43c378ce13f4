"""The memory that Triton writes outputs into, and the reading of its responses.

All of this runs on Triton's threads.
"""

from __future__ import annotations

import ctypes
from ctypes import POINTER, byref, c_bool, c_char_p, c_double, c_int, c_int64, c_uint32, c_void_p
from typing import Any

from devmem import memory, ranges, strings, tensor
from devmem.dtypes import DataType
from devmem.errors import RangeError
from devmem.mr import SynchronousResource
from devmem.mr.allocation import Allocation
from devmem.triton.api import Api
from devmem.triton.errors import InternalError
from devmem.triton.messages import InferenceResponse
from devmem.triton.tensor import Tensor
from devmem_raw import tritonserver as raw

_DTYPES = {dtype.triton_code: dtype for dtype in DataType}
_SCALARS: dict[int, Any] = {
    raw.TRITONSERVER_PARAMETER_INT: c_int64,
    raw.TRITONSERVER_PARAMETER_BOOL: c_bool,
    raw.TRITONSERVER_PARAMETER_DOUBLE: c_double,
}

BLOCKS: dict[int, Allocation] = {}
"""Those that Triton holds, by the token that it has for each."""


def read(api: Api, native: int, resource: SynchronousResource, response: InferenceResponse) -> None:
    error = api.InferenceResponseError(native)
    if error:  # a new object each time, whatever the header says
        response.error = api.error(error)
        return
    version = api.get(c_int64, api.InferenceResponseModel, native, c_char_p())
    response.model = response.model._at(version)
    for index in range(api.get(c_uint32, api.InferenceResponseParameterCount, native)):
        name, kind, value = c_char_p(), c_int(), c_void_p()
        api.InferenceResponseParameter(native, index, name, kind, value)
        if kind.value == raw.TRITONSERVER_PARAMETER_STRING:
            response.parameters[_text(name)] = ctypes.string_at(value).decode(errors="replace")
        elif kind.value in _SCALARS:
            response.parameters[_text(name)] = _SCALARS[kind.value].from_address(value.value).value
    count = api.get(c_uint32, api.InferenceResponseOutputCount, native)
    response.outputs = dict(_output(api, native, index, resource) for index in range(count))


def _output(api: Api, native: int, index: int, resource: SynchronousResource) -> tuple[str, Tensor]:
    name, code, lengths, rank = c_char_p(), c_int(), POINTER(c_int64)(), ctypes.c_uint64()
    where = c_void_p(), ctypes.c_size_t(), c_int(), c_int64()
    token = c_void_p()
    api.InferenceResponseOutput(native, index, name, code, byref(lengths), rank, *where, token)
    block = BLOCKS.get(token.value or 0) or memory.allocate(resource, 0)
    try:
        shape, dtype = ranges.shape_of(lengths[: rank.value]), _DTYPES[code.value]
        result = tensor.Tensor.whole(block, shape, dtype)
        needed = ranges.byte_size(shape, dtype.bits)
        if dtype is DataType.BYTES:
            sound = len(strings.unframe(result)) == needed
        else:
            sound = block.nbytes == needed
        if not sound:
            raise RangeError(f"{block.nbytes} bytes are not {dtype} of shape {shape}")
    except RangeError as error:
        hint = "" if block.nbytes else "; a Python backend built for numpy 1 does this on numpy 2"
        raise InternalError(
            f"the model's output {_text(name)!r} is unsound: {error}{hint}"
        ) from None
    return _text(name), Tensor._of(result)


def _text(name: c_char_p) -> str:
    return (name.value or b"").decode(errors="replace")
