"""A block of another provider's device memory, whose pointer may be a mere token."""

from __future__ import annotations

from typing import Any

from devmem._memory.allocation import Allocation, host_block
from devmem._memory.resources import copier_of
from devmem.errors import AccessError


class OpaqueAllocation(Allocation):
    """OPAQUE memory. Its resource makes its copies, synchronously and by way of the host."""

    __slots__ = ()

    copy_priority = 2

    def zero(self, stream: Any) -> None:
        self.copy_from(0, host_block(bytearray(self.nbytes)), 0, self.nbytes, None)

    def move(
        self, target: Allocation, at: int, source: Allocation, start: int, nbytes: int, stream: Any
    ) -> None:
        if stream is not None:
            stream.synchronize()
        if source.copy_priority and target.copy_priority:
            staged = host_block(bytearray(nbytes))
            staged.copy_from(0, source, start, nbytes, None)
            target.copy_from(at, staged, 0, nbytes, None)
        elif self is source:
            target.prepare_host_access(at, nbytes, True)
            self._copier().copy_to_host(self.address, start, target.host[at : at + nbytes])
        else:
            source.prepare_host_access(start, nbytes, False)
            data = source.host[start : start + nbytes].toreadonly()
            self._copier().copy_from_host(self.address, at, data)

    def _copier(self) -> Any:
        if self.resource is None:
            raise AccessError("OPAQUE memory can be copied only by the resource that it came from")
        return copier_of(self.resource)
