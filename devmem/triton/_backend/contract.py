"""What a model's config promises, and the check of a result against it. Triton makes none."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Callable, NamedTuple, NoReturn, Protocol

from devmem._core import diagnose, lazy
from devmem._memory import UNFINISHED
from devmem._tensor import arrays, strings
from devmem._tensor.convert import as_tensor
from devmem.dtypes import BYTES, DataType
from devmem.errors import DataTypeError, DevmemError, RangeError
from devmem.triton.errors import InternalError, UnsupportedError

if TYPE_CHECKING:
    import numpy as np
else:
    np = lazy.module("numpy", globals())

Config = dict[str, Any]
"""A model's config, as Triton's JSON has it."""
Compute = Callable[[dict[str, Any], Collection[str]], Any]
"""Takes the inputs and the names of the wanted results, and gives a dict of them or a stream."""


class Source(Protocol):
    """What computes a model's results: a function, or an ONNX model."""

    takes_request: bool
    """Whether each request has a call of its own, whose inputs include it as "request"."""

    def compute_on(self, gpu: int | None) -> Compute:
        """What an instance calls, on that GPU or on the CPU."""


class Port(NamedTuple):
    """A tensor as the backend sees it: after any `reshape`, and with any batch's axis, as -1."""

    name: str
    dtype: DataType
    dims: tuple[int, ...]

    @classmethod
    def of(cls, entry: Config, config: Config, key: str = "name") -> Port:
        """The tensor that an `entry` of `config` describes, and names under `key`."""
        dims = entry["reshape"].get("shape", ()) if "reshape" in entry else entry["dims"]
        batch = [-1] * bool(config["max_batch_size"])
        return cls(entry[key], DataType.of(entry["data_type"]), (*batch, *map(int, dims)))

    def allows(self, shape: tuple[int, ...]) -> bool:
        """Whether `shape` has these dims. On either side, -1 matches any length."""
        return len(shape) == len(self.dims) and all(
            wanted == length or -1 in (wanted, length) for wanted, length in zip(self.dims, shape)
        )


def states_of(config: Config, key: str) -> list[Port]:
    """The tensors that Triton keeps for a sequence, by their "input_name" or "output_name"."""
    return [Port.of(it, config, key) for it in config.get("sequence_batching", {}).get("state", ())]


def controls_of(config: Config) -> list[str]:
    """The names of the inputs with which Triton tells a model about its sequences."""
    return [it["name"] for it in config.get("sequence_batching", {}).get("control_input", ())]


def refuse(setting: str, advice: str = "") -> NoReturn:
    raise UnsupportedError(f"devmem's backend does not honour the setting {setting}{advice}")


def refuse_any(config: Config, paths: str) -> None:
    """Raises if `config` sets one of `paths`, which have dots within and spaces between."""

    def values(value: Any, names: list[str]) -> Iterator[Any]:
        if isinstance(value, list):
            for inner in value:
                yield from values(inner, names)
        elif isinstance(value, dict):
            for inner in [value.get(names[0])] if names else value.values():
                yield from values(inner, names[1:])
        else:
            yield value

    for path in paths.split():
        if any(values(config, path.split("."))):
            refuse(path)


def _check_states(config: Config) -> dict[str, tuple[int, ...]]:
    """The shapes of `initial_state`. Raises for states that Triton would mix up."""
    states = config.get("sequence_batching", {}).get("state", ())
    names = sorted((it["input_name"], it["output_name"]) for it in states)
    if names != sorted(names, key=lambda it: it[1]):
        raise UnsupportedError(
            "Triton pairs the inputs and outputs of sequence_batching.state by the order of their "
            f"names, so it would mix up {names}: rename them, or use add_model's `state`"
        )
    batch = [1] * bool(config["max_batch_size"])
    return {
        it["input_name"]: (*batch, *map(int, initial["dims"]))
        for it in states
        for initial in it.get("initial_state", ())
    }


class Contract:
    """The results that a model must give."""

    def __init__(self, config: Config) -> None:
        refuse_any(
            config,
            "batch_input batch_output sequence_batching.iterative_sequence input.is_shape_tensor "
            "output.is_shape_tensor input.is_non_linear_format_io output.is_non_linear_format_io "
            "optimization.cuda optimization.eager_batching instance_group.profile "
            "optimization.gather_kernel_buffer_threshold instance_group.secondary_devices "
            "optimization.execution_accelerators cc_model_filenames "
            "sequence_batching.state.use_growable_memory",
        )
        if any(it.get("kind") == "KIND_MODEL" for it in config["instance_group"]):
            refuse("instance_group.kind: KIND_MODEL")
        for tag in config.get("metric_tags", ()):
            if not re.fullmatch(r"[^\W_]\w*", tag, re.ASCII):  # Triton would abort the process
                refuse(f"metric_tags[{tag!r}]", ": name it with ASCII letters, digits and _")
        self.name, self.is_batched = config["name"], config["max_batch_size"] > 0
        self.streams = config.get("model_transaction_policy", {}).get("decoupled", False)
        self.outputs = {it["name"]: Port.of(it, config) for it in config["output"]}
        self.states = {it.name: it for it in states_of(config, "output_name")}
        self.initial_shapes = _check_states(config)
        """The shape with which each state starts, if the config says, by its name as an input."""
        self._ports = {**self.states, **self.outputs}
        tensors = [*self._ports.values(), *(Port.of(it, config) for it in config["input"])]
        self._numpy_dtypes = {it.dtype: it.dtype.numpy_dtype for it in tensors}

    def check(self, results: Any, needed: Collection[str], rows: int) -> dict[str, Any]:
        """`results` as contiguous arrays in host memory, with strings as bytes objects.

        Raises InternalError unless they suit the config, include those that are `needed`, and, if
        the model batches, have that many `rows`.
        """
        if type(results) is not dict and not isinstance(results, Mapping):
            raise InternalError(
                f"{self.name} must give a dict of outputs by name, not {type(results).__name__}"
            )
        checked = {}
        for name, value in results.items():
            port = self._ports.get(name)
            if port is None:
                hint = diagnose.suggest(name, self._ports)
                raise InternalError(f"{self.name} gave {name!r}, which is not in its config{hint}")
            try:
                checked[name] = self._conform(value, port, rows)
            except DevmemError as error:
                raise InternalError(f"the output {name!r} of {self.name}: {error}") from None
        for name in needed:
            if name not in checked:
                raise InternalError(f"{self.name} did not give its output {name!r}")
        return checked

    def _conform(self, array: Any, port: Port, rows: int) -> Any:
        _, dtype, dims = port
        is_ready = type(array) is np.ndarray and array.dtype is self._numpy_dtypes[dtype]
        if not (is_ready and array.flags.c_contiguous) or dtype is BYTES or UNFINISHED:
            tensor = as_tensor(
                np.array(array, object) if isinstance(array, bytes) else array, dtype
            )
            if tensor.dtype is not dtype:
                raise DataTypeError(f"it is {tensor.dtype}, and the config says {dtype}")
            if dtype is BYTES:
                array = np.array(strings.unframe(tensor), object)
                array = array.reshape(tensor.shape) if tensor.holds_strings else array
            else:
                array = arrays.copy_out(tensor)
        if not array.ndim and set(dims[self.is_batched :]) <= {1}:  # Triton has no scalars
            array = array.reshape([1] * len(dims))
        shape = array.shape
        if not port.allows(shape):
            raise RangeError(f"its shape is {list(shape)}, and the config says {list(dims)}")
        if self.is_batched and shape[0] != rows:
            raise RangeError(f"it has {shape[0]} rows, and the batch has {rows}")
        return array
