"""A decoder with no arithmetic, beside the official onnxruntime package: the cost of one step."""

from __future__ import annotations

import time
from collections.abc import Iterator
from functools import partial
from typing import Any, Callable

import numpy as np

import tiny_models
from benchmarks import Case, loops
from benchmarks.inference import sessions

TENSORS, STEPS = 60, 100


def cases() -> Iterator[Case]:
    carry = {f"present_{it}": f"past_{it}" for it in range(TENSORS)}
    random = np.random.default_rng(0)
    initial = {name: random.random((1, 3, 1, 64), np.float32) for name in carry.values()}
    feeds = [{"x": random.random((1, 3, 1, 64), np.float32)} for _ in range(STEPS)]
    for way, peer_name, *starts in loops.ways(
        sessions(tiny_models.decoder(TENSORS)), carry, initial
    ):
        ours, peer = (partial(_generate, start, feeds) for start in starts)
        yield Case(f"{TENSORS} growing tensors: {way}", peer_name, ours, peer, unit="µs", rounds=25)


def _generate(start: Callable[[], Any], feeds: list[loops.Tensors]) -> tuple[float, loops.Tensors]:
    """The mean over a whole generation, so that setting up and any slow step both count."""
    started = time.perf_counter()
    loop = start()
    for feed in feeds:
        loop.step(feed)
    return (time.perf_counter() - started) * 1e6 / len(feeds), loop.state()
