import functools
import gc

import pytest

from devmem import MemoryType, cuda, mr
from devmem.cuda import runtime
from tests.cuda import targets

load_target = functools.cache(targets.Target)


def pytest_generate_tests(metafunc):
    if "gpu" in metafunc.fixturenames:
        metafunc.parametrize("gpu", targets.names(), indirect=True)


@pytest.fixture
def gpu(request, live_handles, monkeypatch):
    """Points devmem at the target, and afterwards checks that the test left it as it was."""
    target = load_target(request.param)
    monkeypatch.setattr(runtime.LIBRARY, "bound", target.runtime)
    monkeypatch.setattr(runtime.LIBRARY, "path", target.path)
    live = target.live_objects()
    yield target
    leftovers = target.current_device(), target.raw.cudaGetLastError()
    target.raw.cudaSetDevice(0)
    for _ in range(2):  # what the first round lets go of may queue its own free
        for device in cuda.devices():
            device.synchronize()
        if live_handles():
            gc.collect()
    assert (target.faults(), target.live_objects() - live, leftovers) == ([], 0, (0, 0))


@pytest.fixture
def double(gpu):
    """For tests that count on work not having run yet, or on the double's controls."""
    if not gpu.is_double:
        pytest.skip("needs the double")
    return gpu


@pytest.fixture
def two_gpus(gpu):
    if gpu.device_count < 2:
        pytest.skip("needs two GPUs")
    return gpu


RESOURCES = {
    "cpu": lambda device: mr.HostResource(),
    "pinned": cuda.PinnedResource,
    "gpu": cuda.DeviceResource,
    "managed": cuda.ManagedResource,
    "async pool": cuda.MemoryPool,
    "cached gpu": lambda device: mr.PoolResource(cuda.DeviceResource(device)),
    "cached pinned": lambda device: mr.PoolResource(cuda.PinnedResource(device)),
}


@pytest.fixture(params=RESOURCES)
def resource(request, gpu):
    """Each kind of memory, on a device that is not the current one if there is such a device."""
    with RESOURCES[request.param](gpu.last_device) as resource:
        yield resource


@pytest.fixture(params=[MemoryType.PINNED, MemoryType.GPU, MemoryType.MANAGED], ids=repr)
def memory(request, gpu):
    return request.param
