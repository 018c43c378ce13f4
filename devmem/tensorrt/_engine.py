"""Loads a plan, and holds the engine that its wrappers and contexts share."""

from __future__ import annotations

import contextlib
import os
from functools import partial
from typing import Any

from devmem import cuda
from devmem._core import diagnose
from devmem._tensor.convert import as_tensor
from devmem._tensor.view import TensorView
from devmem.cuda.runtime import get_runtime
from devmem.dtypes import DataType
from devmem.errors import TensorRTError
from devmem.tensorrt import errors
from devmem.tensorrt._abi.objects import NativeObject, Scope, shape_of
from devmem.tensorrt._ports import Port, Shape, Signature
from devmem_raw import tensorrt as raw

# The smallest, best and largest shape of an optimization profile.
SELECTORS = raw.OptProfileSelector_kMIN, raw.OptProfileSelector_kOPT, raw.OptProfileSelector_kMAX

_ONNX = "not a plan, and looks like ONNX; build_serialized_engine makes a plan of that"
# Words in TensorRT's message about a plan, and what they mean.
_COMPLAINTS = {
    "magicTag": "not a plan for this edition of TensorRT",
    "header.size": "cut off, or has bytes added; fetch or build it again",
    "minBufferSize": "too short to be a plan",
}


class LoadedEngine:
    """The state behind an Engine: a deserialized plan, on the device that was current then.

    It cannot be closed, and is released when its Engine, contexts and inspectors have all let go.
    """

    def __init__(self, runtime: NativeObject, plan: Any) -> None:
        name, data = _read(plan)
        if not data.nbytes:
            raise errors.invalid_argument(f"{name} is empty")
        # With no GPU or no libcudart, what TensorRT has to say about the plan comes first.
        self.releasing: Scope = contextlib.nullcontext
        if cuda.is_available():  # needed: it is released on the device that loaded it
            self.releasing = partial(get_runtime().releasing, cuda.current_device())
        arguments = "ICudaEngine", "deserializeCudaEngine", data.address, data.nbytes
        try:
            self.native = runtime.child(f"loading {name}", *arguments, scope=self.releasing)
        except TensorRTError as error:
            raise _explained(error, name, data) from None
        self.device = cuda.current_device()
        self.signature = Signature(self.native)

    def on_device(self) -> contextlib.AbstractContextManager[None]:  # needed: each call
        """Makes the engine's device current for a block."""
        return get_runtime().on(self.device)

    def child(self, *arguments: Any, keep: object = None) -> NativeObject:
        """`NativeObject.child`, for an object that is made and destroyed on the engine's device."""
        with self.on_device():
            return self.native.child(*arguments, keep=keep, scope=self.releasing)

    def profile_shapes(self, port: Port, profile: int) -> list[Shape]:
        """An input's smallest, best and largest shape in a profile."""
        if -1 not in port.shape:
            return [port.shape] * len(SELECTORS)
        ask = partial(self.native.getProfileShape, port.encoded, profile)
        return [shape_of(ask(it), port.name) for it in SELECTORS]


def engine_among(arguments: tuple[object, ...], advice: str) -> LoadedEngine:
    """The argument of a public class that only devmem constructs. A user's call gets `advice`."""
    if not arguments or not isinstance(arguments[0], LoadedEngine):
        raise TypeError(advice)
    return arguments[0]


def read_file(path: str, what: str) -> bytes:
    """The contents of a file that holds `what`. Raises TensorRTError if it cannot be read."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise errors.invalid_argument(f"cannot read {what} from {path}: {error}") from error


def _read(plan: Any) -> tuple[str, TensorView]:
    """What to call the plan in an error, and its bytes."""
    if isinstance(plan, (str, os.PathLike)):
        path = os.fsdecode(plan)
        data = read_file(path, "a plan")
        return path, TensorView.of_bytes(data, (len(data),), DataType.UINT8)
    tensor = as_tensor(plan, in_place=True)
    tensor.prepare_host_access(writes=False)
    return "the plan", tensor


def _explained(error: TensorRTError, name: str, data: TensorView) -> TensorRTError:
    """`error`, which starts with what is wrong with the plan if that can be told."""
    start = data._replace(nbytes=min(data.nbytes, 64)).read()
    cause = _ONNX if start.startswith(diagnose.ONNX) else diagnose.file_type(start)
    cause = cause or next((it for words, it in _COMPLAINTS.items() if words in str(error)), None)
    if cause:
        said = str(error).removeprefix(f"loading {name} failed: ")
        error.args = (f"{name} is {cause}. The library says: {said}",)
    return error
