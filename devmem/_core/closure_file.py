"""Moves libffi's closures from a file that a fork may have shared to a copy of it. Linux only."""

from __future__ import annotations

import contextlib
import ctypes
import mmap
import os
import re
import tempfile
from ctypes import c_int, c_int64, c_size_t, c_void_p
from typing import IO, NamedTuple

_MAPPING = re.compile(
    r"^(\w+)-(\w+) (r-x|rw-)s (\w+) \S+ (\d+) +(/memfd:libffi|.*/ffi\w{6}|.*/#\d+) \(deleted\)$",
    re.MULTILINE,
)
_MAP_FIXED, _MFD_CLOEXEC = 0x10, 1
_LIBC = ctypes.PyDLL(None)  # which keeps the GIL, so that ctypes makes no closure during a call
_mmap = ctypes.PYFUNCTYPE(c_void_p, c_void_p, c_size_t, c_int, c_int, c_int, c_int64)(
    ("mmap64" if hasattr(_LIBC, "mmap64") else "mmap", _LIBC)
)


class _Mapping(NamedTuple):
    writable: bool
    offset: int
    address: int
    nbytes: int


def replace(maps: str) -> None:
    """Replaces each file of libffi's in `maps`, the text of /proc/self/maps. Raises OSError."""
    files: dict[tuple[str, int], list[_Mapping]] = {}
    for start, stop, access, offset, inode, path in _MAPPING.findall(maps):
        address, nbytes = int(start, 16), int(stop, 16) - int(start, 16)
        mapping = _Mapping(access == "rw-", int(offset, 16), address, nbytes)
        files.setdefault((path, int(inode)), []).append(mapping)
    for (path, inode), mappings in files.items():
        if {it.writable for it in mappings} == {True, False}:
            with _new_file_like(path) as copy:
                _remap(sorted(mappings), copy)
                _take_over_descriptors(path, inode, copy)


def _new_file_like(path: str) -> IO[bytes]:
    """A file in the same place, which libffi has found to allow execution."""
    if not path.startswith("/memfd:"):
        return tempfile.TemporaryFile(buffering=0, dir=os.path.dirname(path))
    descriptor = _LIBC.memfd_create(b"libffi", _MFD_CLOEXEC)
    if descriptor < 0:
        raise OSError("memfd_create failed")
    return open(descriptor, "r+b", buffering=0)


def _remap(mappings: list[_Mapping], copy: IO[bytes]) -> None:
    """The executable mappings come first, since only they might be refused."""
    for writable, offset, address, nbytes in mappings:
        if writable:
            os.pwrite(copy.fileno(), ctypes.string_at(address, nbytes), offset)
    for writable, offset, address, nbytes in mappings:
        access = mmap.PROT_READ | (mmap.PROT_WRITE if writable else mmap.PROT_EXEC)
        flags = mmap.MAP_SHARED | _MAP_FIXED
        if _mmap(address, nbytes, access, flags, copy.fileno(), offset) != address:
            raise OSError("mmap failed")


def _take_over_descriptors(path: str, inode: int, copy: IO[bytes]) -> None:
    """libffi keeps its file open, and appends to it when it needs more room."""
    copy.seek(0, os.SEEK_END)
    for name in os.listdir("/proc/self/fd"):
        with contextlib.suppress(OSError):
            is_named_so = os.readlink(f"/proc/self/fd/{name}") == f"{path} (deleted)"
            if is_named_so and os.fstat(int(name)).st_ino == inode:
                os.dup2(copy.fileno(), int(name), inheritable=False)
