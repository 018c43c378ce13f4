"""`SessionOptions`: a recipe of plain values, from which each session builds its own."""

from __future__ import annotations

import enum
import os
from collections.abc import Mapping, Sequence
from ctypes import byref
from functools import partial
from typing import TYPE_CHECKING, Any, Callable

from devmem import ranges
from devmem.convert import as_tensor
from devmem.handle import Handle
from devmem.library import PathLike
from devmem.ort import tensors
from devmem.ort.api import Api, c_path, c_string, c_strings
from devmem.ort.errors import InvalidValue
from devmem.ort.options import Option, Options, count, path, severity, switch, text
from devmem.ort.providers import Request, normalize
from devmem.ranges import member_of
from devmem.tensor import Tensor
from devmem_raw import onnxruntime as raw

if TYPE_CHECKING:
    from devmem.ort.devices import OrtEpDevice


class GraphOptimizationLevel(enum.IntEnum):
    ORT_DISABLE_ALL = raw.ORT_DISABLE_ALL
    ORT_ENABLE_BASIC = raw.ORT_ENABLE_BASIC
    ORT_ENABLE_EXTENDED = raw.ORT_ENABLE_EXTENDED
    ORT_ENABLE_LAYOUT = raw.ORT_ENABLE_LAYOUT
    ORT_ENABLE_ALL = raw.ORT_ENABLE_ALL


class ExecutionMode(enum.IntEnum):
    ORT_SEQUENTIAL = raw.ORT_SEQUENTIAL
    ORT_PARALLEL = raw.ORT_PARALLEL


class ExecutionOrder(enum.IntEnum):
    DEFAULT = 0
    PRIORITY_BASED = 1
    MEMORY_EFFICIENT = 2


_c_name = partial(c_string, what="a dimension's name")
_CALLS: dict[str, tuple[str, Callable[[str], bytes]]] = {
    "add_free_dimension_override_by_name": ("AddFreeDimensionOverrideByName", _c_name),
    "add_free_dimension_override_by_denotation": ("AddFreeDimensionOverride", _c_name),
    "register_custom_ops_library": ("RegisterCustomOpsLibrary_V2", c_path),
}


def _threads(value: Any, name: str) -> int:
    # Like the library, take any negative number to mean its default.
    return ranges.bounded(value, -ranges.MAX_INT, ranges.MAX_INT, name)


class SessionOptions(Options):
    """How a session is built. A session takes a copy, so later changes do not reach it."""

    __slots__ = ("__weakref__", "_calls", "_initializers", "_providers")

    intra_op_num_threads = Option(0, _threads, "SetIntraOpNumThreads")
    inter_op_num_threads = Option(0, _threads, "SetInterOpNumThreads")
    execution_mode = Option(
        ExecutionMode.ORT_SEQUENTIAL, partial(member_of, ExecutionMode), "SetSessionExecutionMode"
    )
    graph_optimization_level = Option(
        GraphOptimizationLevel.ORT_ENABLE_ALL,
        partial(member_of, GraphOptimizationLevel),
        "SetSessionGraphOptimizationLevel",
    )
    enable_cpu_mem_arena = Option(True, switch, "DisableCpuMemArena")
    enable_mem_pattern = Option(True, switch, "DisableMemPattern")
    optimized_model_filepath = Option("", path, "SetOptimizedModelFilePath")
    logid = Option("", text, "SetSessionLogId")
    log_severity_level = Option(-1, severity, "SetSessionLogSeverityLevel")
    log_verbosity_level = Option(0, count, "SetSessionLogVerbosityLevel")
    enable_profiling = Option(False, switch)
    profile_file_prefix = Option("onnxruntime_profile_", path)
    use_deterministic_compute = Option(False, switch)
    # The C API cannot set these two. They affect speed and memory, and never results.
    execution_order = Option(ExecutionOrder.DEFAULT, partial(member_of, ExecutionOrder))
    enable_mem_reuse = Option(True, switch)

    def __init__(self) -> None:
        super().__init__()
        self._calls: tuple[tuple[Any, ...], ...] = ()
        self._initializers: tuple[tuple[str, Tensor, bool], ...] = ()
        self._providers: tuple[Request, ...] = ()

    def add_session_config_entry(self, key: str, value: str) -> None:
        self._add_config(key, value)

    def get_session_config_entry(self, key: str) -> str:
        return self._get_config(key)

    def add_free_dimension_override_by_name(self, name: str, length: int) -> None:
        """Fixes the symbolic dimension `name` at `length`."""
        self._override("add_free_dimension_override_by_name", name, length)

    def add_free_dimension_override_by_denotation(self, denotation: str, length: int) -> None:
        self._override("add_free_dimension_override_by_denotation", denotation, length)

    def register_custom_ops_library(self, library_path: PathLike) -> None:
        """The library is loaded when a session is made, and stays as long as the session does."""
        self._calls += (("register_custom_ops_library", path(os.fsdecode(library_path), "a path")),)

    def add_initializer(self, name: str, value: Any) -> None:
        """Uses host memory in place of a weight in the model. Sessions keep it alive."""
        self._add_initializers([name], [value], external=False)

    def add_external_initializers(self, names: Sequence[str], values: Sequence[Any]) -> None:
        """Supplies weights that the model expects in external files."""
        self._add_initializers(names, values, external=True)

    def add_provider(self, name: str, options: Mapping[Any, Any]) -> None:
        self._providers += tuple(normalize([name], [options]))

    def add_provider_for_devices(
        self, devices: Sequence[OrtEpDevice], options: Mapping[Any, Any]
    ) -> None:
        """`devices` are of one provider, from `get_ep_devices()`."""
        from devmem.ort.devices import OrtEpDevice

        if not devices or not all(isinstance(device, OrtEpDevice) for device in devices):
            raise InvalidValue("devices must be a list of one or more from get_ep_devices()")
        (request,) = normalize([devices[0].ep_name], [options])
        self._providers += (request._replace(devices=tuple(devices)),)

    def has_providers(self) -> bool:
        return bool(self._providers)

    def __copy__(self) -> SessionOptions:
        twin = self._blank()
        for name in ("_values", "_config", "_calls", "_initializers", "_providers"):
            setattr(twin, name, getattr(self, name))
        getattr(twin, "__dict__", {}).update(getattr(self, "__dict__", {}))
        return twin

    def __deepcopy__(self, memo: object) -> SessionOptions:
        return self.__copy__()

    def __reduce__(self) -> tuple[Any, ...]:
        from devmem.ort import pickles

        return pickles.reduce_options(self)

    @classmethod
    def _blank(cls) -> SessionOptions:
        options = cls.__new__(cls)  # a subclass's __init__ may take anything
        SessionOptions.__init__(options)
        return options

    def _override(self, method: str, name: str, length: int) -> None:
        length = ranges.bounded(length, 0, ranges.MAX_BYTES, "a dimension's length")
        self._calls += ((method, text(name, "a dimension's name"), length),)

    def _add_initializers(
        self, names: Sequence[str], values: Sequence[Any], external: bool
    ) -> None:
        if len(names) != len(values):
            raise InvalidValue(f"there are {len(names)} names and {len(values)} values")
        weights = [as_tensor(value) for value in values]
        for weight in weights:
            weight.touch(writes=False)
        self._initializers += tuple(
            (text(name, "a name"), weight, external) for name, weight in zip(names, weights)
        )

    def _native(self, api: Api, keep: list[Any]) -> Handle:
        """Adds to `keep` what a session made from the result will borrow."""
        handle = self._build(api, "SessionOptions", api.AddSessionConfigEntry)
        if self.enable_profiling:
            api.EnableProfiling(handle, c_path(self.profile_file_prefix))
        if self.use_deterministic_compute:
            api.SetDeterministicCompute(handle, True)
        for method, first, *rest in self._calls:
            function, encode = _CALLS[method]
            getattr(api, function)(handle, encode(first), *rest)
        for name, weight, external in self._initializers:
            c_name, value = c_string(name, "a name"), tensors.to_native(api, weight)
            keep.append(value)
            if external:
                api.AddExternalInitializers(handle, c_strings([c_name]), byref(value), 1)
            else:
                api.AddInitializer(handle, c_name, value)
        return handle
