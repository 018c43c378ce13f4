"""Memory that only its resource can reach, and whose addresses are tokens."""

import itertools

import numpy as np
import pytest

from devmem import AccessError, Buffer, DataTypeError, MemoryType, RangeError, mr
from tests.mr.test_adaptors import Stream


class Tokens(mr.MemoryResourceBase):
    memory_type = MemoryType.OPAQUE

    def __init__(self):
        self.blocks, self.tokens = {}, itertools.count(1)

    def allocate_sync(self, nbytes, alignment):
        token = next(self.tokens)
        self.blocks[token] = memoryview(bytearray(b"?" * nbytes))
        return token

    def deallocate_sync(self, address, nbytes, alignment):
        del self.blocks[address]

    def copy_to_host(self, address, offset, target):
        target[:] = self.blocks[address][offset : offset + len(target)]

    def copy_from_host(self, address, offset, source):
        self.blocks[address][offset : offset + len(source)] = source


@pytest.mark.parametrize("adapt", [lambda it: it, mr.PoolResource, mr.TrackingResource])
def test_copies_are_checked_and_work_through_adaptors(adapt):
    buffer = Buffer.alloc(4, "int32", adapt(Tokens()))
    buffer.copy_from_slice(4, [1, 2])
    buffer.copy_from_slice(12, Buffer.from_array([3], Tokens(), dtype="int32"))
    with pytest.raises(RangeError):
        buffer.copy_from_slice(12, [1, 2])
    assert buffer.get_owned_slice(8, 12) == np.int32(2).tobytes()
    assert buffer.clone().view(shape=(2, 2)).to_numpy().tolist() == [[0, 1], [2, 3]]


def test_a_copy_comes_after_its_stream():
    buffer, stream = Buffer.alloc(1, "uint8", Tokens()), Stream([])
    buffer.copy_from_slice(0, b"x", stream=stream)
    assert stream.log == ["wait"]


@pytest.mark.parametrize(
    "use",
    [
        Buffer.as_numpy,
        Buffer.as_memoryview,
        Buffer.__dlpack__,
        lambda it: it.address,
        lambda it: it.view(1),
        lambda it: mr.GuardedResource(it.resource),
        lambda it: Buffer.alloc(1, "uint8", MemoryType.OPAQUE),
    ],
)
def test_nothing_treats_a_token_as_an_address(use):
    with pytest.raises(AccessError):
        use(Buffer.alloc(4, "uint8", Tokens()))


def test_a_resource_that_cannot_copy_is_refused(monkeypatch):
    monkeypatch.delattr(Tokens, "copy_to_host")
    with pytest.raises(DataTypeError, match="copy_to_host"):
        Buffer.alloc(4, "uint8", Tokens(), zero=False)
