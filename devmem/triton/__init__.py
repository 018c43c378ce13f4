"""Triton Inference Server in this process, under the official `tritonserver` package's names."""

from devmem.dtypes import DataType, MemoryType
from devmem.errors import TritonError
from devmem.triton.api import get_library_path, load_library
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
from devmem.triton.messages import InferenceRequest, InferenceResponse, RequestFlag
from devmem.triton.metrics import Metric, MetricFamily, MetricFormat, MetricKind
from devmem.triton.model import Model, ModelBatchFlag, ModelTxnPropertyFlag
from devmem.triton.options import (
    InstanceGroupKind,
    LogFormat,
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
    "DataType",
    "InferenceRequest",
    "InferenceResponse",
    "InstanceGroupKind",
    "InternalError",
    "InvalidArgumentError",
    "LogFormat",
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
