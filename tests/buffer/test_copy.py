import array
from unittest.mock import Mock

import numpy as np
import pytest

from devmem import AccessError, Buffer, DataType, DataTypeError, RangeError
from tests.support import Producer


def test_a_slice_is_exactly_the_range():
    buffer = Buffer.from_array(bytes(range(64)))
    assert buffer.get_owned_slice(4, 8) == bytes([4, 5, 6, 7])
    assert buffer.get_owned_slice(62) == bytes([62, 63])
    assert buffer.get_owned_slice(64) == b""


@pytest.mark.parametrize(("start", "stop"), [(8, 4), (-1, 4), (0, 65), (65, None), (0, 2**64 + 4)])
def test_a_bad_range_is_refused(start, stop):
    with pytest.raises(RangeError, match="64-byte buffer"):
        Buffer.alloc(64, "uint8").get_owned_slice(start, stop)


@pytest.mark.parametrize(
    ("offset", "source", "error"),
    [
        (2**64 - 1, b"ab", RangeError),
        (15, b"ab", RangeError),
        (-4, b"ab", RangeError),
        (17, b"", RangeError),
        (2, np.float32([1]), RangeError),
        (0, [1.0] * 5, RangeError),
        (0.0, b"ab", DataTypeError),
        (0, np.int32([1]), DataTypeError),
        (0, np.float16([1, 2]), DataTypeError),
        (0, np.uint8([1, 2, 3, 4]), DataTypeError),
        (0, array.array("B", b"abcd"), DataTypeError),
        (0, Buffer.wrap(b"abcd"), DataTypeError),
        (0, [1.0, "2"], DataTypeError),
        (0, "text", DataTypeError),
    ],
)
def test_a_refused_copy_changes_nothing(offset, source, error):
    buffer = Buffer.from_array(np.float32([5, 6, 7, 8]))
    with pytest.raises(error):
        buffer.copy_from_slice(offset, source)
    assert buffer.to_numpy().tolist() == [5, 6, 7, 8]


def test_the_wrong_dtype_is_named_even_when_it_would_not_fit():
    with pytest.raises(DataTypeError, match=r"float32.*float64"):
        Buffer.alloc(4, "float32").copy_from_slice(0, np.zeros(4))


MATRIX = np.arange(6, dtype=np.float32).reshape(2, 3)


@pytest.mark.parametrize(
    "source",
    [
        MATRIX,
        np.asfortranarray(MATRIX),
        MATRIX.astype(">f4"),
        MATRIX.tolist(),
        MATRIX.tobytes(),
        bytearray(MATRIX.tobytes()),
        memoryview(MATRIX),
        memoryview(MATRIX).cast("B"),
        array.array("f", range(6)),
        Buffer.wrap(MATRIX),
        Producer(np.asfortranarray(MATRIX)),
    ],
    ids=lambda source: type(source).__name__,
)
def test_every_kind_of_source_arrives_in_logical_order(source):
    buffer = Buffer.alloc(8, "float32")
    buffer.copy_from_slice(4, source)
    assert buffer.to_numpy().tolist() == [0, 0, 1, 2, 3, 4, 5, 0]


@pytest.mark.parametrize("size", [16, 2**20])
@pytest.mark.parametrize(("to", "start"), [(0, 3), (3, 0)])
def test_overlapping_copies_act_like_memmove(size, to, start):
    expected = bytearray(np.random.default_rng(0).bytes(size + 3))
    buffer = Buffer.from_array(expected)
    buffer.copy_from_slice(to, buffer.view(start, start + size))
    expected[to : to + size] = expected[start : start + size]
    assert buffer.get_owned_slice() == expected


def test_a_reversed_view_of_itself_is_read_before_it_is_written():
    buffer = Buffer.from_array([1, 2, 3])
    buffer.copy_from_slice(0, buffer.as_numpy()[::-1])
    assert buffer.to_numpy().tolist() == [3, 2, 1]


@pytest.mark.uses("ml_dtypes")
def test_four_bit_copies_never_touch_a_neighbour():
    buffer = Buffer.from_array([1, 2, 3, 4, 5], dtype="uint4")
    buffer.copy_from_slice(1, np.array([7, 8, 9], DataType.UINT4.numpy_dtype))
    for offset, source in [(0, [0]), (2, [0, 0])]:
        with pytest.raises(RangeError):
            buffer.copy_from_slice(offset, source)
    assert buffer.to_numpy().tolist() == [1, 2, 7, 8, 9]


def test_read_into_fills_the_target():
    buffer, typed, raw = Buffer.from_array(np.int16([1, 2, 3])), np.int16([0, 0]), bytearray(1)
    buffer.read_into(2, typed)
    buffer.read_into(4, raw)
    assert (typed.tolist(), raw) == ([2, 3], np.int16(3).tobytes()[:1])


@pytest.mark.parametrize(
    ("target", "error"),
    [
        (bytes(2), AccessError),
        (np.zeros(4, np.int16)[::2], AccessError),
        ([0], AccessError),
        (np.zeros(1, np.float16), DataTypeError),
        (np.zeros(4, np.int16), RangeError),
    ],
)
def test_read_into_refuses_a_target_it_cannot_fill_in_place(target, error):
    with pytest.raises(error):
        Buffer.from_array(np.int16([1, 2, 3])).read_into(0, target)
    assert not any(target)


def test_a_host_copy_comes_after_the_work_on_its_stream():
    source, buffer = bytearray(1), Buffer.alloc(1, "uint8")
    stream = Mock(["synchronize"], synchronize=lambda: source.__setitem__(0, 7))
    buffer.copy_from_slice(0, source, stream=stream)
    assert buffer.get_owned_slice() == b"\x07"
    with pytest.raises(DataTypeError, match="stream"):
        buffer.copy_from_slice(0, b"x", stream="default")
