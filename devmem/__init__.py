"""Checked buffers, and bindings to native inference runtimes that need no compiler.

Importing this loads no native library. ONNX Runtime is in `devmem.ort`.
"""

from devmem.buffer import Buffer
from devmem.dtypes import DataType, MemoryType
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

__version__ = "0.1.0"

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
