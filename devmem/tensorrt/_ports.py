"""An engine's inputs and outputs, and the checks on the memory that is bound to each."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from devmem import ranges
from devmem._tensor import memory
from devmem._tensor.view import TensorView
from devmem.dtypes import BY_TENSORRT_CODE, DataType, MemoryType
from devmem.errors import AccessError, DataTypeError, RangeError
from devmem.tensorrt import errors
from devmem.tensorrt._abi.objects import NativeObject, c_name, shape_of, text_of
from devmem_raw import tensorrt as raw

ALIGNMENT = 256  # bytes, for the address of every device tensor

Shape = tuple[int, ...]


class Port:
    """One input or output of an engine. There is one object for each, so it serves as a key.

    Attributes:
        encoded: The name as a C string.
        shape: The engine's shape for it, with -1 for each length that is left open.
        holds_shape: Whether its values are a shape.
        is_linear: Whether it is row-major, for each optimization profile.
        alias: The name of the input that this output updates in place, or None.
    """

    def __init__(self, engine: NativeObject, encoded: bytes, profiles: int) -> None:
        self.name, self.encoded = text_of(encoded), encoded
        self.is_input: bool = engine.getTensorIOMode(encoded) == raw.TensorIOMode_kINPUT
        self.dtype = dtype_of(engine.getTensorDataType(encoded), self.name)
        self.shape = shape_of(engine.getTensorShape(encoded), self.name)
        self.on_host: bool = engine.getTensorLocation(encoded) == raw.TensorLocation_kHOST
        self.holds_shape: bool = engine.isShapeInferenceIO(encoded)
        formats = (engine.getTensorFormatV2(encoded, it) for it in range(profiles))
        self.is_linear = [it == raw.TensorFormat_kLINEAR for it in formats]
        self.alias = None
        if not self.is_input and engine.has("getAliasedInputTensor"):
            self.alias = text_of(engine.getAliasedInputTensor(encoded)) or None

    def __str__(self) -> str:
        return f"{'input' if self.is_input else 'output'} {self.name!r}"

    def allocate(self, shape: Shape, resource: Any, stream: Any = None) -> TensorView:
        nbytes = ranges.bytes_for(shape, self.dtype.bits)
        return TensorView.whole(memory.allocate(resource, nbytes, stream), shape, self.dtype)

    def check_contents(self, tensor: TensorView) -> None:
        if tensor.dtype is not self.dtype:
            raise DataTypeError(f"{self} is {self.dtype}, and was given {tensor.dtype}")
        if tensor.readonly and not self.is_input:
            raise AccessError(f"{self} was given read-only memory")

    def check_size(self, tensor: TensorView, shape: Shape) -> None:
        needed = ranges.bytes_for(shape, self.dtype.bits)
        if tensor.nbytes < needed:
            raise RangeError(
                f"{self} needs {needed} bytes for shape {shape}, and its buffer has "
                f"{tensor.nbytes}: bind a larger one, or set a smaller input shape first"
            )

    def check_place(self, tensor: TensorView, device: int) -> None:
        """Raises unless an engine on `device` can use `tensor` where it is."""
        block = tensor.allocation
        kind = block.memory_type
        if self.on_host:
            if not kind.host_accessible:
                raise AccessError(f"{self} is a host tensor, and was given {kind.name} memory")
        elif not getattr(block, "kernels_can_use", False):
            raise AccessError(
                f"{self} was given {kind.name} memory, which the GPU cannot use in place: "
                "copy it with Buffer.from_array(data, MemoryType.GPU), or use run()"
            )
        elif kind is MemoryType.GPU and block.device_id != device:
            raise RangeError(f"{self} is on device {device}, and its buffer on {block.device_id}")
        elif tensor.nbytes and (off := tensor.address % ALIGNMENT):
            raise RangeError(
                f"{self} must be aligned to {ALIGNMENT} bytes, and its buffer is {off} off"
            )


Tensors = dict[Port, TensorView]


class Signature:
    """An engine's ports, in order and by name, and the number of its optimization `profiles`."""

    def __init__(self, engine: NativeObject) -> None:
        self.profiles: int = engine.getNbOptimizationProfiles()
        names = map(engine.getIOTensorName, range(engine.getNbIOTensors()))
        self._ports = {text_of(it): Port(engine, it, self.profiles) for it in names}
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
        """`index`, checked to be that of a profile."""
        return ranges.bounded(index, 0, self.profiles - 1, "the index of an optimization profile")

    def _find(self, name: Any, among: list[Port], role: str) -> Port:
        c_name(name)
        port = self._ports.get(name)
        if port not in among:
            names = ", ".join(repr(it.name) for it in among)
            raise errors.invalid_argument(f"the engine has no {role} {name!r}; it has {names}")
        return port


def check_no_overlap(tensors: Tensors) -> None:
    """Raises if an output shares memory with another tensor, other than the input it updates."""
    for port in (it for it in tensors if not it.is_input):
        for other, tensor in tensors.items():
            if other.name not in (port.name, port.alias) and tensor.overlaps(tensors[port]):
                raise AccessError(f"{port} overlaps {other}: give it its own memory")


def dtype_of(code: int, name: str) -> DataType:
    """The DataType for TensorRT's `code`, which it gave for the tensor `name`."""
    if code not in BY_TENSORRT_CODE:
        raise DataTypeError(f"{name!r} has TensorRT's data type {code}, which devmem does not know")
    return BY_TENSORRT_CODE[code]
