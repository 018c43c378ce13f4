"""Slims a model with OnnxSlim, which folds constants and checks the result by running it."""

import sys

import numpy as np
import onnx
import onnxslim
from common import digest

model = onnx.load(f"{sys.argv[1]}/model.onnx")
before = len(model.graph.node)
np.save("ones.npy", np.ones((1, 8), np.int64))
feed = [f"{it.name}:ones.npy" for it in model.graph.input]
slim = onnxslim.slim(model, model_check=True, model_check_inputs=feed)  # None if they disagree
assert len(slim.graph.node) < before
print("agrees, with fewer nodes:", len(slim.graph.node))
print(digest(np.frombuffer(slim.SerializeToString(), np.uint8)))
