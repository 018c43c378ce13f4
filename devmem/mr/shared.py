"""Shared ownership of a resource."""

from __future__ import annotations

from typing import Any, Callable

from devmem.dtypes import MemoryType
from devmem.errors import ClosedError
from devmem.handle import Handle
from devmem.mr.adapter import defers, give_back, take
from devmem.mr.resource import (
    DEFAULT_ALIGNMENT,
    MemoryResourceBase,
    check_request,
    check_stream,
    get_memory_resource,
    is_stream_ordered,
)


class SharedResource(MemoryResourceBase):
    """One of several owners of `upstream`. `share()` or `copy.copy` makes another.

    Closing one owner leaves the others usable. `upstream` is closed once every owner is closed or
    collected and every block is back. Its public attributes show through, and `allocate` and
    `deallocate` exist only if it has them.
    """

    def __init__(self, upstream: Any) -> None:
        resource: Any = get_memory_resource(upstream)
        self.upstream = resource
        self.memory_type, self.device_id = resource.memory_type, resource.device_id
        self._defers = defers(resource)
        claim = Handle(
            lambda _: getattr(resource, "close", int)(),
            survives_fork=self.memory_type is MemoryType.CPU,
        )
        claim.value = id(resource)
        self._claim: Handle | None = claim
        self._blocks: dict[int, Handle] = {}
        if type(self) is SharedResource and is_stream_ordered(resource):
            self.__class__ = _StreamOrdered

    def share(self) -> SharedResource:
        other = object.__new__(type(self))
        vars(other).update(vars(self), _claim=self._use())
        return other

    __copy__ = share

    def close(self) -> None:
        super().close()
        self._claim = None

    def allocate_sync(self, nbytes: int, alignment: int = DEFAULT_ALIGNMENT) -> int:
        return self._take(None, nbytes, alignment)

    def deallocate_sync(
        self, address: int, nbytes: int, alignment: int = DEFAULT_ALIGNMENT
    ) -> None:
        self._give_back(None, address, nbytes, alignment)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "upstream":
            raise AttributeError(name)
        if is_stream_ordered(self.upstream) and name in ("allocate", "deallocate"):
            return self._take if name == "allocate" else self._give_back
        return getattr(self.upstream, name)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SharedResource) and self.upstream is other.upstream

    def __hash__(self) -> int:
        return id(self.upstream)

    def __repr__(self) -> str:
        return f"SharedResource({self.upstream!r})"

    def _use(self) -> Handle:
        claim = self._claim
        if claim is None:
            raise ClosedError("this SharedResource is closed")
        return claim

    def _take(self, stream: Any, nbytes: int, alignment: int = DEFAULT_ALIGNMENT) -> int:
        claim = self._use()
        if stream is not None:
            check_stream(stream)
        address = take(self.upstream, stream, *check_request(self, nbytes, alignment))
        self._blocks[address] = claim
        return address

    def _give_back(
        self, stream: Any, address: int, nbytes: int, alignment: int = DEFAULT_ALIGNMENT
    ) -> None:
        claim = self._blocks.pop(address, None)
        give_back(self.upstream, stream, address, nbytes, alignment)
        del claim  # only now may upstream close


class _StreamOrdered(SharedResource):
    """From Python 3.12, `isinstance` with a protocol does not see what `__getattr__` gives."""

    allocate, deallocate = SharedResource._take, SharedResource._give_back


def make_shared_resource(cls: Callable[..., Any], /, *args: Any, **kwargs: Any) -> SharedResource:
    """The first owner of a new `cls(*args, **kwargs)`."""
    return SharedResource(cls(*args, **kwargs))
