"""`devmem run`: runs a model on inputs from files, and summarizes or saves its outputs."""

from __future__ import annotations

import argparse
import contextlib
import sys
import time
from collections.abc import Sequence
from typing import Any, Callable

import numpy as np

from devmem import ort
from devmem.cli import console
from devmem.cli.run import contents, feeds, limits, models, nonfinite, outputs, profile, reports
from devmem.errors import OrtError
from devmem.ort._debug.blame import is_finite
from devmem.ort._onnx import wire
from devmem.ort._onnx.model import by_name

_PERCENTILES = {"min": 0, "p50": 50, "p90": 90, "p99": 99, "max": 100}
_PROFILED_RUNS = 5


def execute(options: argparse.Namespace) -> int:
    if options.profile and (options.repeat or 0) > limits.PROFILED_REPEATS:
        most = limits.PROFILED_REPEATS
        raise console.CommandError(f"with --profile, --repeat is at most {most:,}")
    with contextlib.redirect_stdout(sys.stderr):  # a Python operator may print
        settings = models.settings(options.op_library, options.threads)
        inner = _inner_tensors(options.model, options.fetch)
        with models.load(options.model, options.provider, settings, expose=inner) as session:
            results, report = _measure(session, options)

    arrays = {name: dict(outputs.flatten(name, value)) for name, value in results.items()}
    flat = [it for parts in arrays.values() for it in parts.items()]
    report["saved"] = None if report["error"] else options.output
    if report["saved"]:
        outputs.save(options.output, flat)
    if found := report["nonfinite"]:
        found["outputs"] = [name for name, array in flat if not is_finite(array)]
    if options.json:
        summaries = []
        for name, parts in arrays.items():
            summaries += [outputs.as_json(*it) for it in parts.items() or [(name, None)]]
        reports.show_json({"outputs": summaries, **report})
    else:
        describe = outputs.heading if options.output else outputs.summary
        lines = []
        for name, parts in arrays.items():
            for key, array in parts.items():
                lines += describe(key, array)
            lines += [] if parts else [f"{name}: {'empty' if results[name] == [] else 'no value'}"]
        console.show(*lines, *_lines(report))
    if report["error"]:
        raise console.CommandError(f"the run then fails: {report['error']}")
    return int(bool(found and nonfinite.is_fault(found)))


def _inner_tensors(path: str, fetched: list[str] | None) -> list[str] | None:
    """The names that are not outputs. An .ort file or a pipe can only give its outputs."""
    if fetched:
        with contextlib.suppress(contents.Unreadable), contents.opened(path) as model:
            declared = by_name(model.graph, wire.GRAPH_OUTPUT)
            return [it for it in fetched if it not in declared] or None
    return None


def _measure(
    session: ort.InferenceSession, options: argparse.Namespace
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Makes every run that `options` ask for. Returns the outputs, and the rest of the report."""
    inputs = feeds.gather(session, options)
    if options.output:
        outputs.check_destination(options.output, [options.model, *inputs.paths])
    names = list(dict.fromkeys(options.fetch or (it.name for it in session.get_outputs())))
    feed = inputs.values
    report: dict[str, Any] = dict.fromkeys(("latency", "profile", "nonfinite", "error"))
    if options.find_nan:
        contents.check_readable(options.model)
        report["nonfinite"] = nonfinite.find(session, feed)
    try:
        results = dict(zip(names, session.run(names, feed)))
    except OrtError as error:
        if not (options.find_nan and report["nonfinite"]["first"]):
            raise
        return {}, {**report, "error": console.explain(error)}
    if options.repeat:
        report["latency"] = latency(_time(lambda: session.run(names, feed), options.repeat))
    if options.profile:
        report["profile"] = profile.measure(session, feed, options.repeat or _PROFILED_RUNS)
    return results, report


def _lines(report: dict[str, Any]) -> list[str]:
    lines = [f"Saved in {report['saved']}"] if report["saved"] else []
    if times := report["latency"]:
        cells = [f"{label} {value * 1e3:.4g}" for label, value in times["seconds"].items()]
        lines.append(f"Latency in ms, over {times['runs']} runs: {', '.join(cells)}")
    if report["profile"]:
        lines += profile.lines(report["profile"])
    if report["nonfinite"]:
        lines += nonfinite.lines(report["nonfinite"])
    return lines


def _time(call: Callable[[], object], count: int) -> list[int]:
    times = []
    for _ in range(count):
        start = time.perf_counter_ns()
        call()
        times.append(time.perf_counter_ns() - start)
    return times


def latency(nanoseconds: Sequence[int]) -> dict[str, Any]:
    """The report of run times, as --json has it. Percentiles are by nearest rank."""
    ranked = np.percentile(nanoseconds, list(_PERCENTILES.values()), method="inverted_cdf")
    figures = {**dict(zip(_PERCENTILES, ranked)), "mean": np.mean(nanoseconds)}
    seconds = {label: float(it) / 1e9 for label, it in figures.items()}
    return {"runs": len(nanoseconds), "seconds": seconds}
