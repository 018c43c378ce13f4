"""Tiny models on the CPU, beside the official onnxruntime package."""

from __future__ import annotations

import itertools
import time
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
import onnxruntime

import tiny_models
from benchmarks import Case
from devmem import MemoryType, ort

# Each of the 1,466 shapes that a matrix of at most 1 KiB can have.
_MATRICES = [(n, m) for n in range(1, 257) for m in range(1, 256 // n + 1)]
_WARM_UP = 66


def cases() -> Iterator[Case]:
    double, mix = tiny_models.double, tiny_models.mix
    yield runs("A tiny model, steady shapes", double(), [(1, 4)])
    yield runs("A tiny model, 50 arrays in turn", double(), [(1, 4)] * 50)
    yield runs("A tiny model, 32 shapes in turn", double(), [(n, 4) for n in range(1, 33)])
    yield _new_shapes("A tiny model, a new shape on every call", double("N, M"))
    yield runs("Three inputs, steady shapes", mix(), [(1, 4)])
    yield _new_shapes("Three inputs, a new shape on every call", mix("N, M"))
    yield _prepared("A prepared call", double("1, 4"))
    yield from _other_forms()


def sessions(model: Any, threads: int = 0) -> tuple[ort.InferenceSession, Any]:
    return session_of(ort, model, threads), session_of(onnxruntime, model, threads)


def session_of(package: Any, model: Any, threads: int | None = 0, **keywords: Any) -> Any:
    options = options_of(package, threads)
    return package.InferenceSession(model, options, ["CPUExecutionProvider"], **keywords)


def options_of(package: Any, threads: int | None = 0) -> Any:
    """Idle threads do not spin, or one side's would take the cores while the other is timed."""
    options = package.SessionOptions()
    options.log_severity_level = 3  # LightGBM's export declares one row, and warns about more
    if threads is not None:
        options.intra_op_num_threads = threads
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return options


def _feeds(session: Any, shapes: Iterable[tuple[int, ...]]) -> list[dict[str, Any]]:
    random, names = np.random.default_rng(0), [it.name for it in session.get_inputs()]
    return [{name: random.random(shape, np.float32) for name in names} for shape in shapes]


def runs(work: str, model: bytes, shapes: Iterable[tuple[int, ...]]) -> Case:
    ours, peer = sessions(model)
    feeds = _feeds(ours, shapes)
    our_feeds, peer_feeds = itertools.cycle(feeds), itertools.cycle(feeds)
    return Case(
        work,
        "`run`",
        lambda: ours.run(None, next(our_feeds)),
        lambda: peer.run(None, next(peer_feeds)),
    )


def _new_shapes(work: str, model: bytes) -> Case:
    """Each sample has a session of its own and gives it each shape once, so no cache can help."""
    feeds = _feeds(session_of(ort, model), _MATRICES)

    def sample(package: Any) -> tuple[float, Any]:
        session = session_of(package, model, threads=1)
        for feed in feeds[:_WARM_UP]:
            session.run(None, feed)
        timed, started = feeds[_WARM_UP:], time.perf_counter()
        for feed in timed:
            results = session.run(None, feed)
        return (time.perf_counter() - started) * 1e6 / len(timed), results

    ours, peer = partial(sample, ort), partial(sample, onnxruntime)
    return Case(work, "`run`", ours, peer, unit="µs", rounds=25)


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
        lambda: (our_results, peer_results),
    )


def _other_forms() -> Iterator[Case]:
    ours, peer = sessions(tiny_models.double())
    (feed,) = _feeds(ours, [(1, 4)])
    out = {"y": np.zeros((1, 4), np.float32)}
    for work, run in (
        ("With `out=`", lambda: ours.run(None, feed, out=out)),
        ("With `output_memory=`", lambda: ours.run(None, feed, output_memory=MemoryType.CPU)),
    ):
        yield Case(work, "`run`", run, lambda: peer.run(None, feed))
