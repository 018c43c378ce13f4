"""`ExecutionContext`, which runs an engine."""

from __future__ import annotations

import contextlib
import inspect
from collections.abc import Iterator, Mapping
from typing import Any, Callable, NamedTuple

from devmem import memory as memories
from devmem import ranges
from devmem.buffer import Buffer
from devmem.cuda import Stream
from devmem.dtypes import MemoryType
from devmem.errors import DataTypeError, TensorRTError
from devmem.handle import RuntimeObject
from devmem.mr import ordering
from devmem.process import delays_exit
from devmem.ranges import ShapeLike
from devmem.tensorrt import errors, job
from devmem.tensorrt.callbacks import Listener
from devmem.tensorrt.executor import Bindings, Executor
from devmem.tensorrt.objects import c_name
from devmem.tensorrt.plan import Loaded
from devmem.tensorrt.signature import Shape


class _State(NamedTuple):
    executor: Executor
    bindings: Bindings
    users: dict[str, object]


class ExecutionContext(RuntimeObject[_State]):
    """It keeps its engine and what is bound alive, and so does each run that is still queued.

    It is one thread's object: a call that overlaps another raises. Setters return True, as the
    official ones do, and raise where those would return False.
    """

    __slots__ = ()

    def __init__(self, *args: object, **kwargs: object) -> None:
        raise TypeError("make an ExecutionContext with Engine.create_execution_context")

    @classmethod
    def _of(cls, engine: Loaded) -> ExecutionContext:
        self = cls.__new__(cls)
        RuntimeObject.__init__(self, _State(Executor(engine), Bindings(), {}))
        return self

    @contextlib.contextmanager
    def _alone(self) -> Iterator[tuple[Executor, Bindings]]:
        executor, bindings, users = self._use()
        token = object()  # unlike a lock, this shows who got in, wherever an interrupt strikes
        try:
            if users.setdefault("only", token) is not token:
                raise errors.invalid_state(
                    "this ExecutionContext is in use, by another thread or by the run that called "
                    "this listener: give each thread a context of its own"
                )
            yield executor, bindings
        finally:
            if users.get("only") is token:
                users.clear()

    def close(self) -> None:
        super().close()
        ordering.reap()

    # The common case

    @delays_exit
    def run(
        self,
        feeds: Mapping[str, Any],
        *,
        out: Mapping[str, Any] | None = None,
        output_memory: Any = None,
        stream: Any = None,
    ) -> dict[str, Any]:
        """Computes every output. It neither uses nor changes the shapes and buffers set below.

        Inputs are arrays, Buffers, lists or DLPack producers, and are copied to the GPU unless it
        can use them where they are. Results are new arrays, or Buffers in `output_memory` if that
        is given. An output named in `out` is written into that object, which is also its result:
        it must be writable and contiguous, with the exact dtype and shape. A feed changes only if
        it is also the `out` of an output that updates it in place.

        With a `stream` the work is queued, and only results that are new arrays are waited for.
        """
        with self._alone() as (executor, _):
            return job.run(executor, feeds, out, output_memory, stream)

    # Shapes

    @property
    def active_optimization_profile(self) -> int:
        return self._use().executor.profile

    @delays_exit
    def set_optimization_profile_async(self, profile_index: int, stream: Any = None) -> bool:
        """Input shapes must then be set again. Later runs wait for it, on whatever stream."""
        with self._alone() as (executor, bindings):
            profile = executor.signature.profile(profile_index)
            executor.set_profile(profile, executor.stream_for(stream))
            bindings.shapes, bindings.discovered = {}, {}
        return True

    def set_input_shape(self, name: str, shape: ShapeLike) -> bool:
        with self._alone() as (executor, bindings):
            shape = ranges.shape_of(shape)
            executor.set_shape(executor.signature.input(name), shape)
            bindings.shapes[name], bindings.discovered = shape, {}
        return True

    def get_tensor_shape(self, name: str) -> Shape:
        """With -1 for each length not yet known. One that depends on the data is the last run's."""
        with self._alone() as (executor, bindings):
            shape = executor.shape_of(executor.signature[name], bindings)
            return bindings.discovered.get(name, shape) if -1 in shape else shape

    def get_max_output_size(self, name: str) -> int:
        """The most bytes that an output can need, with the input shapes as they are."""
        with self._alone() as (executor, bindings), executor.engine.on_device():
            port = executor.signature.output(name)
            executor.settle(bindings)
            nbytes: int = executor.native.getMaxOutputSize(port.encoded)
        if nbytes < 0:
            raise errors.invalid_state(f"TensorRT knows no limit to the size of {port}")
        return nbytes

    # Binding and running

    def set_tensor_address(self, name: str, buffer: Any) -> bool:
        """Binds a Buffer, or anything that `Buffer.wrap` takes, with no copy. None unbinds.

        It must have the tensor's dtype, at least its size, and an address that is a multiple of
        256, in memory that the engine's device can use. Its own shape is not looked at.
        """
        with self._alone() as (executor, bindings):
            port = executor.signature[name]
            if buffer is None:
                bindings.tensors.pop(name, None)
                return True
            if isinstance(buffer, int):
                raise DataTypeError(
                    f"{port} takes a Buffer, since a bare address cannot be checked: "
                    "see Buffer.wrap and Buffer.from_address"
                )
            tensor = job.tensor_for(port, buffer, in_place=True)
            port.check_place(tensor, executor.device)
            with contextlib.suppress(TensorRTError):  # the input shapes may yet come to agree
                shape = executor.shape_of(port, bindings)
                if -1 not in shape:
                    port.check_size(tensor, shape)
            bindings.tensors[name] = tensor
        return True

    @delays_exit
    def enqueue_v3(self, stream: Any = None) -> bool:
        """Queues a run on `stream`, or with None completes one.

        It is refused if a tensor is unbound or has outgrown its buffer. The run comes after queued
        copies of its buffers, and later uses of them wait for it.
        """
        with self._alone() as (executor, bindings):
            unbound = [str(it) for it in executor.signature if it.name not in bindings.tensors]
            if unbound:
                raise errors.invalid_state(
                    f"nothing is bound to {', '.join(unbound)}: call set_tensor_address"
                )
            chosen = executor.stream_for(stream)
            executor.enqueue(bindings, executor.settle(bindings), chosen)
            if stream is None:
                chosen.synchronize()
        return True

    def execute_async_v3(self, stream_handle: Any) -> bool:
        """`enqueue_v3`. As NVIDIA's does, it also takes a bare `cudaStream_t`, unchecked."""
        if isinstance(stream_handle, int):
            stream_handle = Stream.from_address(stream_handle, self._use().executor.device)
        return self.enqueue_v3(stream_handle)

    # Debugging

    def set_debug_listener(
        self, listener: Callable[[str, Buffer], object] | None, *, memory: Any = MemoryType.CPU
    ) -> bool:
        """Has runs call `listener(name, buffer)` for each tensor whose debug state is on.

        The buffer is a copy in `memory`, and the listener's to keep. If the listener raises, it is
        not called again in that run, which raises the same. It can be replaced or set to None at
        any time, even by itself.
        """
        executor = self._use().executor
        if listener is None:
            executor.listener = None
            return True
        if not callable(listener) or inspect.iscoroutinefunction(listener):
            raise DataTypeError(
                f"a listener is a plain function of a name and a Buffer, not {listener!r}"
            )
        with executor.engine.on_device():
            chosen = Listener(listener, memories.resource_for(memory))
        if not executor.is_listening:
            with self._alone():
                native = executor.callbacks.listener
                executor.native.require("setting the listener", "setDebugListener", native)
                executor.is_listening = True
        executor.listener = chosen
        return True

    def get_debug_listener(self) -> Callable[[str, Buffer], object] | None:
        listener = self._use().executor.listener
        return None if listener is None else listener.function

    def set_tensor_debug_state(self, name: str, flag: bool) -> bool:
        """For one of the `debug_tensors` that the plan was built with."""
        return self._set("setTensorDebugState", self._debug_tensor(name), bool(flag))

    def get_debug_state(self, name: str) -> bool:
        return self._get("getDebugState", self._debug_tensor(name))

    def set_all_tensors_debug_state(self, flag: bool) -> bool:
        return self._set("setAllTensorsDebugState", bool(flag))

    def set_unfused_tensors_debug_state(self, flag: bool) -> bool:
        """For a plan built with `debug_unfused_tensors`. TensorRT has it from 10.12."""
        return self._set("setUnfusedTensorsDebugState", bool(flag))

    def get_unfused_tensors_debug_state(self) -> bool:
        return self._get("getUnfusedTensorsDebugState")

    @property
    def unfused_tensors_debug_state(self) -> bool:
        return self.get_unfused_tensors_debug_state()

    @unfused_tensors_debug_state.setter
    def unfused_tensors_debug_state(self, flag: bool) -> None:
        self.set_unfused_tensors_debug_state(flag)

    def _debug_tensor(self, name: str) -> bytes:
        if not self._use().executor.engine.native.isDebugTensor(c_name(name)):
            raise errors.invalid_argument(
                f"{name!r} is not a debug tensor: name it in debug_tensors when building the plan"
            )
        return c_name(name)

    def _set(self, method: str, *arguments: object) -> bool:
        with self._alone() as (executor, _), executor.engine.on_device():
            executor.native.require("setting the debug state", method, *arguments)
        return True

    def _get(self, method: str, *arguments: object) -> bool:
        with self._alone() as (executor, _):
            return bool(getattr(executor.native, method)(*arguments))
