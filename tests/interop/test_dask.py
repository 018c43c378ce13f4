import os
import subprocess
import sys

import numpy as np
import pytest
from huggingface_hub import hf_hub_download

from devmem import ort
from examples import similar_sentences as example
from tests.support import ROOT, run_python


def test_a_function_that_uses_the_package_can_be_sent_to_a_worker():
    source = """
        import cloudpickle
        from devmem import ort
        ort.install_as_onnxruntime()
        import onnxruntime

        sent = cloudpickle.loads(cloudpickle.dumps(lambda: (ort, onnxruntime)))
        print(sent() == (ort, onnxruntime))
    """
    assert run_python(source) == "True"


@pytest.mark.parametrize("cache", ["", "cache"])
def test_two_workers_give_what_one_process_gives(tmp_path, cache):
    lines = [f"{sentence}\fTake {take}." for take in range(12) for sentence in example.SENTENCES]
    (tmp_path / "corpus.txt").write_text("\n".join(lines))
    command = [sys.executable, ROOT / "examples" / "embed_on_dask.py", "corpus.txt", "out.npy"]
    variables = {**os.environ, "DEVMEM_MODEL_CACHE": cache and str(tmp_path / cache)}
    printed = subprocess.check_output(command, cwd=tmp_path, text=True, env=variables)
    assert len(list(tmp_path.glob("cache/models-1/*/model.onnx"))) == bool(cache)
    assert "Completed" in printed

    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    with ort.InferenceSession(
        hf_hub_download(example.MODEL, "onnx/model.onnx"), options
    ) as session:
        expected = [example.embed(session, lines[at : at + 32]).to_numpy() for at in (0, 32, 64)]
    assert np.array_equal(np.load(tmp_path / "out.npy"), np.concatenate(expected))
