"""Settings of the whole process: which library it uses, and that one's threads, logs and seed."""

from __future__ import annotations

import os
import sys
from typing import Callable

from devmem import ranges
from devmem._core import cpus
from devmem._core.diagnose import warn
from devmem._core.process import PROCESS
from devmem._discovery import loader
from devmem._discovery.loader import PathLike
from devmem.errors import DataTypeError, LibraryError, OrtError
from devmem.ort._native import logs, plugins
from devmem.ort._native.api import LIBRARY, GlobalThreads, Table, get_api, get_library
from devmem.ort._native.providers import built_in
from devmem.ort._native.refusals import unavailable
from devmem.ort.errors import Fail
from devmem.ort.providers import get_available_providers
from devmem_raw import onnxruntime_data as raw

_NAMED_IN_DEVICE = ("Dnnl", "OpenVINO", "MIGraphX", "ACL", "ArmNN", "Dml", "CANN", "WebGpu")


def load_library(path: PathLike) -> None:
    """Uses the libonnxruntime at `path`, a file or a folder. Call it before anything else.

    Raises LibraryError if that cannot be loaded, or if another copy is in use already.
    """
    get_library(os.fspath(path))


def get_library_path() -> str:
    """The file that ONNX Runtime was loaded from. This loads it, or raises LibraryError."""
    get_library()
    return LIBRARY.path


def get_version_string() -> str:
    """The version of the library, such as "1.24.2". This loads it, or raises LibraryError."""
    return get_library().version_string


def get_build_info() -> str:
    """The library's description of its own build, such as its commit and build type."""
    return str(get_library().GetBuildInfoString().decode(errors="replace"))


def get_device() -> str:
    """Returns "GPU" or "CPU", and a suffix for some providers, as in "CPU-DML".

    "GPU" means that the CUDA, ROCm or MIGraphX provider is available. This tells how the library
    was built, and not whether the machine has a GPU.
    """
    available = {it.removesuffix("ExecutionProvider") for it in get_available_providers()}
    own = {it.removesuffix("ExecutionProvider") for it in built_in(get_library())}
    suffixes = [it.upper().replace("VINO", "VINO_CPU") for it in _NAMED_IN_DEVICE if it in own]
    return "-".join(["GPU" if available & {"CUDA", "ROCM", "MIGraphX"} else "CPU", *suffixes])


def has_collective_ops() -> bool:
    """Whether the library was built with NCCL's operators, such as AllReduce."""
    from devmem.ort._onnx import one_node

    try:  # the C API lists no operators, so load a model of that one, and see how it is refused
        get_api().small_session(one_node.model("AllReduce", b"", domain="com.microsoft"))
    except OrtError as error:
        return not any(it in str(error) for it in ("not a registered", "No Op registered"))
    return True


def print_debug_info() -> None:
    """Prints the library's version, file, build and providers. `devmem doctor` tells more."""
    import platform

    api = get_library()
    print(f"onnxruntime version: {api.version_string} (through devmem)")
    print(f"platform: {platform.platform()}")
    print(f"library: {LIBRARY.path}")
    print(f"build: {get_build_info()}")
    print(f"providers: {', '.join(get_available_providers())}")


def set_global_thread_pool_sizes(
    intra_op_num_threads: int = 0, inter_op_num_threads: int = 0
) -> None:
    """Makes one pair of thread pools for the process, which sessions then share.

    Call it before making a session or any other native object, or it raises Fail. The sizes
    `intra_op_num_threads` and `inter_op_num_threads` count the caller's thread, as in
    SessionOptions, and 0 keeps to the machine's limits. A session that sets
    `use_per_session_threads` to True still has its own, as does one in a forked child.
    """
    intra_op = ranges.bounded(intra_op_num_threads, 0, ranges.MAX_INT, "intra_op_num_threads")
    inter_op = ranges.bounded(inter_op_num_threads, 0, ranges.MAX_INT, "inter_op_num_threads")
    sizes = (
        intra_op or cpus.default_threads().threads,
        inter_op or cpus.default_inter_op_threads().threads,
    )
    if not get_library().start(GlobalThreads(*sizes, PROCESS.identity)):
        raise Fail(
            "the library has started already: call set_global_thread_pool_sizes once, before any "
            "session, plugin or get_ep_devices()"
        )


def set_seed(seed: int) -> None:
    """Seeds the random operators that have no `seed` attribute.

    Raises NotImplemented unless the library was built for training: no other has a function for it.
    """
    api = get_api()
    address = api.GetTrainingApi(api.version)
    if not address:
        raise unavailable("set_seed", "only a training build has it; give the nodes a seed instead")
    Table(api, "OrtTrainingApi", address).SetSeed(ranges.bounded(seed, -(2**63), 2**63 - 1, "seed"))


def set_default_logger_severity(severity: int) -> None:
    """Sets the least severe message that the library logs, for sessions made afterwards.

    `severity` is 0 (verbose), 1 (info), 2 (warning, the default), 3 (error) or 4 (fatal), and any
    other number raises RangeError. Messages go to the `devmem.ort` logger of `logging`.
    """
    get_library().set_log_severity(_level(severity))


def set_default_logger_callback(
    callback: Callable[[int, str, str, str, str], object] | None, severity: int = 2
) -> None:
    """Sends the library's messages to `callback`, in place of `logging`. None undoes that.

    It is called as `callback(severity, category, logid, code_location, message)`, on whichever
    thread logs, and an exception from it is only printed. With a callback, `severity` is set as by
    `set_default_logger_severity`.
    """
    if not (callback is None or callable(callback)):
        raise DataTypeError(f"callback must be a function or None, not {callback!r}")
    level = _level(severity)
    logs.sink[:] = [callback] if callback else []
    if callback:
        set_default_logger_severity(level)


def _level(severity: int) -> int:
    return ranges.bounded(severity, 0, raw.ORT_LOGGING_LEVEL_FATAL, "severity")


def set_default_logger_verbosity(verbosity: int) -> None:
    """Accepts an integer `verbosity` for compatibility, and changes nothing.

    Verbosity concerns only debug builds of the library, and the C API cannot set its default.
    """
    ranges.integer(verbosity, "verbosity")


def enable_telemetry_events() -> None:
    """Turns the library's telemetry on, if that was allowed when the library was loaded.

    It has no effect unless the environment variable ORT_DISABLE_TELEMETRY was 0 then.
    """
    api = get_api()
    if api.telemetry_allowed:
        api.EnableTelemetryEvents(api.env)


def disable_telemetry_events() -> None:
    """Turns the library's telemetry off. Under devmem it is off unless you have allowed it."""
    api = get_library()
    if api.env or api.telemetry_allowed:  # otherwise it is off, and there is no need to start
        api.DisableTelemetryEvents(get_api().env)


class _NoDirectory(LibraryError, RuntimeError):
    """Also the class of error that the official package raises."""


def preload_dlls(
    cuda: bool = True, cudnn: bool = True, msvc: bool = True, directory: PathLike | None = None
) -> None:
    """Chooses the copies of the libraries that the CUDA provider needs, and loads them.

    Call it before the first session on that provider, and after any `load_library`. Without it,
    that session prefers the system's copies to those in wheels. With a build that has no CUDA
    provider it loads nothing of NVIDIA's. A required library that does not load is a warning, where
    the official package prints. If the CUDA provider is a plugin that failed to register, this
    tries again.

    Args:
        cuda: Whether to load cuBLAS, cuFFT, cuRAND, NVRTC and the CUDA runtime.
        cudnn: Whether to load cuDNN 9.
        msvc: Whether to load the Visual C++ runtime, on Windows.
        directory: A folder that has the libraries, absolute or relative to the `onnxruntime` folder
            of the wheel. With "", they come from NVIDIA's wheels: beside ONNX Runtime's, on
            `sys.path`, or from `devmem install cudart`. None is the same, except that on Windows
            torch's copies are used if they are for the same CUDA. The system loader comes last.

    Raises:
        LibraryError: libonnxruntime or `directory` is missing. For `directory`, the error is also
            a RuntimeError.
    """
    from devmem.ort._native import cuda_libraries  # slow to import, and most programs have no GPU

    if msvc and sys.platform == "win32":
        _load_visual_cpp()
    major = cuda_libraries.provider_cuda() if cuda or cudnn else None
    if major is None:
        return
    if major < cuda_libraries.OLDEST_CUDA:
        warn(f"nothing is preloaded for a build for CUDA {major}")
        return

    folder = cuda_libraries.torchs_folder(major) if directory is None else os.fspath(directory)
    if folder:
        package = os.path.dirname(cuda_libraries.onnxruntime_folder())
        folder = os.path.normpath(os.path.join(package, folder))
        if not os.path.isdir(folder):
            raise _NoDirectory(f"cannot preload from directory={directory!r}: there is no {folder}")
    wanted = cuda_libraries.toolkit(major) if cuda else []
    wanted += cuda_libraries.cudnn(major) if cudnn else []
    failures = cuda_libraries.load(wanted, folder)
    if needed := [it for it in failures if not it.is_optional]:
        reasons = "".join(f"\n  {it.file}: {failures[it]}" for it in needed)
        remedy = f"To mend it: {cuda_libraries.pip_command(needed)}"
        warn(f"the CUDA provider lacks these libraries:{reasons}\n{remedy}")
    plugins.register_bundled(again=True)


def _load_visual_cpp() -> None:
    from devmem._discovery import machine

    names = ["vcruntime140", "msvcp140", *["vcruntime140_1"] * (machine.processor() == "x86_64")]
    try:
        for name in names:
            loader.open_library(f"{name}.dll")
    except OSError as error:
        warn(f"install Microsoft's Visual C++ Redistributable: {error}")
