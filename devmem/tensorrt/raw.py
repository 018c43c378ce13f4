"""Calls to TensorRT's virtual methods, on devmem's objects. These are unchecked.

>>> from devmem import tensorrt
>>> from devmem.tensorrt import raw
>>> plan = tensorrt.build_serialized_engine("chain.onnx")
>>> with tensorrt.Runtime().deserialize_cuda_engine(plan) as engine:
...     raw.method(engine, "getNbIOTensors")()
2
"""

from __future__ import annotations

from ctypes import c_void_p
from typing import Any, Callable

from devmem._core.handle import LentPointer, state_of
from devmem.errors import DataTypeError
from devmem.tensorrt._abi.objects import NativeObject
from devmem.tensorrt.context import ExecutionContext
from devmem.tensorrt.engine import Engine
from devmem.tensorrt.runtime import Runtime

__all__ = ["handle", "method"]


def handle(owner: Runtime | Engine | ExecutionContext) -> c_void_p:
    """The C++ object of `owner`, which stays valid while you hold the result. Never destroy it.

    Raises ClosedError if `owner` is closed, and DataTypeError for any other kind of object.
    """
    native = _native(owner)
    return LentPointer(native.address, native)


def method(owner: Runtime | Engine | ExecutionContext, name: str) -> Callable[..., Any]:
    """The virtual method `name` of `owner`, which it keeps alive. It takes C's arguments.

    Raises TensorRTError unless `devmem_raw` declares that method for the loaded release.
    """
    return _native(owner).unchecked(name)


def _native(owner: object) -> NativeObject:
    if isinstance(owner, Runtime):
        return state_of(owner)
    if isinstance(owner, Engine):
        return state_of(owner).native
    if isinstance(owner, ExecutionContext):
        return state_of(owner).native
    raise DataTypeError(f"expected a Runtime, an Engine or an ExecutionContext, not {owner!r}")
