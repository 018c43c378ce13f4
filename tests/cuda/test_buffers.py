"""With no stream, every operation works on every kind of memory and is complete on return."""

import numpy as np
import pytest
from hypothesis import settings
from hypothesis.stateful import run_state_machine_as_test

from devmem import AccessError, Buffer, MemoryType, RangeError, cuda, mr, ort
from tests.buffer.model import BufferModel
from tests.cuda.conftest import MANAGED, RESOURCE_NAMES, RESOURCES

DATA = np.arange(12, dtype=np.int32).reshape(3, 4)


def test_the_buffer_model_holds_with_streams(gpu, resource):
    others = [RESOURCES[name](resource.device_id) for name in ("cpu", "pinned", "gpu")]
    device = gpu.last_device if resource.memory_type is not MemoryType.CPU else 0
    streams = [None, cuda.Stream(device), cuda.Stream(device)]
    run_state_machine_as_test(
        lambda: BufferModel([resource, resource, *others], streams),
        settings=settings(max_examples=25, stateful_step_count=30),
    )


@pytest.mark.parametrize("shape", [(), (0, 4), (5, 1000)])
def test_fresh_memory_is_zeroed(resource, shape):
    Buffer.from_array(np.ones(shape, "f4"), resource).close()
    zeros = Buffer.alloc(shape, "float32", resource).to_numpy()
    np.testing.assert_array_equal(zeros, np.zeros(shape, "f4"), strict=True)


def test_a_slice_is_exactly_the_range(resource):
    assert Buffer.from_array(bytes(range(64)), resource).get_owned_slice(4, 8) == b"\4\5\6\7"


def test_strings_packed_types_and_strided_sources_round_trip(resource):
    assert Buffer.from_strings(["é", ""]).to(resource).to_strings() == ["é", ""]
    assert Buffer.from_array([1, -2, 3], resource, dtype="int4").to_numpy().tolist() == [1, -2, 3]
    source = Buffer.from_array(DATA.T, resource)
    assert Buffer.from_array(source, resource, dtype="f8").to_numpy().tolist() == DATA.T.tolist()


@pytest.mark.needs("numpy", "2")  # which tells `__array__` that it wants a copy
def test_numpy_can_copy_from_any_memory(resource):
    assert np.array(Buffer.from_array(DATA, resource)).tolist() == DATA.tolist()


@pytest.mark.parametrize("other", RESOURCE_NAMES)
def test_copies_go_between_any_two_kinds_and_devices(resource, other):
    source = Buffer.from_array(DATA, resource)
    moved = source.to(RESOURCES[other](0))
    moved.copy_from_slice(0, source.view(32))
    moved.read_into(16, source.view(0, 16))
    assert moved.clone().to_numpy().tolist() == DATA[[2, 1, 2]].tolist()
    assert source.clone().to_numpy().tolist() == DATA[[1, 1, 2]].tolist()


def test_to_shares_only_on_the_same_device(two_gpus):
    buffer = Buffer.from_array(DATA, MemoryType.GPU, device_id=1)
    assert buffer.to(MemoryType.GPU, device_id=1).address == buffer.address
    assert (buffer.to(MemoryType.GPU).device_id, buffer.clone().device_id) == (0, 1)
    assert repr(buffer) == "<Buffer int32[3, 4], 48 bytes, GPU:1>"
    with pytest.raises(RangeError, match="device 1, not 0"):
        buffer.to(buffer.resource, device_id=0)


@pytest.mark.parametrize("share", [Buffer.as_numpy, Buffer.as_memoryview, np.asarray])
def test_a_host_view_of_gpu_memory_names_the_way_to_copy(gpu, share):
    with pytest.raises(AccessError, match="to_numpy"):
        share(Buffer.alloc(4, "uint8", MemoryType.GPU))


@pytest.mark.parametrize("memory", [MemoryType.PINNED, MANAGED])
def test_host_views_of_pinned_and_managed_memory_share_and_stay_what_they_are(gpu, memory):
    buffer = Buffer.alloc(4, "uint8", memory)
    buffer.as_numpy()[1] = 7
    for view in (buffer.as_numpy()[1:], buffer.as_memoryview()[1:], buffer.as_numpy()[1:].data):
        again = Buffer.wrap(view)
        assert (again.memory_type, again.get_owned_slice()) == (memory, b"\7\0\0")


def test_uploading_a_view_of_pinned_memory_is_one_direct_copy(gpu, monkeypatch):
    pinned, target = (Buffer.from_array(DATA, it) for it in (MemoryType.PINNED, MemoryType.GPU))
    copies, copy = [], gpu.runtime.cudaMemcpyAsync
    monkeypatch.setattr(gpu.runtime, "cudaMemcpyAsync", lambda *it: (copies.append(it), copy(*it)))
    target.copy_from_slice(0, pinned.as_numpy()[1:])
    assert [it[:3] for it in copies] == [(target.address, pinned.address + 16, 32)]


def test_a_borrowed_device_pointer_is_freed_only_by_release(gpu):
    resource = cuda.DeviceResource()
    address = Buffer.from_array(b"abc", resource).detach()
    Buffer.from_address(address, 3, "uint8", MemoryType.GPU).close()
    owned = Buffer.from_address(
        address, 3, "uint8", MemoryType.GPU, release=lambda at: resource.deallocate_sync(at, 3)
    )
    assert owned.clone().get_owned_slice() == b"abc"


def test_guards_catch_a_kernel_that_overruns(gpu):
    guarded, stream = mr.GuardedResource(cuda.DeviceResource()), cuda.Stream()
    address = guarded.allocate(stream, 8)
    assert Buffer.from_address(address, 1, "uint8", MemoryType.GPU).get_owned_slice() == b"\xcd"
    gpu.kernel(gpu.delay(stream), address, 0, 11)
    gpu.racing()
    with pytest.raises(RangeError, match="3 bytes were written past the end"):
        guarded.deallocate(stream, address, 8)


def test_a_pool_reports_and_trims_its_memory_and_outlives_its_close(gpu):
    with cuda.MemoryPool(gpu.last_device) as pool:
        Buffer.alloc(2**26, "uint8", pool).close()
        assert pool.reserved_bytes >= 2**26
        pool.trim()
        assert pool.reserved_bytes == 0
        survivor = Buffer.from_array(b"abc", pool)
        assert pool.used_bytes >= 3
    assert survivor.clone().get_owned_slice() == b"abc"


def test_a_block_from_a_synchronous_call_is_usable_on_any_stream(gpu):
    stream, pool = cuda.Stream(), cuda.MemoryPool()
    buffer = Buffer.alloc(1, "uint8", pool, zero=False)
    gpu.kernel(stream, buffer.address, 7, 1)
    stream.synchronize()
    assert buffer.get_owned_slice() == b"\7"


def test_an_alignment_that_cuda_does_not_promise_is_refused(gpu):
    with pytest.raises(RangeError, match="alignment"):
        cuda.DeviceResource().allocate_sync(8, 512)


@pytest.mark.managed
@pytest.mark.parametrize("owner", [0, 1])
def test_managed_memory_waits_for_the_device_where_it_cannot_be_shared(double, owner):
    buffer, stream = Buffer.alloc(1, "uint8", MemoryType.MANAGED, device_id=owner), cuda.Stream(1)
    double.kernel(stream, buffer.address, 7, 1)
    double.dll.double_set_concurrent_managed_access(0)
    try:
        assert buffer.as_numpy()[0] == 7
    finally:
        double.dll.double_set_concurrent_managed_access(1)


def test_official_values_can_live_on_a_gpu(gpu):
    value = ort.OrtValue.ortvalue_from_numpy(DATA, "cuda", gpu.last_device)
    value.update_inplace(DATA[::-1])
    assert (value.device_name(), gpu.kind_of(value.data_ptr())[1]) == ("cuda", gpu.last_device)
    assert value.numpy().tolist() == np.asarray(value).tolist() == DATA[::-1].tolist()
