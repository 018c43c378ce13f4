"""Streams and events."""

from __future__ import annotations

from ctypes import c_float
from typing import Any, NamedTuple

from devmem import ranges
from devmem.cuda.queues import LEGACY, Queue, new_event
from devmem.cuda.runtime import Runtime, get_runtime
from devmem.errors import CudaError, DataTypeError, RangeError
from devmem.handle import Handle, RuntimeObject
from devmem.mr import ordering
from devmem_raw import cudart as raw


class Stream(RuntimeObject[Queue]):
    """A queue of GPU work, which does not wait for the default stream.

    A lower `priority` runs sooner. Closing does not wait: work that is queued still finishes.
    Streams are equal if they are the same native stream.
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
        """A device's legacy default stream."""
        return cls.from_address(LEGACY, device_id)

    @classmethod
    def wrap(cls, stream: Any, device_id: int | None = None) -> Stream:
        """Shares a stream of devmem, CuPy, torch or cuda.core, and keeps it alive.

        `device_id` is for one that does not know its own device.
        """
        return cls.__new__(cls)._become(queue_of(stream, device_id))

    @classmethod
    def from_address(
        cls, address: int, device_id: int | None = None, owner: object = None
    ) -> Stream:
        """Unchecked: the caller vouches that this `cudaStream_t` lives as long as `owner` does."""
        queue = Queue(ranges.address_of_block(address, 0), get_runtime().device(device_id), owner)
        return cls.__new__(cls)._become(queue)

    def _become(self, queue: Queue) -> Stream:
        super().__init__(queue)
        self._key = queue.key
        return self

    def _lasting(self) -> Stream:
        """For a resource that remembers a stream: one that the user cannot close."""
        return Stream.wrap(self)

    @property
    def device_id(self) -> int:
        return self._key[1]

    @property
    def address(self) -> int:
        """The bare `cudaStream_t`, which keeps nothing alive."""
        return queue_of(self).address

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self.address

    def synchronize(self) -> None:
        queue_of(self).synchronize()

    def query(self) -> bool:
        """Whether all the work queued so far is done."""
        queue = queue_of(self)
        with queue.runtime.on(queue.device):
            done: bool = queue.runtime.cudaStreamQuery(queue.address)
        ordering.reap()
        return done

    def record(self, *, timing: bool = True) -> Event:
        """A new event, placed after the work queued so far."""
        return Event(self.device_id, timing=timing).record(self)

    def wait(self, other: Any) -> None:
        """Makes later work here wait for an Event, or for the work now on another stream."""
        queue = queue_of(self)
        event = other if isinstance(other, Event) else Stream.wrap(other).record(timing=False)
        with queue.runtime.on(queue.device):
            queue.runtime.cudaStreamWaitEvent(queue.address, event._use().handle, 0)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stream) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __repr__(self) -> str:
        return f"<Stream {self._key[0]:#x} on device {self.device_id}{', closed' * self.closed}>"


def queue_of(stream: Any, default_device: int | None = None) -> Queue:
    return (
        stream._use().usable() if isinstance(stream, Stream) else Queue.of(stream, default_device)
    )


class _Native(NamedTuple):
    runtime: Runtime
    device: int
    handle: Handle


class Event(RuntimeObject[_Native]):
    """A point in a stream, which can be waited for and timed. `timing=False` makes it cheaper."""

    __slots__ = ("_recorded", "_timing")

    def __init__(self, device_id: int | None = None, *, timing: bool = True) -> None:
        runtime = get_runtime()
        device = runtime.device(device_id)
        flags = 0 if timing else raw.cudaEventDisableTiming
        super().__init__(_Native(runtime, device, new_event(runtime, device, flags)))
        self._timing, self._recorded = timing, False

    @property
    def device_id(self) -> int:
        return self._use().device

    def record(self, stream: Any = None) -> Event:
        """Places it after the work on `stream`, or else on the default stream. Returns itself."""
        runtime, device, handle = self._use()
        queue = Queue(LEGACY, device) if stream is None else queue_of(stream, device)
        if queue.device != device:
            raise RangeError(f"the event is on device {device}, and the stream on {queue.device}")
        with runtime.on(device):
            runtime.cudaEventRecord(handle, queue.address)
        self._recorded = True
        return self

    def query(self) -> bool:
        """Whether the work before it is done."""
        return self._ask("cudaEventQuery")

    def synchronize(self) -> None:
        self._ask("cudaEventSynchronize")

    def elapsed_time(self, end: Event) -> float:
        """The milliseconds from this event to `end`, after waiting for both."""
        if not isinstance(end, Event):
            raise DataTypeError(f"end must be an Event, not {type(end).__name__}")
        (runtime, device, first), (_, end_device, last) = self._use(), end._use()
        if device != end_device or not all(it._timing and it._recorded for it in (self, end)):
            raise CudaError(
                "both events must have timing=True, be on one device and have been recorded",
                raw.cudaErrorInvalidResourceHandle,
            )
        self.synchronize()
        end.synchronize()
        with runtime.on(device):
            return float(runtime.get(c_float, runtime.cudaEventElapsedTime, first, last))

    def _ask(self, function: str) -> bool:
        runtime, device, handle = self._use()
        with runtime.on(device):
            done: bool = getattr(runtime, function)(handle)
        ordering.reap()
        return done
