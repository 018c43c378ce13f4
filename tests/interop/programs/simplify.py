"""Simplifies a model with onnxsim, which checks the result by running both."""

import sys

import numpy as np
import onnx
import onnxsim
from common import digest

model = onnx.load(f"{sys.argv[1]}/model.onnx")
before, shapes = len(model.graph.node), {it.name: [1, 8] for it in model.graph.input}
feed = {it: np.ones(shape, np.int64) for it, shape in shapes.items()}
simple, agrees = onnxsim.simplify(model, 1, overwrite_input_shapes=shapes, input_data=feed)
assert agrees
assert len(simple.graph.node) < before
print("agrees, with fewer nodes:", len(simple.graph.node))
print(digest(np.frombuffer(simple.SerializeToString(), np.uint8)))
