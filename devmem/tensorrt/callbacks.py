"""What TensorRT calls while it enqueues: the debug listener, and the allocator of outputs."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from ctypes import addressof
from typing import Any, Callable, NamedTuple

from devmem import memory, ranges
from devmem.buffer import Buffer
from devmem.cuda import Stream
from devmem.dtypes import MemoryType
from devmem.mr import SynchronousResource
from devmem.tensor import Tensor
from devmem.tensorrt.api import Api
from devmem.tensorrt.calls import Call
from devmem.tensorrt.objects import shape_of, text_of
from devmem.tensorrt.signature import Shape, TensorLocation, dtype_of


class Listener(NamedTuple):
    function: Callable[[str, Buffer], object]
    resource: SynchronousResource


class Enqueue(NamedTuple):
    """The Python side of one `enqueueV3`."""

    call: Call
    device: int
    listener: Callable[[], Listener | None]
    reserve: Callable[[str, int, int], int]
    """The address for an output, given its name, size and alignment."""
    shapes: dict[str, Shape]


# By `this`. The native objects refer to no Python ones, so a listener may own its context.
_IN_PROGRESS: dict[int, Enqueue] = {}


class Callbacks:
    """One context's native objects, which must outlive it."""

    def __init__(self, api: Api) -> None:
        self._objects = (
            api.implement("IDebugListener", processDebugTensor=_process_debug_tensor),
            api.implement(
                "IOutputAllocator",
                reallocateOutput=_reallocate_output,
                reallocateOutputAsync=_reallocate_output,
                notifyShape=_notify_shape,
            ),
        )
        self.listener, self.allocator = map(addressof, self._objects)

    @contextlib.contextmanager
    def serving(self, enqueue: Enqueue) -> Iterator[None]:
        try:
            _IN_PROGRESS[self.listener] = _IN_PROGRESS[self.allocator] = enqueue
            yield
        finally:
            _IN_PROGRESS.pop(self.listener, None)
            _IN_PROGRESS.pop(self.allocator, None)


def _dispatch(this: int, method: Callable[..., Any], *arguments: object) -> Any:
    enqueue = _IN_PROGRESS.get(this)
    return None if enqueue is None else enqueue.call.guard(method, enqueue, *arguments)


def _process_debug_tensor(this: int, *arguments: object) -> bool:
    _dispatch(this, _deliver, *arguments)
    return True  # an exception is raised after the run, which need not be left half queued


def _reallocate_output(this: int, name: bytes, current: int, size: int, *rest: int) -> Any:
    return _dispatch(this, lambda enqueue: enqueue.reserve(text_of(name), size, rest[0]))


def _notify_shape(this: int, name: bytes, dims: Any) -> None:
    def note(enqueue: Enqueue) -> None:
        enqueue.shapes[text_of(name)] = shape_of(dims.contents, text_of(name))

    _dispatch(this, note)


def _deliver(
    enqueue: Enqueue,
    address: int | None,
    location: int,
    code: int,
    dims: Any,
    encoded: bytes | None,
    stream_address: int | None,
) -> None:
    listener = enqueue.listener()
    if listener is None or enqueue.call.has_raised:
        return
    name = text_of(encoded)
    shape, dtype = ranges.shape_of(shape_of(dims.contents, name)), dtype_of(code, name)
    nbytes = ranges.byte_size(shape, dtype.bits)
    kind = MemoryType.CPU if location == TensorLocation.HOST else MemoryType.GPU
    address = ranges.address_of_block(address or 0, nbytes)
    theirs = memory.borrow(address, nbytes, None, kind, enqueue.device)
    # The stream may be TensorRT's own, so the copy is not allocated on it: it would be freed there.
    ours = memory.allocate(listener.resource, nbytes)
    stream = Stream.from_address(stream_address or 0, enqueue.device)
    try:
        ours.copy_from(0, theirs, 0, nbytes, stream)
    finally:
        stream.synchronize()
    enqueue.call.call_user(listener.function, name, Buffer._of(Tensor.whole(ours, shape, dtype)))
