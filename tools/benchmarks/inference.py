"""ONNX Runtime on the CPU, beside the official package."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, Callable

import numpy as np
import onnxruntime

import tiny_models
from benchmarks import Case
from devmem import Buffer, MemoryType, ort


def versions() -> str:
    return f"libonnxruntime {ort.get_version_string()}, onnxruntime {onnxruntime.__version__}"


def cases() -> Iterator[Case]:
    for name, model in (("1 in, 1 out", tiny_models.double), ("3 in, 2 out", tiny_models.mix)):
        yield _run(f"`run`, {name}, static shapes", model("1, 4"))
        yield _run(f"`run`, {name}, dynamic shapes", model("N, 4"))
        yield _run(f"`run`, {name}, Buffers in", model("1, 4"), Buffer.from_array)
        yield _prepared(f"Prepared call, {name}", model("1, 4"))
    yield _varying("`run`, cycling through 32 shapes", range(1, 33))
    yield _varying("`run`, cycling through 1,000 shapes", range(1, 1001))
    for label, rows in (("128 KiB", 2**13), ("4 MiB", 2**18)):
        yield _varying(f"`run`, an input of {label}", [rows])
    yield _run("`run`, a list in", tiny_models.double(), np.ndarray.tolist, for_peer=True)
    yield _run("`run` with `output_memory=`", tiny_models.double(), output_memory=MemoryType.CPU)


def _sessions(model: bytes) -> tuple[ort.InferenceSession, Any, dict[str, Any]]:
    ours = ort.InferenceSession(model)
    peer = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    random = np.random.default_rng(0)
    return ours, peer, {it.name: random.random((1, 4), np.float32) for it in ours.get_inputs()}


def _run(
    work: str,
    model: bytes,
    convert: Callable[[Any], Any] = np.asarray,
    for_peer: bool = False,
    **options: Any,
) -> Case:
    ours, peer, feed = _sessions(model)
    our_feed = {name: convert(array) for name, array in feed.items()}
    their_run = partial(peer.run, None, our_feed if for_peer else feed)
    return Case(work, "`run`", partial(ours.run, None, our_feed, **options), their_run)


def _varying(work: str, lengths: Iterable[int]) -> Case:
    ours, peer, _ = _sessions(tiny_models.double())
    feeds = [{"x": np.full((length, 4), length, np.float32)} for length in lengths]
    our_feeds, peer_feeds = itertools.cycle(feeds), itertools.cycle(feeds)
    return Case(
        work,
        "`run`",
        lambda: ours.run(None, next(our_feeds)),
        lambda: peer.run(None, next(peer_feeds)),
    )


def _prepared(work: str, model: bytes) -> Case:
    ours, peer, feed = _sessions(model)
    names = [it.name for it in ours.get_outputs()]
    our_results, peer_results = ([np.zeros((1, 4), np.float32) for _ in names] for _ in range(2))
    call = ours.prepare(feed, dict(zip(names, our_results)))
    binding = peer.io_binding()
    for name, array in feed.items():
        binding.bind_cpu_input(name, array)
    for name, array in zip(names, peer_results):
        binding.bind_ortvalue_output(name, onnxruntime.OrtValue.ortvalue_from_numpy(array))
    run = partial(peer.run_with_iobinding, binding)
    return Case(work, "`run_with_iobinding`", call, run, lambda: (our_results, peer_results))
