"""The exceptions that devmem raises. All are importable from `devmem`."""

from __future__ import annotations


class DevmemError(Exception):
    """The base of every error below."""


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


class NativeError(DevmemError):
    """A native library reported a failure. `code` is the library's own number for it."""

    code: int = 0

    def __init__(self, message: str, code: int | None = None) -> None:
        super().__init__(message)
        if code is not None:
            self.code = code


class CudaError(NativeError):
    """`code` is a `cudaError_t`."""


class OrtError(NativeError):
    """`code` is an `OrtErrorCode`."""


class TritonError(NativeError):
    """`code` is a `TRITONSERVER_Error_Code`."""


class TensorRTError(NativeError):
    """`code` is an `nvinfer1::ErrorCode`."""
