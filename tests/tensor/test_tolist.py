"""`tolist` and `item`. All but the comparison with ml_dtypes runs without numpy."""

import math
import struct

import pytest

from devmem import Buffer, ClosedError, DataType, DataTypeError, RangeError


def holding(data, shape, dtype):
    buffer = Buffer.alloc(shape, dtype)
    buffer.copy_from_slice(0, data)
    return buffer


@pytest.mark.parametrize(
    ("dtype", "data", "expected"),
    [
        ("bool", b"\0\1\2", [False, True, True]),
        ("uint64", struct.pack("2Q", 0, 2**64 - 1), [0, 2**64 - 1]),
        ("int64", struct.pack("q", -(2**63)), [-(2**63)]),
        ("int16", struct.pack("2h", -2, 258), [-2, 258]),
        ("float16", struct.pack("3H", 0x3E00, 1, 0xFC00), [1.5, 2.0**-24, -math.inf]),
        ("bfloat16", struct.pack("3H", 0x3FC0, 0x8000, 0x7FC0), [1.5, -0.0, math.nan]),
        ("float32", struct.pack("f", 0.1), [0.10000000149011612]),
        ("complex64", struct.pack("4f", 1, 2, 3, -4), [1 + 2j, 3 - 4j]),
        ("complex128", struct.pack("2d", 0.1, 2), [0.1 + 2j]),
        ("float8_e4m3fn", b"\x7e\x7f\x01", [448.0, math.nan, 2.0**-9]),
        ("float8_e5m2fnuz", b"\x7f\x80", [57344.0, math.nan]),
        ("float8_e8m0fnu", b"\x00\x7f\xff", [2.0**-127, 1.0, math.nan]),
        ("float4_e2m1fn", b"\xf1", [0.5, -6.0]),
        ("int4", b"\x87\x0f", [7, -8, -1]),
        ("uint2", b"\xe4\x02", [0, 1, 2, 3, 2]),
        ("bytes", b"ab", [97, 98]),
    ],
)
def test_each_element_is_its_exact_python_value(dtype, data, expected):
    assert repr(holding(data, len(expected), dtype).tolist()) == repr(expected)


@pytest.mark.parametrize("dtype", [it for it in DataType if it.kind != "bytes"], ids=str)
def test_every_type_agrees_with_numpy_on_every_pattern_of_up_to_16_bits(dtype):
    pytest.importorskip("ml_dtypes", reason="the platform lacks ml_dtypes")
    data = struct.pack("65536H", *range(65536))[: 512 if dtype.bits <= 8 else None]
    buffer = holding(data, len(data) * 8 // dtype.bits, dtype)
    assert repr(buffer.tolist()) == repr(buffer.to_numpy().tolist())


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ((), 0),
        ((0,), []),
        ((2, 0), [[], []]),
        ((0, 2), []),
        ((2, 0, 3), [[], []]),
        ((2, 1, 3), [[[0, 1, 2]], [[3, 4, 5]]]),
    ],
)
def test_there_is_a_level_of_lists_for_each_axis(shape, expected):
    assert holding(bytes(range(math.prod(shape))), shape, "uint8").tolist() == expected


def test_strings_keep_their_shape_and_must_be_text():
    assert Buffer.from_strings([["é", ""], ["a\0", "b"]]).tolist() == [["é", ""], ["a\0", "b"]]
    assert Buffer.from_strings(["only"]).item() == "only"
    with pytest.raises(DataTypeError, match="encoding=None"):
        Buffer.from_strings([b"\xff"]).tolist()


def test_a_view_gives_its_own_elements():
    assert Buffer.from_array([1, 2, 3], dtype="int32").view(4, 8).item() == 2


@pytest.mark.parametrize("shape", [(), (1,), (1, 1, 1)])
def test_item_is_the_only_element(shape):
    assert holding(struct.pack("d", 2.5), shape, "float64").item() == 2.5


@pytest.mark.parametrize("shape", [(0,), (2,), (1, 0)])
def test_item_refuses_any_other_number(shape):
    with pytest.raises(RangeError, match="needs one element"):
        Buffer.alloc(shape, "int4").item()


def test_a_closed_buffer_has_no_elements():
    with Buffer.alloc(1, "uint8") as buffer:
        pass
    for method in (buffer.tolist, buffer.item):
        with pytest.raises(ClosedError):
            method()
