import sys

import pytest

from devmem import ClosedError, OutOfMemoryError, RangeError, mr
from tests.support import heap_in_use


@pytest.mark.parametrize("alignment", [1, 8, 256, 4096])
@pytest.mark.parametrize("nbytes", [0, 1, 1000])
def test_blocks_are_aligned(nbytes, alignment):
    resource = mr.HostResource()
    address = resource.allocate_sync(nbytes, alignment)
    assert address
    assert address % alignment == 0
    resource.deallocate_sync(address, nbytes, alignment)


@pytest.mark.parametrize(("nbytes", "alignment"), [(-1, 8), (2**64 + 8, 8), (8, 0), (8, 24)])
def test_bad_requests_are_refused(nbytes, alignment):
    with pytest.raises(RangeError):
        mr.HostResource().allocate_sync(nbytes, alignment)


def test_too_much_is_out_of_memory():
    nbytes = min(2**62, sys.maxsize)  # with 32 bits, it is the alignment that makes it too much
    with pytest.raises(OutOfMemoryError, match=str(nbytes)):
        mr.HostResource().allocate_sync(nbytes, 256)


def test_a_closed_resource_still_takes_its_blocks_back():
    with mr.HostResource() as resource:
        address = resource.allocate_sync(8, 8)
    with pytest.raises(ClosedError):
        resource.allocate_sync(8, 8)
    resource.deallocate_sync(address, 8, 8)


@pytest.mark.uses("glibc")
def test_an_interrupt_while_asking_for_huge_pages_leaks_nothing(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(mr.host, "prefer_huge_pages", interrupt)
    before = heap_in_use()
    with pytest.raises(KeyboardInterrupt):
        mr.HostResource().allocate_sync(2**26)
    assert heap_in_use() - before < 2**20
