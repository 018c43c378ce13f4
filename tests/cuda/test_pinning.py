import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from devmem import AccessError, Buffer, ClosedError, CudaError, MemoryType, RangeError, pinning
from devmem.cuda.runtime import get_runtime
from devmem.pinning import PinningManager, pin_in_place
from devmem_raw.cudart import cudaMemoryTypeHost
from tests.cuda.test_streams import ONES, SIZE, arriving, late, on_gpu

DATA = np.arange(6).reshape(2, 3)


def is_pinned(gpu, address):
    return gpu.kind_of(address)[0] == cudaMemoryTypeHost


@pytest.mark.parametrize("device", [None, "cpu", "cuda", "cuda:0"])
@pytest.mark.parametrize(
    "make",
    [
        np.asfortranarray,
        np.ndarray.tolist,
        Buffer.wrap,
        lambda it: Buffer.from_array(it, MemoryType.GPU),
    ],
)
def test_the_result_says_truly_whether_it_is_pinned(gpu, make, device):
    with PinningManager() as manager:
        result = manager.pin_memory(make(DATA), device)
        supported = manager.supports_pinning(device)
    assert supported == ("cuda" in str(device)) == is_pinned(gpu, result.address)
    assert result.memory_type is (MemoryType.PINNED if supported else MemoryType.CPU)
    assert result.as_numpy().tolist() == DATA.tolist()


def test_pinned_data_is_shared_and_freed_blocks_are_reused(gpu):
    manager = PinningManager()
    with manager.pin_memory(DATA, f"cuda:{gpu.last_device}") as first:
        address = first.address
        assert first.device_id == gpu.last_device
        assert manager.pin_memory(first.as_numpy(), "cuda").address == address
    assert manager.pin_memory(DATA, f"cuda:{gpu.last_device}").address == address
    manager.close()
    with pytest.raises(ClosedError):
        manager.pin_memory(DATA)


def test_devices_are_checked(gpu):
    manager = PinningManager()
    assert manager.available_pinners() == ["cpu", "cuda"]
    assert not manager.supports_pinning("cuda:99")
    for device in ("cuda:99", "gpu", "cuda:-1", 0):
        with pytest.raises(RangeError):
            manager.pin_memory(DATA, device)


def test_an_array_is_pinned_where_it_is_and_ready_on_leaving(gpu):
    array = np.zeros(SIZE, np.uint8)
    with pin_in_place(array, gpu.last_device) as pinned:
        assert (pinned.memory_type, pinned.address) == (MemoryType.PINNED, array.ctypes.data)
        assert is_pinned(gpu, array.ctypes.data)
        arriving(gpu, pinned)
    assert (array.tobytes(), pinned.closed, is_pinned(gpu, array.ctypes.data)) == (
        ONES,
        True,
        False,
    )


def test_a_buffer_and_its_pinned_self_are_ordered_together(gpu):
    buffer = Buffer.alloc(SIZE, "uint8")
    with pin_in_place(buffer) as pinned:
        arriving(gpu, pinned)
        assert buffer.get_owned_slice() == ONES


def test_pins_nest_and_last_as_long_as_their_views(gpu):
    with pin_in_place(np.ones(SIZE, np.uint8)) as outer:
        address = outer.address
        same_bytes = Buffer.from_address(address + 8, 8, "uint8", MemoryType.CPU)
        with pin_in_place(same_bytes) as inner, pin_in_place(inner) as innermost:
            view = innermost.view()
    assert (is_pinned(gpu, address), view.get_owned_slice()) == (True, ONES[:8])
    view.close()
    assert not is_pinned(gpu, address)


def test_what_cannot_be_pinned_in_place_is_refused(gpu):
    array = np.zeros(3 * SIZE, np.uint8)
    for data in (array[::2], [1], on_gpu(gpu, ONES)):
        with pytest.raises(AccessError), pin_in_place(data):
            pass
    with pin_in_place(array[:SIZE]), pytest.raises(CudaError, match="pinned already"):
        pin_in_place(array).__enter__()
    with pin_in_place(array[:0]) as empty:
        assert empty.nbytes == 0


@pytest.mark.parametrize("step", [None, 1, 2])
def test_the_array_itself_is_ordered_while_it_is_pinned(gpu, step):
    array = np.zeros(SIZE, np.uint8)
    with pin_in_place(array):
        on_gpu(gpu, ONES).read_into(0, array, stream=late(gpu))
        gpu.racing()
        assert not step or Buffer.from_array(array[::step]).get_owned_slice() == ONES[::step]
    assert array.tobytes() == ONES


def test_a_read_only_mapping_can_be_pinned(gpu, tmp_path):
    np.save(tmp_path / "data.npy", DATA)
    with pin_in_place(np.load(tmp_path / "data.npy", mmap_mode="r")) as pinned:
        assert pinned.readonly
        assert pinned.to(MemoryType.GPU).to_numpy().tolist() == DATA.tolist()


def test_a_pin_waits_for_another_thread_to_finish_unpinning_the_same_bytes(gpu, monkeypatch):
    def pin():
        with pin_in_place(array) as pinned:
            return is_pinned(gpu, pinned.address)

    def unregister_late(address):
        leaving.set(), waiting.wait(10)
        unregister(address)

    array, runtime = np.zeros(SIZE, np.uint8), get_runtime()
    unregister, leaving, waiting = runtime.cudaHostUnregister, threading.Event(), threading.Event()
    monkeypatch.setattr(runtime, "cudaHostUnregister", unregister_late)
    monkeypatch.setattr(pinning, "sleep", lambda _: waiting.set())
    with ThreadPoolExecutor(1) as other:
        first = other.submit(pin)
        assert (leaving.wait(60), pin(), first.result()) == (True, True, True)
    assert not is_pinned(gpu, array.ctypes.data)
