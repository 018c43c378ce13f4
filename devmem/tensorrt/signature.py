"""An engine's inputs and outputs, and what memory will do for each."""

from __future__ import annotations

import enum
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from devmem import ranges
from devmem.dtypes import BY_TENSORRT_CODE, DataType, MemoryType
from devmem.errors import AccessError, DataTypeError, RangeError
from devmem.tensor import Tensor
from devmem.tensorrt import errors
from devmem.tensorrt.objects import Native, c_name, shape_of, text_of
from devmem_raw import tensorrt as raw

ALIGNMENT = 256

Shape = tuple[int, ...]


class TensorIOMode(enum.IntEnum):
    INPUT = raw.TensorIOMode_kINPUT
    OUTPUT = raw.TensorIOMode_kOUTPUT


class TensorLocation(enum.IntEnum):
    DEVICE = raw.TensorLocation_kDEVICE
    HOST = raw.TensorLocation_kHOST


class Port(NamedTuple):
    """One input or output. `shape` has -1 for each length that is left open."""

    name: str
    encoded: bytes
    is_input: bool
    dtype: DataType
    shape: Shape
    on_host: bool
    holds_shape: bool
    is_linear: tuple[bool, ...]  # in each profile
    alias: str | None  # the input whose memory this output must be

    def __str__(self) -> str:
        return f"{'input' if self.is_input else 'output'} {self.name!r}"

    def check_contents(self, tensor: Tensor) -> None:
        if tensor.dtype is not self.dtype:
            raise DataTypeError(f"{self} is {self.dtype}, and was given {tensor.dtype}")
        if tensor.readonly and not self.is_input:
            raise AccessError(f"{self} was given read-only memory")

    def check_size(self, tensor: Tensor, shape: Shape) -> None:
        needed = ranges.byte_size(shape, self.dtype.bits)
        if tensor.nbytes < needed:
            raise RangeError(
                f"{self} needs {needed} bytes for shape {shape}, and its buffer has "
                f"{tensor.nbytes}: bind a larger one, or set a smaller input shape first"
            )

    def check_place(self, tensor: Tensor, device: int) -> None:
        fault = self.place_fault(tensor, device)
        if fault is not None:
            raise fault[0](f"{self} {fault[1]}")

    def place_fault(self, tensor: Tensor, device: int) -> tuple[type[Exception], str] | None:
        """Why an engine on `device` cannot use `tensor` where it is."""
        block = tensor.allocation
        kind = block.memory_type
        if self.on_host:
            if kind.host_accessible:
                return None
            return AccessError, f"is a host tensor, and was given {kind.name} memory"
        if not getattr(block, "kernels_can_use", False):
            return AccessError, (
                f"was given {kind.name} memory, which the GPU cannot use in place: "
                "copy it with Buffer.from_array(data, MemoryType.GPU), or use run()"
            )
        if kind is MemoryType.GPU and block.device_id != device:
            return RangeError, f"is on device {device}, and its buffer on {block.device_id}"
        if tensor.nbytes and tensor.address % ALIGNMENT:
            off = tensor.address % ALIGNMENT
            return RangeError, f"must be aligned to {ALIGNMENT} bytes, and its buffer is {off} off"
        return None


class Signature:
    def __init__(self, engine: Native) -> None:
        self.profiles: int = engine.getNbOptimizationProfiles()
        names = map(engine.getIOTensorName, range(engine.getNbIOTensors()))
        self._ports = {text_of(it): self._describe(engine, it) for it in names}
        self.inputs = [it for it in self if it.is_input]
        self.outputs = [it for it in self if not it.is_input]

    def __iter__(self) -> Iterator[Port]:
        return iter(self._ports.values())

    def __getitem__(self, name: Any) -> Port:
        return self._find(name, list(self), "input or output")

    def input(self, name: Any) -> Port:
        return self._find(name, self.inputs, "input")

    def output(self, name: Any) -> Port:
        return self._find(name, self.outputs, "output")

    def profile(self, index: Any) -> int:
        return ranges.bounded(index, 0, self.profiles - 1, "the index of an optimization profile")

    def _find(self, name: Any, among: list[Port], role: str) -> Port:
        c_name(name)
        port = self._ports.get(name)
        if port not in among:
            names = ", ".join(repr(it.name) for it in among)
            raise errors.invalid_argument(f"the engine has no {role} {name!r}; it has {names}")
        return port

    def _describe(self, engine: Native, encoded: bytes) -> Port:
        name = text_of(encoded)
        is_input = engine.getTensorIOMode(encoded) == TensorIOMode.INPUT
        can_alias = not is_input and engine.has("getAliasedInputTensor")
        formats = [engine.getTensorFormatV2(encoded, it) for it in range(self.profiles)]
        return Port(
            name,
            encoded,
            is_input,
            dtype_of(engine.getTensorDataType(encoded), name),
            shape_of(engine.getTensorShape(encoded), name),
            on_host=engine.getTensorLocation(encoded) == TensorLocation.HOST,
            holds_shape=engine.isShapeInferenceIO(encoded),
            is_linear=tuple(it == raw.TensorFormat_kLINEAR for it in formats),
            alias=(text_of(engine.getAliasedInputTensor(encoded)) or None) if can_alias else None,
        )


def dtype_of(code: int, name: str) -> DataType:
    if code not in BY_TENSORRT_CODE:
        raise DataTypeError(f"{name!r} has TensorRT's data type {code}, which devmem does not know")
    return BY_TENSORRT_CODE[code]


def nptype(dtype: Any) -> type[Any]:
    """numpy's scalar type for a tensor's dtype."""
    return DataType.of(dtype).numpy_dtype.type


def volume(shape: ranges.ShapeLike) -> int:
    """The number of elements. An open length is an error, and not a factor of -1."""
    return math.prod(ranges.shape_of(shape))
