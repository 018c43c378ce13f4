"""`devmem run --find-nan`: the first node that gives a NaN or an infinity."""

from __future__ import annotations

import contextlib
from typing import Any

from devmem import ort
from devmem.cli import console
from devmem.cli.run import models
from devmem.errors import OrtError
from devmem.ort import debug

_FLOAT16 = (
    "float16 overflows above 65504. The CPU computes many float16 nodes in float32, so its",
    "outputs may be finite where a GPU's are not. If this is an overflow, keep it in float32.",
)


def find(session: ort.InferenceSession, feed: dict[str, Any]) -> dict[str, Any]:
    """The first bad tensor, and the first that has a NaN, as --json has them."""
    first = first_nan = debug.find_nonfinite(session, feed)
    if first and first.spreads and not first.nans:
        with contextlib.suppress(OrtError):  # the run fails before it comes to a NaN
            first_nan = debug.find_nonfinite(session, feed, nan_only=True)
    found = {"first": first, "first_nan": first_nan if first_nan and first_nan.nans else None}
    return {key: it and {**it._asdict(), "dtype": str(it.dtype)} for key, it in found.items()}


def is_fault(report: dict[str, Any]) -> bool:
    """False for an infinity that comes to nothing, unless a GPU's float16 might make more of it."""
    first = report["first"]
    return bool(report["outputs"] or (first and (first["spreads"] or first["dtype"] == "float16")))


def lines(report: dict[str, Any]) -> list[str]:
    """`report` is what `find` gave, with the names of the usual run's bad `outputs`."""
    first, first_nan = report["first"], report["first_nan"]
    if not first and report["outputs"]:
        return [
            "No node gives a NaN or an infinity when the model is not optimised.",
            f"But these outputs of the optimised run are not finite: {_names(report['outputs'])}",
        ]
    if not first:
        return ["No NaN or infinity was found."]
    if first["nans"]:
        return ["first NaN", *_described(first)]
    later = ["first NaN", *_described(first_nan)] if first_nan else []
    return ["first infinity", *_described(first), *later]


def _described(found: dict[str, Any]) -> list[str]:
    rows = [
        ("node", f"{found['node']} ({found['op_type']})"),
        ("tensor", f"{found['tensor']}: {found['dtype']} {models.shape_text(found['shape'])}"),
        ("values", f"{found['nans']:,} NaN, {found['infinities']:,} infinite"),
        ("bad inputs", _names(found["bad_inputs"]) or "none, so this node is the cause"),
    ]
    if found["iteration"]:
        rows.append(("loop iteration", f"{found['iteration']}, counting from 0"))
    if not found["spreads"]:
        rows.append(("effect", "no NaN and no infinite output comes of it"))
    may_overflow = found["dtype"] == "float16" and found["infinities"]
    return [*console.table(rows), *(f"  {it}" for it in _FLOAT16 if may_overflow)]


def _names(names: list[str]) -> str:
    return ", ".join(map(repr, names))
