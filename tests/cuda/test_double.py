"""The double is worth something only if it catches mistakes, so make each of them."""

import ctypes
import signal
import subprocess
import sys

import pytest

from devmem import Buffer, MemoryType, cuda


def test_the_host_faults_on_a_device_address(double):
    source = f"""
import ctypes
address = ctypes.c_void_p()
ctypes.CDLL({double.path!r}).cudaMalloc(ctypes.byref(address), ctypes.c_size_t(8))
ctypes.string_at(address, 1)"""
    assert subprocess.run([sys.executable, "-c", source]).returncode == -signal.SIGSEGV


def test_work_does_nothing_until_it_is_waited_for(double):
    stream, buffer = cuda.Stream(), Buffer.alloc(1, "uint8", MemoryType.PINNED)
    double.kernel(stream, buffer.address, 7, 1)
    assert buffer.get_owned_slice() == b"\0"
    stream.synchronize()
    assert buffer.get_owned_slice() == b"\7"


def test_misuse_is_logged_and_leaks_are_counted(double):
    raw, block, live = double.raw, ctypes.c_void_p(), double.live_objects()
    raw.cudaMalloc(block, 8)
    assert double.live_objects() == live + 1
    with cuda.Stream() as stream, cuda.Stream(1) as elsewhere:
        dead = stream.address
        raw.cudaStreamSynchronize(elsewhere.address)
    raw.cudaStreamSynchronize(dead)
    raw.cudaMemsetAsync(block, 0, 9, None)
    raw.cudaMemcpyAsync(block.value + 1, block, 4, 4, None)
    raw.cudaMemsetAsync(block, 0, 8, None)
    raw.cudaFree(block)
    raw.cudaFree(block)
    raw.cudaDeviceSynchronize()
    assert raw.cudaGetLastError()
    expected = ["device 0 current", "dead stream", "overrun", "overlaps", "still queued"]
    expected += ["not a live block", "after its free"]
    faults = double.faults()
    assert [words in fault for words, fault in zip(expected, faults)] == [True] * 7, faults


@pytest.mark.parametrize("code", [1, 700])
def test_a_chosen_call_fails(double, code):
    double.dll.double_fail_call(2, code)
    assert [double.raw.cudaSetDevice(0) for _ in range(3)] == [0, code, 0]
    assert double.raw.cudaGetLastError() == code
    double.dll.double_fail_call(0, 0)
