"""`expose=`, and the external data of a model that devmem has changed."""

import os
import pickle

import numpy as np
import onnx
import pytest

import tiny_models
from devmem import DataTypeError, ort
from devmem.ort import debug
from tests.ort.inside.support import X, having

CHAIN = """g (float[N, 2] x) => (float[N, 2] y) <float[2] w = {10, 20}>
    { hidden_1 = Mul(x, w) hidden_2 = Neg(hidden_1) y = Abs(hidden_2) }"""
PRODUCT = [[10, 40], [30, 80]]


def with_external_data(folder):
    model = onnx.load_from_string(tiny_models.build(CHAIN))
    model.graph.initializer[0].CopyFrom(onnx.numpy_helper.from_array(np.float32([10, 20]), "w"))
    folder.mkdir()
    path = str(folder / "model.onnx")
    onnx.save(model, path, save_as_external_data=True, location="weights", size_threshold=0)
    return folder / "model.onnx"


def test_inner_tensors_follow_the_models_own_outputs(load):
    session = load(CHAIN, expose=["hidden_1", "y", "w", "x", "hidden_1"])
    described = [(it.name, it.type, it.shape) for it in session.get_outputs()]
    assert [it[0] for it in described] == ["y", "hidden_1", "w", "x"]
    assert described[1] == ("hidden_1", "tensor(float)", ["N", 2])
    for _ in range(4):
        results = [it.tolist() for it in session.run(None, {"x": X})]
        assert results == [PRODUCT, PRODUCT, [10, 20], X.tolist()]


def test_a_classifiers_scores_can_be_exposed_beside_its_maps(load):
    graph = """g (float[N, 2] x) => (seq(map(int64, float)) y)
        { p = Neg(x) y = ai.onnx.ml.ZipMap <classlabels_int64s = [5, 6]> (p) }"""
    maps, scores = load(graph, expose=["p"]).run(None, {"x": X[:1]})
    assert (maps, scores.tolist()) == ([{5: -1, 6: -2}], [[-1, -2]])


def test_external_data_is_found_from_any_folder(tmp_path, monkeypatch):
    before = with_external_data(tmp_path / "é").read_bytes()
    monkeypatch.chdir(tmp_path)
    path = os.path.join("é", "model.onnx")
    session = ort.InferenceSession(path, expose=["hidden_1"])
    assert session.run(["hidden_1"], {"x": X})[0].tolist() == PRODUCT
    assert debug.watch(path, {"x": X}, lambda *_: None)[0].tolist() == PRODUCT
    assert (tmp_path / path).read_bytes() == before


@pytest.mark.since(23)
def test_a_model_in_bytes_finds_its_external_data_as_usual(load, tmp_path):
    path, options = with_external_data(tmp_path / "model"), ort.SessionOptions()
    key = "session.model_external_initializers_file_folder_path"
    options.add_session_config_entry(key, str(path.parent))
    session = load(path.read_bytes(), options, expose=["hidden_1"])
    assert session.run(None, {"x": X})[1].tolist() == PRODUCT


@pytest.mark.uses("POSIX files")
def test_external_data_is_found_through_the_links_of_a_hubs_cache(load, tmp_path):
    blobs, snapshot = with_external_data(tmp_path / "blobs").parent, tmp_path / "snapshot"
    snapshot.mkdir()
    for name in ("model.onnx", "weights"):
        (snapshot / name).symlink_to((blobs / name).rename(blobs / f"blob-{len(name)}"))
    session = load(snapshot / "model.onnx", expose=["hidden_1"])
    assert session.run(None, {"x": X})[1].tolist() == PRODUCT


@pytest.mark.since(32)
@pytest.mark.uses("POSIX files")
def test_a_link_that_the_library_refuses_is_refused_here_too(load, tmp_path):
    path = with_external_data(tmp_path / "model")
    (weights := path.with_name("weights")).symlink_to(weights.rename(tmp_path / "elsewhere"))
    for expose in (None, ["hidden_1"]):
        with pytest.raises(ort.Fail, match="escapes"):
            load(path, having(), expose=expose)


@pytest.mark.since(18)
def test_external_data_may_be_given_in_memory(load, tmp_path):
    path, options = with_external_data(tmp_path / "model"), ort.SessionOptions()
    options.add_external_initializers_from_files_in_memory(["weights"], [np.float32([1, 1])], [8])
    assert load(path, options, expose=["hidden_1"]).run(None, {"x": X})[1].tolist() == X.tolist()


def test_a_wrong_name_gets_the_nearest_ones(load):
    with pytest.raises(ort.InvalidArgument, match=r"did you mean 'hidden_.' or 'hidden_.'\?"):
        load(CHAIN, expose=["hidden"])
    with pytest.raises(ort.InvalidArgument, match=r"is a node.*\['hidden_2'\]"):
        load(CHAIN, expose=["Neg_1"])
    for wrong in ("hidden_1", [1], 1):
        with pytest.raises(DataTypeError):
            load(CHAIN, expose=wrong)


def test_a_tensor_in_a_branch_is_said_to_be_there(load):
    branch = "b () => (float z) { z = Neg(x) }"
    graph = f"""g (bool c, float x) => (float y)
        {{ y = If <then_branch = {branch}, else_branch = {branch}> (c) }}"""
    with pytest.raises(ort.InvalidArgument, match="inside a loop, a branch"):
        load(graph, expose=["z"])


def test_a_file_that_is_not_onnx_is_explained(load, tmp_path):
    options, saved = having(), tmp_path / "model.ort"
    options.optimized_model_filepath = saved
    load(CHAIN, options)
    with pytest.raises(ort.InvalidArgument, match="ORT format"):
        load(saved, expose=["hidden_1"])
    with pytest.raises(ort.NoSuchFile):
        load(tmp_path / "absent.onnx", expose=["hidden_1"])
    with pytest.raises(ort.InvalidProtobuf, match="cut off"):
        load(tiny_models.build(CHAIN)[:60], expose=["hidden_1"])


def test_the_names_stay_with_the_session_and_not_with_its_options(load):
    session = load(CHAIN, expose=["hidden_1"])
    session.set_providers(["CPUExecutionProvider"])
    with pickle.loads(pickle.dumps(session)) as twin:
        assert [it.name for it in twin.get_outputs()] == ["y", "hidden_1"]
    assert len(load(CHAIN, session.get_session_options()).get_outputs()) == 1


def test_the_cache_never_serves_a_model_without_its_exposed_tensors(load, tmp_path):
    counts = [len(load(CHAIN, cache=tmp_path, expose=it).get_outputs()) for it in ([], ["w"], [])]
    assert counts == [1, 2, 1]
