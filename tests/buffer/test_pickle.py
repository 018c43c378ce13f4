import pickle
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from devmem import (
    Buffer,
    ClosedError,
    DevmemError,
    RangeError,
    pickles,
    testing,
    triton,
)
from tests.support import run_python

# As released. They must open for ever.
FORMAT_1 = (
    b"cdevmem.pickles\nload_buffer\n(I1\ncdevmem.%s\nC\x04\x01\x00\x02\x00"
    b"Vint16\n(I2\nI1\ntV%s\nI00\nVlittle\ntR."
)


def describe(buffer):
    return type(buffer), buffer.dtype, buffer.shape, buffer.readonly, buffer.get_owned_slice()


@given(testing.buffers(), st.integers(0, pickle.HIGHEST_PROTOCOL), st.booleans())
def test_a_buffer_comes_back_as_it_was(buffer, protocol, readonly):
    if readonly:
        buffer = Buffer.wrap(buffer.get_owned_slice()).view(dtype=buffer.dtype, shape=buffer.shape)
    with testing.no_leaks():
        assert describe(pickle.loads(pickle.dumps(buffer, protocol))) == describe(buffer)


def test_strings_keep_their_shape_and_a_view_takes_only_its_own_bytes():
    strings = pickle.loads(pickle.dumps(Buffer.from_strings([["é"], [""]])))
    assert (strings.shape, strings.to_strings()) == ((2, 1), ["é", ""])
    assert len(pickle.dumps(Buffer.alloc(10**6, "uint8").view(8, 16))) < 200


def test_out_of_band_nothing_is_copied():
    frames = []
    with Buffer.alloc(1000, "float32") as buffer:
        stream, address = pickle.dumps(buffer, 5, buffer_callback=frames.append), buffer.address
    loaded = pickle.loads(stream, buffers=frames)
    assert (len(stream) < 200, loaded.address, loaded.readonly) == (True, address, False)


@pytest.mark.parametrize("arrive", [bytes, lambda it: memoryview(bytearray(b" " + it))[1:]])
def test_a_frame_that_arrives_read_only_or_unaligned_is_copied(arrive):
    frames = []
    stream = pickle.dumps(Buffer.from_array([1.5, 2.5]), 5, buffer_callback=frames.append)
    frame = arrive(bytes(frames[0]))
    loaded = pickle.loads(stream, buffers=[frame])
    loaded.copy_from_slice(0, [7])
    assert (loaded.to_numpy().tolist(), np.frombuffer(frame).tolist()) == ([7, 2.5], [1.5, 2.5])


def test_a_frame_of_the_wrong_size_is_refused():
    stream = pickle.dumps(Buffer.alloc(4, "int32"), 5, buffer_callback=[].append)
    with pytest.raises(RangeError, match="12 bytes"):
        pickle.loads(stream, buffers=[bytearray(12)])


class Labelled(Buffer):
    pass


def test_a_subclass_keeps_its_attributes_and_a_scheduler_can_see_the_size():
    buffer = Labelled.alloc(10**6, "uint8")
    buffer.label = "mine"
    assert (pickle.loads(pickle.dumps(buffer)).label, sys.getsizeof(buffer) // 10**6) == ("mine", 1)


def test_a_closed_buffer_is_refused():
    with Buffer.alloc(1, "uint8") as buffer:
        pass
    with pytest.raises(ClosedError):
        pickle.dumps(buffer)


@pytest.mark.parametrize(
    ("name", "kind"), [(b"buffer\nBuffer", Buffer), (b"triton.tensor\nTensor", triton.Tensor)]
)
@pytest.mark.parametrize("place", [b"CPU", b"GPU", b"OPAQUE"])
def test_format_1_opens_with_or_without_its_device(name, kind, place):
    stream = FORMAT_1 % (name, place)
    if sys.byteorder == "big":
        with pytest.raises(pickles.FormatError, match="little-endian"):
            pickle.loads(stream)
        stream = stream.replace(b"little", b"big").replace(b"\1\0\2\0", b"\0\1\0\2")
    loaded = pickle.loads(stream)
    assert (type(loaded), loaded.to_numpy().tolist()) == (kind, [[1], [2]])


def test_a_newer_format_says_what_to_do(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(pickles, "FORMAT", 2)
        stream = pickle.dumps(Buffer.alloc(1, "uint8"))
    with pytest.raises(DevmemError, match="format 2: upgrade devmem"):
        pickle.loads(stream)


@pytest.mark.parametrize(
    "held",
    [
        "frames",
        "pickle.loads(stream, buffers=frames)",
        "pickle.loads(stream, buffers=[memoryview(bytearray(64))])",
        "Buffer.wrap(pickle.PickleBuffer(memoryview(bytearray(64))))",
    ],
)
def test_a_frame_or_what_was_made_of_it_may_be_left_in_a_cycle(held):
    source = f"""
        import gc, pickle
        from devmem import Buffer
        frames = []
        stream = pickle.dumps(Buffer.alloc(64, "u1"), 5, buffer_callback=frames.append)
        frames = tuple(frames)
        cycle = [{held}]
        cycle.append(cycle)
        del cycle, frames
        print(gc.collect() >= 0)
    """
    assert run_python(source) == "True"
