"""`devmem run --profile`: where a run's time goes, by operator and by node."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from devmem import ort
from devmem.cli.run import reports
from devmem.ort import debug


def measure(session: ort.InferenceSession, feed: dict[str, Any], runs: int) -> dict[str, Any]:
    """The report, as --json has it."""
    timings = debug.profile(session, feed, runs=runs)
    groups = defaultdict[str, list[float]](list)
    for it in timings:
        groups[it.op_type].append(it.seconds)
    operators = sorted(groups.items(), key=lambda it: -sum(it[1]))
    return {
        "runs": runs,
        "seconds": sum(it.seconds for it in timings),
        "operators": [{"op_type": k, "nodes": len(it), "seconds": sum(it)} for k, it in operators],
        "nodes": [it._asdict() for it in timings],
    }


def lines(report: dict[str, Any]) -> list[str]:
    operators = [(it["seconds"], (str(it["nodes"]), it["op_type"])) for it in report["operators"]]
    columns = {"op_type": "operator", "node": "node"}
    if len({it["provider"] for it in report["nodes"]}) > 1:
        columns = {"provider": "provider", **columns}
    nodes = [
        (it["seconds"], [it[key].removesuffix("ExecutionProvider") for key in columns])
        for it in report["nodes"]
    ]
    return [
        f"time by operator: {_ms(report['seconds'])} ms in all, medians of {report['runs']} runs",
        *reports.ranking(("ms", "nodes", "operator"), operators, _ms),
        "time by node",
        *reports.ranking(("ms", *columns.values()), nodes, _ms),
    ]


def _ms(seconds: float) -> str:
    return f"{seconds * 1e3:.3f}"
