"""The memory that Triton writes outputs into, and the reading of its responses.

All of this runs on Triton's threads.
"""

from __future__ import annotations

import ctypes
import math
import threading
from ctypes import POINTER, byref, c_char_p, c_int, c_int64, c_uint32, c_void_p
from typing import Any

from devmem import ranges
from devmem._memory.allocation import Allocation, host_block
from devmem._tensor import memory, strings
from devmem._tensor.view import TensorView
from devmem.dtypes import DataType, array_type
from devmem.errors import RangeError
from devmem.mr import HostResource, SynchronousResource
from devmem.triton._api import DTYPES, Api, text_of
from devmem.triton.errors import InternalError
from devmem.triton.tensor import Tensor, tensor_of

_SMALL = 4096

BLOCKS: dict[int, Allocation] = {}
"""The output blocks that Triton has not released yet, by the token that it has for each."""


class _OutParameters(threading.local):
    """What `InferenceResponseOutput` writes to, made once for each thread to save time."""

    def __init__(self) -> None:
        self.count, self.token = c_uint32(), c_void_p()
        self.what = c_char_p(), c_int(), POINTER(c_int64)(), ctypes.c_uint64()
        where = c_void_p(), ctypes.c_size_t(), c_int(), c_int64()
        self.arguments = tuple(map(byref, (*self.what, *where, self.token)))


_OUT = _OutParameters()


def place_of(block: Any) -> tuple[int, int]:
    """Triton's numbers for the memory and the device of a block or a resource."""
    memory_type = block.memory_type
    return memory_type.triton_code, block.device_id if memory_type.triton_name == "GPU" else 0


def allocate(resource: SynchronousResource | None, nbytes: int) -> Allocation:
    """A block for an output. With no `resource`, a small one is a bytearray, for speed.

    The rule of `_tensor.handover` needs no wait here. A new block has no work queued on it, and one
    that another library has had is reused only once its device has been idle.
    """
    if resource is None and nbytes <= _SMALL:
        return host_block(bytearray(nbytes))
    if resource is None and array_type():
        return memory.ArrayAllocation(nbytes)
    return memory.allocate(resource or HostResource(), nbytes)


def read(api: Api, native: int, resource: SynchronousResource | None) -> dict[str, Tensor]:
    """A native response's outputs, by name. Raises the response's error, if it has one."""
    error = api.InferenceResponseError(native)
    if error:  # a new object each time, whatever the header says
        raise api.take_error(error)
    out, results = _OUT, {}
    api.InferenceResponseOutputCount(native, out.count)
    for index in range(out.count.value):
        api.InferenceResponseOutput(native, index, *out.arguments)
        c_name, code, lengths, rank = out.what
        name, shape, dtype = text_of(c_name.value), tuple(lengths[: rank.value]), DTYPES[code.value]
        block = BLOCKS.get(out.token.value or 0) or allocate(resource, 0)
        result = TensorView(block, 0, block.nbytes, shape, dtype, False)
        passes_quick_check = (
            0 < block.nbytes == math.prod(shape) * dtype.itemsize
            and dtype is not DataType.BYTES
            and min(shape, default=0) >= 0
        )
        if not passes_quick_check:
            _check(name, result)
        results[name] = tensor_of(result)
    return results


def version(api: Api, native: int) -> int:
    """The version of the model that gave a native response."""
    return int(api.get(c_int64, api.InferenceResponseModel, native, c_char_p()))


def _check(name: str, output: TensorView) -> None:
    """Raises InternalError if the output's size contradicts its shape and dtype."""
    _, _, nbytes, shape, dtype, _ = output
    try:
        needed = ranges.bytes_for(ranges.shape_of(shape), dtype.bits)
        if needed != (len(strings.unframe(output)) if dtype is DataType.BYTES else nbytes):
            raise RangeError(f"{nbytes} bytes are not {dtype} of shape {shape}")
    except RangeError as error:
        hint = "" if nbytes else "; a Python backend built for numpy 1 does this on numpy 2"
        raise InternalError(f"the model's output {name!r} is unsound: {error}{hint}") from None
