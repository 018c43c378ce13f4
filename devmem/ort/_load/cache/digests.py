"""Digests of files, each remembered under a stamp that any change to its file would change."""

from __future__ import annotations

import contextlib
import errno
import os
import stat
import sys
import time
from collections.abc import Iterable
from functools import partial
from typing import Callable

from devmem._core import cpus
from devmem.ort._load.cache.settings import NotCached
from devmem.ort._onnx.identity import Stamp, stamp_of

_PIECE, _BLOCK = 2**24, 2**18
_MOST_THREADS = 8
_MOST_REMEMBERED = 2000
_IN_MEMORY = {"tmpfs", "ramfs", "hugetlbfs"}
_TICK_NS = 20_000_000
"""Longer than a step of the clock that stamps files. Two changes within a step get one stamp."""


def of_text(text: str) -> str:
    """The SHA-256 of a short text, by Python's own code if it has any.

    `hashlib` is for files. It loads OpenSSL, which a warm load can do without: that takes several
    milliseconds, and memory in each worker.
    """
    try:
        module = __import__("_sha2" if sys.version_info >= (3, 12) else "_sha256")
    except ImportError:
        module = __import__("hashlib")
    return str(module.sha256(text.encode()).hexdigest())


def of_bytes(data: bytes) -> str:
    import hashlib

    def piece_at(start: int) -> bytes:
        return hashlib.sha256(memoryview(data)[start : start + _PIECE]).digest()

    return _combined(len(data), piece_at)


def of_file(path: str, memory: str, is_entry: bool = False) -> str:
    """The digest that `of_bytes` would give. `memory` is the folder where it is remembered.

    A file that `is_entry` is the cache's own, which nothing writes through a mapping.
    Raises OSError, or NotCached if the file is not a regular one or changes meanwhile.
    """
    stamp = stamp_of(path)
    if not stat.S_ISREG(os.stat(path).st_mode) or stamp is None:
        raise NotCached(f"{path} is not a regular file")
    os.close(os.open(path, os.O_RDONLY))  # so that a warm cache serves nobody who may not read it
    note = os.path.join(memory, "-".join(map(str, stamp)))
    with contextlib.suppress(OSError, ValueError), open(note, encoding="utf-8") as file:
        known, _, check = file.read(200).partition(" ")
        if check == _check(stamp, known):
            return known
    will_show_changes = _will_show_changes(stamp) and (is_entry or _reset_mappings(path, stamp))
    digest = _combined(stamp.nbytes, partial(_piece_of_file, path))
    if stamp_of(path) != stamp:
        raise NotCached(f"{path} changed while it was being read")
    if will_show_changes:
        # This need not be atomic: every writer stores the same text, and damage is ignored.
        with contextlib.suppress(OSError), open(note, "w", encoding="utf-8") as file:
            file.write(f"{digest} {_check(stamp, digest)}")
            _forget_oldest(memory)
    return digest


def _check(stamp: Stamp, digest: str) -> str:
    return of_text(f"{stamp} {digest}")


def _will_show_changes(stamp: Stamp) -> bool:
    """Whether a write from now on is sure to give the file another stamp. It may wait a moment."""
    # Windows reports the time of creation. Coarse times are those of FAT, or of an image such as
    # squashfs, where they are whatever its builder chose.
    if sys.platform == "win32" or stamp.changed_ns % 10_000_000 == 0:
        return False
    age = time.time_ns() - stamp.changed_ns
    if 0 <= age < _TICK_NS:
        time.sleep((_TICK_NS - age) / 1e9)
    return age >= 0


def _reset_mappings(path: str, stamp: Stamp) -> bool:
    """Makes the next write through a mapping, such as `np.memmap`, change the file's stamp.

    Only the first write to a clean page does that. Returns False if the pages cannot be cleaned.
    """
    device = f"{os.major(stamp.device)}:{os.minor(stamp.device)}"
    with contextlib.suppress(OSError), open("/proc/self/mountinfo", errors="replace") as mounts:
        kinds = {it.partition(" - ")[2].split()[0] for it in mounts if it.split()[2] == device}
        if kinds & _IN_MEMORY:
            return False
    try:
        with open(path, "rb") as file:
            os.fsync(file.fileno())
    except OSError as error:  # a file system that is read-only may not have the call
        return error.errno in (errno.EINVAL, errno.EROFS)
    return True


def _piece_of_file(path: str, start: int) -> bytes:
    import hashlib

    digest = hashlib.sha256()
    with open(path, "rb") as file:
        file.seek(start)
        for _ in range(_PIECE // _BLOCK):
            digest.update(file.read(_BLOCK))
    return digest.digest()


def _combined(nbytes: int, piece_at: Callable[[int], bytes]) -> str:
    """The SHA-256 of each piece's SHA-256, which several threads can work on."""
    import hashlib

    starts = range(0, nbytes, _PIECE)
    threads = min(len(starts), cpus.machine_limit().threads or os.cpu_count() or 1, _MOST_THREADS)
    pieces: Iterable[bytes] = map(piece_at, starts)
    if threads > 1:
        from concurrent.futures import ThreadPoolExecutor

        # No thread can start during exit, or past the process's limit.
        with contextlib.suppress(RuntimeError), ThreadPoolExecutor(threads) as pool:
            pieces = list(pool.map(piece_at, starts))
    return hashlib.sha256(b"".join(pieces)).hexdigest()


def _forget_oldest(memory: str) -> None:
    notes = list(os.scandir(memory))
    if len(notes) > _MOST_REMEMBERED:
        for note in sorted(notes, key=lambda it: it.stat().st_mtime)[: len(notes) // 2]:
            os.unlink(note)
