"""A loaded model, with its inputs and outputs, which checks the names that a caller gives."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Callable, TypeVar

from devmem._core import lazy
from devmem._core.diagnose import suggest
from devmem._core.handle import Handle, RuntimeObject
from devmem._core.process import FORKS, PROCESS
from devmem.errors import DataTypeError
from devmem.ort import errors
from devmem.ort._native import types
from devmem.ort._native.api import Api
from devmem.ort._native.types import Port, type_of
from devmem.ort._run.options import native_of
from devmem.ort._values.places import Places
from devmem.ort.errors import InvalidValue
from devmem.ort.run_options import RunOptions

if TYPE_CHECKING:
    from devmem.cuda._queues import Queue
    from devmem.ort._onnx.zipmaps import ZipMap
    from devmem.ort._values import inputs, items
else:
    inputs, items = lazy.modules(globals(), "devmem.ort._values", "inputs items")

_State = TypeVar("_State")


class LoadedModel:
    """A native session, with its inputs and outputs. Any number of threads may use it.

    Attributes:
        zipmaps: For each output whose maps are made from a tensor of scores, how to make them.
        fetchable: The native session's outputs. They are `outputs`, and then any hidden scores.
        fixed_outputs: Given the names of constant inputs, it returns the outputs whose shapes are
            proved to follow from those values and from the other inputs' shapes.
        attention: What steppers have learned from its graph, once one has needed that.
        hooks: The user's functions that the library may call. They may hold the session, so
            `handle`, which hides from the cycle collector, must not hold them.
    """

    fixed_outputs: Callable[[tuple[str, ...]], set[str]]
    attention: Any = None
    hooks: object

    def __init__(
        self, api: Api, handle: Handle, zipmaps: dict[str, ZipMap], cpu_only: bool, may_fork: bool
    ) -> None:
        self.api, self.handle, self.zipmaps = api, handle, zipmaps
        self.input_nodes = types.read_nodes(api, handle, "Input")
        self.initializer_nodes = types.read_nodes(api, handle, "OverridableInitializer")
        self.inputs = {it.name: Port(it) for it in self.input_nodes + self.initializer_nodes}
        self._required = {it.name for it in self.input_nodes if type_of(it).form != "optional"}
        self._supported_inputs = {name for name, it in self.inputs.items() if it.type.is_supported}
        self.has_optional_inputs = len(self._required) < len(self.inputs)
        """Whether a run may leave some out: optionals, and weights that have a default."""

        nodes = types.read_nodes(api, handle, "Output")  # where a name may repeat
        hidden = {it.scores for it in zipmaps.values() if it.is_hidden}
        self.output_nodes = [it for it in nodes if it.name not in hidden]
        self.fetchable = {it.name: Port(it) for it in nodes}
        self.outputs = {name: it for name, it in self.fetchable.items() if name not in hidden}
        self._supported = {name for name, it in self.outputs.items() if it.type.is_supported}

        self.cpu_only = cpu_only
        self.gpu: int | None = getattr(api, "gpu", None)
        self.user_stream: Queue | None = getattr(api, "user_stream", None)
        """With a CUDA provider, its device, and the stream that it was given. See `_native.gpu`."""
        self.stream = self.user_stream
        """That stream, or else the one that devmem gave to a provider that captures graphs."""
        self._busy_forks = FORKS.busy if cpu_only and may_fork else None
        self.native_run = api.unchecked("Run")
        self.native_run_with_binding = api.unchecked("RunWithBinding")
        # Runs always have options, through which exit can stop them.
        self._default_options = RunOptions()
        self.default_options = native_of(self._default_options)
        self.places = Places(api, handle, cpu_only)

    @property
    def captures(self) -> bool:
        """Whether its provider captures graphs, so that its Runner must make every run."""
        return self.places.avoids_arena

    @property
    def survives_fork(self) -> bool:
        """Whether a forked child can go on using it as it is."""
        return self._busy_forks == FORKS.busy

    def port(self, role: str, name: object) -> Port:
        """The "input" or "output", by `role`, that has this `name`. Raises InvalidArgument."""
        ports = self.outputs if role == "output" else self.inputs
        port = ports.get(name) if isinstance(name, str) else None
        if port is None:
            raise InvalidValue(f"the model has no {role} {name!r}{suggest(name, ports)}") from None
        if not (port.dtype or port.type.is_supported):
            raise errors.NotImplemented(f"{role} {name!r} is a {port.type}, which is not supported")
        return port

    def present(self, feed: Mapping[str, Any]) -> dict[str, Any]:
        """`feed` as a dict, without what has no value, unless the model requires that input."""
        return {
            name: it
            for name, it in pairs(feed)
            if name in self._required or not (it is None or items.is_empty_optional(it))
        }

    def check_names(self, output_names: Iterable[str] | None) -> list[str]:
        """The outputs to fetch, which are all of them for None or an empty list."""
        if output_names is not None and (
            isinstance(output_names, (str, Mapping)) or not isinstance(output_names, Iterable)
        ):
            raise DataTypeError(
                f"output_names must be a list or None, not a {type(output_names).__name__}: "
                'for instance run(None, {"x": x})'
            )
        names = list(() if output_names is None else output_names)
        names = names or [node.name for node in self.output_nodes]
        if not (set(map(type, names)) <= {str} and self._supported.issuperset(names)):
            for name in names:
                self.port("output", name)
        return names

    def check_feed(self, feed: Mapping[str, Any]) -> dict[str, Any]:
        """`present(feed)`, once it is known to have every required input and no unknown one."""
        present = self.present(feed)
        if not self._supported_inputs.issuperset(present):
            for name in present:
                self.port("input", name)
        self.check_complete(present)
        return present

    def check_value(self, role: str, name: str, value: Any, in_place: bool = False) -> Any:
        """Converts `value` for the "input" `name`, or checks it as memory for that "output"."""
        return inputs.check(self.places, role, self.port(role, name), value, in_place)

    def check_inputs(self, feed: Mapping[str, Any], in_place: bool = False) -> dict[str, Any]:
        """Converts a whole feed to items."""
        given = self.check_feed(feed).items()
        return {name: self.check_value("input", name, it, in_place) for name, it in given}

    def check_complete(self, given: Collection[str]) -> None:
        if absent := self._required.difference(given):
            missing = [name for name in self.inputs if name in absent]
            raise InvalidValue(f"required inputs {missing} are missing")

    def check_given(self, out: Mapping[str, Any], asked: list[str]) -> dict[str, Any]:
        """`out` as a dict, once its names are known to be among those `asked` for."""
        given = {self.port("output", name).name: value for name, value in pairs(out)}
        if not given.keys() <= set(asked):
            raise InvalidValue(f"out= has {list(given)}, but {asked} were asked for")
        return given


class ModelUser(RuntimeObject[_State]):
    """A wrapper whose state has a `model`, and that works in a forked child if that does."""

    __slots__ = ()

    def _inherit(self, state: Any) -> None:
        if state.model.survives_fork:
            self._process = PROCESS.identity


def pairs(given: Mapping[str, Any]) -> Iterable[tuple[str, Any]]:
    if not hasattr(given, "items"):
        raise DataTypeError(
            f"inputs and outputs go in a dict by name, not a {type(given).__name__}"
        )
    return given.items()
