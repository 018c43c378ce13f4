"""Exchange with the real CuPy, torch and cuda.core, which no double can serve."""

import importlib

import numpy as np
import pytest

from devmem import Buffer, MemoryType, cuda
from devmem._memory import ordering
from tests.cuda.conftest import MANAGED, load_target

pytestmark = pytest.mark.skipif(not cuda.is_available(), reason="needs a GPU")
COUNT = 2**16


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
    """A Buffer of zeros, with a copy of `value` to it that has not begun."""
    gpu, buffer = load_target("gpu"), Buffer.alloc(COUNT, "int32", memory)
    pinned = Buffer.from_array(np.full(COUNT, value, np.int32), MemoryType.PINNED)
    buffer.copy_from_slice(0, pinned, stream=gpu.delay(cuda.Stream()))
    gpu.racing()
    return buffer


def queue_an_increment(array, stream):
    """Adds 1 now, which loads the kernel, and queues another that has not begun."""
    gpu = load_target("gpu")
    array += 1
    gpu.delay(cuda.Stream.wrap(stream))
    array += 1
    gpu.racing()


@pytest.mark.parametrize("memory", [MemoryType.GPU, MANAGED])
@pytest.mark.parametrize("protocol", ["from_dlpack", "asarray"])
def test_cupy_sees_a_queued_upload(cupy, protocol, memory):
    with cupy.cuda.Stream(non_blocking=True):
        for value in (2, 3):  # the first time, compiling the kernels outlasts the delay
            buffer = queued_upload(value, memory)
            array = getattr(cupy, protocol)(buffer)
            assert (array.data.ptr, bool((array == value).all())) == (buffer.address, True)
            del array, buffer  # a later drop would wait for the device, and so end the next race


def test_torch_sees_a_queued_upload_through_dlpack(torch):
    with torch.cuda.stream(torch.cuda.Stream()):
        for value in (2, 3):
            assert (torch.from_dlpack(queued_upload(value)) == value).all()


@pytest.mark.parametrize("memory", [MemoryType.GPU, MANAGED])
def test_torch_sees_a_queued_upload_through_the_array_interface(torch, memory):
    for value in (2, 3):
        assert (torch.as_tensor(queued_upload(value, memory), device="cuda") == value).all()


def test_torch_takes_pinned_memory_as_a_pinned_cpu_tensor(torch):
    assert torch.from_dlpack(Buffer.alloc(4, "float32", MemoryType.PINNED)).is_pinned()


@pytest.mark.parametrize("protocol", ["dlpack", "array interface"])
def test_we_see_cupys_queued_kernels(cupy, protocol):
    class Described:
        def __init__(self, array):
            self.array, self.__cuda_array_interface__ = array, array.__cuda_array_interface__

    with cupy.cuda.Stream(non_blocking=True) as stream:
        array = cupy.zeros(COUNT, np.int32)
        queue_an_increment(array, stream)
        buffer = Buffer.wrap(array if protocol == "dlpack" else Described(array))
    assert buffer.address == array.data.ptr
    assert (buffer.clone(stream=cuda.Stream()).to_numpy() == 2).all()


def test_we_see_torchs_queued_kernels(torch):
    with torch.cuda.stream(torch.cuda.Stream()):
        tensor = torch.zeros(COUNT, dtype=torch.int32, device="cuda")
        queue_an_increment(tensor, torch.cuda.current_stream())
        buffer = Buffer.wrap(tensor)
    assert (buffer.memory_type, buffer.address) == (MemoryType.GPU, tensor.data_ptr())
    assert (buffer.to_numpy() == 2).all()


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
