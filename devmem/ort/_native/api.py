"""The loaded library, and the one place that handles its statuses and out-parameters."""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Iterable, Mapping
from ctypes import POINTER, byref, c_char_p, c_size_t, c_void_p
from functools import cache
from typing import Any, Callable, NamedTuple

from devmem._core import callbacks, pool_threads
from devmem._core import text as c_text
from devmem._core.handle import Handle
from devmem._core.locks import GlobalLock
from devmem._core.process import PROCESS, after_fork, skip_destructors_at_exit
from devmem._core.weak import WeakValues
from devmem._discovery import loader
from devmem._discovery.loader import PathLike
from devmem.errors import LibraryError, OrtError
from devmem.ort import errors
from devmem.ort._native import logs
from devmem_raw import onnxruntime_data as raw
from devmem_raw.tables import api_version

OLDEST_VERSION = 16
ERRORS: dict[int, type[OrtError]] = {
    it.code: it for it in vars(errors).values() if getattr(it, "__base__", None) is OrtError
}
_POINTER_SIZE = ctypes.sizeof(c_void_p)
# These take no lock and log nothing. Giving up the GIL for one could cost a whole switch interval.
_INSTANT = (
    "GetTensor",
    "GetDimensions",
    "CreateTensorWithData",
    "MemoryInfoGet",
    "KernelContext_GetInput",
)


class GlobalThreads(NamedTuple):
    """The sizes of the environment's thread pools, and the process that has those threads."""

    intra_op: int
    inter_op: int
    process: object


class Failures(dict[str, OrtError]):
    """The errors of Python kernels that are passing through the library, which takes only text."""

    def mark(self, error: OrtError) -> str:
        """The message for a status, which `Api.error` will turn back into `error` itself."""
        _FAILURES.add(self)
        mark = f"[{os.urandom(6).hex()}]"
        self[mark] = error
        return f"{mark} {error}"


_STARTING = GlobalLock()
_FAILURES: WeakValues[Failures] = WeakValues()


class Table:
    """Has each function of a table as an attribute. Those that return a status raise it."""

    def __init__(self, api: Api, kind: str, address: int) -> None:
        self._api, self._slots, self.address = api, slots_of(kind), address

    def __getattr__(self, name: str) -> Any:
        if name[0] == "_" or name not in self._slots:
            raise AttributeError(name)
        result, *arguments = map(c_type, self._slots[name][2])
        function = _maker(name)(result, *arguments)(self._address(name))
        if self._slots[name][2][0] == "c_void_p" and name not in raw.NOT_A_STATUS:
            function.errcheck = self._api.check
        setattr(self, name, function)
        return function

    def _address(self, name: str) -> int:
        index, since, _ = self._slots[name]
        if since > self._api.version:  # past the end of its table is other data
            raise self._api.too_old(name, since)
        return c_void_p.from_address(self.address + index * _POINTER_SIZE).value or 0


class Api(Table):
    """The library's main table, `OrtApi`, and what lasts as long as the process."""

    def __init__(self, dll: ctypes.CDLL) -> None:
        self.dll, self.version = dll, 1
        base = Table(self, "OrtApiBase", ctypes.CFUNCTYPE(c_void_p)(("OrtGetApiBase", dll))())
        self.version_string: str = base.GetVersionString().decode()
        # Asking for a version that the library lacks would make it print to stderr.
        self.version = min(api_version(self.version_string), raw.ORT_API_VERSION)
        if self.version < OLDEST_VERSION:
            raise OSError(f"version {self.version_string} is older than 1.{OLDEST_VERSION}")
        super().__init__(self, "OrtApi", base.GetApi(self.version))
        self.release_instantly = ctypes.PYFUNCTYPE(None, c_void_p)(self._address("ReleaseValue"))
        """For a value that owns no memory of a session's, and so takes no lock."""

        self.telemetry_allowed = os.environ.get("ORT_DISABLE_TELEMETRY") == "0"
        self.log_severity = raw.ORT_LOGGING_LEVEL_WARNING
        self.global_threads: GlobalThreads | None = None
        self.arena_forks = 0
        """`FORKS.busy` when the arena that sessions can share was registered."""
        # These three last as long as the process, so nothing can be released after them.
        self.env = self.allocator = self.cpu_memory = 0

    def start(self, threads: GlobalThreads | None = None) -> bool:
        """Makes the environment, with `threads` as its pools. False means that it had one."""
        with _STARTING.lock:
            if self.env:
                return False
            arguments: list[object] = [logs.CALLBACK, None, self.log_severity, b"devmem"]
            create = self.CreateEnvWithCustomLogger
            if threads:
                options = self.new("ThreadingOptions", self.CreateThreadingOptions)
                self.SetGlobalIntraOpNumThreads(options, threads.intra_op)
                self.SetGlobalInterOpNumThreads(options, threads.inter_op)
                create = self.CreateEnvWithCustomLoggerAndGlobalThreadPools
                arguments.append(options)
            self._pool = pool_threads.Pool()
            with self._pool:
                env = self.get(c_void_p, create, *arguments)
            if sys.platform == "darwin" and self.version in (21, 22):
                self._release_at_exit(env)
            if threads and self.version < 23:  # whose exit would join threads that a child lacks
                after_fork(skip_destructors_at_exit)
            callbacks.outlive_python(logs.CALLBACK, env)
            if not self.telemetry_allowed:
                self.DisableTelemetryEvents(env)
            self.allocator = self.get(c_void_p, self.GetAllocatorWithDefaultOptions)
            self.cpu_memory = self.get(
                c_void_p, self.CreateCpuMemoryInfo, raw.OrtDeviceAllocator, raw.OrtMemTypeDefault
            )
            self.global_threads, self.env = threads, env
            return True

    def _release_at_exit(self, env: int) -> None:
        """Has C's `exit` release the environment, after Python has released every session.

        Left to itself, the library does that after it has destroyed a mutex that this needs.
        """
        at_exit = ctypes.CFUNCTYPE(ctypes.c_int, c_void_p, c_void_p, c_void_p)
        at_exit(("__cxa_atexit", ctypes.CDLL(None)))(self._address("ReleaseEnv"), env, None)

    def set_log_severity(self, level: int) -> None:
        with _STARTING.lock:
            self.log_severity = level
            if self.env:
                self.UpdateEnvWithCustomLogLevel(self.env, level)

    def unchecked(self, name: str, keeps_gil: bool = False) -> Any:
        """The C function with no checks of types or status, for speed.

        Convert its arguments with `argument`, and pass a status that is not null to `error`.
        """
        return _untyped(self._address(name), ctypes.PYFUNCTYPE if keeps_gil else _maker(name))

    def wrap(self, name: str, function: Any) -> Any:
        """`function`, which is from another table, to be called as this one's `name` would be."""
        return function

    def get(self, c_type: Any, function: Any, *arguments: object) -> Any:
        """What `function` writes to its last parameter."""
        result = c_type()
        function(*arguments, byref(result))
        return result.value

    def pointers(self, function: Any, *arguments: object) -> list[int]:
        """The array of pointers that `function` lends through its last two parameters."""
        array, count = POINTER(c_void_p)(), c_size_t()
        function(*arguments, byref(array), byref(count))
        return list(array[: count.value])

    def new(self, kind: str, function: Any, *arguments: object, keep: object = None) -> Handle:
        """The `Ort<kind>` that `function` makes in its last parameter, which holds `keep`."""
        handle = Handle(getattr(self, f"Release{kind}"), keep)
        function(*arguments, byref(handle))
        return handle

    def small_session(self, model: bytes) -> Handle:
        """A silent session with no threads, for a model of devmem's own."""
        options = self.new("SessionOptions", self.CreateSessionOptions)
        self.SetIntraOpNumThreads(options, 1)
        self.DisableMemPattern(options)  # which would keep a plan for every shape
        self.SetSessionLogSeverityLevel(options, raw.ORT_LOGGING_LEVEL_FATAL)
        create = self.CreateSessionFromArray
        return self.new("Session", create, self.env, model, len(model), options)

    def text(self, function: Any, *arguments: object) -> str:
        """The string that `function` makes, given an allocator and a place for the result."""
        handle = Handle(lambda address: self.AllocatorFree(self.allocator, address))
        function(*arguments, self.allocator, byref(handle))
        return ctypes.string_at(handle).decode(errors="surrogateescape") if handle.value else ""

    def error(self, status: int) -> OrtError:
        """Converts a failed status to an OrtError, and releases the status."""
        try:
            PROCESS.end_thread_if_exiting()  # exit stops runs, and that is no failure
            message = self.GetErrorMessage(status).decode(errors="replace")
            for failures in _FAILURES.values():
                for mark in filter(message.__contains__, failures.copy()):
                    return failures.pop(mark)
            code = self.GetErrorCode(status)
            return ERRORS.get(code, OrtError)(message.strip(), code)
        finally:
            self.ReleaseStatus(status)

    def check(self, status: int | None, *call: object) -> None:
        """Raises a status, unless it is null."""
        if status:
            raise self.error(status)

    def too_old(self, feature: str, since: int) -> LibraryError:
        return LibraryError(
            f"{feature} needs ONNX Runtime 1.{since}, and {LIBRARY.path} is {self.version_string}. "
            "`devmem install onnxruntime` gets the newest"
        )


class WrappedApi(Api):
    """Stands for `api`, with `wrap(name, function)` in place of each native function."""

    def __init__(self, api: Api, wrap: Callable[[str, Any], Any]) -> None:
        self._api, self._wrap = api, wrap

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._api, name)
        return self._wrap(name, found) if name[0].isupper() else found

    def unchecked(self, name: str, keeps_gil: bool = False) -> Any:
        return self._wrap(name, self._api.unchecked(name, keeps_gil))

    def wrap(self, name: str, function: Any) -> Any:
        return self._wrap(name, self._api.wrap(name, function))

    def error(self, status: int) -> OrtError:
        return self._api.error(status)


@cache
def slots_of(table: str) -> dict[str, tuple[int, int, tuple[str, ...]]]:
    """Each function's index, the version that added it, and its result and argument types."""
    slots = [(since, *it) for since, added in raw.TABLES[table].items() for it in added.items()]
    return {name: (index, since, types) for index, (since, name, types) in enumerate(slots)}


@cache
def c_type(spelling: str) -> Any:
    """A type as the raw bindings spell it. Tables and callbacks are taken as bare addresses."""
    if spelling.startswith(("POINTER(Ort", "CFUNCTYPE")):
        return c_void_p
    if spelling.startswith("POINTER("):
        return POINTER(c_type(spelling[8:-1]))
    return None if spelling == "None" else getattr(ctypes, spelling)


@cache
def _untyped(address: int, maker: Any) -> Any:
    function = maker(c_void_p)(address)
    function.argtypes = None
    return function


def _maker(name: str) -> Any:
    return ctypes.PYFUNCTYPE if name.startswith(_INSTANT) else ctypes.CFUNCTYPE


def argument(value: Any) -> object:
    """A handle, an array or a size, converted now so that each call need not convert it again."""
    if isinstance(value, ctypes.Array):
        return byref(value)
    return c_void_p.from_param(value.value if isinstance(value, c_void_p) else value)


def pairs_at(api: Api, pointer: Handle | int | None) -> dict[str, str]:
    """A copy of an `OrtKeyValuePairs`, which may be null."""
    keys, values, count = POINTER(c_char_p)(), POINTER(c_char_p)(), c_size_t()
    if pointer:
        api.GetKeyValuePairs(pointer, byref(keys), byref(values), byref(count))
    pairs = zip(keys[: count.value], values[: count.value])
    return {key.decode(errors="replace"): value.decode(errors="replace") for key, value in pairs}


def c_string(text: object, what: str) -> bytes:
    return c_text.c_string(text, what, errors.InvalidValue)


def c_strings(items: Iterable[bytes]) -> ctypes.Array[c_char_p]:
    items = tuple(items)
    return (c_char_p * len(items))(*items)


def c_entries(entries: Mapping[Any, Any], what: str) -> tuple[Any, Any, int]:
    """The keys, the values and their number, as the library takes options."""
    if not isinstance(entries, Mapping):
        raise errors.InvalidType(f"options go in a dict, not a {type(entries).__name__}")
    keys, values = (
        c_strings(c_string(str(it), what) for it in part) for part in (entries, entries.values())
    )
    return keys, values, len(keys)


def path_at(address: int) -> str:
    if sys.platform == "win32":
        return ctypes.wstring_at(address)
    return os.fsdecode(ctypes.string_at(address))


def c_path(path: PathLike) -> bytes:
    text = os.fsdecode(path)
    c_string(text, "a path")
    if sys.platform == "win32":
        return text.encode("utf-16-le", "surrogatepass") + b"\0\0"
    return os.fsencode(text)


LIBRARY = loader.Once(loader.ONNXRUNTIME, Api)


def get_api() -> Api:
    """The library, with its environment. Most functions need that, if only for its logger."""
    api = get_library()
    if not api.env:
        api.start()
    return api


def get_library(path: PathLike | None = None) -> Api:
    """The library, which the first call loads. With `path`, it must be the one there.

    It may have no environment yet, whose thread pools can be chosen only until it has one.
    """
    PROCESS.end_thread_if_exiting()
    if LIBRARY.bound is None:
        # The library reads this as it starts; the API call alone would come too late.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    if path is not None:
        LIBRARY.choose(path)
    return LIBRARY.get()
