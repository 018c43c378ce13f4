"""Checks of sizes, offsets and shapes, as arithmetic on Python's unbounded integers.

>>> from devmem import ranges
>>> ranges.byte_size((2, 3), bits=32)
24
>>> ranges.extent(20, 8, size=24)
Traceback (most recent call last):
devmem.errors.RangeError: 8 bytes at offset 20 do not fit a 24-byte buffer

ctypes silently wraps an integer that is too large, so devmem passes every number through here
before it reaches C. Ranges are half-open, and nothing is clamped. numpy's integers are converted
first, so they cannot overflow. A check raises DataTypeError for a value that is not an integer, and
RangeError for one that is out of bounds, such as a negative length.
"""

from __future__ import annotations

import enum
import math
import sys
from collections.abc import Iterable, Sequence
from operator import index
from typing import Any, SupportsIndex, TypeVar, Union

from devmem.errors import DataTypeError, RangeError

__all__ = [
    "bounded",
    "byte_size",
    "check_aligned",
    "element_count",
    "extent",
    "is_row_major",
    "overlap",
    "row_major_strides",
    "shape_of",
    "span",
]

ShapeLike = Union[SupportsIndex, Iterable[SupportsIndex]]

_Member = TypeVar("_Member", bound=enum.IntEnum)

MAX_BYTES = sys.maxsize
MAX_ADDRESS = 2 * sys.maxsize + 1
MAX_INT = 2**31 - 1
MAX_RANK = 64


def integer(value: Any, what: str) -> int:
    """Returns `value` as an int, or raises a DataTypeError that calls it `what`.

    Anything with `__index__` is accepted, so numpy's integers are and floats are not.
    """
    try:
        return index(value)
    except TypeError:
        raise DataTypeError(f"{what} must be an integer, not {type(value).__name__}") from None


def bounded(value: Any, low: int, high: int, what: str = "the value") -> int:
    """Returns `value` as an int from `low` to `high`, both included.

    Otherwise raises a RangeError that calls it `what`.
    """
    number = integer(value, what)
    if not low <= number <= high:
        raise RangeError(f"{what} must be from {low} to {high}, not {show(number)}")
    return number


def member_of(kind: type[_Member], value: Any, what: str) -> _Member:
    """Returns the member of the IntEnum `kind` whose number is `value`.

    Otherwise raises a RangeError that calls it `what`.
    """
    if integer(value, what) not in list(kind):
        raise RangeError(f"{what} must be a member of {kind.__name__}, not {value!r}")
    return kind(value)


def span(start: Any, stop: Any, size: int) -> tuple[int, int]:
    """Returns `start` and `stop` as ints, or raises RangeError unless they lie within `size` bytes.

    A `stop` of None means the end.
    """
    first = integer(start, "start")
    if type(size) is not int:  # here and below, this is quicker than a call
        size = integer(size, "size")
    last = size if stop is None else integer(stop, "stop")
    if not 0 <= first <= last <= size:
        raise RangeError(
            f"bytes [{show(first)}, {show(last)}) are not a range of a {size}-byte buffer: "
            f"0 <= start <= stop <= {size} must hold"
        )
    return first, last


def extent(offset: Any, length: int, size: int) -> tuple[int, int]:
    """Returns the start and stop of `length` bytes at byte `offset`.

    Raises RangeError unless they lie within `size` bytes.
    """
    first = integer(offset, "offset")
    if type(length) is not int or type(size) is not int:
        length, size = integer(length, "length"), integer(size, "size")
    last = first + length
    if not 0 <= first <= last <= size:
        raise RangeError(
            f"{show(length)} bytes at offset {show(first)} do not fit a {size}-byte buffer"
        )
    return first, last


def shape_of(shape: Any) -> tuple[int, ...]:
    """Returns `shape`, which is one length or an iterable of lengths, as a tuple of ints.

    Raises RangeError for a length outside 0 to `sys.maxsize`, or for more than 64 of them.
    """
    if type(shape) is int and 0 <= shape <= MAX_BYTES:
        return (shape,)
    if type(shape) is tuple and len(shape) <= MAX_RANK:
        for length in shape:
            if type(length) is not int or not 0 <= length <= MAX_BYTES:
                break
        else:  # there is nothing to convert or to refuse
            return shape
    if isinstance(shape, (str, bytes, bytearray, set, frozenset, dict)):
        raise DataTypeError(f"a shape is an integer or a tuple of them, not {type(shape).__name__}")
    try:
        lengths = iter(shape)
    except TypeError:
        lengths = iter((shape,))
    checked: list[int] = []
    for length in lengths:
        if len(checked) >= MAX_RANK:
            raise RangeError(f"a shape has at most {MAX_RANK} dimensions")
        checked.append(bounded(length, 0, MAX_BYTES, "each dimension of a shape"))
    return tuple(checked)


def byte_size(shape: Any, bits: int) -> int:
    """Returns the size in bytes, rounded up, of a tensor with `bits` bits in each element.

    `shape` is whatever `shape_of` takes. Raises RangeError if the size is over `sys.maxsize`.
    """
    if (bits := integer(bits, "bits")) < 0:  # numpy has strings of no width
        raise RangeError(f"bits cannot be {show(bits)}")
    return bytes_for(shape_of(shape), bits)


def bytes_for(shape: Sequence[int], bits: int) -> int:
    """`byte_size` for a `shape` that has come from `shape_of`, and the `bits` of a dtype."""
    count = math.prod(shape)
    # Strides multiply the other dimensions even when one is zero, so those must fit too.
    nbytes = ((count or math.prod(filter(None, shape))) * bits + 7) // 8
    if nbytes > MAX_BYTES:
        raise RangeError(f"shape {tuple(shape)} needs {nbytes} bytes; the limit is {MAX_BYTES}")
    return nbytes if count else 0


def element_count(nbytes: int, bits: int) -> int:
    """Returns how many elements of `bits` bits fill `nbytes` bytes.

    Raises RangeError if that is not a whole number.
    """
    if type(nbytes) is not int or type(bits) is not int:
        nbytes, bits = integer(nbytes, "nbytes"), integer(bits, "bits")
    if nbytes < 0 or bits < 1:
        raise RangeError(f"{show(nbytes)} bytes cannot hold {show(bits)}-bit elements")
    count, spare = divmod(nbytes * 8, bits)
    if spare:
        raise RangeError(f"{nbytes} bytes are not a whole number of {bits}-bit elements")
    return count


def check_aligned(position: int, alignment: int, what: str = "the offset") -> None:
    """Raises RangeError unless `position`, an offset or address, is a multiple of `alignment`.

    Both are in bytes. The message calls the position `what`.
    """
    if type(position) is not int or type(alignment) is not int:
        position, alignment = integer(position, what), integer(alignment, "alignment")
    if alignment < 1:
        raise RangeError(f"alignment must be positive, not {show(alignment)}")
    if position % alignment:
        raise RangeError(f"{what} ({position}) must be a multiple of {alignment}")


def address_of_block(address: Any, nbytes: int) -> int:
    """Returns `address` as an int, if a block of `nbytes` bytes could start there.

    Raises RangeError if the block would pass the end of memory, or is at 0 and not empty.
    """
    return bounded(address, 1 if nbytes else 0, MAX_ADDRESS - nbytes, "the address")


def overlap(first: int, first_length: int, second: int, second_length: int) -> bool:
    """Whether two ranges have a byte in common.

    One is `first_length` bytes from `first`, and the other `second_length` bytes from `second`.
    """
    if not type(first) is type(first_length) is type(second) is type(second_length) is int:
        first, second = integer(first, "first"), integer(second, "second")
        first_length = integer(first_length, "first_length")
        second_length = integer(second_length, "second_length")
    if first_length < 0 or second_length < 0:
        raise RangeError(f"a length cannot be {show(min(first_length, second_length))}")
    later = max(first, second)
    return later < first + first_length and later < second + second_length


def row_major_strides(shape: Sequence[int]) -> tuple[int, ...]:
    """Returns the strides, in elements, of a row-major tensor of this `shape` with no gaps."""
    strides, stride = [], 1
    for length in reversed(shape_of(shape)):
        strides.append(stride)
        stride *= length
    return tuple(reversed(strides))


def is_row_major(shape: Sequence[int], strides: Sequence[float]) -> bool:
    """Whether `strides`, in elements, lay out `shape` in row-major order with no gaps.

    The stride of an axis of length 1 does not matter, and nor do those of an empty tensor. Raises
    RangeError unless there is one stride for each axis.
    """
    shape = shape_of(shape)
    if len(strides) != len(shape):
        raise RangeError(f"shape {shape} needs {len(shape)} strides, not {len(strides)}")
    expected = 1
    for length, stride in zip(reversed(shape), reversed(strides)):
        if length != 1 and stride != expected:
            return not all(shape)
        expected *= length
    return True


def show(number: int) -> str:
    """Returns `number` as text for a message, even if it is so long that `str` refuses it."""
    try:
        return str(number)
    except ValueError:
        return f"a number of {number.bit_length()} bits"
