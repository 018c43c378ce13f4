"""Streams and events."""

from __future__ import annotations

from ctypes import c_float
from typing import Any, NamedTuple

from devmem import ranges
from devmem._core.handle import Handle, RuntimeObject, state_of
from devmem._core.interrupts import is_interrupt
from devmem._memory import ordering
from devmem._memory.resources import is_capturing, retain_stream
from devmem.cuda._queues import LEGACY, Queue, foreign_address, new_event
from devmem.cuda.runtime import LIBRARY, Cudart, get_runtime
from devmem.errors import CudaError, DataTypeError, RangeError
from devmem_raw import cudart as raw


class Stream(RuntimeObject[Queue]):
    """A queue of GPU work that runs in order, and does not wait for the default stream.

    Closing does not wait: work that is queued still finishes. Two Streams are equal if they are
    the same native stream.

    When a Buffer's method is given a stream:

    - A copy to or from GPU or managed memory is queued. A copy between host buffers waits for the
      stream, and is then made at once.
    - Later uses of those bytes wait for the copy, though two reads, or copies of separate ranges,
      do not wait for each other. This goes by address, so it holds for a second import of the same
      memory, or a bound pointer.
    - If another library shares the memory, the copy also comes after the default stream.
    - The stream must be on the GPU memory's device, or on either for a copy between devices. If a
      foreign stream names no device, CUDA is asked, which needs 12.8 in both the runtime and the
      driver. Otherwise it is taken to be on the memory's device, or the current one.
    - No thread watches streams, so a finished copy lets go of its memory during a later CUDA call,
      such as `synchronize()`.
    - A buffer that was allocated on a stream is freed on it. A default resource waits for that
      stream, which can stall the later call. A `MemoryPool` or an `mr.PoolResource` does not.

    Args:
        device_id: The GPU. By default, the current one.
        priority: CUDA's stream priority. Work with a lower number runs sooner.
    """

    __slots__ = ("_key",)

    def __init__(self, device_id: int | None = None, *, priority: int = 0) -> None:
        priority = ranges.bounded(priority, -ranges.MAX_INT, ranges.MAX_INT, "priority")
        runtime = get_runtime()
        device = runtime.device(device_id)
        create, destroy = runtime.cudaStreamCreateWithPriority, runtime.cudaStreamDestroy
        handle = runtime.new(create, destroy, device, raw.cudaStreamNonBlocking, priority)
        self._become(Queue(handle.value or 0, device, handle))

    @classmethod
    def default(cls, device_id: int | None = None) -> Stream:
        """Returns the legacy default stream of GPU `device_id`, by default the current one."""
        return cls.from_address(LEGACY, device_id)

    @classmethod
    def wrap(cls, stream: Any, device_id: int | None = None) -> Stream:
        """Returns a Stream that shares `stream`, of devmem, CuPy, torch or cuda.core.

        It keeps that stream alive. `device_id` is for one that does not know its own device, and
        is by default the current one. Raises DataTypeError for any other object.
        """
        return cls.__new__(cls)._become(queue_of(stream, device_id))  # noqa: SLF001

    @classmethod
    def from_address(
        cls, address: int, device_id: int | None = None, owner: object = None
    ) -> Stream:
        """Returns a Stream over a bare handle. Unchecked: the caller vouches that it stays valid.

        Args:
            address: The `cudaStream_t`, which devmem never destroys.
            device_id: The GPU that it is on. By default, the current one.
            owner: An object to keep alive for as long as the stream is used.
        """
        queue = Queue(ranges.address_of_block(address, 0), get_runtime().device(device_id), owner)
        return cls.__new__(cls)._become(queue)  # noqa: SLF001

    def _become(self, queue: Queue) -> Stream:
        super().__init__(queue)
        self._key = queue.key
        return self

    @property
    def device_id(self) -> int:
        """The number of the GPU that it runs on."""
        return self._key[1]

    @property
    def address(self) -> int:
        """The bare `cudaStream_t`, which keeps nothing alive."""
        return queue_of(self).address

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self.address

    def synchronize(self) -> None:  # needed: each call
        """Waits for all the work queued so far."""
        queue_of(self).synchronize()

    def query(self) -> bool:
        """Whether all the work queued so far is done."""
        queue = uncaptured_queue_of(self)
        return _poll("cudaStreamQuery", queue.runtime, queue.device, queue.address)

    def record(self, *, timing: bool = True) -> Event:
        """Returns an Event placed after the work queued so far.

        With `timing=False` it is cheaper, and cannot be used for `elapsed_time`.
        """
        return Event(self.device_id, timing=timing).record(self)

    def wait(self, other: Any) -> None:  # needed: each call
        """Makes later work on this stream wait for `other`. The host does not wait.

        `other` is an Event, or a stream, which stands for the work that is on it now.
        """
        queue = queue_of(self)
        event = other if isinstance(other, Event) else Stream.wrap(other).record(timing=False)
        with queue.runtime.on(queue.device):
            queue.runtime.cudaStreamWaitEvent(queue.address, state_of(event).handle, 0)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stream) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __repr__(self) -> str:
        return f"<Stream {self._key[0]:#x} on device {self.device_id}{', closed' * self.closed}>"


retain_stream.register(Stream, Stream.wrap)
is_capturing.register(Stream, lambda stream: queue_of(stream).is_capturing())


@is_capturing.register(object)
def _theirs_is_capturing(stream: Any) -> bool:
    try:
        is_cudas = LIBRARY.bound is not None and foreign_address(stream) is not None
        return is_cudas and queue_of(stream).is_capturing()
    except Exception as error:  # such as that its library has closed it, which must stop no free
        if is_interrupt(error):
            raise
        return False


def queue_of(stream: Any, default_device: int | None = None) -> Queue:
    """The Queue of any stream. `default_device` is for a foreign one that names no device."""
    if isinstance(stream, Stream):
        return state_of(stream).usable()
    return Queue.of(stream, default_device)


def uncaptured_queue_of(stream: Any, default_device: int | None = None) -> Queue:
    """`queue_of`, for work that has steps which would break a capture before `work` refused it."""
    queue = queue_of(stream, default_device)
    with queue.runtime.on(queue.device):
        queue.refuse_capture()
    return queue


class _EventState(NamedTuple):
    runtime: Cudart
    device: int
    handle: Handle


class Event(RuntimeObject[_EventState]):
    """A point in a stream's work, which can be waited for and timed.

    Args:
        device_id: The GPU whose streams it can be recorded on. By default, the current one.
        timing: Whether `elapsed_time` can use it. It is cheaper without.
    """

    __slots__ = ("_recorded", "_timing")

    def __init__(self, device_id: int | None = None, *, timing: bool = True) -> None:
        runtime = get_runtime()
        device = runtime.device(device_id)
        flags = 0 if timing else raw.cudaEventDisableTiming
        super().__init__(_EventState(runtime, device, new_event(runtime, device, flags)))
        self._timing, self._recorded = timing, False

    @property
    def device_id(self) -> int:
        """The number of the GPU that it belongs to."""
        return self._use().device

    def record(self, stream: Any = None) -> Event:
        """Places the event after the work that is on `stream` now, and returns the event.

        None is the default stream. Raises RangeError for a stream on another device.
        """
        runtime, device, handle = self._use()
        queue = Queue(LEGACY, device) if stream is None else queue_of(stream, device)
        if queue.device != device:
            raise RangeError(f"the event is on device {device}, and the stream on {queue.device}")
        with runtime.on(device):
            runtime.cudaEventRecord(handle, queue.address)
        self._recorded = True
        return self

    def query(self) -> bool:
        """Whether the work before the event is done."""
        return _poll("cudaEventQuery", *self._use())

    def synchronize(self) -> None:  # needed: each call
        """Waits for the work before the event."""
        _poll("cudaEventSynchronize", *self._use())

    def elapsed_time(self, end: Event) -> float:
        """Waits for this event and for `end`, and returns the milliseconds from one to the other.

        Raises CudaError unless both have timing, have been recorded, and are on one device.
        """
        if not isinstance(end, Event):
            raise DataTypeError(f"end must be an Event, not {type(end).__name__}")
        (runtime, device, first), (_, end_device, last) = self._use(), state_of(end)
        if device != end_device or not all(it._timing and it._recorded for it in (self, end)):  # noqa: SLF001
            raise CudaError(
                "both events must have timing=True, be on one device and have been recorded",
                raw.cudaErrorInvalidResourceHandle,
            )
        self.synchronize()
        end.synchronize()
        with runtime.on(device):
            return float(runtime.get(c_float, runtime.cudaEventElapsedTime, first, last))


def _poll(function: str, runtime: Cudart, device: int, handle: object) -> bool:
    """Queries or waits for a stream or event, and then releases what finished work was holding."""
    with runtime.on(device):
        done: bool = getattr(runtime, function)(handle)
    ordering.release_finished()
    return done
