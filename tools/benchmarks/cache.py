"""Real models with devmem's model cache, beside the official onnxruntime package. Linux only."""

from __future__ import annotations

import contextlib
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download

import real_models
from benchmarks import Case
from benchmarks.inference import session_of
from benchmarks.minilm import tokens
from devmem import ort
from preforked import WORKERS, mebibytes_of

_PEER = "`onnxruntime`"
_PROGRAM = """
import pickle, sys, time, zlib
import numpy, {} as ort
with open(sys.argv[2], "rb") as file:
    feed = pickle.load(file)
if ort.__name__ == "devmem.ort":
    from devmem.ort._native.api import get_api
    get_api()  # loads the library and makes its environment, as the official import does
started = time.perf_counter()
session = ort.InferenceSession(sys.argv[1])
seconds = time.perf_counter() - started
print(seconds * 1000, zlib.crc32(session.run(None, feed)[0]), flush=True)
sys.stdin.read()
"""


def cases() -> Iterator[Case]:
    minilm = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    yield from islice(_cases("MiniLM", minilm, tokens(1)), 3)  # only its loads
    token = {
        it: np.ones((1, 1), np.int64) for it in ("input_ids", "attention_mask", "position_ids")
    }
    past = [f"past_key_values.{layer}.{it}" for layer in range(30) for it in ("key", "value")]
    feed = token | {name: np.zeros((1, 3, 0, 64), np.float32) for name in past}
    yield from _cases("SmolLM2", str(real_models.SMOLLM2 / "model.onnx"), feed)


def _cases(name: str, model: str, feed: dict[str, Any]) -> Iterator[Case]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "feed").write_bytes(pickle.dumps(feed))
        cache = Path(folder, "cache")
        ours, peer = (_Program(it, model, folder) for it in ("devmem.ort", "onnxruntime"))

        def after_removing(path: Path) -> tuple[float, str]:
            shutil.rmtree(path, ignore_errors=True)
            return ours.session()

        # Nothing is loaded before its case runs, so `--only MiniLM` needs no other model.
        sessions = lru_cache(
            lambda: (session_of(ort, model, cache=cache), session_of(onnxruntime, model))
        )

        def run(side: int) -> Any:
            return sessions()[side].run(None, feed)

        def model_size() -> tuple[float, None]:
            return os.path.getsize(model) / 2**20, None

        def disk() -> tuple[float, None]:
            ours.session()
            return sum(it.stat().st_size for it in cache.rglob("*")) / 2**20, None

        cold, unstamped = (
            partial(after_removing, it) for it in (cache, cache / "models-1/digests")
        )
        for work, *sides in (
            (f"Loading {name} from the model cache", ours.session, peer.session),
            (f"Loading {name}, with every file to hash", unstamped, peer.session),
            (f"Loading {name} and filling the model cache", cold, peer.session),
            (f"Start to {name}'s first result", ours.first_result, peer.first_result),
        ):
            yield Case(work, _PEER, sides[0], sides[1], unit="ms", rounds=15)
        work = f"Memory of four {name} workers with the model cache"
        yield Case(work, _PEER, ours.memory, peer.memory, unit="MiB", rounds=3)
        yield Case(f"A run of cached {name}", "`run`", partial(run, 0), partial(run, 1), rounds=301)
        work = f"The size of {name}'s cache"
        yield Case(work, "The model's size", disk, model_size, unit="MiB", rounds=2)


class _Program:
    """A new process that runs the model once. Each method returns a cost, and a checksum."""

    def __init__(self, package: str, model: str, folder: str) -> None:
        self._command = [sys.executable, "-c", _PROGRAM.format(package), model, f"{folder}/feed"]
        self._variables = os.environ | {
            "DEVMEM_MODEL_CACHE": f"{folder}/cache",
            # Both sides get compiled bytecode, as they do once pip has installed them.
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": f"{folder}/bytecode",
        }

    def session(self) -> tuple[float, str]:
        with self._started() as (_, milliseconds, checksum):
            return milliseconds, checksum

    def first_result(self) -> tuple[float, str]:
        started = time.perf_counter()
        with self._started() as (_, _, checksum):
            return (time.perf_counter() - started) * 1000, checksum

    def memory(self) -> tuple[float, set[str]]:
        with contextlib.ExitStack() as stack:
            pids, _, checksums = zip(
                *(stack.enter_context(self._started()) for _ in range(WORKERS))
            )
            return sum(map(mebibytes_of, pids)), set(checksums)

    @contextlib.contextmanager
    def _started(self) -> Iterator[tuple[int, float, str]]:
        pipe = subprocess.PIPE
        with subprocess.Popen(
            self._command, stdin=pipe, stdout=pipe, text=True, env=self._variables
        ) as child:
            assert child.stdout is not None
            milliseconds, checksum = child.stdout.readline().split()
            yield child.pid, float(milliseconds), checksum
