"""A state machine that holds buffers, overlapping views and closes to plain bytearrays."""

from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.stateful import Bundle, RuleBasedStateMachine, invariant, rule

from devmem import Buffer, ClosedError, DataTypeError, RangeError, mr, testing
from devmem._memory import ordering

choices = st.integers(0, 14)
dtypes = st.sampled_from(["uint8", "uint8", "int32"])
aligns = st.sampled_from([1, 4])


class Pair(NamedTuple):
    buffer: Buffer
    block: bytearray
    start: int
    stop: int
    dtype: np.dtype

    @property
    def mirror(self):
        return memoryview(self.block)[self.start : self.stop]


def offsets_for(nbytes, pair, align):
    """Offsets on both sides of the last one at which `nbytes` fit."""
    return testing.offsets(max(len(pair.mirror) - nbytes, 0), align=align, valid=None)


class BufferModel(RuleBasedStateMachine):
    """With streams, contents are compared only now and then, since reading waits for them."""

    pairs = Bundle("pairs")

    def __init__(self, resources, streams=(None,)):
        super().__init__()
        self.resources = [mr.TrackingResource(resource) for resource in resources]
        self.streams = streams
        self.made = []
        self.closed = set()
        self.arrays = []

    def stream(self, choice):
        return self.streams[choice % len(self.streams)]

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

    @rule(target=pairs, count=st.integers(0, 6), dtype=dtypes, place=choices, on=choices)
    def allocate(self, count, dtype, place, on):
        count *= 4 // np.dtype(dtype).itemsize
        block = bytearray(count * np.dtype(dtype).itemsize)
        resource = self.resources[place % len(self.resources)]
        buffer = Buffer.alloc(count, dtype, resource, stream=self.stream(on))
        return self.add(buffer, block, 0, len(block), dtype)

    @rule(target=pairs, index=pairs, on=choices)
    def clone(self, index, on):
        pair = self.made[index]
        ran, clone = self.attempt(lambda: pair.buffer.clone(stream=self.stream(on)), index)
        block = bytearray(pair.mirror)
        return self.add(clone, block, 0, len(block), pair.dtype) if ran else index

    @rule(target=pairs, index=pairs, data=st.data(), align=aligns, dtype=dtypes, ends=st.booleans())
    def view(self, index, data, align, dtype, ends):
        pair, size = self.made[index], np.dtype(dtype).itemsize
        start, stop = data.draw(testing.byte_ranges(pair.buffer, align=align, valid=None))
        stop = stop if ends else None
        end = len(pair.mirror) if stop is None else stop
        valid = 0 <= start <= end <= len(pair.mirror) and (end - start) % size == 0
        aligned = (pair.start + start) % size == 0
        ran, view = self.attempt(
            lambda: pair.buffer.view(start, stop, dtype=dtype), index, in_range=valid and aligned
        )
        first, last = pair.start + start, pair.start + end
        return self.add(view, pair.block, first, last, dtype) if ran else index

    @rule(index=pairs, draws=st.data(), data=st.binary(max_size=9), on=choices)
    def write(self, index, draws, data, on):
        pair = self.made[index]
        offset = draws.draw(offsets_for(len(data), pair, 1))
        fits = 0 <= offset <= offset + len(data) <= len(pair.mirror)
        if self.attempt(
            lambda: pair.buffer.copy_from_slice(offset, data, stream=self.stream(on)),
            index,
            in_range=fits,
        )[0]:
            pair.mirror[offset : offset + len(data)] = data

    @rule(to=pairs, source=pairs, draws=st.data(), align=aligns, on=choices)
    def copy_between(self, to, source, draws, align, on):
        target, origin = self.made[to], self.made[source]
        data = bytes(origin.mirror)
        offset = draws.draw(offsets_for(len(data), target, align))
        fits = 0 <= offset <= offset + len(data) <= len(target.mirror)
        if self.attempt(
            lambda: target.buffer.copy_from_slice(offset, origin.buffer, stream=self.stream(on)),
            *(to, source),
            wrong_type=target.dtype != origin.dtype,
            in_range=fits and offset % target.dtype.itemsize == 0,
        )[0]:
            target.mirror[offset : offset + len(data)] = data

    @rule(index=pairs, draws=st.data())
    def read(self, index, draws):
        pair = self.made[index]
        start, stop = draws.draw(testing.byte_ranges(pair.buffer, valid=None))
        valid = 0 <= start <= stop <= len(pair.mirror)
        ran, data = self.attempt(
            lambda: pair.buffer.get_owned_slice(start, stop), index, in_range=valid
        )
        assert not ran or data == pair.mirror[start:stop]

    @rule(index=pairs)
    def share_with_numpy(self, index):
        pair = self.made[index]
        if pair.buffer.memory_type.host_accessible:
            ran, array = self.attempt(pair.buffer.as_numpy, index)
            if ran and array.size:
                assert array.tobytes() == pair.mirror
                self.arrays.append((array, pair))

    @rule(index=pairs)
    def close(self, index):
        self.made[index].buffer.close()
        self.closed.add(index)

    def open_pairs(self):
        return [pair for index, pair in enumerate(self.made) if index not in self.closed]

    @invariant()
    def with_no_streams_everything_always_agrees(self):
        if len(self.streams) == 1:
            self.everything_agrees()

    @rule()
    def everything_agrees(self):
        for pair in reversed(self.open_pairs()):
            assert pair.buffer.get_owned_slice() == pair.mirror
        ordering.drain()
        for array, pair in self.arrays:
            assert array.tobytes() == pair.mirror
        users = self.open_pairs() + [pair for _, pair in self.arrays]
        assert self.blocks_out() == len({id(pair.block) for pair in users if pair.block})

    def blocks_out(self):
        return sum(len(resource.leaks()) for resource in self.resources)

    def teardown(self):
        self.everything_agrees()
        for pair in self.made:
            pair.buffer.close()
        self.arrays.clear()
        assert self.blocks_out() == 0
