"""Calls to any function of the CUDA runtime, on devmem's objects. These are unchecked.

>>> from devmem import cuda
>>> from devmem.cuda import raw
>>> with cuda.Stream() as stream:
...     raw.check(raw.functions().cudaStreamQuery(raw.handle(stream)))
"""

from __future__ import annotations

from ctypes import c_void_p
from typing import Any

from devmem._core.handle import LentPointer, state_of
from devmem.cuda.resources import MemoryPool
from devmem.cuda.runtime import get_runtime
from devmem.cuda.streams import Event, Stream
from devmem.errors import DataTypeError
from devmem.mr._base import handle_of

__all__ = ["check", "functions", "handle", "module"]


def module() -> Any:
    """The module of `devmem_raw` for the loaded library's version: its constants and structs."""
    return get_runtime().abi


def functions() -> Any:
    """The loaded library's functions, as attributes. Each runs on this thread's current device."""
    return get_runtime().functions


def handle(owner: Stream | Event | MemoryPool) -> c_void_p:
    """The native handle of `owner`, which stays valid while you hold the result. Never destroy it.

    Raises ClosedError if `owner` is closed, and DataTypeError for any other kind of object.
    """
    if isinstance(owner, Stream):
        queue = state_of(owner)
        return LentPointer(queue.address, queue)
    if not isinstance(owner, (Event, MemoryPool)):
        raise DataTypeError(f"expected a Stream, an Event or a MemoryPool, not {owner!r}")
    native = state_of(owner).handle if isinstance(owner, Event) else handle_of(owner)
    return LentPointer(native.value, native)


def check(status: int) -> None:
    """Raises CudaError if `status`, which a function returned, is not success."""
    if status:
        raise get_runtime().error("a raw call", status)
