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
SMOLLM2_GROUPED = {it: _CACHE / f"smollm2-{it}" for it in ("fp32", "int4")}
"""The same model from onnxruntime-genai's builder, with GroupQueryAttention, by precision."""
T5, WHISPER = _CACHE / "t5-small", _CACHE / "whisper-tiny"
"""The folders that optimum wrote."""
