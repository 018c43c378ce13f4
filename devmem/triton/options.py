"""How a server is set up."""

from __future__ import annotations

import enum
import json
import os
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from devmem import ranges
from devmem.handle import Handle
from devmem.library import PathLike
from devmem.triton.api import Api, c_string
from devmem.triton.errors import InvalidType
from devmem_raw import tritonserver as raw


class ModelControlMode(enum.IntEnum):
    NONE = raw.TRITONSERVER_MODEL_CONTROL_NONE
    POLL = raw.TRITONSERVER_MODEL_CONTROL_POLL
    EXPLICIT = raw.TRITONSERVER_MODEL_CONTROL_EXPLICIT


class RateLimitMode(enum.IntEnum):
    OFF = raw.TRITONSERVER_RATE_LIMIT_OFF
    EXEC_COUNT = raw.TRITONSERVER_RATE_LIMIT_EXEC_COUNT


class LogFormat(enum.IntEnum):
    DEFAULT = raw.TRITONSERVER_LOG_DEFAULT
    ISO8601 = raw.TRITONSERVER_LOG_ISO8601


class InstanceGroupKind(enum.IntEnum):
    AUTO = raw.TRITONSERVER_INSTANCEGROUPKIND_AUTO
    CPU = raw.TRITONSERVER_INSTANCEGROUPKIND_CPU
    GPU = raw.TRITONSERVER_INSTANCEGROUPKIND_GPU
    MODEL = raw.TRITONSERVER_INSTANCEGROUPKIND_MODEL


class RateLimiterResource(NamedTuple):
    name: str
    count: int  # type: ignore[assignment]
    device: int


class ModelLoadDeviceLimit(NamedTuple):
    kind: InstanceGroupKind
    device: int
    fraction: float


@dataclass
class Options:
    """The official package's options, with its defaults. Times are in seconds, except as noted.

    A directory of None is the one that came with the library. `python_executable` is devmem's own:
    the interpreter whose packages Python models see, with the library from NVIDIA's wheel.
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
    """In milliseconds."""
    backend_directory: PathLike | None = None
    repo_agent_directory: PathLike | None = None
    model_load_device_limits: list[ModelLoadDeviceLimit] = field(default_factory=list)
    backend_configuration: dict[str, dict[str, str]] = field(default_factory=dict)
    host_policies: dict[str, dict[str, str]] = field(default_factory=dict)
    metrics_configuration: dict[str, dict[str, str]] = field(default_factory=dict)
    python_executable: PathLike | None = None


_SWITCHES = """strict_model_config strict_readiness model_namespacing enable_peer_access metrics
gpu_metrics cpu_metrics""".split()  # noqa: SIM905
_COUNTS = """exit_timeout buffer_manager_thread_count model_load_thread_count model_load_retry_count
log_verbose metrics_interval""".split()  # noqa: SIM905


def to_native(api: Api, options: Options) -> Handle:
    """Everything but the folders and `exit_on_error`, which the server sees to."""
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
    is_on = bool(options.log_verbose)
    for name in ("log_info", "log_warn", "log_error"):  # each level implies the graver ones
        is_on = is_on or bool(getattr(options, name))
        call(_setter(name), is_on)
    if not any(map(os.path.exists, ("/dev/nvidiactl", "/dev/dxg"))):
        call("SetGpuMetrics", False)  # with no driver it prints an error, and has nothing to report
    for name in _COUNTS:
        call(_setter(name), ranges.bounded(getattr(options, name), 0, ranges.MAX_INT, name))
    for name, kind in (
        ("model_control_mode", ModelControlMode),
        ("rate_limiter_mode", RateLimitMode),
        ("log_format", LogFormat),
    ):
        call(_setter(name), ranges.member_of(kind, getattr(options, name), name))
    call("SetServerId", c_string(options.server_id, "server_id"))
    call("SetLogFile", os.fsdecode(options.log_file or ""))
    call("SetMinSupportedComputeCapability", float(options.min_supported_compute_capability))
    call("SetPinnedMemoryPoolByteSize", size(options.pinned_memory_pool_size, "a pool's size"))
    if isinstance(options.startup_models, str):
        raise InvalidType("startup_models must be a list of names, not a str")
    for model in options.startup_models:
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
