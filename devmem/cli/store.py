"""Changes a library's install folder, so that a reader sees the old install or the new one."""

from __future__ import annotations

import contextlib
import errno
import os
import shutil
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from devmem import installed
from devmem.cli import atomic, console, signals
from devmem.errors import LibraryError

# Nothing but these is ever removed, in case DEVMEM_HOME is a folder with other things in it.
_OURS = ("copy-" + "[0-9a-f]" * 8, ".devmem-*.part")


@contextlib.contextmanager
def changing(name: str) -> Iterator[Path]:
    """The library's folder, for this process alone. Copies that are not current go afterwards."""
    folder = Path(installed.folder_of(name))
    with contextlib.suppress(OSError):
        folder.parent.mkdir(parents=True, exist_ok=True)
    if not (folder.parent.is_dir() and os.access(folder.parent, os.W_OK)):
        raise LibraryError(f"cannot write in {folder.parent}: set DEVMEM_HOME to another folder")
    # The lock's file stays: a process that waits for it would otherwise get a lock of its own.
    with signals.unwinding(), open(folder.with_name(f".{name}.lock"), "ab") as lock:
        if not _take(lock.fileno()):
            console.tell(f"Waiting for another devmem to finish with {folder}")
            while not _take(lock.fileno()):
                time.sleep(0.1)
        _sweep(folder)
        try:
            yield folder
        finally:
            _sweep(folder)


def new_copy(folder: Path) -> Path:
    """An empty folder. It is filled under its final name, as a virtual environment cannot move."""
    copy = folder / f"copy-{os.urandom(4).hex()}"
    copy.mkdir(parents=True)
    return copy


def make_current(install: installed.Install) -> None:
    with atomic.replacing(os.path.join(os.path.dirname(install.copy), installed.RECORD)) as file:
        file.write(install.record())


def _sweep(folder: Path) -> None:
    """Raises for a newer format. What Windows will not remove while in use goes the next time."""
    try:
        current = installed.read(str(folder))
    except installed.NewerFormatError:
        raise
    except LibraryError:
        return
    for path in [it for pattern in _OURS for it in folder.glob(pattern)]:
        if not path.is_dir():
            path.unlink()
        elif current is None or path != Path(current.copy):
            shutil.rmtree(path, ignore_errors=True)
    with contextlib.suppress(OSError):
        folder.rmdir()


def _take(descriptor: int) -> bool:
    """The system lets go of the lock when the process ends, however it ends."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if error.errno not in (errno.EAGAIN, errno.EACCES):
            raise
        return False
    return True
