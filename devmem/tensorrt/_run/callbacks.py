"""What TensorRT calls while it enqueues: the debug listener, and the allocator of outputs."""

from __future__ import annotations

from collections.abc import Iterator
from ctypes import addressof
from functools import partial
from typing import Any, Callable, NamedTuple

from devmem import ranges
from devmem._core.blocks import contextmanager
from devmem._tensor import memory
from devmem._tensor.view import TensorView
from devmem.buffer import Buffer
from devmem.cuda import Stream
from devmem.dtypes import MemoryType
from devmem.mr import SynchronousResource
from devmem.tensorrt._abi.api import get_api
from devmem.tensorrt._abi.calls import NativeCall
from devmem.tensorrt._abi.objects import shape_of, text_of
from devmem.tensorrt._ports import Shape, dtype_of
from devmem.tensorrt.signature import TensorLocation


class Listener(NamedTuple):
    """A user's debug listener, and the resource for the copies that it is given."""

    function: Callable[[str, Buffer], object]
    resource: SynchronousResource


class EnqueueState(NamedTuple):
    """What the callbacks need during one `enqueueV3`."""

    call: NativeCall
    device: int
    listener: Callable[[], Listener | None]
    reserve: Callable[[str, int, int], int]
    """The address for an output, given its name, size and alignment."""
    shapes: dict[str, Shape]
    """Receives the shapes that depend on the data."""


# By the address of the C++ object that is called. Those refer to no Python objects, so a context
# can be collected even if its listener refers to it.
_IN_PROGRESS: dict[int, EnqueueState] = {}


class Callbacks:
    """One context's IDebugListener and IOutputAllocator, by address. They must outlive it."""

    def __init__(self) -> None:
        api, reallocate = get_api(), partial(_dispatch, _reallocate_output)
        self._objects = (
            api.implement("IDebugListener", processDebugTensor=_process_debug_tensor),
            api.implement(
                "IOutputAllocator",
                reallocateOutput=reallocate,
                reallocateOutputAsync=reallocate,
                notifyShape=partial(_dispatch, _notify_shape),
            ),
        )
        self.listener, self.allocator = map(addressof, self._objects)

    @contextmanager
    def serving(self, state: EnqueueState) -> Iterator[None]:
        """Directs the callbacks to `state` for a block. At other times they do nothing."""
        try:
            _IN_PROGRESS[self.listener] = _IN_PROGRESS[self.allocator] = state
            yield
        finally:
            _IN_PROGRESS.pop(self.listener, None)
            _IN_PROGRESS.pop(self.allocator, None)


def _dispatch(method: Callable[..., Any], this: int, *arguments: object) -> Any:
    """Calls `method` with the state of the run that the C++ object `this` is serving."""
    state = _IN_PROGRESS.get(this)
    return None if state is None else state.call.guard(method, state, *arguments)


def _process_debug_tensor(this: int, *arguments: object) -> bool:
    _dispatch(_deliver, this, *arguments)
    return True  # an exception is raised after the run, which need not be left half queued


def _reallocate_output(state: EnqueueState, name: bytes, old: int, size: int, *rest: int) -> int:
    return state.reserve(text_of(name), size, rest[0])  # the alignment, which a stream may follow


def _notify_shape(state: EnqueueState, name: bytes, dims: Any) -> None:
    state.shapes[text_of(name)] = shape_of(dims.contents, text_of(name))


def _deliver(
    state: EnqueueState,
    address: int | None,
    location: int,
    code: int,
    dims: Any,
    encoded: bytes | None,
    stream_address: int | None,
) -> None:
    """Copies a debug tensor out of TensorRT's memory, and passes the copy to the listener."""
    listener = state.listener()
    if listener is None or state.call.raised:
        return
    name = text_of(encoded)
    shape, dtype = ranges.shape_of(shape_of(dims.contents, name)), dtype_of(code, name)
    nbytes = ranges.bytes_for(shape, dtype.bits)
    kind = MemoryType.CPU if location == TensorLocation.HOST else MemoryType.GPU
    address = ranges.address_of_block(address or 0, nbytes)
    theirs = memory.borrow(address, nbytes, None, kind, state.device)
    # The stream may be TensorRT's own, so the copy is not allocated on it: it would be freed there.
    ours = memory.allocate(listener.resource, nbytes)
    stream = Stream.from_address(stream_address or 0, state.device)
    try:
        ours.copy_from(0, theirs, 0, nbytes, stream)
    finally:
        stream.synchronize()
    state.call.call_user(listener.function, name, Buffer.wrap(TensorView.whole(ours, shape, dtype)))
