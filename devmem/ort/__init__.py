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

if TYPE_CHECKING:
    from devmem.ort._standin.aliases import install_as_onnxruntime as install_as_onnxruntime
    from devmem.ort.allocator import Allocator as Allocator
    from devmem.ort.allocator import OrtArenaCfg as OrtArenaCfg
    from devmem.ort.allocator import create_and_register_allocator as create_and_register_allocator
    from devmem.ort.allocator import (
        create_and_register_allocator_v2 as create_and_register_allocator_v2,
    )
    from devmem.ort.binding import IOBinding as IOBinding
    from devmem.ort.binding import PreparedCall as PreparedCall
    from devmem.ort.binding import SessionIOBinding as SessionIOBinding
    from devmem.ort.capi import ModelPackage as ModelPackage
    from devmem.ort.capi import ModelPackageWriteMode as ModelPackageWriteMode
    from devmem.ort.compiler import ModelCompiler as ModelCompiler
    from devmem.ort.compiler import OrtCompileApiFlags as OrtCompileApiFlags
    from devmem.ort.compiler import OrtExternalInitializerInfo as OrtExternalInitializerInfo
    from devmem.ort.devices import OrtDevice as OrtDevice
    from devmem.ort.devices import OrtDeviceVendorId as OrtDeviceVendorId
    from devmem.ort.devices import OrtEpDevice as OrtEpDevice
    from devmem.ort.devices import OrtHardwareDevice as OrtHardwareDevice
    from devmem.ort.devices import OrtHardwareDeviceType as OrtHardwareDeviceType
    from devmem.ort.devices import OrtSyncStream as OrtSyncStream
    from devmem.ort.devices import get_ep_devices as get_ep_devices
    from devmem.ort.environment import disable_telemetry_events as disable_telemetry_events
    from devmem.ort.environment import enable_telemetry_events as enable_telemetry_events
    from devmem.ort.environment import get_build_info as get_build_info
    from devmem.ort.environment import get_device as get_device
    from devmem.ort.environment import get_library_path as get_library_path
    from devmem.ort.environment import get_version_string as get_version_string
    from devmem.ort.environment import has_collective_ops as has_collective_ops
    from devmem.ort.environment import load_library as load_library
    from devmem.ort.environment import preload_dlls as preload_dlls
    from devmem.ort.environment import print_debug_info as print_debug_info
    from devmem.ort.environment import set_default_logger_callback as set_default_logger_callback
    from devmem.ort.environment import set_default_logger_severity as set_default_logger_severity
    from devmem.ort.environment import set_default_logger_verbosity as set_default_logger_verbosity
    from devmem.ort.environment import set_global_thread_pool_sizes as set_global_thread_pool_sizes
    from devmem.ort.environment import set_seed as set_seed
    from devmem.ort.ep_context import OrtEpContextData as OrtEpContextData
    from devmem.ort.ep_context import OrtEpContextDataBuffer as OrtEpContextDataBuffer
    from devmem.ort.errors import DeviceReset as DeviceReset
    from devmem.ort.errors import EngineError as EngineError
    from devmem.ort.errors import EPFail as EPFail
    from devmem.ort.errors import Fail as Fail
    from devmem.ort.errors import InvalidArgument as InvalidArgument
    from devmem.ort.errors import InvalidGraph as InvalidGraph
    from devmem.ort.errors import InvalidProtobuf as InvalidProtobuf
    from devmem.ort.errors import ModelLoadCanceled as ModelLoadCanceled
    from devmem.ort.errors import ModelLoaded as ModelLoaded
    from devmem.ort.errors import ModelRequiresCompilation as ModelRequiresCompilation
    from devmem.ort.errors import NoModel as NoModel
    from devmem.ort.errors import NoSuchFile as NoSuchFile
    from devmem.ort.errors import NotFound as NotFound
    from devmem.ort.errors import NotImplemented as NotImplemented
    from devmem.ort.errors import RuntimeException as RuntimeException
    from devmem.ort.errors import Timeout as Timeout
    from devmem.ort.lora import AdapterFormat as AdapterFormat
    from devmem.ort.lora import LoraAdapter as LoraAdapter
    from devmem.ort.memory_info import AllocationDevice as AllocationDevice
    from devmem.ort.memory_info import MemoryInfo as MemoryInfo
    from devmem.ort.memory_info import OrtAllocatorType as OrtAllocatorType
    from devmem.ort.memory_info import OrtDeviceMemoryType as OrtDeviceMemoryType
    from devmem.ort.memory_info import OrtMemoryInfo as OrtMemoryInfo
    from devmem.ort.memory_info import OrtMemoryInfoDeviceType as OrtMemoryInfoDeviceType
    from devmem.ort.memory_info import OrtMemType as OrtMemType
    from devmem.ort.metadata import MemoryStats as MemoryStats
    from devmem.ort.metadata import ModelMetadata as ModelMetadata
    from devmem.ort.metadata import OrtEpAssignedNode as OrtEpAssignedNode
    from devmem.ort.metadata import OrtEpAssignedSubgraph as OrtEpAssignedSubgraph
    from devmem.ort.operators import Operator as Operator
    from devmem.ort.operators import operator as operator
    from devmem.ort.ortvalue import OrtValue as OrtValue
    from devmem.ort.ortvalue import copy_tensors as copy_tensors
    from devmem.ort.packages import ModelPackageComponentContext as ModelPackageComponentContext
    from devmem.ort.packages import ModelPackageContext as ModelPackageContext
    from devmem.ort.packages import ModelPackageOptions as ModelPackageOptions
    from devmem.ort.providers import get_all_providers as get_all_providers
    from devmem.ort.providers import get_available_providers as get_available_providers
    from devmem.ort.providers import (
        register_execution_provider_library as register_execution_provider_library,
    )
    from devmem.ort.providers import (
        unregister_execution_provider_library as unregister_execution_provider_library,
    )
    from devmem.ort.run_options import RunOptions as RunOptions
    from devmem.ort.session import InferenceSession as InferenceSession
    from devmem.ort.session_options import ExecutionMode as ExecutionMode
    from devmem.ort.session_options import ExecutionOrder as ExecutionOrder
    from devmem.ort.session_options import GraphOptimizationLevel as GraphOptimizationLevel
    from devmem.ort.session_options import (
        OrtExecutionProviderDevicePolicy as OrtExecutionProviderDevicePolicy,
    )
    from devmem.ort.session_options import SessionOptions as SessionOptions
    from devmem.ort.signature import NodeArg as NodeArg
    from devmem.ort.sparse import OrtSparseFormat as OrtSparseFormat
    from devmem.ort.sparse import SparseTensor as SparseTensor
    from devmem.ort.stepper import Stepper as Stepper

# The same names for run time, by the module that is imported when one of them is first used.
_NAMES = {
    "allocator": "Allocator OrtArenaCfg create_and_register_allocator "
    "create_and_register_allocator_v2",
    "binding": "IOBinding PreparedCall SessionIOBinding",
    "capi": "ModelPackage ModelPackageWriteMode",
    "compiler": "ModelCompiler OrtCompileApiFlags OrtExternalInitializerInfo",
    "devices": "OrtDevice OrtDeviceVendorId OrtEpDevice OrtHardwareDevice OrtHardwareDeviceType "
    "OrtSyncStream get_ep_devices",
    "environment": "disable_telemetry_events enable_telemetry_events get_build_info get_device "
    "get_library_path get_version_string has_collective_ops load_library preload_dlls "
    "print_debug_info set_default_logger_callback set_default_logger_severity "
    "set_default_logger_verbosity set_global_thread_pool_sizes set_seed",
    "ep_context": "OrtEpContextData OrtEpContextDataBuffer",
    "errors": "DeviceReset EPFail EngineError Fail InvalidArgument InvalidGraph InvalidProtobuf "
    "ModelLoadCanceled ModelLoaded ModelRequiresCompilation NoModel NoSuchFile NotFound "
    "NotImplemented RuntimeException Timeout",
    "lora": "AdapterFormat LoraAdapter",
    "memory_info": "AllocationDevice MemoryInfo OrtAllocatorType OrtDeviceMemoryType OrtMemType "
    "OrtMemoryInfo OrtMemoryInfoDeviceType",
    "metadata": "MemoryStats ModelMetadata OrtEpAssignedNode OrtEpAssignedSubgraph",
    "operators": "Operator operator",
    "ortvalue": "OrtValue copy_tensors",
    "packages": "ModelPackageComponentContext ModelPackageContext ModelPackageOptions",
    "providers": "get_all_providers get_available_providers register_execution_provider_library "
    "unregister_execution_provider_library",
    "run_options": "RunOptions",
    "session": "InferenceSession",
    "session_options": "ExecutionMode ExecutionOrder GraphOptimizationLevel "
    "OrtExecutionProviderDevicePolicy SessionOptions",
    "signature": "NodeArg",
    "sparse": "OrtSparseFormat SparseTensor",
    "stepper": "Stepper",
    "_standin.aliases": "install_as_onnxruntime",
}
_on_demand, __dir__ = lazy.on_demand(__name__, _NAMES, adopts=True)

if not TYPE_CHECKING:
    # NotImplemented is public too, but `import *` must not shadow the builtin with it.
    __all__ = sorted({*" ".join(_NAMES.values()).split()} - {"NotImplemented"})
    _on_demand("InferenceSession")  # every program needs it, and a fork or exit may bar imports


def __getattr__(name: str) -> Any:
    if name == "__version__":  # the library's, as in the official package
        return _on_demand("get_version_string")()
    return _on_demand(name)
