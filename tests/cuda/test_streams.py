import ctypes
import gc
import inspect
import threading
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from devmem import Buffer, ClosedError, CudaError, DataTypeError, MemoryType, RangeError, cuda, mr
from devmem._memory import ordering
from devmem.cuda import runtime
from tests.cuda.conftest import MANAGED
from tests.memory.test_opaque import Tokens
from tests.support import RecordingResource, python_calls

SIZE = 4096
ONES, TWOS = b"\1" * SIZE, b"\2" * SIZE


def on_gpu(gpu, data):
    return Buffer.from_array(data, MemoryType.GPU, device_id=gpu.last_device)


def late(gpu):
    return gpu.delay(cuda.Stream(gpu.last_device))


def arriving(gpu, target, data=ONES):
    """Returns `target`, with a copy of `data` to it that is queued and has not begun."""
    source = Buffer.from_array(data, MemoryType.GPU, device_id=gpu.last_device)
    target.copy_from_slice(0, source, stream=late(gpu))
    gpu.racing(target)
    return target


READERS = {
    "bytes": Buffer.get_owned_slice,
    "array": lambda it: it.to_numpy().tobytes(),
    "clone": lambda it: it.clone().get_owned_slice(),
    "other stream": lambda it: it.to(
        cuda.DeviceResource(it.device_id), stream=cuda.Stream(it.device_id)
    ).get_owned_slice(),
    "view": lambda it: it.view().get_owned_slice(),
}


@pytest.mark.parametrize("read", READERS.values(), ids=READERS)
def test_a_read_waits_for_a_queued_write(gpu, resource, read):
    assert read(arriving(gpu, Buffer.alloc(SIZE, "uint8", resource))) == ONES


@pytest.mark.parametrize("memory", [MemoryType.CPU, MemoryType.PINNED, MANAGED])
@pytest.mark.parametrize("share", [Buffer.as_numpy, Buffer.as_memoryview])
def test_a_new_host_view_waits(gpu, memory, share):
    assert bytes(share(arriving(gpu, Buffer.alloc(SIZE, "uint8", memory)))) == ONES


@pytest.mark.parametrize("share", [Buffer.as_numpy, Buffer.as_memoryview])
@pytest.mark.parametrize("step", [1, 2])
def test_copying_from_an_earlier_host_view_waits(gpu, share, step):
    pinned = Buffer.alloc(SIZE, "uint8", MemoryType.PINNED)
    view = share(pinned)[::step]
    arriving(gpu, pinned)
    assert Buffer.from_array(view).get_owned_slice() == ONES[::step]


@pytest.mark.parametrize("other_row", [np.zeros(SIZE, "u1"), [0] * SIZE], ids=["array", "list"])
def test_a_list_of_earlier_host_views_waits(gpu, other_row):
    pinned = Buffer.alloc(SIZE, "uint8", MemoryType.PINNED)
    rows = [pinned.as_numpy(), other_row]
    arriving(gpu, pinned)
    assert Buffer.from_array(rows, dtype="uint8").get_owned_slice(0, SIZE) == ONES


@pytest.mark.parametrize("queued", [False, True])
def test_a_write_waits_for_a_queued_read(gpu, resource, queued):
    source, target = Buffer.from_array(ONES, resource), on_gpu(gpu, bytes(SIZE))
    twos, second = (on_gpu(gpu, TWOS), cuda.Stream(gpu.last_device)) if queued else (TWOS, None)
    target.copy_from_slice(0, source, stream=late(gpu))
    gpu.racing(source)
    source.copy_from_slice(0, twos, stream=second)
    assert (source.get_owned_slice(), target.get_owned_slice()) == (TWOS, ONES)


def test_a_host_copy_comes_after_the_kernels_on_its_stream(gpu):
    pinned, stream = Buffer.alloc(SIZE, "uint8", MemoryType.PINNED), late(gpu)
    gpu.kernel(stream, pinned.address, 1, SIZE)
    gpu.racing()
    assert Buffer.from_array(pinned, stream=stream).get_owned_slice() == ONES


def test_copies_are_queued_and_wait_only_for_what_conflicts(double):
    block, first, second = on_gpu(double, ONES + ONES), cuda.Stream(1), cuda.Stream(1)
    block.copy_from_slice(0, TWOS, stream=first)
    block.view(SIZE).clone(stream=first)
    assert block.view(SIZE).clone(stream=second).get_owned_slice() == ONES
    assert not first.query()
    assert block.get_owned_slice() == TWOS + ONES


def test_many_queued_copies_keep_the_books_short(double):
    block, stream = on_gpu(double, bytes(100)), cuda.Stream(1)
    copy = partial(block.copy_from_slice, stream=stream)
    work = [python_calls(copy, offset, bytes([offset])) for offset in range(100)]
    assert work[-1] == work[2]
    assert block.get_owned_slice(0, 1) + block.get_owned_slice(1) == bytes(range(100))


@pytest.mark.parametrize("finish", ["synchronize", "event", "device", "query", "close"])
def test_a_queued_copy_keeps_both_ends_until_it_is_done(double, resource, finish):
    ends = mr.TrackingResource(resource), mr.TrackingResource(cuda.DeviceResource(1))
    source, target = (Buffer.from_array(ONES, end) for end in ends)
    stream, last = cuda.Stream(1), target.view()
    target.copy_from_slice(0, source, stream=stream)
    source.close(), target.close()
    assert [end.current_bytes for end in ends] == [SIZE, SIZE]
    if finish in ("query", "close"):
        with double.runtime.on(1):
            double.raw.cudaStreamSynchronize(stream.address)
    {
        "synchronize": stream.synchronize,
        "event": lambda: stream.record().synchronize(),
        "device": cuda.devices()[1].synchronize,
        "query": stream.query,
        "close": last.close,
    }[finish]()
    assert ends[0].current_bytes == 0


def test_temporaries_and_a_closed_stream_survive_their_queued_work(gpu, resource):
    on_host = resource.memory_type in (MemoryType.CPU, MemoryType.PINNED)
    with late(gpu) as stream:
        with Buffer.alloc(SIZE, "uint8", resource, zero=not on_host, stream=stream):
            gpu.racing()
        buffer = Buffer.from_array(np.ones(SIZE, np.uint8), resource, stream=stream)
        stream.synchronize()
        buffer.copy_from_slice(1, buffer.view(0, SIZE - 1), stream=gpu.delay(stream))
        if on_host:
            assert gpu.forget_delays() == [True]  # the host made that copy, after a wait
        else:
            gpu.racing()
    with pytest.raises(ClosedError):
        buffer.clone(stream=stream)
    assert buffer.get_owned_slice() == ONES


def test_a_block_from_a_stream_is_usable_at_once_on_another(gpu, resource):
    ones = on_gpu(gpu, ONES)
    buffer = Buffer.alloc(SIZE, "uint8", resource, zero=False, stream=late(gpu))
    gpu.racing()
    buffer.copy_from_slice(0, ones, stream=cuda.Stream(gpu.last_device))
    assert buffer.get_owned_slice() == ONES


@pytest.mark.parametrize("same_stream", [False, True])
def test_a_block_is_not_reused_under_the_kernels_of_its_stream(gpu, resource, same_stream):
    if resource.memory_type is MemoryType.CPU:
        resource = mr.PoolResource(cuda.MemoryPool(gpu.last_device))
    stream = cuda.Stream(gpu.last_device)
    with Buffer.alloc(SIZE, "uint8", resource, stream=stream) as first:
        stream.synchronize()
        gpu.kernel(gpu.delay(stream), first.address, 2, SIZE)
        gpu.racing()
    second = Buffer.alloc(SIZE, "uint8", resource, stream=stream if same_stream else None)
    stream.synchronize()
    assert second.get_owned_slice() == bytes(SIZE)


def test_opaque_memory_is_copied_after_queued_work(gpu):
    opaque, pinned = Buffer.from_array(TWOS, Tokens()), Buffer.alloc(SIZE, "u1", MemoryType.PINNED)
    assert arriving(gpu, pinned).to(Tokens()).to(MemoryType.GPU).get_owned_slice() == ONES
    earlier = pinned.to(cuda.DeviceResource(gpu.last_device), stream=late(gpu))
    gpu.racing()
    opaque.read_into(0, pinned)
    assert (earlier.get_owned_slice(), pinned.get_owned_slice()) == (ONES, TWOS)


def test_a_collected_buffer_is_freed_first_and_on_its_own_stream(gpu):
    log = []

    class Resource(cuda.MemoryPool):
        def deallocate(self, stream, *block):
            log.append(stream.address)
            super().deallocate(stream, *block)

        def __del__(self):
            log.append("resource")

    resource, stream = Resource(), cuda.Stream()
    cycle = [resource, stream, Buffer.alloc(8, "uint8", resource, stream=stream)]
    cycle.append(cycle)
    stream.synchronize()
    address = stream.address
    del resource, stream, cycle
    gc.collect()
    assert log == [address, "resource"]


def test_detach_waits_for_queued_work(gpu):
    pinned = arriving(gpu, Buffer.alloc(SIZE, "uint8", MemoryType.PINNED))
    resource, address = pinned.resource, pinned.detach()
    assert ctypes.string_at(address, SIZE) == ONES
    resource.deallocate_sync(address, SIZE)


def test_memory_held_only_by_queued_copies_is_reclaimed_before_running_out(gpu):
    limited, target = mr.LimitingResource(cuda.PinnedResource(), SIZE), on_gpu(gpu, bytes(SIZE))
    for data in (ONES, TWOS):
        target.copy_from_slice(0, Buffer.from_array(data, limited), stream=late(gpu))
        gpu.racing()
    assert target.get_owned_slice() == TWOS


def test_a_stream_of_either_device_copies_between_them_and_no_other_does(two_gpus):
    source = Buffer.from_array(ONES, MemoryType.GPU, device_id=1)
    for device in (0, 1):
        moved = source.to(cuda.MemoryPool(0), stream=two_gpus.delay(cuda.Stream(device)))
        two_gpus.racing()
        assert moved.get_owned_slice() == ONES
    with pytest.raises(RangeError, match="stream is on device 0, and the memory on 1"):
        source.copy_from_slice(0, TWOS, stream=cuda.Stream(0))
    with pytest.raises(RangeError):
        cuda.Event(0).record(cuda.Stream(1))


@pytest.mark.parametrize("by_event", [False, True])
def test_one_stream_can_wait_for_another(gpu, by_event):
    pinned = Buffer.alloc(SIZE, "uint8", MemoryType.PINNED)
    first, second = late(gpu), cuda.Stream(gpu.last_device, priority=-1)
    gpu.kernel(first, pinned.address, 1, SIZE)
    second.wait(first.record() if by_event else first)
    gpu.racing()
    second.synchronize()
    assert pinned.get_owned_slice() == ONES
    assert first.query()


def test_events_time_the_work_between_them(gpu):
    start = cuda.Event(gpu.last_device).record()
    stream = late(gpu)
    end = stream.record()
    gpu.racing()
    assert 0 < start.elapsed_time(end) < 60_000
    assert end.query()
    for other in (cuda.Event(gpu.last_device), stream.record(timing=False)):
        with pytest.raises(CudaError, match="timing=True"):
            start.elapsed_time(other)


def foreign(stream, spelling):
    """As each library presents a stream, with the device where it gives one."""
    address, device = stream.address, stream.device_id
    attributes = {
        "cupy": {"ptr": address, "device_id": device, "synchronize": None},
        "torch": {"cuda_stream": address, "device_index": device, "synchronize": None},
        "cuda.core": {
            "__cuda_stream__": lambda: (0, stream.address),
            "device": SimpleNamespace(device_id=device),
        },
        "protocol": {"__cuda_stream__": lambda: (0, address)},
    }
    return SimpleNamespace(**attributes[spelling], keep=stream)


@pytest.mark.parametrize("spelling", ["cupy", "torch", "cuda.core", "protocol"])
def test_other_libraries_streams_are_used_and_kept_alive(gpu, spelling):
    buffer, stream = on_gpu(gpu, bytes(SIZE)), late(gpu)
    gpu.kernel(stream, buffer.address, 1, SIZE)
    assert cuda.Stream.wrap(foreign(stream, spelling), gpu.last_device) == stream
    copy = buffer.to(cuda.MemoryPool(gpu.last_device), stream=foreign(stream, spelling))
    del stream
    gpu.racing()
    assert copy.get_owned_slice() == ONES


def test_a_buffer_outlives_a_stream_that_its_own_library_closed(gpu):
    stream, pool = cuda.Stream(gpu.last_device), cuda.MemoryPool(gpu.last_device)
    buffer = Buffer.from_array(ONES, pool, stream=foreign(stream, "cuda.core"))
    assert buffer.get_owned_slice() == ONES
    gpu.kernel(gpu.delay(stream), buffer.address, 2, SIZE)
    stream.close()
    gpu.racing()
    buffer.close()
    pool.trim()
    assert pool.used_bytes == 0


def test_a_default_stream_takes_the_device_of_the_memory(gpu):
    null = SimpleNamespace(ptr=0, device_id=-1, synchronize=None)
    assert on_gpu(gpu, ONES).clone(stream=null).get_owned_slice() == ONES
    assert cuda.Stream.wrap(null) == cuda.Stream.default(0)


def test_per_thread_streams_are_not_taken_for_one_another(gpu):
    block, per_thread = on_gpu(gpu, bytes(2)), SimpleNamespace(__cuda_stream__=lambda: (0, 2))
    thread = threading.Thread(target=lambda: block.copy_from_slice(0, b"a", stream=per_thread))
    thread.start()
    thread.join()
    block.copy_from_slice(1, b"b", stream=per_thread)
    assert block.get_owned_slice() == b"ab"


@pytest.mark.parametrize("stream", [0, "default", SimpleNamespace(synchronize=int)])
def test_what_is_not_a_cuda_stream_is_refused(gpu, stream):
    with pytest.raises(DataTypeError, match="not a CUDA stream"):
        on_gpu(gpu, ONES).copy_from_slice(0, TWOS, stream=stream)


@pytest.mark.parametrize("driver", [12020, 13000])
def test_a_streams_device_is_asked_for_only_if_the_driver_can_say(double, driver, monkeypatch):
    major, minor = cuda.runtime_version()
    driver = max(driver, major * 1000)
    double.dll.double_set_driver_version(driver)
    try:
        monkeypatch.setattr(runtime.LIBRARY, "bound", runtime.Cudart(double.dll))
        found = cuda.Stream.wrap(foreign(cuda.Stream(1), "protocol")).device_id
    finally:
        double.dll.double_set_driver_version(major * 1000 + minor * 10)
    assert found == (major > 11 and driver == 13000)


def test_threads_may_queue_on_shared_streams_and_blocks(gpu):
    streams, host = [cuda.Stream(gpu.last_device) for _ in range(2)], RecordingResource()
    block, wrong = on_gpu(gpu, bytes(8)), []

    def work(index):
        part = block.view(index, index + 1)
        for value in range(100):
            part.copy_from_slice(
                0, Buffer.from_array(bytes([value]), host), stream=streams[value % 2]
            )
            if value % 7 == 0 and part.get_owned_slice() != bytes([value]):
                wrong.append((index, value))

    threads = [threading.Thread(target=work, args=(index,)) for index in range(8)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    ordering.drain()
    assert (wrong, block.get_owned_slice(), host.blocks) == ([], bytes([99] * 8), {})


def test_any_number_of_copies_may_finish_together(double):
    stream, depths = cuda.Stream(1), set()

    class Watching(cuda.DeviceResource):
        def deallocate_sync(self, *block):
            depths.add(len(inspect.stack(0)))
            super().deallocate_sync(*block)

    for _ in range(200):
        Buffer.from_array(b"abcd", Watching(1), stream=stream)
    stream.synchronize()
    assert max(depths) - len(inspect.stack(0)) < 30


def test_a_pool_tells_per_thread_streams_apart(gpu):
    pool = mr.PoolResource(cuda.DeviceResource())
    per_thread = SimpleNamespace(__cuda_stream__=lambda: (0, 2))
    thread = threading.Thread(target=lambda: Buffer.alloc(SIZE, "u1", pool, stream=per_thread))
    thread.start()
    thread.join()
    buffer = Buffer.from_array(ONES, pool, stream=per_thread)
    cuda.devices()[0].synchronize()
    assert buffer.get_owned_slice() == ONES


def test_a_pool_outlives_the_stream_that_a_block_was_freed_on(gpu):
    pool = mr.PoolResource(cuda.DeviceResource(gpu.last_device))
    with late(gpu) as stream:
        address = pool.allocate(stream, SIZE)
        gpu.kernel(stream, address, 2, SIZE)
        pool.deallocate(stream, address, SIZE)
    gpu.racing()
    assert Buffer.from_array(ONES, pool).get_owned_slice() == ONES
    with pytest.raises(DataTypeError, match="not a memory resource"):
        Buffer.alloc(1, "uint8", cuda.Stream())


def alias(buffer, start=0):
    place = buffer.address + start, SIZE, "uint8", buffer.memory_type
    return Buffer.from_address(*place, device_id=buffer.device_id, owner=buffer)


@pytest.mark.parametrize("read", READERS.values(), ids=READERS)
@pytest.mark.parametrize("borrowed", ["writer", "reader", "writer and reader"])
def test_a_read_waits_for_a_write_through_another_object(gpu, resource, read, borrowed):
    buffer = Buffer.alloc(SIZE, "uint8", resource)
    writer, reader = (alias(buffer) if it in borrowed else buffer for it in ("writer", "reader"))
    arriving(gpu, writer)
    assert read(reader) == ONES


def test_a_write_waits_for_a_read_through_another_object(gpu):
    buffer = on_gpu(gpu, ONES)
    earlier = alias(buffer).clone(stream=late(gpu))
    gpu.racing()
    buffer.copy_from_slice(0, TWOS)
    assert earlier.get_owned_slice() == ONES


def test_borrowed_memory_waits_only_for_what_conflicts(double):
    block, stream = on_gpu(double, ONES + ONES), cuda.Stream(1)
    alias(block).copy_from_slice(0, TWOS, stream=stream)
    block.view(SIZE).clone(stream=stream)
    assert alias(block, SIZE).get_owned_slice() == ONES
    assert not stream.query()


@pytest.mark.parametrize(
    "read",
    [
        *READERS.values(),
        lambda it: it.to(MemoryType.CPU).get_owned_slice(),
        lambda it: it.clone(stream=cuda.Stream(it.device_id)).get_owned_slice(),
        lambda it: it.as_numpy().tobytes(),
    ],
)
def test_a_read_of_exported_mapped_memory_comes_after_the_default_stream(gpu, read):
    buffer = Buffer.alloc(SIZE, "uint8", cuda.PinnedResource(gpu.last_device, mapped=True))
    address, _ = buffer.__cuda_array_interface__["data"]
    gpu.kernel(gpu.delay(cuda.Stream.default(gpu.last_device)), address, 1, SIZE)
    gpu.racing()
    assert read(buffer) == ONES
