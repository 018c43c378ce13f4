"""Exchange with the real CuPy, torch and cuda.core, which no double can serve."""

import importlib

import numpy as np
import pytest

from devmem import Buffer, MemoryType, cuda
from devmem.mr import ordering

pytestmark = pytest.mark.skipif(not cuda.is_available(), reason="needs a GPU")
COUNT = 2**26  # enough for a missing wait to show


@pytest.fixture(autouse=True)
def finish_queued_work(live_handles):
    yield
    ordering.drain()


@pytest.fixture
def cupy():
    return importlib.import_module("cupy")


@pytest.fixture
def torch():
    return importlib.import_module("torch")


def queued_upload(value, memory=MemoryType.GPU):
    pinned = Buffer.from_array(np.full(COUNT, value, np.int32), MemoryType.PINNED)
    return pinned.to(memory, stream=cuda.Stream())


@pytest.mark.parametrize("memory", [MemoryType.GPU, MemoryType.MANAGED])
@pytest.mark.parametrize("protocol", ["from_dlpack", "asarray"])
def test_cupy_sees_a_queued_upload(cupy, protocol, memory):
    buffer = queued_upload(3, memory)
    with cupy.cuda.Stream(non_blocking=True):
        array = getattr(cupy, protocol)(buffer)
        assert (array.data.ptr, bool((array == 3).all())) == (buffer.address, True)


def test_torch_sees_a_queued_upload(torch):
    with torch.cuda.stream(torch.cuda.Stream()):
        assert (torch.from_dlpack(queued_upload(3)) == 3).all()
    for memory in (MemoryType.GPU, MemoryType.MANAGED):
        assert (torch.as_tensor(queued_upload(4, memory), device="cuda") == 4).all()


def test_torch_takes_pinned_memory_as_a_pinned_cpu_tensor(torch):
    assert torch.from_dlpack(Buffer.alloc(4, "float32", MemoryType.PINNED)).is_pinned()


@pytest.mark.parametrize("protocol", ["dlpack", "array interface"])
def test_we_see_cupys_queued_kernels(cupy, protocol):
    class Described:
        def __init__(self, array):
            self.array, self.__cuda_array_interface__ = array, array.__cuda_array_interface__

    with cupy.cuda.Stream(non_blocking=True):
        array = cupy.zeros(COUNT, np.int32)
        for _ in range(50):
            array += 1
        buffer = Buffer.wrap(array if protocol == "dlpack" else Described(array))
    assert buffer.address == array.data.ptr
    assert (buffer.clone(stream=cuda.Stream()).to_numpy() == 50).all()


def test_we_see_torchs_queued_kernels(torch):
    with torch.cuda.stream(torch.cuda.Stream()):
        tensor = torch.zeros(COUNT, dtype=torch.int32, device="cuda")
        for _ in range(50):
            tensor += 1
        buffer = Buffer.wrap(tensor)
    assert (buffer.memory_type, buffer.address) == (MemoryType.GPU, tensor.data_ptr())
    assert (buffer.to_numpy() == 50).all()


def cuda_core_stream():
    core = importlib.import_module("cuda.core")
    core = core if hasattr(core, "Device") else importlib.import_module("cuda.core.experimental")
    core.Device().set_current()
    return core.Device().create_stream()


@pytest.mark.parametrize("library", ["cupy", "torch", "cuda.core"])
def test_their_streams_carry_our_copies(library, request):
    if library == "cuda.core":
        stream = cuda_core_stream()
    else:
        stream = request.getfixturevalue(library).cuda.Stream()
    pinned = Buffer.alloc(COUNT, "int32", MemoryType.PINNED)
    seen = pinned.as_numpy()
    pinned.copy_from_slice(0, queued_upload(5), stream=stream)
    (stream.sync if library == "cuda.core" else stream.synchronize)()
    assert (seen == 5).all()
