"""Lists, strings and maps, beside the official onnxruntime package."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

import tiny_models
from benchmarks import Case
from benchmarks.inference import sessions


def cases() -> Iterator[Case]:
    random = np.random.default_rng(0)
    yield on("A list of 5,000 lists", tiny_models.double(), random.random((5000, 4)).tolist())
    echo = tiny_models.build("echo (string[N] x) => (string[N] y) { y = Identity(x) }")
    for work, count, text in (
        ("One short string", 1, "word"),
        ("1,000 short strings", 1000, "word"),
        ("1,000 strings of 2,000 characters", 1000, "A page of text. " * 125),
    ):
        yield on(work, echo, np.array([f"{text}{it}" for it in range(count)], object))
    yield on("Maps for 5,000 rows", tiny_models.scores(), random.random((5000, 3), np.float32))


def on(work: str, model: Any, x: Any) -> Case:
    """A run of `model` with `x` as its one input."""
    (ours, peer), feed = sessions(model), {"x": x}
    return Case(
        work, "`run`", lambda: ours.run(None, feed), lambda: peer.run(None, feed), rounds=41
    )
