"""Run ONNX models on ONNX Runtime, with the API of the official `onnxruntime` package.

>>> import numpy as np
>>> from devmem import ort
>>> x = np.array([[1, 2, 3, 4]], dtype=np.float32)
>>> with ort.InferenceSession("double.onnx") as session:  # y = x + x
...     print(session.get_inputs())
...     (y,) = session.run(None, {"x": x})
[NodeArg(name='x', type='tensor(float)', shape=['N', 4])]
>>> y.tolist()
[[2.0, 4.0, 6.0, 8.0]]

Start with `InferenceSession`. `SessionOptions` and `RunOptions` configure it, and `OrtValue`,
`IOBinding` and `Allocator` keep tensors on a device.

libonnxruntime is loaded on first use, and not by this import. LibraryError is raised then if it
cannot be found, and whenever it is too old for a feature. Its own failures are OrtErrors, with
the official package's names.
"""

from typing import TYPE_CHECKING, Any

from devmem._core import lazy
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
from devmem.ort.library import get_library_path, get_version_string, load_library
from devmem.ort.plugins import (
    register_execution_provider_library,
    unregister_execution_provider_library,
)
from devmem.ort.providers import get_all_providers, get_available_providers
from devmem.ort.run_options import RunOptions
from devmem.ort.session import InferenceSession
from devmem.ort.session_options import (
    ExecutionMode,
    ExecutionOrder,
    GraphOptimizationLevel,
    OrtExecutionProviderDevicePolicy,
    SessionOptions,
)
from devmem.ort.signature import NodeArg

if TYPE_CHECKING:
    from devmem.ort._standin.aliases import install_as_onnxruntime
    from devmem.ort.absent import (
        ModelPackage,
        ModelPackageComponentContext,
        ModelPackageContext,
        ModelPackageOptions,
        ModelPackageWriteMode,
        OrtEpContextData,
        OrtEpContextDataBuffer,
    )
    from devmem.ort.allocator import Allocator
    from devmem.ort.arenas import (
        OrtArenaCfg,
        create_and_register_allocator,
        create_and_register_allocator_v2,
    )
    from devmem.ort.binding import IOBinding
    from devmem.ort.compiler import ModelCompiler, OrtCompileApiFlags, OrtExternalInitializerInfo
    from devmem.ort.device import OrtDevice, OrtDeviceVendorId
    from devmem.ort.devices import (
        OrtEpDevice,
        OrtHardwareDevice,
        OrtHardwareDeviceType,
        get_ep_devices,
    )
    from devmem.ort.environment import (
        disable_telemetry_events,
        enable_telemetry_events,
        get_build_info,
        get_device,
        has_collective_ops,
        print_debug_info,
        set_default_logger_callback,
        set_default_logger_severity,
        set_default_logger_verbosity,
        set_global_thread_pool_sizes,
        set_seed,
    )
    from devmem.ort.lora import AdapterFormat, LoraAdapter
    from devmem.ort.memory_info import (
        AllocationDevice,
        MemoryInfo,
        OrtAllocatorType,
        OrtDeviceMemoryType,
        OrtMemoryInfo,
        OrtMemoryInfoDeviceType,
        OrtMemType,
    )
    from devmem.ort.memory_stats import MemoryStats
    from devmem.ort.metadata import ModelMetadata
    from devmem.ort.ortvalue import OrtValue, copy_tensors
    from devmem.ort.placement import OrtEpAssignedNode, OrtEpAssignedSubgraph
    from devmem.ort.preload import preload_dlls
    from devmem.ort.prepared import PreparedCall
    from devmem.ort.session_binding import SessionIOBinding
    from devmem.ort.sparse import OrtSparseFormat, SparseTensor
    from devmem.ort.stepper import Stepper
    from devmem.ort.sync_stream import OrtSyncStream

_on_demand, __dir__ = lazy.on_demand(
    __name__,
    absent="ModelPackage ModelPackageComponentContext ModelPackageContext ModelPackageOptions "
    "ModelPackageWriteMode OrtEpContextData OrtEpContextDataBuffer",
    allocator="Allocator",
    arenas="OrtArenaCfg create_and_register_allocator create_and_register_allocator_v2",
    binding="IOBinding",
    compiler="ModelCompiler OrtCompileApiFlags OrtExternalInitializerInfo",
    device="OrtDevice OrtDeviceVendorId",
    devices="OrtEpDevice OrtHardwareDevice OrtHardwareDeviceType get_ep_devices",
    environment="disable_telemetry_events enable_telemetry_events get_build_info get_device "
    "has_collective_ops print_debug_info set_default_logger_callback "
    "set_default_logger_severity set_default_logger_verbosity "
    "set_global_thread_pool_sizes set_seed",
    lora="AdapterFormat LoraAdapter",
    memory_info="AllocationDevice MemoryInfo OrtAllocatorType OrtDeviceMemoryType "
    "OrtMemoryInfoDeviceType OrtMemType OrtMemoryInfo",
    memory_stats="MemoryStats",
    metadata="ModelMetadata",
    ortvalue="OrtValue copy_tensors",
    placement="OrtEpAssignedNode OrtEpAssignedSubgraph",
    preload="preload_dlls",
    prepared="PreparedCall",
    session_binding="SessionIOBinding",
    sparse="OrtSparseFormat SparseTensor",
    stepper="Stepper",
    sync_stream="OrtSyncStream",
    **{"_standin.aliases": "install_as_onnxruntime"},
)

# NotImplemented is public too, but `import *` must not shadow the builtin with it.
__all__ = [
    "AdapterFormat",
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
    "LoraAdapter",
    "MemoryInfo",
    "MemoryStats",
    "ModelCompiler",
    "ModelLoadCanceled",
    "ModelLoaded",
    "ModelMetadata",
    "ModelPackage",
    "ModelPackageComponentContext",
    "ModelPackageContext",
    "ModelPackageOptions",
    "ModelPackageWriteMode",
    "ModelRequiresCompilation",
    "NoModel",
    "NoSuchFile",
    "NodeArg",
    "NotFound",
    "OrtAllocatorType",
    "OrtArenaCfg",
    "OrtCompileApiFlags",
    "OrtDevice",
    "OrtDeviceMemoryType",
    "OrtDeviceVendorId",
    "OrtEpAssignedNode",
    "OrtEpAssignedSubgraph",
    "OrtEpContextData",
    "OrtEpContextDataBuffer",
    "OrtEpDevice",
    "OrtExecutionProviderDevicePolicy",
    "OrtExternalInitializerInfo",
    "OrtHardwareDevice",
    "OrtHardwareDeviceType",
    "OrtMemType",
    "OrtMemoryInfo",
    "OrtMemoryInfoDeviceType",
    "OrtSparseFormat",
    "OrtSyncStream",
    "OrtValue",
    "PreparedCall",
    "RunOptions",
    "RuntimeException",
    "SessionIOBinding",
    "SessionOptions",
    "SparseTensor",
    "Stepper",
    "Timeout",
    "copy_tensors",
    "create_and_register_allocator",
    "create_and_register_allocator_v2",
    "disable_telemetry_events",
    "enable_telemetry_events",
    "get_all_providers",
    "get_available_providers",
    "get_build_info",
    "get_device",
    "get_ep_devices",
    "get_library_path",
    "get_version_string",
    "has_collective_ops",
    "install_as_onnxruntime",
    "load_library",
    "preload_dlls",
    "print_debug_info",
    "register_execution_provider_library",
    "set_default_logger_callback",
    "set_default_logger_severity",
    "set_default_logger_verbosity",
    "set_global_thread_pool_sizes",
    "set_seed",
    "unregister_execution_provider_library",
]


def __getattr__(name: str) -> Any:
    if name == "__version__":  # the library's, as in the official package
        return get_version_string()
    return _on_demand(name)
