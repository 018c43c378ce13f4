"""ONNX Runtime's failures, as classes with the official package's names."""

from __future__ import annotations

from devmem import errors
from devmem.errors import OrtError
from devmem_raw import onnxruntime_data as raw


class Fail(OrtError, code=raw.ORT_FAIL):
    """A failure with no more specific class, such as an operator's, or a terminated run."""


class InvalidArgument(OrtError, code=raw.ORT_INVALID_ARGUMENT):
    """An input, output, name or option was refused.

    When devmem finds the mistake itself, the error is also a DataTypeError, a RangeError, an
    AccessError or a ValueError.
    """


class NoSuchFile(OrtError, code=raw.ORT_NO_SUCHFILE):
    """The model's file does not exist."""


class NoModel(OrtError, code=raw.ORT_NO_MODEL):
    """The library was asked to use a model, and none is loaded."""


class EngineError(OrtError, code=raw.ORT_ENGINE_ERROR):
    """The library reported an error in its execution engine."""


class RuntimeException(OrtError, code=raw.ORT_RUNTIME_EXCEPTION):
    """Native code threw an exception, as an operator may on data that it cannot handle."""


class InvalidProtobuf(OrtError, code=raw.ORT_INVALID_PROTOBUF):
    """The file or bytes cannot be parsed as an ONNX model."""


class ModelLoaded(OrtError, code=raw.ORT_MODEL_LOADED):
    """The library was asked to load a model into a session that has one already."""


class NotImplemented(OrtError, code=raw.ORT_NOT_IMPLEMENTED):
    """The library lacks something that was needed, such as an operator for a certain dtype."""


class InvalidGraph(OrtError, code=raw.ORT_INVALID_GRAPH):
    """The model was parsed, but its graph breaks ONNX's rules."""


class EPFail(OrtError, code=raw.ORT_EP_FAIL):
    """An execution provider failed, or none of those that were asked for can be used."""


class ModelLoadCanceled(OrtError, code=raw.ORT_MODEL_LOAD_CANCELED):
    """Loading the model was cancelled before it finished."""


class ModelRequiresCompilation(OrtError, code=raw.ORT_MODEL_REQUIRES_COMPILATION):
    """A provider would have to compile the model, and the session's options forbid that."""


class NotFound(OrtError, code=raw.ORT_NOT_FOUND):
    """Something that the library was asked to look up does not exist."""


class DeviceReset(OrtError, code=raw.ORT_DEVICE_RESET):
    """A provider reported that its device was reset."""


# A mistake that devmem catches first is also the class that the official package raises for it.


class InvalidType(InvalidArgument, errors.DataTypeError):
    """An input or output has the wrong dtype, or is the wrong kind of object."""


class InvalidShape(InvalidArgument, errors.RangeError):
    """An input or output has the wrong shape or size."""


class InvalidAccess(InvalidArgument, errors.AccessError):
    """Memory cannot be used as asked: it is read-only, say, or out of the session's reach."""


class InvalidValue(InvalidArgument, ValueError):
    """An argument is wrong in some other way, such as a name that the model lacks."""


class InvalidMap(InvalidType, RuntimeError):
    """A map's keys or values are not of the type that the model wants."""


class Refused(InvalidValue, RuntimeError):
    """A mistake for which the official package raises a plain RuntimeError."""


class HostOnly(NotImplemented, RuntimeError):
    """A sparse tensor was to be put on a device."""


class NoAdapterFile(NoSuchFile, RuntimeError):
    """An adapter's file does not exist."""


class NotRegistered(InvalidValue, Fail):
    """No plugin has the name that was given."""


class NoRecipe(Fail, NotImplementedError, TypeError):
    """A session from a model package cannot be loaded again, or pickled."""


class InvalidIndices(errors.RangeError, RuntimeError):
    """A sparse tensor's indices or values do not fit its shape."""


class WrongKind(errors.DataTypeError, RuntimeError):
    """A value was asked for what only another kind of value has."""


class UpdateTypeError(errors.DataTypeError, RuntimeError):
    """`OrtValue.update_inplace` was given another dtype, or the value holds strings."""


class UpdateShapeError(errors.RangeError, RuntimeError):
    """`OrtValue.update_inplace` was given data of another size."""


class OutOfMemory(RuntimeException, errors.OutOfMemoryError):
    """One of the library's allocators could not supply a block."""


class Timeout(Fail, TimeoutError):
    """A run was stopped because its `timeout` had passed."""
