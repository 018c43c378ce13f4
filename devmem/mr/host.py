"""Ordinary host memory, from the C library."""

from __future__ import annotations

import ctypes
import functools
import os
import sys
from ctypes import POINTER, c_size_t, c_void_p
from typing import Callable

from devmem.errors import OutOfMemoryError
from devmem.mr.resource import DEFAULT_ALIGNMENT, MemoryResourceBase, check_request

# ctypes makes a class for each array length, which is slow. One length serves for all.
ANY_LENGTH = ctypes.c_ubyte * sys.maxsize
_HUGE = 2**22
_MADV_HUGEPAGE = 14


class HostResource(MemoryResourceBase):
    """Aligned blocks from the C heap. All instances are interchangeable."""

    def __init__(self) -> None:
        self._allocate, self._free = _c_heap()

    def allocate_sync(self, nbytes: int, alignment: int = DEFAULT_ALIGNMENT) -> int:
        nbytes, alignment = check_request(self, nbytes, alignment)
        block = c_void_p()
        try:
            self._allocate(block, max(alignment, ctypes.sizeof(c_void_p)), nbytes or 1)
            if nbytes >= _HUGE and block.value:
                _prefer_huge_pages(block.value, nbytes)
        except BaseException:  # an interrupt, which is delivered just as the call returns
            self._free(block)
            raise
        if not block.value:
            raise OutOfMemoryError(f"cannot allocate {nbytes} bytes of host memory")
        return block.value

    def deallocate_sync(
        self, address: int, nbytes: int, alignment: int = DEFAULT_ALIGNMENT
    ) -> None:
        self._free(address)

    def copy_to_host(self, address: int, offset: int, target: memoryview) -> None:
        target[:] = host_bytes(address + offset, target.nbytes)

    def copy_from_host(self, address: int, offset: int, source: memoryview) -> None:
        host_bytes(address + offset, source.nbytes)[:] = source

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return type(self), ()

    def __repr__(self) -> str:
        return "HostResource()"


def host_bytes(address: int, nbytes: int) -> memoryview:
    """A view of a bare address, which keeps nothing alive."""
    return memoryview(ANY_LENGTH.from_address(address or 1)).cast("B")[:nbytes]


def _prefer_huge_pages(address: int, nbytes: int) -> None:
    """As numpy does. Touching a large block for the first time then takes a third as long."""
    if sys.platform == "linux":
        skipped = -address % os.sysconf("SC_PAGE_SIZE")
        _libc().madvise(c_void_p(address + skipped), c_size_t(nbytes - skipped), _MADV_HUGEPAGE)


@functools.cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None)


@functools.cache
def _c_heap() -> tuple[Callable[[c_void_p, int, int], object], Callable[[object], object]]:
    """`allocate(result, alignment, nbytes)` and `free(address)`."""
    free = ctypes.CFUNCTYPE(None, c_void_p)
    if sys.platform == "win32":
        runtime = ctypes.CDLL("ucrtbase")
        malloc = ctypes.CFUNCTYPE(c_void_p, c_size_t, c_size_t)(("_aligned_malloc", runtime))

        def allocate(result: c_void_p, alignment: int, nbytes: int) -> None:
            result.value = malloc(nbytes, alignment)

        return allocate, free(("_aligned_free", runtime))
    libc = _libc()
    memalign = ctypes.CFUNCTYPE(ctypes.c_int, POINTER(c_void_p), c_size_t, c_size_t)
    return memalign(("posix_memalign", libc)), free(("free", libc))
