"""Objects that are two things at once: a scalar and a buffer, or an array and a mask."""

import mmap

import numpy as np
import pytest

from devmem import Buffer, DataTypeError

DATA = b"ab\0\0"


@pytest.mark.parametrize("dtype", ["uint8", "float32", "BYTES"])
def test_a_numpy_bytes_is_copied_as_its_bytes(dtype):
    buffer = Buffer.from_array(b"\xff" * 8, dtype=dtype)
    buffer.copy_from_slice(1, np.bytes_(DATA))
    assert buffer.get_owned_slice() == b"\xff" + DATA + b"\xff" * 3


@pytest.mark.parametrize("dtype", ["uint8", "int16"])
def test_a_numpy_bytes_holds_the_dtype_that_it_is_given(dtype):
    assert Buffer.from_array(np.bytes_(DATA), dtype=dtype).get_owned_slice() == DATA


@pytest.mark.parametrize("text", [np.bytes_(DATA), np.str_(DATA.decode())], ids=["bytes", "str"])
def test_a_numpy_string_keeps_the_nuls_at_its_end(text):
    made = Buffer.from_array(text), Buffer.from_array([text]), Buffer.from_strings([text])
    assert [(it.shape, it.to_strings(None)) for it in made] == [
        (shape, [DATA]) for shape in [(), (1,), (1,)]
    ]


@pytest.mark.parametrize(
    "scalar", [np.str_("a"), np.void(b"a"), np.uint8(1), np.datetime64(1, "s")]
)
def test_other_numpy_scalars_are_never_taken_for_raw_bytes(scalar):
    buffer = Buffer.alloc(8, "int16")
    with pytest.raises(DataTypeError):
        buffer.copy_from_slice(0, scalar)
    assert buffer.get_owned_slice() == bytes(16)


def test_a_number_that_also_has_a_buffer_is_a_number():
    class Both(int):
        def __buffer__(self, flags):
            return memoryview(b"abc")

    with pytest.raises(ValueError, match="offset"):
        Buffer.alloc(4, "int16").copy_from_slice(1, Both(7))
    assert Buffer.from_array(Both(7), dtype="int16").tolist() == 7


class Variable:
    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        return self.array


def written(array):
    buffer = Buffer.alloc(2, "float32")
    buffer.copy_from_slice(0, array)
    return buffer


TAKERS = {
    "from_array": Buffer.from_array,
    "wrap": Buffer.wrap,
    "from_dlpack": Buffer.from_dlpack,
    "copy_from_slice": written,
    "in a list": lambda it: Buffer.from_array([it]),
    "in a converted list": lambda it: Buffer.from_array([it], dtype="int8"),
    "through __array__": lambda it: Buffer.from_array(Variable(it)),
}


@pytest.mark.parametrize("take", TAKERS.values(), ids=TAKERS)
def test_hidden_elements_are_refused(take):
    array = np.ma.array([1, 2], np.float32, mask=[False, False])
    assert take(array).to_numpy().ravel().tolist() == [1, 2]
    array[1] = np.ma.masked
    with pytest.raises(DataTypeError, match=r"filled\("):
        take(array)


@pytest.mark.parametrize(
    "view",
    [
        memoryview,
        lambda it: np.frombuffer(it, np.uint8),
        lambda it: np.ndarray(8, "u1", it)[2:],
        lambda it: memoryview(np.ndarray(8, "u1", it)),
        lambda it: np.lib.stride_tricks.as_strided(np.ndarray(8, "u1", it), (4,), (1,)),
    ],
)
@pytest.mark.parametrize("share", [Buffer.wrap, lambda it: Buffer.from_dlpack(np.asarray(it))])
def test_a_mapping_cannot_be_closed_under_a_buffer(view, share):
    mapping = mmap.mmap(-1, 8)
    with share(view(mapping)), pytest.raises(BufferError):
        mapping.close()
    mapping.close()


def test_integers_are_never_stacked_as_floats():
    assert Buffer.from_array([np.uint64(2**62 + 1), np.int64(-1)]).tolist() == [2**62 + 1, -1]
    with pytest.raises(DataTypeError, match="holds integers"):
        Buffer.from_array([np.uint64(2**63 + 1), np.int64(1)])
