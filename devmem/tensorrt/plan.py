"""A loaded engine, which cannot be closed, and how a plan becomes one."""

from __future__ import annotations

import contextlib
import os
from functools import partial
from typing import Any

from devmem import cuda
from devmem.convert import as_tensor
from devmem.cuda.runtime import get_runtime
from devmem.dtypes import DataType
from devmem.errors import TensorRTError
from devmem.tensor import Tensor
from devmem.tensorrt import errors
from devmem.tensorrt.objects import Native, Scope, shape_of
from devmem.tensorrt.signature import Port, Shape, Signature
from devmem_raw import tensorrt as raw

SELECTORS = raw.OptProfileSelector_kMIN, raw.OptProfileSelector_kOPT, raw.OptProfileSelector_kMAX

_LOOKALIKES = {
    b"version https://git-lfs": "a git-LFS pointer; `git lfs pull` fetches the plan",
    b"\x08": "not a plan, and looks like ONNX; build_serialized_engine makes a plan of that",
}
_COMPLAINTS = {
    "magicTag": "not a plan for this edition of TensorRT",
    "header.size": "cut off, or has bytes added; fetch or build it again",
    "minBufferSize": "too short to be a plan",
}


class Loaded:
    """An engine, on the device that was current when it was deserialized."""

    def __init__(self, runtime: Native, plan: Any) -> None:
        name, data = _read(plan)
        if not data.nbytes:
            raise errors.invalid_argument(f"{name} is empty")
        # With no GPU or no libcudart, what TensorRT has to say about the plan comes first.
        self.releasing: Scope = contextlib.nullcontext
        if cuda.is_available():
            self.releasing = partial(get_runtime().releasing, cuda.current_device())
        arguments = "deserializeCudaEngine", data.address, data.nbytes
        try:
            self.native = runtime.child(
                f"loading {name}", "ICudaEngine", *arguments, scope=self.releasing
            )
        except TensorRTError as error:
            raise _explained(error, name, data) from None
        self.device = cuda.current_device()
        self.signature = Signature(self.native)

    def on_device(self) -> contextlib.AbstractContextManager[None]:
        return get_runtime().on(self.device)

    def child(self, what: str, kind: str, method: str, *arguments: Any, keep: Any = None) -> Native:
        with self.on_device():
            return self.native.child(
                what, kind, method, *arguments, keep=keep, scope=self.releasing
            )

    def profile_shapes(self, port: Port, profile: int) -> list[Shape]:
        if -1 not in port.shape:
            return [port.shape] * len(SELECTORS)
        ask = partial(self.native.getProfileShape, port.encoded, profile)
        return [shape_of(ask(it), port.name) for it in SELECTORS]


def _read(plan: Any) -> tuple[str, Tensor]:
    if isinstance(plan, (str, os.PathLike)):
        path = os.fsdecode(plan)
        try:
            with open(path, "rb") as file:
                data = file.read()
        except OSError as error:
            raise errors.invalid_argument(f"cannot read a plan from {path}: {error}") from error
        return path, Tensor.of_bytes(data, (len(data),), DataType.UINT8)
    tensor = as_tensor(plan, in_place=True)
    tensor.touch(writes=False)
    return "the plan", tensor


def _explained(error: TensorRTError, name: str, data: Tensor) -> TensorRTError:
    start = data._replace(nbytes=min(data.nbytes, 64)).read()
    causes = [cause for prefix, cause in _LOOKALIKES.items() if start.startswith(prefix)]
    causes += [cause for words, cause in _COMPLAINTS.items() if words in str(error)]
    if causes:
        said = str(error).removeprefix(f"loading {name} failed: ")
        error.args = (f"{name} is {causes[0]}. The library says: {said}",)
    return error
