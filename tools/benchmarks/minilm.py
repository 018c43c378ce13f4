"""all-MiniLM-L6-v2 on sentences of 32 tokens, beside the official onnxruntime package."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download

from benchmarks import Case
from benchmarks.inference import sessions


def cases() -> Iterator[Case]:
    path = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    ours, peer = sessions(path)
    for batch in (1, 32):
        runs = (partial(it.run, None, tokens(batch)) for it in (ours, peer))
        yield Case(f"MiniLM, batch {batch}", "`run`", next(runs), next(runs))

    with ThreadPoolExecutor(2) as threads:

        def together(session: Any) -> list[Any]:
            return list(threads.map(session.run, [None] * 8, feeds))

        feeds, (ours, peer) = [tokens(1)] * 8, sessions(path, threads=1)
        both = partial(together, ours), partial(together, peer)
        yield Case("MiniLM, 8 runs on two threads", "`run`", *both)


def tokens(batch: int, length: int = 32) -> dict[str, Any]:
    ids = np.random.default_rng(0).integers(1000, 20000, (batch, length))
    return {"input_ids": ids, "attention_mask": ids // ids, "token_type_ids": ids * 0}
