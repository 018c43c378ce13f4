"""MemoryInfo and Allocator."""

import copy
import ctypes
import threading

import numpy as np
import pytest

from devmem import (
    AccessError,
    Buffer,
    ClosedError,
    DataTypeError,
    LibraryError,
    MemoryType,
    OutOfMemoryError,
    RangeError,
    mr,
    ort,
)
from devmem.ort import AllocationDevice, MemoryInfo, OrtAllocatorType, OrtMemType
from devmem.ort._native.api import get_api
from tests.support import PETABYTE


def test_memory_info_gives_back_what_it_was_made_from():
    arguments = AllocationDevice.CUDA, OrtAllocatorType.ORT_ARENA_ALLOCATOR, 1, OrtMemType.CPU_INPUT
    info = ort.OrtMemoryInfo(*arguments)
    assert (info.allocation_device, info.allocator_type, info.device_id, info.mem_type) == arguments
    assert (info.name, info.device_type) == ("Cuda", ort.OrtMemoryInfoDeviceType.GPU)
    assert repr(info) == "MemoryInfo('Cuda', ORT_ARENA_ALLOCATOR, 1, CPU_INPUT)"


def test_memory_info_is_a_value():
    info = MemoryInfo("Cuda", device_id=1)
    same = [MemoryInfo("".join("Cuda"), device_id=1), copy.copy(info), copy.deepcopy(info)]
    others = [
        MemoryInfo(),
        MemoryInfo("Cuda"),
        MemoryInfo("Cuda", OrtAllocatorType.ORT_ARENA_ALLOCATOR, 1),
        MemoryInfo("Cuda", device_id=1, mem_type=OrtMemType.CPU),
    ]
    assert len({info, *same}) == 1
    assert len({info, *others}) == 5


@pytest.mark.parametrize(
    ("device", "accessible", "memory_type"),
    [
        (AllocationDevice.CPU, True, MemoryType.CPU),
        (AllocationDevice.CUDA, False, MemoryType.GPU),
        (AllocationDevice.CUDA_PINNED, True, MemoryType.PINNED),
        (AllocationDevice.HIP_PINNED, True, MemoryType.CPU),
        (AllocationDevice.DIRECTML, False, MemoryType.OPAQUE),
        pytest.param(
            AllocationDevice.WEBGPU_BUFFER, False, MemoryType.OPAQUE, marks=pytest.mark.since(19)
        ),
    ],
)
def test_cpu_access_is_right_in_every_version(device, accessible, memory_type):
    info = MemoryInfo(device)
    assert (info.is_cpu_accessible, info.memory_type) == (accessible, memory_type)
    assert info.allocation_device is device
    assert MemoryInfo.from_address(info) == info


def test_what_came_in_1_23_works_or_names_that_version():
    def describe():
        kinds = ort.OrtMemoryInfoDeviceType.NPU, 7, 2, ort.OrtDeviceMemoryType.HOST_ACCESSIBLE
        info = MemoryInfo.create_v2("Mine", *kinds, 0, OrtAllocatorType.ORT_DEVICE_ALLOCATOR)
        assert (
            info.device_type,
            info.device_vendor_id,
            info.device_id,
            info.device_mem_type,
        ) == kinds
        assert (info.allocation_device, info.is_cpu_accessible) == ("Mine", True)

    if get_api().version >= 23:
        describe()
    else:
        for attempt in (describe, lambda: MemoryInfo().device_mem_type):
            with pytest.raises(LibraryError, match=r"needs ONNX Runtime 1\.23"):
                attempt()


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"device_id": 70000}, RangeError),
        ({"device_id": -1}, RangeError),
        ({"mem_type": 9}, RangeError),
        ({"name": "Nonsense"}, ort.InvalidArgument),
        ({"name": b"Cpu"}, DataTypeError),
    ],
)
def test_a_bad_memory_info_is_refused(arguments, error):
    with pytest.raises(error):
        MemoryInfo(**{"name": "Cuda", **arguments})


@pytest.fixture(params=["default", "session"])
def allocator(request, double):
    with ort.Allocator(double if request.param == "session" else None) as allocator:
        yield allocator


def test_an_allocator_gives_checked_buffers_that_outlive_it_and_its_session(allocator, double):
    buffer, empty = allocator.alloc(5, "int32"), allocator.alloc(0, "int32")
    assert (buffer.resource, buffer.address % 256, empty.nbytes) == (allocator, 0, 0)
    assert allocator.memory_info.allocation_device is AllocationDevice.CPU
    allocator.close(), double.close()
    buffer.copy_from_slice(12, [42])
    assert buffer.to_numpy().tolist() == [0, 0, 0, 42, 0]
    with pytest.raises(ClosedError):
        allocator.alloc(1, "int32")


def test_an_allocator_is_a_resource(allocator, double):
    with mr.GuardedResource(mr.PoolResource(allocator)) as stack:
        (y,) = double.run(None, {"x": np.ones((1, 4), "f4")}, output_memory=stack)
    assert y.to_numpy().tolist() == [[2] * 4]


def test_a_block_can_be_detached_and_freed_by_hand_once(allocator):
    address = Buffer.from_array(b"abc", allocator).detach()
    assert ctypes.string_at(address, 3) == b"abc"
    allocator.free(address)
    with pytest.raises(RangeError, match="freed already"):
        allocator.free(address)


@pytest.mark.parametrize(
    ("count", "error"), [(PETABYTE, OutOfMemoryError), (2**64 - 1, RangeError)]
)
def test_a_huge_block_is_a_clean_error(allocator, count, error):
    with pytest.raises(error):
        allocator.alloc(count, "uint8")


@pytest.mark.parametrize("has_session", [False, True])
def test_calls_on_one_allocator_never_overlap_and_frees_never_wait(
    has_session, double, monkeypatch
):
    api, inside, overlaps = get_api(), [], []

    def watched(function):
        def call(*arguments):
            inside.append(None)
            function(*arguments)
            overlaps.append(len(inside) > 1)
            inside.pop()

        return call

    for name in ("AllocatorAlloc", "AllocatorFree"):
        monkeypatch.setattr(api, name, watched(getattr(api, name)))
    allocator = ort.Allocator(double if has_session else None)
    work = lambda: [allocator.alloc(64, "uint8").close() for _ in range(300)]  # noqa: E731
    threads = [threading.Thread(target=work) for _ in range(4)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    assert overlaps == [False] * 2400

    buffer = allocator.alloc(1, "uint8")
    with allocator._serial.lock:
        thread = threading.Thread(target=buffer.close)
        thread.start()
        thread.join(10)
        assert not thread.is_alive()
    allocator.alloc(1, "uint8").close()
    assert len(overlaps) == 2404


def test_memory_that_a_session_cannot_reach_is_refused_at_once(double):
    with pytest.raises(ort.InvalidArgument, match="do not use"):
        ort.Allocator(double, MemoryInfo("Cuda"))
    with pytest.raises(AccessError, match="cuda:0"):
        double.io_binding().bind_output("y", "cuda")
    on_gpu = Buffer.from_address(256, (1, 4), "float32", MemoryType.GPU)
    for attempt in (
        lambda: double.run(None, {"x": on_gpu}),
        lambda: double.io_binding().bind_ortvalue_input("x", on_gpu),
        lambda: double.prepare({"x": np.ones((1, 4), "f4")}, {"y": on_gpu}),
    ):
        with pytest.raises(AccessError, match="can reach GPU memory on device 0"):
            attempt()
