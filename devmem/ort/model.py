"""A loaded model, which checks what a caller gives it against what it declares."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from devmem import strings
from devmem.convert import as_tensor
from devmem.dtypes import DataType
from devmem.errors import AccessError, DataTypeError, DevmemError
from devmem.handle import Handle
from devmem.ort import errors, signature
from devmem.ort.api import Api
from devmem.ort.errors import InvalidAccess, InvalidValue
from devmem.ort.options import RunOptions
from devmem.ort.signature import NodeArg
from devmem.tensor import Tensor


class Model:
    """Never changes after it is built, so any number of threads may use it."""

    def __init__(self, api: Api, handle: Handle, cpu_only: bool) -> None:
        self.api = api
        self.handle = handle
        self.output_list = signature.read(api, handle, "Output")  # where a name may repeat
        self.outputs = _by_name(self.output_list)
        self.inputs = _by_name(signature.read(api, handle, "Input"))
        self.initializers = _by_name(signature.read(api, handle, "OverridableInitializer"))
        self.cpu_only = cpu_only
        self.native_run = api.unchecked("Run")
        self.native_run_with_binding = api.unchecked("RunWithBinding")
        # Runs always have options, through which exit can stop them.
        self._default_options = RunOptions()
        self.default_options = self.run_options(self._default_options)
        self.feedable = {**self.inputs, **self.initializers}
        self._required = {
            name for name, node in self.inputs.items() if not node.type.startswith("optional")
        }

    def check_names(self, output_names: Iterable[str] | None) -> list[str]:
        """The outputs to fetch, which are all of them for None or an empty list."""
        if isinstance(output_names, (str, Mapping)) or not isinstance(
            output_names, (Iterable, type(None))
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

    def check_inputs(self, feed: Mapping[str, Any], in_place: bool = False) -> dict[str, Tensor]:
        tensors = _check("input", feed, self.feedable, in_place)
        if not self._required <= tensors.keys():
            missing = [name for name in self.inputs if name in self._required - tensors.keys()]
            raise InvalidValue(f"required inputs {missing} are missing from {list(tensors)}")
        return tensors

    def check_outputs(self, out: Mapping[str, Any], inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        tensors = _check("output", out, self.outputs, in_place=True)
        others = [(f"input {name!r}", tensor) for name, tensor in inputs.items()]
        for name, tensor in tensors.items():
            for other_name, other in others:
                if tensor.overlaps(other):
                    raise InvalidAccess(
                        f"output {name!r} overlaps {other_name}: give it memory of its own"
                    )
            others.append((f"output {name!r}", tensor))
            if name in inputs and tensor.shape != inputs[name].shape:
                wanted, given = list(inputs[name].shape), list(tensor.shape)
                raise errors.InvalidShape(f"output {name!r} has shape {wanted}, not {given}")
        return tensors

    def run_options(self, options: RunOptions) -> Handle:
        if not isinstance(options, RunOptions):
            raise DataTypeError(f"run_options must be a RunOptions, not {type(options).__name__}")
        return options._native(self.api)


def _by_name(nodes: list[NodeArg]) -> dict[str, NodeArg]:
    return {node.name: node for node in nodes}


def _find(role: str, name: object, nodes: dict[str, NodeArg]) -> NodeArg:
    node = nodes.get(name) if isinstance(name, str) else None
    if node is None:
        raise InvalidValue(f"the model has no {role} {name!r}{signature.suggest(name, nodes)}")
    if node.dtype is None:
        raise errors.NotImplemented(f"{role} {name!r} is a {node.type}; only tensors are supported")
    return node


def _check(
    role: str, given: Mapping[str, Any], nodes: dict[str, NodeArg], in_place: bool
) -> dict[str, Tensor]:
    if not isinstance(given, Mapping):
        raise DataTypeError(f"{role}s must be a dict by name, not {type(given).__name__}")
    tensors = {}
    for name, value in given.items():
        node = _find(role, name, nodes)
        try:
            tensor = as_tensor(value, node.dtype, in_place=in_place)
            if tensor.dtype is DataType.BYTES:
                tensor = _check_strings(tensor, in_place)
            if role == "output":
                tensor.check_writable()
            if not tensor.allocation.memory_type.host_accessible:
                raise AccessError("sessions take host memory: move it with to(MemoryType.CPU)")
            tensor.touch(writes=role == "output")
            node._check(tensor)
        except DevmemError as error:
            raise errors.about(f"{role} {name!r}", error) from None
        tensors[name] = tensor
    return tensors


def _check_strings(tensor: Tensor, in_place: bool) -> Tensor:
    if in_place:
        raise InvalidAccess("strings cannot be used in place, because the library keeps its own")
    # Raw bytes say how many strings they hold only when they are read.
    return (
        tensor if tensor.holds_strings else tensor._replace(shape=(len(strings.unframe(tensor)),))
    )
