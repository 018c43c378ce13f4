"""Python operators and taps get a GPU's tensors on the host."""

import numpy as np

import tiny_models
from devmem import ort
from devmem.ort import debug
from tests.ort.inside.support import having, unary
from tests.provider.programs import CUDA

# The double runs no kernels, but a reshape on the GPU needs only copies.
GRAPH = """g (uint8[4] x) => (uint8[4] y) <int64[2] square = {2, 2}, int64[1] flat = {4}>
    { a = Reshape(x, square) b = my.F(a) y = Reshape(b, flat) }"""


def test_a_python_operator_runs_between_nodes_on_the_gpu(gpu, device):
    feed, seen = {"x": np.arange(4, dtype=np.uint8)}, {}
    options, provider = having(unary(np.transpose, "uint8")), (CUDA, {"device_id": device})
    with ort.InferenceSession(tiny_models.build(GRAPH), options, [provider]) as session:
        assert session.run(None, feed)[0].tolist() == [0, 2, 1, 3]
        assert {it.provider for it in debug.profile(session, feed) if it.op_type == "Reshape"} == {
            CUDA
        }
        debug.watch(session, feed, lambda _, name, array: seen.update({name: array.tolist()}))
    assert seen == {"a": [[0, 1], [2, 3]], "b": [[0, 2], [1, 3]], "y": [0, 2, 1, 3]}
