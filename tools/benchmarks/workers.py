"""MiniLM under `gunicorn --preload`, beside the official onnxruntime package. Linux only."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Iterator
from functools import partial

from huggingface_hub import hf_hub_download

import preforked
from benchmarks import Case


def cases() -> Iterator[Case]:
    model = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    gunicorn = [sys.executable, "-m", "gunicorn"]
    on_devmem = [sys.executable, "-m", "devmem", "exec", "--", *gunicorn]
    ours, peer = (partial(_memory, it, model) for it in (on_devmem, gunicorn))
    work = "Memory of four forked workers"
    yield Case(work, "`onnxruntime`", ours, peer, unit="MiB", rounds=3)
    with tempfile.TemporaryDirectory() as folder:
        ours = partial(_memory, on_devmem, model, DEVMEM_MODEL_CACHE=folder)
        yield Case(
            f"{work} with the model cache", "`onnxruntime`", ours, peer, unit="MiB", rounds=3
        )


def _memory(command: list[str], model: str, **variables: str) -> tuple[float, list[str]]:
    digests, _, mebibytes = preforked.serve(command, os.environ | variables, model, threads=0)
    return mebibytes, sorted(digests)
