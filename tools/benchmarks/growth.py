"""The cost of one operation at a large size, beside the same at a small one."""

from __future__ import annotations

import time
import timeit
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import tiny_models
from benchmarks import Case
from devmem import Buffer, MemoryType, mr, ort

_OPERATIONS = 1000


def cases() -> Iterator[Case]:
    host = mr.HostResource()
    for name, resource in (
        ("the heap", host),
        ("a tracked pool", mr.TrackingResource(mr.PoolResource(host))),
    ):
        many, few = (partial(_among_buffers, count, resource) for count in (100_000, 1_000))
        work = f"A Buffer from {name}, among 100,000"
        yield Case(work, "Among 1,000", many, few, unit="µs")
    one = _summing(1)
    for name, form in (("array", np.asarray), ("memoryview", memoryview)):
        many, few = (partial(_per_input, _summing(count), one, form) for count in (100, 10))
        yield Case(f"Each {name} fed to `run`, of 100", "Of 10", many, few, unit="µs")


def _among_buffers(count: int, resource: Any) -> tuple[float, bytes]:
    """Replaces buffers all through the live ones, after freeing a fifth. The collector stays on."""
    live = [Buffer.alloc(64, "uint8", resource) for _ in range(count + count // 4)][:count]
    started = time.perf_counter()
    for index in range(0, count, count // _OPERATIONS):
        live[index] = buffer = Buffer.alloc(64, "uint8", resource)
        buffer.copy_from_slice(8, b"data")
        result = buffer.view(8, 16).get_owned_slice()
    return (time.perf_counter() - started) * 1e6 / _OPERATIONS, result


def _summing(count: int) -> ort.InferenceSession:
    names = [f"x{index}" for index in range(count)]
    inputs = ", ".join(f"float[1, 4] {name}" for name in names)
    graph = f"g ({inputs}) => (float[1, 4] y) {{ y = Max({', '.join(names)}) }}"
    return ort.InferenceSession(tiny_models.build(graph))


def _per_input(
    session: ort.InferenceSession, baseline: ort.InferenceSession, form: Any
) -> tuple[float, Any]:
    """Less the cost of a run with one input."""
    costs = []
    for it in (baseline, session):
        feed = {node.name: form(np.ones((1, 4), np.float32)) for node in it.get_inputs()}
        # With Buffers as results, few inputs take the general frame as many do.
        run = partial(it.run, None, feed, output_memory=MemoryType.CPU)
        costs.append(min(timeit.repeat(run, number=5, repeat=5)) * 1e6 / 5)
    return (costs[1] - costs[0]) / (len(feed) - 1), run()[0].tolist()
