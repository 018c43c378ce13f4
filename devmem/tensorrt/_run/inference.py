"""One `ExecutionContext.run`: from a user's objects to bindings, and from outputs to results."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Callable

from devmem import cuda, mr, ranges
from devmem._core import diagnose
from devmem._tensor import arrays, memory
from devmem._tensor.convert import as_tensor
from devmem._tensor.view import TensorView
from devmem.buffer import Buffer
from devmem.cuda.streams import uncaptured_queue_of
from devmem.dtypes import MemoryType
from devmem.errors import AccessError, DataTypeError, RangeError
from devmem.tensorrt import errors
from devmem.tensorrt._ports import Port, Shape, Tensors, check_no_overlap
from devmem.tensorrt._run.executor import Bindings, Executor


def run(
    executor: Executor, feeds: Any, out: Any, output_memory: Any, stream: Any
) -> dict[str, Any]:
    """Does the work of `ExecutionContext.run`, which describes the arguments."""
    signature = executor.signature
    inputs = _by_port(signature.input, feeds, "feeds")
    missing = [repr(port.name) for port in signature.inputs if port not in inputs]
    if missing:
        raise errors.invalid_argument(f"feeds has nothing for {', '.join(missing)}")
    targets = {} if out is None else _by_port(signature.output, out, "out")
    check_no_overlap(targets)
    with executor.engine.on_device():
        resource = None if output_memory is None else memory.resource_for(output_memory)
        inference = _Inference(executor, executor.stream_for(stream), resource)
        uncaptured_queue_of(inference.stream)  # a graph would outlast the scratch memory
        try:
            outputs = inference.run(inputs, targets)
        finally:
            if stream is None:
                inference.stream.synchronize()

    def result(port: Port) -> Any:
        if port in targets:
            return out[port.name]
        return arrays.copy_out(outputs[port]) if resource is None else Buffer.wrap(outputs[port])

    return {port.name: result(port) for port in signature.outputs}


def tensor_for(port: Port, value: Any, *, in_place: bool) -> TensorView:
    """A user's `value` as a tensor that suits `port`. With `in_place` it is never a copy."""
    try:
        tensor = as_tensor(value, port.dtype, in_place=in_place)
    except (AccessError, DataTypeError, RangeError) as error:
        raise diagnose.about(port, error) from None
    port.check_contents(tensor)
    return tensor


def _by_port(find: Callable[[str], Port], values: Any, what: str) -> Tensors:
    if not isinstance(values, Mapping):
        raise DataTypeError(f"{what} maps names to tensors, and is not a {type(values).__name__}")
    given = {find(name): value for name, value in values.items()}
    return {port: tensor_for(port, it, in_place=not port.is_input) for port, it in given.items()}


class _Inference:
    """One run's bindings. It copies to and from the GPU whatever cannot be used in place."""

    def __init__(
        self, executor: Executor, stream: cuda.Stream, resource: mr.SynchronousResource | None
    ) -> None:
        self.executor, self.stream, self.resource = executor, stream, resource
        self.bindings = Bindings()

    def run(self, inputs: Tensors, targets: Tensors) -> Tensors:
        """Queues the run, and returns the outputs that have no target. Targets are from `out`."""
        executor, bindings, outputs = self.executor, self.bindings, {}
        for port, tensor in inputs.items():
            executor.set_shape(port, tensor.shape)
            bindings.shapes[port] = tensor.shape
        updated = {it.alias: targets.get(it) for it in executor.signature.outputs}
        for port, tensor in inputs.items():
            # A feed that an output updates in place is copied, unless it is that output's `out`.
            target = updated.get(port.name, tensor)
            if not target or target.address != tensor.address or not self._is_usable(port, tensor):
                tensor = tensor.copy_to(self._scratch(port), self.stream)
            bindings.tensors[port] = tensor
        shapes = executor.resolve_shapes(bindings)
        for port in executor.signature.outputs:
            if -1 not in shapes[port]:  # or else it depends on the data, and the run allocates it
                bindings.tensors[port] = self._memory_for(port, shapes[port], targets.get(port))
        executor.enqueue(bindings, shapes, self.stream)

        for port in executor.signature.outputs:
            tensor = self._output(port, shapes[port])
            if target := targets.get(port):
                _check_target(port, target, tensor.shape)
                if target.address != tensor.address:
                    target.copy_from(tensor, 0, self.stream)
            elif self.resource is None or self.resource is tensor.allocation.resource:
                outputs[port] = tensor
            else:
                outputs[port] = port.allocate(tensor.shape, self.resource)
                outputs[port].copy_from(tensor, 0, self.stream)
        return outputs

    def _is_usable(self, port: Port, tensor: TensorView) -> bool:
        try:
            port.check_place(tensor, self.executor.device)
        except (AccessError, RangeError):
            return False
        return True

    def _scratch(self, port: Port) -> mr.SynchronousResource:
        return mr.HostResource() if port.on_host else self.executor.pool

    def _memory_for(self, port: Port, shape: Shape, target: TensorView | None) -> TensorView:
        """Where the engine writes an output: its final place if possible, or else scratch."""
        if target:
            _check_target(port, target, shape)
        if port.alias:
            tensor = self.bindings.tensors[self.executor.signature[port.alias]]
            port.check_contents(tensor)
            return tensor
        if target and self._is_usable(port, target):
            return target
        resource, gpu = self.resource, (MemoryType.GPU, self.executor.device)
        is_on_gpu = resource is not None and (resource.memory_type, resource.device_id) == gpu
        if is_on_gpu and not target and not port.on_host:
            return port.allocate(shape, resource)
        return port.allocate(shape, self._scratch(port), self.stream)

    def _output(self, port: Port, shape: Shape) -> TensorView:
        """An output after the run, cut to the shape that it turned out to have."""
        shape = self.bindings.discovered.get(port.name, shape)
        if -1 in shape:
            raise errors.invalid_state(f"TensorRT did not report the shape of {port}")
        # TensorRT need not ask for memory for an empty output.
        tensor = self.bindings.tensors.get(port) or port.allocate((0,), self.executor.pool)
        port.check_size(tensor, shape)
        return tensor._replace(nbytes=ranges.bytes_for(shape, port.dtype.bits), shape=shape)


def _check_target(port: Port, target: TensorView, shape: Shape) -> None:
    if target.shape != shape:
        raise RangeError(f"{port} has shape {shape}, and out has {target.shape} for it")
