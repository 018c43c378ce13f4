"""A segment of the system's shared memory, and the locator by which another process opens it.

On Linux it is in no folder and others go through /proc, so even SIGKILL leaves nothing.
Windows drops a segment with its last user. Elsewhere the name lasts until its maker lets go.
"""

from __future__ import annotations

import contextlib
import ctypes
import errno
import functools
import importlib
import io
import itertools
import mmap
import os
import re
import sys
import weakref
from collections import deque
from typing import Any, Callable

from devmem._core.handle import Finalizer
from devmem.errors import AccessError, ClosedError, OutOfMemoryError, RangeError

_LOCATOR = re.compile(r"(\d{1,10})-(\d{1,10})-(\d{1,19})-(devmem_[0-9a-f]{20})", re.ASCII)
_HEADER = mmap.PAGESIZE
"""It starts with the name, which shows that this is the segment that a locator was made for."""
_SCARCE = (errno.ENOSPC, errno.ENOMEM, errno.EFBIG, errno.EMFILE, errno.ENFILE)
_MFD_CLOEXEC = 1
_LARGE = 2**20
"""From this size, a segment is first compared with the memory that is available."""


class _Descriptor:
    """A file descriptor, once one has been opened. Dropping this closes it, in any process."""

    def __init__(self) -> None:
        self._opened: list[int] = []
        numbers = filter((0).__le__, self._opened)
        close: Callable[[], object] = functools.partial(deque, map(os.close, numbers), 0)
        self._closer = Finalizer(close, survives_fork=True)

    def open(self, function: Callable[..., int], *arguments: object) -> None:
        """Takes what `function` returns, with no step between at which an interrupt could land."""
        self._opened.extend(itertools.starmap(function, [arguments]))

    @property
    def number(self) -> int:
        """-1 until there is one."""
        return max(self._opened, default=-1)


class Segment:
    """A mapping of shared memory.

    `data` is zeroed at first, aligned to a page, and stays valid while anything holds it.
    """

    def __init__(self, name: str, nbytes: int, descriptor: _Descriptor) -> None:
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
                f"cannot allocate {nbytes} bytes of shared memory: {error}. "
                "Each block takes whole pages, and two of the process's open files"
            ) from None
        segment._map[: len(name)] = name.encode()
        return segment

    @classmethod
    def open(cls, locator: str) -> Segment:
        """Maps the segment that `locator` names. Raises ClosedError if its maker has let go."""
        match = _LOCATOR.fullmatch(locator)
        if match is None:
            raise RangeError(f"{locator[:80]!r} does not name shared memory")
        *numbers, name = match.groups()
        pid, number, nbytes = map(int, numbers)
        try:
            segment = cls(name, nbytes, _open(pid, number, name))
        except PermissionError as error:
            if sys.platform == "win32" and nbytes:  # which also denies a view that is too long
                cls.open(f"{pid}-{number}-0-{name}")
                raise RangeError(f"the shared memory is smaller than {nbytes} bytes") from None
            cause = f"process {pid} is another user's"
            if sys.platform == "linux":
                if _has_ended(pid):
                    raise ClosedError(f"process {pid} has ended") from None
                cause += ", or has changed its user and must first call prctl(PR_SET_DUMPABLE, 1)"
            raise AccessError(f"{cause}: {error}") from None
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
        return self._descriptor.number


def _create(name: str, size: int) -> _Descriptor:
    descriptor = _Descriptor()
    if sys.platform == "linux":
        if size >= _LARGE and size > (available := _available_bytes()):
            # The kernel would not refuse. It would fill the memory, and then kill a process.
            raise OSError(errno.ENOMEM, f"only {available} bytes of memory are available")
        if memfd_create := _memfd_create():
            descriptor.open(memfd_create, f"/{name}".encode(), _MFD_CLOEXEC)
        if descriptor.number < 0:  # an old C library, or a sandbox
            _create_named(descriptor, name)
        os.posix_fallocate(descriptor.number, 0, size)  # or a shortage would be a SIGBUS, later on
    elif sys.platform != "win32":
        _create_named(descriptor, name)
        os.ftruncate(descriptor.number, size)
    return descriptor


@functools.cache
def _memfd_create() -> Any:
    """The C library's, if it has one. Pythons that were built for old ones lack `os`'s."""
    return getattr(ctypes.CDLL(None), "memfd_create", None)


def _available_bytes() -> int:
    """The memory and the swap that Linux could give out, or no limit if it does not say."""
    with contextlib.suppress(OSError), io.FileIO("/proc/meminfo") as file:
        found = dict(re.findall(rb"(MemAvailable|SwapFree): +(\d+) kB", file.read()))
        if b"MemAvailable" in found:
            return 1024 * sum(map(int, found.values()))
    return sys.maxsize


def _create_named(descriptor: _Descriptor, name: str) -> None:
    posix, maker = importlib.import_module("_posixshmem"), os.getpid()

    def unlink() -> None:
        if os.getpid() == maker:
            with contextlib.suppress(OSError):
                posix.shm_unlink(f"/{name}")

    unlink_once = weakref.finalize(descriptor, unlink)  # which exit calls too
    try:
        descriptor.open(posix.shm_open, f"/{name}", os.O_CREAT | os.O_EXCL | os.O_RDWR, 0o600)
    finally:
        if sys.platform == "linux":
            unlink_once()


def _open(pid: int, number: int, name: str) -> _Descriptor:
    descriptor = _Descriptor()
    if sys.platform == "linux":
        path = f"/proc/{pid}/fd/{number}"
        _check_leads_to(path, name)
        try:
            descriptor.open(os.open, path, os.O_RDWR | os.O_NONBLOCK | os.O_NOCTTY)
        finally:
            _check_leads_to(path, name)
    elif sys.platform != "win32":
        descriptor.open(importlib.import_module("_posixshmem").shm_open, f"/{name}", os.O_RDWR)
    return descriptor


def _check_leads_to(path: str, name: str) -> None:
    """At any moment, the other process may close a descriptor and reuse its number."""
    if not os.readlink(path).endswith(f"/{name} (deleted)"):
        raise FileNotFoundError(path)


def _has_ended(pid: int) -> bool:
    """Until its parent has waited for it, such a process has no memory, and seems to be root's."""
    try:
        with io.FileIO(f"/proc/{pid}/statm") as file:
            return file.read().startswith(b"0 ")
    except OSError as error:
        return not isinstance(error, PermissionError)
