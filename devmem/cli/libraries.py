"""The libraries, by the names that the command takes."""

from devmem import library

SPECS = {
    "onnxruntime": library.ONNXRUNTIME,
    "cudart": library.CUDART,
    "triton": library.TRITONSERVER,
    "tensorrt": library.TENSORRT,
}
INSTALLABLE = ("onnxruntime", "cudart", "triton")
