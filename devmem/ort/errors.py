"""ONNX Runtime's failures, as classes with the official package's names."""

from __future__ import annotations

from devmem import errors
from devmem.errors import DevmemError, OrtError
from devmem_raw import onnxruntime as raw


class Fail(OrtError):
    code = raw.ORT_FAIL


class InvalidArgument(OrtError):
    code = raw.ORT_INVALID_ARGUMENT


class NoSuchFile(OrtError):
    code = raw.ORT_NO_SUCHFILE


class NoModel(OrtError):
    code = raw.ORT_NO_MODEL


class EngineError(OrtError):
    code = raw.ORT_ENGINE_ERROR


class RuntimeException(OrtError):
    code = raw.ORT_RUNTIME_EXCEPTION


class InvalidProtobuf(OrtError):
    code = raw.ORT_INVALID_PROTOBUF


class ModelLoaded(OrtError):
    code = raw.ORT_MODEL_LOADED


class NotImplemented(OrtError):
    code = raw.ORT_NOT_IMPLEMENTED


class InvalidGraph(OrtError):
    code = raw.ORT_INVALID_GRAPH


class EPFail(OrtError):
    code = raw.ORT_EP_FAIL


class ModelLoadCanceled(OrtError):
    code = raw.ORT_MODEL_LOAD_CANCELED


class ModelRequiresCompilation(OrtError):
    code = raw.ORT_MODEL_REQUIRES_COMPILATION


class NotFound(OrtError):
    code = raw.ORT_NOT_FOUND


class DeviceReset(OrtError):
    code = 15  # newer than 1.24


_BY_CODE = {kind.code: kind for kind in OrtError.__subclasses__() if kind.__module__ == __name__}


# A mistake that devmem catches first is also the class that the official package raises for it.


class InvalidType(InvalidArgument, errors.DataTypeError):
    pass


class InvalidShape(InvalidArgument, errors.RangeError):
    pass


class InvalidAccess(InvalidArgument, errors.AccessError):
    pass


class InvalidValue(InvalidArgument, ValueError):
    pass


class UpdateTypeError(errors.DataTypeError, RuntimeError):
    pass


class UpdateShapeError(errors.RangeError, RuntimeError):
    pass


class OutOfMemory(RuntimeException, errors.OutOfMemoryError):
    pass


class Timeout(Fail, TimeoutError):
    """A run was stopped because its `timeout` had passed."""


def from_code(code: int, message: str) -> OrtError:
    return _BY_CODE.get(code, OrtError)(message, code)


def about(subject: str, error: DevmemError) -> DevmemError:
    """`error` again, with the input or output that it concerns."""
    kinds: dict[type[DevmemError], type[DevmemError]] = {
        errors.DataTypeError: InvalidType,
        errors.RangeError: InvalidShape,
        errors.AccessError: InvalidAccess,
    }
    named = kinds.get(type(error), type(error))(f"{subject}: {error}")
    vars(named).update(vars(error))
    return named
