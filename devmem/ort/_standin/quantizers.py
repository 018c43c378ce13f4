"""The block-wise weight quantizers of the official package's compiled module, in numpy.

`onnxruntime.quantization` calls these, and the C API has nothing like them. Each cuts a matrix
into blocks, gives every block a scale and perhaps a zero point, and replaces every weight with a
code of a few bits, so that `weight` is about `(code - zero_point) * scale`.

The results are the bytes that the official 1.32 writes on x86-64, oddities included. So the
arithmetic is all in float32, and its order matters. The caller allocates the outputs, which may
have any shape and room to spare. Mistakes that the official functions let pass raise
InvalidArgument here, before anything is written.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from devmem.ort.errors import InvalidAccess, InvalidShape, InvalidType, Refused

__all__ = [
    "pack_fp4_weights_for_cuda_moe_gemm",
    "quantize_matmul_2bits",
    "quantize_matmul_4bits",
    "quantize_matmul_8bits",
    "quantize_matmul_bnb4",
    "quantize_qdq_matmul_2bits",
    "quantize_qdq_matmul_4bits",
]

_Array = NDArray[Any]

_CHUNK = 1 << 17  # weights at a time: few enough for the temporaries to stay in the cache
_BLOCK_SIZES = (16, 32, 64, 128, 256)
_LARGEST = np.finfo(np.float32).max
# Adding this and truncating rounds ties away from zero. 0.5 would round this very number up too.
_ALMOST_HALF = np.nextafter(np.float32(0.5), np.float32(0))

# Where one level of each 4-bit float format ends and the next begins, on a scale of -1 to 1.
# Keep to float32's digits: an exact midpoint of two levels can round to the wrong neighbour.
_FP4_EDGES = (0.00260417, 0.0859375, 0.20833333, 0.29166667, 0.4166667, 0.583333, 0.8333333)
_FP4_CODES = np.array([0, 1, 6, 7, 4, 5, 2, 3], np.uint8)  # by magnitude; 8 is the sign
_NF4_EDGES = (
    *(-0.84809643, -0.6106329, -0.45999527, -0.33967942, -0.2346074),
    *(-0.13791174, -0.045525018, 0.03979015, 0.120255254, 0.20352125),
    *(0.29201376, 0.38931254, 0.5016634, 0.6427869, 0.8614784),
)


def _quantize_nbits(
    bits: int,
    dst: _Array,
    src: ArrayLike,
    scales: _Array,
    zero_points: _Array,
    block_size: int,
    n: int,
    k: int,
    is_symmetric: bool,
    /,
) -> None:
    """Makes the inputs of a MatMulNBits node from `src`, a matrix of `k` rows and `n` columns.

    A block is `block_size` weights of one column. Column after column, `dst` gets the packed
    codes, `scales` a number for each block, and `zero_points` the blocks' packed zero points.
    If `is_symmetric`, the zero point is the middle code and `zero_points` is left alone.
    """
    block_size, n, k = _sizes(block_size, n, k)
    per_byte, blocks, middle = 8 // bits, _ceil(k, block_size), 1 << (bits - 1)
    matrix = _source(src, scales, k, n)
    scales = _output("scales", scales, matrix.dtype, n, blocks).T
    dst = _output("dst", dst, np.uint8, n, blocks * block_size // per_byte).T
    if not is_symmetric:
        zero_points = _output("zero_points", zero_points, np.uint8, n, _ceil(blocks, per_byte)).T
    if not matrix.size:
        return

    with np.errstate(all="ignore"):
        zeros = _calibrate(matrix, block_size, bits, is_symmetric, scales)
        for top, values, offsets in _scaled_rows(matrix, block_size, scales, zeros):
            values += offsets
            packed = _pack(_round_within(values, 0, 2**bits - 1), bits)
            dst[top // per_byte :][: len(packed)] = packed
    if not is_symmetric:
        zero_points[...] = _pack(zeros, bits, fill=middle)
    # The official loop reuses a buffer, which it clears every `block_size` bytes. So the spare
    # bits of a column's last byte repeat those of the byte before.
    last, used = divmod(k, per_byte)
    if used and last % block_size:
        dst[last] |= dst[last - 1] >> (used * bits) << (used * bits)


def _quantize_qdq(
    lone_bits: int,
    dst: _Array,
    src: ArrayLike,
    scales: _Array,
    zero_points: _Array,
    block_size: int,
    n: int,
    k: int,
    is_symmetric: bool,
    /,
) -> bool:
    """Makes the inputs of a DequantizeLinear node from `src`, of `k` rows and `n` columns.

    A block is `block_size` weights of one column, but here the outputs go row after row. If
    `is_symmetric`, the codes are int4 and `zero_points` is left alone; if not, they are uint4.
    Returns whether they are signed. `_store_nibbles` explains `lone_bits`.
    """
    block_size, n, k = _sizes(block_size, n, k, any_block=True)
    if not n * k:
        raise Refused(f"there is nothing to quantize in a matrix of {k} by {n}")
    blocks = _ceil(k, block_size)
    matrix = _source(src, scales, k, n)
    scales = _output("scales", scales, matrix.dtype, blocks, n)
    dst = _output("dst", dst, np.uint8, _ceil(k * n, 2))
    if not is_symmetric:
        zero_points = _output("zero_points", zero_points, np.uint8, _ceil(blocks * n, 2))

    with np.errstate(all="ignore"):
        zeros = _calibrate(matrix, block_size, 4, is_symmetric, scales)
        for top, values, offsets in _scaled_rows(matrix, block_size, scales, zeros):
            # x86 converts what is too large for an int32 to the lowest one.
            values[values >= 2.0**31] = -np.inf
            codes = np.clip(_round_within(values, -15, 15) + offsets, 0, 15).astype(np.uint8)
            _store_nibbles(dst[top * n // 2 :], codes ^ 8 if is_symmetric else codes, lone_bits)
    if not is_symmetric:
        _store_nibbles(zero_points, zeros, lone_bits)
    return bool(is_symmetric)


quantize_matmul_2bits = partial(_quantize_nbits, 2)
quantize_matmul_4bits = partial(_quantize_nbits, 4)
quantize_matmul_8bits = partial(_quantize_nbits, 8)
# Whatever its name says, the official function for 2 bits makes codes of 4 bits.
quantize_qdq_matmul_2bits = partial(_quantize_qdq, 2)
quantize_qdq_matmul_4bits = partial(_quantize_qdq, 4)


def quantize_matmul_bnb4(
    dst: _Array, src: ArrayLike, absmax: _Array, block_size: int, quant_type: int, n: int, k: int, /
) -> None:
    """Makes the inputs of a MatMulBnb4 node from `src`, a matrix of `n` rows and `k` columns.

    A block is `block_size` consecutive weights, and may span rows. `absmax` gets each block's
    largest magnitude, and `dst` two codes to a byte, the first in the high half. The codes are
    bitsandbytes' FP4 if `quant_type` is 0, and its NF4 if that is 1.
    """
    block_size, n, k = _sizes(block_size, n, k)
    if quant_type not in (0, 1):
        raise Refused(f"quant_type must be 0 (FP4) or 1 (NF4), not {quant_type!r}")
    weights = _source(src, absmax, n, k).reshape(-1)
    absmax = _output("absmax", absmax, weights.dtype, _ceil(n * k, block_size))
    dst = _output("dst", dst, np.uint8, _ceil(n * k, 2))

    with np.errstate(all="ignore"):
        for start in range(0, n * k, _CHUNK):
            part = weights[start : start + _CHUNK]
            values = np.zeros(_ceil(len(part), block_size) * block_size, np.float32)
            values[: len(part)] = part
            magnitudes = np.abs(values)
            magnitudes[np.isnan(magnitudes)] = 0
            # Magnitudes sort as their bits do, and numpy is faster with short runs of integers.
            starts = np.arange(0, len(values), block_size)
            largest = np.maximum.reduceat(magnitudes.view(np.int32), starts).view(np.float32)
            absmax[start // block_size :][: len(largest)] = largest
            values *= _reciprocal(largest).repeat(block_size)
            values[len(part) :] = 0
            values = values[: len(part) + len(part) % 2]
            if quant_type == 0:
                codes = _FP4_CODES.take(_rank(np.abs(values), _FP4_EDGES))
                codes += (values < 0) * np.uint8(8)
            else:
                codes = _rank(values, _NF4_EDGES)
            dst[start // 2 :][: len(codes) // 2] = codes[::2] * 16 + codes[1::2]


def pack_fp4_weights_for_cuda_moe_gemm(q_weights: ArrayLike, N: int, K: int) -> NDArray[np.uint8]:
    """Transposes an `N` by `K` matrix of 4-bit codes, two to a byte, and returns it flat."""
    n, k = operator.index(N), operator.index(K)
    if min(n, k) <= 0 or n % 2 or k % 2:
        raise InvalidShape(f"N and K must be positive and even, not {n} and {k}")
    pairs = np.asarray(q_weights, np.uint8)
    if pairs.shape != (n, k // 2):
        raise InvalidShape(f"q_weights must have the shape {(n, k // 2)}, not {pairs.shape}")
    result = np.empty((k, n // 2), np.uint8)
    step = _ceil(_CHUNK, k)
    for left in range(0, n // 2, step):
        part = pairs[2 * left : 2 * (left + step)]
        result[::2, left : left + step] = _pack(part & 15, 4).T
        result[1::2, left : left + step] = _pack(part >> 4, 4).T
    return result.reshape(-1)


def _calibrate(
    matrix: _Array, block_size: int, bits: int, is_symmetric: bool, scales: _Array
) -> _Array:
    """Fills `scales`, which has a row for each row of blocks, and returns the zero points."""
    middle, highest = 1 << (bits - 1), (1 << bits) - 1
    zeros = np.full(scales.shape, middle, np.uint8)
    for where, blocks in _tiles(matrix, block_size):
        low, high = _extremes(blocks.astype(np.float32, copy=False))
        if is_symmetric:
            # The weight of largest magnitude gets code 0, as that side has one more step.
            scales[where] = np.where(abs(high) > abs(low), high, low) / np.float32(-middle)
        else:
            below = abs(np.minimum(low, 0))
            scales[where] = step = (np.maximum(high, 0) + below) / np.float32(highest)
            zeros[where] = _round_within(np.where(step == 0, step, below / step), 0, highest)
    return zeros


def _tiles(matrix: _Array, block_size: int) -> Iterator[tuple[tuple[slice, slice], _Array]]:
    """Yields a place among the scales, and its weights by block, row in the block and column."""
    k, n = matrix.shape
    width = min(n, max(16, _CHUNK // block_size))  # any narrower would waste cache lines
    top = 0
    while top < k:
        height = min(block_size, k - top)
        count = min((k - top) // height, _ceil(_CHUNK, height * width))
        band = matrix[top : top + count * height].reshape(count, height, n)
        rows = slice(top // block_size, top // block_size + count)
        for left in range(0, n, width):
            columns = slice(left, left + width)
            yield (rows, columns), band[:, :, columns]
        top += count * height


def _extremes(blocks: _Array) -> tuple[_Array, _Array]:
    """The lowest and highest along axis 1, as a scan finds them that moves only on `<` or `>`.

    Such a scan passes over NaN, and keeps the sign of the first of several zeros.
    """
    low, first = blocks.min(axis=1), blocks[:, 0]
    if np.isnan(low).any():
        missing = np.isnan(blocks)
        first = np.take_along_axis(blocks, missing.argmin(axis=1, keepdims=True), axis=1)[:, 0]
        blocks = np.where(missing, first[:, None], blocks)
        low = blocks.min(axis=1)
    high = blocks.max(axis=1)
    low = np.where(low == first, first, low)
    return np.where(low < _LARGEST, low, _LARGEST), np.where(high > -_LARGEST, high, -_LARGEST)


def _scaled_rows(
    matrix: _Array, block_size: int, scales: _Array, zeros: _Array
) -> Iterator[tuple[int, _Array, _Array]]:
    """Yields a row's number, some rows from there divided by their scales, and their zero points.

    The row's number is a multiple of 16, so that its codes begin a byte in every layout.
    """
    k, n = matrix.shape
    step = _ceil(_CHUNK, 16 * n) * 16
    for top in range(0, k, step):
        block = np.arange(top, min(top + step, k)) // block_size
        values = _reciprocal(scales[block[0] : block[-1] + 1]).take(block - block[0], axis=0)
        values *= matrix[top : top + step]
        yield top, values, zeros.take(block, axis=0)


def _reciprocal(scales: _Array) -> _Array:
    """1 / `scales` in float32, but 0 for a scale of 0."""
    scales = scales.astype(np.float32, order="C")
    return np.where(scales == 0, np.float32(0), np.float32(1) / scales)


def _round_within(values: _Array, lowest: int, highest: int) -> _Array:
    """Clamps and rounds `values`, using them up. Ties go away from zero, and NaN to `lowest`."""
    values[np.isnan(values)] = lowest
    np.clip(values, lowest, highest, out=values)
    values += np.copysign(_ALMOST_HALF, values) if lowest < 0 else _ALMOST_HALF
    return values.astype(np.int8 if lowest < 0 else np.uint8)


def _rank(values: _Array, edges: tuple[float, ...]) -> _Array:
    """How many of `edges` each value exceeds. For so few, this is faster than a binary search."""
    rank = np.zeros(values.shape, np.uint8)
    for edge in edges:
        rank += (values > np.float32(edge)).view(np.uint8)
    return rank


def _pack(codes: _Array, bits: int, fill: int = 0) -> _Array:
    """Packs along axis 0, from the low bits up. `fill` stands for codes that the end lacks."""
    per_byte = 8 // bits
    packed = codes[::per_byte].copy()
    for place in range(1, per_byte):
        part = codes[place::per_byte]
        packed[: len(part)] |= part * np.uint8(1 << place * bits)
        packed[len(part) :] |= fill << place * bits
    return packed


def _store_nibbles(out: _Array, codes: _Array, lone_bits: int) -> None:
    """Packs a matrix of 4-bit codes into the start of `out`, with no padding between rows.

    The official loop takes 128 columns of a row at a time. A code whose byte is shared with
    another such run, or with nothing, is stored on its own as a field of `lone_bits` bits, and
    the rest of that byte is kept. With 2 this loses data, and only rows of odd length have any.
    """
    flat, n = codes.reshape(-1), codes.shape[1]
    runs = (np.arange(0, flat.size, n)[:, None] + np.arange(0, n, 128)).reshape(-1)
    runs = np.append(runs, flat.size)
    seconds = runs[runs % 2 == 1]
    before = out[seconds // 2]
    out[: _ceil(flat.size, 2)] = _pack(flat, 4)
    out[seconds // 2] = before
    mask = (1 << lone_bits) - 1
    for lone, shift in (seconds - 1, 0), (seconds[seconds < flat.size], lone_bits):
        out[lone // 2] = out[lone // 2] & (255 ^ mask << shift) | (flat[lone] & mask) << shift


def _sizes(block_size: int, n: int, k: int, any_block: bool = False) -> tuple[int, int, int]:
    """Checks the three, and returns them as Python's integers, which cannot overflow."""
    block_size, n, k = operator.index(block_size), operator.index(n), operator.index(k)
    if block_size <= 0 or not (any_block or block_size in _BLOCK_SIZES):
        allowed = "positive" if any_block else f"one of {_BLOCK_SIZES}"
        raise Refused(f"the block size must be {allowed}, not {block_size}")
    if n < 0 or k < 0:
        raise Refused(f"N and K cannot be negative, and are {n} and {k}")
    return block_size, n, k


def _source(src: ArrayLike, scales: _Array, rows: int, columns: int) -> _Array:
    """The weights as a matrix of float16 if they and the scales are that, or else of float32."""
    array = np.asarray(src)
    if array.dtype != np.float16 or getattr(scales, "dtype", None) != np.float16:
        array = array.astype(np.float32, copy=False)
    # There may be rows to spare: MatMulNBitsQuantizer pads its matrices.
    if array.size < rows * columns or (array.ndim == 2 and array.shape[1] != columns):
        raise InvalidShape(f"src must be {rows} by {columns}, but has the shape {array.shape}")
    # The official functions ignore strides, and so scramble a transposed matrix.
    return array.reshape(-1)[: rows * columns].reshape(rows, columns)


def _output(name: str, array: object, dtype: DTypeLike, *shape: int) -> _Array:
    """Checks that `array` can be written in place, and returns its start with this shape."""
    if not isinstance(array, np.ndarray) or array.dtype != dtype:
        found = getattr(array, "dtype", type(array).__name__)
        raise InvalidType(f"{name} must be a numpy array of {np.dtype(dtype)}, not {found}")
    if not (array.flags.c_contiguous and array.flags.writeable):
        raise InvalidAccess(f"{name} is written in place, so it must be C-contiguous and writable")
    size = math.prod(shape)
    if array.size < size:
        raise InvalidShape(f"{name} needs {size} elements, and has {array.size}")
    return np.asarray(array).reshape(-1)[:size].reshape(shape)


def _ceil(dividend: int, divisor: int) -> int:
    return -(-dividend // divisor)
