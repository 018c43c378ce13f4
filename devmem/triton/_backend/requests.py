"""A request while the backend holds it: reading its inputs, and answering it."""

from __future__ import annotations

import ctypes
import math
import weakref
from collections.abc import Collection
from ctypes import POINTER, byref, c_bool, c_char_p, c_int, c_int64, c_uint32, c_uint64, c_void_p
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Optional

from devmem._core import lazy
from devmem._core.locks import new_lock
from devmem._core.process import PROCESS
from devmem._memory.allocation import Allocation
from devmem._tensor import arrays, memory, strings
from devmem._tensor.view import TensorView
from devmem.dtypes import BYTES, DataType, MemoryType
from devmem.errors import TritonError
from devmem.triton._api import DTYPES, Api, text_of
from devmem.triton._backend.contract import Contract, Port
from devmem.triton.errors import InvalidArgumentError
from devmem.triton.messages import RequestContext, RequestFlag
from devmem_raw import tritonserver as raw

if TYPE_CHECKING:
    import numpy as np
else:
    np = lazy.module("numpy", globals())

_FINAL, _GPU = raw.TRITONSERVER_RESPONSE_COMPLETE_FINAL, raw.TRITONSERVER_MEMORY_GPU
_WORTH_KEEPING = range(2**18, 2**25 + 1)  # in bytes


Part = tuple[int, int, Optional[int]]
"""A piece of an input: its address, its size, and its GPU or None."""


class Input(NamedTuple):
    """An input, in Triton's memory."""

    dtype: DataType
    shape: tuple[int, ...]
    parts: list[Part]


class OutParameters:
    """What the library's functions write to. Each instance has one set, to save time."""

    def __init__(self) -> None:
        self.count, self.flag, self.pointer = c_uint32(), c_bool(), c_void_p()
        self.what = c_char_p(), c_int(), POINTER(c_int64)(), c_uint32()
        self.where = c_void_p(), c_uint64(), c_int(), c_int64()
        self.to_what, self.to_where = (tuple(map(byref, it)) for it in (self.what, self.where))


class Request:
    """A native request, which is the backend's until `end`. After that `native` is None.

    Attributes:
        inputs: Its inputs by name, with any that Triton adds for a sequence.
        outputs: The names of the outputs that it asks for.
        rows: How much of a batch it takes.
    """

    __slots__ = ("_api", "_lock", "_out", "inputs", "native", "outputs", "rows")

    def __init__(self, api: Api, native: int, out: OutParameters) -> None:
        self.native: int | None = native
        self._api, self._out = api, out
        self._lock: Any = None  # once other threads can reach it, through a context
        self.inputs: dict[str, Input] = {}
        self.outputs: Collection[str] = ()
        self.rows = 1

    def read(self, contract: Contract) -> None:
        """Fills in the attributes."""
        api, native, out = self._api, self.native, self._out
        api.RequestOutputCount(native, out.count)
        if out.count.value == len(contract.outputs):
            self.outputs = contract.outputs
        else:
            each = range(out.count.value)
            self.outputs = [api.string(api.RequestOutputName, native, it) for it in each]
        api.RequestInputCount(native, out.count)
        (name, code, lengths, rank), (address, nbytes, kind, device) = out.what, out.where
        for index in range(out.count.value):
            api.RequestInputByIndex(native, index, out.pointer)
            api.InputProperties(out.pointer, *out.to_what, None, out.count)
            given = Input(DTYPES[code.value], tuple(lengths[: rank.value]), [])
            for part in range(out.count.value):
                api.InputBuffer(out.pointer, part, *out.to_where)
                gpu = device.value if kind.value == _GPU else None
                given.parts.append((address.value or 0, nbytes.value, gpu))
            key, sizes = text_of(name.value), (part[1] for part in given.parts)
            if key in contract.initial_shapes and not _fills(sum(sizes), given.dtype, given.shape):
                # Triton says that each free axis of a new state has the length 1.
                given = given._replace(shape=contract.initial_shapes[key])
            self.inputs[key] = given
            if contract.is_batched:
                self.rows = given.shape[0]

    def is_cancelled(self) -> bool:
        self._api.RequestIsCancelled(self.native, self._out.flag)
        return self._out.flag.value

    def context(self) -> RequestContext:
        """What a function is told of this request. It is safe to keep, and on any thread."""
        api, native, lock = self._api, self.native, new_lock(is_brief=True)
        self._lock, process = lock, PROCESS.identity

        def is_over() -> bool:
            if process is not PROCESS.identity:  # where either lock may be held for ever
                PROCESS.check(process, "this request")
            with lock:  # or the request could be released meanwhile
                return not self.native or bool(api.get(c_bool, api.RequestIsCancelled, native))

        try:
            sequence = api.get(c_uint64, api.RequestCorrelationId, native)
        except TritonError:
            sequence = api.string(api.RequestCorrelationIdString, native)
        label = api.string(api.RequestId, native)
        return RequestContext(
            label or None,
            RequestFlag(api.get(c_uint32, api.RequestFlags, native)),
            sequence or None,
            api.read_parameters(api.RequestParameterCount, api.RequestParameter, native),
            is_over,
        )

    def new_response(self, results: dict[str, Any], contract: Contract, is_last: bool) -> int:
        """A native response with those of the checked `results` that were asked for.

        With the one that `is_last`, it also calls `keep_states`.
        """
        api, out = self._api, self._out
        api.ResponseNew(out.pointer, self.native)
        response = out.pointer.value or 0
        try:
            for name in self.outputs:
                if name in results:
                    new = partial(api.ResponseOutput, response, out.pointer)
                    self._write(new, api.OutputBuffer, contract.outputs[name], results[name])
            if is_last and contract.states:
                self.keep_states(results, contract)
        except BaseException:
            api.ResponseDelete(response)  # or its model could never unload
            raise
        return response

    def keep_states(self, results: dict[str, Any], contract: Contract) -> None:
        """Has Triton keep the states among `results` for the next request of this sequence."""
        api, state = self._api, self._out.pointer
        for name, port in contract.states.items():
            if name in results:
                new = partial(api.StateNew, state, self.native)
                self._write(new, api.StateBuffer, port, results[name])
                api.StateUpdate(state)

    def end(self, response: int | None = None, error: int | None = None) -> None:
        """Sends the last `response`, or a native `error`, or else only that there are no more."""
        api, pointer = self._api, self._out.pointer
        try:
            if response or error:
                if not response:
                    api.ResponseNew(pointer, self.native)
                api.ResponseSend(response or pointer, _FINAL, error)
            else:
                api.ResponseFactoryNew(pointer, self.native)
                api.ResponseFactorySendFlags(pointer, _FINAL)
                api.ResponseFactoryDelete(pointer)
        finally:
            native = self.native
            if self._lock is None:
                self.native = None
            else:
                with self._lock:
                    self.native = None
            api.RequestRelease(native, raw.TRITONSERVER_REQUEST_RELEASE_ALL)

    def _write(self, new: Any, allocate: Any, port: Port, array: Any) -> None:
        """Copies `array` into a tensor that `new` makes, and that `allocate` gives memory."""
        out, shape = self._out, array.shape
        if port.dtype is BYTES:
            array = strings.frame(array.ravel().tolist(), shape)
        lengths = (c_int64 * len(shape))(*shape)
        new(port.name.encode(), port.dtype.triton_code, lengths, len(shape))
        address, _, kind, device = out.where
        kind.value, device.value, nbytes = raw.TRITONSERVER_MEMORY_CPU, 0, array.nbytes
        allocate(out.pointer, address, nbytes, kind, device)
        if nbytes:
            start = array.address if port.dtype is BYTES else arrays.address_of(array)
            if kind.value == _GPU:
                target = _on_gpu(address.value or 0, nbytes, device.value)
                target.copy_from(0, Allocation(start, nbytes, array), 0, nbytes, None)
            else:
                ctypes.memmove(address, start, nbytes)


class Spares:
    """Reuses the memory of each large input, once nothing refers to its last array.

    Freed along with an output's, it would go back to the system, and each call would fault it in.
    """

    def __init__(self) -> None:
        self._blocks: dict[str, tuple[memoryview, weakref.ref[Any]]] = {}

    def take(self, name: str, nbytes: int) -> Any:
        """An uninitialised array of bytes. Each view of it keeps it alive, and so in use."""
        block, user = self._blocks.get(name, (None, None))
        if block is None or user is None or user() is not None or len(block) != nbytes:
            block = np.empty(nbytes, np.uint8).data
        array = np.frombuffer(block, np.uint8)
        self._blocks[name] = block, weakref.ref(array)
        return array


def gather(name: str, batch: list[Request], spares: Spares) -> Any:
    """A new array with the input `name` of each request, one after another along the first axis.

    It is a copy, since Triton's memory goes when a request is released. Strings are bytes objects.
    """
    dtype, shape, parts = batch[0].inputs[name]
    if len(batch) > 1:
        shape = (sum(it.rows for it in batch), *shape[1:])
        parts = [part for it in batch for part in it.inputs[name].parts]
    total = sum([part[1] for part in parts])
    if not _fills(total, dtype, shape):  # which an older library does not check
        raise InvalidArgumentError(f"input {name!r}: {total} bytes are not {dtype} {list(shape)}")
    if dtype is BYTES:
        array = np.empty(total, np.uint8)
    elif total in _WORTH_KEEPING:
        array = spares.take(name, total).view(dtype.numpy_dtype).reshape(shape)
    else:
        array = np.empty(shape, dtype.numpy_dtype)
    start = at = arrays.address_of(array)
    for address, nbytes, gpu in parts:
        if gpu is None:
            ctypes.memmove(at, address, nbytes)
        else:
            Allocation(at, nbytes, array).copy_from(
                0, _on_gpu(address, nbytes, gpu), 0, nbytes, None
            )
        at += nbytes
    if dtype is BYTES:
        items = strings.unframe(TensorView.whole(Allocation(start, total, array), shape, BYTES))
        return np.array(items, object).reshape(shape)
    return array


def _fills(total: int, dtype: DataType, shape: tuple[int, ...]) -> bool:
    """Whether `total` bytes can be such a tensor. A string takes four bytes or more."""
    count = math.prod(shape)
    return total >= 4 * count if dtype is BYTES else total == count * dtype.itemsize


def _on_gpu(address: int, nbytes: int, device: int) -> Allocation:
    return memory.borrow(address, nbytes, None, MemoryType.GPU, device)
