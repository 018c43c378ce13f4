"""The C library's heap, and views of host memory by bare address."""

from __future__ import annotations

import ctypes
import functools
import os
import sys
from ctypes import POINTER, c_size_t, c_void_p
from types import SimpleNamespace
from typing import Any, Callable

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


def array_at(
    address: int,
    shape: tuple[int, ...],
    dtype: Any,
    keep: object,
    readonly: bool = False,
    strides: tuple[int, ...] | None = None,
) -> Any:
    """An array over a bare address, which holds `keep`."""
    import numpy as np

    if not all(shape):  # the address may be null, which numpy refuses
        empty = np.empty(shape, dtype)
        empty.flags.writeable = not readonly
        return empty
    builtin = dtype.isbuiltin == 1  # the interface cannot name ml_dtypes' types
    interface = {
        "version": 3,
        "data": (address, readonly),
        "shape": shape,
        "strides": strides,
        "typestr": _typestr(dtype) if builtin else f"V{dtype.itemsize}",
    }
    # This anchor has no buffer protocol, so numpy cannot make a read-only array writable.
    array = np.asarray(SimpleNamespace(__array_interface__=interface, _devmem_keep=keep))
    return array if builtin else array.view(dtype)


@functools.cache
def _typestr(dtype: Any) -> str:
    """numpy formats this anew each time that it is read."""
    return str(dtype.str)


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
