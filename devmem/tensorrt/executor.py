"""The inside of an execution context: it checks a set of bindings, and queues a run with them."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from ctypes import c_void_p
from typing import Any

from devmem import cuda, memory, mr, ranges
from devmem.cuda.runtime import get_runtime
from devmem.cuda.streams import queue_of
from devmem.dtypes import MemoryType
from devmem.errors import AccessError, RangeError
from devmem.mr.ordering import Access
from devmem.tensor import Tensor
from devmem.tensorrt import errors
from devmem.tensorrt.callbacks import Callbacks, Enqueue, Listener
from devmem.tensorrt.calls import Call
from devmem.tensorrt.objects import dims_of, shape_of
from devmem.tensorrt.plan import Loaded
from devmem.tensorrt.signature import ALIGNMENT, Port, Shape
from devmem_raw import tensorrt as raw


class Bindings:
    """The memory of each tensor, and the shapes that were given to inputs or came out of a run."""

    def __init__(self) -> None:
        self.tensors: dict[str, Tensor] = {}
        self.shapes: dict[str, Shape] = {}
        self.discovered: dict[str, Shape] = {}


class Executor:
    """For one thread at a time. TensorRT gets an address only once all of a run is checked."""

    def __init__(self, engine: Loaded) -> None:
        self.engine, self.signature, self.device = engine, engine.signature, engine.device
        self.callbacks = Callbacks(engine.native.api)
        self.native = engine.child(
            "creating an execution context",
            "IExecutionContext",
            "createExecutionContext",
            raw.ExecutionContextAllocationStrategy_kSTATIC,
            keep=self.callbacks,
        )
        self.pool = mr.PoolResource(cuda.DeviceResource(self.device))
        self.listener: Listener | None = None
        self.is_listening = False
        self.profile = 0
        # Every run writes the context's own memory, so runs on different streams take turns.
        self._workspace = Access([], 0, 1, True)
        # What TensorRT has been told, and what it has answered since.
        self._shapes: dict[str, Shape] = {}
        self._output_shapes: dict[str, Shape] = {}
        self._addresses: dict[str, int] = {}
        self._staged: dict[str, Tensor] = {}
        self._allocated: set[str] = set()

    @functools.cached_property
    def _own_stream(self) -> cuda.Stream:
        return cuda.Stream(self.device)

    @functools.cached_property
    def _nothing(self) -> Tensor:
        """Stands in for empty tensors, since TensorRT takes a null address for an unbound one."""
        return self.allocate(next(iter(self.signature)), (1,), self.pool)

    def stream_for(self, stream: Any) -> cuda.Stream:
        if stream is None:  # on the default stream itself, TensorRT would wait for the whole device
            self._own_stream.wait(cuda.Stream.default(self.device))
            return self._own_stream
        wrapped = cuda.Stream.wrap(stream, self.device)
        if wrapped.device_id != self.device:
            raise RangeError(
                f"the stream is on device {wrapped.device_id}, and the engine on {self.device}"
            )
        return wrapped

    def allocate(self, port: Port, shape: Shape, resource: Any, stream: Any = None) -> Tensor:
        nbytes = ranges.byte_size(shape, port.dtype.bits)
        return Tensor.whole(memory.allocate(resource, nbytes, stream), shape, port.dtype)

    def set_profile(self, profile: int, stream: cuda.Stream) -> None:
        queue = queue_of(stream)
        self._shapes.clear()
        self._output_shapes.clear()
        self._addresses = dict.fromkeys(self._addresses, -1)  # each is to be bound again
        with queue.work([self._workspace], self.native.keep):
            what = f"selecting profile {profile}"
            self.native.require(what, "setOptimizationProfileAsync", profile, queue.address)
            self.profile = profile

    # Shapes

    def set_shape(self, port: Port, shape: Shape) -> None:
        if len(shape) != len(port.shape) or any(
            fixed not in (-1, given) for fixed, given in zip(port.shape, shape)
        ):
            raise RangeError(f"{port} has shape {port.shape}, which {shape} does not fit")
        if shape in (port.shape, self._shapes.get(port.name)):
            return
        low, _, high = self.engine.profile_shapes(port, self.profile)
        if not all(a <= b <= c for a, b, c in zip(low, shape, high)):
            raise RangeError(
                f"{port} takes shapes from {low} to {high} in profile {self.profile}, not {shape}"
            )
        self._shapes.pop(port.name, None)
        self._output_shapes.clear()
        what = f"giving {port} the shape {shape}"
        with self.engine.on_device():
            self.native.require(what, "setInputShape", port.encoded, dims_of(shape))
        self._shapes[port.name] = shape

    def shape_of(self, port: Port, bindings: Bindings) -> Shape:
        """With -1 for each length that the inputs do not settle."""
        if port.is_input or -1 not in port.shape or self._unsettled(bindings):
            return bindings.shapes.get(port.name, port.shape)
        return self.settle(bindings)[port.name]

    def settle(self, bindings: Bindings) -> dict[str, Shape]:
        """Gives TensorRT all that shapes depend on, and returns the shape of every tensor."""
        fault = self._unsettled(bindings)
        if fault:
            raise errors.invalid_state(fault)
        shapes = {it.name: bindings.shapes.get(it.name, it.shape) for it in self.signature}
        for port in self.signature.inputs:
            self.set_shape(port, shapes[port.name])
            if port.on_host and port.name in bindings.tensors:
                # A private copy, so that no other thread can change a shape once it is checked.
                port.check_size(bindings.tensors[port.name], shapes[port.name])
                self._output_shapes.clear()
                staged = self._stage(port, shapes[port.name])
                staged.copy_from(bindings.tensors[port.name]._replace(nbytes=staged.nbytes))
        for port in self.signature.outputs:
            if -1 in self._output_shapes.get(port.name, port.shape):
                with self.engine.on_device():
                    dims = self.native.getTensorShape(port.encoded)
                self._output_shapes[port.name] = shape_of(dims, port.name)
        return {**shapes, **self._output_shapes}

    def _unsettled(self, bindings: Bindings) -> str | None:
        for port in self.signature.inputs:
            if -1 in bindings.shapes.get(port.name, port.shape):
                return f"{port} has the open shape {port.shape}: call set_input_shape"
            if port.holds_shape and port.name not in bindings.tensors:
                return f"{port} is not bound: call set_tensor_address"
        return None

    def _stage(self, port: Port, shape: Shape) -> Tensor:
        """TensorRT may use a host tensor whenever it works out shapes, so this one is kept."""
        if -1 in shape:
            raise errors.unsupported(f"{port} is on the host, and its shape depends on the data")
        nbytes = ranges.byte_size(shape, port.dtype.bits)
        block = memory.allocate(mr.HostResource(), nbytes or 1)
        staged = Tensor(block, 0, nbytes, shape, port.dtype, False)
        self._addresses.pop(port.name, None)
        self._set_address(port, staged.address)
        self._staged[port.name] = staged
        return staged

    # Running

    def enqueue(self, bindings: Bindings, shapes: Mapping[str, Shape], stream: cuda.Stream) -> None:
        """Queues a run with the `shapes` from `settle`.

        An output whose shape depends on the data may be unbound, and then gets new memory.
        """
        tensors = bindings.tensors
        self._check(tensors, shapes)
        keep, accesses = [*tensors.values()], [self._workspace]
        for port in self.signature:
            tensor = tensors.get(port.name)
            if port.on_host:
                is_staged = port.is_input
                keep.append(
                    self._staged[port.name] if is_staged else self._stage(port, shapes[port.name])
                )
            elif tensor is None:
                self._set_address(port, 0)
            else:
                accesses.append(_access(tensor, writes=not port.is_input))
                self._set_address(port, self._device_address(tensor))
            if -1 in shapes[port.name] and port.name not in self._allocated:
                arguments = port.encoded, self.callbacks.allocator
                self.native.require(f"preparing {port}", "setOutputAllocator", *arguments)
                self._allocated.add(port.name)

        # A shape that is an output is worked out on the host, by this call.
        if any(it.on_host for it in self.signature.outputs):
            with self.engine.on_device():
                if self.native.inferShapes(0, None):
                    raise errors.invalid_state("TensorRT cannot work out the shape outputs")
        given = set(tensors)

        def reserve(name: str, nbytes: int, alignment: int) -> int:
            port = self.signature.output(name)
            if name not in given:
                block = memory.allocate(self.pool, nbytes)
                tensors[name] = Tensor.whole(block, (0,), port.dtype)
                keep.append(tensors[name])
                accesses.append(_access(tensors[name], writes=True))
            tensor = tensors[name] if tensors[name].nbytes else self._nothing
            if tensor.nbytes < nbytes:
                raise RangeError(
                    f"{port} turned out to need {nbytes} bytes, and its buffer has "
                    f"{tensors[name].nbytes}: get_max_output_size gives a size that always fits"
                )
            address = self._device_address(tensor)
            ranges.check_aligned(address, alignment or ALIGNMENT, f"the address of {port}")
            return address

        queue, call = queue_of(stream), Call(self.native.logger)
        bindings.discovered = {}
        enqueue = Enqueue(call, self.device, lambda: self.listener, reserve, bindings.discovered)
        with queue.work(accesses, (self.native.keep, keep)), self.callbacks.serving(enqueue):
            self.native.require("running the engine", "enqueueV3", queue.address, call=call)
        for port in self.signature.outputs:
            if port.on_host:
                tensors[port.name].copy_from(self._staged[port.name])

    def _check(self, tensors: Mapping[str, Tensor], shapes: Mapping[str, Shape]) -> None:
        for port in self.signature:
            if not port.is_linear[self.profile]:
                raise errors.unsupported(
                    f"{port} is not row-major, as a Buffer is: build the plan with linear formats"
                )
            if -1 not in shapes[port.name]:
                port.check_size(tensors[port.name], shapes[port.name])
        for port in self.signature.outputs:
            if port.alias is not None and tensors[port.name].address != tensors[port.alias].address:
                raise AccessError(f"{port} updates {port.alias!r}: bind the same buffer to both")
            for name, other in tensors.items() if port.name in tensors else ():
                if name not in (port.name, port.alias) and other.overlaps(tensors[port.name]):
                    raise AccessError(
                        f"{port} overlaps {self.signature[name]}: give it its own memory"
                    )

    def _device_address(self, tensor: Tensor) -> int:
        if not tensor.nbytes:
            return self._nothing.address
        if tensor.allocation.memory_type is not MemoryType.PINNED:
            return tensor.address
        runtime = get_runtime()
        with self.engine.on_device():
            return int(runtime.get(c_void_p, runtime.cudaHostGetDevicePointer, tensor.address, 0))

    def _set_address(self, port: Port, address: int) -> None:
        if self._addresses.get(port.name) != address:
            bind = functools.partial(self.native.require, f"binding {port}", "setTensorAddress")
            if self._addresses.pop(port.name, None) and address:  # a DLA must let go of the old one
                bind(port.encoded, None)
            bind(port.encoded, address)
            self._addresses[port.name] = address


def _access(tensor: Tensor, writes: bool) -> Access:
    return tensor.allocation.access(tensor.offset, tensor.nbytes, writes)
