"""Lists, strings and maps, beside the official onnxruntime package."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

import tiny_models
from benchmarks import Case
from benchmarks.inference import sessions


def cases() -> Iterator[Case]:
    yield on("A small list", tiny_models.double(), [[1.0, 2.0, 3.0, 4.0]])
    random, images = np.random.default_rng(0), tiny_models.double("N, 3, 224, 224")
    yield on("A list of 64 images", images, list(random.random((64, 3, 224, 224), np.float32)))
    yield on("A list of 5,000 lists", tiny_models.double(), random.random((5000, 4)).tolist())
    echo = tiny_models.build("echo (string[N] x) => (string[N] y) { y = Identity(x) }")
    for count, what, text in (
        (1, "word", "word"),
        (1000, "words", "word"),
        (500_000, "words", "word"),
        (1000, "sentences", "Une phrase de quelques mots, écrite en français. " * 2),
        (1000, "paragraphs", "A paragraph of plain text. " * 6),
        (1000, "pages", "A page of text. " * 125),
    ):
        strings = np.array([f"{text}{it}" for it in range(count)], object)
        yield on(f"{count:,} {what}, in and out", echo, strings)
    for rows, what in ((1, "one row"), (5000, "5,000 rows")):
        yield on(f"Maps for {what}", tiny_models.scores(), random.random((rows, 3), np.float32))


def on(work: str, model: Any, x: Any) -> Case:
    """A run of `model` with `x` as its one input."""
    (ours, peer), feed = sessions(model), {"x": x}
    return Case(
        work, "`run`", lambda: ours.run(None, feed), lambda: peer.run(None, feed), rounds=41
    )
