from types import SimpleNamespace

import pytest

from devmem import Buffer, MemoryType, RangeError


def described(shape):
    interface = {"version": 3, "data": (None, False), "shape": shape, "typestr": "|u1"}
    return SimpleNamespace(__cuda_array_interface__=interface)


def test_only_an_empty_cuda_array_may_have_none_for_its_pointer(gpu):
    empty = Buffer.wrap(described((0, 2)))
    assert (empty.memory_type, empty.to_numpy().shape) == (MemoryType.GPU, (0, 2))
    with pytest.raises(RangeError, match="address"):
        Buffer.wrap(described((1, 2)))
