"""What concerns the whole process: the library's build, its logs and its telemetry."""

from __future__ import annotations

from devmem import ranges
from devmem.ort.api import get_api
from devmem.ort.providers import get_available_providers
from devmem_raw import onnxruntime as raw


def get_build_info() -> str:
    return str(get_api().GetBuildInfoString().decode(errors="replace"))


def get_device() -> str:
    """What the library was built for: "GPU" if it has the CUDA or ROCm provider, else "CPU"."""
    gpu = {"CUDAExecutionProvider", "ROCMExecutionProvider", "MIGraphXExecutionProvider"}
    return "GPU" if gpu.intersection(get_available_providers()) else "CPU"


def set_default_logger_severity(severity: int) -> None:
    """From 0 (verbose) to 4 (fatal), for sessions made later. The default is 2 (warning).

    Messages go to the `devmem.ort` logger.
    """
    api = get_api()
    level = ranges.bounded(severity, 0, raw.ORT_LOGGING_LEVEL_FATAL, "severity")
    api.UpdateEnvWithCustomLogLevel(api.env, level)


def set_default_logger_verbosity(verbosity: int) -> None:
    """Changes nothing: it concerns debug builds of the library, and the C API cannot set it."""
    ranges.integer(verbosity, "verbosity")


def enable_telemetry_events() -> None:
    """Has no effect unless ORT_DISABLE_TELEMETRY=0 was set before the library loaded."""
    api = get_api()
    if api.telemetry_allowed:
        api.EnableTelemetryEvents(api.env)


def disable_telemetry_events() -> None:
    api = get_api()
    api.DisableTelemetryEvents(api.env)
