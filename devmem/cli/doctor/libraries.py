"""The libraries, by the names that the command takes."""

from devmem._discovery import loader

SPECS = {
    "onnxruntime": loader.ONNXRUNTIME,
    "cudart": loader.CUDART,
    "triton": loader.TRITONSERVER,
    "tensorrt": loader.TENSORRT,
}
INSTALLABLE = ("onnxruntime", "cudart", "triton")
