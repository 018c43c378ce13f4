"""A state machine that holds buffers, overlapping views and closes to plain bytearrays."""

from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.stateful import Bundle, RuleBasedStateMachine, invariant, rule

from devmem import Buffer, ClosedError, DataTypeError, RangeError
from tests.support import RecordingResource

positions = st.one_of(
    st.integers(0, 6).map(lambda it: it * 4),
    st.integers(-1, 25),
    st.sampled_from([2**63, 2**64 - 1, 2**64, 2**64 + 4]),
)
dtypes = st.sampled_from(["uint8", "uint8", "int32"])


class Pair(NamedTuple):
    buffer: Buffer
    block: bytearray
    start: int
    stop: int
    dtype: np.dtype

    @property
    def mirror(self):
        return memoryview(self.block)[self.start : self.stop]


class BufferModel(RuleBasedStateMachine):
    pairs = Bundle("pairs")

    def __init__(self):
        super().__init__()
        self.resource = RecordingResource()
        self.made = []
        self.closed = set()
        self.arrays = []

    def add(self, buffer, block, start, stop, dtype):
        self.made.append(Pair(buffer, block, start, stop, np.dtype(dtype)))
        return len(self.made) - 1

    def attempt(self, action, *indices, wrong_type=False, in_range=True):
        """Runs `action`, which must fail exactly when the model says so. True if it ran."""
        if self.closed & set(indices):
            expected = ClosedError
        else:
            expected = DataTypeError if wrong_type else None if in_range else RangeError
        if expected is None:
            return True, action()
        with pytest.raises(expected):
            action()
        return False, None

    @rule(target=pairs, count=st.integers(0, 6), dtype=dtypes)
    def allocate(self, count, dtype):
        count *= 4 // np.dtype(dtype).itemsize
        block = bytearray(count * np.dtype(dtype).itemsize)
        return self.add(Buffer.alloc(count, dtype, self.resource), block, 0, len(block), dtype)

    @rule(target=pairs, index=pairs)
    def clone(self, index):
        pair = self.made[index]
        ran, clone = self.attempt(pair.buffer.clone, index)
        block = bytearray(pair.mirror)
        return self.add(clone, block, 0, len(block), pair.dtype) if ran else index

    @rule(target=pairs, index=pairs, start=positions, stop=st.none() | positions, dtype=dtypes)
    def view(self, index, start, stop, dtype):
        pair, size = self.made[index], np.dtype(dtype).itemsize
        end = len(pair.mirror) if stop is None else stop
        valid = 0 <= start <= end <= len(pair.mirror) and (end - start) % size == 0
        aligned = (pair.start + start) % size == 0
        ran, view = self.attempt(
            lambda: pair.buffer.view(start, stop, dtype=dtype), index, in_range=valid and aligned
        )
        first, last = pair.start + start, pair.start + end
        return self.add(view, pair.block, first, last, dtype) if ran else index

    @rule(index=pairs, offset=positions, data=st.binary(max_size=9))
    def write(self, index, offset, data):
        pair = self.made[index]
        fits = 0 <= offset <= offset + len(data) <= len(pair.mirror)
        if self.attempt(lambda: pair.buffer.copy_from_slice(offset, data), index, in_range=fits)[0]:
            pair.mirror[offset : offset + len(data)] = data

    @rule(to=pairs, source=pairs, offset=positions)
    def copy_between(self, to, source, offset):
        target, origin = self.made[to], self.made[source]
        data = bytes(origin.mirror)
        fits = 0 <= offset <= offset + len(data) <= len(target.mirror)
        if self.attempt(
            lambda: target.buffer.copy_from_slice(offset, origin.buffer),
            *(to, source),
            wrong_type=target.dtype != origin.dtype,
            in_range=fits and offset % target.dtype.itemsize == 0,
        )[0]:
            target.mirror[offset : offset + len(data)] = data

    @rule(index=pairs, start=positions, stop=positions)
    def read(self, index, start, stop):
        pair = self.made[index]
        valid = 0 <= start <= stop <= len(pair.mirror)
        ran, data = self.attempt(
            lambda: pair.buffer.get_owned_slice(start, stop), index, in_range=valid
        )
        assert not ran or data == pair.mirror[start:stop]

    @rule(index=pairs)
    def share_with_numpy(self, index):
        pair = self.made[index]
        ran, array = self.attempt(pair.buffer.as_numpy, index)
        if ran and array.size:
            self.arrays.append((array, pair))

    @rule(index=pairs)
    def close(self, index):
        self.made[index].buffer.close()
        self.closed.add(index)

    def open_pairs(self):
        return [pair for index, pair in enumerate(self.made) if index not in self.closed]

    @invariant()
    def everything_agrees(self):
        for pair in self.open_pairs():
            assert pair.buffer.get_owned_slice() == pair.mirror
        for array, pair in self.arrays:
            assert array.tobytes() == pair.mirror

    @invariant()
    def exactly_the_blocks_in_use_are_allocated(self):
        users = self.open_pairs() + [pair for _, pair in self.arrays]
        assert len(self.resource.blocks) == len({id(pair.block) for pair in users if pair.block})

    def teardown(self):
        for pair in self.made:
            pair.buffer.close()
        self.arrays.clear()
        assert not self.resource.blocks
