import ctypes
import gc
import itertools
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from devmem import AccessError, Buffer, ClosedError, MemoryType, mr
from tests.support import RecordingResource, run_python

SHARERS = {
    "view": lambda it: it.view(),
    "array": lambda it: it.as_numpy()[::1],
    "memoryview": lambda it: it.as_memoryview()[:],
    "dlpack": np.from_dlpack,
}


@pytest.mark.parametrize("order", list(itertools.permutations(["buffer", *SHARERS])), ids="-".join)
def test_the_block_goes_back_once_when_its_last_user_does(order):
    resource = RecordingResource()
    buffer = Buffer.from_array(b"x" * 4096, resource)
    users = {"buffer": buffer, **{name: share(buffer) for name, share in SHARERS.items()}}
    for name in order:
        assert all(np.asarray(it).tobytes() == b"x" * 4096 for it in users.values())
        assert resource.log == ["allocate"]
        getattr(users.pop(name), "close", int)()
    assert resource.log == ["allocate", "deallocate"]


@pytest.mark.parametrize(
    "use",
    [
        *SHARERS.values(),
        *(Buffer.get_owned_slice, Buffer.to_numpy, Buffer.to_strings, Buffer.clone),
        *(Buffer.detach, Buffer.wrap, Buffer.from_array, Buffer.__enter__, np.asarray),
        lambda it: it.address,
        lambda it: it.to(MemoryType.CPU),
        lambda it: it.copy_from_slice(0, b""),
        lambda it: it.read_into(0, bytearray()),
        lambda it: Buffer.alloc(4, "uint8").copy_from_slice(0, it),
    ],
)
def test_every_use_after_close_raises(use):
    buffer = Buffer.alloc(4, "uint8")
    buffer.close()
    buffer.close()
    assert buffer.closed
    with pytest.raises(ClosedError):
        use(buffer)


def test_a_close_during_a_call_waits_for_the_call():
    resource = RecordingResource()
    buffer = Buffer.from_array(b"x" * 4096, resource)

    class Closing:
        def __index__(self):
            buffer.close()
            return 0

    assert buffer.get_owned_slice(Closing()) == b"x" * 4096
    assert not resource.blocks


def test_in_a_garbage_cycle_finalizers_see_live_memory_and_the_resource_goes_last():
    log = []

    class Resource(RecordingResource):
        def __del__(self):
            log.append(("resource", len(self.blocks)))

    class User:
        def __del__(self):
            log.append(("user", self.buffer.get_owned_slice(0, 2), self.array[:2].tobytes()))

    resource = Resource()
    buffer = Buffer.from_array(b"x" * 4096, resource)
    user = User()
    vars(user).update(resource=resource, buffer=buffer, array=buffer.as_numpy(), cycle=user)
    del resource, buffer, user
    gc.collect()
    assert log == [("user", b"xx", b"xx"), ("resource", 0)]


def test_an_owner_that_holds_its_own_borrowed_buffer_is_collected():
    class Owner(bytearray):
        pass

    owner = Owner(8)
    address = Buffer.wrap(owner).address
    owner.buffer = Buffer.from_address(address, 8, "uint8", MemoryType.CPU, owner=owner)
    alive = weakref.ref(owner)
    del owner
    gc.collect()
    assert alive() is None


def test_an_address_is_freed_only_by_release_and_only_once():
    storage, released = ctypes.create_string_buffer(b"abc"), []
    arguments = ctypes.addressof(storage), 3, "uint8", MemoryType.CPU
    Buffer.from_address(*arguments).close()
    view = Buffer.from_address(*arguments, owner=storage, release=released.append).view(1)
    assert (view.get_owned_slice(), view.resource, released) == (b"bc", None, [])
    view.close()
    assert released == [ctypes.addressof(storage)]


def test_detach_hands_over_the_block():
    resource = RecordingResource()
    buffer = Buffer.from_array(b"abc", resource)
    address = buffer.detach()
    assert buffer.closed
    assert ctypes.string_at(address, 3) == b"abc"
    resource.deallocate_sync(address, 3, mr.DEFAULT_ALIGNMENT)
    assert resource.log == ["allocate", "deallocate"]


@pytest.mark.parametrize("share", SHARERS.values(), ids=SHARERS)
def test_detach_is_refused_while_the_block_is_shared(share):
    buffer = Buffer.from_array(b"abc")
    sharer = share(buffer)
    with pytest.raises(AccessError, match="shared"):
        buffer.detach()
    assert buffer.get_owned_slice() == np.asarray(sharer).tobytes() == b"abc"


def test_detach_is_refused_for_borrowed_memory_and_for_parts():
    for buffer in (Buffer.wrap(bytearray(4)), Buffer.alloc(4, "uint8").view(1)):
        with pytest.raises(AccessError, match="whole block"):
            buffer.detach()


def test_closes_may_race_copies():
    source = """
        import sys, threading
        from devmem import Buffer, ClosedError

        sys.setswitchinterval(1e-6)
        data = b"x" * 2**20

        def use(buffer, started):
            try:
                while True:
                    buffer.copy_from_slice(0, data)
                    started.set()
                    assert buffer.get_owned_slice() == data
            except ClosedError:
                pass

        for _ in range(100):
            arguments = buffer, started = Buffer.from_array(data), threading.Event()
            threads = [threading.Thread(target=use, args=arguments) for _ in range(3)]
            [thread.start() for thread in threads]
            started.wait()
            buffer.close()
            [thread.join() for thread in threads]
        print("done")
    """
    assert run_python(source) == "done"


@pytest.mark.parametrize("nbytes", [64, 2**20])
def test_many_small_reads_of_one_buffer_may_race(nbytes):
    def read(_):
        return {
            buffer.get_owned_slice(0, 1) + buffer.view(0, 1).get_owned_slice() for _ in range(5000)
        }

    with Buffer.alloc(nbytes, "uint8") as buffer, ThreadPoolExecutor(4) as pool:
        assert list(pool.map(read, range(4))) == [{bytes(2)}] * 4


@pytest.mark.uses("fork")
def test_host_buffers_work_in_a_forked_child_and_at_exit():
    source = """
        import atexit, os, sys
        atexit.register(lambda: print(buffer.get_owned_slice(), flush=True))
        from devmem import Buffer

        buffer = Buffer.from_array(b"abc")
        cycle = [buffer.view(1), buffer.as_memoryview()]
        cycle.append(cycle)
        if not os.fork():
            buffer.copy_from_slice(0, b"X")
            sys.exit()
        assert os.wait()[1] == 0
    """
    assert run_python(source).split() == ["b'Xbc'", "b'abc'"]


def test_an_interrupt_as_the_allocation_returns_leaks_nothing():
    resource, freed = mr.HostResource(), []
    allocate, free = resource._allocate, resource._free

    def interrupted(*arguments):
        allocate(*arguments)
        raise KeyboardInterrupt

    resource._allocate = interrupted
    resource._free = lambda block: (freed.append(block.value), free(block))
    with pytest.raises(KeyboardInterrupt):
        Buffer.alloc(8, "uint8", resource)
    assert len(freed) == 1
    assert freed[0]
