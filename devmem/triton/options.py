"""How a server is set up."""

from __future__ import annotations

import enum
import json
import os
from dataclasses import dataclass, field
from typing import Any, Callable, NamedTuple

from devmem import ranges
from devmem._core.handle import Handle
from devmem._discovery.loader import PathLike
from devmem.errors import LibraryError
from devmem.triton._api import Api, c_string
from devmem.triton.errors import InvalidType
from devmem_raw import tritonserver as raw


class ModelControlMode(enum.IntEnum):
    """When models are loaded and unloaded.

    NONE loads them all at the start. POLL does too, and follows changes at each
    `Server.poll_model_repository`. EXPLICIT loads `startup_models`, and leaves the rest to
    `Server.load` and `Server.unload`.
    """

    NONE = raw.TRITONSERVER_MODEL_CONTROL_NONE
    POLL = raw.TRITONSERVER_MODEL_CONTROL_POLL
    EXPLICIT = raw.TRITONSERVER_MODEL_CONTROL_EXPLICIT


class RateLimitMode(enum.IntEnum):
    """Whether instances run as soon as they can (OFF), or take turns for resources (EXEC_COUNT)."""

    OFF = raw.TRITONSERVER_RATE_LIMIT_OFF
    EXEC_COUNT = raw.TRITONSERVER_RATE_LIMIT_EXEC_COUNT


class LogFormat(enum.IntEnum):
    """How the log writes times: in Triton's short form, or in ISO 8601."""

    DEFAULT = raw.TRITONSERVER_LOG_DEFAULT
    ISO8601 = raw.TRITONSERVER_LOG_ISO8601


class LogLevel(enum.IntEnum):
    """How grave a record of the log is, as `Options.log_callback` is told."""

    INFO = raw.TRITONSERVER_LOG_INFO
    WARN = raw.TRITONSERVER_LOG_WARN
    ERROR = raw.TRITONSERVER_LOG_ERROR
    VERBOSE = raw.TRITONSERVER_LOG_VERBOSE


class InstanceGroupKind(enum.IntEnum):
    """The kind of device that a model's instances run on."""

    AUTO = raw.TRITONSERVER_INSTANCEGROUPKIND_AUTO
    CPU = raw.TRITONSERVER_INSTANCEGROUPKIND_CPU
    GPU = raw.TRITONSERVER_INSTANCEGROUPKIND_GPU
    MODEL = raw.TRITONSERVER_INSTANCEGROUPKIND_MODEL


class RateLimiterResource(NamedTuple):
    """Gives the rate limiter `count` units of the resource `name` on `device` (-1 for each)."""

    name: str
    count: int  # type: ignore[assignment]
    device: int


class ModelLoadDeviceLimit(NamedTuple):
    """Refuses to load models onto a `device` beyond a `fraction`, from 0 to 1, of its memory.

    `kind` must be `InstanceGroupKind.GPU`, and `device` is the GPU's number.
    """

    kind: InstanceGroupKind
    device: int
    fraction: float


@dataclass
class Options:
    """How a `Server` is set up: the official package's options, with its defaults.

    They are checked when the server starts. A directory of None is the one that came with the
    library.

    Only one server in the life of a process can have a `buffer_manager_thread_count`. Another
    raises AlreadyExistsError. `log_callback` gets each record within about 50 ms.

    Args:
        model_repository: A folder of models, or a list of them. `Server.add_model` needs none.
        server_id: The name in `Server.metadata`.
        model_control_mode: When models are loaded and unloaded.
        startup_models: The models that EXPLICIT mode loads at the start, or ["*"] for all.
        strict_model_config: Whether configs must be complete. If not, Triton fills in what it can.
        rate_limiter_mode: Whether model instances take turns for resources.
        rate_limiter_resources: How much there is of each such resource.
        pinned_memory_pool_size: The bytes of pinned memory that Triton sets aside.
        cuda_memory_pool_sizes: The bytes of GPU memory that it sets aside, by device number.
        cache_config: The settings of a response cache, by the cache's name.
        cache_directory: The folder of cache implementations.
        min_supported_compute_capability: The lowest CUDA compute capability of a GPU to use.
        exit_on_error: Whether `Server.start` raises if a model fails to load.
        strict_readiness: Whether `Server.ready` needs every model to be ready.
        exit_timeout: The seconds that `Server.stop` gives requests, and then models, to finish.
        buffer_manager_thread_count: How many threads help to copy inputs and outputs.
        model_load_thread_count: How many threads load models side by side.
        model_load_retry_count: How many more times to try a load that fails.
        model_namespacing: Whether two repositories may have models with the same name.
        enable_peer_access: Whether to let GPUs reach each other's memory.
        log_file: The file to log to, in place of the console.
        log_info: Whether to log information, warnings and errors.
        log_warn: Whether to log warnings and errors.
        log_error: Whether to log errors.
        log_format: How the log writes times.
        log_verbose: The level of detailed logging. Above 0 it implies `log_info`.
        metrics: Whether to collect metrics.
        gpu_metrics: Whether to collect those of GPUs. It is off where there is no driver.
        cpu_metrics: Whether to collect those of the CPU.
        metrics_interval: The milliseconds between two collections.
        backend_directory: The folder of backends.
        repo_agent_directory: The folder of repository agents.
        model_load_device_limits: How much of each GPU's memory loading may fill.
        backend_configuration: Settings for each backend, by its name.
        host_policies: Settings for each host policy, by its name.
        metrics_configuration: Settings for metrics, by group.
        python_executable: The interpreter whose packages Python models see, with the library from
            NVIDIA's wheel. The official package has no such option.
        log_callback: Gets the log, in place of the console or `log_file`, as calls with a
            `LogLevel`, a file name, a line, the microseconds since 1970, and the message. They come
            in order, on a thread of devmem's, and the last before `Server.stop` returns.
    """

    model_repository: PathLike | list[PathLike] = field(default_factory=list)
    server_id: str = "triton"
    model_control_mode: ModelControlMode = ModelControlMode.NONE
    startup_models: list[str] = field(default_factory=list)
    strict_model_config: bool = False
    rate_limiter_mode: RateLimitMode = RateLimitMode.OFF
    rate_limiter_resources: list[RateLimiterResource] = field(default_factory=list)
    pinned_memory_pool_size: int = 2**28
    cuda_memory_pool_sizes: dict[int, int] = field(default_factory=dict)
    cache_config: dict[str, dict[str, Any]] = field(default_factory=dict)
    cache_directory: PathLike | None = None
    min_supported_compute_capability: float = 6.0
    exit_on_error: bool = True
    strict_readiness: bool = True
    exit_timeout: int = 30
    buffer_manager_thread_count: int = 0
    model_load_thread_count: int = 4
    model_load_retry_count: int = 0
    model_namespacing: bool = False
    enable_peer_access: bool = True
    log_file: PathLike | None = None
    log_info: bool = False
    log_warn: bool = False
    log_error: bool = False
    log_format: LogFormat = LogFormat.DEFAULT
    log_verbose: int = 0
    metrics: bool = True
    gpu_metrics: bool = True
    cpu_metrics: bool = True
    metrics_interval: int = 2000
    backend_directory: PathLike | None = None
    repo_agent_directory: PathLike | None = None
    model_load_device_limits: list[ModelLoadDeviceLimit] = field(default_factory=list)
    backend_configuration: dict[str, dict[str, str]] = field(default_factory=dict)
    host_policies: dict[str, dict[str, str]] = field(default_factory=dict)
    metrics_configuration: dict[str, dict[str, str]] = field(default_factory=dict)
    python_executable: PathLike | None = None
    log_callback: Callable[[LogLevel, str, int, int, str], object] | None = None


_SWITCHES = """strict_model_config strict_readiness model_namespacing metrics
gpu_metrics cpu_metrics""".split()  # noqa: SIM905
_COUNTS = """exit_timeout buffer_manager_thread_count model_load_thread_count model_load_retry_count
metrics_interval""".split()  # noqa: SIM905


def to_native(api: Api, options: Options) -> Handle:
    """Native options, without the folders, log and `exit_on_error`, which `NativeServer` sets."""
    handle = api.new("ServerOptions")

    def call(name: str, *arguments: object) -> None:
        function = getattr(api, f"ServerOptions{name}")
        function(handle, *(c_string(it, name) if isinstance(it, str) else it for it in arguments))

    def size(value: Any, name: str) -> int:
        return ranges.bounded(value, 0, ranges.MAX_BYTES, name)

    def device(value: Any) -> int:
        return ranges.bounded(value, -1, ranges.MAX_INT, "a device")

    for name in _SWITCHES:
        call(_setter(name), bool(getattr(options, name)))
    if not options.enable_peer_access:  # it is on by default, and always in an older library
        if not api.has("ServerOptionsSetEnablePeerAccess"):
            raise LibraryError(
                "enable_peer_access=False needs Triton's API 1.31, and this library has "
                f"{api.version}: run `devmem install triton` for a later one"
            )
        call("SetEnablePeerAccess", False)
    if not any(map(os.path.exists, ("/dev/nvidiactl", "/dev/dxg"))):
        call("SetGpuMetrics", False)  # with no driver it prints an error, and has nothing to report
    for name in _COUNTS:
        call(_setter(name), ranges.bounded(getattr(options, name), 0, ranges.MAX_INT, name))
    limiter = ranges.member_of(RateLimitMode, options.rate_limiter_mode, "rate_limiter_mode")
    call("SetRateLimiterMode", limiter)
    # Triton's own NONE could load no model that is added later. `Server` refuses what NONE does.
    mode = ranges.member_of(ModelControlMode, options.model_control_mode, "model_control_mode")
    call("SetModelControlMode", mode or ModelControlMode.EXPLICIT)
    call("SetServerId", c_string(options.server_id, "server_id"))
    call("SetMinSupportedComputeCapability", float(options.min_supported_compute_capability))
    call("SetPinnedMemoryPoolByteSize", size(options.pinned_memory_pool_size, "a pool's size"))
    if isinstance(options.startup_models, str):
        raise InvalidType("startup_models must be a list of names, not a str")
    for model in options.startup_models if mode else ["*"]:
        call("SetStartupModel", c_string(model, "a model's name"))
    for number, nbytes in options.cuda_memory_pool_sizes.items():
        call("SetCudaMemoryPoolByteSize", device(number), size(nbytes, "a pool's size"))
    for it in options.rate_limiter_resources:
        call("AddRateLimiterResource", str(it.name), size(it.count, "count"), device(it.device))
    for limit in options.model_load_device_limits:
        where = ranges.member_of(InstanceGroupKind, limit.kind, "kind"), device(limit.device)
        call("SetModelLoadDeviceLimit", *where, float(limit.fraction))
    for cache, config in options.cache_config.items():
        call("SetCacheConfig", str(cache), json.dumps(config))
    for function, groups in (
        ("SetBackendConfig", options.backend_configuration),
        ("SetHostPolicy", options.host_policies),
        ("SetMetricsConfig", options.metrics_configuration),
    ):
        for group, settings in groups.items():
            for key, value in settings.items():
                call(function, str(group), str(key), str(value))
    return handle


def _setter(option: str) -> str:
    return f"Set{option.title().replace('_', '')}"
