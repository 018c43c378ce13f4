import copy
import ctypes
import gc
import inspect
import itertools
import random
import sys
import threading

import pytest

from devmem import Buffer, ClosedError, DataTypeError, OutOfMemoryError, RangeError, mr
from tests.support import RecordingResource, run_python


class Stream:
    def __init__(self, log):
        self.log = log

    def synchronize(self):
        self.log.append("wait")


class OrderedResource(RecordingResource):
    def allocate(self, stream, nbytes, alignment):
        self.log.append(stream)
        return self.allocate_sync(nbytes, alignment)

    def deallocate(self, stream, address, nbytes, alignment):
        self.log.append(stream)
        self.deallocate_sync(address, nbytes, alignment)

    def close(self):
        self.log.append("close")


ADAPTORS = {
    "adapter": mr.SynchronousResourceAdapter,
    "pool": mr.PoolResource,
    "limiting": lambda upstream: mr.LimitingResource(upstream, 2**30),
    "tracking": mr.TrackingResource,
    "guarded": mr.GuardedResource,
    "shared": mr.SharedResource,
}


def test_the_protocols_can_be_tested_for():
    assert isinstance(RecordingResource(), mr.SynchronousResource)
    assert not isinstance(RecordingResource(), mr.StreamOrderedResource)
    assert isinstance(OrderedResource(), mr.StreamOrderedResource)


@pytest.mark.parametrize("adapt", [mr.SynchronousResourceAdapter, lambda it: it])
def test_a_synchronous_resource_is_freed_only_after_a_wait_for_the_stream(adapt):
    upstream = RecordingResource()
    Buffer.alloc(8, "uint8", adapt(upstream), stream=Stream(upstream.log)).close()
    assert upstream.log == ["allocate", "wait", "deallocate"]


def test_the_adapter_passes_stream_ordered_calls_through():
    upstream = OrderedResource()
    adapter, stream = mr.SynchronousResourceAdapter(upstream), Stream(upstream.log)
    adapter.deallocate(stream, adapter.allocate(stream, 8, 16), 8, 16)
    assert upstream.log == [stream, "allocate", stream, "deallocate"]
    with pytest.raises(DataTypeError, match="stream"):
        adapter.allocate(None, 8, 16)


def test_a_buffer_waits_for_a_stream_ordered_block_and_frees_it_on_the_same_stream():
    resource = OrderedResource()
    stream = Stream(resource.log)
    Buffer.alloc(8, "uint8", resource, stream=stream).close()
    assert resource.log == [stream, "allocate", "wait", stream, "deallocate"]


@pytest.mark.parametrize(("outer", "inner"), list(itertools.product(ADAPTORS, repeat=2)))
def test_adaptors_stack_and_give_everything_back(outer, inner):
    upstream = OrderedResource()
    with ADAPTORS[inner](upstream) as middle, ADAPTORS[outer](middle) as top:
        buffers = [Buffer.from_array(b"abc", top, stream=it) for it in (None, Stream([]))]
        buffers[0].clone().close()
    with pytest.raises(ClosedError):
        Buffer.alloc(1, "uint8", top)
    assert [(it.address % 256, it.get_owned_slice()) for it in buffers] == [(0, b"abc")] * 2
    del buffers
    assert upstream.blocks == {}


@pytest.mark.parametrize("name", ADAPTORS)
def test_threads_and_finalizers_can_share_an_adaptor(name):
    below = mr.TrackingResource(mr.HostResource())
    top = mr.TrackingResource(ADAPTORS[name](below))
    wrong = []

    def work(seed):
        sizes = random.Random(seed)
        for _ in range(300):
            data = bytes([seed]) * sizes.randrange(1, 600)
            garbage = [Buffer.from_array(data, top)]
            garbage.append(garbage)
            if garbage[0].clone().get_owned_slice() != data:
                wrong.append(seed)

    threads = [threading.Thread(target=work, args=(seed,)) for seed in range(4)]
    interval, thresholds = sys.getswitchinterval(), gc.get_threshold()
    sys.setswitchinterval(1e-6), gc.set_threshold(7)
    try:
        [thread.start() for thread in threads]
        [thread.join() for thread in threads]
    finally:
        sys.setswitchinterval(interval), gc.set_threshold(*thresholds)
    gc.collect()
    top.upstream.close()
    assert (wrong, top.current_bytes, below.current_bytes) == ([], 0, 0)


@pytest.mark.parametrize("name", ["pool", "limiting", "tracking"])
def test_a_release_never_waits_for_a_lock(name):
    resource = ADAPTORS[name](RecordingResource())
    buffer = Buffer.alloc(8, "uint8", resource)
    with resource._meter._lock:
        thread = threading.Thread(target=buffer.close)
        thread.start()
        thread.join(10)
        assert not thread.is_alive()


@pytest.mark.uses("fork")
def test_a_lock_held_across_a_fork_does_not_stop_the_child():
    source = """
        import os, threading, warnings
        from devmem import Buffer, mr
        warnings.simplefilter("ignore", DeprecationWarning)
        pool = mr.PoolResource(mr.TrackingResource(mr.HostResource()))
        holder = threading.Thread(target=pool.upstream._meter._lock.acquire)
        holder.start(), holder.join()
        if os.fork():
            os.wait()
        else:
            print(Buffer.alloc(3, "uint8", pool).nbytes)
    """
    assert run_python(source, timeout=20) == "3"


@pytest.mark.parametrize("name", ["pool", "limiting", "tracking", "guarded"])
def test_a_second_free_is_refused(name):
    resource = ADAPTORS[name](RecordingResource())
    address = resource.allocate_sync(8, 8)
    resource.deallocate_sync(address, 8, 8)
    with pytest.raises(RangeError, match="freed already"):
        resource.deallocate_sync(address, 8, 8)


def test_the_limit_is_exact_and_a_failure_costs_nothing():
    limited = mr.LimitingResource(mr.LimitingResource(mr.HostResource(), 90), 100)
    with Buffer.alloc(60, "uint8", limited):
        with pytest.raises(OutOfMemoryError, match=r"41 bytes: 60 are in use.*limit is 100"):
            Buffer.alloc(41, "uint8", limited)
        with pytest.raises(OutOfMemoryError, match="limit is 90"):
            Buffer.alloc(40, "uint8", limited)
        assert Buffer.alloc(30, "uint8", limited).nbytes == 30
    assert (limited.current_bytes, limited.limit) == (0, 100)


def test_tracking_gives_totals_and_the_allocating_line():
    tracking = mr.TrackingResource(mr.HostResource())
    Buffer.alloc(100, "uint8", tracking).close()
    kept, line = Buffer.from_array(b"abc", tracking), inspect.currentframe().f_lineno
    assert (tracking.current_bytes, tracking.peak_bytes) == (3, 100)
    assert tracking.leaks() == [(kept.address, 3, __file__, line)]
    assert str(tracking.leaks()[0]) == f"3 bytes allocated at {__file__}:{line}"


@pytest.mark.parametrize(("offset", "words"), [(-1, "before"), (5, "past the end of")])
def test_guards_find_a_write_outside_the_block(offset, words, monkeypatch):
    reported, guarded = [], mr.GuardedResource(RecordingResource())
    monkeypatch.setattr(sys, "unraisablehook", lambda it: reported.append(it.exc_type))
    buffer = Buffer.alloc(5, "uint8", guarded)
    guarded.check()
    ctypes.memset(buffer.address + offset, 0, 1)
    with pytest.raises(RangeError, match=rf"written {words} the 5 bytes .*test_adaptors\.py"):
        guarded.check()
    buffer.close()
    with pytest.raises(RangeError, match=words):
        guarded.close()
    assert (reported, guarded.upstream.blocks) == ([RangeError], {})


def test_guarded_memory_is_poisoned_when_fresh_and_when_freed():
    guarded = mr.GuardedResource(mr.PoolResource(mr.HostResource()))
    with Buffer.alloc(2**20 + 1, "uint8", guarded, zero=False) as buffer:
        address = buffer.address
        assert set(buffer.get_owned_slice()) == {0xCD}
    assert set(ctypes.string_at(address, buffer.nbytes)) == {0xDD}


def test_a_shared_resource_closes_after_its_last_owner_and_its_last_block():
    first = mr.make_shared_resource(OrderedResource)
    second, log = copy.copy(first), first.log
    assert first == second == first.share() != mr.make_shared_resource(OrderedResource)
    address = first.allocate_sync(8, 8)
    first.close()
    with pytest.raises(ClosedError):
        first.allocate_sync(8, 8)
    with second, Buffer.alloc(8, "uint8", second):
        pass
    assert "close" not in log
    second.deallocate_sync(address, 8, 8)
    assert log[-2:] == ["deallocate", "close"]


def test_a_shared_resource_is_stream_ordered_only_if_its_upstream_is():
    plain, ordered = map(mr.make_shared_resource, (RecordingResource, OrderedResource))
    assert not isinstance(plain, mr.StreamOrderedResource)
    assert isinstance(ordered, mr.StreamOrderedResource)
    stream = Stream([])
    ordered.deallocate(stream, ordered.allocate(stream, 8, 8), 8, 8)
    assert ordered.log == [stream, "allocate", stream, "deallocate"]
    assert mr.make_shared_resource(mr.LimitingResource, plain, limit=7).limit == 7
