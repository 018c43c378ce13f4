import json
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

import tiny_models
from devmem import LibraryError, ort
from devmem.ort.api import get_api
from tests.support import ROOT, run_python

X = np.ones((1, 4), np.float32)
CLASSES = ["InferenceSession", "SessionOptions", "RunOptions", "IOBinding", "OrtValue"]


def public(thing):
    return {name for name in dir(thing) if not name.startswith("_")}


@pytest.mark.official
@pytest.mark.needs("onnxruntime", "1.32")
def test_each_official_name_is_here_or_is_documented_as_left_out():
    incidental = {"capi", "contextlib", "import_capi_exception", "onnxruntime_validation"}
    incidental |= {"cuda_version", "package_name", "version"}
    missing = public(onnxruntime) - public(ort) - incidental
    for name in [*CLASSES, "OrtMemoryInfo", "OrtEpDevice", "ModelMetadata", "NodeArg"]:
        missing |= public(getattr(onnxruntime, name)) - public(getattr(ort, name))
    page = (ROOT / "docs" / "onnxruntime-differences.md").read_text()
    assert sorted(name for name in missing if f"`{name}`" not in page) == []


def test_enums_have_the_official_members_and_values():
    for name in public(onnxruntime) & public(ort):
        for member, value in getattr(getattr(onnxruntime, name), "__members__", {}).items():
            assert int(getattr(ort, name)[member]) == int(value)


def test_options_have_the_official_defaults():
    for name in ("SessionOptions", "RunOptions"):
        ours, theirs = getattr(ort, name)(), getattr(onnxruntime, name)()
        for option in public(ours) & public(theirs):
            value = getattr(theirs, option)
            assert callable(value) or getattr(ours, option) == getattr(value, "value", value)


def test_model_metadata_is_the_officials(load):
    model = onnx.load_from_string(tiny_models.double())
    model.producer_name, model.domain, model.model_version = "maker", "example", 7
    model.doc_string, model.graph.doc_string = "about it", "about the graph"
    onnx.helper.set_model_props(model, {"key": "é", "empty": ""})
    ours = load(model.SerializeToString()).get_modelmeta()
    theirs = onnxruntime.InferenceSession(model.SerializeToString()).get_modelmeta()
    assert ours._asdict() == {name: getattr(theirs, name) for name in public(theirs)}
    assert load(tiny_models.double()).get_modelmeta().custom_metadata_map == {}


def test_profiling_writes_a_trace(load, double, tmp_path):
    options = ort.SessionOptions()
    options.enable_profiling, options.profile_file_prefix = True, tmp_path / "trace"
    session = load(tiny_models.double(), options)
    session.run(None, {"x": X})
    assert session.get_profiling_start_time_ns() > 0
    assert "model_run" in {
        it["name"] for it in json.loads(Path(session.end_profiling()).read_text())
    }
    assert double.end_profiling() == ""


def test_dimensions_can_be_fixed_by_denotation(load):
    model, options = onnx.load_from_string(tiny_models.double()), ort.SessionOptions()
    model.graph.input[0].type.tensor_type.shape.dim[0].denotation = "DATA_BATCH"
    options.add_free_dimension_override_by_denotation("DATA_BATCH", 3)
    assert load(model.SerializeToString(), options).get_inputs()[0].shape == [3, 4]


@pytest.mark.since(19)
def test_optimizers_can_be_disabled(load, tmp_path):
    graph = "g (float[1] x) => (float[1] y) <float[1] c = {2}> { n = Neg(c) y = Add(x, n) }"
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = tmp_path / "m.onnx"
    for disabled, nodes in [(None, 1), (["ConstantFolding", "MatMulAddFusion"], 2)]:
        load(graph, options, disabled_optimizers=disabled)
        assert len(onnx.load(tmp_path / "m.onnx").graph.node) == nodes


def test_providers_can_be_changed_or_come_from_the_options(double, load):
    providers, options = ort.get_available_providers(), ort.SessionOptions()
    double.set_providers(providers)
    with pytest.raises(ort.EPFail):
        double.set_providers(["CUDAExecutionProvider"])
    assert double.get_provider_options() == {name: {} for name in providers}
    assert double.run(None, {"x": X})[0].sum() == 8

    options.add_provider(providers[0], {})
    assert options.has_providers()
    assert load(tiny_models.double(), options).get_providers()[0] == providers[0]
    with pytest.warns(UserWarning, match="takes the place"):
        load(tiny_models.double(), options, ["CPUExecutionProvider"])


def test_module_functions():
    ort.disable_telemetry_events()
    assert (ort.get_device(), ort.__version__) == ("CPU", ort.get_version_string())
    assert "Build Info" in ort.get_build_info()


@pytest.mark.needs("onnxruntime", "1.32")
def test_the_list_of_all_providers_is_the_official_one():
    assert ort.get_all_providers() == onnxruntime.get_all_providers()


@pytest.mark.parametrize(
    ("since", "feature"),
    [
        (17, "options.use_deterministic_compute = True; ort.InferenceSession(model, options)"),
        (22, "assert ort.get_ep_devices()[0].ep_name == 'CPUExecutionProvider'"),
        (23, "assert ort.get_ep_devices()[0].memory_info() is None"),
    ],
)
def test_a_feature_works_or_names_the_version_that_it_needs(since, feature):
    names = {"ort": ort, "options": ort.SessionOptions(), "model": tiny_models.double()}
    if get_api().version >= since:
        exec(feature, names)
    else:
        with pytest.raises(LibraryError, match=r"needs ONNX Runtime 1\.\d+"):
            exec(feature, names)


def test_import_onnxruntime_can_be_made_to_give_ours():
    source = """
        import importlib.util, tiny_models, devmem.ort
        devmem.ort.install_as_onnxruntime()
        devmem.ort.install_as_onnxruntime()
        import onnxruntime as rt
        from onnxruntime import *
        from onnxruntime.capi.onnxruntime_pybind11_state import InvalidArgument as Theirs

        try:
            InferenceSession(tiny_models.double()).run(None, {"x": [1]})
        except Theirs:
            print(rt.__version__, importlib.util.find_spec("onnxruntime") is not None)
        print("pybind11" in open("/proc/self/maps").read())
    """
    assert run_python(source).split() == [ort.get_version_string(), "True", "False"]


def test_it_is_too_late_once_the_official_package_is_imported():
    with pytest.raises(LibraryError, match="imported already"):
        ort.install_as_onnxruntime()
