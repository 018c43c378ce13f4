import numpy as np
import onnx
import pytest

import tiny_models
from devmem import ort

pytestmark = pytest.mark.since(23)

WEIGHTS = np.arange(512, dtype=np.float32)


@pytest.fixture
def source(tmp_path):
    model = onnx.load_from_string(
        tiny_models.build("g (float[512] x) => (float[512] y) { i = Identity(x) y = Add(i, w) }")
    )
    model.graph.initializer.append(onnx.numpy_helper.from_array(WEIGHTS, "w"))
    onnx.save(model, tmp_path / "m.onnx")
    return tmp_path / "m.onnx"


def adds_the_weights(model):
    with ort.InferenceSession(model) as session:
        return np.array_equal(session.run(None, {"x": WEIGHTS})[0], 2 * WEIGHTS)


def test_a_file_bytes_and_a_stream_are_the_same_model(rt, source):
    pieces = []
    # The official package documents this as its default, but needs to be told.
    target = None if rt is ort else str(source.with_name("m_ctx.onnx"))
    rt.ModelCompiler(rt.SessionOptions(), source).compile_to_file(target)
    rt.ModelCompiler(rt.SessionOptions(), source).compile_to_stream(pieces.append)
    data = rt.ModelCompiler(rt.SessionOptions(), source.read_bytes()).compile_to_bytes()
    assert source.with_name("m_ctx.onnx").read_bytes() == b"".join(pieces) == data
    assert adds_the_weights(data)


def test_the_graph_is_optimised_only_if_that_is_asked_for(rt, source):
    def nodes(**level):
        data = rt.ModelCompiler(rt.SessionOptions(), source, **level).compile_to_bytes()
        return len(onnx.load_from_string(data).graph.node)

    assert nodes() == 2
    assert nodes(graph_optimization_level=rt.GraphOptimizationLevel.ORT_ENABLE_BASIC) == 1


def test_flags_make_errors(rt, source):
    for flag, target in [("NO_NODES_COMPILED", "new.onnx"), ("OUTPUT_FILE_EXISTS", "m.onnx")]:
        flags = getattr(rt.OrtCompileApiFlags, f"ERROR_IF_{flag}")
        compiler = rt.ModelCompiler(rt.SessionOptions(), source.read_bytes(), flags=flags)
        with pytest.raises(Exception, match=r"Unable to compile any nodes|exists already"):
            compiler.compile_to_file(str(source.with_name(target)))


def test_weights_go_to_a_file_and_a_function_is_told_where(rt, source, tmp_path):
    out, seen = tmp_path / "out.onnx", []
    rt.ModelCompiler(rt.SessionOptions(), source, False, "w.bin", 8).compile_to_file(str(out))
    assert (tmp_path / "w.bin").read_bytes() == WEIGHTS.tobytes()

    def keep_it_there(name, value, place):
        seen.append((name, value.numpy().tolist(), place.filepath, place.byte_size))
        return place

    compiler = rt.ModelCompiler(
        rt.SessionOptions(), out, get_initializer_location_func=keep_it_there
    )
    compiler.compile_to_file(str(tmp_path / "again.onnx"))
    assert seen == [("w", WEIGHTS.tolist(), "w.bin", WEIGHTS.nbytes)]
    assert (tmp_path / "again.onnx").stat().st_size < WEIGHTS.nbytes
    assert adds_the_weights(tmp_path / "again.onnx")


@pytest.mark.parametrize("is_stored", [True, False])
def test_a_function_places_the_weights(rt, is_stored, source, tmp_path):
    def store(name, value, place):
        (tmp_path / "own.bin").write_bytes(bytes(64) + value.numpy().tobytes())
        return rt.OrtExternalInitializerInfo("own.bin", 64, WEIGHTS.nbytes) if is_stored else None

    compiler = rt.ModelCompiler(rt.SessionOptions(), source, get_initializer_location_func=store)
    compiler.compile_to_file(str(tmp_path / "out.onnx"))
    assert ((tmp_path / "out.onnx").stat().st_size < WEIGHTS.nbytes) == is_stored
    assert adds_the_weights(tmp_path / "out.onnx")


def test_a_compiler_can_be_used_again_after_its_function_fails(source):
    compiler = ort.ModelCompiler(ort.SessionOptions(), source)
    with pytest.raises(ort.Fail) as caught:
        compiler.compile_to_stream(lambda piece: 1 / 0)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    assert adds_the_weights(compiler.compile_to_bytes())


def test_a_bad_model_or_argument_is_named(tmp_path):
    options = ort.SessionOptions()
    with pytest.raises(ort.NoSuchFile, match="no model file"):
        ort.ModelCompiler(options, tmp_path / "none.onnx").compile_to_bytes()
    with pytest.raises(ort.InvalidProtobuf, match="JSON"):
        ort.ModelCompiler(options, b'{"a": 1}').compile_to_bytes()
    with pytest.raises(ValueError, match="empty"):
        ort.ModelCompiler(options, b"")
    with pytest.raises(ValueError, match="not both"):
        ort.ModelCompiler(options, "m.onnx", False, "w.bin", get_initializer_location_func=print)
