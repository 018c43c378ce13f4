"""Runs double.onnx, with the module that the first argument names."""

import sys

import numpy as np

if sys.argv[1] == "onnxruntime":
    import onnxruntime as ort
    from onnxruntime.tools.file_utils import path_match_suffix_ignore_case

    assert path_match_suffix_ignore_case(sys.argv[2], ".ONNX")
else:
    from devmem import ort

print(ort.InferenceSession(sys.argv[2]).run(None, {"x": np.float32([[1, 2, 3, 4]])})[0].tolist())
print(ort.get_library_path())
