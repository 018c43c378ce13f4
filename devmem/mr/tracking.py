"""An adaptor that counts bytes and remembers who allocated them."""

from __future__ import annotations

import sys
from typing import Any, NamedTuple

from devmem.mr.adapter import SynchronousResourceAdapter
from devmem.mr.meter import Meter


class Leak(NamedTuple):
    """A block that has not been given back, and the line outside devmem that asked for it."""

    address: int
    nbytes: int
    filename: str
    lineno: int

    def __str__(self) -> str:
        return f"{self.nbytes} bytes allocated at {self.filename}:{self.lineno}"


class TrackingResource(SynchronousResourceAdapter):
    def __init__(self, upstream: Any) -> None:
        super().__init__(upstream)
        self._meter = Meter()
        self._blocks: dict[int, Leak] = {}

    @property
    def current_bytes(self) -> int:
        return self._meter.total

    @property
    def peak_bytes(self) -> int:
        return self._meter.peak

    def leaks(self) -> list[Leak]:
        """The blocks that are out now, oldest first."""
        return list(self._blocks.copy().values())

    def _take(self, stream: Any, nbytes: int, alignment: int) -> int:
        line = calling_line()
        address = super()._take(stream, nbytes, alignment)
        self._blocks[address] = Leak(address, nbytes, *line)
        self._meter.add(nbytes)
        return address

    def _give_back(self, stream: Any, address: int, nbytes: int, alignment: int) -> None:
        block = self._blocks.pop(address, None)
        if block is None:
            raise self._not_ours(address)
        self._meter.subtract(block.nbytes)
        super()._give_back(stream, address, nbytes, alignment)


def calling_line() -> tuple[str, int]:
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("devmem."):
        frame = frame.f_back
    return frame.f_code.co_filename, frame.f_lineno
