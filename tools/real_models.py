"""Where `tools/dev` puts the real models that the tests and benchmarks run."""

from __future__ import annotations

import os
from pathlib import Path

_CACHE = Path(
    os.environ.get("DEVMEM_TEST_CACHE", Path(__file__).resolve().parent.parent / ".cache")
)

SILERO_VAD = _CACHE / "silero" / "silero_vad" / "data" / "silero_vad.onnx"
CLASSIFIERS = _CACHE / "classifiers"
"""The folder that tools/classifiers.py wrote."""
SMOLLM2 = _CACHE / "smollm2"
"""The folder that examples/export_decoder.py wrote."""
