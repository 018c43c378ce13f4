"""`Engine`: a network that is ready to run, and what can be asked of it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

from devmem import ranges
from devmem.dtypes import DataType
from devmem.handle import RuntimeObject
from devmem.tensorrt import errors
from devmem.tensorrt.context import ExecutionContext
from devmem.tensorrt.inspector import EngineInspector
from devmem.tensorrt.objects import c_name, text_of
from devmem.tensorrt.plan import SELECTORS, Loaded
from devmem.tensorrt.signature import Shape, TensorIOMode, TensorLocation


class Engine(RuntimeObject[Loaded]):
    """Iterating gives the names of its inputs and outputs. Any number of threads may use it."""

    __slots__ = ()

    def __init__(self, *args: object, **kwargs: object) -> None:
        raise TypeError("make an Engine with Runtime.deserialize_cuda_engine")

    @classmethod
    def _of(cls, loaded: Loaded) -> Engine:
        self = cls.__new__(cls)
        RuntimeObject.__init__(self, loaded)
        return self

    @property
    def name(self) -> str:
        return text_of(self._use().native.getName())

    @property
    def device_id(self) -> int:
        return self._use().device

    @property
    def num_layers(self) -> int:
        return int(self._use().native.getNbLayers())

    @property
    def num_io_tensors(self) -> int:
        return len(list(self))

    @property
    def num_optimization_profiles(self) -> int:
        return self._use().signature.profiles

    def __iter__(self) -> Iterator[str]:
        return (port.name for port in self._use().signature)

    def get_tensor_name(self, index: int) -> str:
        names = list(self)
        return names[ranges.bounded(index, 0, len(names) - 1, "the index of a tensor")]

    def get_tensor_mode(self, name: str) -> TensorIOMode:
        return TensorIOMode.INPUT if self._use().signature[name].is_input else TensorIOMode.OUTPUT

    def get_tensor_dtype(self, name: str) -> DataType:
        return self._use().signature[name].dtype

    def get_tensor_shape(self, name: str) -> Shape:
        """With -1 for each length that is known only when it runs."""
        return self._use().signature[name].shape

    def get_tensor_location(self, name: str) -> TensorLocation:
        return TensorLocation.HOST if self._use().signature[name].on_host else TensorLocation.DEVICE

    def is_shape_inference_io(self, name: str) -> bool:
        """Whether the tensor's values are a shape."""
        return self._use().signature[name].holds_shape

    def is_debug_tensor(self, name: str) -> bool:
        """Whether it was marked for the debug listener when the plan was built."""
        return bool(self._use().native.isDebugTensor(c_name(name)))

    def get_tensor_profile_shape(self, name: str, profile_index: int) -> list[Shape]:
        """An input's smallest, best and largest shape."""
        loaded = self._use()
        signature = loaded.signature
        return loaded.profile_shapes(signature.input(name), signature.profile(profile_index))

    def get_aliased_input_tensor(self, name: str) -> str | None:
        """The input that this output updates in place, as that of a KV cache does."""
        return self._use().signature[name].alias

    def get_tensor_profile_values(self, name: Any, profile_index: Any) -> list[Shape]:
        """The smallest, best and largest values of an input that holds a shape."""
        if isinstance(profile_index, str):  # NVIDIA's module has them in this order
            name, profile_index = profile_index, name
        loaded = self._use()
        native, port = loaded.native, loaded.signature.input(name)
        profile = loaded.signature.profile(profile_index)
        method = "getProfileTensorValues" + "V2" * native.has("getProfileTensorValuesV2")
        found: list[Any] = [None]
        if port.holds_shape:
            found = [getattr(native, method)(port.encoded, profile, it) for it in SELECTORS]
        if not all(found):
            raise errors.invalid_argument(f"{port} holds no shape: see get_tensor_profile_shape")
        return [tuple(values[: math.prod(port.shape)]) for values in found]

    def create_execution_context(self) -> ExecutionContext:
        return ExecutionContext._of(self._use())

    def create_engine_inspector(self) -> EngineInspector:
        return EngineInspector._of(self._use())

    def serialize(self) -> bytes:
        """The plan."""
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
