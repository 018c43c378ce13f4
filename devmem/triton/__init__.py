"""Triton Inference Server in this process, under the official `tritonserver` package's names.

A `Server` serves the models in a repository, and any that you add. A `Model` sends them requests:

>>> from devmem import triton
>>> with triton.Server() as server:
...     x = y = ("float32", [-1])
...     model = server.add_model("twice", lambda x: {"y": x + x}, inputs={"x": x}, outputs={"y": y})
...     outputs = model.run({"x": [1, 2, 3]})
>>> outputs["y"].to_numpy().tolist()
[2.0, 4.0, 6.0]

Each output is a `Tensor`, a kind of `devmem.Buffer`, which stays valid after the server has
stopped. `Model.infer` sends a request without waiting, and reads the responses of models that
stream. `Model.arun` and `Model.async_infer` do the same under asyncio.

It has run on the CPU, and not on a GPU.
"""

from devmem import __version__ as __version__
from devmem.dtypes import DataType, MemoryType
from devmem.errors import TritonError
from devmem.triton.errors import (
    AlreadyExistsError,
    CancelledError,
    InternalError,
    InvalidArgumentError,
    NotFoundError,
    UnavailableError,
    UnknownError,
    UnsupportedError,
)
from devmem.triton.iterators import AsyncResponseIterator, ResponseIterator
from devmem.triton.library import get_library_path, load_library
from devmem.triton.memory import DLDeviceType, MemoryBuffer
from devmem.triton.messages import InferenceRequest, InferenceResponse, RequestContext, RequestFlag
from devmem.triton.metrics import Metric, MetricFamily, MetricFormat, MetricKind
from devmem.triton.model import Model, ModelBatchFlag, ModelTxnPropertyFlag
from devmem.triton.options import (
    InstanceGroupKind,
    LogFormat,
    LogLevel,
    ModelControlMode,
    ModelLoadDeviceLimit,
    Options,
    RateLimiterResource,
    RateLimitMode,
)
from devmem.triton.server import Server
from devmem.triton.tensor import Tensor

__all__ = [
    "AlreadyExistsError",
    "AsyncResponseIterator",
    "CancelledError",
    "DLDeviceType",
    "DataType",
    "InferenceRequest",
    "InferenceResponse",
    "InstanceGroupKind",
    "InternalError",
    "InvalidArgumentError",
    "LogFormat",
    "LogLevel",
    "MemoryBuffer",
    "MemoryType",
    "Metric",
    "MetricFamily",
    "MetricFormat",
    "MetricKind",
    "Model",
    "ModelBatchFlag",
    "ModelControlMode",
    "ModelLoadDeviceLimit",
    "ModelTxnPropertyFlag",
    "NotFoundError",
    "Options",
    "RateLimitMode",
    "RateLimiterResource",
    "RequestContext",
    "RequestFlag",
    "ResponseIterator",
    "Server",
    "Tensor",
    "TritonError",
    "UnavailableError",
    "UnknownError",
    "UnsupportedError",
    "get_library_path",
    "load_library",
]
