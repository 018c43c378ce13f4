"""`devmem inspect`: shows what a model takes, gives and holds, whether or not it loads."""

from __future__ import annotations

import argparse
import contextlib
import os
import sys
from typing import Any

from devmem import ort
from devmem.cli import console
from devmem.cli.run import contents, declarations, models, reports
from devmem.errors import LibraryError, OrtError

_WIDTH = 100


def execute(options: argparse.Namespace) -> int:
    with contextlib.redirect_stdout(sys.stderr):  # a Python operator may print
        declared, facts = _examine(options)
    groups = declared._asdict()
    metadata = groups.pop("metadata")._asdict()
    if metadata["version"] == declarations.UNSET_VERSION:
        metadata["version"] = None

    if options.json:
        described = {title: list(map(_as_json, nodes)) for title, nodes in groups.items()}
        reports.show_json({**described, "metadata": metadata, **facts})
        return 0
    lines: list[str] = []
    for title, nodes in groups.items():
        if nodes:
            lines += title.replace("_", " "), *models.listing(nodes)
    custom = sorted(metadata.pop("custom_metadata_map").items())
    rows = [(key.replace("_", " "), value) for key, value in metadata.items() if value]
    if rows or custom:
        lines += "metadata", *console.table((key, _brief(it)) for key, it in rows + custom)
    console.show(*lines, *_content_lines(facts), *_size_lines(facts["size"]))
    return 0


def _examine(options: argparse.Namespace) -> tuple[declarations.Declarations, dict[str, Any]]:
    """The library's view of the model's declarations if it loads, and all else from the file."""
    path, failure = options.model, None
    settings = models.settings(options.op_library)
    settings.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    try:
        with models.load(path, options.provider, settings) as session:
            declared = declarations.of_session(session)
    except (ort.EPFail, ort.InvalidProtobuf):  # a wrong --provider, or no model
        raise
    except (OrtError, LibraryError) as error:
        failure = error
    try:
        with contents.opened(path) as model:
            facts = contents.describe(model, path)
            if failure:
                declared = declarations.of_file(model)
    except contents.Unreadable as error:
        if failure:
            raise failure from None
        console.tell(f"devmem: opsets, operators and parameters are left out: {error}")
        facts = dict.fromkeys(("ir_version", "opsets", "operators", "parameters"))
        facts["size"] = contents.size(path, {}) if os.path.isfile(path) else None
    reason = console.explain(failure) if failure else None
    if reason:
        console.tell(*f"devmem: the model does not load: {reason}".split("\n"))
    return declared, {**facts, "load_error": reason}


def _content_lines(facts: dict[str, Any]) -> list[str]:
    if facts["opsets"] is None:
        return []
    lines = [f"opsets, with IR version {facts['ir_version']}"]
    lines += console.table((domain, str(it)) for domain, it in facts["opsets"].items())
    for title, headings, counts in (
        ("nodes", ("count", "operator"), facts["operators"]),
        ("parameters", ("count", "dtype"), facts["parameters"]["by_dtype"]),
    ):
        rows = [(count, [name]) for name, count in counts.items()]
        lines.append(f"{title}: {sum(counts.values()):,}")
        lines += reports.ranking(headings, rows, "{:,}".format, most=None)
    return lines


def _size_lines(size: dict[str, Any] | None) -> list[str]:
    if size is None:
        return []
    rows = [(it["bytes"], [it["name"] + " (missing)" * it["missing"]]) for it in size["files"]]
    lines = [f"size: {console.size(size['bytes'])}"]
    return lines + reports.ranking(("size", "file"), rows, console.size) if rows[1:] else lines


def _as_json(node: ort.NodeArg) -> dict[str, object]:
    dtype = models.type_name(node) if node.dtype else None
    return {"name": node.name, "type": node.type, "dtype": dtype, "shape": node.shape}


def _brief(value: object) -> str:
    """Cuts a value to one line, since some models carry a whole vocabulary as metadata."""
    text = " ".join(str(value).split())
    return text if len(text) <= _WIDTH else f"{text[: _WIDTH - 3]}..."
