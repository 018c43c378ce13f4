"""The loaded library, and the one place that handles its statuses and the current device."""

from __future__ import annotations

import contextlib
import ctypes
import importlib
from collections.abc import Iterator
from ctypes import byref, c_int
from typing import Any

from devmem import library, ranges
from devmem.errors import CudaError, DevmemError, OutOfMemoryError, RangeError
from devmem.handle import Handle
from devmem.library import PathLike
from devmem.process import PROCESS
from devmem_raw import cudart as raw

_OLDEST, _NEWEST_MAJOR = (11, 8), 13
_STICKY = "This error lasts until the process ends, and later CUDA calls will fail too."
_ADVICE = {
    raw.cudaErrorNoDevice: "Check nvidia-smi and CUDA_VISIBLE_DEVICES.",
    raw.cudaErrorHostMemoryAlreadyRegistered: "Part of this range is pinned already.",
    raw.cudaErrorECCUncorrectable: _STICKY,
    raw.cudaErrorIllegalAddress: _STICKY,
    raw.cudaErrorLaunchTimeout: _STICKY,
    raw.cudaErrorAssert: _STICKY,
    **dict.fromkeys(
        range(raw.cudaErrorHardwareStackError, raw.cudaErrorLaunchFailure + 1), _STICKY
    ),
}
# For these, NotReady is an answer.
_QUERIES = ("cudaEventQuery", "cudaStreamQuery")


class CudaOutOfMemoryError(CudaError, OutOfMemoryError):
    pass


class Runtime:
    """Has each function of the library as an attribute. A failure raises CudaError.

    A query returns whether the work is done.
    """

    def __init__(self, dll: ctypes.CDLL) -> None:
        self._raw = raw.Functions(dll)
        # Of the versions that we take, only 11.8 cannot say what it is when there is no driver.
        self.version = _version(self._raw.cudaRuntimeGetVersion) or _OLDEST
        self.driver = _version(self._raw.cudaDriverGetVersion)
        if not _OLDEST <= self.version < (_NEWEST_MAJOR + 1, 0):
            raise OSError(f"CUDA {_dotted(self.version)} is not supported, only 11.8, 12 and 13")
        if self.driver and self.driver[0] < self.version[0]:
            ours, theirs = _dotted(self.version), _dotted(self.driver)
            raise OSError(f"it is CUDA {ours}, and the driver goes up to {theirs}")
        self.abi: Any = importlib.import_module(f"devmem_raw.cudart{self.version[0]}")
        self._versioned = self.abi.Functions(dll)
        self.devices_in_use: set[int] = set()
        self.described: dict[int, Any] = {}
        self._device_count = 0
        self._process: object = None

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("cuda"):
            raise AttributeError(name)
        function = getattr(self._raw if name in raw.PROTOTYPES else self._versioned, name)

        def checked(*arguments: object) -> bool:
            status = function(*arguments)
            if status and not (status == raw.cudaErrorNotReady and name in _QUERIES):
                raise self._error(name, status)
            return not status

        setattr(self, name, checked)
        return checked

    def get(self, c_type: Any, function: Any, *arguments: object) -> Any:
        """What `function` writes to its first parameter."""
        result = c_type()
        function(byref(result), *arguments)
        return result.value

    def get_last(self, c_type: Any, function: Any, *arguments: object) -> Any:
        """What `function` writes to its last parameter."""
        return self.get(c_type, lambda result: function(*arguments, result))

    def new(
        self, create: Any, destroy: Any, device: int, *arguments: object, keep: object = None
    ) -> Handle:
        """The object that `create` makes on `device`, in its first parameter. It holds `keep`."""

        def release(address: int) -> None:
            with self.releasing(device):
                destroy(address)

        handle = Handle(release, keep)
        with self.on(device):
            create(byref(handle), *arguments)
        return handle

    def device_count(self) -> int:
        """Starts the driver, which then cannot be used across a fork."""
        if not self._device_count:
            self._device_count = self.get(c_int, self.cudaGetDeviceCount)
            self._process = PROCESS.identity
        if self._process is not PROCESS.running:
            PROCESS.check(self._process, "the CUDA runtime's state")
        return self._device_count

    def device(self, device_id: Any) -> int:
        """A checked device number. None is this thread's current device."""
        count = self.device_count()
        if device_id is None:
            return int(self.get(c_int, self.cudaGetDevice))
        number = ranges.integer(device_id, "device_id")
        if not 0 <= number < count:
            raise RangeError(f"there is no CUDA device {ranges.show(number)}: there are {count}")
        return number

    def attribute(self, attribute: int, device: int) -> int:
        return int(self.get(c_int, self.cudaDeviceGetAttribute, attribute, device))

    @contextlib.contextmanager
    def on(self, device: int) -> Iterator[None]:
        previous = self.device(None)
        self.devices_in_use.add(device)
        try:
            if device != previous:
                self.cudaSetDevice(device)
            yield
        finally:
            if device != previous:
                self.cudaSetDevice(previous)

    @contextlib.contextmanager
    def releasing(self, device: int) -> Iterator[None]:
        """`on`, for what a finalizer may do at any moment.

        It must not break another library's graph capture, it goes ahead even if the switch
        fails, and it has nothing to do once the library has shut down.
        """
        mode = c_int(raw.cudaStreamCaptureModeRelaxed)
        try:
            with contextlib.ExitStack() as stack:
                with contextlib.suppress(CudaError):
                    stack.enter_context(self.on(device))
                with contextlib.suppress(CudaError):
                    self.cudaThreadExchangeStreamCaptureMode(mode)
                    stack.callback(self.cudaThreadExchangeStreamCaptureMode, mode)
                yield
        except CudaError as error:
            if error.code != raw.cudaErrorCudartUnloading:
                raise

    def _error(self, function: str, code: int) -> CudaError:
        self._raw.cudaGetLastError()  # or another library in the process would report it as its own
        name, text = self._raw.cudaGetErrorName(code), self._raw.cudaGetErrorString(code)
        advice = _ADVICE.get(code, "")
        if code == raw.cudaErrorInsufficientDriver:
            advice = f"Update the NVIDIA driver for CUDA {_dotted(self.version)}."
            advice = advice if self.driver else "No NVIDIA driver is installed."
        kind = CudaOutOfMemoryError if code == raw.cudaErrorMemoryAllocation else CudaError
        return kind(
            f"{function} failed with {name.decode()}: {text.decode()}. {advice}".strip(), code
        )


def _version(function: Any) -> tuple[int, int] | None:
    number = c_int()
    failed = function(number)
    return None if failed or not number.value else (number.value // 1000, number.value % 1000 // 10)


def _dotted(version: tuple[int, int]) -> str:
    return f"{version[0]}.{version[1]}"


LIBRARY = library.Once(library.CUDART, Runtime)


def get_runtime() -> Runtime:
    return LIBRARY.get()


def is_available() -> bool:
    """Whether this process can use a GPU. If not, `current_device()` raises the reason."""
    try:
        return get_runtime().device_count() > 0
    except DevmemError:
        return False


def load_library(path: PathLike) -> None:
    """Uses the libcudart at `path`, a file or a folder. Call it before anything else."""
    LIBRARY.choose(path)


def get_library_path() -> str:
    get_runtime()
    return LIBRARY.path


def runtime_version() -> tuple[int, int]:
    """The major and minor version of the loaded library."""
    return get_runtime().version


def driver_version() -> tuple[int, int] | None:
    """The newest CUDA version that the driver supports, or None if there is no driver."""
    return get_runtime().driver
