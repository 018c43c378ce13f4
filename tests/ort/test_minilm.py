import math
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from huggingface_hub import hf_hub_download

from devmem import Buffer, MemoryType, ort
from devmem.ort import debug
from examples import similar_sentences as example


@pytest.fixture(scope="module")
def path():
    return Path(hf_hub_download(example.MODEL, "onnx/model.onnx"))


@pytest.mark.official
@pytest.mark.parametrize(("batch", "length"), [(1, 8), (6, 128)])
def test_outputs_are_bit_identical_to_the_official_packages(load, path, batch, length):
    tokens = example.tokenize(example.SENTENCES[:batch])
    arrays = {name: it.to_numpy()[:, :length] for name, it in tokens.items()}
    buffers = {name: Buffer.from_array(it) for name, it in arrays.items()}
    (expected,) = onnxruntime.InferenceSession(path).run(None, arrays)

    session = load(path)
    written = [Buffer.alloc(expected.shape, "float32") for _ in range(2)]
    session.run(None, buffers, out={"last_hidden_state": written[0]})
    session.prepare(buffers, {"last_hidden_state": written[1]})()
    returned = [session.run(None, feed)[0] for feed in [buffers] * 4 + [arrays] * 3]
    returned += session.run(None, buffers, output_memory=MemoryType.CPU)
    for result in written + returned:
        assert result.shape == expected.shape
        assert np.asarray(result).tobytes() == expected.tobytes()


def test_the_cache_changes_no_bit(load, path, tmp_path):
    tokens = example.tokenize(example.SENTENCES)
    results = {load(path, cache=it).run(None, tokens)[0].tobytes() for it in (False, tmp_path)}
    assert (len(results), len(list(tmp_path.glob("models-1/*/weights-*")))) == (1, 1)


def test_the_example_pairs_sentences_by_meaning(monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["example"])
    example.main()
    nearest = [line.split("  ~  ")[1] for line in capsys.readouterr().out.splitlines()[2:]]
    assert nearest == example.SENTENCES[3:] + example.SENTENCES[:3]


def test_a_planted_nan_is_traced_to_its_node(path):
    tokens, model = example.tokenize(example.SENTENCES[:2]), onnx.load(path)
    weights = {it.name: it for it in model.graph.initializer}
    culprit = [it for it in model.graph.node if it.op_type == "MatMul" and it.input[1] in weights][
        20
    ]
    values = onnx.numpy_helper.to_array(weight := weights[culprit.input[1]]).copy()
    values[3, 5] = np.nan
    weight.raw_data = values.tobytes()
    found = debug.find_nonfinite(model.SerializeToString(), tokens)
    assert (found.node, found.tensor) == (culprit.name, culprit.output[0])
    assert (found.bad_inputs, found.nans) == ((weight.name,), math.prod(tokens["input_ids"].shape))


def test_watching_changes_no_bit_and_sees_what_expose_gives(load, path):
    tokens, seen = example.tokenize(example.SENTENCES[:2]), {}
    (watched,) = debug.watch(path, tokens, lambda node, name, array: seen.update({name: array}))
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = load(path, options, expose=seen)
    exposed = dict(zip((it.name for it in session.get_outputs()), session.run(None, tokens)))
    assert (len(seen), watched.tobytes()) == (637, exposed["last_hidden_state"].tobytes())
    assert all(np.array_equal(it, exposed[name]) for name, it in seen.items())
