"""The C library's heap, and views of host memory by bare address."""

from __future__ import annotations

import ctypes
import functools
import os
import sys
from ctypes import POINTER, c_size_t, c_void_p
from typing import Callable

from devmem._core.cpython import keep_forever

# ctypes makes a class for each array length, which is slow. Views of this one are cut to size.
ANY_LENGTH = ctypes.c_ubyte * sys.maxsize

_MADV_HUGEPAGE = 14

DETACHED: dict[int | None, object] = keep_forever({})
"""The owners of the detached blocks that are in Python's heap and not in C's, by address."""


def keep_until_freed(address: int, owner: object) -> int:
    """Keeps `owner` alive until any HostResource is asked to free `address`, which it returns."""
    DETACHED[address] = owner
    return address


def host_bytes(address: int, nbytes: int) -> memoryview:
    """A view of a bare address, which keeps nothing alive."""
    return memoryview(ANY_LENGTH.from_address(address or 1)).cast("B")[:nbytes]


def prefer_huge_pages(address: int, nbytes: int) -> None:
    """Asks Linux for huge pages, as numpy does, which makes the first touch of a block quicker."""
    if sys.platform == "linux":
        skipped = -address % os.sysconf("SC_PAGE_SIZE")
        _libc().madvise(c_void_p(address + skipped), c_size_t(nbytes - skipped), _MADV_HUGEPAGE)


@functools.cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None)


@functools.cache
def c_heap() -> tuple[Callable[[c_void_p, int, int], object], Callable[[object], object]]:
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
