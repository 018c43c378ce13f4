"""Turns the arguments of `Server.add_model` into a config, and a source for the backend."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Callable

from devmem import ranges
from devmem._core import diagnose
from devmem.dtypes import DataType
from devmem.errors import DevmemError
from devmem.triton._backend.contract import (
    Config,
    Contract,
    Source,
    controls_of,
    refuse,
    refuse_any,
)
from devmem.triton._backend.entry import ADDED
from devmem.triton._backend.function import Function
from devmem.triton._config import describe_tensor
from devmem.triton.errors import InvalidArgumentError, InvalidType

_DEVMEMS_FIELDS = """name backend platform runtime default_model_filename input output
max_batch_size ensemble_scheduling version_policy""".split()  # noqa: SIM905
_MESSAGES = """dynamic_batching sequence_batching model_transaction_policy optimization parameters
model_operations metric_tags""".split()  # noqa: SIM905
_SEQUENCES = {
    "max_sequence_idle_microseconds": 60_000_000,
    "oldest": {"max_candidate_sequences": 1024},
}


def define(
    base: Config,
    model: Any,
    inputs: Mapping[str, Any] | None,
    outputs: Mapping[str, Any] | Iterable[str] | None,
    state: Mapping[str, Any] | None,
    config_of: Callable[[str], Config],
) -> tuple[Config, Source | None]:
    """The whole config of `model`, from `base_config`'s, and its source unless it is an ensemble.

    `config_of` gives the config of a model that is loaded.
    """
    if isinstance(outputs, str):
        raise InvalidType("outputs must be a list of names or a dict, not a str")
    if callable(model) and not hasattr(model, "get_inputs"):
        source = _function(base, model, inputs, outputs, state)
    elif isinstance(model, (list, tuple)):
        if inputs is not None or state is not None or isinstance(outputs, Mapping):
            raise InvalidArgumentError("an ensemble's tensors are its steps'. It takes only names")
        return _ensemble(base, model, outputs, config_of), None
    elif isinstance(model, (str, bytes, os.PathLike)) or hasattr(model, "get_inputs"):
        source = _onnx(base, model, inputs, outputs, state)
    else:
        raise InvalidType(
            "a model is a function, an ONNX file or its bytes, a session, or a list of steps, "
            f"not {type(model).__name__}"
        )
    Contract(base)  # which refuses here what it would refuse in Triton, with less to undo
    return base, source


def base_config(
    name: str,
    max_batch_size: int,
    batch_delay: float,
    instances: int,
    has_sequences: bool,
    given: Mapping[str, Any],
) -> Config:
    """What does not depend on the kind of model, with the user's config, `given`, laid over it."""
    _check_layout(given)
    if "instance_group" in given and instances != 1:
        raise InvalidArgumentError("give instances or config['instance_group'], and not both")
    size = ranges.bounded(max_batch_size, 0, ranges.MAX_INT, "max_batch_size")
    count = ranges.bounded(instances, 1, 1024, "instances")
    if not (isinstance(batch_delay, (int, float)) and 0 <= batch_delay <= 86_400):
        raise InvalidArgumentError(f"batch_delay must be from 0 s to a day, not {batch_delay!r}")
    if batch_delay and not size:
        raise InvalidArgumentError("batch_delay needs a max_batch_size")
    config: Config = {"name": name, "backend": ADDED, "max_batch_size": size}
    config["instance_group"] = [{"kind": "KIND_CPU", "count": count}]
    delay = {"max_queue_delay_microseconds": round(batch_delay * 1e6)}
    if has_sequences or "sequence_batching" in given:
        config["sequence_batching"] = _merged(_SEQUENCES, {"oldest": delay})
        if "direct" in given.get("sequence_batching", {}):
            refuse("sequence_batching.direct", " for a model that was added")
    elif size:
        config["dynamic_batching"] = delay
    return _merged(config, given)


def _check_layout(config: Any) -> None:
    """Raises unless the fields that are read here have the right types. Triton checks the rest."""
    if not isinstance(config, Mapping):
        raise InvalidType(f"config must be a dict, not {type(config).__name__}")
    for field in config.keys() & _DEVMEMS_FIELDS:
        raise InvalidArgumentError(f"config cannot set {field!r}, which add_model does")
    for field in config.keys() & _MESSAGES:
        if not isinstance(config[field], Mapping):
            raise InvalidType(f"config[{field!r}] must be a dict")
    groups = config.get("instance_group", [{}])
    if not (groups and isinstance(groups, list) and all(isinstance(it, Mapping) for it in groups)):
        raise InvalidType("config['instance_group'] must be a list of dicts")
    for key, it in config.get("parameters", {}).items():
        if not (isinstance(it, Mapping) and isinstance(it.get("string_value"), str)):
            raise InvalidType(f"config['parameters'][{key!r}] must be as {{'string_value': '1'}}")


def _merged(under: Mapping[str, Any], over: Mapping[str, Any]) -> Config:
    merged = {**under, **over}
    for key, value in merged.items():
        if isinstance(value, Mapping):
            below = under.get(key)
            merged[key] = _merged(below if isinstance(below, Mapping) else {}, value)
    return merged


def _function(config: Config, function: Any, inputs: Any, outputs: Any, state: Any) -> Source:
    refuse_any(config, "parameters optimization.graph model_operations")
    config["input"] = _tensors(config, "inputs", inputs)
    config["output"] = _tensors(config, "outputs", outputs)
    if not config["output"]:
        raise InvalidArgumentError("a model needs at least one output")
    for it in _tensors(config, "state", state or {}):
        if it["name"] in inputs:
            raise InvalidArgumentError(f"{it['name']!r} is both an input and a state")
        _add_state(config, it)
    declared = {**inputs, **(state or {})}
    kept = [it["input_name"] for it in config.get("sequence_batching", {}).get("state", ())]
    source = Function(
        function,
        [*inputs, *kept, *controls_of(config)],
        texts=[k for k, (dtype, _) in declared.items() if _is_text(dtype)],
        scalars=[k for k, (_, dims) in declared.items() if not (dims or config["max_batch_size"])],
    )
    for it in config["input"]:
        it["optional"] = it["name"] in source.optional
    if source.streams or source.takes_request:
        batching = config.get("dynamic_batching", {})
        if batching.get("max_queue_delay_microseconds"):
            raise InvalidArgumentError(
                "a function with a call for each request takes no batch_delay"
            )
        if len(batching) == 1:  # or one instance would take requests that others could
            del config["dynamic_batching"]
    if source.streams:
        config.setdefault("model_transaction_policy", {"decoupled": True})
    return source


def _is_text(dtype: Any) -> bool:
    """Whether a dtype, as the user spelt it, is for str and not bytes."""
    is_class = isinstance(dtype, type) and issubclass(dtype, str)
    return is_class or getattr(dtype, "kind", "") in ("U", "T") or dtype in ("str", "string", "U")


def _onnx(config: Config, model: Any, inputs: Any, outputs: Any, state: Any) -> Source:
    from devmem.triton._backend.onnx import OnnxModel

    source = OnnxModel(model, config)
    if not isinstance(state or {}, Mapping):
        raise InvalidType(
            "an ONNX model's state is a dict from an output to the input that it feeds"
        )
    for output, name in (state or {}).items():
        _add_state(config, source.carry(output, name, config))
    if inputs is not None:
        config["input"] = _tensors(config, "inputs", inputs)
    if isinstance(outputs, Mapping):
        config["output"] = _tensors(config, "outputs", outputs)
    source.complete(config, outputs)
    source.check(config)
    return source


def _add_state(config: Config, tensor: Config) -> None:
    """Has Triton keep `tensor` between requests. It starts as zeros, and empty on a free axis."""
    if "reshape" in tensor:
        raise InvalidArgumentError(
            f"the state {tensor['name']!r} needs an axis besides the batch's"
        )
    described = {"data_type": tensor["data_type"], "dims": tensor["dims"]}
    zeros = {**described, "dims": [max(it, 0) for it in tensor["dims"]], "zero_data": True}
    names = {"input_name": tensor["name"], "output_name": tensor["name"]}
    entry = {**names, **described, "initial_state": [{"name": "zeros", **zeros}]}
    config["sequence_batching"]["state"] = [*config["sequence_batching"].get("state", ()), entry]


def _tensors(config: Config, what: str, given: Any) -> list[Config]:
    example = "{'x': ('float32', [-1])}"
    if not isinstance(given, Mapping):
        raise InvalidType(f"{what} must be a dict of dtypes and shapes, such as {example}")
    entries = []
    for name, pair in given.items():
        try:
            is_pair = isinstance(pair, (tuple, list)) and len(pair) == 2
            if not (is_pair and isinstance(pair[1], (tuple, list)) and isinstance(name, str)):
                raise InvalidType(f"give a name, a dtype and a shape, as in {example}")
            dtype = DataType.of(pair[0])
            if dtype.triton_code is None:
                raise InvalidType(f"Triton has no {dtype}")
            lengths = (-1 if it is None else it for it in pair[1])
            dims = [ranges.bounded(it, -1, ranges.MAX_BYTES, "a length") for it in lengths]
        except DevmemError as error:
            diagnose.about(f"{what}[{name!r}]", error)
            raise
        entries.append(describe_tensor(name, dtype, dims, config["max_batch_size"] > 0))
    return entries


def _ensemble(
    base: Config, steps: Sequence[Any], outputs: Any, config_of: Callable[[str], Config]
) -> Config:
    """Each step takes the latest tensor of each name that it wants, or else an input."""
    plain = base_config(base["name"], 0, 0, 1, False, {})
    if not steps or any(base[it] != plain[it] for it in ("max_batch_size", "instance_group")):
        raise InvalidArgumentError("an ensemble needs steps, which do its batching and running")
    pairs: list[Any] = [(it, {}) if isinstance(it, str) else it for it in steps]
    if not all(isinstance(it, tuple) and len(it) == 2 and hasattr(it[1], "get") for it in pairs):
        raise InvalidType("a step is a model's name, or that and a dict of new names for tensors")
    configs = [config_of(name) for name, _ in pairs]
    size = min(it["max_batch_size"] for it in configs)

    def shown(name: str, entry: Config, config: Config) -> Config:
        batch = [-1] * (config["max_batch_size"] > 0 == size)
        return {"name": name, "data_type": entry["data_type"], "dims": batch + entry["dims"]}

    inputs: dict[str, Config] = {}
    made: dict[str, tuple[str, Config]] = {}  # each tensor's name inside the ensemble, and entry
    used, wired = set(), []
    for index, ((model, renames), config) in enumerate(zip(pairs, configs)):
        own = [it["name"] for it in config["input"] + config["output"]]
        for name in renames.keys() - own:
            raise InvalidArgumentError(f"{model} has no {name!r}{diagnose.suggest(name, own)}")
        step: Config = {"model_name": model, "model_version": -1, "input_map": {}, "output_map": {}}
        for it in config["input"]:
            name = renames.get(it["name"], it["name"])
            if name not in made:
                entry = inputs.setdefault(name, {**shown(name, it, config), "optional": True})
                entry["optional"] &= it["optional"]
            step["input_map"][it["name"]] = made[name][0] if name in made else name
        for it in config["output"]:
            name = renames.get(it["name"], it["name"])
            made[name] = f"{name}@{index}", shown(name, it, config)
            step["output_map"][it["name"]] = made[name][0]
        used.update(step["input_map"].values())
        wired.append(step)

    names = list(outputs or (name for name, (inner, _) in made.items() if inner not in used))
    for name in names:
        if name not in made:
            raise InvalidArgumentError(f"no step gives {name!r}{diagnose.suggest(name, made)}")
        if name in inputs:
            raise InvalidArgumentError(f"{name!r} would be both an input and an output: rename one")
    public = {made[name][0]: name for name in names}
    for step in wired:
        step["output_map"] = {k: v for k, v in step["output_map"].items() if v in {*used, *public}}
        if not step["output_map"]:
            raise InvalidArgumentError(f"no output of the step {step['model_name']} is used")
        for role in ("input_map", "output_map"):
            step[role] = {key: public.get(it, it) for key, it in step[role].items()}
    return {
        **{key: it for key, it in base.items() if key not in ("backend", "instance_group")},
        "platform": "ensemble",
        "max_batch_size": size,
        "input": list(inputs.values()),
        "output": [made[name][1] for name in names],
        "ensemble_scheduling": {"step": wired},
    }
