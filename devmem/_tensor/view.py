"""The inside of a Buffer: a typed range of an allocation, which cannot be closed."""

from __future__ import annotations

import ctypes
import math
from typing import Any, NamedTuple

from devmem import ranges
from devmem._core.cpython import HAS_PYTHON_API
from devmem._core.handle import Closeable
from devmem._memory.allocation import Allocation, host_block
from devmem._memory.ordering import Access
from devmem._tensor import memory
from devmem.dtypes import BYTES, DataType, MemoryType
from devmem.errors import AccessError
from devmem.mr import SynchronousResource

new_tuple = tuple.__new__
"""`new_tuple(TensorView, fields)` takes half the time of a NamedTuple's own constructor."""


class TensorView(NamedTuple):
    """A tensor of `nbytes` bytes, `offset` bytes into an allocation that it keeps alive.

    It is row-major, in native byte order, and aligned for its dtype.
    """

    allocation: Allocation
    offset: int
    nbytes: int
    shape: tuple[int, ...]
    dtype: DataType
    readonly: bool

    @classmethod
    def whole(
        cls, allocation: Allocation, shape: tuple[int, ...], dtype: DataType, readonly: bool = False
    ) -> TensorView:
        """A tensor that covers all of `allocation`."""
        return new_tuple(cls, (allocation, 0, allocation.nbytes, shape, dtype, readonly))

    @classmethod
    def of_bytes(cls, data: bytes, shape: tuple[int, ...], dtype: DataType) -> TensorView:
        """A read-only tensor over `data`."""
        if not HAS_PYTHON_API:  # PyPy moves its bytes objects
            return cls.whole(host_block(bytearray(data)), shape, dtype, readonly=True)
        address = ctypes.cast(data, ctypes.c_void_p).value or 0  # type: ignore[arg-type]
        return cls.whole(Allocation(address, len(data), data), shape, dtype, readonly=True)

    @property
    def address(self) -> int:
        return self.allocation.address + self.offset

    @property
    def holds_strings(self) -> bool:
        """Whether this is BYTES with a shape that counts strings, and not raw bytes.

        The two cannot be confused, since a string with its length takes at least four bytes.
        """
        return self.dtype is BYTES and not 0 < self.nbytes == math.prod(self.shape)

    def read(self) -> bytes:
        """A copy of the bytes, from any kind of memory."""
        return self.allocation.read(self.offset, self.offset + self.nbytes)

    def access(self, writes: bool) -> Access:
        """Describes a read or a write of all of it, for ordering that with queued work."""
        return self.allocation.access(self.offset, self.nbytes, writes)

    def prepare_host_access(self, writes: bool) -> None:  # needed: each call
        """Call this before the host uses the bytes in place. It waits, or raises AccessError."""
        self.allocation.prepare_host_access(self.offset, self.nbytes, writes)

    def copy_from(self, source: TensorView, offset: int = 0, stream: Any = None) -> None:
        """Writes all of `source`, `offset` bytes in."""
        stream = memory.resolve_stream(stream, self.allocation, source.allocation)
        start, _ = ranges.extent(offset, source.nbytes, self.nbytes)
        self.allocation.copy_from(
            self.offset + start, source.allocation, source.offset, source.nbytes, stream
        )

    def copy_to(self, resource: SynchronousResource, stream: Any = None) -> TensorView:
        """A writable copy in a block from `resource`."""
        stream = memory.resolve_stream(stream, resource, self.allocation)
        block = memory.allocate(resource, self.nbytes, stream)
        copy = TensorView.whole(block, self.shape, self.dtype)
        copy.copy_from(self, 0, stream)
        return copy

    def clone(self, stream: Any = None) -> TensorView:
        """A writable copy, from the same resource or else in the same kind of memory."""
        block = self.allocation
        usable = block.resource is not None and not getattr(block.resource, "closed", False)
        place = block.resource if usable else block.memory_type
        return self.copy_to(memory.resource_for(place, block.device_id), stream)

    def overlaps(self, other: TensorView) -> bool:
        """Whether the two have a byte in common."""
        if MemoryType.OPAQUE in (self.allocation.memory_type, other.allocation.memory_type):
            return self.allocation is other.allocation  # their addresses are mere tokens
        return ranges.overlap(self.address, self.nbytes, other.address, other.nbytes)

    def check_writable(self) -> None:
        if self.readonly:
            raise AccessError("the memory is read-only: write to a copy of it")


class TensorHolder(Closeable[TensorView]):
    """A public wrapper around a tensor, such as Buffer. The layers below it know one by this."""

    __slots__ = ()

    def _use_in_place(self) -> TensorView:
        return self._use()


def tensor_of(holder: TensorHolder, in_place: bool) -> TensorView:
    """The tensor behind a public wrapper. With `in_place`, it is never a copy."""
    return holder._use_in_place() if in_place else holder._use()  # noqa: SLF001
