"""Each `test_<function>_...` holds that function of `ranges` to plain Python integers."""

import itertools
import math
import sys
from unittest import mock

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from devmem import DataTypeError, RangeError, ranges, testing

numbers = testing.offsets(20, valid=None)
sizes = numbers.map(abs)
widths = testing.dtypes().map(lambda it: it.bits)
ADDRESSES = 2 * (sys.maxsize + 1)
SMALL = range(-2, 6)


def outcome(function, *args):
    try:
        return function(*args)
    except RangeError:
        return "refused"


def test_constants_are_the_limits_of_c():
    assert (sys.maxsize, 2**31 - 1, 64) == (ranges.MAX_BYTES, ranges.MAX_INT, ranges.MAX_RANK)
    assert np.iinfo(np.uintp).max == ranges.MAX_ADDRESS


@pytest.mark.parametrize("value", [1.0, "1", None, np.float32(1), [1]])
def test_only_integers_are_numbers(value):
    with pytest.raises(DataTypeError, match="start must be an integer"):
        ranges.span(value, 4, 8)


def test_numpy_integers_do_not_wrap():
    assert ranges.extent(np.uint8(255), 2, 300) == (255, 257)
    half = np.intp(1) << 4 * np.intp().itemsize  # whose square wraps to 0
    assert outcome(ranges.byte_size, ranges.shape_of(np.array([half, half])), 8) == "refused"


@pytest.mark.parametrize(
    ("check", "arguments"),
    [
        (ranges.span, (100, 120, 127)),
        (ranges.extent, (100, 20, 127)),
        (ranges.byte_size, (100, 32)),
        (ranges.element_count, (100, 4)),
        (ranges.check_aligned, (100, 4)),
        (ranges.overlap, (100, 100, 120, 100)),
    ],
)
def test_each_argument_may_be_a_narrow_numpy_integer_but_not_a_float(check, arguments):
    expected = repr(check(*arguments))
    assert repr(check(*map(np.int8, arguments))) == expected
    for at, value in enumerate(arguments):
        assert repr(check(*arguments[:at], np.int8(value), *arguments[at + 1 :])) == expected
        with pytest.raises(DataTypeError, match="must be an integer"):
            check(*arguments[:at], float(value), *arguments[at + 1 :])


def test_a_shape_is_converted_or_refused_wherever_one_is_taken():
    shape = tuple(np.int8([100, 100, 100]))
    assert ranges.byte_size(shape, 8) == ranges.byte_size(iter(shape), 8) == 10**6
    assert ranges.byte_size((True, 2), 8) == 2
    assert ranges.row_major_strides(shape) == (10_000, 100, 1)
    assert ranges.is_row_major(shape, (10_000, 100, 1))
    for check, *rest in [(ranges.byte_size, 8), (ranges.is_row_major, (1, 1))]:
        assert outcome(check, (-1, -1), *rest) == "refused"
        with pytest.raises(DataTypeError):
            check((2, 1.0), *rest)
    assert outcome(ranges.row_major_strides, (2, -1)) == "refused"


def test_a_number_too_long_to_print_is_still_a_range_error():
    with pytest.raises(RangeError):
        ranges.span(10**5000, None, 8)


@given(numbers, numbers, numbers)
@example(0, 0, 0)
@example(-1, 0, 0)
@example(1, 0, 0)
def test_bounded_includes_both_ends(value, low, high):
    expected = value if value in range(low, high + 1) else "refused"
    assert outcome(ranges.bounded, value, low, high, "it") == expected


def test_span_is_what_slicing_gives_without_clamping():
    for start, stop, size in itertools.product(SMALL, [None, *SMALL], range(5)):
        end = size if stop is None else stop
        unchanged = slice(start, stop).indices(size)[:2] == (start, end)
        expected = (start, end) if unchanged and start <= end else "refused"
        assert outcome(ranges.span, start, stop, size) == expected


@given(numbers, numbers, sizes)
def test_span_holds_for_any_integers(start, stop, size):
    valid = sorted([0, start, stop, size]) == [0, start, stop, size]
    assert outcome(ranges.span, start, stop, size) == ((start, stop) if valid else "refused")


@given(numbers, numbers, sizes)
@example(2, -1, 4)
@example(0, 0, 0)
@example(-1, 0, 4)
@example(2, 2, 4)
@example(3, 2, 4)
@example(2**64 - 1, 2, 64)
def test_extent_holds_for_any_integers(offset, length, size):
    valid = offset >= 0 and length >= 0 and offset + length <= size
    expected = (offset, offset + length) if valid else "refused"
    assert outcome(ranges.extent, offset, length, size) == expected


@given(st.lists(numbers, max_size=4))
@example([0, sys.maxsize])
@example([sys.maxsize + 1])
@example([-1])
@example([-1, -1, 3])
@example([1] * 64)
@example([1] * 65)
def test_shape_of_checks_each_dimension(shape):
    valid = len(shape) <= 64 and all(length in range(sys.maxsize + 1) for length in shape)
    assert outcome(ranges.shape_of, shape) == (tuple(shape) if valid else "refused")
    assert outcome(ranges.shape_of, tuple(shape)) == outcome(ranges.shape_of, shape)


def test_shape_of_returns_a_valid_tuple_of_ints_itself_and_converts_any_other():
    for shape in ((0, sys.maxsize), (1,) * 64):
        assert ranges.shape_of(shape) is shape
    assert list(map(type, ranges.shape_of((1, np.int8(1))))) == [int] * 2


def test_shape_of_takes_a_valid_int_without_the_general_checks():
    assert [outcome(ranges.shape_of, it) for it in (-1, sys.maxsize + 1)] == ["refused"] * 2
    with mock.patch.object(ranges, "bounded", None):
        assert [ranges.shape_of(it) for it in (0, sys.maxsize)] == [(0,), (sys.maxsize,)]


def test_shape_of_takes_one_length_and_stops_an_endless_shape():
    assert ranges.shape_of(3) == ranges.shape_of(np.int8(3)) == (3,)
    assert outcome(ranges.shape_of, itertools.repeat(1)) == "refused"


@given(st.lists(sizes, max_size=4), widths)
@example([], 8)
@example([1], 1)
@example([3], 4)
@example([100], 8)
@example([0, 4], 32)
@example([0, 2**63], 8)
@example([sys.maxsize], 8)
@example([sys.maxsize + 1], 8)
@example([2**62 + 2], 32)
def test_bytes_for_rounds_up_and_never_wraps(shape, bits):
    fits = math.prod(length or 1 for length in shape) * bits <= sys.maxsize * 8
    expected = -(-math.prod(shape) * bits // 8) if fits else "refused"
    assert outcome(ranges.bytes_for, tuple(shape), bits) == expected


def test_byte_size_takes_no_negative_width_or_length():
    for length, bits in itertools.product(SMALL, SMALL):
        expected = math.ceil(length * bits / 8) if length >= 0 and bits >= 0 else "refused"
        assert outcome(ranges.byte_size, (length,), bits) == expected
    assert [outcome(ranges.byte_size, it, 1) for it in [(1,) * 65, (2**63,)]] == ["refused"] * 2


@given(sizes, widths)
@example(16, 32)
@example(15, 32)
def test_element_count_leaves_nothing_over(nbytes, bits):
    count = nbytes * 8 // bits
    expected = count if count * bits == nbytes * 8 else "refused"
    assert outcome(ranges.element_count, nbytes, bits) == expected


def test_element_count_needs_a_width_and_no_negative_size():
    for nbytes, bits in itertools.product(SMALL, range(-2, 3)):
        expected = nbytes * 8 / bits if nbytes >= 0 and bits > 0 else "refused"
        assert outcome(ranges.element_count, nbytes, bits) == expected


def test_check_aligned_needs_a_positive_alignment():
    assert [outcome(ranges.check_aligned, 0, it) for it in (-1, 0)] == ["refused"] * 2


def test_check_aligned_takes_multiples():
    for position, alignment in itertools.product(range(17), [1, 2, 4, 8]):
        expected = None if position in range(0, 17, alignment) else "refused"
        assert outcome(ranges.check_aligned, position, alignment, "it") == expected


@given(numbers, st.integers(0, 2**63))
@example(0, 0)
@example(-1, 0)
@example(0, 1)
@example(1, 1)
@example(ADDRESSES - 5, 4)
@example(ADDRESSES - 4, 4)
def test_address_of_block_is_not_null_and_does_not_wrap(address, nbytes):
    valid = address >= 0 and (address or not nbytes) and address + nbytes < ADDRESSES
    assert outcome(ranges.address_of_block, address, nbytes) == (address if valid else "refused")


def test_overlap_is_a_common_byte():
    for a, m, b, n in itertools.product(range(-1, 4), repeat=4):
        common = bool({*range(a, a + m)} & {*range(b, b + n)})
        assert outcome(ranges.overlap, a, m, b, n) == ("refused" if min(m, n) < 0 else common)


@given(testing.shapes(max_dims=4, min_side=1, max_side=4))
@example([2, 3, 4])
def test_row_major_strides_match_numpy(shape):
    assert ranges.row_major_strides(shape) == np.empty(shape, np.uint8).strides


def test_is_row_major_needs_a_stride_for_each_axis():
    for shape, strides in [((2, 3), (3,)), ((3,), (1, 1)), ((0,), ())]:
        assert outcome(ranges.is_row_major, shape, strides) == "refused"


def test_is_row_major_matches_numpy():
    for shape in itertools.product(range(3), repeat=3):
        for strides in itertools.product([0, 1, 2, 4], repeat=3):
            array = np.lib.stride_tricks.as_strided(np.empty(32, np.uint8), shape, strides)
            assert ranges.is_row_major(shape, strides) == array.flags.c_contiguous
