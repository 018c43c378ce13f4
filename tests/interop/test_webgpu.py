"""Real device memory with no GPU: the WebGPU plugin on software Vulkan, with CPU fallback off."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime_ep_webgpu as plugin
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tiny_models
from devmem import AccessError, Buffer, MemoryType, RangeError, mr, ort, testing
from devmem._core.handle import state_of
from devmem.ort import debug
from tests.ort.inside.support import having, unary
from tests.ort.steps import decoders, random_calls
from tests.support import run_python

PROVIDER = plugin.get_ep_name()
X = np.arange(8, dtype=np.float32).reshape(2, 4)


@pytest.fixture
def device():
    ort.register_execution_provider_library("webgpu", plugin.get_library_path())
    yield next(it for it in ort.get_ep_devices() if it.ep_name == PROVIDER)
    ort.unregister_execution_provider_library("webgpu")


def on_webgpu(model, device, **settings):
    options = ort.SessionOptions()
    options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    options.add_provider_for_devices([device], settings)
    return ort.InferenceSession(model, options)


@pytest.fixture
def session(device):
    with on_webgpu(tiny_models.double(), device) as session:
        yield session


@pytest.fixture(params=["session", "shared"])
def allocator(request, session, device):
    with ort.Allocator(session if request.param == "session" else None, device.memory_info()) as it:
        yield it


def test_the_plugin_is_listed_and_can_be_asked_for_by_name(device):
    assert PROVIDER in ort.get_available_providers()
    assert device.memory_info().allocation_device is ort.AllocationDevice.WEBGPU_BUFFER
    assert not device.memory_info().is_cpu_accessible
    session = ort.InferenceSession(tiny_models.double(), providers=[PROVIDER])
    assert session.get_providers() == [PROVIDER, "CPUExecutionProvider"]
    for rows in (2, 2, 2, 2, 50_000, 50_000):
        assert (session.run(None, {"x": np.ones((rows, 4), "f4")})[0] == 2).all()


def test_its_memory_is_an_opaque_buffer(allocator):
    buffer = allocator.alloc(5, "int32")
    assert (buffer.memory_type, buffer.to_numpy().tolist()) == (MemoryType.OPAQUE, [0] * 5)
    with pytest.raises(RangeError):
        buffer.copy_from_slice(16, [1, 2])
    with pytest.raises(AccessError):
        buffer.view(4)
    allocator.free(buffer.detach())


@settings(max_examples=30)
@given(st.binary(min_size=1, max_size=40), st.data())
def test_copies_at_any_offset_and_length_match_a_bytearray(allocator, contents, data):
    buffer, expected = Buffer.from_array(contents, allocator), bytearray(contents)
    start, stop = data.draw(testing.byte_ranges(buffer))
    expected[start:stop] = patch = bytes(range(stop - start))
    buffer.copy_from_slice(start, patch)
    assert (buffer.clone().get_owned_slice(), buffer.get_owned_slice(start, stop)) == (
        expected,
        patch,
    )


@pytest.mark.parametrize("adapt", [lambda it: it, mr.PoolResource])
def test_runs_read_and_write_device_memory_in_place(session, allocator, adapt):
    x, y = (Buffer.from_array(X, adapt(allocator)) for _ in range(2))
    np.testing.assert_equal(session.run(None, {"x": x}), [X * 2])
    assert session.run(None, {"x": X + 1}, out={"y": y}) == [y]
    np.testing.assert_equal(y.to_numpy(), X * 2 + 2)
    with session.prepare({"x": x}, {"y": y}) as call:
        for scale in range(3):
            x.copy_from_slice(0, X * scale)
            call()
            np.testing.assert_equal(y.to_numpy(), X * scale * 2)


def test_results_can_stay_on_the_device_and_be_fed_back(session, allocator):
    value = X
    for _ in range(3):
        (value,) = session.run(None, {"x": value}, output_memory=allocator)
        assert (value.memory_type, value.resource) == (MemoryType.OPAQUE, allocator)
    np.testing.assert_equal(value.to_numpy(), X * 8)


def test_a_bound_run_allocates_on_the_device_and_earlier_results_stand(session):
    binding, results = session.io_binding(), []
    binding.bind_output("y", "webgpu")
    for x in (X, X[:1]):
        binding.bind_ortvalue_input("x", ort.OrtValue.ortvalue_from_numpy(x, "webgpu"))
        session.run_with_iobinding(binding)
        results += binding.get_outputs()
    assert [it.device_name() for it in results] == ["webgpu"] * 2
    np.testing.assert_equal([it.numpy() for it in results], [X * 2, X[:1] * 2])

    target = session.create_ortvalue_from_shape_and_type([2, 4], np.float32, "webgpu")
    binding.bind_input("x", "webgpu", 0, np.float32, [2, 4], results[0].data_ptr())
    binding.bind_ortvalue_output("y", target)
    session.run_with_iobinding(binding)
    np.testing.assert_equal(binding.copy_outputs_to_cpu(), [X * 4])


def test_a_device_result_that_is_also_an_input_is_a_copy(device):
    session = on_webgpu(
        tiny_models.build("g (float[N] x) => (float[N] x, float[N] y) {y=Neg(x)}"), device
    )
    allocator = ort.Allocator(session, device.memory_info())
    x = Buffer.from_array(X[0], allocator)
    results = [session.run(None, {"x": x}, output_memory=it)[0] for it in (None, allocator)]
    x.copy_from_slice(0, X[1])
    np.testing.assert_equal([np.array(it) for it in results], [X[0]] * 2)


def test_a_cpu_session_refuses_its_memory_at_once(allocator):
    with pytest.raises(AccessError, match="can reach OPAQUE"):
        ort.InferenceSession(tiny_models.double()).run(None, {"x": Buffer.from_array(X, allocator)})


@pytest.mark.parametrize("order", list(itertools.permutations(range(4)))[::3], ids=str)
def test_any_order_of_closing_and_unregistering_is_safe(order):
    ort.register_execution_provider_library("webgpu", plugin.get_library_path())
    device = next(it for it in ort.get_ep_devices() if it.ep_name == PROVIDER)
    session = on_webgpu(tiny_models.double(), device)
    allocator = ort.Allocator(session, device.memory_info())
    (y,) = session.run(None, {"x": X}, output_memory=allocator)
    steps = session.close, allocator.close, y.close
    for index in order:
        assert y.closed or y.to_numpy().tolist() == (X * 2).tolist()
        steps[index]() if index < 3 else ort.unregister_execution_provider_library("webgpu")
    assert PROVIDER not in [it.ep_name for it in ort.get_ep_devices()]


def test_exit_with_the_plugin_and_its_memory_in_use_is_clean():
    source = """
        import os, tiny_models, onnxruntime_ep_webgpu as plugin
        from devmem import ort
        os.dup2(1, 2)  # the plugin prints warnings of its own
        ort.register_execution_provider_library("webgpu", plugin.get_library_path())
        session = ort.InferenceSession(tiny_models.double(), providers=[plugin.get_ep_name()])
        allocator = ort.Allocator(session, ort.MemoryInfo("WebGPU_Buffer"))
        (y,) = session.run(None, {"x": [[1] * 4]}, output_memory=allocator)
        print(y.to_numpy().sum())
    """
    assert run_python(source).splitlines()[-1] == "8.0"


def test_threads_may_share_the_device_through_any_sessions_and_allocators(
    session, allocator, device
):
    def work(seed):
        own = on_webgpu(tiny_models.double(), device) if seed % 2 else session
        for turn in range(40):
            x = ort.OrtValue.ortvalue_from_numpy(X * seed + turn, "webgpu")
            (y,) = own.run(None, {"x": x}, output_memory=allocator)
            np.testing.assert_equal(
                [y.to_numpy(), *own.run(None, {"x": X})], [x.numpy() * 2, X * 2]
            )

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))


def test_a_device_pointer_can_be_bound_again_and_again(session):
    binding, y = session.io_binding(), ort.OrtValue.ortvalue_from_numpy(X, "webgpu")
    for scale in range(3):
        binding.bind_cpu_input("x", X * scale)
        binding.bind_output("y", "webgpu", 0, np.float32, X.shape, y.data_ptr())
        session.run_with_iobinding(binding)
        np.testing.assert_equal(binding.copy_outputs_to_cpu(), [X * scale * 2])


@pytest.mark.parametrize("settings", [{}, {"enableGraphCapture": "1"}])
def test_a_steppers_state_stays_on_the_device(device, settings):
    with on_webgpu(tiny_models.mix("2, 4"), device, **settings) as session:
        stepper = session.stepper({"total": "a"}, {"a": X}, {"c": X})
        for turn in range(2, 6):
            np.testing.assert_equal(stepper.step({"b": X}), [turn * X * X])
        assert state_of(stepper).state.carried.item("a").allocation.memory_type is MemoryType.OPAQUE
        np.testing.assert_equal(stepper.state(), {"a": 5 * X})
        stepper.reset()
        np.testing.assert_equal(stepper.step({"b": X}, ["total"]), [2 * X])


@pytest.mark.parametrize("model", [decoders.grouped, decoders.merged])
def test_any_calls_on_a_stepper_match_plain_runs_there(device, model):
    options = ort.SessionOptions()  # with the CPU too, for the shapes and the lengths
    options.log_severity_level = 3
    options.add_provider_for_devices([device], {})
    with ort.InferenceSession(model(), options) as session:
        assert session.stepper(capacity=8).in_place == (model is decoders.grouped)

        @settings(max_examples=25)
        @given(st.data())
        def check(data):
            random_calls.play(data.draw, session, 8)

        check()


def test_devices_can_be_listed_while_other_threads_load_and_unload_plugins():
    source = """
        import os, threading
        import onnxruntime_ep_webgpu as plugin
        from devmem import ort

        def churn(thread):
            for name in (f"{thread}.{it}" for it in range(40)):
                ort.register_execution_provider_library(name, plugin.get_library_path())
                ort.unregister_execution_provider_library(name)

        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # the plugin prints a notice as it loads
        threads, seen = [threading.Thread(target=churn, args=[it]) for it in range(3)], set()
        [it.start() for it in threads]
        while not seen or any(it.is_alive() for it in threads):
            seen.update(it.ep_name for it in ort.get_ep_devices())
        print(*seen)
    """
    assert set(run_python(source).split()) <= {"CPUExecutionProvider", PROVIDER}


def test_python_operators_and_taps_work_between_nodes_on_the_device(device):
    graph = "g (float[N, 4] x) => (float[N, 4] y) { a = Neg(x) b = my.F(a) y = Sqrt(b) }"
    options = having(unary(np.square))
    options.add_provider_for_devices([device], {})
    with ort.InferenceSession(tiny_models.build(graph), options) as session:
        np.testing.assert_allclose(session.run(None, {"x": X})[0], X, rtol=1e-6)
        placed = {it.op_type: it.provider for it in debug.profile(session, {"x": X})}
        assert (placed["Sqrt"], placed["F"]) == (PROVIDER, "CPUExecutionProvider")


def test_a_session_on_the_device_can_be_compared_with_the_cpus(session):
    (found,) = debug.compare(tiny_models.double(), session, {"x": X})
    assert (found.tensor, found.largest) == ("y", 0)
    assert debug.find_nonfinite(session, {"x": X + 3e38}).tensor == "y"
