"""`InferenceSession`: load a model and run it."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Iterable, Mapping, Sequence
from ctypes import c_uint64
from typing import TYPE_CHECKING, Any, Callable, NamedTuple

from devmem import arrays
from devmem.buffer import Buffer
from devmem.dtypes import MemoryType
from devmem.errors import DataTypeError, OrtError
from devmem.handle import RuntimeObject
from devmem.ort import capture, model_file, plugins, serial
from devmem.ort import providers as execution_providers
from devmem.ort.api import get_api
from devmem.ort.call import Call
from devmem.ort.errors import InvalidValue
from devmem.ort.job import Job
from devmem.ort.model import Model
from devmem.ort.model_file import ModelSource
from devmem.ort.options import RunOptions
from devmem.ort.providers import Provider, Request
from devmem.ort.session_options import SessionOptions
from devmem.ort.signature import NodeArg
from devmem.ort.tuned import Tuned
from devmem.process import PROCESS, delays_exit
from devmem.ranges import ShapeLike

if TYPE_CHECKING:
    from devmem.ort.binding import IOBinding
    from devmem.ort.metadata import ModelMetadata
    from devmem.ort.ortvalue import OrtValue
    from devmem.ort.prepared import PreparedCall


class _Loaded(NamedTuple):
    model: Model
    tuned: Tuned
    source: ModelSource
    options: SessionOptions
    providers: dict[str, dict[str, str]]
    wanted: list[Request]
    path_or_bytes: ModelSource
    """`source`, in a form that does not depend on the working directory."""


class InferenceSession(RuntimeObject[_Loaded]):
    """A model, loaded from a path or from bytes. Any number of threads may run it at once.

    `providers` lists execution providers by preference, each a name or a name and its options.
    If some are unusable that is a warning, and if all are, an error. The default is the CPU.
    """

    def __init__(
        self,
        path_or_bytes: ModelSource,
        sess_options: SessionOptions | None = None,
        providers: Sequence[Provider] | None = None,
        provider_options: Sequence[Mapping[Any, Any]] | None = None,
        *,
        disabled_optimizers: Iterable[str] | None = None,
        enable_fallback: bool = True,
        read_config_from_model: bool = False,
    ) -> None:
        if not isinstance(sess_options, (SessionOptions, type(None))):
            raise DataTypeError(f"sess_options must be a SessionOptions, not {sess_options!r}")
        if read_config_from_model:
            raise InvalidValue("to read a model's config, set ORT_LOAD_CONFIG_FROM_MODEL=1")
        options = copy.copy(sess_options or SessionOptions())
        if disabled_optimizers:
            names = ";".join(disabled_optimizers)
            options.add_session_config_entry("optimization.disable_specified_optimizers", names)
        self._open(path_or_bytes, options, providers, provider_options)

    def _open(self, *recipe: Any) -> None:
        super().__init__(_load(*recipe))

    def __reduce__(self) -> tuple[Any, ...]:
        """The recipe: the model's path or bytes, the options, and the providers asked for."""
        from devmem.ort import pickles

        return pickles.reduce_session(self)

    # Running

    @delays_exit
    def run(
        self,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, Any],
        run_options: RunOptions | None = None,
        *,
        out: Mapping[str, Any] | None = None,
        output_memory: Any = None,
        timeout: float | None = None,
    ) -> list[Any]:
        """Computes `output_names`, or all outputs for None, with the GIL released.

        Inputs are arrays, Buffers, lists or DLPack producers. Results are new arrays, or Buffers
        in `output_memory` if that is given. An output named in `out` is written into that object,
        which is also its result: it must be writable and contiguous, with the exact dtype and
        shape, and must not overlap an input.

        After `timeout` seconds the run is stopped and Timeout is raised. Ctrl-C stops such a run
        too. The library stops between one operator and the next.
        """
        loaded = self._state
        if loaded is None or self._process is not PROCESS.running:
            loaded = self._use()
        if out is None and output_memory is None and timeout is None:
            latest = loaded.tuned.latest
            results = None if latest is None else latest.run(output_names, input_feed, run_options)
            results = results or loaded.tuned.run(output_names, input_feed, run_options)
            if results:
                return results
        elif out is None and output_memory is MemoryType.CPU and timeout is None:
            results = loaded.tuned.run(output_names, input_feed, run_options)
            if results:
                return [Buffer._of(arrays.from_array(it)) for it in results]
        job = Job(loaded.model, output_names, input_feed, out, output_memory)
        if timeout is not None:
            from devmem.ort import background

            return background.run_with_timeout(job, run_options, timeout)
        results = job.run(run_options)
        if out is None and output_memory in (None, MemoryType.CPU):
            loaded.tuned.learn(output_names, input_feed, job.names)
        return results

    async def arun(
        self,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, Any],
        run_options: RunOptions | None = None,
        *,
        out: Mapping[str, Any] | None = None,
        output_memory: Any = None,
        timeout: float | None = None,
    ) -> list[Any]:
        """`run` on another thread. Cancelling stops the run, and waits until it has stopped."""
        from devmem.ort import background

        job = Job(self._use().model, output_names, input_feed, out, output_memory)
        return await background.run_in_loop(job, run_options, timeout)

    def run_async(
        self,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, Any],
        callback: Callable[[list[Any], Any, str], object],
        user_data: Any,
        run_options: RunOptions | None = None,
    ) -> None:
        """Runs on another thread, and there calls `callback(results, user_data, error_text)`."""
        from devmem.ort import background

        job = Job(self._use().model, output_names, input_feed)
        background.run_with_callback(job, run_options, callback, user_data)

    def run_with_ort_values(
        self,
        output_names: Sequence[str] | None,
        input_dict_ort_values: Mapping[str, Any],
        run_options: RunOptions | None = None,
    ) -> list[OrtValue]:
        from devmem.ort.ortvalue import OrtValue

        model = self._use().model
        job = Job(model, output_names, input_dict_ort_values)
        made = job.compute(run_options)
        return [OrtValue._of(made[name], model.outputs[name].type) for name in job.names]

    @delays_exit
    def prepare(self, inputs: Mapping[str, Any], outputs: Mapping[str, Any]) -> PreparedCall:
        """Binds arrays or Buffers by name, for a call that reads and writes them in place.

        Nothing is copied, so each must be contiguous, and outputs follow the rules of `out=`.
        """
        from devmem.ort.prepared import PreparedCall

        model = self._use().model
        given = model.check_inputs(inputs, in_place=True)
        bound = model.check_outputs(outputs, given)
        if not bound:
            raise InvalidValue("prepare needs memory for at least one output")
        return PreparedCall(Call(model, given, list(bound), bound, repeated=True))

    def io_binding(self) -> IOBinding:
        from devmem.ort.binding import IOBinding

        return IOBinding(self)

    @delays_exit
    def run_with_iobinding(
        self, iobinding: IOBinding, run_options: RunOptions | None = None
    ) -> None:
        from devmem.ort.binding import IOBinding

        if not isinstance(iobinding, IOBinding):
            raise DataTypeError(f"expected an IOBinding, not {type(iobinding).__name__}")
        iobinding._run(self._use().model, run_options)

    # Describing

    def get_inputs(self) -> list[NodeArg]:
        return list(self._use().model.inputs.values())

    def get_outputs(self) -> list[NodeArg]:
        return list(self._use().model.output_list)

    def get_overridable_initializers(self) -> list[NodeArg]:
        """Inputs that have a default in the model."""
        return list(self._use().model.initializers.values())

    def get_modelmeta(self) -> ModelMetadata:
        from devmem.ort import metadata

        model = self._use().model
        return metadata.read(model.api, model.handle)

    def get_providers(self) -> list[str]:
        return list(self._use().providers)

    def get_provider_options(self) -> dict[str, dict[str, str]]:
        """The options that each provider was given."""
        return copy.deepcopy(self._use().providers)

    def get_session_options(self) -> SessionOptions:
        """A copy of the options that the session was built with."""
        return copy.copy(self._use().options)

    @property
    def _model_path(self) -> Any:
        """Private in the official package, but libraries that are built on it read it."""
        source = self._use().source
        return source if isinstance(source, str) else None

    def __repr__(self) -> str:
        loaded = getattr(self, "_state", None)
        if loaded is None:
            return f"<{type(self).__name__}, closed>"
        inputs, outputs = (", ".join(it) for it in (loaded.model.inputs, loaded.model.outputs))
        return f"<{type(self).__name__} ({inputs}) -> ({outputs})>"

    # Managing

    def set_providers(
        self,
        providers: Sequence[Provider] | None = None,
        provider_options: Sequence[Mapping[Any, Any]] | None = None,
    ) -> None:
        """Loads the model again. If that fails, the session is as it was."""
        loaded = self._use()
        self._open(loaded.path_or_bytes, loaded.options, providers, provider_options)

    def disable_fallback(self) -> None:
        """Changes nothing: a provider that fails in a run always raises."""

    def enable_fallback(self) -> None:
        """Changes nothing: a provider that fails in a run always raises."""

    @delays_exit
    def end_profiling(self) -> str:
        """Writes the profile and returns its path, or "" if profiling is off."""
        model = self._use().model
        return model.api.text(model.api.SessionEndProfiling, model.handle)

    def get_profiling_start_time_ns(self) -> int:
        model = self._use().model
        return int(model.api.get(c_uint64, model.api.SessionGetProfilingStartTimeNs, model.handle))

    def create_ortvalue_from_shape_and_type(
        self,
        shape: ShapeLike,
        element_type: Any,
        device_type: str,
        device_id: int = 0,
        vendor_id: int = -1,
    ) -> OrtValue:
        """A zeroed tensor from this session's allocator for that device."""
        from devmem.ort import ortvalue
        from devmem.ort.allocator import Allocator
        from devmem.ort.memory_info import for_device

        allocator = Allocator(self, for_device(device_type, device_id))
        return ortvalue.allocate(shape, element_type, allocator)

    @delays_exit
    def trim(self) -> None:
        """Gives back the memory that the session's arenas hold and no result is using."""
        model, _, _, _, providers, *_ = self._use()
        on_cuda = [it for name, it in providers.items() if name.startswith(("CUDA", "Tensorrt"))]
        for arena in {"cpu:0", *(f"gpu:{it.get('device_id', 0)}" for it in on_cuda)}:
            # The library shrinks an arena only after a run, so start one that stops at once.
            options = RunOptions()
            options.terminate, options.log_severity_level = True, 4
            options.add_run_config_entry("gpu_graph_id", "-1")
            options.add_run_config_entry("memory.enable_memory_arena_shrinkage", arena)
            with contextlib.suppress(OrtError):
                Call(model, {}, list(model.outputs)[:1], {}).run(options)


@delays_exit
def _load(source: ModelSource, options: SessionOptions, providers: Any, settings: Any) -> _Loaded:
    wanted = execution_providers.normalize(providers, settings)
    api, keep = get_api(), [plugins.in_use()]
    source = model_file.retained(source)
    native = options._native(api, keep)
    if serial.NOT_THREAD_SAFE & {it.name for it in wanted or options._providers}:
        api = serial.SerialApi(api, serial.DEVICES)
    added = execution_providers.append(api, native, wanted, options._providers)
    handle = model_file.load(api, source, native, [*keep, source])
    model = Model(api, handle, cpu_only=list(added) == [execution_providers.CPU])
    if capture.is_on(options._config, *added.values()) and not model.cpu_only:
        model.captures = capture.Captures()
    lasting = model_file.anchored(source) if isinstance(source, str) else source
    return _Loaded(model, Tuned(model), source, options, added, wanted, lasting)
