"""Small ONNX models, written in ONNX's text syntax, for tests and benchmarks."""

from __future__ import annotations

import onnx.parser


def build(graph: str, opset: int = 18, ir_version: int = 8) -> bytes:
    header = f'<ir_version: {ir_version}, opset_import: ["" : {opset}, "ai.onnx.ml" : 3]>'
    return bytes(onnx.parser.parse_model(f"{header}\n{graph}").SerializeToString())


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
