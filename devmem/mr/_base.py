"""The base classes of devmem's own resources."""

from __future__ import annotations

from typing import Any, TypeVar

from devmem._core.handle import Handle
from devmem._core.interrupts import uninterrupted
from devmem._memory.resources import DEFAULT_ALIGNMENT, check_request, defers, give_back, take
from devmem.errors import ClosedError, RangeError
from devmem.mr.resource import MemoryResourceBase, get_memory_resource

_Entry = TypeVar("_Entry")


class BuiltinResource(MemoryResourceBase):
    """The base of devmem's own resources, which checks each request once.

    Subclasses define `_take` and `_give_back`, where a `stream` of None means a synchronous call.
    So that Ctrl-C leaks no block, `_give_back` is `uninterrupted` until the block is safe.
    """

    _handle: Handle | None

    def allocate_sync(self, nbytes: int, alignment: int = DEFAULT_ALIGNMENT) -> int:
        """Allocates an uninitialised block that is usable at once, and returns its bare address.

        The caller owns the block until it calls `deallocate_sync`.

        Args:
            nbytes: The size in bytes, which may be 0.
            alignment: A power of two, in bytes. The address is a multiple of it.

        Raises:
            OutOfMemoryError: There is no room.
            RangeError: The size or alignment is invalid, or more than this resource supports.
        """
        nbytes, alignment = check_request(self, nbytes, alignment)
        return self._take(None, nbytes, alignment)

    @uninterrupted
    def deallocate_sync(
        self, address: int, nbytes: int, alignment: int = DEFAULT_ALIGNMENT
    ) -> None:
        """Frees the block at `address`. It works after `close()` too.

        Unchecked: the caller vouches that the block is this resource's, that nothing still uses
        it, and that `nbytes` and `alignment` are those that it was allocated with.
        """
        self._give_back(None, address, nbytes, alignment)

    def _use(self) -> Handle:
        """The `_handle` of a subclass that has one, whose `close()` sets it to None."""
        handle = self._handle
        if handle is None:
            raise ClosedError(f"this {type(self).__name__} is closed")
        return handle

    def _take(self, stream: Any, nbytes: int, alignment: int) -> int:
        raise NotImplementedError

    def _give_back(self, stream: Any, address: int, nbytes: int, alignment: int) -> None:
        raise NotImplementedError

    @uninterrupted
    def _pop(self, blocks: dict[int, _Entry], address: int) -> _Entry:
        """Removes and returns the record of a block that is being freed."""
        try:
            entry = blocks[address]
            del blocks[address]  # an interrupt could land after a call to `pop`
        except KeyError:
            shown = hex(address) if isinstance(address, int) else repr(address)
            message = f"{shown} is not a block of {self!r}, or was freed already"
            raise RangeError(message) from None
        return entry


def handle_of(resource: BuiltinResource) -> Handle:
    """The native object behind a resource that has one. Raises ClosedError if it is closed."""
    return resource._use()  # noqa: SLF001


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

    @uninterrupted
    def _give_back(self, stream: Any, address: int, nbytes: int, alignment: int) -> None:
        give_back(self.upstream, stream, address, nbytes, alignment)
