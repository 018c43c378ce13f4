"""Every size, offset and shape check, as arithmetic on Python's unbounded integers.

ctypes wraps an integer that is too large without a word, so no number from a user reaches C
before it has passed through here. Ranges are half-open, and nothing is clamped.
"""

from __future__ import annotations

import enum
import math
import sys
from collections.abc import Iterable, Sequence
from operator import index
from typing import Any, SupportsIndex, TypeVar, Union

from devmem.errors import DataTypeError, RangeError

ShapeLike = Union[SupportsIndex, Iterable[SupportsIndex]]

_Member = TypeVar("_Member", bound=enum.IntEnum)

MAX_BYTES = sys.maxsize
MAX_ADDRESS = 2 * sys.maxsize + 1
MAX_INT = 2**31 - 1
MAX_RANK = 64


def integer(value: Any, what: str) -> int:
    try:
        return index(value)
    except TypeError:
        raise DataTypeError(f"{what} must be an integer, not {type(value).__name__}") from None


def bounded(value: Any, low: int, high: int, what: str) -> int:
    """`value` as an int from `low` to `high`, both included."""
    number = integer(value, what)
    if not low <= number <= high:
        raise RangeError(f"{what} must be from {low} to {high}, not {show(number)}")
    return number


def member_of(kind: type[_Member], value: Any, what: str) -> _Member:
    if integer(value, what) not in list(kind):
        raise RangeError(f"{what} must be a member of {kind.__name__}, not {value!r}")
    return kind(value)


def span(start: Any, stop: Any, size: int) -> tuple[int, int]:
    """The range from `start` to `stop` within `size` bytes. A `stop` of None is the end."""
    first = integer(start, "start")
    last = size if stop is None else integer(stop, "stop")
    if not 0 <= first <= last <= size:
        raise RangeError(
            f"bytes [{show(first)}, {show(last)}) are not a range of a {size}-byte buffer: "
            f"0 <= start <= stop <= {size} must hold"
        )
    return first, last


def extent(offset: Any, length: int, size: int) -> tuple[int, int]:
    """The range of `length` bytes at `offset` within `size` bytes."""
    first = integer(offset, "offset")
    if not 0 <= first <= size - length:
        raise RangeError(f"{length} bytes at offset {show(first)} do not fit a {size}-byte buffer")
    return first, first + length


def shape_of(shape: Any) -> tuple[int, ...]:
    """A checked tuple, from one length or an iterable of them."""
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


def byte_size(shape: Sequence[int], bits: int) -> int:
    """The bytes that a checked `shape` takes at `bits` an element, rounded up."""
    # Strides multiply the other dimensions even when one is zero, so those must fit too.
    nbytes = (math.prod(filter(None, shape)) * bits + 7) // 8
    if nbytes > MAX_BYTES:
        raise RangeError(f"shape {tuple(shape)} needs {nbytes} bytes; the limit is {MAX_BYTES}")
    return nbytes if all(shape) else 0


def element_count(nbytes: int, bits: int) -> int:
    """How many elements of `bits` fill `nbytes` exactly."""
    count, spare = divmod(nbytes * 8, bits)
    if spare:
        raise RangeError(f"{nbytes} bytes are not a whole number of {bits}-bit elements")
    return count


def check_aligned(position: int, alignment: int, what: str) -> None:
    if position % alignment:
        raise RangeError(f"{what} ({position}) must be a multiple of {alignment}")


def address_of_block(address: Any, nbytes: int) -> int:
    """An address at which `nbytes` can exist: not null, and not wrapping around."""
    return bounded(address, 1 if nbytes else 0, MAX_ADDRESS - nbytes, "the address")


def overlap(first: int, first_length: int, second: int, second_length: int) -> bool:
    """Whether two ranges, each a start and a length, have a byte in common."""
    return max(first, second) < min(first + first_length, second + second_length)


def row_major_strides(shape: Sequence[int]) -> tuple[int, ...]:
    """In elements."""
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def is_row_major(shape: Sequence[int], strides: Sequence[float]) -> bool:
    """Whether `strides`, in elements, leave no gaps."""
    return not all(shape) or all(
        length == 1 or stride == expected
        for length, stride, expected in zip(shape, strides, row_major_strides(shape))
    )


def show(number: int) -> str:
    """`number` for a message, even one so long that `str` refuses it."""
    try:
        return str(number)
    except ValueError:
        return f"a number of {number.bit_length()} bits"
