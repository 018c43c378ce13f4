"""All that needs neither numpy nor a compiler. It also runs where they are absent, and on PyPy."""

import array
import asyncio
import gc
import json
import pickle
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor

import pytest

from devmem import Buffer, ClosedError, DataTypeError, MemoryType, RangeError, ipc, mr, ort
from devmem.cli.doctor.probes import doubling_model
from tests.support import run_python


def floats(buffer):
    return array.array("f", buffer.get_owned_slice()).tolist()


@pytest.fixture
def session():
    with ort.InferenceSession(doubling_model()) as session:
        yield session


def test_checked_copies_and_views():
    buffer = Buffer.alloc((2, 2), "float32")
    for _ in range(2):
        buffer.copy_from_slice(0, [1, 2])
        buffer.copy_from_slice(8, array.array("f", [3]))
        buffer.view(8).copy_from_slice(4, array.array("f", [4]).tobytes())
    with pytest.raises(RangeError):
        buffer.copy_from_slice(2**64 - 1, b"ab")
    with pytest.raises(DataTypeError):
        buffer.copy_from_slice(0, array.array("i", [1]))
    assert floats(buffer) == [1, 2, 3, 4]


def test_borrowed_memory_and_views_outlive_their_buffer():
    memory = bytearray(b"abcd")
    with Buffer.wrap(memory) as borrowed, Buffer.from_array(b"efgh") as owned:
        borrowed.copy_from_slice(1, owned.view(0, 2))
        view = owned.as_memoryview()
    for _ in range(3):
        gc.collect()
    assert (memory, bytes(view), Buffer.wrap(b"ab").get_owned_slice()) == (b"aefd", b"efgh", b"ab")
    with pytest.raises(ClosedError):
        owned.get_owned_slice()


def test_resources_get_their_blocks_back():
    tracking = mr.TrackingResource(mr.GuardedResource(mr.PoolResource(mr.HostResource())))
    with Buffer.alloc(100, "uint8", tracking):
        assert tracking.current_bytes == 100
    gc.collect()
    assert tracking.current_bytes == 0


@pytest.mark.parametrize("protocol", [2, 5])
def test_strings_and_pickles(protocol):
    strings = Buffer.from_strings(["é", "a\0b"])
    assert pickle.loads(pickle.dumps(strings, protocol)).to_strings() == ["é", "a\0b"]


def test_another_process_shares_the_memory():
    buffer = Buffer.alloc(2, "uint8", ipc.SharedMemoryResource())
    with ipc.share(buffer) as export:
        run_python(f"import devmem.ipc as i; i.attach({export.ticket!r}).copy_from_slice(1, b'a')")
    assert buffer.get_owned_slice() == b"\0a"


def test_each_way_to_run_a_model(session):
    x, y = Buffer.from_array([1, 2, 3], dtype="float32"), Buffer.alloc(3, "float32")
    as_buffers = {"output_memory": MemoryType.CPU}
    results = [
        *session.run(None, {"x": [1, 2, 3]}, **as_buffers),
        *session.run(None, {"x": x}, out={"y": y.clone()}, timeout=60),
        *asyncio.run(session.arun(None, {"x": x}, **as_buffers)),
        *pickle.loads(pickle.dumps(session)).run(None, {"x": x}, **as_buffers),
    ]
    session.prepare({"x": x}, {"y": y})()
    assert list(map(floats, [*results, y])) == [[2, 4, 6]] * 5
    with pytest.raises(ort.InvalidArgument, match="input 'x'"):
        session.run(None, {"x": [1]}, **as_buffers)


def test_threads_each_get_their_own_results(session):
    def run(number):
        return floats(*session.run(None, {"x": [number] * 3}, output_memory=MemoryType.CPU))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, range(200))) == [[2 * it] * 3 for it in range(200)]


def test_the_doctor_runs_a_model():
    command = [sys.executable, "-m", "devmem", "doctor", "onnxruntime", "--json"]
    assert '"status": "ok"' in json.dumps(json.loads(subprocess.check_output(command)))


def test_the_gil_is_as_the_interpreter_was_built():
    source = """
        import sys
        from devmem import MemoryType, cuda, ipc, ort, pinning, tensorrt, triton
        from devmem.cli.doctor.probes import doubling_model
        session = ort.InferenceSession(doubling_model())
        session.run(None, {"x": [1, 2, 3]}, output_memory=MemoryType.CPU)
        print(getattr(sys, "_is_gil_enabled", lambda: True)())
    """
    assert run_python(source) == str(not sysconfig.get_config_var("Py_GIL_DISABLED"))
