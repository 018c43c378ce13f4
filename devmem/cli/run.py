"""`devmem run`"""

from __future__ import annotations

import argparse
import time
from collections.abc import Sequence
from typing import Callable

import numpy as np

from devmem import ort
from devmem.cli import console, models, outputs
from devmem.cli.inputs import Inputs

_PERCENTILES = {"min": 0, "p50": 50, "p90": 90, "p99": 99, "max": 100}


def execute(options: argparse.Namespace) -> int:
    settings = ort.SessionOptions()
    settings.intra_op_num_threads = options.threads or 0
    with models.load(options.model, options.provider, settings) as session:
        inputs = Inputs(session, options.inputs, options.max_input_size)
        if options.output:
            outputs.check_destination(options.output, [options.model, *inputs.paths])
        names = list(dict.fromkeys(options.fetch or (it.name for it in session.get_outputs())))
        results = dict(zip(names, session.run(names, inputs.values)))
        times = _time(lambda: session.run(names, inputs.values), options.repeat or 0)

    arrays = {name: dict(outputs.flatten(name, value)) for name, value in results.items()}
    lines = []
    for name, parts in arrays.items():
        for key, array in parts.items():
            lines += (
                [outputs.heading(key, array)] if options.output else outputs.summary(key, array)
            )
        lines += [] if parts else [f"{name}: {'empty' if results[name] == [] else 'no value'}"]
    if options.output:
        outputs.save(options.output, [it for parts in arrays.values() for it in parts.items()])
        lines.append(f"Saved in {options.output}")
    console.show(*lines, *latency(times))
    return 0


def _time(call: Callable[[], object], count: int) -> list[int]:
    times = []
    for _ in range(count):
        start = time.perf_counter_ns()
        call()
        times.append(time.perf_counter_ns() - start)
    return times


def latency(nanoseconds: Sequence[int]) -> list[str]:
    """Each percentile is the time of a real run, by nearest rank."""
    if not nanoseconds:
        return []
    ranked = np.percentile(nanoseconds, list(_PERCENTILES.values()), method="inverted_cdf")
    figures = {**dict(zip(_PERCENTILES, ranked)), "mean": np.mean(nanoseconds)}
    cells = [f"{label} {value / 1e6:.4g}" for label, value in figures.items()]
    return [f"Latency in ms, over {len(nanoseconds)} runs: {', '.join(cells)}"]
