"""Shared ownership of a resource."""

from __future__ import annotations

from typing import Any, Callable

from devmem._core.handle import Finalizer, Handle
from devmem._core.interrupts import uninterrupted
from devmem._memory.resources import (
    DEFAULT_ALIGNMENT,
    check_request,
    check_stream,
    fork_may_share,
    give_back,
    is_stream_ordered,
)
from devmem.dtypes import MemoryType
from devmem.mr._base import Adaptor


class SharedResource(Adaptor):
    """One of several owners of `upstream`. `share()` or `copy.copy` makes another.

    Closing one owner leaves the others usable. `upstream` is closed once every owner is closed or
    collected and every block is back. Its public attributes show through, and `allocate` and
    `deallocate` exist only if it has them.
    """

    def __init__(self, upstream: Any) -> None:
        super().__init__(upstream)
        resource = self.upstream
        self._handle = Finalizer(
            lambda: getattr(resource, "close", int)(),
            survives_fork=self.memory_type is MemoryType.CPU and not fork_may_share(resource),
        )
        self._blocks: dict[int, Handle] = {}
        if type(self) is SharedResource and is_stream_ordered(resource):
            self.__class__ = _StreamOrdered

    def share(self) -> SharedResource:
        """Returns another owner of the same upstream resource."""
        other = object.__new__(type(self))
        vars(other).update(vars(self), _handle=self._use())
        return other

    __copy__ = share

    def close(self) -> None:
        """Gives up this owner's share. The upstream closes after the last owner and last block."""
        super().close()
        self._handle = None

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "upstream":
            raise AttributeError(name)
        if is_stream_ordered(self.upstream) and name in ("allocate", "deallocate"):
            return self._allocate if name == "allocate" else self._give_back
        return getattr(self.upstream, name)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SharedResource) and self.upstream is other.upstream

    def __hash__(self) -> int:
        return id(self.upstream)

    def _allocate(self, stream: Any, nbytes: int, alignment: int = DEFAULT_ALIGNMENT) -> int:
        if stream is not None:
            check_stream(stream)
        nbytes, alignment = check_request(self, nbytes, alignment)
        return self._take(stream, nbytes, alignment)

    def _take(self, stream: Any, nbytes: int, alignment: int) -> int:
        claim = self._use()
        address = super()._take(stream, nbytes, alignment)
        self._blocks[address] = claim
        return address

    @uninterrupted
    def _give_back(
        self, stream: Any, address: int, nbytes: int, alignment: int = DEFAULT_ALIGNMENT
    ) -> None:
        claim = self._pop(self._blocks, address) if address in self._blocks else None
        give_back(self.upstream, stream, address, nbytes, alignment)
        del claim  # only now may upstream close


class _StreamOrdered(SharedResource):
    """A SharedResource whose upstream has `allocate` and `deallocate`.

    From Python 3.12, `isinstance` with a protocol does not see what `__getattr__` gives.
    """

    allocate, deallocate = SharedResource._allocate, SharedResource._give_back  # noqa: SLF001


_StreamOrdered.__name__ = "SharedResource"  # as reprs and errors show it


def make_shared_resource(cls: Callable[..., Any], /, *args: Any, **kwargs: Any) -> SharedResource:
    """Makes the resource `cls(*args, **kwargs)`, and returns its first owner."""
    return SharedResource(cls(*args, **kwargs))
