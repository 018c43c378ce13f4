"""What a memory resource is, and how one is found."""

from __future__ import annotations

import contextlib
from typing import Any, Protocol, TypeVar, runtime_checkable

from devmem._memory.resources import check_open
from devmem.dtypes import MemoryType
from devmem.errors import DataTypeError

_Self = TypeVar("_Self", bound="MemoryResourceBase")


@runtime_checkable
class SynchronousResource(Protocol):
    """The protocol of a memory resource: any object with these four members is one.

    A Buffer asks for `DEFAULT_ALIGNMENT`, which is 256, and an empty one takes no block. It gives
    its block back exactly once, with the size, alignment and stream that it was taken with.

    The collector may free a block at any moment, on any thread, so `deallocate_sync` must not wait
    for a lock that `allocate_sync` holds.
    """

    @property
    def memory_type(self) -> MemoryType:
        """The kind of memory that it allocates."""

    @property
    def device_id(self) -> int:
        """The number of the device that the memory is on, or 0 for the host."""

    def allocate_sync(self, nbytes: int, alignment: int, /) -> int:
        """Returns the bare address of `nbytes` bytes, which are usable at once.

        The address is a multiple of `alignment` bytes. Raises MemoryError if there is no room.
        """

    def deallocate_sync(self, address: int, nbytes: int, alignment: int, /) -> None:
        """Frees the idle block at `address`, which was allocated with `nbytes` and `alignment`."""


@runtime_checkable
class StreamOrderedResource(SynchronousResource, Protocol):
    """The protocol of a resource that also allocates and frees in the order of a stream's work.

    A stream, here, is any object with `synchronize()`. For a CUDA stream, a Buffer passes a
    `cuda.Stream` equal to the caller's, which stays open even if theirs is closed.
    """

    def allocate(self, stream: Any, nbytes: int, alignment: int, /) -> int:
        """Returns the bare address of `nbytes` bytes, which later work on `stream` may use.

        The address is a multiple of `alignment` bytes. Raises MemoryError if there is no room.
        """

    def deallocate(self, stream: Any, address: int, nbytes: int, alignment: int, /) -> None:
        """Frees the block at `address` after the work that is on `stream` now.

        `nbytes` and `alignment` are those that it was allocated with.
        """


@runtime_checkable
class CopyingResource(SynchronousResource, Protocol):
    """The protocol of a resource that also copies to and from the host, as an OPAQUE one must.

    `address` is always a block's own, with nothing added. A copy is complete when it returns, and
    its memoryview is valid only until then.
    """

    def copy_to_host(self, address: int, offset: int, target: memoryview, /) -> None:
        """Fills all of `target` from the block at `address`, starting `offset` bytes in."""

    def copy_from_host(self, address: int, offset: int, source: memoryview, /) -> None:
        """Writes all of `source` to the block at `address`, starting `offset` bytes in."""


class MemoryResourceBase:
    """An optional base class for a resource, which gives it `close()`, `with` and `query`.

    A subclass adds `allocate_sync` and `deallocate_sync`, and sets `memory_type` and `device_id`
    unless it allocates CPU memory.
    """

    memory_type: MemoryType = MemoryType.CPU
    device_id: int = 0
    _closed = False

    def query(self, question: object) -> Any:
        """Returns this resource if `question` is `get_memory_resource`, and otherwise None."""
        return self if question is get_memory_resource else None

    def close(self) -> None:
        """Stops further allocations. Blocks that are in use stay valid, and can still be freed."""
        self._closed = True

    @property
    def closed(self) -> bool:
        """Whether `close()` has been called."""
        return self._closed

    def __enter__(self: _Self) -> _Self:
        check_open(self)
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def get_memory_resource(source: Any) -> SynchronousResource:
    """Returns the memory resource that `source` is or provides.

    An object provides one through `get_memory_resource()`, or else `query(get_memory_resource)`.
    Raises DataTypeError if it has none. Every `memory` argument goes through this.
    """
    found = source
    if not _is_resource(source) and not isinstance(source, type):
        if hasattr(source, "get_memory_resource"):
            found = source.get_memory_resource()
        elif hasattr(source, "query"):
            with contextlib.suppress(TypeError):  # a stream has a query() of another kind
                found = source.query(get_memory_resource)
    if not _is_resource(found):
        raise DataTypeError(
            f"{source!r} is not a memory resource and does not give one. A resource is an object "
            "with a MemoryType as memory_type, a device_id, allocate_sync and deallocate_sync"
        )
    return found  # type: ignore[no-any-return]


def _is_resource(candidate: Any) -> bool:
    # isinstance() on the protocol would take microseconds.
    return (
        not isinstance(candidate, type)
        and hasattr(candidate, "allocate_sync")
        and hasattr(candidate, "deallocate_sync")
        and hasattr(candidate, "device_id")
        and isinstance(getattr(candidate, "memory_type", None), MemoryType)
    )
