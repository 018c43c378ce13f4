"""The inside of a stream, which cannot be closed, and how work is queued on one in safety."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator, Sequence
from ctypes import c_int
from typing import Any

from devmem.cuda.runtime import Runtime, get_runtime
from devmem.errors import CudaError, DataTypeError
from devmem.handle import Handle
from devmem.mr import ordering
from devmem.mr.ordering import Access
from devmem_raw import cudart as raw

LEGACY, PER_THREAD = raw.cudaStreamLegacy, raw.cudaStreamPerThread


class _Thread(threading.local):
    """Tells per-thread streams apart. A thread's number would not, since numbers are reused."""

    def __init__(self) -> None:
        self.token = object()


_THREAD = _Thread()


class Queue:
    """A `cudaStream_t` on a known device. `owner` keeps it alive."""

    __slots__ = ("_thread", "address", "device", "foreign", "owner", "runtime")

    def __init__(
        self, address: int, device: int, owner: object = None, foreign: bool = False
    ) -> None:
        self.runtime = get_runtime()
        self.address = address or LEGACY
        self.device = device
        self.owner = owner
        self.foreign = foreign
        self._thread = _THREAD.token if address == PER_THREAD else None

    @classmethod
    def of(cls, stream: Any, default_device: int | None) -> Queue:
        """For another library's stream. A default stream names no device, and gets the default."""
        address, runtime = foreign_address(stream), get_runtime()
        if address is None:
            raise DataTypeError(
                f"{stream!r} is not a CUDA stream of devmem, CuPy, torch or cuda.core; "
                "Stream.from_address takes a bare handle"
            )
        device = _foreign_device(stream)
        if device is None and address > PER_THREAD and runtime.version >= (12, 8):
            device = runtime.get_last(c_int, runtime.cudaStreamGetDevice, address)
        device = runtime.device(default_device if device is None else device)
        return cls(address, device, stream, foreign=True)

    @property
    def key(self) -> tuple[int, int, object]:
        return self.address, self.device, self._thread

    def usable(self) -> Queue:
        """Itself, unless its own library has closed it or it is another thread's default stream.

        Then the whole device is waited for, and the legacy stream takes its place.
        """
        gone = self.address == PER_THREAD and self._thread is not _THREAD.token
        if self.foreign and not gone:
            try:
                gone = (foreign_address(self.owner) or LEGACY) != self.address
            except Exception:
                gone = True
        if not gone:
            return self
        with self.runtime.releasing(self.device):
            self.runtime.cudaDeviceSynchronize()
        return Queue(LEGACY, self.device)

    def synchronize(self) -> None:
        with self.runtime.releasing(self.device):  # which may be why it is called
            self.runtime.cudaStreamSynchronize(self.address)
            ordering.reap()

    def wait_for(self, accesses: Sequence[Access]) -> None:
        """Puts later work after the queued work that it conflicts with. Needs the device set."""
        for marker in {it for access in accesses for it in ordering.blockers(access, self.key)}:
            event = marker.event if isinstance(marker, EventMarker) else None
            if event is not None:
                self.runtime.cudaStreamWaitEvent(self.address, event, 0)

    @contextlib.contextmanager
    def work(self, accesses: Sequence[Access], keep: object, wait: bool = False) -> Iterator[None]:
        """Surrounds the queueing of work that makes `accesses`.

        The work is ordered after earlier accesses. With `wait` it is complete on leaving.
        Otherwise later accesses are ordered after it, and `keep` lives until it is done.
        """
        ordering.reap()
        runtime = self.runtime
        with runtime.on(self.device):
            self.wait_for(accesses)
            event = None if wait else new_event(runtime, self.device, raw.cudaEventDisableTiming)
            try:
                yield
                if event is None:
                    runtime.cudaStreamSynchronize(self.address)
                else:
                    with ordering.in_order():
                        runtime.cudaEventRecord(event, self.address)
                        ordering.note(EventMarker(self, event, keep), accesses)
            except BaseException:
                with contextlib.suppress(CudaError):  # nothing else would keep its memory alive
                    runtime.cudaStreamSynchronize(self.address)
                raise
        if wait:
            ordering.reap()


class EventMarker(ordering.Marker):
    def __init__(self, queue: Queue, event: Handle, keep: object) -> None:
        super().__init__(queue.key, (queue, keep))
        self._runtime, self._device = queue.runtime, queue.device
        self.event: Handle | None = event

    def query(self) -> bool:
        return self._ask(self._runtime.cudaEventQuery)

    def synchronize(self) -> None:
        self._ask(self._runtime.cudaEventSynchronize)

    def retire(self) -> None:
        super().retire()
        self.event = None

    def _ask(self, function: Any) -> bool:
        event = self.event
        with self._runtime.releasing(self._device):  # since close() may be why it is asked
            return event is None or bool(function(event))
        return True


def new_event(runtime: Runtime, device: int, flags: int) -> Handle:
    return runtime.new(runtime.cudaEventCreateWithFlags, runtime.cudaEventDestroy, device, flags)


def foreign_address(stream: Any) -> int | None:
    """The handle of a stream of cuda.core, torch or CuPy. None for any other object."""
    described = getattr(stream, "__cuda_stream__", None)
    if described is not None:
        return int((described() if callable(described) else described)[1])
    if hasattr(stream, "synchronize"):
        for name in ("cuda_stream", "ptr"):
            address = getattr(stream, name, None)
            if isinstance(address, int):
                return address
    return None


def _foreign_device(stream: Any) -> int | None:
    for name in ("device_id", "device_index"):  # CuPy's is -1 when it does not know
        device = getattr(stream, name, None)
        if isinstance(device, int):
            return device if device >= 0 else None
    if foreign_address(stream) in (0, LEGACY, PER_THREAD):
        return None
    return getattr(getattr(stream, "device", None), "device_id", None)
