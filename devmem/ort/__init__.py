"""ONNX Runtime, under the official package's names. The library loads on first use."""

from devmem.ort.api import get_library_path, get_version_string, load_library
from devmem.ort.errors import (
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
)
from devmem.ort.errors import NotImplemented as NotImplemented
from devmem.ort.options import ExecutionMode, GraphOptimizationLevel, RunOptions, SessionOptions
from devmem.ort.prepared import PreparedCall
from devmem.ort.providers import get_available_providers
from devmem.ort.session import InferenceSession
from devmem.ort.signature import NodeArg

# NotImplemented is public too, but `import *` must not shadow the builtin with it.
__all__ = [
    "EPFail",
    "EngineError",
    "ExecutionMode",
    "Fail",
    "GraphOptimizationLevel",
    "InferenceSession",
    "InvalidArgument",
    "InvalidGraph",
    "InvalidProtobuf",
    "ModelLoadCanceled",
    "ModelLoaded",
    "ModelRequiresCompilation",
    "NoModel",
    "NoSuchFile",
    "NodeArg",
    "NotFound",
    "PreparedCall",
    "RunOptions",
    "RuntimeException",
    "SessionOptions",
    "get_available_providers",
    "get_library_path",
    "get_version_string",
    "load_library",
]
