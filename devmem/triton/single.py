"""The tuned path of `Model.run`, for numeric arrays and Buffers in host memory and no options."""

from __future__ import annotations

from ctypes import c_int64
from typing import Any

from devmem import arrays, dtypes
from devmem.buffer import Buffer
from devmem.dtypes import DataType, MemoryType
from devmem.errors import TritonError
from devmem.handle import Handle
from devmem.mr.ordering import UNFINISHED
from devmem.triton import flight, outputs
from devmem.triton.api import LIBRARY
from devmem.triton.errors import InvalidArgumentError
from devmem.triton.running import Running
from devmem.triton.tensor import Tensor
from devmem_raw import tritonserver as raw

_CPU = raw.TRITONSERVER_MEMORY_CPU
_NUMERIC = {it for it in DataType if it.triton_code and it is not DataType.BYTES}
_BY_NUMPY_DTYPE: dict[Any, DataType] = {}


class Single(flight.Flight):
    """`result` is the outputs so far or an error, and None once nobody wants it."""

    result: dict[str, Tensor] | TritonError | None

    def receive(self, native: int | None, final: bool, error: TritonError | None = None) -> bool:
        api, result = LIBRARY.get(), self.result
        try:
            if native and isinstance(result, dict):
                result = only(result, outputs.read(api, native, None), self.model)
        except BaseException as fault:
            error = flight.failure(fault)
        finally:
            if native:
                api.InferenceResponseDelete(native)
        if isinstance(self.result, dict):
            self.result = error or result
            if error and not final:
                self.wake()
        return isinstance(self.result, dict)


def only(earlier: dict[str, Tensor], later: dict[str, Tensor], model: Any) -> dict[str, Tensor]:
    if earlier and later:
        raise InvalidArgumentError(f"{model.name} gave several responses: iterate over infer()")
    return earlier or later


def run(running: Running, model: Any, inputs: Any) -> dict[str, Tensor] | None:
    """The outputs, or None if this request must take the plain path."""
    if UNFINISHED or type(inputs) is not dict:
        return None
    given = []
    for name, value in inputs.items():
        described = _describe(value)
        if described is None or type(name) is not str or not name.isprintable():
            return None
        given.append((name, described))

    api, allocator, server = running.api, running.allocator, running.use()
    request = Handle(api.InferenceRequestDelete, server, given)
    api.InferenceRequestNew(request, server, model._c_name, model._version)
    for name, (_, address, nbytes, shape, dtype) in given:
        c_name, rank = name.encode(), len(shape)
        lengths = (c_int64 * rank)(*shape)
        api.InferenceRequestAddInput(request, c_name, dtype.triton_code, lengths, rank)
        api.InferenceRequestAppendInputData(request, c_name, address, nbytes, _CPU, 0)

    single = Single(request, None, model)
    single.result = {}
    del request, given
    try:
        single.take_off(server, allocator)
        single.wait()
    except BaseException:
        single.cancel()
        raise
    finally:
        result, single.result = single.result, None
        del server, allocator  # which a traceback would keep from being deleted
    if isinstance(result, TritonError):
        raise type(result)(str(result), result.code)
    return result


def _describe(value: Any) -> tuple[object, int, int, tuple[int, ...], DataType] | None:
    """What keeps its memory alive, and its address, size, shape and dtype."""
    if isinstance(value, Buffer):
        tensor = value._state
        if tensor and tensor.dtype in _NUMERIC and tensor.allocation.memory_type is MemoryType.CPU:
            return tensor, tensor.address, tensor.nbytes, tensor.shape, tensor.dtype
    elif type(value) is arrays.array_type():
        if not _BY_NUMPY_DTYPE:
            own = filter(dtypes.is_numpys_own, _NUMERIC)
            _BY_NUMPY_DTYPE.update({it.numpy_dtype: it for it in own})
        dtype, flags = _BY_NUMPY_DTYPE.get(value.dtype), value.flags
        if dtype and flags.c_contiguous and flags.aligned:
            return value, arrays.address_of(value), value.nbytes, value.shape, dtype
    return None
