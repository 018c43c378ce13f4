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

To check your own offset arithmetic:

    devmem.ranges    The bounds checks that a Buffer uses
    devmem.testing   Hypothesis strategies, and a check for leaked Buffers

Importing devmem loads no native library and starts no thread.
"""

import atexit as _atexit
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

TYPE_CHECKING = False  # importing typing would take longer than all of this
if TYPE_CHECKING:
    from devmem.buffer import Buffer
    from devmem.dtypes import DataType, MemoryType
else:
    # These wait for their first use, so that the command can take over Ctrl-C before a slow import.
    __getattr__, __dir__ = _lazy.on_demand(
        __name__,
        {
            "buffer": "buffer Buffer",
            "dtypes": "dtypes DataType MemoryType",
            "mr": "mr",
            "ranges": "ranges",
        },
    )
    _atexit.register(_lazy.import_all, __name__)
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
