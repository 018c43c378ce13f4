"""The tuned paths of a Buffer's copies must do what the plain ones do."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from devmem import Buffer, ClosedError, DevmemError, slices

numbers = st.integers(-2, 18) | st.sampled_from([2**64, True, 4.0, np.int64(4), None])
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


@given(st.lists(calls, max_size=12), st.booleans())
def test_any_sequence_of_copies_matches_the_plain_path(calls, writable):
    memories = [np.zeros(12, "i2") for _ in range(2)]
    for memory in memories:
        memory.flags.writeable = writable
    tuned = Buffer.wrap(memories[0]).view(4, 20)
    tuned.get_owned_slice()
    for call in calls:
        assert outcome(tuned, *call) == outcome(Buffer.wrap(memories[1]).view(4, 20), *call)
        assert memories[0].tolist() == memories[1].tolist()


def test_small_copies_are_tuned_until_the_buffer_is_closed(monkeypatch):
    with Buffer.alloc(4, "uint8") as buffer:
        buffer.copy_from_slice(0, b"a")
        monkeypatch.delattr(slices, "match")
        buffer.copy_from_slice(1, b"b")
        buffer.copy_from_slice(2, np.uint8([99]))
        assert buffer.get_owned_slice(0, 3) == b"abc"
    with pytest.raises(ClosedError):
        buffer.copy_from_slice(1, b"b")
    with pytest.raises(ClosedError):
        buffer.get_owned_slice(0, 3)
