"""Calls that work on any memory resource, devmem's or a user's, with or without a stream."""

from __future__ import annotations

import contextlib
from functools import partial, singledispatch
from typing import Any

from devmem import ranges
from devmem._core.handle import Handle, after_waiting
from devmem._core.interrupts import uninterrupted
from devmem._memory.ordering import FatalCudaError, put_off
from devmem.dtypes import MemoryType
from devmem.errors import ClosedError, DataTypeError, RangeError

DEFAULT_ALIGNMENT = 256
"""The alignment, in bytes, that every Buffer asks of its resource."""


@singledispatch
def is_capturing(stream: Any) -> bool:
    """Whether `stream` is recording a graph, which a wait would break. `devmem.cuda` registers."""
    return False


def take(resource: Any, stream: Any, nbytes: int, alignment: int) -> int:
    """Allocates in the order of `stream`, if there is one and the resource can."""
    if stream is not None and is_stream_ordered(resource):
        return resource.allocate(stream, nbytes, alignment)  # type: ignore[no-any-return]
    return resource.allocate_sync(nbytes, alignment)  # type: ignore[no-any-return]


@uninterrupted
def give_back(resource: Any, stream: Any, address: int, nbytes: int, alignment: int) -> None:
    """Frees a block after the work on `stream`, waiting for that if the resource cannot queue."""
    if stream is not None and is_stream_ordered(resource):
        resource.deallocate(stream, address, nbytes, alignment)
    else:
        give_back_when_idle(resource, stream, address, nbytes, alignment)


@uninterrupted
def give_back_when_idle(
    resource: Any, stream: Any, address: int, nbytes: int, alignment: int
) -> None:
    """Waits for `stream`, if there is one, and then frees the block."""
    block = address, nbytes, alignment
    if stream is None:
        resource.deallocate_sync(address, nbytes, alignment)
    elif is_capturing(stream):
        put_off(partial(give_back_when_idle, resource, retain_stream(stream), *block))
    else:  # a stream that reports a failure has stopped
        after_waiting(partial(_wait_for, stream), partial(resource.deallocate_sync, *block))


def _wait_for(stream: Any) -> None:
    with contextlib.suppress(FatalCudaError):
        stream.synchronize()


def block_handle(resource: Any, stream: Any, nbytes: int, alignment: int) -> Handle:
    """An empty Handle for a block of `resource`, which it gives back on `stream`."""
    release = partial(_release, resource, stream, nbytes, alignment)
    return Handle(release, survives_fork=resource.memory_type is MemoryType.CPU and stream is None)


@uninterrupted
def _release(resource: Any, stream: Any, nbytes: int, alignment: int, address: int) -> None:
    give_back(resource, stream, address, nbytes, alignment)


def defers(resource: object) -> bool:
    """Whether a block taken with a stream is unusable until that stream has caught up."""
    return getattr(resource, "_defers", is_stream_ordered(resource)) is True  # an adaptor knows


def is_stream_ordered(resource: object) -> bool:
    return hasattr(resource, "allocate") and hasattr(resource, "deallocate")


def innermost(resource: Any) -> Any:
    """The resource at the bottom of a stack of adaptors."""
    while hasattr(resource, "upstream"):
        resource = resource.upstream
    return resource


def copier_of(resource: Any) -> Any:
    """The first resource in a stack of adaptors that can copy to and from the host."""
    found = resource
    while not (hasattr(found, "copy_to_host") and hasattr(found, "copy_from_host")):
        found = getattr(found, "upstream", None)
        if found is None:
            raise DataTypeError(
                f"{resource!r} needs copy_to_host and copy_from_host, because the host cannot "
                f"touch {resource.memory_type.name} memory"
            )
    return found


@singledispatch
def retain_stream(stream: Any) -> Any:
    """A stream that stays usable if the caller closes `stream`. `cuda.Stream` registers its way."""
    return stream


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


def fork_may_share(resource: Any) -> bool:
    """Whether a forked child may get the same memory as its parent has, and not a copy of it.

    Of host memory, only the C heap is known to be private.
    """
    is_private = vars(type(innermost(resource))).get("_is_c_heap")  # which no subclass inherits
    return resource.memory_type is MemoryType.CPU and not is_private
