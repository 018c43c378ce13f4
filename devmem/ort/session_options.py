"""`SessionOptions`: the settings with which a model is loaded."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Callable

from devmem import ort, ranges
from devmem._core import lazy
from devmem._discovery.loader import PathLike
from devmem.dtypes import DataType
from devmem.errors import DataTypeError
from devmem.ort._load.provider_options import normalize
from devmem.ort._native.cancellation import Cancellation, cancellation_of
from devmem.ort._native.enums import Choice
from devmem.ort._native.option_entries import attributes_for
from devmem.ort._native.settings import (
    Option,
    Options,
    Settings,
    change,
    count,
    path,
    severity,
    signed,
    switch,
    text,
)
from devmem.ort.errors import InvalidValue, Refused
from devmem.ranges import member_of
from devmem_raw import onnxruntime_data as raw

if TYPE_CHECKING:
    from devmem._tensor import convert
else:
    convert = lazy.module("devmem._tensor.convert", globals())


class GraphOptimizationLevel(Choice):
    """How far the library rewrites a graph as it loads it. Each level includes those before it.

    BASIC folds constants and drops redundant nodes, EXTENDED fuses operators, and LAYOUT changes
    the layout of tensors to suit the processor. Older libraries refuse LAYOUT, and do that in ALL.
    """

    ORT_DISABLE_ALL = raw.ORT_DISABLE_ALL
    ORT_ENABLE_BASIC = raw.ORT_ENABLE_BASIC
    ORT_ENABLE_EXTENDED = raw.ORT_ENABLE_EXTENDED
    ORT_ENABLE_LAYOUT = raw.ORT_ENABLE_LAYOUT
    ORT_ENABLE_ALL = raw.ORT_ENABLE_ALL


class ExecutionMode(Choice):
    """Whether a run executes its operators one at a time, or independent branches in parallel."""

    ORT_SEQUENTIAL = raw.ORT_SEQUENTIAL
    ORT_PARALLEL = raw.ORT_PARALLEL


class ExecutionOrder(Choice):
    """The values of `SessionOptions.execution_order`, which is accepted and changes nothing."""

    DEFAULT = 0
    PRIORITY_BASED = 1
    MEMORY_EFFICIENT = 2


class OrtExecutionProviderDevicePolicy(Choice):
    """How the library is to choose providers, for `set_provider_selection_policy`.

    Each falls back on the CPU. MAX_PERFORMANCE prefers a GPU, and the last two prefer an NPU.
    """

    DEFAULT = raw.OrtExecutionProviderDevicePolicy_DEFAULT
    PREFER_CPU = raw.OrtExecutionProviderDevicePolicy_PREFER_CPU
    PREFER_NPU = raw.OrtExecutionProviderDevicePolicy_PREFER_NPU
    PREFER_GPU = raw.OrtExecutionProviderDevicePolicy_PREFER_GPU
    MAX_PERFORMANCE = raw.OrtExecutionProviderDevicePolicy_MAX_PERFORMANCE
    MAX_EFFICIENCY = raw.OrtExecutionProviderDevicePolicy_MAX_EFFICIENCY
    MIN_OVERALL_POWER = raw.OrtExecutionProviderDevicePolicy_MIN_OVERALL_POWER


class SessionOptions(Options):
    """Settings for loading a model. A session takes a copy, so later changes do not reach it.

    It can be copied and pickled, and has nothing to close. Setting a misspelt attribute raises
    AttributeError, and a bad value raises TypeError or ValueError.

    Attributes:
        intra_op_num_threads: How many threads work on one operator, counting the caller's. If it
            is not set, it reads 0, and a session takes DEVMEM_NUM_THREADS or
            ORT_INTRA_OP_NUM_THREADS, or else keeps to the affinity mask and the cgroup's quota.
            Setting 0 lets the library choose, usually one for each of the host's physical cores.
        inter_op_num_threads: How many threads run operators side by side under ORT_PARALLEL. If it
            is not set, a session takes ORT_INTER_OP_NUM_THREADS, or else keeps to the mask and
            the quota. 0 lets the library choose.
        use_per_session_threads: Whether the session has thread pools of its own. If it is not set,
            it reads True, and a session shares the pools of `set_global_thread_pool_sizes` if that
            has been called. False insists on them.
        execution_mode: An `ExecutionMode`. The default is ORT_SEQUENTIAL.
        graph_optimization_level: A `GraphOptimizationLevel`. The default is ORT_ENABLE_ALL.
        enable_cpu_mem_arena: Whether the session keeps freed CPU memory for later runs, until
            `trim()`. The default is True.
        enable_mem_pattern: Whether the library plans one block for a run's intermediate tensors,
            from an earlier run with the same shapes. The default is True.
        optimized_model_filepath: Where to save the model once it is optimised. The default, "",
            saves nothing.
        logid: A tag for the session's log messages. The default is "".
        log_severity_level: The least severe message to log: 0 (verbose), 1 (info), 2 (warning),
            3 (error) or 4 (fatal). The default, -1, follows `set_default_logger_severity`.
        log_verbosity_level: How much a debug build of the library logs at severity 0. The
            default is 0.
        enable_profiling: Whether to time each operator, for `InferenceSession.end_profiling`.
            The default is False.
        profile_file_prefix: The start of the profile's path, to which the time and ".json" are
            added. The default is "onnxruntime_profile_".
        use_deterministic_compute: Whether to prefer GPU kernels whose results repeat exactly,
            though they may be slower. The default is False. True needs ONNX Runtime 1.17.
        execution_order: An `ExecutionOrder`. Accepted for compatibility, and changes nothing.
        enable_mem_reuse: Accepted for compatibility, and changes nothing.
    """

    __slots__ = ("__weakref__", "_cancellation")

    # Like the library, take any negative number of threads to mean its default.
    intra_op_num_threads = Option(0, signed, "SetIntraOpNumThreads")
    inter_op_num_threads = Option(0, signed, "SetInterOpNumThreads")
    use_per_session_threads = Option(True, switch, "DisablePerSessionThreads")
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
        self._start(Settings({}, {}))

    def add_session_config_entry(self, key: str, value: str) -> None:
        """Sets the library's session setting `key` to the string `value`.

        An example is "session.intra_op.allow_spinning" and "0". It replaces an earlier value. Keys
        are not checked, and the library ignores unknown ones. One that stands for an attribute,
        such as "session.intra_op_num_threads", sets that attribute.
        """
        for name, setting in attributes_for(
            text(key, "a config key"), text(value, "a config value")
        ).items():
            setattr(self, name, setting)
        self._add_config(key, value)

    def get_session_config_entry(self, key: str) -> str:
        """The value that was added for `key`. Raises RuntimeError if there is none."""
        return self._get_config(key)

    def add_free_dimension_override_by_name(self, name: str, length: int) -> None:
        """Fixes the model's symbolic dimension `name`, such as "batch", at `length` elements.

        The library can then optimise for that length, and inputs must have it.
        """
        self._override("add_free_dimension_override_by_name", name, length)

    def add_free_dimension_override_by_denotation(self, denotation: str, length: int) -> None:
        """Fixes each dimension that has `denotation`, such as "DATA_BATCH", at `length` elements.

        A denotation is ONNX's optional label for what an axis means.
        """
        self._override("add_free_dimension_override_by_denotation", denotation, length)

    def register_custom_ops_library(self, library_path: PathLike) -> None:
        """Adds the custom operators of the shared library at `library_path`.

        It is loaded when a session is made, so a bad path raises only then. It stays loaded for
        as long as that session's model does.
        """
        name = path(os.fsdecode(library_path), "a path")
        self._add("calls", ("register_custom_ops_library", name))

    def add_operators(self, *operators: ort.Operator) -> None:
        """Has Python functions compute some of a model's nodes. `operator` makes `operators`.

        Each replaces an earlier one of the same domain and type. The model must be in the ONNX
        format, and is neither cached nor saved.
        """
        for it in operators:
            if not isinstance(it, ort.Operator):
                raise DataTypeError(f"{it!r} is not an Operator: decorate it with ort.operator")
        self._add("operators", *operators)

    def add_initializer(self, name: str, value: Any) -> None:
        """Uses `value` in place of the model's weight `name`, so that sessions can share it.

        `value` is an array, Buffer or OrtValue in host memory. Contiguous data is not copied, so
        do not change it while a session uses it. These options and their sessions keep it alive.
        Raises AccessError if the host cannot access it.
        """
        self._add_initializers([name], [value], external=False)

    def add_external_initializers(self, names: Sequence[str], values: Sequence[Any]) -> None:
        """Supplies the weights that the model would otherwise read from external data files.

        `values` has a tensor, as for `add_initializer`, for each of `names`. Raises
        InvalidArgument if their lengths differ.
        """
        self._add_initializers(names, values, external=True)

    def add_external_initializers_from_files_in_memory(
        self, names: Sequence[PathLike], buffers: Sequence[Any], lengths: Sequence[int]
    ) -> None:
        """Supplies the contents of the model's external data files. Needs ONNX Runtime 1.18.

        Args:
            names: Each file's name, as the model has it.
            buffers: Each file's contents, as bytes, an array or a Buffer in host memory. They are
                not copied, and these options and their sessions keep them alive.
            lengths: How many bytes of each buffer are the file.

        Raises:
            InvalidArgument: The three lists differ in length.
            RangeError: A length is more than its buffer has.
        """
        if not len(names) == len(buffers) == len(lengths):
            raise Refused("names, buffers and lengths must have one entry for each file")
        files = []
        for name, whole, length in zip(names, map(convert.as_tensor, buffers), lengths):
            whole.prepare_host_access(writes=False)
            _, nbytes = ranges.extent(0, length, whole.nbytes)
            contents = whole._replace(nbytes=nbytes, shape=(nbytes,), dtype=DataType.UINT8)
            files.append((path(name, "a file's name"), contents))
        self._add("files", *files)

    def set_load_cancellation_flag(self, value: bool) -> None:
        """With `value` True, stops the loads that were given these very options. Needs 1.22.

        Any thread may call it. A load in progress raises ModelLoadCanceled, as do later ones until
        it is called with False. Copies and pickles do not have the flag.
        """
        cancellation_of(self).set(switch(value, "the flag"))

    def set_provider_selection_policy(self, policy: OrtExecutionProviderDevicePolicy) -> None:
        """Lets the library choose among `get_ep_devices()` by `policy`. Needs ONNX Runtime 1.22.

        It has no effect on a session that is given providers.
        """
        change(self, policy=int(member_of(OrtExecutionProviderDevicePolicy, policy, "policy")))

    def set_provider_selection_policy_delegate(
        self, delegate: Callable[..., Sequence[ort.OrtEpDevice]]
    ) -> None:
        """Like `set_provider_selection_policy`, but `delegate` chooses as each session loads.

        `delegate(devices, model_metadata, runtime_metadata, max_selections)` returns some of
        `devices`, the preferred first. If it raises, the load raises Fail, with that exception as
        the cause.
        """
        if not callable(delegate):
            raise DataTypeError(f"delegate must be a function, not {delegate!r}")
        change(self, policy=delegate)

    def set_ep_context_data_read_func(
        self, read_func: Callable[[str, Any], object], max_data_size: int
    ) -> None:
        """Has `read_func(name, buffer)` supply a compiled model's data, in place of a file.

        It fills `buffer`, an OrtEpContextDataBuffer, with at most `max_data_size` bytes. A provider
        may call it on several threads at once. If it raises, the load raises Fail, with that
        exception as the cause. Needs ONNX Runtime 1.31.
        """
        if not callable(read_func):
            raise DataTypeError(f"read_func must be a function, not {read_func!r}")
        most = ranges.bounded(max_data_size, 0, 2**64 - 1, "max_data_size")
        if not most:
            raise Refused("max_data_size must be more than 0")
        change(self, read_func=(read_func, most))

    def clear_ep_context_data_read_func(self) -> None:
        """Undoes `set_ep_context_data_read_func`."""
        change(self, read_func=None)

    def add_provider(self, name: str, options: Mapping[Any, Any]) -> None:
        """Adds the execution provider `name`, less preferred than those already added.

        `options` holds its settings, whose keys and values are converted with `str`. The provider
        is looked for when a session is made. A session's own `providers=` takes the place of these.
        """
        self._add("providers", *normalize([name], [options]))

    def add_provider_for_devices(
        self, devices: Sequence[ort.OrtEpDevice], options: Mapping[Any, Any]
    ) -> None:
        """Adds an execution provider, as `add_provider` does, to run on the given `devices`.

        They come from `get_ep_devices()`, and all belong to that one provider. `options` holds its
        settings. Raises InvalidArgument if the list is empty, or holds anything else.
        """
        if not devices or not all(isinstance(device, ort.OrtEpDevice) for device in devices):
            raise InvalidValue("devices must be a list of one or more from get_ep_devices()")
        (request,) = normalize([devices[0].ep_name], [options])
        self._add("providers", request._replace(devices=tuple(devices)))

    def has_providers(self) -> bool:
        """Whether a provider has been added, or a policy or delegate set to choose them."""
        return bool(self._settings.providers) or self._settings.policy is not None

    def __copy__(self) -> SessionOptions:
        twin = type(self).__new__(type(self))  # a subclass's __init__ may take anything
        twin._start(self._settings)  # noqa: SLF001
        getattr(twin, "__dict__", {}).update(getattr(self, "__dict__", {}))
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        from devmem.ort import pickles

        return pickles.reduce_options(self)

    def _start(self, settings: Settings) -> None:
        self._settings, self._cancellation = settings, Cancellation()

    def _add(self, field: str, *entries: object) -> None:
        change(self, **{field: (*getattr(self._settings, field), *entries)})

    def _override(self, method: str, name: str, length: int) -> None:
        length = ranges.bounded(length, 0, ranges.MAX_BYTES, "a dimension's length")
        self._add("calls", (method, text(name, "a dimension's name"), length))

    def _add_initializers(
        self, names: Sequence[str], values: Sequence[Any], external: bool
    ) -> None:
        if len(names) != len(values):
            raise Refused(f"there are {len(names)} names and {len(values)} values")
        weights = [convert.as_tensor(value) for value in values]
        for weight in weights:
            weight.prepare_host_access(writes=False)
        entries = [(text(name, "a name"), it, external) for name, it in zip(names, weights)]
        self._add("initializers", *entries)
