"""An adaptor that counts bytes and remembers who allocated them."""

from __future__ import annotations

from typing import Any, NamedTuple

from devmem._core.diagnose import calling_line
from devmem._core.interrupts import uninterrupted
from devmem._memory.resources import give_back
from devmem.mr._meter import Meter
from devmem.mr.adapter import SynchronousResourceAdapter


class Leak(NamedTuple):
    """A block that has not been freed: its bare `address`, and its size, `nbytes`.

    `filename` and `lineno` give the line outside devmem that allocated it.
    """

    address: int
    nbytes: int
    filename: str
    lineno: int

    def __str__(self) -> str:
        return f"{self.nbytes} bytes allocated at {self.filename}:{self.lineno}"


class TrackingResource(SynchronousResourceAdapter):
    """An adaptor that counts the bytes taken from `upstream`, and records who took each block."""

    def __init__(self, upstream: Any) -> None:
        super().__init__(upstream)
        self._meter = Meter()
        self._blocks: dict[int, Leak] = {}

    @property
    def current_bytes(self) -> int:
        """The bytes that are allocated and not yet freed."""
        return self._meter.total

    @property
    def peak_bytes(self) -> int:
        """The highest that `current_bytes` has been."""
        return self._meter.peak

    def leaks(self) -> list[Leak]:
        """Returns the blocks that are allocated and not yet freed, oldest first."""
        return list(self._blocks.copy().values())

    def _take(self, stream: Any, nbytes: int, alignment: int) -> int:
        line = calling_line()
        address = super()._take(stream, nbytes, alignment)
        try:
            leak = Leak(address, nbytes, *line)
            self._meter.add(nbytes)
        except BaseException:  # an interrupt
            give_back(self.upstream, stream, address, nbytes, alignment)
            raise
        self._blocks[address] = leak
        return address

    @uninterrupted
    def _give_back(self, stream: Any, address: int, nbytes: int, alignment: int) -> None:
        block = self._pop(self._blocks, address)
        self._meter.subtract(block.nbytes)
        give_back(self.upstream, stream, address, nbytes, alignment)
