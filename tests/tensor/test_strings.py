import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from devmem import Buffer, DataType, DataTypeError, RangeError


def test_the_framing_is_tritons():
    buffer = Buffer.from_strings(["é", b"", "a\0b"])
    assert (buffer.dtype, buffer.shape) == (DataType.BYTES, (3,))
    assert buffer.get_owned_slice() == b"\2\0\0\0\xc3\xa9" + b"\0\0\0\0" + b"\3\0\0\0a\0b"


@given(st.lists(st.text()), st.lists(st.binary()))
def test_strings_round_trip(texts, blobs):
    assert Buffer.from_strings(iter(texts)).clone().to_strings() == texts
    assert Buffer.from_strings(blobs).to_strings(encoding=None) == blobs


@pytest.mark.parametrize("make", [Buffer.from_strings, Buffer.from_array])
@pytest.mark.parametrize("dtype", ["U", "S", object, *(["T"] if np.__version__ >= "2" else [])])
def test_arrays_of_strings_keep_their_shape_and_contents(make, dtype):
    rows = [["ab", "a\0b"], ["", "e"]]
    assert make(np.array(rows, dtype).T).to_numpy().T.tolist() == rows


def test_raw_bytes_can_be_filled_with_framed_strings():
    buffer = Buffer.alloc(11, "BYTES")
    buffer.copy_from_slice(0, ["a", "bc"])
    assert (buffer.shape, buffer.to_strings()) == ((11,), ["a", "bc"])
    assert buffer.view(shape=(2, 1)).to_numpy().tolist() == [["a"], ["bc"]]


@pytest.mark.parametrize("tail", [b"\5\0\0\0abcd", b"\xff\xff\xff\xffabcd", b"\1\0"])
def test_a_length_past_the_end_names_the_element(tail):
    with pytest.raises(RangeError, match="element 1 "):
        Buffer.from_array(b"\1\0\0\0a" + tail, dtype="bytes").to_strings()


def test_a_count_that_contradicts_the_shape_is_refused():
    with pytest.raises(RangeError, match="1 strings"):
        Buffer.from_strings(["abcd"]).view(shape=2).to_numpy()


@pytest.mark.parametrize("items", ["abc", b"abc", None, ["a", 1], ["\ud800"], np.zeros(2)])
def test_only_lists_of_strings_are_taken(items):
    with pytest.raises(DataTypeError):
        Buffer.from_strings(items)


def test_what_is_not_text_says_so():
    with pytest.raises(DataTypeError, match=r"element 1 .*encoding=None"):
        Buffer.from_strings([b"ok", b"\xff"]).to_strings()
    with pytest.raises(DataTypeError):
        Buffer.alloc(4, "uint8").to_strings()
