"""Runs double.onnx on OpenVINO."""

import sys

import numpy as np

from devmem import ort

session = ort.InferenceSession(sys.argv[1], providers=["OpenVINOExecutionProvider"])
(y,) = session.run(None, {"x": np.float32([[1, 2, 3, 4]])})
print(session.get_providers()[0], y.tolist())
print(ort.get_library_path())
