"""A count of bytes that many threads, and finalizers, may change."""

from __future__ import annotations

from collections import deque

from devmem._core.interrupts import uninterrupted
from devmem._core.locks import if_free, new_lock
from devmem._core.process import after_fork
from devmem._core.weak import WeakValues


class Meter:
    """A total and its peak. Subtracting takes no lock, since the collector frees at any moment."""

    def __init__(self) -> None:
        self._lock = new_lock(is_brief=True)
        self._total = 0
        self._subtracted: deque[int] = deque()
        self.peak = 0
        _METERS.add(self)

    def add(self, nbytes: int, limit: float = float("inf")) -> bool:
        """Adds `nbytes` and returns True, unless the total would then pass `limit`."""
        added = 0
        try:
            with self._lock:
                while self._subtracted:
                    freed = self._subtracted[0]
                    del self._subtracted[0]
                    self._total -= freed
                if self._total + nbytes > limit:
                    return False
                self._total, added = self._total + nbytes, nbytes
                self.peak = max(self.peak, self._total)
                return True
        except BaseException:  # an interrupt
            self.subtract(added)
            raise

    def add_without_waiting(self, nbytes: int, limit: int) -> bool:
        """`add`, except that while another thread is adding it goes by the last known total."""
        fits = if_free(self._lock, self.add, nbytes, limit)
        if fits is None:
            fits = self._total + nbytes <= limit
            self.subtract(-nbytes * fits)
        return fits

    @uninterrupted
    def subtract(self, nbytes: int) -> None:
        self._subtracted += (nbytes,)  # an interrupt could land after a call to `append`

    @property
    def total(self) -> int:
        self.add(0)
        return self._total


_METERS: WeakValues[Meter] = WeakValues()


@after_fork
def _forget_other_threads() -> None:
    for meter in _METERS.values():
        meter._lock = new_lock(is_brief=True)  # noqa: SLF001
