"""Calls to any function of ONNX Runtime's C API, on devmem's objects. These are unchecked.

>>> import ctypes
>>> from devmem import ort
>>> from devmem.ort import raw
>>> count = ctypes.c_size_t()
>>> with ort.InferenceSession("double.onnx") as session:
...     raw.check(raw.functions().SessionGetInputCount(raw.handle(session), count))
>>> count.value
1
"""

from __future__ import annotations

from ctypes import c_void_p

from devmem._core.handle import LentPointer, state_of
from devmem.errors import DataTypeError
from devmem.mr._base import handle_of
from devmem.ort._native.api import get_api, get_library
from devmem.ort._run.options import native_of
from devmem.ort._values import tensors
from devmem.ort._values.devices import of_place
from devmem.ort.allocator import Allocator
from devmem.ort.memory_info import MemoryInfo
from devmem.ort.ortvalue import OrtValue
from devmem.ort.run_options import RunOptions
from devmem.ort.session import InferenceSession
from devmem_raw import onnxruntime

__all__ = ["check", "env", "functions", "handle"]


def functions() -> onnxruntime.OrtApi:
    """The loaded library's `OrtApi`.

    Reading a slot that the library is too old to have raises an AttributeError that names the
    version. Some functions crash unless the library has an environment, so this makes it.
    """
    api = get_api()
    base = onnxruntime.Functions(api.dll).OrtGetApiBase().contents
    table: onnxruntime.OrtApi = base.GetApi(api.version).contents
    return table


def env() -> c_void_p:
    """The process's `OrtEnv`, which lasts as long as the process. Never release it."""
    return c_void_p(get_api().env)


def handle(owner: InferenceSession | OrtValue | RunOptions | Allocator | MemoryInfo) -> c_void_p:
    """The native object of `owner`, which stays valid while you hold the result. Never release it.

    An OrtValue must be a tensor. Its native value shares its memory, unless it holds strings. That
    of a RunOptions is replaced when one of its settings changes.

    Raises ClosedError if `owner` is closed, and DataTypeError for any other kind of object.

    A classifier's native session may have hidden outputs after the model's own.
    """
    native: c_void_p
    if isinstance(owner, InferenceSession):
        native = state_of(owner).model.handle
    elif isinstance(owner, OrtValue):
        tensor = state_of(owner)
        block = tensor.allocation
        block.wait_for_pending(tensor.offset, tensor.nbytes, True)
        native = tensors.to_native(get_api(), tensor, of_place(block, block.resource))
    elif isinstance(owner, RunOptions):
        native = native_of(owner)
    elif isinstance(owner, Allocator):
        native = handle_of(owner)
    elif isinstance(owner, MemoryInfo):
        native = c_void_p(owner._as_parameter_)
    else:
        raise DataTypeError(f"{type(owner).__name__} has no native object to lend")
    return LentPointer(native.value, native)


def check(status: int | None) -> None:
    """Raises the OrtError for `status`, which a function returned, unless it is null.

    It releases the status.
    """
    get_library().check(status)
