"""One `run`: from a user's objects to bindings, and from outputs to results."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from typing import Any

from devmem import arrays, cuda, memory, mr, ranges
from devmem.buffer import Buffer
from devmem.convert import as_tensor
from devmem.errors import AccessError, DataTypeError, RangeError
from devmem.tensor import Tensor
from devmem.tensorrt import errors
from devmem.tensorrt.executor import Bindings, Executor
from devmem.tensorrt.signature import Port, Shape


def run(
    executor: Executor, feeds: Any, out: Any, output_memory: Any, stream: Any
) -> dict[str, Any]:
    signature = executor.signature
    inputs = {
        port: tensor_for(port, value, in_place=False)
        for port, value in _named(signature.input, feeds, "feeds")
    }
    missing = [repr(port.name) for port in signature.inputs if port not in inputs]
    if missing:
        raise errors.invalid_argument(f"feeds has nothing for {', '.join(missing)}")
    out = {} if out is None else out
    targets = {
        port: tensor_for(port, value, in_place=True)
        for port, value in _named(signature.output, out, "out")
    }
    for (port, one), (other_port, other) in itertools.combinations(targets.items(), 2):
        if one.overlaps(other):
            raise AccessError(f"{port} overlaps {other_port}: give it its own memory")
    with executor.engine.on_device():
        resource = None if output_memory is None else memory.resource_for(output_memory)
        job = _Job(executor, executor.stream_for(stream), resource)
        try:
            outputs = job.run(inputs, targets)
        finally:
            if stream is None:
                job.stream.synchronize()

    def result(port: Port) -> Any:
        if port in targets:
            return out[port.name]
        return arrays.copy_out(outputs[port]) if resource is None else Buffer._of(outputs[port])

    return {port.name: result(port) for port in signature.outputs}


def tensor_for(port: Port, value: Any, *, in_place: bool) -> Tensor:
    try:
        tensor = as_tensor(value, port.dtype, in_place=in_place)
    except (AccessError, DataTypeError, RangeError) as error:
        raise type(error)(f"{port}: {error}") from None
    port.check_contents(tensor)
    return tensor


def _named(find: Any, values: Any, what: str) -> list[tuple[Port, Any]]:
    if not isinstance(values, Mapping):
        raise DataTypeError(f"{what} maps names to tensors, and is not a {type(values).__name__}")
    return [(find(name), value) for name, value in values.items()]


class _Job:
    def __init__(
        self, executor: Executor, stream: cuda.Stream, resource: mr.SynchronousResource | None
    ) -> None:
        self.executor, self.stream, self.resource = executor, stream, resource
        self.bindings = Bindings()

    def run(self, inputs: dict[Port, Tensor], targets: dict[Port, Tensor]) -> dict[Port, Tensor]:
        """The outputs that have no target."""
        executor, bindings = self.executor, self.bindings
        for port, tensor in inputs.items():
            executor.set_shape(port, tensor.shape)
            bindings.shapes[port.name] = tensor.shape
        updated = {it.alias: targets.get(it) for it in executor.signature.outputs}
        for port, tensor in inputs.items():
            target = updated.get(port.name, tensor)
            is_spared = target is None or target.address != tensor.address
            if is_spared or port.place_fault(tensor, executor.device):
                tensor = tensor.copy_to(self._scratch(port), self.stream)
            bindings.tensors[port.name] = tensor
        shapes = executor.settle(bindings)
        for port in executor.signature.outputs:
            self._bind_output(port, shapes[port.name], targets.get(port))
        executor.enqueue(bindings, shapes, self.stream)

        outputs = {}
        for port in executor.signature.outputs:
            tensor = self._output(port, shapes[port.name])
            if port in targets:
                self._check_target(port, targets[port], tensor.shape)
                if targets[port].address != tensor.address:
                    targets[port].copy_from(tensor, 0, self.stream)
            elif self.resource is None or self.resource is tensor.allocation.resource:
                outputs[port] = tensor
            else:
                outputs[port] = executor.allocate(port, tensor.shape, self.resource)
                outputs[port].copy_from(tensor, 0, self.stream)
        return outputs

    def _scratch(self, port: Port) -> mr.SynchronousResource:
        return mr.HostResource() if port.on_host else self.executor.pool

    def _bind_output(self, port: Port, shape: Shape, target: Tensor | None) -> None:
        executor, tensors = self.executor, self.bindings.tensors
        if -1 in shape:
            return
        if target is not None:
            self._check_target(port, target, shape)
        if port.alias is not None:
            tensor = tensors[port.alias]
            port.check_contents(tensor)
        elif target is not None and not port.place_fault(target, executor.device):
            tensor = target
        elif target is None and self._results_can_be_written(port):
            tensor = executor.allocate(port, shape, self.resource)
        else:
            tensor = executor.allocate(port, shape, self._scratch(port), self.stream)
        tensors[port.name] = tensor

    def _results_can_be_written(self, port: Port) -> bool:
        resource = self.resource
        return (
            resource is not None
            and not port.on_host
            and (resource.memory_type, resource.device_id)
            == (self.executor.pool.memory_type, self.executor.device)
        )

    def _output(self, port: Port, shape: Shape) -> Tensor:
        shape = self.bindings.discovered.get(port.name, shape)
        if -1 in shape:
            raise errors.invalid_state(f"TensorRT did not report the shape of {port}")
        tensor = self.bindings.tensors.get(port.name)
        if tensor is None:  # TensorRT need not ask for memory for an empty output
            tensor = self.executor.allocate(port, (0,), self.executor.pool)
        port.check_size(tensor, shape)
        return tensor._replace(nbytes=ranges.byte_size(shape, port.dtype.bits), shape=shape)

    def _check_target(self, port: Port, target: Tensor, shape: Shape) -> None:
        if target.shape != shape:
            raise RangeError(f"{port} has shape {shape}, and out has {target.shape} for it")
