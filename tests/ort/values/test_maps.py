"""A classifier's maps are made from its scores, which stay hidden."""

import sys
from pathlib import Path

import numpy as np
import onnx
import pytest

import tiny_models
from devmem import Buffer, ort
from tests.support import python_calls, run_python

GRAPH = """g (float[N, 2] x) => (float[N, 2] twice, seq(map(string, float)) y{more}) {{
    twice = Add(x, x)
    scores = Mul(x, w)
    y = ai.onnx.ml.ZipMap<classlabels_strings = ["b", "a"]>(scores)
}}"""
X = np.float32([[1, 2], [3, 4]])
MAPS = [{"a": -2, "b": -1}, {"a": -4, "b": -3}]


def classifier(more=""):
    model = onnx.load_from_string(tiny_models.build(GRAPH.format(more=more)))
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.float32([-1, -1]), "w"))
    return model


def is_in_bulk(session):
    feeds = [{"x": np.ones((rows, 2), "f4")} for rows in (5, 6, 200)]
    _, few, many = (python_calls(session.run, None, it) for it in feeds)
    return many < few + 100


@pytest.fixture
def path(tmp_path):
    onnx.save(classifier(), tmp_path / "model.onnx")
    return tmp_path / "model.onnx"


@pytest.mark.parametrize("source", ["bytes", "path", "cached"])
def test_the_work_does_not_grow_with_the_rows(load, path, source):
    cache = path.with_name("cache") if source == "cached" else False
    for _ in range(2):
        session = load(path.read_bytes() if source == "bytes" else path, cache=cache)
        assert is_in_bulk(session)
        assert [list(it.items()) for it in session.run(["y"], {"x": X})[0]] == [
            list(it.items()) for it in MAPS
        ]


@pytest.mark.since(23)
def test_a_cached_model_with_large_weights_is_as_quick_and_shares_them(load, tmp_path):
    model = onnx.load_from_string(
        tiny_models.build("""g (float[N, 2] x) => (seq(map(int64, float)) y) {
            wide = MatMul(x, up)
            positive = Relu(wide)
            scores = MatMul(positive, down)
            y = ai.onnx.ml.ZipMap<classlabels_int64s = [0, 1]>(scores)
        }""")
    )
    for name, shape in (("up", (2, 5000)), ("down", (5000, 2))):
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.ones(shape, "f4"), name))
    session = load(model.SerializeToString(), cache=tmp_path)
    assert is_in_bulk(session)
    assert session.run(None, {"x": X[:1]}) == [[{0: 15_000, 1: 15_000}]]
    assert sys.platform != "linux" or str(tmp_path) in Path("/proc/self/maps").read_text()


def test_maps_cannot_be_written_in_place(load, path):
    with pytest.raises(ort.InvalidArgument, match=r"output 'y'.*in place"):
        load(path).run(None, {"x": X}, out={"y": np.zeros_like(X)})


def test_the_scores_are_no_output(load, path):
    session = load(path)
    assert [it.name for it in session.get_outputs()] == ["twice", "y"]
    assert "scores" not in repr(session)
    assert len(session.run(None, {"x": X})) == 2
    for ask in (
        lambda: session.run(["scores"], {"x": X}),
        lambda: session.stepper({"scores": "x"}, {}),
    ):
        with pytest.raises(ort.InvalidArgument, match=r"no output 'scores'; it has 'twice', 'y'$"):
            ask()


@pytest.mark.since(23)
def test_each_output_has_its_memory_info(load, path):
    assert [it.name for it in load(path).get_output_memory_infos()] == ["Cpu", "Cpu"]


def test_scores_that_are_an_output_already_stay_one(load):
    session, out = load(classifier(", float[N, 2] scores").SerializeToString()), np.zeros_like(X)
    assert is_in_bulk(session)
    for _ in range(4):
        np.testing.assert_equal(session.run(["y", "scores", "y"], {"x": X}), [MAPS, -X, MAPS])
    assert session.run(["y", "scores"], {"x": X}, out={"scores": out})[0] == MAPS
    np.testing.assert_equal(out, -X)


def test_every_way_to_run_gives_the_maps(load, path):
    session = load(path)
    binding = session.io_binding()
    binding.bind_cpu_input("x", X)
    binding.bind_output("y")
    session.run_with_iobinding(binding)
    assert binding.copy_outputs_to_cpu() == [MAPS]
    assert session.stepper({"twice": "x"}, {"x": X}).step({}) == [MAPS]
    assert session.run(None, {"x": Buffer.wrap(X)}, out={"twice": np.zeros_like(X)})[1] == MAPS


def test_a_saved_model_is_the_users_own(load, path):
    options = ort.SessionOptions()
    options.optimized_model_filepath, options.log_severity_level = path.with_name("saved.onnx"), 4
    assert load(path, options).run(["y"], {"x": X}) == [MAPS]
    assert [it.name for it in onnx.load(path.with_name("saved.onnx")).graph.output] == [
        "twice",
        "y",
    ]


def test_external_data_is_found(load, path):
    onnx.save(classifier(), path, save_as_external_data=True, size_threshold=0)
    assert load(path).run(["y"], {"x": X}) == [MAPS]


def test_a_broken_model_is_refused_by_its_path(load, path):
    model = classifier()
    model.graph.node[0].op_type = "Nothing"
    onnx.save(model, path)
    with pytest.raises(ort.InvalidGraph, match=path.name):
        load(path)


def test_too_many_scores_are_still_the_librarys_error(load):
    options = ort.SessionOptions()
    options.log_severity_level = 4
    session = load(
        "g (float[N, M] x) => (seq(map(int64, float)) y) "
        "{ y = ai.onnx.ml.ZipMap<classlabels_int64s = [0, 1]>(x) }",
        options,
    )
    with pytest.raises(ort.InvalidArgument, match="classlabels"):
        session.run(None, {"x": np.ones((1, 4), "f4")})


def test_maps_need_no_numpy(path):
    source = """
        import sys
        from devmem import MemoryType, ort
        session = ort.InferenceSession(sys.argv[1])
        for keywords in ({}, {"output_memory": MemoryType.CPU}):
            print(session.run(["y"], {"x": [[1, 2]]}, **keywords), "numpy" in sys.modules)
        import numpy
        feed, calls = {"x": numpy.ones((999, 2), "f4")}, []
        sys.setprofile(lambda _, event, __: calls.append(event))
        session.run(["y"], feed)
        assert calls.count("call") < 999
    """
    assert run_python(source, path).splitlines() == ["[[{'a': -2.0, 'b': -1.0}]] False"] * 2
