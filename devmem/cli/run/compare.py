"""`devmem compare`: runs two models on the same inputs, and shows where their tensors part."""

from __future__ import annotations

import argparse
import contextlib
import sys
from typing import Any

from devmem import ort
from devmem.cli import console
from devmem.cli.run import contents, feeds, models, reports
from devmem.ort import debug


def execute(options: argparse.Namespace) -> int:
    with contextlib.redirect_stdout(sys.stderr):  # a Python operator may print
        report = _measure(options)
    if options.json:
        reports.show_json(report)
    else:
        console.show(*_lines(report))
    return 0


def _measure(options: argparse.Namespace) -> dict[str, Any]:
    settings = models.settings(options.op_library, options.threads)
    settings.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    with models.load(options.model, options.provider, settings) as session:
        outputs, providers = [it.name for it in session.get_outputs()], session.get_providers()
        feed = feeds.gather(session, options).values
    contents.check_readable(options.model)
    with contents.opened(options.other) as model:
        makers = {name: it.op_type for it in model.nodes() for name in it.outputs}
    paths = options.model, options.other
    found = debug.compare(*paths, feed, sess_options=settings, providers=providers)
    tensors = {  # in B, a tensor may be an input of a loop's body, which no node makes
        it.tensor: {**it._asdict(), "op_type_b": makers.get(it.tensor, it.op_type)} for it in found
    }
    return {
        "outputs": [tensors[it] for it in outputs if it in tensors],
        "outputs_not_compared": [it for it in outputs if it not in tensors],
        "tensors": [*tensors.values()],
    }


def _lines(report: dict[str, Any]) -> list[str]:
    outputs = sorted(report["outputs"], key=lambda it: -it["relative"])
    rows = [(_figure(it["relative"]), _figure(it["largest"]), it["tensor"]) for it in outputs]
    rows += (("-", "-", f"{it} (not compared)") for it in report["outputs_not_compared"])
    lines = ["outputs", *console.table([("relative", "largest", "output"), *rows])]

    tensors = report["tensors"]
    differing = [it for it in tensors if it["relative"]]
    if not differing:
        return [*lines, f"No difference, in {len(tensors):,} tensors compared."]
    first = differing[0]["tensor"]
    lines.append(f"{len(differing):,} of {len(tensors):,} tensors differ, starting at {first}")
    parting = [it for it in differing if it["added"] > 0]
    if parting:
        lines += "where the models part", *_ranking(parting, 12, "tensor")
    # Many nodes only magnify a difference. These are the ones that a quantizer replaced, and it
    # takes nodes' names to leave out.
    replaced = [it for it in parting if it["op_type"] != it["op_type_b"]]
    if replaced:
        lines += "of those, where B has another operator", *_ranking(replaced, 6, "node")
    return lines


def _ranking(tensors: list[dict[str, Any]], most: int, name: str) -> list[str]:
    rows = []
    for it in tensors:
        operator = " -> ".join(dict.fromkeys((it["op_type"], it["op_type_b"])))
        rows.append((it["added"], (_figure(it["relative"]), operator, it[name])))
    return reports.ranking(("added", "relative", "operator", name), rows, _figure, most)


def _figure(value: float) -> str:
    return f"{value:.3g}"
