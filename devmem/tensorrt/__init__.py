"""Builds, loads and runs engines with TensorRT 10 or 11, or with TensorRT-RTX.

`build_serialized_engine` compiles an ONNX model into a plan, which is bytes. A `Runtime` loads a
plan onto the GPU as an `Engine`, and an `ExecutionContext` runs that:

>>> from devmem import tensorrt
>>> plan = tensorrt.build_serialized_engine("chain.onnx")  # a model that adds 4
>>> engine = tensorrt.Runtime().deserialize_cuda_engine(plan)
>>> list(engine)
['tensor_0', 'tensor_4']
>>> with engine.create_execution_context() as context:
...     context.run({"tensor_0": [1.0]})["tensor_4"].tolist()
[5.0]

The library loads on first use. Execution is experimental: it has run against a double of the
library, and not on a GPU.
"""

from devmem.tensorrt.builder import build_serialized_engine
from devmem.tensorrt.context import ExecutionContext
from devmem.tensorrt.engine import Engine
from devmem.tensorrt.inspector import EngineInspector, LayerInformationFormat
from devmem.tensorrt.library import get_library_path, get_version_string, load_library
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
