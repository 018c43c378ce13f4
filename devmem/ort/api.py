"""The loaded library, and the one place that handles its statuses and out-parameters."""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Iterable
from ctypes import byref, c_char_p, c_void_p
from typing import Any

from devmem import library, strings
from devmem.errors import LibraryError, OrtError
from devmem.handle import Handle
from devmem.library import PathLike
from devmem.ort import errors, logs
from devmem.process import PROCESS
from devmem_raw import onnxruntime as raw

OLDEST_VERSION = 16
# The last slot of each version that added any. Past it, an older library's table is other data.
LAST_SLOT = {
    16: "KernelContext_GetResource",
    17: "SessionOptionsAppendExecutionProvider_OpenVINO_V2",
    18: "AddExternalInitializersFromFilesInMemory",
    20: "SetEpDynamicOptions",
    22: "GetEpApi",
    23: "CreateExternalInitializerInfo",
    24: "GetTensorElementTypeAndShapeDataReference",
}
_PROTOTYPES: dict[str, Any] = {field[0]: field[1] for field in raw.OrtApi._fields_}
# These take no lock and log nothing. Giving up the GIL for one could cost a whole switch interval.
_INSTANT = ("GetTensor", "GetDimensions", "CreateTensorWithData", "MemoryInfoGet")
# These return a pointer that is not a status.
_GETTERS = ("EpDevice_", "HardwareDevice_")


class Api:
    """Has each function of `OrtApi` as an attribute. Those that return a status raise it."""

    def __init__(self, dll: ctypes.CDLL) -> None:
        base = raw.Functions(dll).OrtGetApiBase().contents
        self.version_string: str = base.GetVersionString().decode()
        major, minor = map(int, self.version_string.split(".")[:2])
        if (major, minor) < (1, OLDEST_VERSION):
            raise OSError(f"version {self.version_string} is older than 1.{OLDEST_VERSION}")
        # Asking for a version that the library lacks would make it print to stderr.
        self.version = min(minor, max(LAST_SLOT)) if major == 1 else max(LAST_SLOT)
        self._table = base.GetApi(self.version).contents

        # These three last as long as the process, so nothing can be released after them.
        self.env = self.get(
            c_void_p,
            self.CreateEnvWithCustomLogger,
            logs.CALLBACK,
            None,
            raw.ORT_LOGGING_LEVEL_WARNING,
            b"devmem",
        )
        self.allocator = self.get(c_void_p, self.GetAllocatorWithDefaultOptions)
        self.cpu_memory = self.get(
            c_void_p, self.CreateCpuMemoryInfo, raw.OrtDeviceAllocator, raw.OrtMemTypeDefault
        )
        self.telemetry_allowed = os.environ.get("ORT_DISABLE_TELEMETRY") == "0"
        if not self.telemetry_allowed:
            self.DisableTelemetryEvents(self.env)

    def __getattr__(self, name: str) -> Any:
        if _PROTOTYPES.get(name, c_void_p) is c_void_p:
            raise AttributeError(name)
        prototype = _PROTOTYPES[name]
        function = _maker(name)(prototype._restype_, *prototype._argtypes_)(self._address(name))
        if prototype._restype_ is c_void_p and not name.startswith(_GETTERS):
            function.errcheck = self._check
        setattr(self, name, function)
        return function

    def unchecked(self, name: str) -> Any:
        """The function with no argument types, to be given `argument`s. `error` reads a status."""
        function = _maker(name)(c_void_p)(self._address(name))
        function.argtypes = None
        return function

    def get(self, c_type: Any, function: Any, *arguments: object) -> Any:
        """What `function` writes to its last parameter."""
        result = c_type()
        function(*arguments, byref(result))
        return result.value

    def new(self, kind: str, function: Any, *arguments: object, keep: object = None) -> Handle:
        """The `Ort<kind>` that `function` makes in its last parameter, which holds `keep`."""
        handle = Handle(getattr(self, f"Release{kind}"), keep)
        function(*arguments, byref(handle))
        return handle

    def text(self, function: Any, *arguments: object) -> str:
        """The string that `function` makes, given an allocator and a place for the result."""
        handle = Handle(lambda address: self.AllocatorFree(self.allocator, address))
        function(*arguments, self.allocator, byref(handle))
        return ctypes.string_at(handle).decode(errors="surrogateescape") if handle.value else ""

    def error(self, status: int) -> OrtError:
        """Takes over a status that is not null."""
        try:
            PROCESS.end_thread_if_exiting()  # exit stops runs, and that is no failure
            message = self.GetErrorMessage(status).decode(errors="replace")
            return errors.from_code(self.GetErrorCode(status), message.strip())
        finally:
            self.ReleaseStatus(status)

    def _check(self, status: int | None, function: object, arguments: object) -> None:
        if status:
            raise self.error(status)

    def _address(self, name: str) -> int:
        offset = getattr(raw.OrtApi, name).offset
        since = min(
            v for v, last in LAST_SLOT.items() if offset <= getattr(raw.OrtApi, last).offset
        )
        if since > self.version:
            raise LibraryError(
                f"{name} needs ONNX Runtime 1.{since}, and {LIBRARY.path} is {self.version_string}"
            )
        return c_void_p.from_address(ctypes.addressof(self._table) + offset).value or 0


def _maker(name: str) -> Any:
    return ctypes.PYFUNCTYPE if name.startswith(_INSTANT) else ctypes.CFUNCTYPE


def argument(value: Any) -> object:
    """A handle, an array or a size, converted now so that each call need not convert it again."""
    if isinstance(value, ctypes.Array):
        return byref(value)
    return c_void_p.from_param(value.value if isinstance(value, c_void_p) else value)


def c_string(text: object, what: str) -> bytes:
    return strings.c_string(text, what, errors.InvalidValue)


def c_strings(items: Iterable[bytes]) -> ctypes.Array[c_char_p]:
    items = tuple(items)
    return (c_char_p * len(items))(*items)


def c_path(path: PathLike) -> bytes:
    text = os.fsdecode(path)
    c_string(text, "a path")
    if sys.platform == "win32":
        return text.encode("utf-16-le", "surrogatepass") + b"\0\0"
    return os.fsencode(text)


LIBRARY = library.Once(library.ONNXRUNTIME, Api)


def get_api() -> Api:
    PROCESS.end_thread_if_exiting()
    if LIBRARY.bound is None:
        _turn_telemetry_off()
    return LIBRARY.get()


def load_library(path: PathLike) -> None:
    """Uses the libonnxruntime at `path`, a file or a folder. Call it before anything else."""
    _turn_telemetry_off()
    LIBRARY.choose(path)


def _turn_telemetry_off() -> None:
    # The library reads this as it starts; the API call alone would come too late.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def get_library_path() -> str:
    """The file that ONNX Runtime was loaded from."""
    get_api()
    return LIBRARY.path


def get_version_string() -> str:
    """The version of the loaded library, such as "1.24.2"."""
    return get_api().version_string
