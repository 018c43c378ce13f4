import array
import copy
import ctypes
import mmap
import sys
import types

import numpy as np
import pytest

from devmem import (
    AccessError,
    Buffer,
    DataType,
    DataTypeError,
    MemoryType,
    OutOfMemoryError,
    RangeError,
)
from tests.support import PETABYTE, SWAPPED, RecordingResource, dtype_param

NUMERIC = [dtype_param(it) for it in DataType if it is not DataType.BYTES]
ML_DTYPES = pytest.mark.uses("ml_dtypes")


@pytest.mark.parametrize("dtype", NUMERIC)
@pytest.mark.parametrize("shape", [(), (0, 4), (3,), (2, 1, 3)])
def test_new_memory_is_zeroed_and_round_trips(shape, dtype):
    buffer = Buffer.alloc(shape, dtype)
    assert (buffer.shape, buffer.dtype, buffer.memory_type) == (shape, dtype, MemoryType.CPU)
    assert buffer.get_owned_slice() == bytes(-(-int(np.prod(shape)) * dtype.bits // 8))

    data = (np.arange(np.prod(shape)) % 4 + 1).reshape(shape).astype(dtype.numpy_dtype)
    buffer.copy_from_slice(0, data)
    np.testing.assert_array_equal(buffer.to_numpy(), data, strict=True)
    np.testing.assert_array_equal(Buffer.from_array(data).to_numpy(), data, strict=True)


@pytest.mark.parametrize("shape", [2**62 + 2, 2**64 + 8, -1, (-1, -1, 3), (2**32, 2**32), [1] * 65])
def test_impossible_shapes_are_refused(shape):
    with pytest.raises(RangeError):
        Buffer.alloc(shape, "float32")


@pytest.mark.parametrize("shape", [1.0, "3", "", b"\2\3", {2, 3}, None, (2, 2.0)])
def test_shapes_are_integers(shape):
    with pytest.raises(DataTypeError):
        Buffer.alloc(shape, "float32")


def test_a_petabyte_is_out_of_memory():
    with pytest.raises(OutOfMemoryError):
        Buffer.alloc(PETABYTE, "uint8")


def test_a_resource_that_gives_null_is_out_of_memory():
    resource = RecordingResource()
    resource.allocate_sync = lambda nbytes, alignment: 0
    with pytest.raises(OutOfMemoryError):
        Buffer.alloc(1, "uint8", resource)


@ML_DTYPES
def test_narrow_types_are_packed_low_bits_first():
    assert Buffer.from_array([1, -2, 0, -1, 1], dtype="int2").get_owned_slice() == b"\xc9\x01"
    buffer = Buffer.from_array([1, -2, 7], dtype="int4")
    assert (buffer.nbytes, buffer.get_owned_slice()) == (2, b"\xe1\x07")


@pytest.mark.parametrize(
    ("data", "dtype"),
    [
        ([True, False], "bool"),
        ([[1, 2], [3, 4]], "int64"),
        ([1, 2.5], "float64"),
        ((1j, 2), "complex128"),
        ([], "float64"),
        (3, "int64"),
        (range(3), "int64"),
        (np.float16(3), "float16"),
        ([np.ones(2, np.float32)] * 2, "float32"),
        ([np.zeros((0, 3), np.float32)], "float32"),
        ([np.float16(1), 0.1, 1e6], "float64"),
        ([np.int8(1), 1000], np.dtype(int).name),
        (array.array("h", [1, 2]), "int16"),
        ((ctypes.c_float * 2 * 3)(), "float32"),
        ((ctypes.c_int32.__ctype_be__ * 2)(1, 2), "int32"),
        (memoryview(array.array("i", range(6)))[::-2], "int32"),
        (np.arange(6, dtype=">i4").reshape(2, 3).T, "int32"),
        (np.broadcast_to(np.int8(3), (2, 2)), "int8"),
        (np.frombuffer(bytes(range(9)), np.int32, offset=1), "int32"),
    ],
)
def test_from_array_copies_in_logical_order(data, dtype):
    expected = np.asarray(data).astype(dtype)
    np.testing.assert_array_equal(Buffer.from_array(data).to_numpy(), expected, strict=True)


@pytest.mark.parametrize("make", [list, np.array])
@pytest.mark.parametrize(
    ("values", "dtype"),
    [
        ([1.7, 2.2], "int64"),
        ([256], "uint8"),
        ([-1], "uint64"),
        ([2**63], "int64"),
        ([2.0**63], "int64"),
        ([8], "int4"),
        ([2], "bool"),
        ([float("nan")], "int32"),
        ([float("inf")], "int32"),
        ([1j], "float32"),
        ([1000], "float8_e4m3fn"),
        ([100.0], "float4_e2m1fn"),
        ([float("nan")], "float4_e2m1fn"),
        (["1"], "float32"),
        ([1], "bytes"),
        ([None], "float32"),
        ([10**400], "float32"),
    ],
)
def test_conversions_that_lose_a_value_are_refused(make, values, dtype):
    with pytest.raises(DataTypeError):
        Buffer.from_array(make(values), dtype=dtype)


@pytest.mark.parametrize("make", [list, np.array])
@pytest.mark.parametrize("dtype", NUMERIC)
def test_conversions_that_keep_the_values_are_made(make, dtype):
    assert Buffer.from_array(make([1.0, 1]), dtype=dtype).to_numpy().tolist() == [1, 1]


def test_the_widest_integers_convert_exactly():
    for values, dtype in [([2**64 - 1, 1.0], "uint64"), ([-(2**63), 2**63 - 1], "int64")]:
        assert Buffer.from_array(values, dtype=dtype).to_numpy().tolist() == values


def test_ragged_and_endless_lists_are_refused():
    endless = []
    endless.append(endless)
    for data in ([[1, 2], [3]], [[1], 2], endless):
        with pytest.raises(RangeError):
            Buffer.from_array(data)


def test_raw_bytes_take_the_dtype_they_are_given():
    assert Buffer.from_array(np.float32([1, 2]).tobytes(), dtype="f4").to_numpy().tolist() == [1, 2]
    with pytest.raises(RangeError):
        Buffer.from_array(b"12345", dtype="float32")
    with pytest.raises(DataTypeError, match="byte order"):
        Buffer.from_array(b"1234", dtype=f"{SWAPPED}f4")


@pytest.mark.parametrize("data", [None, {1}, {"a": 1}, iter([1]), np.zeros(1, "M8[s]")])
def test_other_objects_are_not_data(data):
    with pytest.raises(DataTypeError):
        Buffer.from_array(data)


@pytest.mark.parametrize(
    "make",
    [
        lambda: bytearray(8),
        lambda: np.zeros((2, 2), np.float32),
        pytest.param(lambda: np.zeros(4, DataType.BFLOAT16.numpy_dtype), marks=ML_DTYPES),
        lambda: array.array("d", [0]),
        lambda: mmap.mmap(-1, 8),
        lambda: (ctypes.c_int16 * 4)(),
    ],
)
def test_wrap_shares(make):
    owner = make()
    Buffer.wrap(owner).copy_from_slice(0, b"\x01\x02")
    assert (owner.tobytes() if isinstance(owner, np.ndarray) else bytes(owner))[:2] == b"\x01\x02"


@pytest.mark.parametrize(
    "data",
    [
        np.zeros((2, 3)).T,
        np.zeros(4)[::2],
        np.zeros(2, f"{SWAPPED}f4"),
        np.frombuffer(bytearray(9), np.int32, offset=1),
        memoryview(bytearray(9))[1:].cast("i"),
        memoryview(bytearray(4))[::2],
        np.array(["a"]),
        np.float32(1),
        [1, 2],
    ],
)
def test_wrap_never_copies(data):
    with pytest.raises(AccessError, match="cannot be used in place"):
        Buffer.wrap(data)


@ML_DTYPES
def test_wrap_never_packs():
    with pytest.raises(AccessError, match="cannot be used in place"):
        Buffer.wrap(np.zeros(2, DataType.INT4.numpy_dtype))


def test_wrap_stops_its_source_from_resizing_or_closing():
    growing, mapped = bytearray(8), mmap.mmap(-1, 8)
    with Buffer.wrap(growing), Buffer.wrap(mapped):
        with pytest.raises(BufferError):
            growing.extend(bytes(1000))
        with pytest.raises(BufferError):
            mapped.close()
    growing.clear()
    mapped.close()


def test_a_wrapped_memoryview_may_be_released():
    view = memoryview(bytearray(b"x" * 1000))
    buffer = Buffer.wrap(view)
    view.release()
    assert buffer.get_owned_slice() == b"x" * 1000


@pytest.mark.parametrize("source", [b"abcd", np.frombuffer(b"abcd", np.uint8)])
def test_read_only_memory_stays_so_through_every_view(source):
    buffer = Buffer.wrap(source)
    for alias in (buffer, buffer.view(1), buffer.to(MemoryType.CPU), Buffer.wrap(buffer)):
        assert alias.readonly
        assert alias.as_memoryview().readonly
        with pytest.raises(AccessError, match="read-only"):
            alias.copy_from_slice(0, b"x")
        with pytest.raises(ValueError, match="WRITEABLE"):
            alias.as_numpy().flags.writeable = True
    assert not buffer.clone().readonly
    assert bytes(source) == b"abcd"


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"address": 0}, RangeError),
        ({"address": -8}, RangeError),
        ({"address": 2**64 + 8}, RangeError),
        ({"address": 2}, RangeError),
        ({"dtype": f"{SWAPPED}f4"}, DataTypeError),
        ({"memory_type": "cpu"}, DataTypeError),
        ({"device_id": -1}, RangeError),
    ],
)
def test_from_address_checks_what_it_can_and_then_frees_nothing(changes, error):
    released = []
    arguments = {"address": 8, "shape": 1, "dtype": "f4", "memory_type": MemoryType.CPU, **changes}
    with pytest.raises(error):
        Buffer.from_address(**arguments, release=released.append)
    assert released == []


@pytest.mark.parametrize("duplicate", [Buffer.clone, copy.copy, copy.deepcopy])
def test_a_clone_is_independent_and_from_the_same_resource(duplicate):
    resource = RecordingResource()
    original = Buffer.from_array([1, 2], resource)
    clone = duplicate(original)
    original.copy_from_slice(0, [9])
    assert (clone.to_numpy().tolist(), clone.resource) == ([1, 2], resource)


def test_to_shares_only_what_is_there_already():
    resource = RecordingResource()
    buffer = Buffer.from_array([1, 2])
    moved = buffer.to(resource)
    assert buffer.to(MemoryType.CPU).address == buffer.address != moved.address
    assert moved.to(resource).address == moved.address
    moved.to(resource).close()
    assert moved.to_numpy().tolist() == [1, 2]


def test_it_describes_itself_even_when_closed():
    buffer = Buffer.wrap(b"abc")
    buffer.close()
    assert repr(buffer) == "<Buffer uint8[3], 3 bytes, CPU, read-only, closed>"


def test_it_has_no_bare_constructor():
    with pytest.raises(TypeError, match=r"Buffer\.alloc"):
        Buffer(4)


def test_a_numpy_that_another_thread_is_still_importing_is_no_obstacle(monkeypatch):
    monkeypatch.setitem(sys.modules, "numpy", types.ModuleType("numpy"))
    buffer = Buffer.from_array([1], dtype="uint8")
    buffer.copy_from_slice(0, b"a")
    assert buffer.get_owned_slice() == b"a"
