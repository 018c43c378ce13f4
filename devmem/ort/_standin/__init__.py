"""The second face of `devmem.ort`, which programs get when devmem stands in for `onnxruntime`.

Nobody can edit those programs, so this face does what the official package does, unless that
corrupts memory or gives wrong numbers. Its classes are subclasses of the strict ones. Most of their
methods try the strict way first, and step in only if that refuses.

Programs search messages and filter warnings by their text, so those have the official words.
"""

PACKAGE, CAPI = "onnxruntime", "onnxruntime.capi"
COMPILED = "onnxruntime.capi.onnxruntime_pybind11_state"
COLLECTION = "onnxruntime.capi.onnxruntime_inference_collection"
"""The official package's two halves: its compiled module, and the Python classes over that."""
FLOAT8 = "tensor(float8e4m3fn)"
"""The one type that numpy lacks and the official package gives arrays for, of uint8."""
