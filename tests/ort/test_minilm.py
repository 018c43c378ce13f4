from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from huggingface_hub import hf_hub_download

from devmem import Buffer, MemoryType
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
