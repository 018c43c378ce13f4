"""The inside of a Buffer: a typed range of an allocation, which cannot be closed."""

from __future__ import annotations

import ctypes
import math
from typing import Any, NamedTuple

from devmem import memory, ranges
from devmem.dtypes import DataType, MemoryType
from devmem.errors import AccessError
from devmem.handle import HAS_PYTHON_API, Closeable
from devmem.mr import SynchronousResource
from devmem.mr.allocation import Allocation, host_block


class Tensor(NamedTuple):
    """Row-major, in native byte order, and aligned for its dtype."""

    allocation: Allocation
    offset: int
    nbytes: int
    shape: tuple[int, ...]
    dtype: DataType
    readonly: bool

    @classmethod
    def whole(
        cls, allocation: Allocation, shape: tuple[int, ...], dtype: DataType, readonly: bool = False
    ) -> Tensor:
        return cls(allocation, 0, allocation.nbytes, shape, dtype, readonly)

    @classmethod
    def of_bytes(cls, data: bytes, shape: tuple[int, ...], dtype: DataType) -> Tensor:
        if not HAS_PYTHON_API:  # PyPy moves its bytes objects
            return cls.whole(host_block(bytearray(data)), shape, dtype, readonly=True)
        address = ctypes.cast(data, ctypes.c_void_p).value or 0  # type: ignore[arg-type]
        return cls.whole(Allocation(address, len(data), data), shape, dtype, readonly=True)

    @property
    def address(self) -> int:
        return self.allocation.address + self.offset

    @property
    def holds_strings(self) -> bool:
        """False for BYTES whose shape counts raw bytes. A framed string takes at least four."""
        return self.dtype is DataType.BYTES and not 0 < self.nbytes == math.prod(self.shape)

    def read(self) -> bytes:
        return self.allocation.read(self.offset, self.offset + self.nbytes)

    def touch(self, writes: bool) -> None:
        """Call this before the host uses the bytes in place. It waits, or raises AccessError."""
        self.allocation.touch(self.offset, self.nbytes, writes)

    def copy_from(self, source: Tensor, offset: int = 0, stream: Any = None) -> None:
        """Writes all of `source`, `offset` bytes in."""
        stream = memory.resolve_stream(stream, self.allocation, source.allocation)
        start, _ = ranges.extent(offset, source.nbytes, self.nbytes)
        self.allocation.copy_from(
            self.offset + start, source.allocation, source.offset, source.nbytes, stream
        )

    def copy_to(self, resource: SynchronousResource, stream: Any = None) -> Tensor:
        stream = memory.resolve_stream(stream, resource, self.allocation)
        copy = Tensor.whole(memory.allocate(resource, self.nbytes, stream), self.shape, self.dtype)
        copy.copy_from(self, 0, stream)
        return copy

    def clone(self, stream: Any = None) -> Tensor:
        """A writable copy, from the same resource or else in the same kind of memory."""
        block = self.allocation
        usable = block.resource is not None and not getattr(block.resource, "closed", False)
        place = block.resource if usable else block.memory_type
        return self.copy_to(memory.resource_for(place, block.device_id), stream)

    def overlaps(self, other: Tensor) -> bool:
        if MemoryType.OPAQUE in (self.allocation.memory_type, other.allocation.memory_type):
            return self.allocation is other.allocation  # their addresses are mere tokens
        return ranges.overlap(self.address, self.nbytes, other.address, other.nbytes)

    def check_writable(self) -> None:
        if self.readonly:
            raise AccessError("the memory is read-only: write to a copy of it")


class TensorHolder(Closeable[Tensor]):
    """Buffer's base, by which the layers below it know one."""

    __slots__ = ()

    def _use_in_place(self) -> Tensor:
        return self._use()
