"""`SessionInfo`: what a loaded model tells about itself."""

from __future__ import annotations

import copy
from ctypes import c_uint64
from typing import TYPE_CHECKING, Any

from devmem._core.handle import RuntimeObject
from devmem.ort._load.load import SessionState
from devmem.ort.session_options import SessionOptions
from devmem.ort.signature import NodeArg

if TYPE_CHECKING:
    from devmem.ort.devices import OrtEpDevice
    from devmem.ort.memory_info import MemoryInfo
    from devmem.ort.memory_stats import MemoryStats
    from devmem.ort.metadata import ModelMetadata
    from devmem.ort.placement import OrtEpAssignedSubgraph


class SessionInfo(RuntimeObject[SessionState]):
    """The base of InferenceSession, which has the methods that only describe it."""

    def get_inputs(self) -> list[NodeArg]:
        """The model's inputs, in its order, without those that have a default."""
        return list(self._use().model.input_nodes)

    def get_outputs(self) -> list[NodeArg]:
        """The model's outputs, in the order of `run`'s results."""
        return list(self._use().model.output_nodes)

    def get_overridable_initializers(self) -> list[NodeArg]:
        """The inputs that have a default in the model, which a run may give or leave out."""
        return list(self._use().model.initializer_nodes)

    def get_modelmeta(self) -> ModelMetadata:
        """The model's producer, description, version and custom metadata."""
        from devmem.ort import metadata

        model = self._use().model
        return metadata.read(model.api, model.handle)

    def get_providers(self) -> list[str]:
        """The names of the providers in use, the preferred first. The CPU is always among them."""
        return list(self._use().providers)

    def get_provider_options(self) -> dict[str, dict[str, str]]:
        """A copy of the options that each provider was given, by its name."""
        return copy.deepcopy(self._use().providers)

    def get_session_options(self) -> SessionOptions:
        """A copy of the options that the session was built with."""
        options: SessionOptions = self._use().options
        return copy.copy(options)

    def get_memory_stats(self, memory_info: MemoryInfo | None = None) -> MemoryStats | None:
        """The bytes in use, reserved and at peak in the session's arena for `memory_info`.

        By default that is the CPU's. Returns None if the library keeps no such figures: before
        ONNX Runtime 1.23, or with no arena. Raises InvalidArgument if no provider uses that memory.
        """
        from devmem.ort.allocator import Allocator

        with Allocator(self, memory_info) as allocator:
            return allocator.get_memory_stats()

    def get_profiling_start_time_ns(self) -> int:
        """When profiling began, in nanoseconds on the clock of the profile."""
        model = self._use().model
        return int(model.api.get(c_uint64, model.api.SessionGetProfilingStartTimeNs, model.handle))

    def get_input_memory_infos(self) -> list[MemoryInfo]:
        """For each of `get_inputs()`, the memory in which it needs no copy. Needs 1.23."""
        from devmem.ort import placement

        return placement.memory_infos(self._use().model, "Inputs")

    def get_output_memory_infos(self) -> list[MemoryInfo]:
        """For each of `get_outputs()`, the memory in which it is computed. Needs 1.23."""
        from devmem.ort import placement

        return placement.memory_infos(self._use().model, "Outputs")

    def get_input_epdevices(self) -> list[OrtEpDevice | None]:
        """For each of `get_inputs()`, the device that reads it, or else None. Needs 1.23."""
        from devmem.ort import placement

        return placement.input_devices(self._use().model)

    def get_provider_graph_assignment_info(self) -> list[OrtEpAssignedSubgraph]:
        """Which nodes each provider took. Needs ONNX Runtime 1.24.

        Raises Fail unless the config entry "session.record_ep_graph_assignment_info" is "1".
        """
        from devmem.ort import placement

        model = self._use().model
        return placement.assignment(model.api, model.handle)

    @property
    def _sess(self) -> Any:
        """The official package's compiled session, which libraries that are built on it use."""
        return self

    @property
    def _model_path(self) -> Any:
        """Private in the official package, but libraries that are built on it read it."""
        source = self._use().source
        return source if isinstance(source, str) else None

    def __repr__(self) -> str:
        loaded = getattr(self, "_state", None)
        if loaded is None:
            return f"<{type(self).__name__}, closed>"
        inputs, outputs = (
            ", ".join(it.name for it in loaded.model.input_nodes),
            ", ".join(loaded.model.outputs),
        )
        return f"<{type(self).__name__} ({inputs}) -> ({outputs})>"
