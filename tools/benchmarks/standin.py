"""What the stand-in adds to `devmem.ort`, beside the official onnxruntime package."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import onnxruntime

import tiny_models
from benchmarks import Case
from benchmarks.inference import session_of
from devmem.ort._standin import quantizers
from devmem.ort._standin.stubs import package as stand_in


def cases() -> Iterator[Case]:
    yield _run("The stand-in: a tiny model", tiny_models.double(), np.ones((1, 4), np.float32))
    echo = tiny_models.build("echo (string[N] x) => (string[N] y) { y = Identity(x) }")
    words = np.array([np.nan, *["word"] * 999], object)
    yield _run("The stand-in: 1,000 strings, one of them NaN", echo, words)
    weights = np.random.default_rng(0).standard_normal((2048, 4096), np.float32)
    ours, peer = (
        partial(_quantize, it, weights) for it in (quantizers, onnxruntime.capi._pybind_state)
    )
    work = "The stand-in: 8 million weights to 4 bits"
    yield Case(work, "`quantize_matmul_4bits`", ours, peer, rounds=11)


def _run(work: str, model: bytes, x: Any) -> Case:
    ours, peer = (
        partial(session_of(it, model).run, None, {"x": x}) for it in (stand_in, onnxruntime)
    )
    return Case(work, "`run`", ours, peer, rounds=41)


def _quantize(module: Any, weights: Any) -> list[Any]:
    (rows, columns), size = weights.shape, 32
    codes = np.zeros(weights.size // 2, np.uint8)
    scales = np.zeros(weights.size // size, np.float32)
    zero_points = np.zeros(scales.size // 2, np.uint8)
    module.quantize_matmul_4bits(codes, weights, scales, zero_points, size, columns, rows, False)
    return [codes, scales, zero_points]
