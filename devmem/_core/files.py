"""Changes to files that other processes may be reading or changing too."""

from __future__ import annotations

import contextlib
import errno
import os
import shutil
import sys
import time
from collections.abc import Iterator
from typing import IO, BinaryIO, Callable

from devmem._core.blocks import contextmanager


@contextmanager
def replacing(path: str) -> Iterator[BinaryIO]:
    """A new file, which takes the place and the permissions of `path` if the block succeeds."""
    target = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(target), f".devmem-{os.urandom(4).hex()}.part")
    try:
        with open(draft, "xb") as file:
            with contextlib.suppress(OSError):
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    finally:
        with contextlib.suppress(OSError):
            os.unlink(draft)


@contextmanager
def locked(file: IO[bytes], while_waiting: Callable[[], object]) -> Iterator[None]:
    """Holds the lock on `file` for the block. `while_waiting` may raise to end the wait for it."""
    try:
        while not try_lock(file.fileno()):
            while_waiting()
            time.sleep(0.02)
        yield
    finally:  # closing would not unlock it, if a fork had copied it
        if sys.platform != "win32" and not file.closed:
            import fcntl

            with contextlib.suppress(OSError):
                fcntl.flock(file, fcntl.LOCK_UN)


def try_lock(descriptor: int) -> bool:
    """Takes the lock if it is free. The system releases it when the process ends."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if sys.platform == "win32":  # Wine sets no errno for a lock that is held
            is_held = error.errno not in (errno.EBADF, errno.EINVAL)
        else:
            is_held = error.errno in (errno.EAGAIN, errno.EACCES)
        if not is_held:
            raise
        return False
    return True
