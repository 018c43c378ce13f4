"""The rule that orders a runtime's work, with a bare copy in the runtime's place."""

from devmem import Buffer, MemoryType, cuda
from devmem._core.handle import state_of
from devmem._tensor import handover
from devmem.cuda.streams import queue_of
from devmem_raw import cudart
from tests.cuda.test_streams import ONES, SIZE, TWOS, arriving, late, on_gpu


def copy(gpu, target, source, stream):
    with cuda.device(stream.device_id):
        kind = cudart.cudaMemcpyDefault
        gpu.runtime.cudaMemcpyAsync(target.address, source.address, SIZE, kind, stream.address)


def test_a_stream_that_devmem_does_not_know_may_read_what_is_ready(gpu):
    stream, x, y = cuda.Stream(gpu.last_device), on_gpu(gpu, TWOS), on_gpu(gpu, TWOS)
    handover.wait_until_ready([state_of(arriving(gpu, x))])
    copy(gpu, y, x, stream)
    stream.synchronize()
    assert y.get_owned_slice() == ONES


def test_and_may_write_it_after_queued_reads(gpu):
    stream, x = cuda.Stream(gpu.last_device), on_gpu(gpu, ONES)
    earlier = x.clone(stream=late(gpu))
    gpu.racing()
    handover.wait_until_ready((), [state_of(x)])
    gpu.kernel(stream, x.address, 2, SIZE)
    stream.synchronize()
    assert earlier.get_owned_slice() == ONES


def test_captured_work_comes_after_the_copies_that_were_queued_before_it(gpu):
    stream, y = cuda.Stream(gpu.last_device), Buffer.alloc(SIZE, "uint8", MemoryType.PINNED)
    x = arriving(gpu, on_gpu(gpu, TWOS))
    work = queue_of(stream).work([state_of(x).access(writes=False)], None, capturable=True)
    with gpu.capture(stream) as graph, work:
        copy(gpu, y, x, stream)
    graph.launch()
    assert y.get_owned_slice() == ONES
