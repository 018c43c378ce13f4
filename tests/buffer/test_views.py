import numpy as np
import pytest

from devmem import Buffer, DataType, DataTypeError, RangeError
from tests.support import SWAPPED, dtype_param


def test_a_typed_view_counts_elements():
    view = Buffer.alloc(16, "uint8").view(dtype="float32")
    assert (view.shape, view.as_numpy().shape, len(view.as_memoryview())) == ((4,), (4,), 16)


def test_views_share_and_nest():
    buffer = Buffer.from_array(np.arange(6, dtype=np.int32).reshape(2, 3))
    assert (buffer.view().shape, buffer.view(4).shape) == ((2, 3), (5,))
    inner = buffer.view(4, 20, shape=(2, 2)).view(8)
    inner.copy_from_slice(0, [30, 40])
    assert buffer.to_numpy().tolist() == [[0, 1, 2], [30, 40, 5]]
    with pytest.raises(RangeError):
        inner.copy_from_slice(8, [50])


@pytest.mark.parametrize(
    "arguments",
    [
        {"start": 2, "stop": 6},
        {"stop": 6},
        {"stop": 20},
        {"start": 4, "stop": 12, "dtype": "float64"},
        {"shape": 3},
        {"shape": (-1, 4)},
        {"shape": 5, "dtype": "bytes"},
    ],
)
def test_a_view_must_be_aligned_and_exact(arguments):
    with pytest.raises(RangeError):
        Buffer.alloc(4, "float32").view(**arguments)


def test_a_view_cannot_claim_another_byte_order():
    with pytest.raises(DataTypeError):
        Buffer.alloc(4, "uint8").view(dtype=f"{SWAPPED}i4")


@pytest.mark.uses("ml_dtypes")
def test_a_four_bit_view_leaves_out_the_padding():
    assert Buffer.from_array([1, 2, 3], dtype="int4").view(1).to_numpy().tolist() == [3]


@pytest.mark.parametrize(
    "dtype", [dtype_param(DataType(it)) for it in ("float32", "complex64", "bool", "bfloat16")]
)
@pytest.mark.parametrize("shape", [(), (2, 2)])
@pytest.mark.parametrize("share", [Buffer.as_numpy, np.asarray])
def test_arrays_share(share, shape, dtype):
    dtype = dtype.numpy_dtype.type
    buffer = Buffer.alloc(shape, dtype)
    share(buffer)[...] = 1
    np.testing.assert_array_equal(buffer.to_numpy(), np.ones(shape, dtype), strict=True)


def test_the_array_protocol_honours_dtype_and_copy():
    buffer = Buffer.from_array([1, 2])
    np.array(buffer)[:] = 0
    buffer.to_numpy()[:] = 0
    assert np.asarray(buffer, np.float32).tolist() == [1.0, 2.0]
    with pytest.raises(ValueError, match="needs a copy"):
        buffer.__array__(np.float32, copy=False)


@pytest.mark.parametrize("dtype", [dtype_param(DataType.BYTES), dtype_param(DataType.INT4)])
def test_what_numpy_lays_out_differently_is_copied_only_on_request(dtype):
    buffer = Buffer.from_array(["a" if dtype is DataType.BYTES else 1], dtype=dtype)
    assert np.asarray(buffer).tolist() == buffer.to_numpy().tolist()
    with pytest.raises(DataTypeError, match="to_numpy"):
        buffer.as_numpy()


def test_a_memoryview_exposes_no_more_than_its_range():
    buffer = Buffer.from_array(b"abcdef")
    view = buffer.view(2, 4).as_memoryview()
    view[0] = ord("X")
    assert (bytes(view.obj), buffer.get_owned_slice()) == (b"Xd", b"abXdef")
    assert bytes(Buffer.alloc(0, "uint8").as_memoryview()) == b""
