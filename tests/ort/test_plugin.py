"""What needs a provider with a device of its own. plugin.c gives -10x for Neg, and the CPU -x."""

import ctypes
import pickle

import numpy as np
import onnx
import pytest

import tiny_models
from devmem import DataTypeError, ort
from devmem.ort import capi

pytestmark = [pytest.mark.since(27), pytest.mark.uses("C compiler")]
devmem_alone = pytest.mark.parametrize("rt", ["devmem"], indirect=True)

NAME = "TestExecutionProvider"
MODEL = tiny_models.build(
    "g (float[2] x, float[2] c) => (float[2] y, float[2] z) { y = Neg(x) z = Abs(c) }"
)
X = np.array([1, 2], np.float32)


def on(rt, device):
    options = rt.SessionOptions()
    options.add_provider_for_devices([device], {})
    return options


def y_of(session):
    return session.run(["y"], {"x": X, "c": X})[0].tolist()


def compiled_module(rt):
    return capi if rt is ort else rt.capi.onnxruntime_pybind11_state


def test_a_session_tells_where_its_inputs_outputs_and_nodes_are(rt, plugin):
    options = on(rt, plugin)
    options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
    session = rt.InferenceSession(MODEL, options)
    assert y_of(session) == [-10, -20]
    assert [it.name for it in session.get_input_memory_infos()] == ["TestNpu", "Cpu"]
    assert [it.device_vendor_id for it in session.get_output_memory_infos()] == [0xBEEF, 0]
    assert [it.ep_name for it in session.get_input_epdevices()] == [NAME, "CPUExecutionProvider"]
    assert {
        it.ep_name: [(node.domain, node.op_type) for node in it.get_nodes()]
        for it in session.get_provider_graph_assignment_info()
    } == {NAME: [("", "Neg")], "CPUExecutionProvider": [("", "Abs")]}


@devmem_alone
@pytest.mark.parametrize("has_arena", [True, False])
def test_the_cpu_gets_the_nodes_if_it_is_listed_first(rt, plugin, has_arena):
    cpu, options = "CPUExecutionProvider", rt.SessionOptions()
    options.enable_cpu_mem_arena = has_arena
    session = rt.InferenceSession(MODEL, options, [cpu, NAME])
    assert (session.get_providers(), y_of(session)) == ([cpu, NAME], [-1, -2])
    assert (session.get_memory_stats() is not None) == has_arena
    session.set_providers([NAME, cpu])
    assert y_of(session) == [-10, -20]
    options.add_provider(cpu, {})
    options.add_provider_for_devices([plugin], {})
    assert y_of(rt.InferenceSession(MODEL, options)) == [-1, -2]


def test_dynamic_options_reach_the_provider(rt, plugin):
    session = rt.InferenceSession(MODEL, on(rt, plugin))
    session.set_ep_dynamic_options({"scale": "3"})
    assert y_of(session) == [-3, -6]


def test_a_graph_that_is_released_is_captured_afresh(rt, plugin):
    options = on(rt, plugin)
    options.add_session_config_entry("test.enableGraphCapture", "1")
    model = tiny_models.build("g (float[2] x) => (float[2] y) { y = Neg(x) }")
    session = rt.InferenceSession(model, options)
    x, y = (
        rt.OrtValue.ortvalue_from_shape_and_type([2], np.float32, "npu", 0, 0xBEEF) for _ in "xy"
    )
    binding, seen = session.io_binding(), []
    binding.bind_ortvalue_input("x", x)
    binding.bind_ortvalue_output("y", y)
    for step in (1, 2, 3):
        rt.copy_tensors([rt.OrtValue.ortvalue_from_numpy(step * X)], [x])
        if step == 3:
            session.release_captured_graph()
        session.run_with_iobinding(binding)
        seen.append(binding.copy_outputs_to_cpu()[0][0])
    assert seen == [-10, -10, -30]


def test_a_delegate_chooses_the_provider(rt, plugin):
    seen = []

    def choose(devices, model_metadata, runtime_metadata, most):
        seen.append((model_metadata["graph_name"], most > 0))
        return [it for it in devices if it.ep_name == NAME]

    options = rt.SessionOptions()
    options.set_provider_selection_policy_delegate(choose)
    session = rt.InferenceSession(MODEL, options)
    assert options.has_providers()
    assert (y_of(session), session.get_providers()[0], seen) == ([-10, -20], NAME, [("g", True)])


def test_a_policy_chooses_the_provider(rt, plugin):
    options = rt.SessionOptions()
    options.set_provider_selection_policy(rt.OrtExecutionProviderDevicePolicy.PREFER_CPU)
    assert y_of(rt.InferenceSession(MODEL, options)) == [-10, -20]  # which runs on this CPU
    assert y_of(rt.InferenceSession(MODEL)) == [-1, -2]


@devmem_alone
def test_a_policy_is_pickled_and_is_not_cached(plugin, tmp_path):
    options = ort.SessionOptions()
    options.set_provider_selection_policy(ort.OrtExecutionProviderDevicePolicy.PREFER_CPU)
    session = ort.InferenceSession(MODEL, options, cache=tmp_path)
    assert y_of(session) == y_of(pickle.loads(pickle.dumps(session))) == [-10, -20]


@pytest.mark.parametrize("delegate", [lambda *_: 1 / 0, lambda *_: None, lambda *_: ["CPU"]])
def test_a_delegate_that_fails_is_the_cause_of_the_error(delegate):
    options = ort.SessionOptions()
    options.set_provider_selection_policy_delegate(delegate)
    with pytest.raises(ort.Fail) as caught:
        ort.InferenceSession(MODEL, options)
    assert isinstance(caught.value.__cause__, (ZeroDivisionError, TypeError, ValueError))


def test_a_stream_is_the_providers_and_takes_copies(rt, plugin):
    stream = plugin.create_sync_stream()
    live = ctypes.c_int.from_address(stream.get_handle())
    assert live.value == 1
    there = rt.OrtValue.ortvalue_from_shape_and_type([2], np.float32, "npu", 0, 0xBEEF)
    back = rt.OrtValue.ortvalue_from_numpy(np.zeros(2, np.float32))
    rt.copy_tensors([rt.OrtValue.ortvalue_from_numpy(X)], [there], stream)
    rt.copy_tensors([there], [back], stream)
    assert back.numpy().tolist() == [1, 2]
    del stream
    assert live.value == 0


@devmem_alone
def test_a_stream_keeps_its_plugin_and_is_not_taken_for_cudas(plugin, plugin_path):
    with plugin.create_sync_stream() as stream:
        ort.unregister_execution_provider_library("test")
        assert ctypes.c_int.from_address(stream.get_handle()).value == 1
        with pytest.raises(DataTypeError, match="not a CUDA stream"):
            stream.__cuda_stream__()
    assert NAME not in [it.ep_name for it in ort.get_ep_devices()]
    ort.register_execution_provider_library("test", plugin_path)
    with pytest.raises(ort.InvalidArgument, match="no provider has memory"):
        ort.OrtValue.ortvalue_from_numpy(X, "npu", 0, ort.OrtDeviceVendorId.INTEL)


def test_a_compiled_model_has_the_providers_node_and_note(rt, plugin, tmp_path):
    flags = rt.OrtCompileApiFlags.ERROR_IF_NO_NODES_COMPILED
    compiler = rt.ModelCompiler(on(rt, plugin), MODEL, True, flags=flags)
    compiler.compile_to_file(str(tmp_path / "out.onnx"))
    data, module = (tmp_path / "out.onnx").read_bytes(), compiled_module(rt)
    assert {it.op_type for it in onnx.load_from_string(data).graph.node} == {"EPContext", "Abs"}
    assert y_of(rt.InferenceSession(data, on(rt, plugin))) == [-10, -20]

    note = module.get_compatibility_info_from_model(str(tmp_path / "out.onnx"), NAME)
    assert note == module.get_compatibility_info_from_model_bytes(data, NAME) == "revision 1"
    assert module.get_compatibility_info_from_model_bytes(MODEL, NAME) is None
    answers = [module.get_model_compatibility_for_ep_devices([plugin], it) for it in (note, "old")]
    assert [it.name for it in answers] == ["EP_SUPPORTED_OPTIMAL", "EP_UNSUPPORTED"]


def test_a_provider_says_why_it_cannot_use_a_device(rt, plugin):
    module = compiled_module(rt)
    device = module.get_hardware_devices()[0]
    assert device.type.name == "CPU"
    assert module.get_hardware_device_ep_incompatibility_details(NAME, device) == {
        "reasons_bitmask": int(module.OrtDeviceEpIncompatibilityReason.DRIVER_INCOMPATIBLE),
        "notes": "an old driver",
        "error_code": 7,
    }
