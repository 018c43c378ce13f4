"""The loaded library, and the one place that handles its errors and out-parameters."""

from __future__ import annotations

import ctypes
import json
from collections.abc import Mapping
from ctypes import byref, c_bool, c_char_p, c_double, c_int64, c_size_t, c_uint32, c_void_p
from typing import Any

from devmem import arrays, library, ranges, strings
from devmem.errors import TritonError
from devmem.handle import Handle
from devmem.library import PathLike
from devmem.triton import errors
from devmem_raw import tritonserver as raw

# These return a pointer that is not a failure of theirs.
_MAKERS = ("ErrorNew", "ParameterNew", "ParameterBytesNew", "InferenceResponseError")
# These take no lock. Giving up the GIL for one could cost a whole switch interval.
_INSTANT = (
    *("InferenceRequestA", "InferenceRequestSet", "InferenceResponseError"),
    *("InferenceResponseModel", "InferenceResponseOutput", "InferenceResponseParameter"),
)


class Api:
    """Has each function, less its prefix, as an attribute. Those that return an error raise it."""

    def __init__(self, dll: ctypes.CDLL) -> None:
        self._raw = raw.Functions(dll)
        major, minor = c_uint32(), c_uint32()
        self.ApiVersion(major, minor)
        if major.value != raw.TRITONSERVER_API_VERSION_MAJOR:
            raise OSError(f"its API version {major.value}.{minor.value} is not supported, only 1.x")
        self.infer = self.unchecked("ServerInferAsync")

    def __getattr__(self, name: str) -> Any:
        function = self.unchecked(name)
        if function.restype is c_void_p and name not in _MAKERS:
            function.errcheck = self._check
        setattr(self, name, function)
        return function

    def unchecked(self, name: str) -> Any:
        """The function, which returns its error for `error` to read."""
        address = ctypes.cast(getattr(self._raw, f"TRITONSERVER_{name}"), c_void_p).value
        maker: Any = ctypes.PYFUNCTYPE if name.startswith(_INSTANT) else ctypes.CFUNCTYPE
        return maker(*raw.PROTOTYPES[f"TRITONSERVER_{name}"])(address)

    def get(self, c_type: Any, function: Any, *arguments: object) -> Any:
        """What `function` writes to its last parameter."""
        result = c_type()
        function(*arguments, byref(result))
        return result.value

    def new(self, kind: str, *arguments: object, keep: object = None) -> Handle:
        """The object that `<kind>New` makes in its first parameter, which holds `keep`."""
        handle = Handle(getattr(self, f"{kind}Delete"), keep)
        getattr(self, f"{kind}New")(byref(handle), *arguments)
        return handle

    def text(self, function: Any, *arguments: object) -> str:
        start, length = c_char_p(), c_size_t()
        function(*arguments, byref(start), byref(length))
        return ctypes.string_at(start, length.value).decode(errors="replace")

    def json(self, function: Any, *arguments: object) -> Any:
        """The message that `function` makes in its last parameter."""
        message = Handle(self.MessageDelete)
        function(*arguments, byref(message))
        return json.loads(self.text(self.MessageSerializeToJson, message))

    def parameters(self, given: Mapping[str, Any]) -> ctypes.Array[c_void_p]:
        """An array of parameters, which holds them."""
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

    def error(self, error: int) -> TritonError:
        """Takes over an error that is not null."""
        try:
            message = self.ErrorMessage(error).decode(errors="replace")
            return errors.from_code(self.ErrorCode(error), message.strip())
        finally:
            self.ErrorDelete(error)

    def _check(self, error: int | None, function: object, arguments: object) -> None:
        if error:
            raise self.error(error)


def parameter(key: str, value: Any) -> tuple[str, int, Any]:
    """The library's name and number for the type of `value`, and the value as C has it."""
    value = value.item() if arrays.is_numpy(value) and not value.shape else value
    if isinstance(value, str):
        return "String", raw.TRITONSERVER_PARAMETER_STRING, c_string(value, f"parameter {key!r}")
    if isinstance(value, bool):
        return "Bool", raw.TRITONSERVER_PARAMETER_BOOL, c_bool(value)
    if isinstance(value, float):
        return "Double", raw.TRITONSERVER_PARAMETER_DOUBLE, c_double(value)
    if not hasattr(value, "__index__"):
        raise errors.InvalidType(
            f"parameter {key!r} must be a str, bool, int or float, not {value!r}"
        )
    number = ranges.bounded(value, -(2**63), 2**63 - 1, f"parameter {key!r}")
    return "Int", raw.TRITONSERVER_PARAMETER_INT, c_int64(number)


def c_string(text: object, what: str) -> bytes:
    return strings.c_string(text, what, errors.InvalidArgumentError)


LIBRARY = library.Once(library.TRITONSERVER, Api)


def load_library(path: PathLike) -> None:
    """Uses the libtritonserver at `path`, a file or a folder. Call it before anything else."""
    LIBRARY.choose(path)


def get_library_path() -> str:
    LIBRARY.get()
    return LIBRARY.path
