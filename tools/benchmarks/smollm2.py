"""SmolLM2-135M with int8 weights, beside the official onnxruntime package: one token."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Callable

import numpy as np

import real_models
from benchmarks import Case, loops
from benchmarks.inference import sessions

TOKENS = 128


def cases() -> Iterator[Case]:
    both = sessions(str(real_models.SMOLLM2 / "model.onnx"))
    presents = [it.name for it in both[0].get_outputs()[1:]]
    carry = {name: name.replace("present", "past_key_values") for name in presents}
    initial = {name: np.zeros((1, 3, 0, 64), np.float32) for name in carry.values()}
    for way, peer_name, ours, peer in loops.ways(both, carry, initial):
        yield Case(
            f"A SmolLM2 token: {way}", peer_name, _logits(ours).__next__, _logits(peer).__next__
        )


def _logits(start: Callable[[], Any]) -> Iterator[list[Any]]:
    """Feeds the same tokens one by one, again and again."""
    feeds = [
        {
            "input_ids": np.array([[token]], np.int64),
            "attention_mask": np.ones((1, position + 1), np.int64),
            "position_ids": np.array([[position]], np.int64),
        }
        for position, token in enumerate(np.random.default_rng(0).integers(100, 20000, TOKENS))
    ]
    while True:
        yield from map(start().step, feeds)
