"""The loaded library, and the one place that handles its errors and out-parameters."""

from __future__ import annotations

import ctypes
import functools
import json
from collections.abc import Mapping
from ctypes import byref, c_bool, c_char_p, c_double, c_int, c_int64, c_size_t, c_uint32, c_void_p
from typing import Any, NamedTuple

from devmem import ranges
from devmem._core import text
from devmem._core.handle import Handle
from devmem._discovery import loader
from devmem._tensor import arrays
from devmem.dtypes import DataType
from devmem.errors import TritonError
from devmem.triton import errors
from devmem_raw import tritonbackend
from devmem_raw import tritonserver as raw

_OLDEST_MINOR = 29
# These return an error, which does not mean that the call failed.
_GIVE_AN_ERROR = ("ErrorNew", "InferenceResponseError")
# These take no lock whose holder could want the GIL. Giving up that for one could cost a whole
# switch interval.
_KEEP_THE_GIL = (
    *("InferenceRequestA", "InferenceRequestSet", "InferenceResponseError"),
    *("InferenceResponseModel", "InferenceResponseOutput", "InferenceResponseParameter"),
    *("RequestInput", "RequestOutput", "RequestIsCancelled", "Input", "ResponseNew"),
    *("ResponseOutput", "ResponseFactoryNew", "ResponseFactoryDelete", "ModelInstanceReport"),
)
_SCALARS: dict[int, Any] = {
    raw.TRITONSERVER_PARAMETER_INT: c_int64,
    raw.TRITONSERVER_PARAMETER_BOOL: c_bool,
    raw.TRITONSERVER_PARAMETER_DOUBLE: c_double,
}
DTYPES = {dtype.triton_code: dtype for dtype in DataType}


class ModelId(NamedTuple):
    """A model's name and version, as the two arguments that Triton's functions take."""

    name: bytes
    version: int

    def __str__(self) -> str:
        return self.name.decode(errors="surrogateescape")


class Api:
    """The library's functions, as attributes named without their prefix.

    That is TRITONSERVER_ if there is such a function, and otherwise TRITONBACKEND_.
    A function that returns an error raises it as a TritonError.
    """

    def __init__(self, dll: ctypes.CDLL) -> None:
        self.raw, self._backend = raw.Functions(dll), tritonbackend.Functions(dll)
        major, minor = c_uint32(), c_uint32()
        self.ApiVersion(major, minor)
        self.version = f"{major.value}.{minor.value}"
        if major.value != raw.TRITONSERVER_API_VERSION_MAJOR or minor.value < _OLDEST_MINOR:
            raise OSError(
                f"its API version is {self.version}, and devmem needs 1.{_OLDEST_MINOR} or a later "
                "1.x, which nvidia-pytriton has had since 0.5.5"
            )
        self.infer = self.unchecked("ServerInferAsync")

    def __getattr__(self, name: str) -> Any:
        function = self.unchecked(name)
        is_status = function.restype is c_void_p and f"TRITONSERVER_{name}" not in raw.NOT_A_STATUS
        if is_status and name not in _GIVE_AN_ERROR:
            function.errcheck = self._check
        setattr(self, name, function)
        return function

    def has(self, name: str) -> bool:
        """Whether the library exports that function, as an older one may not."""
        return hasattr(self.raw, f"TRITONSERVER_{name}")

    def unchecked(self, name: str) -> Any:
        """A function that returns its error instead of raising it. Pass that to `take_error`."""
        if f"TRITONBACKEND_{name}" in tritonbackend.PROTOTYPES and not self.has(name):
            found = getattr(self._backend, f"TRITONBACKEND_{name}")
        else:
            found = getattr(self.raw, f"TRITONSERVER_{name}")
        prototype: Any = ctypes.PYFUNCTYPE if name.startswith(_KEEP_THE_GIL) else ctypes.CFUNCTYPE
        return prototype(found.restype, *found.argtypes)(ctypes.cast(found, c_void_p).value)

    def get(self, c_type: Any, function: Any, *arguments: object) -> Any:
        """What `function` writes to its last parameter."""
        result = c_type()
        function(*arguments, byref(result))
        return result.value

    def new(self, kind: str, *arguments: object, keep: object = None) -> Handle:
        """A handle to what `<kind>New` makes. It keeps `keep` alive, and calls `<kind>Delete`."""
        handle = Handle(getattr(self, f"{kind}Delete"), keep)
        getattr(self, f"{kind}New")(byref(handle), *arguments)
        return handle

    def text(self, function: Any, *arguments: object) -> str:
        """The string whose address and length `function` writes to its last two parameters."""
        start, length = c_char_p(), c_size_t()
        function(*arguments, byref(start), byref(length))
        return ctypes.string_at(start, length.value).decode(errors="replace")

    def string(self, function: Any, *arguments: object) -> str:
        """The C string that `function` returns through its last parameter."""
        return text_of(self.get(c_char_p, function, *arguments))

    def json(self, function: Any, *arguments: object) -> Any:
        """The parsed JSON of the message that `function` returns through its last parameter."""
        message = Handle(self.MessageDelete)
        function(*arguments, byref(message))
        return json.loads(self.text(self.MessageSerializeToJson, message))

    def parameters(self, given: Mapping[str, Any]) -> ctypes.Array[c_void_p]:
        """A C array of native parameters, which are deleted when the array is dropped."""
        handles = []
        for key, value in given.items():
            name = c_string(key, "a parameter's name")
            handles.append(Handle(self.ParameterDelete, value))  # bytes are borrowed
            if isinstance(value, bytes):
                handles[-1].value = self.ParameterBytesNew(name, value, len(value))
            else:
                _, kind, native = parameter(key, value)
                place = native if isinstance(native, bytes) else byref(native)
                handles[-1].value = self.ParameterNew(name, kind, place)
        array = (c_void_p * len(handles))(*[handle.value for handle in handles])
        vars(array)["handles"] = handles
        return array

    def read_parameters(self, count: Any, read: Any, owner: object) -> dict[str, Any]:
        """The parameters of a request or a response, given its functions to `count` and `read`."""
        found: dict[str, Any] = {}
        for index in range(self.get(c_uint32, count, owner)):
            name, kind, value = c_char_p(), c_int(), c_void_p()
            read(owner, index, name, kind, value)
            if kind.value == raw.TRITONSERVER_PARAMETER_STRING:
                found[text_of(name.value)] = text_of(ctypes.string_at(value))
            elif kind.value in _SCALARS:
                found[text_of(name.value)] = _SCALARS[kind.value].from_address(value.value).value
        return found

    def take_error(self, error: int) -> TritonError:
        """Turns a native error, which must not be null, into an exception, and deletes it."""
        try:
            message = self.ErrorMessage(error).decode(errors="replace")
            return errors.from_code(self.ErrorCode(error), message.strip())
        finally:
            self.ErrorDelete(error)

    def _check(self, error: int | None, function: object, arguments: object) -> None:
        if error:
            raise self.take_error(error)


def text_of(string: bytes | None) -> str:
    return (string or b"").decode(errors="replace")


def parameter(key: str, value: Any) -> tuple[str, int, Any]:
    """The library's name and number for the type of `value`, and the value as C has it."""
    what = f"parameter {key!r}"
    value = value.item() if arrays.is_numpy(value) and not value.shape else value
    if isinstance(value, str):
        return "String", raw.TRITONSERVER_PARAMETER_STRING, c_string(value, what)
    if isinstance(value, bool):
        return "Bool", raw.TRITONSERVER_PARAMETER_BOOL, c_bool(value)
    if isinstance(value, float):
        return "Double", raw.TRITONSERVER_PARAMETER_DOUBLE, c_double(value)
    if not hasattr(value, "__index__"):
        raise errors.InvalidType(f"{what} must be a str, bool, int or float, not {value!r}")
    number = ranges.bounded(value, -(2**63), 2**63 - 1, what)
    return "Int", raw.TRITONSERVER_PARAMETER_INT, c_int64(number)


c_string = functools.partial(text.c_string, refusal=errors.InvalidArgumentError)
"""`c_string(text, what)` encodes `text` for C, and calls it `what` in an error."""

LIBRARY = loader.Once(loader.TRITONSERVER, Api)
