"""Ordinary host memory, from the C library."""

from __future__ import annotations

import ctypes
from ctypes import c_void_p
from typing import Any

from devmem._core.interrupts import uninterrupted
from devmem._memory.heap import DETACHED, c_heap, host_bytes, prefer_huge_pages
from devmem.errors import OutOfMemoryError
from devmem.mr._base import BuiltinResource

_HUGE = 2**22


class HostResource(BuiltinResource):
    """Ordinary host memory from the C heap.

    Instances are interchangeable: one can free the blocks of another.
    """

    _is_c_heap = True

    def __init__(self) -> None:
        self._allocate, self._free = c_heap()

    def _take(self, stream: Any, nbytes: int, alignment: int) -> int:
        block = c_void_p()
        try:
            self._allocate(block, max(alignment, ctypes.sizeof(c_void_p)), nbytes or 1)
            if nbytes >= _HUGE and block.value:
                prefer_huge_pages(block.value, nbytes)
        except BaseException:  # an interrupt, which is delivered just as the call returns
            self._free(block)
            raise
        if not block.value:
            raise OutOfMemoryError(f"cannot allocate {nbytes} bytes of host memory")
        return block.value

    @uninterrupted
    def _give_back(self, stream: Any, address: int, nbytes: int, alignment: int) -> None:
        if not DETACHED or DETACHED.pop(ctypes.cast(address, c_void_p).value, None) is None:
            self._free(address)

    def copy_to_host(self, address: int, offset: int, target: memoryview) -> None:
        """Fills all of `target` from the block at `address`, starting `offset` bytes in.

        Unchecked: the caller vouches that the range is within the block.
        """
        target[:] = host_bytes(address + offset, target.nbytes)

    def copy_from_host(self, address: int, offset: int, source: memoryview) -> None:
        """Writes all of `source` to the block at `address`, starting `offset` bytes in.

        Unchecked: the caller vouches that the range is within the block.
        """
        host_bytes(address + offset, source.nbytes)[:] = source

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return type(self), ()

    def __repr__(self) -> str:
        return "HostResource()"
