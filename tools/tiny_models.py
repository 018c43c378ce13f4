"""Small ONNX models, written in ONNX's text syntax, for tests and benchmarks."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path

SHARED = "DEVMEM_TEST_MODELS"
"""Names a folder in which processes share built models, since importing onnx takes a second."""


def build(graph: str, opset: int = 18, ir_version: int = 8) -> bytes:
    domains = f'"" : {opset}, "ai.onnx.ml" : 3' + ', "com.microsoft" : 1' * (
        "com.microsoft" in graph
    )
    domains += ', "my" : 1' * ("my." in graph)  # for Python operators
    text = f"<ir_version: {ir_version}, opset_import: [{domains}]>\n{graph}"
    if SHARED not in os.environ:
        return _parse(text)
    path = Path(os.environ[SHARED], hashlib.sha256(text.encode()).hexdigest())
    if not path.exists():
        draft = path.with_suffix(f".{os.urandom(8).hex()}")
        draft.write_bytes(_parse(text))
        draft.replace(path)
    return path.read_bytes()


def _parse(text: str) -> bytes:
    import onnx.parser

    return bytes(onnx.parser.parse_model(text).SerializeToString())


def double(shape: str = "N, 4") -> bytes:
    """y = x + x"""
    return build(f"double (float[{shape}] x) => (float[{shape}] y) {{ y = Add(x, x) }}")


def mix(shape: str = "N, 4") -> bytes:
    """total = a + b, product = total * c"""
    tensor = f"float[{shape}]"
    return build(
        f"mix ({tensor} a, {tensor} b, {tensor} c) => ({tensor} total, {tensor} product) "
        "{ total = Add(a, b) product = Mul(total, c) }"
    )


def decoder(count: int = 60) -> bytes:
    """A decoder's cache with no arithmetic: each present_i is past_i with x appended on axis 2."""
    pasts = ", ".join(f"float[1, 3, T, 64] past_{it}" for it in range(count))
    presents = ", ".join(f"float[1, 3, U, 64] present_{it}" for it in range(count))
    nodes = " ".join(f"present_{it} = Concat <axis = 2> (past_{it}, x)" for it in range(count))
    return build(f"decoder (float[1, 3, 1, 64] x, {pasts}) => ({presents}) {{ {nodes} }}")


def scores() -> bytes:
    """Each row of x as a map from class to score, which is how scikit-learn's classifiers end."""
    return build(
        "scores (float[N, 3] x) => (seq(map(int64, float)) y) "
        "{ y = ai.onnx.ml.ZipMap <classlabels_int64s = [0, 1, 2]> (x) }"
    )
