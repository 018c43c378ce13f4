import inspect
import json
import pkgutil
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

import tiny_models
from devmem import LibraryError, ort
from devmem.ort import capi
from devmem.ort._native.api import get_api
from tests.support import OFFICIAL_IS_LOADED, ROOT, run_python

X = np.ones((1, 4), np.float32)


def public(thing):
    return {name for name in dir(thing) if not name.startswith("_")}


def official_things():
    """Each public name of the package and of its `capi` modules, with devmem's twin or None."""
    from onnxruntime.capi import onnxruntime_inference_collection, onnxruntime_pybind11_state

    for module in (onnxruntime, onnxruntime_pybind11_state, onnxruntime_inference_collection):
        for name in public(module):
            theirs = getattr(module, name)
            home = getattr(theirs, "__name__" if inspect.ismodule(theirs) else "__module__", None)
            in_capi = None if module is onnxruntime else getattr(capi, name, None)
            if (home or "onnxruntime").startswith("onnxruntime"):  # and not a mere import
                yield name, theirs, getattr(ort, name, in_capi)


@pytest.mark.official
@pytest.mark.needs("onnxruntime", "1.32")
def test_each_official_name_and_member_is_here_or_the_manual_says_why_not():
    page = (ROOT / "docs" / "onnxruntime-differences.md").read_text(encoding="utf-8")
    rows = [it.split("|")[1:3] for it in page.partition("## What is absent")[2].splitlines()]
    excused = {it for row in rows if row and row[1].strip() for it in row[0].split("`")[1::2]}
    missing = set()
    for name, theirs, ours in official_things():
        if ours is None:
            missing.add(name)
        elif inspect.isclass(theirs) and name not in excused:
            made = ours() if name == "AdapterFormat" else ours
            missing |= {f"{name}.{it}" for it in public(theirs) if not hasattr(made, it)}
    # pybind11's enums have these as attributes of the class, and Python's of each member.
    missing = {it for it in missing if not it.endswith((".name", ".value"))} - excused
    assert sorted(it for it in missing if it.rpartition(".")[2] not in excused) == []


@pytest.mark.official
@pytest.mark.needs("onnxruntime", "1.32")
def test_each_official_capi_module_imports():
    names = [it.name for it in pkgutil.iter_modules(onnxruntime.capi.__path__)]
    names = [it for it in names if not it.startswith(("_", "lib")) and it != "onnxruntime"]
    source = """
        import importlib, sys, devmem.ort
        devmem.ort.install_as_onnxruntime()
        print(len([importlib.import_module(f"onnxruntime.capi.{it}") for it in sys.argv[1:]]))
    """
    assert int(run_python(source, *names)) == len(names) > 5


def parameters_of(function):
    named = inspect.signature(function).parameters.values()
    return [it.name for it in named if it.kind is it.POSITIONAL_OR_KEYWORD and it.name != "self"]


@pytest.mark.official
@pytest.mark.needs("onnxruntime", "1.32")
def test_what_the_official_package_has_in_python_takes_the_same_arguments_here():
    pairs = {}
    for name in public(onnxruntime) & set(ort.__all__):
        theirs, ours = getattr(onnxruntime, name), getattr(ort, name)
        pairs[name] = theirs, ours
        for member in (public(theirs) | {"__init__"}) if inspect.isclass(theirs) else ():
            pairs[f"{name}.{member}"] = getattr(theirs, member), getattr(ours, member, None)
    written = {name: pair for name, pair in pairs.items() if all(map(inspect.isfunction, pair))}
    differing = []
    for name, pair in written.items():
        theirs, ours = map(parameters_of, pair)
        if theirs != ours[: len(theirs)] and not inspect.getfullargspec(pair[1]).varargs:
            differing.append(name)
    assert (len(written) > 60, differing) == (True, ["OrtValue.__init__"])


@pytest.mark.official
@pytest.mark.needs("onnxruntime", "1.32")
@pytest.mark.parametrize(
    "mistake",
    [
        "rt.LoraAdapter().Load('absent')",
        "rt.AdapterFormat.read_adapter(this_file)",
        "rt.OrtArenaCfg({'odd': 1})",
        "rt.get_ep_devices()[0].create_sync_stream()",
        "rt.InferenceSession(model).set_ep_dynamic_options({})",
        "rt.OrtMemoryInfo('odd', rt.OrtAllocatorType(1), 0, rt.OrtMemType.DEFAULT)",
        "rt.SessionOptions().add_external_initializers_from_files_in_memory(['a'], [b'a'], [])",
        "rt.SparseTensor.sparse_coo_from_numpy(two, X[0], two, rt.OrtDevice.make('cpu', 0))",
    ],
)
def test_what_is_a_runtime_error_in_the_official_package_is_one_here(rt, mistake):
    names = {"rt": rt, "model": tiny_models.double(), "X": X, "this_file": __file__}
    with pytest.raises(RuntimeError):
        exec(mistake, {**names, "two": np.int64([3, 3])})


@pytest.mark.official
def test_enums_have_the_official_members_and_values():
    compared = 0
    for _, theirs, ours in official_things():
        members = getattr(theirs, "__members__", {}) if inspect.isclass(ours) else {}
        for member, value in members.items():
            assert int(ours[member]) == int(value)
            compared += 1
    assert compared > 15


def test_an_enum_prints_as_its_name_and_is_always_true(rt):
    level = rt.GraphOptimizationLevel.ORT_DISABLE_ALL
    assert {str(level), f"{level}"} == {"GraphOptimizationLevel.ORT_DISABLE_ALL"}
    assert (level or None, int(level)) == (level, 0)
    assert str(rt.OrtCompileApiFlags.NONE) == "OrtCompileApiFlags.NONE"


def test_the_cpu_may_be_device_minus_one(rt):
    session, y = rt.InferenceSession(tiny_models.double()), np.zeros_like(X)
    binding = session.io_binding()
    binding.bind_input("x", "cpu", -1, np.float32, X.shape, X.ctypes.data)
    for place in [(), (np.float32, y.shape, y.ctypes.data)]:
        binding.bind_output("y", "cpu", -1, *place)
        session.run_with_iobinding(binding)
        assert binding.copy_outputs_to_cpu()[0].sum() == 8
    assert rt.OrtDevice.make("cpu", -1).device_id() == -1
    assert rt.OrtValue.ortvalue_from_shape_and_type([2], np.float32, "cpu", -1).shape() == [2]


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
        print(%s)
    """
    assert run_python(source % OFFICIAL_IS_LOADED).split() == [
        ort.get_version_string(),
        "True",
        "False",
    ]


def test_it_is_too_late_once_the_official_package_is_imported():
    with pytest.raises(LibraryError, match="imported already"):
        ort.install_as_onnxruntime()
