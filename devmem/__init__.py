"""Checked buffers, and bindings to native inference runtimes that need no compiler.

>>> from devmem import Buffer
>>> with Buffer.alloc((2, 2), "float32") as buffer:
...     buffer.copy_from_slice(8, [3, 4])  # offsets count bytes, so this is the second row
...     buffer.to_numpy().tolist()
[[0.0, 0.0], [3.0, 4.0]]

A `Buffer` passes between these packages without copies:

    devmem.ort       ONNX Runtime
    devmem.triton    Triton Inference Server, in this process
    devmem.tensorrt  TensorRT
    devmem.cuda      GPUs, streams and GPU memory
    devmem.mr        Memory resources: pools, limits and leak tracking
    devmem.pinning   Page-locked host memory
    devmem.ipc       Sharing memory with another process

Importing devmem loads no native library and starts no thread.
"""

import sys as _sys

from devmem._core import lazy as _lazy
from devmem._core import moved as _moved
from devmem.errors import (
    AccessError,
    ClosedError,
    CudaError,
    DataTypeError,
    DevmemError,
    ForkError,
    LibraryError,
    OrtError,
    OutOfMemoryError,
    RangeError,
    TensorRTError,
    TritonError,
)

# The command takes over Ctrl-C before any slow import, so for it these wait for their first use.
TYPE_CHECKING = False
if TYPE_CHECKING or not "".join(getattr(_sys, "argv", ())[:1]).endswith(
    ("-m", "devmem", "devmem.exe")
):
    from devmem.buffer import Buffer
    from devmem.dtypes import DataType, MemoryType
else:
    globals()["__getattr__"], globals()["__dir__"] = _lazy.on_demand(
        __name__, {"buffer": "Buffer", "dtypes": "DataType MemoryType", "mr": "mr"}
    )
del TYPE_CHECKING

__version__ = "0.2.0"

_sys.meta_path.append(_moved.Finder())

__all__ = [
    "AccessError",
    "Buffer",
    "ClosedError",
    "CudaError",
    "DataType",
    "DataTypeError",
    "DevmemError",
    "ForkError",
    "LibraryError",
    "MemoryType",
    "OrtError",
    "OutOfMemoryError",
    "RangeError",
    "TensorRTError",
    "TritonError",
]
