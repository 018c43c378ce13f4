"""A loaded model and its inputs and outputs, which check the values that a caller gives."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from operator import itemgetter
from typing import TYPE_CHECKING, Any, Callable, TypeVar

from devmem._core.diagnose import suggest
from devmem._core.handle import Handle, RuntimeObject, peek_state
from devmem._core.process import FORKS, PROCESS
from devmem._tensor.view import TensorHolder, TensorView
from devmem.dtypes import DataType, MemoryType
from devmem.errors import DataTypeError, DevmemError
from devmem.ort import errors
from devmem.ort._native import types
from devmem.ort._native.api import Api, c_string
from devmem.ort._native.refusals import about
from devmem.ort._native.types import type_of
from devmem.ort._run.options import native_of
from devmem.ort._values import items
from devmem.ort._values.inputs import convert
from devmem.ort._values.items import Item
from devmem.ort._values.native import Places
from devmem.ort.errors import InvalidAccess, InvalidShape, InvalidValue
from devmem.ort.run_options import RunOptions
from devmem.ort.signature import NodeArg

if TYPE_CHECKING:
    from devmem.cuda._queues import Queue
    from devmem.ort._native.capture import Captures

_State = TypeVar("_State")
_CPU = MemoryType.CPU


class Port:
    """An input or an output. `dtype` is None unless it is a tensor of numbers."""

    __slots__ = ("_fixed_axes", "_lengths", "_rank", "c_name", "dtype", "name", "type")

    def __init__(self, node: NodeArg) -> None:
        self.name, self.c_name, self.type = node.name, c_string(node.name, "a name"), type_of(node)
        self.dtype = None if node.dtype is DataType.BYTES else node.dtype
        declared = self.type.shape
        fixed = [axis for axis, length in enumerate(declared) if type(length) is int]
        self._fixed_axes: Callable[[Any], object] = itemgetter(*fixed) if fixed else len
        self._rank, self._lengths = len(declared), self._fixed_axes(declared)

    def fits(self, shape: tuple[int, ...]) -> bool:
        """Whether the model's declaration allows `shape`."""
        if len(shape) == self._rank:
            return self._fixed_axes(shape) == self._lengths
        return not self._rank  # the library does not tell a scalar from an unknown rank


def check_apart(
    outputs: Mapping[str, TensorView], inputs: Mapping[str, Item], may_update: bool = False
) -> None:
    """Refuses outputs that overlap one another or an input, unless it `may_update` a whole one."""
    spans = [
        (*_span(it), "input", name) for name in inputs for it in items.tensors_in(inputs[name])
    ]
    for name, tensor in outputs.items():
        spans.append((*_span(tensor), "output", name))
        echoed = inputs.get(name)
        if isinstance(echoed, TensorView) and tensor.shape != echoed.shape:
            wanted, given = list(echoed.shape), list(tensor.shape)
            raise InvalidShape(f"output {name!r} has shape {wanted}, not {given}")

    # In order of address, a span need only be compared with the furthest that earlier ones reach.
    furthest: dict[str, tuple[int, int, str, str]] = {}
    for span in sorted(it for it in spans if it[0] < it[1]):
        start, stop, role, _ = span
        for other in furthest.values():
            is_update = may_update and other[:3] == (start, stop, "input")
            if start < other[1] and "output" in (role, other[2]) and not is_update:
                output, rest = (span, other) if role == "output" else (other, span)
                raise InvalidAccess(
                    f"output {output[3]!r} overlaps {rest[2]} {rest[3]!r}: give it its own memory"
                )
        reached = furthest.setdefault(role, span)
        if stop > reached[1]:
            furthest[role], span = span, reached
        # The furthest input may be one that an output updates, and that must not hide the next.
        if role == "input" and span[:2] != furthest[role][:2]:
            furthest["next input"] = max(span, furthest.get("next input", span), key=itemgetter(1))


def _span(tensor: TensorView) -> tuple[int, int]:
    if tensor.allocation.memory_type is MemoryType.OPAQUE:  # whose addresses are mere tokens
        return -id(tensor.allocation), 1 - id(tensor.allocation)
    return tensor.address, tensor.address + tensor.nbytes


class LoadedModel:
    """A native session, with its inputs and outputs. Any number of threads may use it."""

    def __init__(self, api: Api, handle: Handle, cpu_only: bool, is_forkable: bool) -> None:
        self.api = api
        self.handle = handle
        self.input_nodes = types.read_nodes(api, handle, "Input")
        self.output_nodes = types.read_nodes(api, handle, "Output")  # where a name may repeat
        self.initializer_nodes = types.read_nodes(api, handle, "OverridableInitializer")
        self.inputs = {it.name: Port(it) for it in self.input_nodes + self.initializer_nodes}
        self.outputs = {it.name: Port(it) for it in self.output_nodes}
        self._required = {it.name for it in self.input_nodes if type_of(it).form != "optional"}
        self._supported = {name for name, it in self.outputs.items() if it.type.is_supported}
        self.has_optional_inputs = len(self._required) < len(self.input_nodes)

        self.cpu_only = cpu_only
        self.gpu: int | None = getattr(api, "gpu", None)
        self.user_stream: Queue | None = getattr(api, "user_stream", None)
        """With a CUDA provider, its device, and the stream that it was given. See `_native.gpu`."""
        self._busy_forks = FORKS.busy if cpu_only and is_forkable else None
        self.result_owner = None if cpu_only else handle
        """What a result must hold. A provider's plugin may own its memory."""
        self.captures: Captures | None = None
        self.native_run = api.unchecked("Run")
        self.native_run_with_binding = api.unchecked("RunWithBinding")
        # Runs always have options, through which exit can stop them.
        self._default_options = RunOptions()
        self.default_options = native_of(self._default_options)
        self.places = Places(api, handle, cpu_only)

    @property
    def survives_fork(self) -> bool:
        """Whether a forked child can go on using it as it is."""
        return self._busy_forks == FORKS.busy

    def port(self, role: str, name: object) -> Port:
        """The "input" or "output", by `role`, that has this `name`. Raises InvalidArgument."""
        ports = self.outputs if role == "output" else self.inputs
        port = ports.get(name) if isinstance(name, str) else None
        if port is None:
            raise InvalidValue(f"the model has no {role} {name!r}{suggest(name, ports)}")
        if not (port.dtype or port.type.is_supported):
            raise errors.NotImplemented(f"{role} {name!r} is a {port.type}, which is not supported")
        return port

    def is_absent(self, name: str, value: Any) -> bool:
        """Whether this leaves an optional input with no value."""
        return (
            self.port("input", name).type.form == "optional"
            and self.check_value("input", name, value) is None
        )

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

    def check_value(self, role: str, name: str, value: Any, in_place: bool = False) -> Item:
        """Converts `value` for the "input" `name`, or checks it as memory for that "output"."""
        port = self.port(role, name)
        if role == "input" and isinstance(value, TensorHolder) and not in_place:
            view: TensorView | None = peek_state(value)
            is_plain = view and view.dtype is port.dtype and view.allocation.memory_type is _CPU
            if view and is_plain and port.fits(view.shape):
                return view
        try:
            item = convert(value, port.type, in_place or role == "output")
            if role == "output":
                if not isinstance(item, TensorView):
                    raise DataTypeError("it needs memory, and not None")
                item.check_writable()
            for tensor in items.tensors_in(item):
                self.places.of(tensor)
        except DevmemError as error:
            raise about(f"{role} {name!r}", error) from None
        return item

    def check_inputs(self, feed: Mapping[str, Any], in_place: bool = False) -> dict[str, Item]:
        """Converts a whole feed. It drops each optional with no value, as the library expects."""
        inputs = {name: self.check_value("input", name, it, in_place) for name, it in pairs(feed)}
        self.check_complete(inputs)
        return {name: item for name, item in inputs.items() if item is not None}

    def check_complete(self, given: Collection[str]) -> None:
        if not self._required.issubset(given):
            missing = [name for name in self.inputs if name in self._required - {*given}]
            raise InvalidValue(f"required inputs {missing} are missing from {list(given)}")

    def check_given(self, out: Mapping[str, Any], asked: list[str]) -> dict[str, Any]:
        """`out` as a dict, once its names are known to be among those `asked` for."""
        given = {self.port("output", name).name: value for name, value in pairs(out)}
        if not given.keys() <= set(asked):
            raise InvalidValue(f"out= has {list(given)}, but {asked} were asked for")
        return given

    def held(self, names: Iterable[str], results: Iterable[Item]) -> list[Any]:
        """The `results` of the outputs with those `names`, each as `OrtValue()` takes it."""
        return [
            it if type(it) is TensorView else items.Held(it, str(self.outputs[name].type))
            for name, it in zip(names, results)
        ]

    def check_outputs(
        self, out: Mapping[str, Any], inputs: dict[str, Item]
    ) -> dict[str, TensorView]:
        given: Any = {name: self.check_value("output", name, it) for name, it in pairs(out)}
        check_apart(given, inputs)
        return given  # type: ignore[no-any-return]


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
