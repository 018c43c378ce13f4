"""The base of the adaptors, and calls that work on any resource, with or without a stream."""

from __future__ import annotations

import contextlib
from functools import partial, singledispatch
from typing import Any

from devmem._memory.ordering import FatalCudaError, put_off
from devmem.mr.resource import (
    DEFAULT_ALIGNMENT,
    BuiltinResource,
    check_request,
    check_stream,
    get_memory_resource,
    is_stream_ordered,
    retain_stream,
)


class Adaptor(BuiltinResource):
    """A resource that gets its blocks from another one, `upstream`."""

    def __init__(self, upstream: Any) -> None:
        self.upstream: Any = get_memory_resource(upstream)
        self.memory_type, self.device_id = self.upstream.memory_type, self.upstream.device_id
        self._defers = defers(self.upstream)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.upstream!r})"

    def _take(self, stream: Any, nbytes: int, alignment: int) -> int:
        return take(self.upstream, stream, nbytes, alignment)

    def _give_back(self, stream: Any, address: int, nbytes: int, alignment: int) -> None:
        give_back(self.upstream, stream, address, nbytes, alignment)


class SynchronousResourceAdapter(Adaptor):
    """Gives any resource the stream-ordered calls, `allocate` and `deallocate`.

    They are passed on if `upstream` has them. Otherwise a block is allocated at once, and freed
    after a wait for the stream. Closing an adaptor leaves `upstream` open.
    """

    def allocate(self, stream: Any, nbytes: int, alignment: int = DEFAULT_ALIGNMENT) -> int:
        """Allocates a block for later work on `stream`, and returns its bare address.

        `nbytes` and `alignment`, and the errors, are as for `allocate_sync`. Raises DataTypeError
        if the stream has no `synchronize()`.
        """
        check_stream(stream)
        return self._take(stream, *check_request(self, nbytes, alignment))

    def deallocate(
        self, stream: Any, address: int, nbytes: int, alignment: int = DEFAULT_ALIGNMENT
    ) -> None:
        """Frees the block at `address` after the work that is on `stream` now.

        Unchecked, like `deallocate_sync`: `nbytes` and `alignment` must be the block's own.
        """
        check_stream(stream)
        if is_capturing(stream):
            put_off(partial(self.deallocate, retain_stream(stream), address, nbytes, alignment))
        else:
            self._give_back(stream, address, nbytes, alignment)


@singledispatch
def is_capturing(stream: Any) -> bool:
    """Whether `stream` is recording a graph, which a wait would break. `devmem.cuda` registers."""
    return False


def take(resource: Any, stream: Any, nbytes: int, alignment: int) -> int:
    """Allocates in the order of `stream`, if there is one and the resource can."""
    if stream is not None and is_stream_ordered(resource):
        return resource.allocate(stream, nbytes, alignment)  # type: ignore[no-any-return]
    return resource.allocate_sync(nbytes, alignment)  # type: ignore[no-any-return]


def give_back(resource: Any, stream: Any, address: int, nbytes: int, alignment: int) -> None:
    """Frees a block after the work on `stream`, waiting for that if the resource cannot queue."""
    if stream is not None and is_stream_ordered(resource):
        resource.deallocate(stream, address, nbytes, alignment)
    else:
        give_back_when_idle(resource, stream, address, nbytes, alignment)


def give_back_when_idle(
    resource: Any, stream: Any, address: int, nbytes: int, alignment: int
) -> None:
    """Waits for `stream`, if there is one, and then frees the block."""
    if stream is not None and is_capturing(stream):
        block = address, nbytes, alignment
        put_off(partial(give_back_when_idle, resource, retain_stream(stream), *block))
        return
    try:
        if stream is not None:
            with contextlib.suppress(FatalCudaError):
                stream.synchronize()
    finally:  # a stream that reports a failure has stopped
        resource.deallocate_sync(address, nbytes, alignment)


def defers(resource: object) -> bool:
    """Whether a block taken with a stream is unusable until that stream has caught up."""
    return resource._defers if isinstance(resource, Adaptor) else is_stream_ordered(resource)  # noqa: SLF001
