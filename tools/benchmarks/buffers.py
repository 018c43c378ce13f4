"""Buffers in host memory, beside numpy."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks import Case
from devmem import Buffer, mr

LARGE = 2**26
BATCH = 200


def cases() -> Iterator[Case]:
    yield _small_allocation()
    yield _first_copy()
    yield from _copies("64 B", 64)
    yield from _copies("64 MiB", LARGE)
    yield _allocation("Allocate, fill and free 64 MiB", mr.HostResource())
    yield _allocation("The same from a pool", mr.PoolResource(mr.HostResource()))


def _small_allocation() -> Case:
    return Case(
        "`Buffer.alloc`, 64 B",
        "`np.zeros`",
        lambda: Buffer.alloc(16, "float32"),
        lambda: np.zeros(16, np.float32),
    )


def _first_copy() -> Case:
    """Each side writes once to each of a batch of targets, which are made outside the timing."""
    source = np.arange(16, dtype=np.float32)

    def ours() -> tuple[float, Any]:
        buffers = [Buffer.alloc(16, "float32") for _ in range(BATCH)]
        start = time.perf_counter()
        for buffer in buffers:
            buffer.copy_from_slice(0, source)
        return (time.perf_counter() - start) / BATCH * 1e6, buffers[-1].to_numpy()

    def peer() -> tuple[float, Any]:
        arrays = [np.zeros(16, np.float32) for _ in range(BATCH)]
        start = time.perf_counter()
        for array in arrays:
            array[0:16] = source
        return (time.perf_counter() - start) / BATCH * 1e6, arrays[-1]

    work = "A Buffer's first `copy_from_slice`, 64 B"
    return Case(work, "`a[i:j] = b`", ours, peer, unit="µs")


def _copies(label: str, nbytes: int) -> Iterator[Case]:
    """Each side has 64 bytes before the range and after it."""
    source = np.random.default_rng(0).random(nbytes // 4, np.float32)
    end, stop = 16 + source.size, 64 + nbytes
    buffer, array = Buffer.alloc(end + 16, "float32"), np.zeros(end + 16, np.float32)

    def assign() -> None:
        array[16:end] = source

    yield Case(
        f"`copy_from_slice`, {label}",
        "`a[i:j] = b`",
        lambda: buffer.copy_from_slice(64, source),
        assign,
        lambda: (buffer.as_numpy(), array),
    )
    yield Case(
        f"`get_owned_slice`, {label}",
        "`a[i:j].tobytes()`",
        lambda: buffer.get_owned_slice(64, stop),
        lambda: array[16:end].tobytes(),
    )


def _allocation(work: str, resource: Any) -> Case:
    def fill(array: Any) -> Any:
        array.fill(7)
        return array[-1]

    return Case(
        work,
        "`np.empty`",
        lambda: fill(Buffer.alloc(LARGE, "uint8", resource, zero=False).as_numpy()),
        lambda: fill(np.empty(LARGE, np.uint8)),
    )
