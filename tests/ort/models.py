"""Models that do awkward things."""

import tiny_models

ENDLESS = """endless (float[1] x) => (float[1] y) {
    always = Constant<value = bool {1}>()
    n = Constant<value = int64 {9223372036854775807}>()
    y = Loop(n, always, x) <body = body (int64 i, bool go, float[1] v) => (bool on, float[1] w) {
        on = Identity(go)
        w = Neg(v)
    }>
}"""
# It declares a shape, and keeps to it only when exactly two inputs are positive.
LIAR = """liar (float[4] x) => (float[2] y) {
    zero = Constant<value = float {0}>()
    keep = Greater(x, zero)
    y = Compress(x, keep)
}"""
ECHO = "echo (float[N] x) => (float[N] x, float[N] y) { y = Neg(x) }"
CONSTANT = """constant (float[2] x) => (float[2] y, float[2] c) <float[2] c = {5, 6}> {
    y = Add(x, c)
}"""
GATHER = "gather (float[3] x, int64[1] i) => (float[1] y) { y = Gather(x, i) }"


def identity(dtype):
    """For any rank."""
    return tiny_models.build(
        f"same ({dtype.onnx_name}[] x) => ({dtype.onnx_name}[] y) {{ y = Identity(x) }}"
    )
