"""A loaded model, which checks what a caller gives it against what it declares."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from devmem.dtypes import DataType, MemoryType
from devmem.errors import AccessError, DataTypeError, DevmemError
from devmem.handle import Handle
from devmem.mr.resource import innermost
from devmem.ort import errors, items, signature
from devmem.ort.api import Api, get_api
from devmem.ort.capture import Captures
from devmem.ort.errors import InvalidAccess, InvalidValue
from devmem.ort.items import Item
from devmem.ort.options import RunOptions
from devmem.ort.signature import NodeArg
from devmem.tensor import Tensor

if TYPE_CHECKING:
    from devmem.ort.allocator import Allocator
    from devmem.ort.memory_info import MemoryInfo


class Model:
    """Any number of threads may use it."""

    def __init__(self, api: Api, handle: Handle, cpu_only: bool) -> None:
        self.api = api
        self.handle = handle
        self.output_list = signature.read(api, handle, "Output")  # where a name may repeat
        self.outputs = _by_name(self.output_list)
        self.inputs = _by_name(signature.read(api, handle, "Input"))
        self.initializers = _by_name(signature.read(api, handle, "OverridableInitializer"))
        self.feedable = {**self.inputs, **self.initializers}
        self.cpu_only = cpu_only
        self.captures: Captures | None = None
        self.native_run = api.unchecked("Run")
        self.native_run_with_binding = api.unchecked("RunWithBinding")
        # Runs always have options, through which exit can stop them.
        self._default_options = RunOptions()
        self.default_options = self.run_options(self._default_options)
        self._required = {name for name, it in self.inputs.items() if it._kind.form != "optional"}
        self._allocators: dict[MemoryInfo, Allocator | None] = {}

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
        names = names or [node.name for node in self.output_list]
        for name in names:
            _find("output", name, self.outputs)
        return names

    def check_value(self, role: str, name: str, value: Any, in_place: bool = False) -> Item:
        """`role` is "input", or "output" for memory that a result is to be written into."""
        node = _find(role, name, self.outputs if role == "output" else self.feedable)
        try:
            item = items.convert(value, node._kind, in_place or role == "output")
            if role == "output":
                if not isinstance(item, Tensor):
                    raise DataTypeError("it needs memory, and not None")
                item.check_writable()
            for tensor in items.tensors_in(item):
                self.place_of(tensor)
        except DevmemError as error:
            raise errors.about(f"{role} {name!r}", error) from None
        return item

    def check_inputs(self, feed: Mapping[str, Any], in_place: bool = False) -> dict[str, Item]:
        inputs = {name: self.check_value("input", name, it, in_place) for name, it in _pairs(feed)}
        self.check_complete(inputs)
        return inputs

    def check_complete(self, inputs: dict[str, Item]) -> None:
        if not self._required <= inputs.keys():
            missing = [name for name in self.inputs if name in self._required - inputs.keys()]
            raise InvalidValue(f"required inputs {missing} are missing from {list(inputs)}")

    def check_outputs(self, out: Mapping[str, Any], inputs: dict[str, Item]) -> dict[str, Tensor]:
        bound: Any = {name: self.check_value("output", name, it) for name, it in _pairs(out)}
        check_apart(bound, inputs)
        return bound  # type: ignore[no-any-return]

    def run_options(self, options: RunOptions) -> Handle:
        if not isinstance(options, RunOptions):
            raise DataTypeError(f"run_options must be a RunOptions, not {type(options).__name__}")
        return options._native(get_api())  # never a serial one, or terminate would wait

    def allocator(self, info: MemoryInfo) -> Allocator | None:
        """The session's allocator for that memory, or None if no provider of its can use it."""
        if info not in self._allocators:
            from devmem.ort.allocator import Allocator

            try:
                self._allocators[info] = Allocator.__new__(Allocator)._open(self.handle, info)
            except InvalidValue:
                self._allocators[info] = None
        return self._allocators[info]

    def device_of(self, place: Any, resource: Any) -> MemoryInfo | None:
        """The device memory that a block or a resource is in, if the session can use it."""
        if place.memory_type in (MemoryType.CPU, MemoryType.PINNED):
            return None
        from devmem.ort.allocator import Allocator
        from devmem.ort.memory_info import AllocationDevice, MemoryInfo

        if place.memory_type in (MemoryType.GPU, MemoryType.MANAGED):
            info = MemoryInfo(AllocationDevice.CUDA, device_id=place.device_id)
        elif isinstance(innermost(resource), Allocator):
            info = innermost(resource).memory_info
        else:
            return None
        return info if self.allocator(info) else None

    def place_of(self, tensor: Tensor) -> MemoryInfo | None:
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


def check_apart(
    bound: dict[str, Tensor], inputs: dict[str, Item], may_update: bool = False
) -> None:
    """Refuses outputs that overlap one another or an input, unless it `may_update` a whole one."""
    others = [
        (f"input {name!r}", tensor)
        for name, item in inputs.items()
        for tensor in items.tensors_in(item)
    ]
    for name, tensor in bound.items():
        for other_name, other in others:
            is_update = may_update and other_name.startswith("input") and _same(tensor, other)
            if tensor.overlaps(other) and not is_update:
                raise InvalidAccess(
                    f"output {name!r} overlaps {other_name}: give it its own memory"
                )
        others.append((f"output {name!r}", tensor))
        echoed = inputs.get(name)
        if isinstance(echoed, Tensor) and tensor.shape != echoed.shape:
            wanted, given = list(echoed.shape), list(tensor.shape)
            raise errors.InvalidShape(f"output {name!r} has shape {wanted}, not {given}")


def _same(one: Tensor, other: Tensor) -> bool:
    return (one.address, one.nbytes) == (other.address, other.nbytes)


def _by_name(nodes: list[NodeArg]) -> dict[str, NodeArg]:
    return {node.name: node for node in nodes}


def _pairs(given: Mapping[str, Any]) -> Iterable[tuple[str, Any]]:
    if not hasattr(given, "items"):
        raise DataTypeError(
            f"inputs and outputs go in a dict by name, not a {type(given).__name__}"
        )
    return given.items()


def _find(role: str, name: object, nodes: dict[str, NodeArg]) -> NodeArg:
    node = nodes.get(name) if isinstance(name, str) else None
    if node is None:
        raise InvalidValue(f"the model has no {role} {name!r}{signature.suggest(name, nodes)}")
    if not node._kind.is_supported:
        raise errors.NotImplemented(f"{role} {name!r} is a {node.type}, which is not supported")
    return node
