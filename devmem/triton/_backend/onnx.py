"""An ONNX model, run by `devmem.ort` under the config that NVIDIA's backend would take."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

from devmem import ort
from devmem._core import diagnose
from devmem.dtypes import BYTES, DataType
from devmem.triton._backend.contract import Compute, Config, Port, controls_of, refuse, states_of
from devmem.triton._backend.function import adapt
from devmem.triton._config import describe_tensor
from devmem.triton.errors import InvalidArgumentError

CUDA = "CUDAExecutionProvider"
_SHRINK = "memory.enable_memory_arena_shrinkage"
_LEVELS = {-1: "ORT_ENABLE_BASIC", 1: "ORT_ENABLE_EXTENDED", 2: "ORT_DISABLE_ALL"}
_COUNTS = {
    "intra_op_thread_count": "intra_op_num_threads",
    "inter_op_thread_count": "inter_op_num_threads",
    "execution_mode": "execution_mode",
}
_SWITCHES = {"enable_mem_arena": "enable_cpu_mem_arena", "enable_mem_pattern": "enable_mem_pattern"}
_TRUTHS = {"true": True, "on": True, "1": True, "false": False, "off": False, "0": False}


class OnnxModel:
    """Serves `model`: a path, bytes or a session. The instances on one device share a session."""

    takes_request = False

    def __init__(self, model: Any, config: Config) -> None:
        self._model, self._is_session = model, hasattr(model, "get_inputs")
        self._sessions: dict[int | None, Any] = {}
        self._carried: dict[str, str] = {}
        self._texts: list[str] = []
        self._scalars: list[str] = []
        self._options, self._run_options = _options_for(config)
        settings = {"parameters", "optimization", "model_operations"} & config.keys()
        if self._is_session and settings:
            refuse(min(settings), " for a session, which has its options already")
        group = config["instance_group"][0]
        session = self._session(group.get("gpus", [0])[0] if _is_on_gpu(group) else None)
        self._required = {it.name: it for it in session.get_inputs()}
        self._defaulted = {it.name: it for it in session.get_overridable_initializers()}
        self._outputs = {it.name: it for it in session.get_outputs()}

    def guess_batch_size(self, config: Config, default: int) -> None:
        """Turns batching on, as NVIDIA's backend does, if each tensor's first axis is free."""
        nodes = {**self._required, **self._defaulted, **self._outputs}
        has_room = all(
            len(Port.of(it, config).dims) < len(nodes[it["name"]].shape)
            for it in (*config["input"], *config["output"])
            if it["name"] in nodes
        )
        tensors = [*self._required.values(), *self._outputs.values()]
        if not config["max_batch_size"] and has_room and all(_can_batch(it) for it in tensors):
            config["max_batch_size"] = default
        if config["max_batch_size"] > 1 and "sequence_batching" not in config:
            config.setdefault("dynamic_batching", {})

    def complete(self, config: Config, outputs: Iterable[str] | None = None) -> None:
        """Fills in the inputs or outputs that `config` lacks. Of outputs, it takes `outputs`."""
        given = {*controls_of(config), *(it.name for it in states_of(config, "input_name"))}
        kept = {self._carried.get(it.name, it.name) for it in states_of(config, "output_name")}
        for role, nodes, names in (
            ("input", self._required, [it for it in self._required if it not in given]),
            ("output", self._outputs, outputs or [it for it in self._outputs if it not in kept]),
        ):
            if not config.get(role):
                config[role] = [_entry(_find(nodes, role, it), config) for it in names]

    def carry(self, output: str, name: str, config: Config) -> Config:
        """Makes `output` a result under the `name` of an input too, and describes that input."""
        self._carried[name] = _find(self._outputs, "output", output).name
        return _entry(_find(self._required, "input", name), config)

    def check(self, config: Config) -> None:
        """Raises unless `config` suits the model, and notes how its inputs must be adapted."""
        nodes = {**self._required, **self._defaulted}
        for it in config["input"]:
            rank = len(_find(nodes, "input", it["name"]).shape)
            if it.get("allow_ragged_batch") and rank == 1 < len(Port.of(it, config).dims):
                refuse("input.allow_ragged_batch", " as a way to flatten a batch")
            if it.get("optional") and it["name"] in self._required:
                raise InvalidArgumentError(f"the model has no default for {it['name']!r}")
        inputs = [Port.of(it, config) for it in config["input"]] + states_of(config, "input_name")
        outputs = [Port.of(it, config) for it in config["output"]]
        for port in inputs:
            _compare(port, _find(nodes, "input", port.name), config)
        for port in outputs + states_of(config, "output_name"):
            name = self._carried.get(port.name, port.name)
            _compare(port, _find(self._outputs, "output", name), config)
        fed = [
            _find(nodes, "input", it) for it in (*controls_of(config), *(it.name for it in inputs))
        ]
        for name in self._required.keys() - {it.name for it in fed}:
            raise InvalidArgumentError(f"the config lacks the model's input {name!r}")
        self._texts = [it.name for it in fed if _dtype(it) is BYTES]
        self._scalars = [it.name for it in inputs if it.dims == (1,) and not nodes[it.name].shape]

    def compute_on(self, gpu: int | None) -> Compute:
        session = self._session(gpu)

        def run(feed: dict[str, Any], wanted: Collection[str]) -> dict[str, Any]:
            names = [self._carried.get(it, it) for it in wanted]
            feed = adapt(feed, self._texts, self._scalars)
            try:
                return dict(zip(wanted, session.run(names, feed, self._run_options)))
            except ort.InvalidArgument as error:
                raise InvalidArgumentError(str(error)) from None

        return run

    def _session(self, gpu: int | None) -> Any:
        if self._is_session:
            return self._model
        if gpu not in self._sessions:
            providers = None if gpu is None else [(CUDA, {"device_id": gpu})]
            self._sessions[gpu] = ort.InferenceSession(self._model, self._options, providers)
        return self._sessions[gpu]


def _is_on_gpu(group: Config) -> bool:
    return group.get("kind") == "KIND_GPU"


def _options_for(config: Config) -> tuple[ort.SessionOptions, ort.RunOptions | None]:
    options, run_options = ort.SessionOptions(), None
    level = config.get("optimization", {}).get("graph", {}).get("level")
    if level in _LEVELS:
        options.graph_optimization_level = ort.GraphOptimizationLevel[_LEVELS[level]]
    for path in config.get("model_operations", {}).get("op_library_filename", ()):
        options.register_custom_ops_library(path)
    for key, entry in config.get("parameters", {}).items():
        value = entry["string_value"]
        try:
            if key in _COUNTS:
                setattr(options, _COUNTS[key], int(value))
            elif key in _SWITCHES:
                setattr(options, _SWITCHES[key], _TRUTHS[value.lower()])
            elif key == "session.use_device_allocator_for_initializers":
                options.add_session_config_entry(key, value)
            elif key == _SHRINK:
                run_options = ort.RunOptions()
                run_options.add_run_config_entry(key, value)
            elif key != "TRITON_BATCH_STRATEGY_PATH":  # which is for Triton itself
                refuse(f"parameters[{key!r}]")
        except (KeyError, ValueError):
            raise InvalidArgumentError(f"parameters[{key!r}] cannot be {value!r}") from None
    return options, run_options


def _find(nodes: dict[str, Any], role: str, name: str) -> Any:
    if name not in nodes:
        raise InvalidArgumentError(
            f"the model has no {role} {name!r}{diagnose.suggest(name, nodes)}"
        )
    return nodes[name]


def _dtype(node: Any) -> DataType:
    dtype = DataType.of(node.type) if node.type.startswith("tensor(") else None
    if dtype is None or dtype.triton_code is None:
        raise InvalidArgumentError(
            f"{node.name!r} is a {node.type}, which Triton cannot carry. "
            "If it is an output, list only the others"
        )
    return dtype


def _dims(node: Any) -> tuple[int, ...]:
    return tuple(it if isinstance(it, int) else -1 for it in node.shape)


def _can_batch(node: Any) -> bool:
    return _dims(node)[:1] == (-1,)


def _entry(node: Any, config: Config) -> Config:
    is_batched = config["max_batch_size"] > 0
    if is_batched and not node.shape:
        raise InvalidArgumentError(
            f"the model's {node.name!r} declares no axis, so max_batch_size must be 0. "
            "If it has one, declare its shape"
        )
    return describe_tensor(node.name, _dtype(node), _dims(node)[is_batched:], is_batched)


def _compare(port: Port, node: Any, config: Config) -> None:
    """A node with no shape is a scalar, or of unknown rank, and so may suit any."""
    fault = None
    if port.dtype is not _dtype(node):
        fault = f"is {_dtype(node)}, and the config says {port.dtype}"
    elif node.shape and config["max_batch_size"] and not _can_batch(node):
        fault = f"has the shape {node.shape}, whose first axis is fixed: max_batch_size must be 0"
    elif node.shape and not port.allows(_dims(node)):
        batch = ", with the batch's axis first" * bool(config["max_batch_size"])
        fault = f"has the shape {node.shape}, and the config says {list(port.dims)}{batch}"
    if fault:
        raise InvalidArgumentError(f"the model's {port.name!r} {fault}")
