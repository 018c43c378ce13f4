"""Changes a library's install folder, so that a reader sees the old install or the new one."""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from devmem._core import files
from devmem._core.blocks import contextmanager
from devmem._discovery import installed
from devmem.cli import console, signals
from devmem.errors import LibraryError, NewerFormatError

# Nothing but these is ever removed, in case DEVMEM_HOME is a folder with other things in it.
_OURS = ("copy-" + "[0-9a-f]" * 8, ".devmem-*.part")


@contextmanager
def changing(name: str) -> Iterator[Path]:
    """Locks the library's folder. Before and after the block, copies not in use are removed."""
    folder = Path(installed.folder_of(name))
    with contextlib.suppress(OSError):
        folder.parent.mkdir(parents=True, exist_ok=True)
    if not (folder.parent.is_dir() and os.access(folder.parent, os.W_OK)):
        raise LibraryError(f"cannot write in {folder.parent}: set DEVMEM_HOME to another folder")
    # The lock's file stays: a process that waits for it would otherwise get a lock of its own.
    path = folder.with_name(f".{name}.lock")
    tell_once = cache(lambda: console.tell(f"Waiting for another devmem to finish with {folder}"))
    with signals.unwinding(), open(path, "ab") as lock, files.locked(lock, tell_once):
        _sweep(folder)
        try:
            yield folder
        finally:
            _sweep(folder)


def new_copy(folder: Path) -> Path:
    """Makes an empty copy under its final name, since a virtual environment cannot move."""
    copy = folder / f"copy-{os.urandom(4).hex()}"
    copy.mkdir(parents=True)
    return copy


def make_current(install: installed.Install) -> None:
    """Switches readers to `install`, in one step."""
    with signals.replacing(os.path.join(os.path.dirname(install.copy), installed.RECORD)) as file:
        file.write(install.record())


def _sweep(folder: Path) -> None:
    """Removes all but the current copy. Raises NewerFormatError for a later devmem's folder.

    Windows will not remove a file that is in use, so that goes the next time.
    """
    try:
        current = installed.read(str(folder))
    except NewerFormatError:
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
