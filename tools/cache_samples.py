"""Entries of the model cache for a release's record, and the keys that they have on this machine.

A key depends on the processor and on the library's file, so a recorded entry must be given this
machine's key. `key_in_format_1` states how releases compute it, and shares no code with devmem.
"""

from __future__ import annotations

import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

from devmem import ort

SAMPLES = ("from-a-file", "from-bytes-with-options")
FEED = {"x": [[1.0] * 32]}
RESULT = [[32.0 * column + 1 for column in range(32)]]

_FEATURES = ("vendor_id", "flags", "Features", "CPU implementer", "isa", "features", "cpu")


def load(sample: str, model: Path, cache: Path) -> ort.InferenceSession:
    if sample == "from-a-file":
        return ort.InferenceSession(model, providers=["CPUExecutionProvider"], cache=cache)
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.add_session_config_entry("stored.key", "value")
    options.add_free_dimension_override_by_name("N", 1)
    return ort.InferenceSession(model.read_bytes(), options, ["CPUExecutionProvider"], cache=cache)


def key_in_format_1(sample: str, model: Path) -> str:
    digest, has_options = _digest(model), sample != "from-a-file"
    first_processor = Path("/proc/cpuinfo").read_text().partition("\n\n")[0].splitlines()
    features = [it for it in first_processor if it.partition(":")[0].strip() in _FEATURES]
    parts: list[Any] = [
        *([digest, []] if has_options else [None, [digest]]),
        [_digest(Path(ort.get_library_path()))],
        (ort.get_version_string(), ort.get_build_info().encode(), features),
        [("CPUExecutionProvider", {})],
        [("add_free_dimension_override_by_name", "N", 1)] * has_options,
        [("graph_optimization_level", 1)] * has_options,
        [("stored.key", "value")] * has_options,
        [],  # the ORT_ and MLAS_ variables
    ]
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:40]


def _digest(file: Path) -> str:
    data, size = file.read_bytes(), 2**24
    pieces = (hashlib.sha256(data[at : at + size]).digest() for at in range(0, len(data), size))
    return hashlib.sha256(b"".join(pieces)).hexdigest()


def record(folder: Path) -> None:
    """Makes `folder`, with a model and a cache whose entries are named for their samples."""
    import tiny_models

    weights = ", ".join(str(column) for _ in range(32) for column in range(32))
    graph = f"""g (float[N, 32] x) => (float[N, 32] y)
        <float[32, 32] w = {{{weights}}}, float[1] b = {{1}}>
        {{ p = MatMul(x, w) y = Add(p, b) }}"""
    folder.mkdir()
    model, entries = folder / "model.onnx", folder / "models-1"
    model.write_bytes(tiny_models.build(graph))
    for sample in SAMPLES:
        load(sample, model, folder).close()
        # This fails unless the release agrees about the key.
        entry = (entries / key_in_format_1(sample, model)).rename(entries / sample) / "entry.json"
        entry.write_text(entry.read_text().replace(json.dumps(f"{folder.resolve()}/")[1:-1], ""))
    shutil.rmtree(entries / "digests")  # which name this machine's inodes
