"""A loaded model, which checks what a caller gives it against what it declares."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from devmem._core.diagnose import suggest
from devmem._core.handle import Handle, RuntimeObject, peek_state
from devmem._core.process import FORKS, PROCESS
from devmem._tensor.view import TensorHolder, TensorView
from devmem.dtypes import DataType, MemoryType
from devmem.errors import AccessError, DataTypeError, DevmemError
from devmem.ort import errors, signature
from devmem.ort._native.api import Api
from devmem.ort._run.ports import Port, check_apart
from devmem.ort._values import items
from devmem.ort._values.items import Item
from devmem.ort.errors import InvalidValue
from devmem.ort.run_options import RunOptions, native_of
from devmem.ort.signature import type_of

if TYPE_CHECKING:
    from devmem.cuda._queues import Queue
    from devmem.ort._native.capture import Captures
    from devmem.ort.allocator import Allocator
    from devmem.ort.memory_info import MemoryInfo

_State = TypeVar("_State")
_CPU = MemoryType.CPU


class LoadedModel:
    """Any number of threads may use it."""

    def __init__(self, api: Api, handle: Handle, cpu_only: bool, is_forkable: bool) -> None:
        self.api = api
        self.handle = handle
        self.input_nodes = signature.read(api, handle, "Input")
        self.output_nodes = signature.read(api, handle, "Output")  # where a name may repeat
        self.initializer_nodes = signature.read(api, handle, "OverridableInitializer")
        self.inputs = {it.name: Port(it) for it in self.input_nodes + self.initializer_nodes}
        self.outputs = {it.name: Port(it) for it in self.output_nodes}
        self._required = {it.name for it in self.input_nodes if type_of(it).form != "optional"}
        self._supported = {name for name, it in self.outputs.items() if it.type.is_supported}
        self.has_optional_inputs = len(self._required) < len(self.input_nodes)

        self.cpu_only = cpu_only
        self.gpu: int | None = getattr(api, "gpu", None)
        self.user_stream: Queue | None = getattr(api, "user_stream", None)
        """With a CUDA provider, its device, and the stream that it was given. See `_gpu`."""
        self._busy_forks = FORKS.busy if cpu_only and is_forkable else None
        self.result_owner = None if cpu_only else handle
        """What a result must hold. A provider's plugin may own its memory."""
        self.captures: Captures | None = None
        self.native_run = api.unchecked("Run")
        self.native_run_with_binding = api.unchecked("RunWithBinding")
        # Runs always have options, through which exit can stop them.
        self._default_options = RunOptions()
        self.default_options = native_of(self._default_options)
        self._allocators: dict[MemoryInfo, Allocator | None] = {}

    @property
    def survives_fork(self) -> bool:
        """Whether a forked child can go on using it as it is."""
        return self._busy_forks == FORKS.busy

    def port(self, role: str, name: object) -> Port:
        """`role` is "input" or "output"."""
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
        """`role` is "input", or "output" for memory that a result is to be written into."""
        port = self.port(role, name)
        if role == "input" and isinstance(value, TensorHolder) and not in_place:
            view: TensorView | None = peek_state(value)
            is_plain = view and view.dtype is port.dtype and view.allocation.memory_type is _CPU
            if view and is_plain and port.fits(view.shape):
                return view
        try:
            item = items.convert(value, port.type, in_place or role == "output")
            if role == "output":
                if not isinstance(item, TensorView):
                    raise DataTypeError("it needs memory, and not None")
                item.check_writable()
            for tensor in items.tensors_in(item):
                self.place_of(tensor)
        except DevmemError as error:
            raise errors.about(f"{role} {name!r}", error) from None
        return item

    def check_inputs(self, feed: Mapping[str, Any], in_place: bool = False) -> dict[str, Item]:
        """The items, less each optional with no value: the library takes that to be left out."""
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

    def check_outputs(
        self, out: Mapping[str, Any], inputs: dict[str, Item]
    ) -> dict[str, TensorView]:
        given: Any = {name: self.check_value("output", name, it) for name, it in pairs(out)}
        check_apart(given, inputs)
        return given  # type: ignore[no-any-return]

    def allocator(self, info: MemoryInfo) -> Allocator | None:
        """The session's allocator for that memory, or None if no provider of its can use it."""
        if info not in self._allocators:
            from devmem.ort.allocator import Allocator

            try:
                self._allocators[info] = Allocator(self.handle, info)
            except InvalidValue:
                self._allocators[info] = None
        return self._allocators[info]

    def device_of(self, place: Any, resource: Any) -> MemoryInfo | None:
        """The device memory that a block or a resource is in, if the session can use it."""
        if place.memory_type in (MemoryType.CPU, MemoryType.PINNED):
            return None
        from devmem.ort.memory_info import of_place

        info = of_place(place, resource)
        return info if info and self.allocator(info) else None

    def place_of(self, tensor: TensorView) -> MemoryInfo | None:
        """The device memory that the library must be told a tensor is in. None is the host."""
        block = tensor.allocation
        if block.memory_type is MemoryType.CPU or tensor.dtype is DataType.BYTES:
            return None
        info = self.device_of(block, block.resource)
        if info is None and not block.memory_type.host_accessible:
            raise AccessError(
                f"no provider of this session can reach {block.memory_type.name} memory on "
                f"device {block.device_id}: move it to host memory with to(MemoryType.CPU)"
            )
        return info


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
