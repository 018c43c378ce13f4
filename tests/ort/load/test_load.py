import copy
import gzip
import os
import pickle
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest

import tiny_models
from devmem import DataType, DataTypeError, LibraryError, OrtError, RangeError, ort
from devmem.ort._native.api import get_api

MODEL = tiny_models.double()
X = np.ones((1, 4), np.float32)


@pytest.mark.official
def test_the_version_is_the_librarys():
    import onnxruntime

    assert ort.get_version_string() == onnxruntime.__version__
    assert ort.get_available_providers() == onnxruntime.get_available_providers()


def test_a_function_past_the_librarys_table_names_its_version(monkeypatch):
    monkeypatch.setattr(get_api(), "version", 16)
    with pytest.raises(LibraryError, match=r"needs ONNX Runtime 1\.24"):
        get_api().unchecked("GetTensorElementTypeAndShapeDataReference")


def test_a_model_loads_from_any_path_or_bytes(tmp_path):
    path = tmp_path / "modèle 1.onnx"
    path.write_bytes(MODEL)
    for source in (path, str(path), MODEL, bytearray(MODEL), memoryview(MODEL)):
        with ort.InferenceSession(source) as session:
            assert session.run(None, {"x": X})[0].tolist() == [[2] * 4]


def test_external_data_is_found_beside_the_model_unless_it_would_be_misread(
    tmp_path, load, monkeypatch
):
    model = onnx.load_from_string(
        tiny_models.build("g (float[4] x) => (float[4] y) {y = Mul(x, w)}")
    )
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.float32([1, 2, 3, 4]), "w"))
    onnx.save(model, tmp_path / "m.onnx", save_as_external_data=True, size_threshold=0)
    if sys.byteorder == "little":
        assert load(tmp_path / "m.onnx").run(None, {"x": X[0]})[0].tolist() == [1, 2, 3, 4]
    monkeypatch.setattr(sys, "byteorder", "big")
    with pytest.raises(LibraryError, match="wrong byte order"):
        load(tmp_path / "m.onnx")
    load(MODEL)


@pytest.mark.parametrize("as_file", [False, True])
@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "git-LFS pointer"),
        (MODEL[:40], "cut off: it has 40 bytes"),
        (MODEL[:40].ljust(len(MODEL), b"\0"), "ends in zeros"),
        (b"", "empty"),
        (b"\n<!DOCTYPE html><html>", "web page"),
        (gzip.compress(MODEL, mtime=0), "gzip"),
        (b"PK\x03\x04 and so on", "zip archive"),
        (b"model.onnx", "not an ONNX model"),
    ],
)
def test_what_is_not_a_model_is_named(contents, cause, as_file, tmp_path):
    path = tmp_path / "model.onnx"
    path.write_bytes(contents)
    with pytest.raises(OrtError, match=cause):
        ort.InferenceSession(path if as_file else contents)


def test_paths_that_are_not_files_are_named(tmp_path):
    (tmp_path / "inside.onnx").write_bytes(MODEL)
    with pytest.raises(ort.InvalidProtobuf, match=r"is a folder.*inside\.onnx"):
        ort.InferenceSession(tmp_path)
    with pytest.raises(ort.NoSuchFile, match=r"missing\.onnx"):
        ort.InferenceSession(tmp_path / "missing.onnx")
    with pytest.raises(ValueError, match="NUL"):
        ort.InferenceSession(f"{tmp_path}/inside.onnx\0.txt")
    with pytest.raises(DataTypeError):
        ort.InferenceSession(0)


def test_a_faulty_graph_gives_the_librarys_own_error():
    with pytest.raises(ort.InvalidGraph, match="Frobnicate") as caught:
        ort.InferenceSession(tiny_models.build("g (float x) => (float y) { y = Frobnicate(x) }"))
    assert caught.value.code == 10


@pytest.mark.uses("onnxruntime package")
def test_inputs_and_outputs_are_described_as_the_official_package_does(load):
    import onnxruntime

    model = tiny_models.build(
        """g (float[N, ?, 3] a, string b, seq(int64[2]) c, optional(double[2]) d,
              map(int64, float) e, bool[] f, float[1] w) => (float[N, ?, 3] y)
        <float[1] w = {1}> { y = Mul(a, w) }"""
    )
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    ours, official = load(model), onnxruntime.InferenceSession(model, options)
    for method in ("get_inputs", "get_outputs", "get_overridable_initializers"):
        described = [
            [(node.name, node.type, node.shape) for node in getattr(session, method)()]
            for session in (ours, official)
        ]
        assert described[0] == described[1]
    assert [node.dtype for node in ours.get_inputs()[:3]] == [
        DataType.FLOAT32,
        DataType.BYTES,
        None,
    ]


def test_options_reach_the_library(load, tmp_path):
    options = ort.SessionOptions()
    options.intra_op_num_threads = 4
    options.inter_op_num_threads = 1
    options.execution_mode = ort.ExecutionMode.ORT_PARALLEL
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    options.logid, options.log_severity_level, options.log_verbosity_level = "id", 3, 1
    options.optimized_model_filepath = tmp_path / "optimized"
    options.add_session_config_entry("session.save_model_format", "ORT")
    options.add_free_dimension_override_by_name("N", 7)
    get_api()
    tasks = Path("/proc/self/task") if sys.platform == "linux" else None
    threads = tasks and len(os.listdir(tasks))
    session = load(MODEL, options)
    assert not tasks or len(os.listdir(tasks)) == threads + 3
    assert session.get_inputs()[0].shape == [7, 4]
    assert (tmp_path / "optimized").read_bytes()[4:8] == b"ORTM"

    options.intra_op_num_threads = 1
    assert session.get_session_options().intra_op_num_threads == 4
    assert copy.deepcopy(options).get_session_config_entry("session.save_model_format") == "ORT"


def test_model_bytes_that_the_library_borrows_are_kept(load, tmp_path):
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.optimized_model_filepath = tmp_path / "m.ort"
    weights = ", ".join(["3"] * 1000)
    load(
        f"g (float[1] x) => (float[1000] y) <float[1000] w = {{{weights}}}> {{y = Mul(x, w)}}",
        options,
    )
    options = ort.SessionOptions()
    options.add_session_config_entry("session.use_ort_model_bytes_directly", "1")
    options.add_session_config_entry("session.use_ort_model_bytes_for_initializers", "1")
    session = load(bytearray((tmp_path / "m.ort").read_bytes()), options)
    assert session.run(None, {"x": [2]})[0].tolist() == [6] * 1000


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("intra_op_num_threads", 2**32 + 1, RangeError),
        ("intra_op_num_threads", 1.5, DataTypeError),
        ("log_severity_level", 5, RangeError),
        ("graph_optimization_level", 7, RangeError),
        ("enable_mem_pattern", "False", DataTypeError),
        ("logid", "a\0b", ValueError),
        ("intra_op_threads", 1, AttributeError),
    ],
)
def test_a_bad_option_is_refused_when_it_is_set(name, value, error):
    options = ort.SessionOptions()
    with pytest.raises(error):
        setattr(options, name, value)
    assert repr(options) == "SessionOptions()"


@pytest.mark.parametrize(
    ("provider", "words"),
    [("CUDAExecutionProvider", "no such provider"), ("CPUExecutionProvder", "did you mean 'CPUE")],
)
def test_a_missing_provider_is_an_error_unless_another_is_listed(provider, words, load):
    with pytest.raises(ort.EPFail, match=words):
        load(MODEL, providers=[provider])
    with pytest.warns(UserWarning, match=provider) as warnings:
        session = load(MODEL, providers=[(provider, {"a": 1}), "CPUExecutionProvider"])
    assert (len(warnings), session.get_providers()) == (1, ["CPUExecutionProvider"])


def test_a_missing_cuda_is_not_taken_for_a_misspelt_cpu():
    with pytest.raises(ort.EPFail) as caught:
        ort.InferenceSession(MODEL, providers=["CUDAExecutionProvider"])
    assert "did you mean" not in str(caught.value)


def test_available_providers_are_used_and_the_cpus_options_ignored(load):
    providers = ort.get_available_providers()
    session = load(MODEL, providers=providers, provider_options=[{"a": 1}] * len(providers))
    assert session.get_providers() == providers
    x, y = X.copy(), X.copy()
    with session.prepare({"x": x}, {"y": y}) as call:
        x[:] = 4
        call()
    assert y.tolist() == [[8] * 4]


@pytest.mark.parametrize(
    "arguments",
    [
        {"providers": 1},
        {"providers": [1]},
        {"providers": ["CPUExecutionProvider"], "provider_options": [{}, {}]},
        {"provider": ["CPUExecutionProvider"]},
        {"sess_options": ["CPUExecutionProvider"]},
    ],
)
def test_malformed_arguments_are_refused(arguments):
    with pytest.raises((TypeError, ValueError), match=r"provider|SessionOptions"):
        ort.InferenceSession(MODEL, **arguments)


@pytest.mark.since(18)
def test_external_data_can_come_from_memory(rt, tmp_path):
    weights = np.arange(300, dtype=np.float32)
    model = onnx.load_from_string(
        tiny_models.build("g (float[300] x) => (float[300] y) { y = Add(x, w) }")
    )
    model.graph.initializer.append(onnx.numpy_helper.from_array(weights, "w"))
    onnx.save(model, tmp_path / "m.onnx", save_as_external_data=True, location="w.bin")
    contents = (tmp_path / "w.bin").read_bytes()
    (tmp_path / "w.bin").unlink()
    options = rt.SessionOptions()
    options.add_external_initializers_from_files_in_memory(["w.bin"], [contents], [len(contents)])
    sessions = [rt.InferenceSession(tmp_path / "m.onnx", options)]
    if rt is ort:
        sessions.append(pickle.loads(pickle.dumps(sessions[0])))
        with pytest.raises(RangeError):
            options.add_external_initializers_from_files_in_memory(["w.bin"], [b"abc"], [4])
    for session in sessions:
        assert np.array_equal(session.run(None, {"x": weights})[0], 2 * weights)


@pytest.mark.since(22)
def test_a_load_can_be_cancelled(rt):
    options = rt.SessionOptions()
    options.set_load_cancellation_flag(True)
    with pytest.raises(Exception, match="cancel") as caught:
        rt.InferenceSession(MODEL, options)
    assert caught.typename == "ModelLoadCanceled"
    options.set_load_cancellation_flag(False)
    assert rt.InferenceSession(MODEL, options).run(None, {"x": X})[0].sum() == 8


@pytest.mark.since(22)
def test_a_load_in_progress_is_cancelled_and_the_cache_does_not_remember_it(tmp_path):
    options = ort.SessionOptions()

    def cancel(devices, *_):
        options.set_load_cancellation_flag(True)
        return devices[:1]

    options.set_provider_selection_policy_delegate(cancel)
    with pytest.raises(ort.ModelLoadCanceled):
        ort.InferenceSession(MODEL, options)

    options = ort.SessionOptions()
    options.set_load_cancellation_flag(True)
    with pytest.raises(ort.ModelLoadCanceled):
        ort.InferenceSession(MODEL, options, cache=tmp_path)
    ort.InferenceSession(MODEL, cache=tmp_path)
    assert len(list(tmp_path.glob("models-1/*/model.onnx"))) == 1


def test_a_session_can_let_go_of_the_models_bytes():
    data = bytes(bytearray(MODEL))
    unshared = sys.getrefcount(data)
    with ort.InferenceSession(data) as session:
        assert session._model_bytes is data
        session.release_model_bytes()
        assert sys.getrefcount(data) == unshared
        for _ in range(4):
            assert session.run(None, {"x": X})[0].sum() == 8
        for needs_them in (session.set_providers, lambda: pickle.dumps(session)):
            with pytest.raises(ort.Fail, match="release_model_bytes"):
                needs_them()
