"""A segment of the system's shared memory, and the locator by which another process opens it.

On Linux its name is removed at once and others go through /proc, so even SIGKILL leaves nothing.
Windows drops a segment with its last user. Elsewhere the name lasts until its maker lets go.
"""

from __future__ import annotations

import contextlib
import ctypes
import errno
import importlib
import mmap
import os
import re
import sys
import weakref

from devmem.errors import AccessError, ClosedError, OutOfMemoryError, RangeError
from devmem.handle import Handle

_LOCATOR = re.compile(r"(\d{1,10})-(\d{1,10})-(\d{1,19})-(devmem_[0-9a-f]{20})", re.ASCII)
_HEADER = mmap.PAGESIZE
"""It starts with the name, which shows that this is the segment that a locator was made for."""
_SCARCE = (errno.ENOSPC, errno.ENOMEM, errno.EFBIG, errno.EMFILE, errno.ENFILE)


class Segment:
    """`data` is zeroed at first, aligned to a page, and stays valid while anything holds it."""

    def __init__(self, name: str, nbytes: int, descriptor: Handle) -> None:
        self._name, self._descriptor, size = name, descriptor, _HEADER + nbytes
        if sys.platform == "win32":
            self._map = mmap.mmap(-1, size, tagname=name)
        else:
            self._map = mmap.mmap(self.fileno(), size)
        self.data = memoryview(self._map)[_HEADER:]
        self.address = ctypes.addressof((ctypes.c_char * 0).from_buffer(self.data))

    @classmethod
    def create(cls, nbytes: int) -> Segment:
        name = f"devmem_{os.urandom(10).hex()}"
        try:
            segment = cls(name, nbytes, _create(name, _HEADER + nbytes))
        except (OSError, OverflowError) as error:
            if isinstance(error, OSError) and error.errno not in _SCARCE:
                raise AccessError(f"cannot make shared memory: {error}") from None
            raise OutOfMemoryError(
                f"cannot allocate {nbytes} bytes of shared memory: {error}. The size of /dev/shm "
                "(--shm-size in Docker) and the limit on open files both apply"
            ) from None
        segment._map[: len(name)] = name.encode()
        return segment

    @classmethod
    def open(cls, locator: str) -> Segment:
        """Raises ClosedError if its maker has let go of it."""
        match = _LOCATOR.fullmatch(locator)
        if match is None:
            raise RangeError(f"{locator[:80]!r} does not name shared memory")
        *numbers, name = match.groups()
        pid, number, nbytes = map(int, numbers)
        try:
            segment = cls(name, nbytes, _open(pid, number, name))
        except PermissionError as error:
            raise AccessError(
                f"process {pid} is another user's, or has changed its user and must call "
                f"prctl(PR_SET_DUMPABLE, 1) before it can share: {error}"
            ) from None
        except (FileNotFoundError, ProcessLookupError):
            segment = None
        except OSError as error:
            kind = OutOfMemoryError if error.errno in _SCARCE else AccessError
            raise kind(f"cannot open shared memory: {error}") from None
        except (ValueError, OverflowError):
            raise RangeError(f"the shared memory is smaller than {nbytes} bytes") from None
        if segment is None or not segment.is_valid:
            raise ClosedError(f"process {pid} has stopped sharing this, or has ended")
        return segment

    @property
    def locator(self) -> str:
        return f"{os.getpid()}-{max(self.fileno(), 0)}-{len(self.data)}-{self._name}"

    @property
    def is_valid(self) -> bool:
        return self._map[: len(self._name)] == self._name.encode()

    def revoke(self) -> None:
        """Makes `open` fail from now on."""
        self._map[0] = 0

    def fileno(self) -> int:
        return (self._descriptor.value or 0) - 1


def _new_descriptor() -> Handle:
    """Its value is the number plus one, since 0 is a descriptor too."""
    return Handle(lambda value: os.close(value - 1), survives_fork=True)


def _create(name: str, size: int) -> Handle:
    if sys.platform == "win32":
        return Handle(id)
    posix, maker = importlib.import_module("_posixshmem"), os.getpid()

    def unlink() -> None:
        if os.getpid() == maker:
            with contextlib.suppress(OSError):
                posix.shm_unlink(f"/{name}")

    descriptor = _new_descriptor()
    unlink_once = weakref.finalize(descriptor, unlink)  # which exit calls too
    try:
        number = posix.shm_open(f"/{name}", os.O_CREAT | os.O_EXCL | os.O_RDWR, 0o600)
        descriptor.value = number + 1
    finally:
        if sys.platform == "linux":
            unlink_once()
    if sys.platform == "linux":
        os.posix_fallocate(number, 0, size)  # or a full /dev/shm would be a SIGBUS, later on
    else:
        os.ftruncate(number, size)
    return descriptor


def _open(pid: int, number: int, name: str) -> Handle:
    descriptor = _new_descriptor()
    if sys.platform == "linux":
        path = f"/proc/{pid}/fd/{number}"
        if not os.readlink(path).endswith(f"/{name} (deleted)"):  # numbers are reused
            raise FileNotFoundError(path)
        descriptor.value = os.open(path, os.O_RDWR | os.O_NONBLOCK | os.O_NOCTTY) + 1
    elif sys.platform != "win32":
        descriptor.value = (
            importlib.import_module("_posixshmem").shm_open(f"/{name}", os.O_RDWR) + 1
        )
    return descriptor
