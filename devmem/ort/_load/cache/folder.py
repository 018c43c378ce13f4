"""The cache on disk. Readers take no lock: an entry appears and disappears by one rename.

<folder>/models-1/                    1 is the format. Any other is left alone
    lock                              held by the one process that may change the rest
    digests/                          see `digests`
    <key>/entry.json                  its record, whose modification time is its last use
    <key>/model.onnx, weights-<hex>   the optimised model
    draft-<hex>/                      an entry that is being written or removed
"""

from __future__ import annotations

import contextlib
import io
import json
import os
import sys
import time
from collections.abc import Iterator
from typing import Callable, NamedTuple

from devmem._core.blocks import contextmanager
from devmem._core.process import after_fork
from devmem._core.weak import WeakValues
from devmem.ort._load.cache import digests
from devmem.ort._load.cache.settings import NotCached

FORMAT = 1
MODEL, KEY_LENGTH = "model.onnx", 40
WAIT_SECONDS = 120
REFUSAL_SECONDS = 3600
"""How long a refusal stands. Its cause may pass, as a full disk does."""
_RECORD = "entry.json"
_MOST_ENTRIES = 10_000
_LOCKS: WeakValues[io.FileIO] = WeakValues()


@after_fork
def _close_locks() -> None:
    """A child would otherwise keep a lock for as long as it lived."""
    for lock in _LOCKS.values():
        lock.close()


class Entry(NamedTuple):
    """An entry's record. A `refusal` says why the model is not cached, so loads do not retry."""

    model: str
    """Where the model came from, for people."""
    library: str
    files: dict[str, str]
    """The digest of each, by name."""
    nbytes: int
    """The files' total size. If it was refused as too large, the size that they would have had."""
    refusal: str = ""


class Folder:
    """The cache under `root`. Raises NotCached if another user could have put a model in it."""

    def __init__(self, root: str) -> None:
        self.path = os.path.join(root, f"models-{FORMAT}")
        self._digests = os.path.join(self.path, "digests")
        if sys.platform != "win32" and os.path.exists(self.path):
            found = os.stat(self.path)
            if found.st_uid not in (0, os.geteuid()) or found.st_mode & 0o022:
                raise NotCached(f"{self.path} is another user's, or others can write in it")

    def create(self) -> None:
        os.makedirs(self.path, 0o700, exist_ok=True)
        os.makedirs(self._digests, 0o755, exist_ok=True)

    def digest(self, path: str) -> str:
        return digests.of_file(path, self._digests)

    def model_path(self, key: str) -> str:
        return os.path.join(self.path, key, MODEL)

    def use(self, key: str) -> Entry | None:
        """The entry, now the most recently used. None if it is absent, damaged or expired."""
        entry, folder = self._read(key), os.path.join(self.path, key)
        try:
            if entry is None or entry.files != self._digests_in(folder):
                return None
            if entry.refusal:
                age = time.time() - os.path.getmtime(os.path.join(folder, _RECORD))
                return entry if abs(age) < REFUSAL_SECONDS else None
        except (OSError, NotCached):
            return None
        with contextlib.suppress(OSError):
            os.utime(os.path.join(folder, _RECORD))
        return entry

    def entries(self) -> list[tuple[float, str, Entry | None]]:
        """Each one's time of last use, key and record, the latest first. A damaged one has None."""
        found = []
        for key in filter(_is_key, os.listdir(self.path) if os.path.isdir(self.path) else ()):
            try:
                found.append(
                    (os.path.getmtime(f"{self.path}/{key}/{_RECORD}"), key, self._read(key))
                )
            except OSError:
                found.append((0, key, None))
        return sorted(found, key=lambda it: it[:2], reverse=True)

    @contextmanager
    def locked(self, while_waiting: Callable[[], object] = lambda: None) -> Iterator[None]:
        """Holds the write lock, which `new_draft`, `publish` and `remove` need.

        It removes unfinished drafts, including those of a killed process.
        `while_waiting` is called now and then, and may raise to end the wait.
        """
        from devmem._core import files

        def wait() -> None:
            if time.monotonic() > deadline:
                raise NotCached(f"another process has held {lock.name} for {WAIT_SECONDS} s")
            while_waiting()

        deadline = time.monotonic() + WAIT_SECONDS
        with open(os.path.join(self.path, "lock"), "ab", buffering=0) as lock:
            _LOCKS.add(lock)
            with files.locked(lock, wait):
                try:
                    self._remove_drafts()
                    yield
                finally:
                    self._remove_drafts()

    def new_draft(self) -> str:
        """An empty folder, in place of any earlier draft."""
        self._remove_drafts()
        draft = self._draft_name()
        os.mkdir(draft, 0o755)
        return draft

    def publish(self, draft: str, key: str, entry: Entry, limit: int) -> Entry:
        """Makes `draft` the entry of that `key`, and drops the least recently used over `limit`."""
        for name in os.listdir(draft):  # or a power cut could lose data and keep its digest
            with open(os.path.join(draft, name), "r+b") as file:
                os.fsync(file.fileno())
        entry = entry._replace(files=self._digests_in(draft))
        with open(os.path.join(draft, _RECORD), "x", encoding="ascii") as file:
            json.dump(entry._asdict(), file)
        self.remove(key)
        room = limit - (0 if entry.refusal else entry.nbytes)
        for count, (_, other, record) in enumerate(self.entries(), 1):
            room -= record.nbytes if record and not record.refusal else 0
            if record is None or room < 0 or count >= _MOST_ENTRIES:
                self.remove(other)
        os.rename(draft, os.path.join(self.path, key))
        return entry

    def remove(self, key: str) -> bool:
        """Removes an entry, and says if it could. Open sessions go on, but on Windows block it."""
        try:
            os.rename(os.path.join(self.path, key), self._draft_name())
        except OSError:
            return False
        return True

    def _read(self, key: str) -> Entry | None:
        try:
            with open(os.path.join(self.path, key, _RECORD), "rb") as file:
                entry = Entry(**json.loads(file.read(2**16)))
        except (OSError, ValueError, TypeError, RecursionError):
            return None
        is_sound = list(map(type, entry)) == [str, str, dict, int, str]
        return entry if is_sound and (entry.refusal or MODEL in entry.files) else None

    def _digests_in(self, folder: str) -> dict[str, str]:
        names = (it for it in os.listdir(folder) if it == MODEL or it.startswith("weights-"))
        return {it: digests.of_file(os.path.join(folder, it), self._digests, True) for it in names}

    def _draft_name(self) -> str:
        return os.path.join(self.path, f"draft-{os.urandom(8).hex()}")

    def _remove_drafts(self) -> None:
        import shutil

        for name in os.listdir(self.path):
            if name.startswith("draft-"):
                shutil.rmtree(os.path.join(self.path, name), ignore_errors=True)


def _is_key(name: str) -> bool:
    return len(name) == KEY_LENGTH and not name.strip("0123456789abcdef")
