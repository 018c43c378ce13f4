"""Ordinary host memory, from the C library."""

from __future__ import annotations

import ctypes
import functools
import os
import sys
from ctypes import POINTER, c_size_t, c_void_p
from typing import Any, Callable

from devmem._core.handle import keep_forever
from devmem.dtypes import MemoryType
from devmem.errors import OutOfMemoryError
from devmem.mr.resource import BuiltinResource, innermost

# ctypes makes a class for each array length, which is slow. Views of this one are cut to size.
ANY_LENGTH = ctypes.c_ubyte * sys.maxsize
_HUGE = 2**22
_MADV_HUGEPAGE = 14
_DETACHED: dict[int | None, object] = keep_forever({})
"""The owners of the detached blocks that are in Python's heap and not in C's, by address."""


class HostResource(BuiltinResource):
    """Ordinary host memory from the C heap.

    Instances are interchangeable: one can free the blocks of another.
    """

    def __init__(self) -> None:
        self._allocate, self._free = _c_heap()

    def _take(self, stream: Any, nbytes: int, alignment: int) -> int:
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

    def _give_back(self, stream: Any, address: int, nbytes: int, alignment: int) -> None:
        if not _DETACHED or _DETACHED.pop(ctypes.cast(address, c_void_p).value, None) is None:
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


def fork_may_share(resource: Any) -> bool:
    """Whether a forked child may get the same memory as its parent has, and not a copy of it.

    Of host memory, only the C heap is known to be private.
    """
    return resource.memory_type is MemoryType.CPU and type(innermost(resource)) is not HostResource


def keep_until_freed(address: int, owner: object) -> int:
    """Keeps `owner` alive until any HostResource is asked to free `address`, which it returns."""
    _DETACHED[address] = owner
    return address


def host_bytes(address: int, nbytes: int) -> memoryview:
    """A view of a bare address, which keeps nothing alive."""
    return memoryview(ANY_LENGTH.from_address(address or 1)).cast("B")[:nbytes]


def _prefer_huge_pages(address: int, nbytes: int) -> None:
    """Asks Linux for huge pages, as numpy does, which makes the first touch of a block quicker."""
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
