"""ONNX Runtime, under the official package's names. The library loads on first use."""

from typing import TYPE_CHECKING, Any

from devmem import lazy
from devmem.ort.api import get_library_path, get_version_string, load_library
from devmem.ort.errors import (
    DeviceReset,
    EngineError,
    EPFail,
    Fail,
    InvalidArgument,
    InvalidGraph,
    InvalidProtobuf,
    ModelLoadCanceled,
    ModelLoaded,
    ModelRequiresCompilation,
    NoModel,
    NoSuchFile,
    NotFound,
    RuntimeException,
    Timeout,
)
from devmem.ort.errors import NotImplemented as NotImplemented
from devmem.ort.options import RunOptions
from devmem.ort.plugins import (
    register_execution_provider_library,
    unregister_execution_provider_library,
)
from devmem.ort.providers import get_all_providers, get_available_providers
from devmem.ort.session import InferenceSession
from devmem.ort.session_options import (
    ExecutionMode,
    ExecutionOrder,
    GraphOptimizationLevel,
    SessionOptions,
)
from devmem.ort.signature import NodeArg

if TYPE_CHECKING:
    from devmem.ort.allocator import Allocator
    from devmem.ort.binding import IOBinding
    from devmem.ort.devices import (
        OrtEpDevice,
        OrtHardwareDevice,
        OrtHardwareDeviceType,
        get_ep_devices,
    )
    from devmem.ort.drop_in import install_as_onnxruntime
    from devmem.ort.environment import (
        disable_telemetry_events,
        enable_telemetry_events,
        get_build_info,
        get_device,
        set_default_logger_severity,
        set_default_logger_verbosity,
    )
    from devmem.ort.memory_info import (
        AllocationDevice,
        MemoryInfo,
        OrtAllocatorType,
        OrtDeviceMemoryType,
        OrtMemoryInfo,
        OrtMemoryInfoDeviceType,
        OrtMemType,
    )
    from devmem.ort.metadata import ModelMetadata
    from devmem.ort.ortvalue import OrtValue, copy_tensors
    from devmem.ort.prepared import PreparedCall

_on_demand, __dir__ = lazy.on_demand(
    __name__,
    allocator="Allocator",
    binding="IOBinding",
    devices="OrtEpDevice OrtHardwareDevice OrtHardwareDeviceType get_ep_devices",
    drop_in="install_as_onnxruntime",
    environment="disable_telemetry_events enable_telemetry_events get_build_info get_device "
    "set_default_logger_severity set_default_logger_verbosity",
    memory_info="AllocationDevice MemoryInfo OrtAllocatorType OrtDeviceMemoryType "
    "OrtMemoryInfoDeviceType OrtMemType OrtMemoryInfo",
    metadata="ModelMetadata",
    ortvalue="OrtValue copy_tensors",
    prepared="PreparedCall",
)

# NotImplemented is public too, but `import *` must not shadow the builtin with it.
__all__ = [
    "AllocationDevice",
    "Allocator",
    "DeviceReset",
    "EPFail",
    "EngineError",
    "ExecutionMode",
    "ExecutionOrder",
    "Fail",
    "GraphOptimizationLevel",
    "IOBinding",
    "InferenceSession",
    "InvalidArgument",
    "InvalidGraph",
    "InvalidProtobuf",
    "MemoryInfo",
    "ModelLoadCanceled",
    "ModelLoaded",
    "ModelMetadata",
    "ModelRequiresCompilation",
    "NoModel",
    "NoSuchFile",
    "NodeArg",
    "NotFound",
    "OrtAllocatorType",
    "OrtDeviceMemoryType",
    "OrtEpDevice",
    "OrtHardwareDevice",
    "OrtHardwareDeviceType",
    "OrtMemType",
    "OrtMemoryInfo",
    "OrtMemoryInfoDeviceType",
    "OrtValue",
    "PreparedCall",
    "RunOptions",
    "RuntimeException",
    "SessionOptions",
    "Timeout",
    "copy_tensors",
    "disable_telemetry_events",
    "enable_telemetry_events",
    "get_all_providers",
    "get_available_providers",
    "get_build_info",
    "get_device",
    "get_ep_devices",
    "get_library_path",
    "get_version_string",
    "install_as_onnxruntime",
    "load_library",
    "register_execution_provider_library",
    "set_default_logger_severity",
    "set_default_logger_verbosity",
    "unregister_execution_provider_library",
]


def __getattr__(name: str) -> Any:
    if name == "__version__":  # the library's, as in the official package
        return get_version_string()
    return _on_demand(name)
