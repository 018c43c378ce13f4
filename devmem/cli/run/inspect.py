"""`devmem inspect`: shows a model's inputs, outputs and metadata."""

from __future__ import annotations

import argparse
import json

from devmem import ort
from devmem.cli import console
from devmem.cli.run import models

_JSON_FORMAT = 1
_UNSET_VERSION = 2**63 - 1
_WIDTH = 100


def execute(options: argparse.Namespace) -> int:
    settings = ort.SessionOptions()
    settings.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    with models.load(options.model, options.provider, settings) as session:
        metadata = session.get_modelmeta()._asdict()
        groups = {
            "inputs": session.get_inputs(),
            "inputs_with_defaults": session.get_overridable_initializers(),
            "outputs": session.get_outputs(),
        }
    if metadata["version"] == _UNSET_VERSION:
        metadata["version"] = None

    if options.json:
        described = {title: list(map(_as_json, nodes)) for title, nodes in groups.items()}
        print(json.dumps({"format": _JSON_FORMAT, **described, "metadata": metadata}, indent=2))
        return 0
    for title, nodes in groups.items():
        if nodes:
            console.show(title.replace("_", " "), *models.listing(nodes))
    custom = sorted(metadata.pop("custom_metadata_map").items())
    rows = [(key.replace("_", " "), value) for key, value in metadata.items() if value]
    if rows or custom:
        console.show("metadata", *console.table((key, _brief(it)) for key, it in rows + custom))
    return 0


def _as_json(node: ort.NodeArg) -> dict[str, object]:
    dtype = models.type_name(node) if node.dtype else None
    return {"name": node.name, "type": node.type, "dtype": dtype, "shape": node.shape}


def _brief(value: object) -> str:
    """Cuts a value to one line, since some models carry a whole vocabulary as metadata."""
    text = " ".join(str(value).split())
    return text if len(text) <= _WIDTH else f"{text[: _WIDTH - 3]}..."
