"""A block of another provider's device memory, whose pointer may be a mere token."""

from __future__ import annotations

from typing import Any

from devmem.errors import AccessError
from devmem.mr.allocation import Allocation, host_block
from devmem.mr.resource import CopyingResource, copier_of


class OpaqueAllocation(Allocation):
    """Its resource copies it, to and from the host only, and always at once."""

    __slots__ = ()

    rank = 2

    def zero(self, stream: Any) -> None:
        self.copy_from(0, host_block(bytearray(self.nbytes)), 0, self.nbytes, None)

    def move(
        self, target: Allocation, at: int, source: Allocation, start: int, nbytes: int, stream: Any
    ) -> None:
        if stream is not None:
            stream.synchronize()
        if source.rank and target.rank:
            staged = host_block(bytearray(nbytes))
            staged.copy_from(0, source, start, nbytes, None)
            target.copy_from(at, staged, 0, nbytes, None)
        elif self is source:
            target.touch(at, nbytes, True)
            self._copier().copy_to_host(self.address, start, target.host[at : at + nbytes])
        else:
            source.touch(start, nbytes, False)
            data = source.host[start : start + nbytes].toreadonly()
            self._copier().copy_from_host(self.address, at, data)

    def _copier(self) -> CopyingResource:
        if self.resource is None:
            raise AccessError("OPAQUE memory can be copied only by the resource that it came from")
        return copier_of(self.resource)
