"""The state behind an ExecutionContext, which checks bindings and queues runs with them."""

from __future__ import annotations

import functools
from ctypes import c_void_p
from typing import Any

from devmem import cuda, mr, ranges
from devmem._core.handle import OverlapGuard
from devmem._memory.ordering import Access
from devmem._tensor import memory
from devmem._tensor.view import TensorView
from devmem.cuda.runtime import get_runtime
from devmem.cuda.streams import queue_of, uncaptured_queue_of
from devmem.dtypes import MemoryType
from devmem.errors import AccessError, RangeError
from devmem.tensorrt import errors
from devmem.tensorrt._abi.calls import NativeCall
from devmem.tensorrt._abi.objects import dims_of, shape_of
from devmem.tensorrt._engine import LoadedEngine
from devmem.tensorrt._ports import ALIGNMENT, Port, Shape, Tensors, check_no_overlap
from devmem.tensorrt._run.callbacks import Callbacks, EnqueueState, Listener
from devmem_raw import tensorrt as raw

Shapes = dict[Port, Shape]

_IN_USE = (
    "this ExecutionContext is in use, by another thread or by the run that called this listener: "
    "give each thread a context of its own"
)


class Bindings:
    """The memory and shapes of a run's tensors.

    `shapes` are those given to inputs. `discovered` are those that depended on the data in the last
    run, by name.
    """

    def __init__(self) -> None:
        self.tensors: Tensors = {}
        self.shapes: Shapes = {}
        self.discovered: dict[str, Shape] = {}


class Executor:
    """Owns an IExecutionContext, and tells it only what has changed since the last run.

    It serves one thread at a time, which callers ensure with `guard`. TensorRT is given a device
    address only once every binding of the run has been checked.
    """

    def __init__(self, engine: LoadedEngine) -> None:
        self.engine, self.signature, self.device = engine, engine.signature, engine.device
        self.callbacks = Callbacks()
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
        self.bindings = Bindings()  # those of the context's setters: `run` has its own
        self.guard = OverlapGuard(functools.partial(errors.invalid_state, _IN_USE))
        # Every run writes the context's own memory, so runs on different streams take turns.
        self._workspace = Access([], 0, 1, True)
        # What TensorRT has been told, and what it has answered since.
        self._shapes: Shapes = {}
        self._output_shapes: Shapes = {}
        self._addresses: dict[Port, int] = {}
        self._staged: Tensors = {}
        self._allocated: set[Port] = set()  # the outputs that have the output allocator

    @functools.cached_property
    def _own_stream(self) -> cuda.Stream:
        return cuda.Stream(self.device)

    @functools.cached_property
    def _placeholder(self) -> TensorView:
        """Stands in for empty tensors, since TensorRT takes a null address for an unbound one."""
        return next(iter(self.signature)).allocate((1,), self.pool)

    def stream_for(self, stream: Any) -> cuda.Stream:
        """A user's `stream`, which must be on the engine's device, or our own for None."""
        if stream is None:  # on the default stream itself, TensorRT would wait for the whole device
            default = cuda.Stream.default(self.device)
            uncaptured_queue_of(default)
            self._own_stream.wait(default)
            return self._own_stream
        wrapped = cuda.Stream.wrap(stream, self.device)
        if wrapped.device_id != self.device:
            raise RangeError(
                f"the stream is on device {wrapped.device_id}, and the engine on {self.device}"
            )
        return wrapped

    def set_profile(self, profile: int, stream: cuda.Stream) -> None:
        """Selects an optimization profile, which makes TensorRT forget shapes and addresses."""
        queue = queue_of(stream)
        self._shapes.clear()
        self._output_shapes.clear()
        self._addresses = dict.fromkeys(self._addresses, -1)  # each is to be bound again
        accesses = [self._workspace]  # needed: it must follow the last run
        keep = self.native.keep  # needed: until the stream has done it
        with queue.work(accesses, keep):
            what = f"selecting profile {profile}"
            self.native.require(what, "setOptimizationProfileAsync", profile, queue.address)
            self.profile = profile

    def start_listening(self) -> None:
        """Gives TensorRT the IDebugListener. After that, `listener` may change at any time."""
        self.native.require("setting the listener", "setDebugListener", self.callbacks.listener)
        self.is_listening = True

    # Shapes

    def set_shape(self, port: Port, shape: Shape) -> None:
        """Checks an input's shape against the engine and the profile, and tells TensorRT."""
        if len(shape) != len(port.shape) or any(
            fixed not in (-1, given) for fixed, given in zip(port.shape, shape)
        ):
            raise RangeError(f"{port} has shape {port.shape}, which {shape} does not fit")
        if shape in (port.shape, self._shapes.get(port)):
            return
        low, _, high = self.engine.profile_shapes(port, self.profile)
        if not all(a <= b <= c for a, b, c in zip(low, shape, high)):
            raise RangeError(
                f"{port} takes shapes from {low} to {high} in profile {self.profile}, not {shape}"
            )
        self._shapes.pop(port, None)
        self._output_shapes.clear()
        what = f"giving {port} the shape {shape}"
        with self.engine.on_device():
            self.native.require(what, "setInputShape", port.encoded, dims_of(shape))
        self._shapes[port] = shape

    def shape_of(self, port: Port) -> Shape:
        """A tensor's shape, with -1 for each length that `self.bindings` leave open."""
        bindings = self.bindings
        if port.is_input or -1 not in port.shape or self._missing_input(bindings):
            return bindings.shapes.get(port, port.shape)
        return self.resolve_shapes(bindings)[port]

    def resolve_shapes(self, bindings: Bindings) -> Shapes:  # needed: each call
        """Gives TensorRT all that shapes depend on, and returns the shape of every tensor."""
        if fault := self._missing_input(bindings):
            raise errors.invalid_state(fault)
        shapes = {it: bindings.shapes.get(it, it.shape) for it in self.signature}
        for port in self.signature.inputs:
            self.set_shape(port, shapes[port])
            if port.on_host and (tensor := bindings.tensors.get(port)):
                # A private copy, so that no other thread can change a shape once it is checked.
                port.check_size(tensor, shapes[port])
                self._output_shapes.clear()
                staged = self._stage(port, shapes[port])
                staged.copy_from(tensor._replace(nbytes=staged.nbytes))
        for port in self.signature.outputs:
            if -1 in self._output_shapes.get(port, port.shape):
                with self.engine.on_device():
                    dims = self.native.getTensorShape(port.encoded)
                self._output_shapes[port] = shape_of(dims, port.name)
        return {**shapes, **self._output_shapes}

    def _missing_input(self, bindings: Bindings) -> str | None:
        """What must still be set before output shapes can be worked out, as an error's text."""
        for port in self.signature.inputs:
            if -1 in bindings.shapes.get(port, port.shape):
                return f"{port} has the open shape {port.shape}: call set_input_shape"
            if port.holds_shape and port not in bindings.tensors:
                return f"{port} is not bound: call set_tensor_address"
        return None

    def _stage(self, port: Port, shape: Shape) -> TensorView:
        """Binds a host tensor to fresh memory of the executor's own, and returns that.

        TensorRT may use a host tensor whenever it works out shapes, so it is kept here.
        """
        if -1 in shape:
            raise errors.unsupported(f"{port} is on the host, and its shape depends on the data")
        nbytes = ranges.bytes_for(shape, port.dtype.bits)
        block = memory.allocate(mr.HostResource(), nbytes or 1)
        staged = TensorView(block, 0, nbytes, shape, port.dtype, False)
        self._addresses.pop(port, None)
        self._set_address(port, staged.address)
        self._staged[port] = staged
        return staged

    # Running

    def enqueue(self, bindings: Bindings, shapes: Shapes, stream: cuda.Stream) -> None:
        """Queues a run with the `shapes` from `resolve_shapes`.

        An output whose shape depends on the data may be unbound, and then gets new memory.
        """
        tensors = bindings.tensors
        self._check(tensors, shapes)
        keep = [*tensors.values()]
        accesses = [self._workspace]  # needed: it must follow the last run
        for port, shape in shapes.items():
            tensor = tensors.get(port)
            if port.on_host:
                if not port.is_input:  # `resolve_shapes` has staged the inputs
                    self._stage(port, shape)
                keep.append(self._staged[port])
            elif tensor is None:
                self._set_address(port, 0)
            else:
                writes = not port.is_input  # needed: readers wait only for writers
                accesses.append(tensor.access(writes))
                self._set_address(port, self._device_address(tensor))
            if -1 in shape and port not in self._allocated:
                arguments = port.encoded, self.callbacks.allocator
                self.native.require(f"preparing {port}", "setOutputAllocator", *arguments)
                self._allocated.add(port)

        # A shape that is an output is worked out on the host, by this call.
        if any(it.on_host for it in self.signature.outputs):
            with self.engine.on_device():
                if self.native.inferShapes(0, None):
                    raise errors.invalid_state("TensorRT cannot work out the shape outputs")
        given = set(tensors)

        def reserve(name: str, nbytes: int, alignment: int) -> int:
            port = self.signature.output(name)
            if port not in given:
                block = memory.allocate(self.pool, nbytes)
                tensors[port] = TensorView.whole(block, (0,), port.dtype)
                keep.append(tensors[port])
                accesses.append(tensors[port].access(writes=True))  # needed: its readers wait
            tensor = tensors[port] if tensors[port].nbytes else self._placeholder
            if tensor.nbytes < nbytes:
                raise RangeError(
                    f"{port} turned out to need {nbytes} bytes, and its buffer has "
                    f"{tensors[port].nbytes}: get_max_output_size gives a size that always fits"
                )
            address = self._device_address(tensor)
            ranges.check_aligned(address, alignment or ALIGNMENT, f"the address of {port}")
            return address

        queue, call = queue_of(stream), NativeCall(self.native.logger)
        bindings.discovered = {}
        state = EnqueueState(call, self.device, lambda: self.listener, reserve, bindings.discovered)
        in_use = self.native.keep, keep  # needed: until the stream has run it
        with queue.work(accesses, in_use, capturable=True), self.callbacks.serving(state):
            self.native.require("running the engine", "enqueueV3", queue.address, call=call)
        for port in self.signature.outputs:
            if port.on_host:
                tensors[port].copy_from(self._staged[port])

    def _check(self, tensors: Tensors, shapes: Shapes) -> None:
        """Raises unless each tensor is row-major, is large enough, and overlaps no output."""
        for port, shape in shapes.items():
            if not port.is_linear[self.profile]:
                raise errors.unsupported(
                    f"{port} is not row-major, as a Buffer is: build the plan with linear formats"
                )
            if -1 not in shape:
                port.check_size(tensors[port], shape)
            if port.alias and tensors[port].address != tensors[self.signature[port.alias]].address:
                raise AccessError(f"{port} updates {port.alias!r}: bind the same buffer to both")
        check_no_overlap(tensors)

    def _device_address(self, tensor: TensorView) -> int:
        """The address by which the GPU knows a tensor."""
        if not tensor.nbytes:
            return self._placeholder.address
        if tensor.allocation.memory_type is not MemoryType.PINNED:
            return tensor.address
        runtime = get_runtime()
        with self.engine.on_device():
            return int(runtime.get(c_void_p, runtime.cudaHostGetDevicePointer, tensor.address, 0))

    def _set_address(self, port: Port, address: int) -> None:
        if self._addresses.get(port) != address:
            bind = functools.partial(self.native.require, f"binding {port}", "setTensorAddress")
            if self._addresses.pop(port, None) and address:  # a DLA must let go of the old one
                bind(port.encoded, None)
            bind(port.encoded, address)
            self._addresses[port] = address
