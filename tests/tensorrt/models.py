"""The models of the contract. The double knows each by its graph's name: see double/networks.h."""

import tiny_models

CHAIN_TENSORS = ["tensor_1", "tensor_2", "tensor_3", "tensor_4"]
BATCHES = [((0, 4), (2, 4), (8, 4)), ((16, 4), (16, 4), (64, 4))]

_GRAPHS = {
    "chain": """(float[1] tensor_0) => (float[1] tensor_4) <float[1] one = {1}> {
        tensor_1 = Add(tensor_0, one)
        tensor_2 = Add(tensor_1, one)
        tensor_3 = Add(tensor_2, one)
        tensor_4 = Add(tensor_3, one)
    }""",
    "pair": """(float[N, 4] a, float[N, 4] b) => (float[N, 4] total, int32[N, 4] whole) {
        total = Add(a, b)
        whole = Cast <to = 6> (total)
    }""",
    "fill": "(float[1] x, int64[1] length) => (float[N] y) { y = Expand(x, length) }",
    "nonzero": "(float[4] x) => (int64[1, K] indices) { indices = NonZero(x) }",
}
_OPTIONS = {
    "chain": {"debug_tensors": CHAIN_TENSORS},
    "pair": {"profiles": [{"a": it, "b": it} for it in BATCHES]},
    "fill": {"profiles": {"length": ([1], [4], [1000])}},
}


def onnx(name):
    """Any other name is one of the double's oddities, which no ONNX model could ask for."""
    return tiny_models.build(f"network_{name} {_GRAPHS.get(name, _GRAPHS['chain'])}")


def options(name):
    return _OPTIONS.get(name, {})
