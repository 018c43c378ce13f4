import json
import shutil

import pytest

import tiny_models
from devmem import ort
from tests.support import run_python

pytestmark = pytest.mark.uses("C compiler")

LOAD = """
    import json, sys, tiny_models
    from devmem import OrtError, ort

    ort.load_library(sys.argv[1])
    for provider in json.loads(sys.argv[2]):
        try:
            providers = [(provider[0] + "ExecutionProvider", provider[1])]
            session = ort.InferenceSession(tiny_models.double(), providers=providers)
            assert session.get_providers()[0] == providers[0][0]
        except OrtError as error:
            print(type(error).__name__, error, flush=True)
"""


@pytest.fixture
def added(accelerated_library):
    """What a library that has these providers is told, for each of them."""
    settings = {"REAL_LIBRARY": ort.get_library_path(), "DEVMEM_ONNXRUNTIME": accelerated_library}
    return lambda *providers: run_python(
        LOAD, accelerated_library, json.dumps(providers), env=settings
    ).splitlines()


@pytest.mark.since(29)
def test_get_device_names_the_providers_of_the_build(accelerated_library):
    settings = {"REAL_LIBRARY": ort.get_library_path(), "DEVMEM_ONNXRUNTIME": accelerated_library}
    found = run_python("from devmem import ort; print(ort.get_device())", env=settings)
    assert found == "GPU-DNNL-ACL-ARMNN-CANN"


@pytest.mark.since(29)
def test_each_provider_is_added_by_its_own_function(added):
    expected = {
        "ACL 1": ("ACL", {"enable_fast_math": True}),
        "ArmNN 1": ("ArmNN", {}),
        "device_id=1 CANN": ("CANN", {"device_id": 1}),
        "CoreML 18": ("CoreML", {"flags": 18}),
        "CoreML 17": ("CoreML", {"flags": "COREML_FLAG_USE_CPU_ONLY|COREML_FLAG_CREATE_MLPROGRAM"}),
        "ModelFormat=MLProgram named CoreML": ("CoreML", {"ModelFormat": "MLProgram"}),
        "tunable_op_enable=False CUDA": ("CUDA", {"tunable_op_enable": False}),
        "use_arena=0 Dnnl": ("Dnnl", {"use_arena": 0, "unset": ""}),
        "Nnapi 3": ("Nnapi", {"flags": 3}),
        "a=b named NvTensorRtRtx": ("NvTensorRTRTX", {"a": "b"}),
        "Rknpu": ("Rknpu", {}),
        "user_compute_stream=8 has_user_compute_stream=1 ROCM": (
            "ROCM",
            {"user_compute_stream": 8},
        ),
        "VSINPU": ("VSINPU", {}),
        "gpu_external_alloc=0 CUDA": ("CUDA", {"gpu_external_alloc": 0}),
    }
    assert added(*expected.values()) == list(expected)


@pytest.mark.since(29)
def test_an_option_that_would_be_lost_is_refused(added):
    external, tuning, unknown, malformed = added(
        ("CUDA", {"gpu_external_alloc": 1234}),
        ("CUDA", {"tunable_op_enable": True}),
        ("Rknpu", {"a": 1}),
        ("Nnapi", {"flags": "-1"}),
    )
    assert tuning.startswith("NotImplemented devmem cannot provide tunable_op_enable")
    assert external.startswith("NotImplemented devmem cannot provide gpu_external_alloc")
    assert "EPFail" in unknown
    assert "['a']" in unknown
    assert "whole number" in malformed


@pytest.mark.official
def test_an_empty_option_keeps_its_provider(rt):
    providers = [("AzureExecutionProvider", {"key": ""})]
    session = rt.InferenceSession(tiny_models.double(), providers=providers)
    assert session.get_providers() == ["AzureExecutionProvider", "CPUExecutionProvider"]


def test_a_warning_about_providers_points_at_the_callers_line():
    with pytest.warns(UserWarning, match="cannot use") as caught:
        ort.InferenceSession(tiny_models.double(), providers=["Unknown", "CPUExecutionProvider"])
    assert caught[0].filename == __file__


@pytest.mark.since(24)
@pytest.mark.parametrize("is_same_file", [True, False])
def test_a_name_can_be_registered_again_while_a_session_holds_it(
    is_same_file, plugin_path, tmp_path
):
    other = plugin_path if is_same_file else shutil.copy(plugin_path, tmp_path)
    ort.register_execution_provider_library("again", plugin_path)
    with pytest.raises(ort.Fail, match="already registered"):
        ort.register_execution_provider_library("again", plugin_path)
    with ort.InferenceSession(tiny_models.double()):
        ort.unregister_execution_provider_library("again")
        ort.register_execution_provider_library("again", other)
    assert [it.ep_name for it in ort.get_ep_devices()].count("TestExecutionProvider") == 1
    ort.unregister_execution_provider_library("again")
    assert "TestExecutionProvider" not in [it.ep_name for it in ort.get_ep_devices()]
