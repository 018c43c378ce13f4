"""TensorRT 10 and 11, and TensorRT-RTX. The library loads on first use.

Execution is experimental: it has run against a double of the library, and not on a GPU.
"""

from devmem.tensorrt.api import get_library_path, get_version_string, load_library
from devmem.tensorrt.builder import build_serialized_engine
from devmem.tensorrt.context import ExecutionContext
from devmem.tensorrt.engine import Engine
from devmem.tensorrt.inspector import EngineInspector, LayerInformationFormat
from devmem.tensorrt.logger import Logger
from devmem.tensorrt.runtime import Runtime, init_libnvinfer_plugins
from devmem.tensorrt.signature import TensorIOMode, TensorLocation, nptype, volume

__all__ = [
    "Engine",
    "EngineInspector",
    "ExecutionContext",
    "LayerInformationFormat",
    "Logger",
    "Runtime",
    "TensorIOMode",
    "TensorLocation",
    "build_serialized_engine",
    "get_library_path",
    "get_version_string",
    "init_libnvinfer_plugins",
    "load_library",
    "nptype",
    "volume",
]
