"""The fast paths for making and copying small tensors must do what the general ones do."""

import ctypes
import itertools
import pickle
import tracemalloc
from functools import partial

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from devmem import Buffer, ClosedError, DataType, DevmemError, mr, ranges, testing
from devmem._tensor.memory import SMALL_BLOCK
from devmem.dtypes import is_numpys_own
from tests.support import python_calls

numbers = (
    testing.offsets(16)
    | testing.offsets(16, valid=None)
    | st.sampled_from([True, 4.0, np.int64(4), None])
)
sources = st.builds(
    lambda count, form: form(np.arange(1, count + 1, dtype="i2")),
    st.integers(0, 9),
    st.sampled_from(
        [
            np.asarray,
            np.ndarray.tobytes,
            bytearray,
            lambda it: it[::-2],
            lambda it: it[:4].reshape(-1, 1).repeat(2, axis=1).T,
            lambda it: it.astype(">i2"),
            lambda it: it.astype("u2"),
        ]
    ),
)
calls = st.one_of(
    st.tuples(st.just("copy_from_slice"), st.tuples(numbers, sources)),
    st.tuples(st.just("get_owned_slice"), st.tuples(numbers, numbers)),
)


def outcome(buffer, method, arguments):
    try:
        return getattr(buffer, method)(*arguments)
    except DevmemError as error:
        return repr(error)


def as_index(value):
    """The same number in a type that no shortcut takes, so that `ranges` checks it."""
    is_int = type(value) is int
    return type("Index", (), {"__index__": lambda _: value})() if is_int else value


@given(st.lists(calls, max_size=12), st.booleans())
def test_any_sequence_of_copies_matches_the_plain_path(calls, writable):
    memories = [np.zeros(12, "i2") for _ in range(2)]
    for memory in memories:
        memory.flags.writeable = writable
    tuned, plain = (Buffer.wrap(it).view(4, 20) for it in memories)
    for method, arguments in calls:
        assert outcome(tuned, method, arguments) == outcome(plain, method, map(as_index, arguments))
        assert memories[0].tolist() == memories[1].tolist()


@pytest.mark.parametrize("size", range(4))
def test_the_shortcuts_take_exactly_the_offsets_that_ranges_does(size):
    buffer = Buffer.alloc(size + 2, "uint8").view(1, size + 1)
    for first, second in itertools.product(range(-2, 6), repeat=2):
        read = outcome(buffer, "get_owned_slice", (first, second))
        checked = outcome(ranges, "span", (first, second, size))
        assert read == (bytes(second - first) if type(checked) is tuple else checked)
        data = bytes(abs(second))
        written = outcome(buffer, "copy_from_slice", (first, data))
        checked = outcome(ranges, "extent", (first, len(data), size))
        assert written == (None if type(checked) is tuple else checked)


def test_small_copies_are_tuned_until_the_buffer_is_closed():
    with Buffer.alloc(4, "uint8") as buffer:
        buffer.copy_from_slice(0, b"a")
        tuned = [
            python_calls(buffer.copy_from_slice, 1, b"b"),
            python_calls(buffer.copy_from_slice, 2, np.uint8([99])),
            python_calls(buffer.get_owned_slice, 0, 3),
        ]
        assert max(tuned) < python_calls(buffer.get_owned_slice, as_index(0), 3)
        assert buffer.get_owned_slice(0, 3) == b"abc"
    with pytest.raises(ClosedError):
        buffer.copy_from_slice(1, b"b")
    with pytest.raises(ClosedError):
        buffer.get_owned_slice(0, 3)


@given(
    testing.shapes(max_side=5) | st.integers(SMALL_BLOCK - 1, SMALL_BLOCK + 1),
    testing.dtypes() | st.just("int16"),
    st.lists(calls, max_size=6),
)
def test_a_small_buffer_behaves_as_one_from_a_host_resource(shape, dtype, calls):
    def history(buffer):
        return (
            [repr(buffer), repr(buffer.resource), buffer.address % mr.DEFAULT_ALIGNMENT],
            [outcome(buffer, *call) for call in calls],
            [buffer.get_owned_slice(), buffer.clone().get_owned_slice()],
            [pickle.dumps(buffer, protocol) for protocol in (4, 5)],
        )

    general = Buffer.alloc(shape, dtype, mr.HostResource())
    assert history(Buffer.alloc(shape, dtype)) == history(general)


def test_each_small_buffer_has_a_resource_of_its_own():
    first, second = Buffer.alloc(4, "uint8"), Buffer.alloc(4, "uint8")
    first.resource.close()
    assert first.view(1).resource.closed
    assert not second.resource.closed


@pytest.fixture
def traced():
    tracemalloc.start()
    yield
    tracemalloc.stop()


def small_buffer():
    """A Buffer in Python's heap, and a function that tells whether its memory is still there."""
    buffer, size = Buffer.alloc(54_321, "uint8"), 54_321 + mr.DEFAULT_ALIGNMENT
    buffer.copy_from_slice(0, b"abc")  # which caches a view of it
    return buffer, lambda: any(it.size == size for it in tracemalloc.take_snapshot().traces)


def test_closing_a_small_buffer_frees_it_once_nothing_shares_it(traced):
    buffer, storage = small_buffer()
    array = buffer.as_numpy()
    buffer.close()
    assert storage()
    del array
    assert not storage()


@pytest.mark.parametrize("pointer", [int, ctypes.c_void_p])
def test_a_detached_small_block_lasts_until_any_host_resource_frees_it(pointer, traced):
    buffer, storage = small_buffer()
    address, view = buffer.address, buffer.view(1)
    assert "shared" in outcome(buffer, "detach", ())
    view.close()
    assert buffer.detach() == address
    Buffer.alloc(3, "uint8", mr.HostResource()).close()
    assert storage()
    assert ctypes.string_at(address, 3) == b"abc"
    mr.HostResource().deallocate_sync(pointer(address), 54_321, mr.DEFAULT_ALIGNMENT)
    assert not storage()


edges = [
    sign * 2**bits + step for bits in (7, 8, 31, 63, 64) for sign in (1, -1) for step in (-1, 0)
]
integers = st.integers(-2, 2) | st.sampled_from([*edges, 10**400])
leaves = (
    integers | st.floats() | st.booleans() | st.sampled_from(["a", None, 1j, np.float64(1), (1,)])
)


@st.composite
def regular_lists(draw):
    elements = draw(
        st.sampled_from([st.integers(0, 3), integers, st.floats(), st.booleans(), leaves])
    )
    for length in draw(testing.shapes(max_side=3)):
        elements = st.lists(elements, min_size=length, max_size=length)
    return draw(elements)


class OtherList(list):
    """No shortcut takes a subclass."""


def nested(depth):
    return [nested(depth - 1)] if depth else 1


@given(
    regular_lists() | st.recursive(leaves, lambda it: st.lists(it, max_size=3), max_leaves=6),
)
@example(nested(63))
@example(nested(64))
@example([[1], (2,)])
@example([[1, 2], [3], [4, 5, 6]])
def test_a_list_converts_as_it_does_on_the_general_path(value):
    def converted(data, dtype):
        try:
            buffer = Buffer.from_array(data, dtype=dtype)
        except (DevmemError, ValueError) as error:  # numpy 1 has at most 32 dimensions
            return repr(error)
        assert not buffer.address % dtype.alignment
        return buffer.get_owned_slice(), repr(buffer)

    for dtype in (it for it in DataType if is_numpys_own(it) or it is DataType.BYTES):
        assert converted([value], dtype) == converted(OtherList([value]), dtype)


def test_a_plain_list_takes_the_fast_path():
    for dtype in ("float32", "int64"):
        convert = partial(Buffer.from_array, dtype=dtype)
        assert convert([[1, 2]]).to_numpy().tolist() == [[1, 2]]
        assert python_calls(convert, [[1, 2]]) < python_calls(convert, OtherList([[1, 2]]))
