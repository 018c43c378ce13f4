"""Copies rows of tensors, or parts of rows, without leaving their device where that is possible.

A grid is a tensor of bytes with four axes: rows, lines, positions, and the bytes at a position.
A key-value cache is one as it stands, with a line for each head. On the host a grid is an array,
which keeps nothing alive. On a device it is a TensorView.
"""

from __future__ import annotations

import contextlib
import mmap
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from math import prod
from typing import Any, Callable, NamedTuple

import numpy as np

from devmem import ranges
from devmem._core.process import delays_exit
from devmem._memory.allocation import Allocation
from devmem._memory.heap import host_bytes
from devmem._memory.resources import DEFAULT_ALIGNMENT
from devmem._tensor import arrays, memory
from devmem._tensor.view import TensorView
from devmem.dtypes import CPU, DataType, MemoryType
from devmem.errors import OutOfMemoryError

Grid = Any
_SMALLEST_MAPPED = 2**17


class Move(NamedTuple):
    """The positions from `start` up to `stop`, in each line of row `origin`, go to row `to`."""

    to: int
    origin: int
    start: int = 0
    stop: int = 1


def at(address: int, nbytes: int, rows: int, lines: int = 1, positions: int = 1) -> Grid:
    """Host memory as a grid."""
    shape = rows, lines, positions, nbytes and nbytes // (rows * lines * positions)
    return np.ndarray(shape, np.uint8, host_bytes(address, nbytes) if nbytes else None)


def of(tensor: TensorView, rows: int, lines: int = 1, positions: int = 1) -> Grid:
    """The tensor's own memory as a grid."""
    if tensor.allocation.memory_type is CPU or not tensor.nbytes:
        return at(tensor.address, tensor.nbytes, rows, lines, positions)
    shape = rows, lines, positions, tensor.nbytes // (rows * lines * positions)
    return tensor._replace(shape=shape, dtype=DataType.UINT8)


def new(shape: tuple[int, ...], dtype: DataType, resource: Any, zero: bool = False) -> TensorView:
    """A tensor from a device's `resource`. With None, it takes the host's pages as it is used."""
    nbytes = ranges.bytes_for(shape, dtype.bits)
    if resource is not None and nbytes:
        block = memory.allocate(resource, nbytes)
        if zero:
            block.zero(None)
        return TensorView.whole(block, shape, dtype)
    try:
        is_mapped = zero and nbytes >= _SMALLEST_MAPPED
        allocate = _map if is_mapped else np.zeros if zero else np.empty
        storage = allocate(nbytes + DEFAULT_ALIGNMENT, np.uint8)
    except (MemoryError, OSError, OverflowError, ValueError):
        raise OutOfMemoryError(f"cannot allocate {nbytes} bytes for shape {list(shape)}") from None
    start = storage.ctypes.data
    block = Allocation(start + -start % DEFAULT_ALIGNMENT, nbytes, storage)
    return TensorView.whole(block, shape, dtype)


def resource_of(tensor: TensorView) -> Any:
    """What `new` needs to make a tensor in the same memory."""
    return None if tensor.allocation.memory_type is CPU else tensor.allocation.resource


def equal_rows(grids: Iterable[Grid], pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Those of the `pairs` of rows that are equal in all of `grids`."""
    for grid in grids:
        if pairs:
            rows = arrays.copy_out(grid) if type(grid) is TensorView else grid
            pairs = [it for it in pairs if np.array_equal(rows[it[0]], rows[it[1]])]
    return pairs


def copy(pairs: Iterable[tuple[Grid, Grid]], moves: Sequence[Move]) -> None:
    """Makes the `moves` in each pair of a target and a source, which are in the same memory.

    No move may write what another reads.
    """
    moves, on_gpu = [it for it in moves if it.start < it.stop], []
    for target, source in pairs if moves else ():
        if type(target) is not TensorView:
            for to, origin, start, stop in moves:
                target[to, :, start:stop] = source[origin, :, start:stop]
        elif target.allocation.memory_type is MemoryType.GPU:
            on_gpu.append((target, source))
        else:  # its provider copies only whole blocks
            staged = arrays.copy_out(target)
            copy([(staged, staged if source is target else arrays.copy_out(source))], moves)
            target.copy_from(arrays.from_array(staged))
    if on_gpu:
        _copy_on_gpu(on_gpu, moves)


def reordering(grids: Sequence[Grid], moves: Sequence[Move]) -> Iterator[Callable[[], None]]:
    """The calls that make `moves` within each of `grids`, as if all were made at the same time.

    Make them in order. One that was cut short can be made again.
    """
    pending, in_place = [*moves], [(it, it) for it in grids]
    while pending:
        read = {it.origin for it in pending}
        if not (free := [it for it in pending if it.to not in read]):
            break
        yield partial(copy, in_place, free)
        pending = [it for it in pending if it.to in read]
    if pending:  # rows that take one another's places
        rows, used = len(pending), max(it.stop for it in pending)
        spares = [_like(it, (rows, it.shape[1], used, it.shape[3])) for it in grids]
        saved = [it._replace(to=row) for row, it in enumerate(pending)]
        restored = [it._replace(origin=row) for row, it in enumerate(pending)]
        yield partial(copy, [*zip(spares, grids)], saved)
        yield partial(copy, [*zip(grids, spares)], restored)


def _map(nbytes: int, dtype: Any) -> Any:
    """Zeros in small pages. numpy would ask for huge ones, which a few bytes in each line fill."""
    pages = mmap.mmap(-1, nbytes, access=mmap.ACCESS_COPY)
    with contextlib.suppress(AttributeError, OSError):  # only Linux may have them
        pages.madvise(mmap.MADV_NOHUGEPAGE)
    return np.frombuffer(pages, dtype)


def _like(grid: Grid, shape: tuple[int, ...]) -> Grid:
    is_on_device = type(grid) is TensorView
    return new(shape, grid.dtype, resource_of(grid)) if is_on_device else np.empty(shape, np.uint8)


@delays_exit
def _copy_on_gpu(pairs: list[tuple[TensorView, TensorView]], moves: Sequence[Move]) -> None:
    from devmem.cuda._queues import LEGACY, Queue
    from devmem_raw.cudart import cudaMemcpyDefault

    def corner(grid: TensorView, row: int, position: int) -> tuple[int, int]:
        """The address of a position in a row's first line, and the distance between lines."""
        pitch = prod(grid.shape[2:])
        return grid.address + row * grid.shape[1] * pitch + position * grid.shape[3], pitch

    queue = Queue(LEGACY, pairs[0][0].allocation.device_id)
    accesses = [it.access(it is pair[0]) for pair in pairs for it in pair]
    with queue.work(accesses, pairs, wait=True):
        for target, source in pairs:
            _, lines, _, size = target.shape
            for to, origin, start, stop in moves:
                ends = *corner(target, to, start), *corner(source, origin, start)
                extent = (stop - start) * size, lines
                queue.runtime.cudaMemcpy2DAsync(*ends, *extent, cudaMemcpyDefault, queue.address)
