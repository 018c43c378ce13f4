"""The libraries of a Linux distribution, whose names carry versions that cannot be guessed."""

from __future__ import annotations

import contextlib
import glob
import os
import sys
from collections.abc import Iterator

CACHE = "/etc/ld.so.cache"
FOLDERS = (
    *("/usr/local/lib/*-linux-*", "/usr/lib/*-linux-*", "/lib/*-linux-*"),
    *("/usr/lib64", "/lib64", "/usr/lib", "/lib"),
)
_TRIAL_SECONDS = 60
_TRIAL = (
    "import ctypes, resource, sys; "
    "resource.setrlimit(resource.RLIMIT_CORE, (0, 0)); ctypes.CDLL(sys.argv[1])"
)


def paths() -> Iterator[str]:
    """Each file in the system loader's cache and in the usual folders, for any architecture."""
    with contextlib.suppress(OSError), open(CACHE, "rb") as cache:
        # Every format of the cache ends in a table of C strings, with each file's full path.
        yield from (os.fsdecode(it) for it in cache.read().split(b"\0") if it.startswith(b"/"))
    for folder in FOLDERS:
        yield from glob.glob(f"{folder}/lib*.so*")


def crashes_on_load(library: str) -> bool:
    """Tries `library` in another process. False if none can be started."""
    import subprocess

    if not sys.executable:
        return False
    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
        command = [sys.executable, "-S", "-c", _TRIAL, library]
        trial = subprocess.run(
            command, input=b"", capture_output=True, cwd="/", timeout=_TRIAL_SECONDS
        )
        return trial.returncode < 0
    return False
