"""The exceptions that devmem raises. Most are also the built-in exception that fits them.

>>> from devmem import Buffer
>>> try:
...     Buffer.alloc(-1, "uint8")
... except ValueError as error:
...     type(error).__name__
'RangeError'

All but NativeError and NewerFormatError are importable from `devmem`.
"""

from __future__ import annotations


class DevmemError(Exception):
    """The base class of devmem's own exceptions."""


class RangeError(DevmemError, ValueError):
    """An offset, size, shape or other number is out of bounds."""


class DataTypeError(DevmemError, TypeError):
    """Data has the wrong type, or would lose its value in a conversion."""


class ClosedError(DevmemError, ValueError):
    """An object was used after `close()`."""


class ForkError(ClosedError):
    """A forked child used an object that belongs to a runtime in its parent."""


class AccessError(DevmemError, BufferError):
    """Memory is read-only, out of the host's reach, or cannot be used in place."""


class OutOfMemoryError(DevmemError, MemoryError):
    """An allocation failed."""


class LibraryError(DevmemError, OSError):
    """A native library is missing, unusable or too old."""


class NewerFormatError(LibraryError):
    """The folder of `devmem install` was written by a later devmem, in a format unknown here."""


class NativeError(DevmemError):
    """A native library reported a failure.

    `message` is the text, and `code` is the library's own number for the failure.
    """

    code: int = 0

    def __init_subclass__(cls, code: int | None = None, **keywords: object) -> None:
        super().__init_subclass__(**keywords)
        if code is not None:
            cls.code = code

    def __init__(self, message: str = "", code: int | None = None) -> None:
        super().__init__(message)
        if code is not None:
            self.code = code


class CudaError(NativeError):
    """A call to the CUDA runtime failed. `code` is its `cudaError_t`."""


class OrtError(NativeError):
    """A call to ONNX Runtime failed. `code` is its `OrtErrorCode`."""


class TritonError(NativeError):
    """A call to Triton failed. `code` is its `TRITONSERVER_Error_Code`."""


class TensorRTError(NativeError):
    """A call to TensorRT failed. `code` is its `nvinfer1::ErrorCode`."""
