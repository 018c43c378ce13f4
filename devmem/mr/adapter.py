"""Gives any resource the stream-ordered calls. The other adaptors build on this one."""

from __future__ import annotations

from typing import Any

from devmem.errors import RangeError
from devmem.mr.resource import (
    DEFAULT_ALIGNMENT,
    MemoryResourceBase,
    check_request,
    check_stream,
    get_memory_resource,
    is_stream_ordered,
)


class SynchronousResourceAdapter(MemoryResourceBase):
    """Passes stream-ordered calls through if `upstream` has them.

    Otherwise it allocates at once, and waits for the stream before it frees. Closing an adaptor
    leaves its upstream open.
    """

    def __init__(self, upstream: Any) -> None:
        self.upstream: Any = get_memory_resource(upstream)
        self.memory_type = self.upstream.memory_type
        self.device_id = self.upstream.device_id
        self._defers = defers(self.upstream)

    def allocate_sync(self, nbytes: int, alignment: int = DEFAULT_ALIGNMENT) -> int:
        return self._take(None, *check_request(self, nbytes, alignment))

    def deallocate_sync(
        self, address: int, nbytes: int, alignment: int = DEFAULT_ALIGNMENT
    ) -> None:
        self._give_back(None, address, nbytes, alignment)

    def allocate(self, stream: Any, nbytes: int, alignment: int = DEFAULT_ALIGNMENT) -> int:
        check_stream(stream)
        return self._take(stream, *check_request(self, nbytes, alignment))

    def deallocate(
        self, stream: Any, address: int, nbytes: int, alignment: int = DEFAULT_ALIGNMENT
    ) -> None:
        check_stream(stream)
        self._give_back(stream, address, nbytes, alignment)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.upstream!r})"

    # Adaptors override these two, in which a stream of None means a synchronous call.

    def _take(self, stream: Any, nbytes: int, alignment: int) -> int:
        return take(self.upstream, stream, nbytes, alignment)

    def _give_back(self, stream: Any, address: int, nbytes: int, alignment: int) -> None:
        give_back(self.upstream, stream, address, nbytes, alignment)

    def _not_ours(self, address: int) -> RangeError:
        return RangeError(f"{address:#x} is not a block of {self!r}, or was freed already")


def take(resource: Any, stream: Any, nbytes: int, alignment: int) -> int:
    if stream is not None and is_stream_ordered(resource):
        return resource.allocate(stream, nbytes, alignment)  # type: ignore[no-any-return]
    return resource.allocate_sync(nbytes, alignment)  # type: ignore[no-any-return]


def give_back(resource: Any, stream: Any, address: int, nbytes: int, alignment: int) -> None:
    if stream is not None and is_stream_ordered(resource):
        resource.deallocate(stream, address, nbytes, alignment)
    else:
        give_back_when_idle(resource, stream, address, nbytes, alignment)


def give_back_when_idle(
    resource: Any, stream: Any, address: int, nbytes: int, alignment: int
) -> None:
    try:
        if stream is not None:
            stream.synchronize()
    finally:  # a stream that reports a failure has stopped
        resource.deallocate_sync(address, nbytes, alignment)


def defers(resource: object) -> bool:
    """Whether a block taken with a stream is unusable until that stream has caught up."""
    return bool(getattr(resource, "_defers", is_stream_ordered(resource)))
