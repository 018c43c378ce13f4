"""Serves all-MiniLM-L6-v2 on an in-process Triton, which batches requests that come together.

    pip install ".[examples]" && devmem install onnxruntime && devmem install triton
    python examples/serve_onnx.py ["A sentence." "Another one." ...]

The first run downloads the model (90 MB) from Hugging Face.
"""

from __future__ import annotations

import asyncio
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from similar_sentences import MODEL, SENTENCES, tokenize

from devmem import triton


def tokenize_tightly(text: Sequence[str]) -> dict[str, Any]:
    """The model's inputs for a batch of `text`, padded only as far as its longest row."""
    inputs = {name: it.as_numpy() for name, it in tokenize(text).items()}
    longest = inputs["attention_mask"].sum(axis=1).max()
    return {name: it[:, :longest] for name, it in inputs.items()}


async def main() -> None:
    sentences = sys.argv[1:] or SENTENCES
    requests = [tokenize_tightly([it]) for it in sentences]
    path = hf_hub_download(MODEL, "onnx/model.onnx")
    with triton.Server() as server:
        # A request waits up to 50 ms for others. Those of one length then run as one batch.
        model = server.add_model("minilm", path, max_batch_size=16, batch_delay=0.05)
        responses = await asyncio.gather(*map(model.arun, requests))
        (counts,) = model.statistics()["model_stats"]

    print(f"{counts['inference_count']} requests ran in {counts['execution_count']} batches")
    for sentence, outputs in zip(sentences, responses):  # which outlive the server
        (tokens,) = outputs["last_hidden_state"].as_numpy()
        embedding = tokens.mean(axis=0)
        embedding /= np.linalg.norm(embedding)
        start = " ".join(f"{it:+.4f}" for it in embedding[:3])
        print(f"{len(tokens):3} tokens  [{start} ...]  {sentence}")


if __name__ == "__main__":
    asyncio.run(main())
