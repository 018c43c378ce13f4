"""Serves all-MiniLM-L6-v2 on an in-process Triton, with dynamic batching, from pip packages alone.

    pip install ".[triton,onnxruntime,examples]"
    python examples/serve_onnx.py

The model that Triton runs is in examples/triton_models/.
"""

from __future__ import annotations

import asyncio
import shutil
import tempfile
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from similar_sentences import MODEL, SENTENCES, tokenize

from devmem import triton


async def embed_all(model: triton.Model) -> list[triton.Tensor]:
    """One request for each sentence, all at once."""
    tokens = {name: buffer.as_numpy() for name, buffer in tokenize(SENTENCES).items()}
    requests = [{name: it[[row]] for name, it in tokens.items()} for row in range(len(SENTENCES))]
    responses = await asyncio.gather(*map(model.arun, requests))
    return [outputs["last_hidden_state"] for outputs in responses]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        repository = shutil.copytree(Path(__file__).with_name("triton_models"), f"{folder}/models")
        Path(repository, "onnx/1/model.onnx").symlink_to(hf_hub_download(MODEL, "onnx/model.onnx"))
        with triton.Server(model_repository=repository) as server:
            states = asyncio.run(embed_all(server.model("onnx")))
            statistics = {"inference_count": 0}
            while statistics["inference_count"] < len(states):  # counted after they are answered
                (statistics,) = server.model("onnx").statistics()["model_stats"]

    print(
        f"{statistics['inference_count']} requests ran in {statistics['execution_count']} batches"
    )
    for sentence, state in zip(SENTENCES, states):  # which outlive the server
        print(np.round(state.as_numpy()[0, 0, :3], 3), sentence)


if __name__ == "__main__":
    main()
