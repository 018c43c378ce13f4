"""Triton's failures, as classes with the official package's names."""

from __future__ import annotations

from collections.abc import Iterator

from devmem._core.blocks import contextmanager
from devmem.errors import (
    AccessError,
    ClosedError,
    CudaError,
    DataTypeError,
    LibraryError,
    RangeError,
    TritonError,
)
from devmem_raw import tritonserver as raw


class UnknownError(TritonError, code=raw.TRITONSERVER_ERROR_UNKNOWN):
    """Triton failed, and did not say what kind of failure it was."""


class InternalError(TritonError, code=raw.TRITONSERVER_ERROR_INTERNAL):
    """The server or a model failed, as when a model raises, cannot load or dies."""


class NotFoundError(TritonError, code=raw.TRITONSERVER_ERROR_NOT_FOUND):
    """A model, version or repository does not exist."""


class InvalidArgumentError(TritonError, code=raw.TRITONSERVER_ERROR_INVALID_ARG):
    """An option, a request or one of its inputs was refused."""


class UnavailableError(TritonError, code=raw.TRITONSERVER_ERROR_UNAVAILABLE):
    """The server or model is not ready, a wait timed out, or too many responses were unread."""


class UnsupportedError(TritonError, code=raw.TRITONSERVER_ERROR_UNSUPPORTED):
    """This build of Triton, or this backend, cannot do what was asked."""


class AlreadyExistsError(TritonError, code=raw.TRITONSERVER_ERROR_ALREADY_EXISTS):
    """What was to be added, such as a model repository, is there already."""


class CancelledError(TritonError, code=raw.TRITONSERVER_ERROR_CANCELLED):
    """The request was cancelled before it finished."""


_BY_CODE = {it.code: it for it in TritonError.__subclasses__() if it.__module__ == __name__}


# A mistake that devmem catches first is also the class that the official package raises for it.


class NotRunningError(InvalidArgumentError, ClosedError):
    """The server has not been started, or has stopped."""


class InvalidType(InvalidArgumentError, DataTypeError):
    """An argument has the wrong Python type or dtype."""


class InvalidDevice(InvalidArgumentError, RangeError):
    """A string or a pair does not name a device."""


class InvalidRange(InvalidArgumentError, RangeError):
    """A size, a shape or another number is out of bounds."""


class InvalidAccess(InvalidArgumentError, AccessError):
    """Memory cannot be used in the way that was asked."""


class NoCuda(UnsupportedError, InvalidArgumentError, LibraryError):
    """A GPU was asked for, and the CUDA runtime cannot be loaded."""


class NoGpu(UnsupportedError, InvalidArgumentError, CudaError):
    """A GPU was asked for, and CUDA refused. `code` is its `cudaError_t`."""


class NoRepository(NotFoundError, InternalError):
    """The path of a model repository is not a folder."""


_INVALID: dict[type[Exception], type[TritonError]] = {
    DataTypeError: InvalidType,
    RangeError: InvalidRange,
    AccessError: InvalidAccess,
}


@contextmanager
def as_invalid_argument() -> Iterator[None]:
    """Turns a Buffer's refusal into one of the same class that is an InvalidArgumentError too."""
    try:
        yield
    except tuple(_INVALID) as error:
        if type(error) not in _INVALID:
            raise
        raise _INVALID[type(error)](str(error)) from None


def copy_of(error: TritonError) -> TritonError:
    """A copy to raise in place of a stored error, whose traceback would form a reference cycle."""
    return type(error)(str(error), error.code)


def from_status(text: str) -> TritonError:
    """The exception for a status as the library logs one, such as "Not found: the reason"."""
    words, _, reason = text.partition(": ")
    name = f"{words.title().replace(' ', '')}Error"
    kind = next((it for it in _BY_CODE.values() if it.__name__ == name), None)
    return kind(reason) if kind else InternalError(text)


def from_code(code: int, message: str) -> TritonError:
    """The exception for one of Triton's error codes."""
    if code == CancelledError.code:  # the library gives no message for it
        message = message or "the request was cancelled"
    return _BY_CODE.get(code, TritonError)(message, code)
