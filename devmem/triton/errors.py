"""Triton's failures, as classes with the official package's names."""

from __future__ import annotations

from devmem.errors import ClosedError, DataTypeError, RangeError, TritonError
from devmem_raw import tritonserver as raw


class UnknownError(TritonError):
    code = raw.TRITONSERVER_ERROR_UNKNOWN


class InternalError(TritonError):
    code = raw.TRITONSERVER_ERROR_INTERNAL


class NotFoundError(TritonError):
    code = raw.TRITONSERVER_ERROR_NOT_FOUND


class InvalidArgumentError(TritonError):
    code = raw.TRITONSERVER_ERROR_INVALID_ARG


class UnavailableError(TritonError):
    code = raw.TRITONSERVER_ERROR_UNAVAILABLE


class UnsupportedError(TritonError):
    code = raw.TRITONSERVER_ERROR_UNSUPPORTED


class AlreadyExistsError(TritonError):
    code = raw.TRITONSERVER_ERROR_ALREADY_EXISTS


class CancelledError(TritonError):
    code = raw.TRITONSERVER_ERROR_CANCELLED


_BY_CODE = {it.code: it for it in TritonError.__subclasses__() if it.__module__ == __name__}


# A mistake that devmem catches first is also the class that the official package raises for it.


class NotRunningError(InvalidArgumentError, ClosedError):
    pass


class InvalidType(InvalidArgumentError, DataTypeError):
    pass


class InvalidDevice(InvalidArgumentError, RangeError):
    pass


class NoRepository(NotFoundError, InternalError):
    pass


def from_code(code: int, message: str) -> TritonError:
    if code == CancelledError.code:  # for which the library has no words
        message = message or "the request was cancelled"
    return _BY_CODE.get(code, TritonError)(message, code)
