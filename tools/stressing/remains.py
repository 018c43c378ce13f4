"""What a process holds of the system, read from /proc."""

from __future__ import annotations

import contextlib
import os
import re
import time
from pathlib import Path
from typing import Callable, TypeVar

_Item = TypeVar("_Item")


def lasting(find: Callable[[], list[_Item]], seconds: float) -> list[_Item]:
    """What `find` still gives after that long. Threads and processes take a moment to end."""
    deadline = time.monotonic() + seconds
    while (found := find()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return found


def processes(folder: str) -> list[int]:
    """The other processes whose TMPDIR is `folder`. That finds a round's orphans too.

    A janitor has no TMPDIR, but its last argument is a path in that folder.
    """
    found, path = [], os.fsencode(folder)
    for pid in _pids():
        with contextlib.suppress(OSError):
            variables = Path(f"/proc/{pid}/environ").read_bytes().split(b"\0")
            command = Path(f"/proc/{pid}/cmdline").read_bytes()
            if b"TMPDIR=" + path in variables or b"\0devmem-janitor\0" + path + b"/" in command:
                found.append(pid)
    return found


def children() -> list[int]:
    """This process's children. That includes zombies, which have no variables or arguments."""
    found = []
    for pid in _pids():
        with contextlib.suppress(OSError):
            if b"\nPPid:\t%d\n" % os.getpid() in Path(f"/proc/{pid}/status").read_bytes():
                found.append(pid)
    return found


def _pids() -> list[int]:
    return [int(it) for it in os.listdir("/proc") if it.isdigit() and int(it) != os.getpid()]


def threads() -> list[str]:
    """The name of each thread, native ones included."""
    names = []
    for task in Path("/proc/self/task").iterdir():
        with contextlib.suppress(OSError):
            names.append((task / "comm").read_text().strip())
    return names


def descriptors() -> list[str]:
    """What each open descriptor leads to."""
    targets = []
    for link in list(Path("/proc/self/fd").iterdir()):
        with contextlib.suppress(OSError):
            targets.append(os.readlink(link))
    return targets


def shared_mappings() -> list[str]:
    """The paths of the shared memory that is mapped, whether or not it still has a name."""
    return re.findall(r" (/dev/shm/\S+|/memfd:/devmem_\S+)", Path("/proc/self/maps").read_text())


def segment_names() -> set[str]:
    """The segments of `devmem.ipc` that have a name, whoever made them."""
    return {str(it) for it in Path("/dev/shm").glob("devmem_" + "[0-9a-f]" * 20)}
