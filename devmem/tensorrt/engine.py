"""`Engine`: a network that is ready to run, and what can be asked of it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

from devmem import ranges
from devmem._core.handle import RuntimeObject
from devmem.dtypes import DataType
from devmem.tensorrt import errors
from devmem.tensorrt._abi.objects import c_name, text_of
from devmem.tensorrt._engine import SELECTORS, LoadedEngine, engine_among
from devmem.tensorrt._ports import Shape
from devmem.tensorrt.context import ExecutionContext
from devmem.tensorrt.inspector import EngineInspector
from devmem.tensorrt.signature import TensorIOMode, TensorLocation


class Engine(RuntimeObject[LoadedEngine]):
    """A compiled network on a GPU. Get one from `Runtime.deserialize_cuda_engine`.

    Iterating gives the names of its inputs and outputs. The methods that take one as `name` raise
    TensorRTError if there is none such. To run it, use `create_execution_context`.

    Any number of threads may use it. Its contexts and inspectors keep working after it is closed.
    """

    __slots__ = ()

    def __init__(self, *args: object, **kwargs: object) -> None:
        super().__init__(engine_among(args, "make an Engine with Runtime.deserialize_cuda_engine"))

    @property
    def name(self) -> str:
        """The name of the network that it was built from."""
        return text_of(self._use().native.getName())

    @property
    def device_id(self) -> int:
        """The CUDA device that it was loaded onto."""
        return self._use().device

    @property
    def num_layers(self) -> int:
        """The number of layers that are left after the builder's optimizations."""
        return int(self._use().native.getNbLayers())

    @property
    def num_io_tensors(self) -> int:
        """The number of inputs and outputs together."""
        return len(list(self))

    @property
    def num_optimization_profiles(self) -> int:
        """The number of optimization profiles, each of which is a range of input shapes."""
        return self._use().signature.profiles

    def __iter__(self) -> Iterator[str]:
        return (port.name for port in self._use().signature)

    def get_tensor_name(self, index: int) -> str:
        """The name of the input or output at `index`, from 0. Raises RangeError past the end."""
        names = list(self)
        return names[ranges.bounded(index, 0, len(names) - 1, "the index of a tensor")]

    def get_tensor_mode(self, name: str) -> TensorIOMode:
        """Whether the tensor `name` is an input or an output."""
        return TensorIOMode.INPUT if self._use().signature[name].is_input else TensorIOMode.OUTPUT

    def get_tensor_dtype(self, name: str) -> DataType:
        """The type of the elements of the tensor `name`."""
        return self._use().signature[name].dtype

    def get_tensor_shape(self, name: str) -> Shape:
        """The shape of the tensor `name`, with -1 for each length that is known only in a run."""
        return self._use().signature[name].shape

    def get_tensor_location(self, name: str) -> TensorLocation:
        """Whether the tensor `name` must be bound to memory of the GPU or of the host."""
        return TensorLocation.HOST if self._use().signature[name].on_host else TensorLocation.DEVICE

    def is_shape_inference_io(self, name: str) -> bool:
        """Whether the values of the tensor `name` are a shape, or go into working one out."""
        return self._use().signature[name].holds_shape

    def is_debug_tensor(self, name: str) -> bool:
        """Whether `name` was among the plan's `debug_tensors`. False for an unknown name."""
        return bool(self._use().native.isDebugTensor(c_name(name)))

    def get_tensor_profile_shape(self, name: str, profile_index: int) -> list[Shape]:
        """The smallest, best and largest shape of the input `name` in a profile.

        Raises RangeError unless `profile_index` is from 0 to `num_optimization_profiles` - 1.
        """
        loaded = self._use()
        signature = loaded.signature
        return loaded.profile_shapes(signature.input(name), signature.profile(profile_index))

    def get_aliased_input_tensor(self, name: str) -> str | None:
        """The input that the output `name` updates in place, as in a KV cache, or else None."""
        return self._use().signature[name].alias

    def get_tensor_profile_values(self, name: Any, profile_index: Any) -> list[Shape]:
        """The smallest, best and largest values of the input `name`, which holds a shape.

        `profile_index` picks the profile, and may also come first, as in NVIDIA's module. Raises
        RangeError if there is no such profile, and TensorRTError if the input holds no shape.
        """
        if isinstance(profile_index, str):  # NVIDIA's module has them in this order
            name, profile_index = profile_index, name
        loaded = self._use()
        native, port = loaded.native, loaded.signature.input(name)
        profile = loaded.signature.profile(profile_index)
        method = "getProfileTensorValues" + "V2" * native.has("getProfileTensorValuesV2")
        if port.holds_shape:
            rows = [getattr(native, method)(port.encoded, profile, it) for it in SELECTORS]
            if all(rows):
                return [tuple(it[: math.prod(port.shape)]) for it in rows]
        raise errors.invalid_argument(f"{port} holds no shape: see get_tensor_profile_shape")

    def create_execution_context(self) -> ExecutionContext:
        """Makes an ExecutionContext, which runs this engine. Give each thread its own.

        Each allocates its own working memory on the GPU. Raises TensorRTError if that fails.
        """
        return ExecutionContext(self._use())

    def create_engine_inspector(self) -> EngineInspector:
        """Makes an EngineInspector, which describes this engine's layers."""
        return EngineInspector(self._use())

    def serialize(self) -> bytes:
        """The engine as a plan, which `Runtime.deserialize_cuda_engine` can load."""
        return self._use().child("serializing the engine", "IHostMemory", "serialize").read()

    def __repr__(self) -> str:
        loaded = self._state
        if loaded is None:
            return "<Engine, closed>"
        inputs, outputs = (
            ", ".join(f"{it.name}: {it.dtype}{list(it.shape)}" for it in ports)
            for ports in (loaded.signature.inputs, loaded.signature.outputs)
        )
        return f"<Engine ({inputs}) -> ({outputs}) on device {loaded.device}>"
