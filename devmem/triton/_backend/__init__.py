"""devmem's own Triton backend, which serves functions and ONNX models in this process.

All of this runs on Triton's threads, apart from the making of a `Source`.
"""
