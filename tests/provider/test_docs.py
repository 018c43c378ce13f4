"""The manual's examples of sessions on a GPU. The double runs no kernels, so the model copies."""

import re

import numpy as np
import pytest

import tiny_models
from devmem import Buffer, MemoryType, cuda, ort
from tests.support import ROOT

COPY = "g (float[N, 4] x) => (float[N, 4] y) { y = Identity(x) }"
ROWS = np.arange(8, dtype=np.float32).reshape(2, 4)


@pytest.fixture
def run_example(gpu, tmp_path, monkeypatch):
    """Runs the page's one `py` block that has `marker`, given `names`. Returns its variables."""
    (tmp_path / "model.onnx").write_bytes(tiny_models.build(COPY))
    monkeypatch.chdir(tmp_path)

    def run(page, marker, **names):
        blocks = re.findall(r"```py\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S)
        (code,) = (it for it in blocks if marker in it)
        exec(code, names)
        return names

    return run


def test_the_guides_session_leaves_its_result_on_the_gpu(run_example):
    names = run_example("cuda.md", "InferenceSession")
    assert names["session"].get_providers()[0] == "CUDAExecutionProvider"
    assert names["result"].tolist() == [[1] * 4] * 2


def test_the_example_of_providers_chooses_the_second_gpu(run_example):
    session = run_example("onnxruntime-devices.md", "device_id", ort=ort)["session"]
    assert session.get_provider_options()["CUDAExecutionProvider"]["device_id"] == "1"


def test_the_example_of_a_queued_run_reads_its_result(run_example):
    x, y = (Buffer.from_array(it, MemoryType.GPU) for it in (ROWS, 0 * ROWS))
    names = run_example("onnxruntime-devices.md", "no_wait", ort=ort, cuda=cuda, x=x, y=y)
    assert names["result"].tolist() == ROWS.tolist()


def test_the_example_of_graph_capture_replays_with_the_last_batch(run_example):
    batches = [it * ROWS for it in range(4)]
    names = run_example("onnxruntime-devices.md", "enable_cuda_graph", ort=ort, batches=batches)
    assert names["y"].tolist() == batches[-1].tolist()
