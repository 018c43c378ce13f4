"""What a memory resource is, and how one is found."""

from __future__ import annotations

import contextlib
from typing import Any, Protocol, TypeVar, runtime_checkable

from devmem import ranges
from devmem.dtypes import MemoryType
from devmem.errors import ClosedError, DataTypeError, RangeError

DEFAULT_ALIGNMENT = 256
"""What every Buffer asks of its resource."""

_Self = TypeVar("_Self", bound="MemoryResourceBase")


@runtime_checkable
class SynchronousResource(Protocol):
    """Hands out bare addresses. A block is usable at once, and idle when it is given back."""

    @property
    def memory_type(self) -> MemoryType: ...

    @property
    def device_id(self) -> int: ...

    def allocate_sync(self, nbytes: int, alignment: int, /) -> int: ...

    def deallocate_sync(self, address: int, nbytes: int, alignment: int, /) -> None: ...


@runtime_checkable
class StreamOrderedResource(SynchronousResource, Protocol):
    """Also hands out and takes back blocks in the order of a stream's work.

    A stream, here, is any object with `synchronize()`.
    """

    def allocate(self, stream: Any, nbytes: int, alignment: int, /) -> int: ...

    def deallocate(self, stream: Any, address: int, nbytes: int, alignment: int, /) -> None: ...


@runtime_checkable
class CopyingResource(SynchronousResource, Protocol):
    """Also copies between its blocks and the host, as a resource of OPAQUE memory must.

    `address` is always a block's own, with nothing added. A copy is complete when it returns.
    """

    def copy_to_host(self, address: int, offset: int, target: memoryview, /) -> None: ...

    def copy_from_host(self, address: int, offset: int, source: memoryview, /) -> None: ...


class MemoryResourceBase:
    """A base for resources, which answers `get_memory_resource` and gives `close()` and `with`.

    Closing stops new allocations. Blocks that are out can still be given back.
    """

    memory_type: MemoryType = MemoryType.CPU
    device_id: int = 0
    _closed = False

    def query(self, question: object) -> Any:
        """The resource itself for `get_memory_resource`, and None for any other question."""
        return self if question is get_memory_resource else None

    def close(self) -> None:
        self._closed = True

    @property
    def closed(self) -> bool:
        return self._closed

    def __enter__(self: _Self) -> _Self:
        check_open(self)
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def get_memory_resource(source: Any) -> SynchronousResource:
    """`source` if it is a resource, or else the one it gives through `get_memory_resource()`
    or `query(get_memory_resource)`. Raises DataTypeError if it has none.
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


def is_stream_ordered(resource: object) -> bool:
    return hasattr(resource, "allocate") and hasattr(resource, "deallocate")


def innermost(resource: Any) -> Any:
    """The resource at the bottom of a stack of adaptors."""
    while hasattr(resource, "upstream"):
        resource = resource.upstream
    return resource


def copier_of(resource: SynchronousResource) -> CopyingResource:
    """The first in a stack of adaptors that can copy."""
    found: Any = resource
    while not (hasattr(found, "copy_to_host") and hasattr(found, "copy_from_host")):
        found = getattr(found, "upstream", None)
        if found is None:
            raise DataTypeError(
                f"{resource!r} needs copy_to_host and copy_from_host, because the host cannot "
                f"touch {resource.memory_type.name} memory"
            )
    return found  # type: ignore[no-any-return]


def check_stream(stream: Any) -> None:
    if not hasattr(stream, "synchronize"):
        raise DataTypeError(f"a stream must have synchronize(), and {stream!r} does not")


def check_open(resource: object) -> None:
    if getattr(resource, "closed", False):
        raise ClosedError(f"this {type(resource).__name__} is closed")


def check_request(resource: object, nbytes: Any, alignment: Any) -> tuple[int, int]:
    """The size and alignment as ints, if `resource` is open and may be asked for them."""
    check_open(resource)
    power = ranges.bounded(alignment, 1, ranges.MAX_INT, "alignment")
    if power & (power - 1):
        raise RangeError(f"alignment must be a power of two, not {power}")
    return ranges.bounded(nbytes, 0, ranges.MAX_BYTES, "nbytes"), power
