"""Silero VAD on one thread, beside the official onnxruntime package: a frame of 32 ms."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

import real_models
from benchmarks import Case, loops
from benchmarks.inference import sessions


def cases() -> Iterator[Case]:
    ours, peer = sessions(str(real_models.SILERO_VAD), threads=1)
    carry, initial = {"stateN": "state"}, {"state": np.zeros((2, 1, 128), np.float32)}
    rate = {"sr": np.array(16000, np.int64)}
    noise = np.random.default_rng(0).normal(0, 0.1, (100, 1, 576)).astype(np.float32)
    frames = [{"input": frame} for frame in noise]
    with_rate = [{**frame, **rate} for frame in frames]

    def case(way: str, loop: Any, feeds: list[loops.Tensors]) -> Case:
        official = loops.ByRun(peer, carry, initial)
        return Case(
            f"A Silero VAD frame: {way}",
            "`run`",
            map(loop.step, itertools.cycle(feeds)).__next__,
            map(official.step, itertools.cycle(with_rate)).__next__,
            lambda: (loop.state(), official.state()),
        )

    yield case("`run`", loops.ByRun(ours, carry, initial), with_rate)
    yield case("`run(timeout=)`", loops.ByRunWithTimeout(ours, carry, initial), with_rate)
    yield case("stepper", ours.stepper(carry=carry, initial=initial, constants=rate), frames)
