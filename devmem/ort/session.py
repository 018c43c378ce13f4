"""`InferenceSession`: load a model and run it."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Mapping, Sequence
from ctypes import c_size_t, c_uint64
from typing import TYPE_CHECKING, Any, Callable, NoReturn

from devmem import ort, ranges
from devmem._core import lazy
from devmem._core.handle import RuntimeObject, state_of
from devmem._core.locks import GlobalLock
from devmem._core.process import PROCESS, delays_exit
from devmem._discovery.loader import PathLike
from devmem.errors import DataTypeError
from devmem.ort._load.load import SessionState, load, load_after_fork, without_model_bytes
from devmem.ort._load.provider_options import Provider, with_defaults
from devmem.ort._native.api import c_entries
from devmem.ort._native.cancellation import cancellation_of
from devmem.ort._native.refusals import as_refused, unavailable
from devmem.ort._native.settings import change, text
from devmem.ort._onnx.model_file import ModelSource
from devmem.ort._run.frame import AS_ITEMS
from devmem.ort._run.options import with_adapters
from devmem.ort._values.slots import forget_owners
from devmem.ort.errors import InvalidValue
from devmem.ort.run_options import RunOptions
from devmem.ort.session_options import SessionOptions
from devmem.ort.signature import NodeArg
from devmem.ranges import ShapeLike

if TYPE_CHECKING:
    from devmem.ort._run import job
    from devmem.ort._values import items
else:
    job, items = lazy.modules(globals(), "devmem.ort", "_run.job _values.items")

_AFTER_FORK = GlobalLock()


class InferenceSession(RuntimeObject[SessionState]):
    """A loaded model, which any number of threads may run at once.

    Its native memory is released once it is closed or collected and nothing else uses it. Runs in
    progress, prepared calls and bindings keep it alive, and results stay valid without it.

    A CPU session works in a forked child, which shares its weights and runs it on the calling
    thread alone. There, `copy.copy(session)` loads one that has threads.

    Args:
        path_or_bytes: An ONNX or ORT model, as a path or as at most 2 GiB of bytes.
        sess_options: A SessionOptions, of which the session takes a copy.
        providers: Execution providers, the preferred first. Each is a name, or a pair of a name
            and a dict of its options. One that is unusable is a warning. The default is the CPU.
        provider_options: A dict for each of `providers`, if those are plain names.
        disabled_optimizers: The names of graph optimizers to leave out.
        enable_fallback: Ignored. A provider that fails in a run always raises.
        read_config_from_model: Must be False. Set ORT_LOAD_CONFIG_FROM_MODEL=1 instead.
        cache: Whether to use the model cache, or the folder of one. The model is then optimised
            once, and its weights are shared by every process. None follows DEVMEM_MODEL_CACHE,
            and is otherwise off. A model that cannot be cached loads as usual, with a log message.
        expose: The names of inner tensors, to be outputs after the model's own. The optimiser then
            keeps them, which can make the model slower. It must be in the ONNX format, and is not
            cached. A tensor inside a loop or a branch cannot be exposed.

    Raises:
        LibraryError: libonnxruntime cannot be loaded.
        NoSuchFile, InvalidProtobuf, InvalidGraph: The model is missing or unusable. That includes
            one with a NUL in the name of an input or output, where the C API would cut the name.
        EPFail: None of `providers` is usable.
        InvalidArgument: A name in `expose` is not a tensor's. The message has the nearest.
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
        cache: bool | PathLike | None = None,
        expose: Iterable[str] | None = None,
    ) -> None:
        if not isinstance(sess_options, (SessionOptions, type(None))):
            raise DataTypeError(f"sess_options must be a SessionOptions, not {sess_options!r}")
        if read_config_from_model:
            raise InvalidValue("to read a model's config, set ORT_LOAD_CONFIG_FROM_MODEL=1")
        options = copy.copy(sess_options or SessionOptions())
        if disabled_optimizers:
            names = ";".join(disabled_optimizers)
            options.add_session_config_entry("optimization.disable_specified_optimizers", names)
        if expose is not None:
            if isinstance(expose, (str, bytes)) or not isinstance(expose, Iterable):
                raise DataTypeError(f"expose must be a list of names, not {expose!r}")
            change(options, exposed=tuple(text(it, "a name in expose") for it in expose))
        flag = None if sess_options is None else cancellation_of(sess_options)
        super().__init__(load(path_or_bytes, options, providers, provider_options, cache, flag))

    def _inherit(self, state: SessionState) -> None:
        with _AFTER_FORK.lock:
            if state.model.cpu_only and self._process is not PROCESS.identity:
                fresh = state if state.model.survives_fork else load_after_fork(state)
                if self._state is state:  # and has not been closed meanwhile
                    self._state = fresh
                self._process = PROCESS.identity

    def __reduce__(self) -> tuple[Any, ...]:
        """The recipe: the model's path or bytes, and the arguments that it was loaded with."""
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
        """Runs the model once, with the GIL released, and returns a list of results.

        The results are yours. No later run overwrites them, and none shares an input's memory. A
        sequence comes back as a list, a map as a dict, a sparse tensor as a SparseTensor, and an
        optional with no value as None. Strings are an object array of str, and may contain NUL.

        Args:
            output_names: The outputs to compute, in order. None is all of them.
            input_feed: The inputs by name. Each is an array, Buffer, OrtValue, DLPack producer or
                object with the buffer protocol, of the model's exact dtype. Strided or byte-swapped
                data is copied, and a list or an object array is converted. None leaves out an
                input that the model does not require.
            run_options: A RunOptions.
            out: Arrays or Buffers, by name, to write those outputs into and return as their
                results. Each must be writable and contiguous, have the exact dtype and shape,
                and overlap no input or other output. Strings cannot be written in place. A wrong
                length on a dynamic axis raises RangeError only during the run, when other outputs
                may have been written. An optional with no value leaves its memory alone.
            output_memory: A MemoryType or a memory resource. With it, the other results are
                Buffers in that memory instead of numpy arrays.
            timeout: Seconds after which the run is stopped, between one operator and the next.
                Ctrl-C stops such a run too, since it is made on another thread. That thread ends
                after a second with no work.

        Raises:
            InvalidArgument: A name, dtype, shape or layout is wrong. The message says which.
            Timeout: `timeout` has passed.
            OrtError: The model failed.
        """
        loaded = self._state
        if loaded is None or self._process is not PROCESS.running:
            loaded = self._use()
        if run_options is not None:
            input_feed = with_adapters(input_feed, run_options)
        if timeout is None and output_memory is None:
            return loaded.runner.run(output_names, input_feed, run_options, out, None, None)
        runner = loaded.runner
        deadline = None if timeout is None else runner.deadline(timeout)
        arguments = output_names, input_feed, run_options, out, deadline
        if output_memory is None:
            return runner.run(*arguments, None)
        return job.run_to_memory(runner, *arguments, output_memory)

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
        """Like `run`, but on one of at most 32 threads, so that the event loop goes on.

        `output_names`, `input_feed`, `run_options`, `out`, `output_memory` and `timeout` are as in
        `run`, and so are the errors. Do not change an input until it returns. Cancelling stops the
        run, and waits until it has stopped.
        """
        from devmem.ort._run import background

        feed = with_adapters(input_feed, run_options)
        work = job.Job(self._use().runner, output_names, feed, out, output_memory)
        return await background.run_in_loop(work, run_options, timeout)

    def run_async(
        self,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, Any],
        callback: Callable[[list[Any], Any, str], object],
        user_data: Any,
        run_options: RunOptions | None = None,
    ) -> None:
        """Starts a run on another thread, and there calls `callback(results, user_data, error)`.

        `error` is "" on success. Otherwise it is the message, and `results` is empty.
        `output_names`, `input_feed` and `run_options` are as in `run`, and a wrong one raises
        InvalidArgument at once. Do not change an input before `callback` has been called with your
        `user_data`.
        """
        from devmem.ort._run import background

        work = job.Job(self._use().runner, output_names, with_adapters(input_feed, run_options))
        background.run_with_callback(work, run_options, callback, user_data)

    @delays_exit
    def run_with_ort_values(
        self,
        output_names: Sequence[str] | None,
        input_dict_ort_values: Mapping[str, Any],
        run_options: RunOptions | None = None,
    ) -> list[ort.OrtValue]:
        """Like `run`, but each result is an OrtValue, which can be fed back without a copy.

        `input_dict_ort_values` takes whatever `run`'s inputs do. `output_names`, `run_options` and
        the errors are as in `run`.
        """
        model, runner, *_ = self._use()
        names = model.check_names(output_names)
        feed = with_adapters(input_dict_ort_values, run_options)
        results = runner.run(names, feed, run_options, None, None, AS_ITEMS)
        return list(map(ort.OrtValue, items.held(model.outputs, names, results)))

    def run_with_ortvaluevector(
        self,
        run_options: RunOptions | None,
        feed_names: Sequence[str],
        feeds: Sequence[ort.OrtValue],
        fetch_names: Sequence[str],
        fetches: list[ort.OrtValue],
        fetch_devices: Sequence[ort.OrtDevice],
    ) -> None:
        """Runs the model on `feeds`, named by `feed_names`, and puts the results in `fetches`.

        That is a list, which is empty or has a tensor to write for each of `fetch_names`.
        `fetch_devices` is empty, or says where each new result goes. `run_options` and the errors
        are as in `run`.
        """
        with self.io_binding() as binding:
            if len(feed_names) != len(feeds):
                raise InvalidValue(f"there are {len(feed_names)} feed_names and {len(feeds)} feeds")
            if not {len(fetches), len(fetch_devices)} <= {0, len(fetch_names)}:
                raise InvalidValue(
                    "fetches and fetch_devices are each empty, or as long as fetch_names"
                )
            for name, value in zip(feed_names, feeds):
                binding.bind_ortvalue_input(name, value)
            for index, name in enumerate(fetch_names):
                if fetches and fetches[index].is_tensor():
                    binding.bind_ortvalue_output(name, fetches[index])
                else:
                    binding.bind_output(name, fetch_devices[index] if fetch_devices else "cpu")
            self.run_with_iobinding(binding, run_options)
            results = dict(zip(dict.fromkeys(fetch_names), binding.get_outputs()))
        fetches[:] = [results[name] for name in fetch_names]

    @delays_exit
    def prepare(self, inputs: Mapping[str, Any], outputs: Mapping[str, Any]) -> ort.PreparedCall:
        """Checks a run once, and returns a call that repeats it on the same memory.

        `inputs` and `outputs` are arrays or Buffers by name, which the call keeps alive, and reads
        and writes in place. So each must be contiguous, and outputs follow the rules of `run`'s
        `out`. Raises InvalidArgument otherwise.
        """
        return ort.PreparedCall((self._use().runner, inputs, outputs))

    def stepper(
        self,
        carry: Mapping[str, str] | None = None,
        initial: Mapping[str, Any] | None = None,
        constants: Mapping[str, Any] | None = None,
        *,
        once: Mapping[str, str] | None = None,
        capacity: int | None = None,
    ) -> ort.Stepper:
        """A Stepper, which feeds some of each run's outputs to the next, as a decoder needs.

        A decoder from optimum or onnxruntime-genai needs no arguments.

        Args:
            carry: For each carried output, the name of the input that it feeds on the next step.
                By default each "present" output feeds its "past" input.
            initial: The value of each carried input at the start, by its name. These are copied.
                By default the "past" inputs are empty, with as many rows as the first step has.
            constants: Inputs that are the same at every step, by name. These are copied too.
            once: Like `carry`, for outputs that are taken from the first step and then kept, such
                as a cross-attention cache. Later steps do not fetch them, and they follow
                `select`. An empty output never replaces a value.
            capacity: The most positions that a growing value may have. With it, the cache of a
                GroupQueryAttention node is updated in place, and not copied at each step.

        Raises:
            InvalidArgument: A name or a value is wrong, an output does not suit its input, or the
                model's names do not tell what was left out.
        """
        return ort.Stepper(self._use(), carry, initial, constants, once, capacity)

    def io_binding(self) -> ort.IOBinding:
        """A new, empty IOBinding, for `run_with_iobinding`."""
        return ort.IOBinding(self)

    @delays_exit
    def run_with_iobinding(
        self, iobinding: ort.IOBinding, run_options: RunOptions | None = None
    ) -> None:
        """Runs the model on what is bound in `iobinding`, which then holds the results.

        `run_options` and the errors are as in `run`. It also raises InvalidArgument for another
        session's binding, and Fail for one that is running already.
        """
        model = self._use().model
        if not isinstance(iobinding, ort.IOBinding):
            raise DataTypeError(f"expected an IOBinding, not {type(iobinding).__name__}")
        bound = state_of(iobinding)
        if bound.model is not model:
            raise InvalidValue("an IOBinding works only with the session that made it")
        bound.guard.call(bound.run, run_options)

    # Describing

    def get_inputs(self) -> list[NodeArg]:
        """The model's inputs, in its order, without those that have a default."""
        return list(self._use().model.input_nodes)

    def get_outputs(self) -> list[NodeArg]:
        """The model's outputs, in the order of `run`'s results."""
        return list(self._use().model.output_nodes)

    def get_overridable_initializers(self) -> list[NodeArg]:
        """The inputs that have a default in the model, which a run may give or leave out."""
        return list(self._use().model.initializer_nodes)

    def get_modelmeta(self) -> ort.ModelMetadata:
        """The model's producer, description, version and custom metadata."""
        from devmem.ort._native import metadata

        loaded = self._use()
        found = metadata.read(loaded.model.api, loaded.model.handle)
        return found._replace(**copy.deepcopy(loaded.whole_texts))

    def get_providers(self) -> list[str]:
        """The names of the providers in use, the preferred first. The CPU is always among them."""
        return list(self._use().providers)

    def get_provider_options(self) -> dict[str, dict[str, str]]:
        """Each provider's options by its name, with the defaults of one that reports them."""
        loaded = self._use()
        return {k: with_defaults(loaded.model.api, k, it) for k, it in loaded.providers.items()}

    def get_session_options(self) -> SessionOptions:
        """A copy of the options that the session was built with."""
        options: SessionOptions = copy.copy(self._use().options)
        change(options, exposed=())  # which are this model's alone
        return options

    def get_memory_stats(self, memory_info: ort.MemoryInfo | None = None) -> ort.MemoryStats | None:
        """The bytes in use, reserved and at peak in the session's arena for `memory_info`.

        By default that is the CPU's. Returns None if the library keeps no such figures: before
        ONNX Runtime 1.23, or with no arena. Raises InvalidArgument if no provider uses that memory.
        """
        with ort.Allocator(self, memory_info) as allocator:
            return allocator.get_memory_stats()

    def get_profiling_start_time_ns(self) -> int:
        """When profiling began, in nanoseconds on the clock of the profile."""
        model = self._use().model
        return int(model.api.get(c_uint64, model.api.SessionGetProfilingStartTimeNs, model.handle))

    def get_input_memory_infos(self) -> list[ort.MemoryInfo]:
        """For each of `get_inputs()`, the memory in which it needs no copy. Needs 1.23."""
        return self._memory_infos("Input", len(self._use().model.input_nodes))

    def get_output_memory_infos(self) -> list[ort.MemoryInfo]:
        """For each of `get_outputs()`, the memory in which it is computed. Needs 1.23."""
        return self._memory_infos("Output", len(self._use().model.output_nodes))

    def _memory_infos(self, role: str, count: int) -> list[ort.MemoryInfo]:
        from devmem.ort._native.metadata import pointer_for_each

        model = self._use().model
        function = getattr(model.api, f"SessionGetMemoryInfoFor{role}s")
        total = model.api.get(c_size_t, getattr(model.api, f"SessionGet{role}Count"), model.handle)
        pointers = pointer_for_each(function, model.handle, total)[:count]  # less hidden outputs
        return [ort.MemoryInfo.from_address(it) if it else ort.MemoryInfo() for it in pointers]

    def get_input_epdevices(self) -> list[ort.OrtEpDevice | None]:
        """For each of `get_inputs()`, the device that reads it, or else None. Needs 1.23."""
        from devmem.ort._native.metadata import pointer_for_each

        model = self._use().model
        function, count = model.api.SessionGetEpDeviceForInputs, len(model.input_nodes)
        pointers = pointer_for_each(function, model.handle, count)
        return [ort.OrtEpDevice.from_address(it) if it else None for it in pointers]

    def get_provider_graph_assignment_info(self) -> list[ort.OrtEpAssignedSubgraph]:
        """Which nodes each provider took. Needs ONNX Runtime 1.24.

        Raises Fail unless the config entry "session.record_ep_graph_assignment_info" is "1".
        """
        from devmem.ort._native import metadata

        model = self._use().model
        return metadata.assignment(model.api, model.handle)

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
        inputs = ", ".join(it.name for it in loaded.model.input_nodes)
        return f"<{type(self).__name__} ({inputs}) -> ({', '.join(loaded.model.outputs)})>"

    # Managing

    def set_providers(
        self,
        providers: Sequence[Provider] | None = None,
        provider_options: Sequence[Mapping[Any, Any]] | None = None,
    ) -> None:
        """Loads the model again, with `providers` and `provider_options` as in the constructor.

        If that raises, the session is as it was. Prepared calls and bindings that exist go on with
        the earlier providers.
        """
        loaded = self._use()
        source = loaded.model_for("set_providers")
        super().__init__(load(source, loaded.options, providers, provider_options, loaded.cache))

    def release_model_bytes(self) -> None:
        """Lets go of the session's copy of a model that was given as bytes, to save that memory.

        What would load the model again then raises: pickling, `set_providers`, and use in a child
        that was forked during a run. It changes nothing for a model that is a file.
        """
        self._state = without_model_bytes(self._use())

    @property
    def _model_bytes(self) -> bytes | None:
        """Private in the official package, where programs set it to None to save memory."""
        source = self._use().source
        return source if isinstance(source, bytes) else None

    @_model_bytes.setter
    def _model_bytes(self, value: object) -> None:
        if value is None and getattr(self, "_state", None):
            self.release_model_bytes()

    @delays_exit
    def set_ep_dynamic_options(self, options: Mapping[str, str]) -> None:
        """Passes `options`, such as "ep.dynamic.workload_type", to each provider. Needs 1.20.

        A provider ignores those that it does not know. Raises InvalidArgument if there are none.
        """
        model = self._use().model
        with as_refused():
            model.api.SetEpDynamicOptions(model.handle, *c_entries(options, "an option"))

    @delays_exit
    def release_captured_graph(self, graph_annotation_id: int = 0) -> None:
        """Drops the graphs of runs whose "gpu_graph_id" is `graph_annotation_id`. Needs 1.27.

        With WebGPU the session lets go of their memory, and later runs capture them afresh. Other
        providers may ignore the call and go on replaying, so their memory is kept.
        """
        label = ranges.bounded(graph_annotation_id, -1, ranges.MAX_INT, "id")
        self._use().runner.release_graph(label)

    def get_tuning_results(self) -> NoReturn:
        """Raises NotImplemented: the C API has no tuning results."""
        raise unavailable("get_tuning_results")

    def set_tuning_results(self, results: object, *, error_on_invalid: bool = False) -> NoReturn:
        """Raises NotImplemented, whatever `results` and `error_on_invalid` are."""
        raise unavailable("set_tuning_results")

    def disable_fallback(self) -> None:
        """Changes nothing: a provider that fails in a run always raises."""

    def enable_fallback(self) -> None:
        """Changes nothing: a provider that fails in a run always raises."""

    @delays_exit
    def end_profiling(self) -> str:
        """Writes the profile and returns its path, or "" if profiling is off."""
        model = self._use().model
        return model.api.text(model.api.SessionEndProfiling, model.handle)

    def create_ortvalue_from_shape_and_type(
        self,
        shape: ShapeLike,
        element_type: Any,
        device_type: str,
        device_id: int = 0,
        vendor_id: int = -1,
    ) -> ort.OrtValue:
        """A zeroed tensor from this session's allocator for a device.

        `shape`, `element_type`, `device_type`, `device_id` and `vendor_id` are as in
        `OrtValue.ortvalue_from_shape_and_type`. Raises InvalidArgument if no provider of this
        session uses that device.
        """
        from devmem.ort._values.devices import memory_of, zeros

        allocator = ort.Allocator(self, memory_of(device_type, device_id, vendor_id))
        return ort.OrtValue(zeros(shape, element_type, allocator))

    @delays_exit
    def trim(self) -> None:
        """Gives back what the session's arenas and caches hold, unless a result is using it.

        A Buffer result, or an array of over 4 KiB, may be part of an arena. It then keeps that
        alive, even after `close()`.
        """
        _, runner, _, _, providers, *_ = self._use()
        runner.trim()
        forget_owners()
        if runner.model.gpu is not None:
            from devmem._memory import spare

            spare.settle(runner.model.gpu)  # results that were exported, and then dropped
        on_cuda = [it for name, it in providers.items() if name.startswith(("CUDA", "Tensorrt"))]
        runner.shrink({"cpu:0", *(f"gpu:{it.get('device_id', 0)}" for it in on_cuda)})
