"""`devmem run`: runs a model on inputs from files, and summarizes or saves its outputs."""

from __future__ import annotations

import argparse
import time
from collections.abc import Sequence
from typing import Callable

import numpy as np

from devmem import ort
from devmem.cli import console
from devmem.cli.run import models, outputs, random_inputs
from devmem.cli.run.inputs import Inputs

_PERCENTILES = {"min": 0, "p50": 50, "p90": 90, "p99": 99, "max": 100}


def execute(options: argparse.Namespace) -> int:
    settings = ort.SessionOptions()
    if options.threads:
        settings.intra_op_num_threads = options.threads
    if not options.random and (options.dim or options.range or options.seed is not None):
        raise console.CommandError("--dim, --range and --seed are for --random")
    with models.load(options.model, options.provider, settings) as session:
        inputs = Inputs(session, options.inputs, options.max_input_size)
        if options.random:
            dimensions, spans = options.dim or [], options.range or []
            random_inputs.add(inputs, dimensions, spans, options.seed or 0)
        inputs.check_complete()
        if options.output:
            outputs.check_destination(options.output, [options.model, *inputs.paths])
        names = list(dict.fromkeys(options.fetch or (it.name for it in session.get_outputs())))
        results = dict(zip(names, session.run(names, inputs.values)))
        times = _time(lambda: session.run(names, inputs.values), options.repeat or 0)

    arrays = {name: dict(outputs.flatten(name, value)) for name, value in results.items()}
    describe = outputs.heading if options.output else outputs.summary
    lines = []
    for name, parts in arrays.items():
        for key, array in parts.items():
            lines += describe(key, array)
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
    """The line that reports run times, if any. Percentiles are by nearest rank."""
    if not nanoseconds:
        return []
    ranked = np.percentile(nanoseconds, list(_PERCENTILES.values()), method="inverted_cdf")
    figures = {**dict(zip(_PERCENTILES, ranked)), "mean": np.mean(nanoseconds)}
    cells = [f"{label} {value / 1e6:.4g}" for label, value in figures.items()]
    return [f"Latency in ms, over {len(nanoseconds)} runs: {', '.join(cells)}"]
