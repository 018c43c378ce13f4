"""A fork shares shared memory, so an adaptor on either side must leave the other's blocks alone."""

import pytest

from tests.support import run_python

pytestmark = pytest.mark.uses("fork")

STACKS = """
import contextlib, ctypes, itertools, mmap, os
from devmem import Buffer, ipc, mr

class Mapped(mr.MemoryResourceBase):
    # A user's own shared memory, which devmem cannot tell from any other.
    def __init__(self):
        self.maps = {}

    def allocate_sync(self, nbytes, alignment):
        mapped = mmap.mmap(-1, nbytes)
        address = ctypes.addressof(ctypes.c_char.from_buffer(mapped))
        self.maps[address] = mapped
        return address

    def deallocate_sync(self, address, nbytes, alignment):
        del self.maps[address]

def stacks():
    pool, guard = mr.PoolResource, mr.GuardedResource
    for base in (ipc.SharedMemoryResource, Mapped):
        for adaptors in [[pool], [guard], [pool, guard], [guard, mr.TrackingResource, pool]]:
            resource = base()
            for adapt in adaptors:
                resource = adapt(resource)
            yield resource

def fill(text):
    return [Buffer.from_array(text, it) for it in resources]

def contents(buffers):
    return {it.get_owned_slice() for it in buffers}

def fork(child):
    # Returns a function that lets `child` run, and waits for it.
    read, write = os.pipe()
    if not os.fork():
        os.read(read, 1)
        child()
        os._exit(0)
    return lambda: (os.write(write, b"x"), os.wait())

resources = list(stacks())
"""


def test_a_child_that_frees_and_allocates_leaves_the_parents_blocks_alone():
    source = """
live = fill(b"parent")
fill(b"cached")
run_child = fork(lambda: (live.clear(), fill(b"child!"), fill(b"child!")))
reused = fill(b"parent")
run_child()
print(contents(live + reused))
"""
    assert run_python(STACKS + source) == "{b'parent'}"


def test_a_parent_that_frees_and_allocates_leaves_the_childs_blocks_alone():
    source = """
live = fill(b"before")
run_child = fork(lambda: print(contents(live), flush=True))
live.clear()
later = fill(b"later!")
run_child()
"""
    assert run_python(STACKS + source) == "{b'before'}"


def test_pools_go_on_pooling_on_both_sides():
    source = """
def report():
    fill(b"later!")
    print([it.cached_bytes for it in resources], flush=True)

resources = [mr.PoolResource(ipc.SharedMemoryResource()), mr.PoolResource(mr.HostResource())]
fill(b"cached")
live = fill(b"before") + fill(b"before")
run_child = fork(report)
live.clear()
report()
run_child()
"""
    # Blocks of the heap are the parent's alone, so it has kept both of those.
    assert run_python(STACKS + source).splitlines() == ["[256, 512]", "[256, 256]"]


def test_a_child_does_not_close_an_upstream_that_may_be_its_parents_too():
    source = """
Mapped.close = lambda self: print("closed in the", side, flush=True)
side, owner = "child", mr.SharedResource(Mapped())
fork(owner.close)()
side = "parent"
owner.close()
"""
    assert run_python(STACKS + source) == "closed in the parent"
