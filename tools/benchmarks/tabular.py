"""Real exports of classical models, beside the official onnxruntime package."""

from __future__ import annotations

from collections.abc import Iterator

import classifiers
from benchmarks import Case
from benchmarks.values import on
from real_models import CLASSIFIERS


def cases() -> Iterator[Case]:
    for name, file, make in (
        ("LightGBM", "lightgbm.onnx", classifiers.table),
        ("A scikit-learn text pipeline", "text.onnx", classifiers.sentences),
    ):
        for rows, what in ((1, "one row"), (5000, "5,000 rows")):
            yield on(f"{name}, {what}", str(CLASSIFIERS / file), make(rows, seed=1)[0])
