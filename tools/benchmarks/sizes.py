"""A model that doubles inputs of growing size, beside the official onnxruntime package."""

from __future__ import annotations

from collections.abc import Iterator

import tiny_models
from benchmarks import Case
from benchmarks.inference import runs

SIZES = {"32 KiB": 15, "1 MiB": 20, "64 MiB": 26}
_ROW_BYTES = 16


def cases() -> Iterator[Case]:
    for label, power in SIZES.items():
        shapes = [(2**power // _ROW_BYTES, 4)] * 2
        yield runs(f"An input of {label}", tiny_models.double(), shapes)
