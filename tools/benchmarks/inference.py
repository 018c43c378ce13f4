"""Tiny models on the CPU, beside the official onnxruntime package."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from typing import Any, Callable

import numpy as np
import onnxruntime

import tiny_models
from benchmarks import Case
from devmem import Buffer, MemoryType, ort

SIZES = {"4 KiB": 12, "32 KiB": 15, "128 KiB": 17, "1 MiB": 20, "8 MiB": 23, "64 MiB": 26}
_ROW_BYTES = 16


def cases() -> Iterator[Case]:
    for name, model in (("1 in, 1 out", tiny_models.double), ("3 in, 2 out", tiny_models.mix)):
        yield _run(f"{name}: static shapes", model("1, 4"), [(1, 4)], 0.6)
        yield _run(f"{name}: Buffers in", model("1, 4"), [(1, 4)], convert=Buffer.from_array)
        yield _run(f"{name}: dynamic shapes, steady", model(), [(1, 4)], 0.95)
        yield _run(f"{name}: 32 shapes in turn", model(), [(n, 4) for n in range(1, 33)], 1.2)
        # Of these 1,466, the cache of shapes can hold 64.
        new = [(n, m) for n in range(1, 257) for m in range(1, 256 // n + 1)]
        yield _run(f"{name}: new shapes", model("N, M"), new, 2.0)
        yield _prepared(f"{name}: prepared call", model("1, 4"))
    for label, power in SIZES.items():
        shapes = [(2**power // _ROW_BYTES, 4)] * 2
        yield _run(f"An input of {label}", tiny_models.double(), shapes, 1.1)
    yield from _other_forms()


def sessions(model: Any, threads: int = 0) -> tuple[ort.InferenceSession, Any]:
    """Idle threads do not spin, or one side's would take the cores while the other is timed."""
    pair = []
    for package in (ort, onnxruntime):
        options = package.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.force_spinning_stop", "1")
        pair.append(package.InferenceSession(model, options, ["CPUExecutionProvider"]))
    return pair[0], pair[1]


def _feeds(session: Any, shapes: Iterable[tuple[int, ...]]) -> list[dict[str, Any]]:
    random, names = np.random.default_rng(0), [it.name for it in session.get_inputs()]
    return [{name: random.random(shape, np.float32) for name in names} for shape in shapes]


def _run(
    work: str,
    model: bytes,
    shapes: Iterable[tuple[int, ...]],
    target: float | None = None,
    convert: Callable[[Any], Any] = np.asarray,
) -> Case:
    ours, peer = sessions(model)
    feeds = _feeds(ours, shapes)
    our_feeds = itertools.cycle([{k: convert(v) for k, v in it.items()} for it in feeds])
    peer_feeds = itertools.cycle(feeds)
    return Case(
        work,
        "`run`",
        lambda: ours.run(None, next(our_feeds)),
        lambda: peer.run(None, next(peer_feeds)),
        target,
    )


def _prepared(work: str, model: bytes) -> Case:
    ours, peer = sessions(model)
    (feed,), names = _feeds(ours, [(1, 4)]), [it.name for it in ours.get_outputs()]
    our_results, peer_results = ([np.zeros((1, 4), np.float32) for _ in names] for _ in range(2))
    call = ours.prepare(feed, dict(zip(names, our_results)))
    binding = peer.io_binding()
    for name, array in feed.items():
        binding.bind_cpu_input(name, array)
    for name, array in zip(names, peer_results):
        binding.bind_ortvalue_output(name, onnxruntime.OrtValue.ortvalue_from_numpy(array))
    return Case(
        work,
        "`run_with_iobinding`",
        lambda: call(),
        lambda: peer.run_with_iobinding(binding),
        0.65,
        lambda: (our_results, peer_results),
    )


def _other_forms() -> Iterator[Case]:
    ours, peer = sessions(tiny_models.double())
    (feed,), listed = _feeds(ours, [(1, 4)]), {"x": [[1.0, 2.0, 3.0, 4.0]]}
    out = {"y": np.zeros((1, 4), np.float32)}
    yield Case("A list in", "`run`", lambda: ours.run(None, listed), lambda: peer.run(None, listed))
    for work, run in (
        ("With `out=`", lambda: ours.run(None, feed, out=out)),
        ("With `output_memory=`", lambda: ours.run(None, feed, output_memory=MemoryType.CPU)),
    ):
        yield Case(work, "`run`", run, lambda: peer.run(None, feed))
