"""How many processors this process may keep busy, under its affinity mask and its cgroups."""

from __future__ import annotations

import contextlib
import ctypes
import os
import sys
from collections.abc import Iterator
from typing import NamedTuple

from devmem.errors import RangeError

VARIABLE = "DEVMEM_NUM_THREADS"
MOST_THREADS = 1024
PROC, CPUS = "/proc/self", "/sys/devices/system/cpu"


class Limit(NamedTuple):
    """A number of threads, and the words for where it came from. 0 is no limit."""

    threads: int
    source: str


NO_LIMIT = Limit(0, "no limit is in force")


def default_threads() -> Limit:
    """The threads for a program that asks for none. Raises RangeError for a bad variable."""
    return _asked_by(VARIABLE) or _librarys("ORT_INTRA_OP_NUM_THREADS")


def default_inter_op_threads() -> Limit:
    """The same, for the pool that runs operators side by side."""
    return _librarys("ORT_INTER_OP_NUM_THREADS")


def _librarys(variable: str) -> Limit:
    """For a variable of ONNX Runtime's own, 0 is the same as none."""
    asked = _asked_by(variable)
    return asked if asked and asked.threads else machine_limit()


def _asked_by(variable: str) -> Limit | None:
    text = os.environ.get(variable, "").strip()
    if not text:
        return None
    if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text) <= MOST_THREADS):
        raise RangeError(f"{variable} must be a whole number up to {MOST_THREADS}, not {text!r}")
    return Limit(int(text), variable)


def machine_limit() -> Limit:
    """One thread for each physical core in the mask, or for each whole CPU of a smaller quota."""
    allowed, online = _affinity()
    quota = min(_quotas(), default=None)
    is_masked = 0 < len(allowed) < online
    if not is_masked and quota is None:
        return NO_LIMIT
    cores = len({_read(f"{CPUS}/cpu{it}/topology/thread_siblings_list") or it for it in allowed})
    if quota is not None and quota < cores:
        # Rounding up would have the kernel pause every thread for part of each period.
        return Limit(max(int(quota), 1), f"the cgroup's quota of {quota:g} CPU")
    if is_masked:
        return Limit(cores, f"the affinity mask, with {len(allowed)} of {online} CPUs")
    return NO_LIMIT


def _affinity() -> tuple[set[int], int]:
    """The CPUs that the calling thread may run on, and how many the machine has."""
    if sys.platform == "win32":
        ours, all_, this_process = ctypes.c_size_t(), ctypes.c_size_t(), ctypes.c_void_p(-1)
        get_masks = ctypes.WinDLL("kernel32").GetProcessAffinityMask
        get_masks(this_process, ctypes.byref(ours), ctypes.byref(all_))
        return {it for it in range(64) if ours.value >> it & 1}, bin(all_.value).count("1")
    if not hasattr(os, "sched_getaffinity"):
        return set(), 0
    # Under musl, os.cpu_count() counts only the mask.
    spans = [it.split("-") for it in _read(f"{CPUS}/online").split(",") if it]
    online = sum(int(it[-1]) - int(it[0]) + 1 for it in spans)
    return os.sched_getaffinity(0), online or os.cpu_count() or 0


def _quotas() -> Iterator[float]:
    """The quota in CPUs of each cgroup that this process is in, or is below."""
    for folder, is_v2 in _cgroup_folders():
        names = ["cpu.max"] if is_v2 else ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        with contextlib.suppress(ValueError, ZeroDivisionError):  # "max", or no such file
            quota, period = map(int, " ".join(_read(f"{folder}/{it}") for it in names).split())
            if quota > 0:
                yield quota / period


def _cgroup_folders() -> Iterator[tuple[str, bool]]:
    paths = {}  # by controller, which is "" in v2
    for line in _read(f"{PROC}/cgroup").splitlines():
        controllers, _, path = line.partition(":")[2].partition(":")
        paths.update(dict.fromkeys(controllers.split(","), path))
    for line in _read(f"{PROC}/mountinfo").splitlines():
        mount, _, filesystem = line.partition(" - cgroup")
        is_v2 = filesystem.startswith("2")
        if is_v2 or "cpu" in filesystem.rpartition(" ")[2].split(","):
            root, point = (
                it.replace(r"\040", " ").replace(r"\134", "\\") for it in mount.split()[3:5]
            )
            # A container's mount starts at its own cgroup, and shows none above it.
            path = f"{paths.get('' if is_v2 else 'cpu', '')}/"
            below = path[len(root) :] if path.startswith(f"{root.rstrip('/')}/") else ""
            names = [it for it in below.split("/") if it]
            for depth in range(len(names) + 1) if ".." not in names else ():
                yield "/".join([point, *names[:depth]]), is_v2


def _read(path: str) -> str:
    with contextlib.suppress(OSError), open(path, "rb") as file:
        return os.fsdecode(file.read()).strip()
    return ""
