"""CUDA's memory in a session on the CPU. tests/provider has the sessions on a GPU."""

import asyncio

import numpy as np
import pytest

import tiny_models
from devmem import AccessError, Buffer, MemoryType, cuda, ort
from devmem.ort import raw
from tests.cuda import test_streams
from tests.ort.steps import decoders

BYTE = 0x3F
FILLED = float(np.full(4, BYTE, "u1").view("f4")[0])
"""Each element of a tensor that a kernel has filled with that byte."""


def arriving(gpu, buffer, value):
    return test_streams.arriving(gpu, buffer, np.full(buffer.shape, value, "f4"))


def by_run(session, x, y):
    return lambda: session.run(None, {"x": x}, out={"y": y})


def by_prepared_call(session, x, y):
    return session.prepare({"x": x}, {"y": y})


def by_binding(session, x, y):
    binding = session.io_binding()
    binding.bind_ortvalue_input("x", x)
    binding.bind_ortvalue_output("y", y)
    return lambda: session.run_with_iobinding(binding)


WAYS = [by_run, by_prepared_call, by_binding]


@pytest.fixture
def session(gpu):
    with ort.InferenceSession(tiny_models.double()) as session:
        yield session


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("kind", [MemoryType.CPU, MemoryType.PINNED])
def test_a_run_comes_after_copies_to_its_inputs_and_outputs(gpu, session, way, kind):
    x, y = (Buffer.alloc((1, 4), "f4", kind) for _ in range(2))
    run, seen = way(session, x, y), y.as_numpy()
    for value in (1, 2):
        arriving(gpu, x, value)
        run()
        assert seen.tolist() == [[2 * value] * 4]
        arriving(gpu, y, 9)
        run()
        assert y.to_numpy().tolist() == [[2 * value] * 4]


def test_a_staged_input_waits_too(gpu, session):
    x = Buffer.alloc((1, 4), "f4")
    for _ in range(6):
        session.run(None, {"x": x})
    assert session.run(None, {"x": arriving(gpu, x, 3)})[0].tolist() == [[6] * 4]


SHARED = {
    "mapped": lambda: cuda.PinnedResource(mapped=True),
    "exported": cuda.PinnedResource,
    "managed": pytest.param(cuda.ManagedResource, marks=pytest.mark.managed),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("make", SHARED.values(), ids=SHARED)
def test_a_run_comes_after_the_default_stream(gpu, session, way, make):
    x, y = Buffer.alloc((1, 4), "f4", make()), np.zeros((1, 4), "f4")
    if make is cuda.PinnedResource:
        x.__dlpack__()
    run = way(session, x, y)
    run()
    gpu.kernel(gpu.delay(cuda.Stream.default()), x.address, BYTE, 16)
    gpu.racing()
    run()
    assert y.tolist() == [[2 * FILLED] * 4]


@pytest.mark.managed
def test_a_run_waits_for_the_device_where_managed_memory_cannot_be_shared(double):
    source = """
        import ctypes, os, tiny_models
        from devmem import Buffer, MemoryType, cuda, ort
        from tests.cuda.test_sessions import WAYS
        ctypes.CDLL(os.environ["DEVMEM_CUDART"]).double_set_concurrent_managed_access(0)
        session, stream = ort.InferenceSession(tiny_models.double()), cuda.Stream()
        x, y = (Buffer.from_array([[1.0] * 4], MemoryType.MANAGED, dtype="f4") for _ in range(2))
        stepper, unrelated = session.stepper({"y": "x"}, {"x": x}), []
        for run in [*(way(session, x, y) for way in WAYS), lambda: stepper.step({})]:
            unrelated.append(Buffer.alloc(1, "uint8", MemoryType.GPU, stream=stream))
            run()
        print(y.to_numpy().sum(), stepper.state()["x"].sum())
    """
    assert double.run_python(source) == "8.0 8.0"


def test_gpu_memory_is_refused(gpu, session):
    with pytest.raises(AccessError, match=r"input 'x'.*can reach GPU"):
        session.run(None, {"x": Buffer.alloc((1, 4), "f4", MemoryType.GPU)})


def test_weights_and_a_bindings_own_waits_come_after_queued_copies(gpu):
    x, y, weight = (Buffer.alloc(1, "f4", MemoryType.PINNED) for _ in range(3))
    seen_x, seen_y, options = x.as_numpy(), y.as_numpy(), ort.SessionOptions()
    options.add_initializer("w", arriving(gpu, weight, 3))
    graph = "g (float[1] x) => (float[1] y) <float[1] w = {0}> { y = Mul(x, w) }"
    session = ort.InferenceSession(tiny_models.build(graph), options)
    assert session.run(None, {"x": [2]})[0] == 6
    binding = session.io_binding()
    binding.bind_cpu_input("x", x)
    binding.bind_ortvalue_output("y", y)
    arriving(gpu, x, 7)
    binding.synchronize_inputs()
    assert seen_x == 7
    arriving(gpu, y, 8)
    binding.synchronize_outputs()
    assert seen_y == 8


def test_results_of_a_run_on_another_thread_go_to_the_callers_device(two_gpus, session):
    with cuda.device(1):
        feed = {"x": np.ones((1, 4), "f4")}
        (result,) = asyncio.run(session.arun(None, feed, output_memory=MemoryType.GPU))
    assert (result.device_id, result.to_numpy().sum()) == (1, 8)


def test_a_raw_handle_is_to_memory_that_is_ready(gpu):
    x = Buffer.alloc(1, "f4", MemoryType.PINNED)
    value, seen = ort.OrtValue(x), x.as_numpy()
    arriving(gpu, x, 3)
    assert raw.handle(value)
    assert seen == 3


@pytest.mark.parametrize("role", ["initial", "constants"])
def test_a_steppers_own_copies_come_after_the_default_stream(gpu, role):
    x = Buffer.alloc((1, 4), "float32", cuda.PinnedResource(mapped=True))
    with ort.InferenceSession(tiny_models.double()) as session:
        gpu.kernel(gpu.delay(cuda.Stream.default()), x.address, BYTE, x.nbytes)
        gpu.racing()
        given = {"initial": {}, role: {"x": x}}
        stepper = session.stepper({"y": "x"} if role == "initial" else {}, **given)
        assert stepper.step({}, ["y"])[0].tolist() == [[2 * FILLED] * 4]


@pytest.mark.since(21)
@pytest.mark.needs("onnx", "1.18")
def test_a_caches_lengths_are_checked_after_the_default_stream(gpu):
    last = Buffer.alloc(1, "int32", cuda.PinnedResource(mapped=True))
    model = decoders.grouped(lengths="", inputs="int32[rows] last, int32[one] total")
    feed = {"x": decoders.tokens(1, 1, 1)["x"], "index": [0], "last": last, "total": [1]}
    with ort.InferenceSession(model) as session, session.stepper(capacity=4) as stepper:
        gpu.kernel(gpu.delay(cuda.Stream.default()), last.address, BYTE, last.nbytes)
        gpu.racing()
        with pytest.raises(ort.InvalidArgument, match="must be from 1 to 1"):
            stepper.step(feed)


def test_a_sparse_tensor_waits_for_its_values(gpu):
    values = arriving(gpu, Buffer.alloc(2, "f4", MemoryType.PINNED), 7)
    places, cpu = np.int64([0, 3]), ort.OrtDevice.make("cpu", 0)
    sparse = ort.SparseTensor.sparse_coo_from_numpy([2, 2], values, places, cpu)
    assert sparse.values().tolist() == [7, 7]


def test_what_only_the_host_reads_cannot_be_on_a_gpu(gpu):
    data, cpu = Buffer.alloc(2, "f4", MemoryType.GPU), ort.OrtDevice.make("cpu", 0)
    with pytest.raises(AccessError):
        ort.SessionOptions().add_external_initializers_from_files_in_memory(["w"], [data], [8])
    with pytest.raises(AccessError):
        ort.SparseTensor.sparse_coo_from_numpy([2, 2], data, np.int64([0, 3]), cpu)
