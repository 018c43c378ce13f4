"""`ExecutionContext`, which runs an engine."""

from __future__ import annotations

import contextlib
import functools
import inspect
from collections.abc import Mapping
from typing import Any, Callable, TypeVar, cast

from devmem import ranges
from devmem._core.handle import RuntimeObject, state_of
from devmem._core.process import delays_exit
from devmem._memory import ordering
from devmem._tensor.memory import resource_for
from devmem.buffer import Buffer
from devmem.cuda import Stream
from devmem.dtypes import MemoryType
from devmem.errors import DataTypeError, TensorRTError
from devmem.tensorrt import errors
from devmem.tensorrt._abi.objects import c_name
from devmem.tensorrt._engine import engine_among
from devmem.tensorrt._ports import Shape
from devmem.tensorrt._run import inference
from devmem.tensorrt._run.callbacks import Listener
from devmem.tensorrt._run.executor import Executor

_Method = TypeVar("_Method", bound=Callable[..., Any])


def _exclusive(method: _Method) -> _Method:
    """Makes a method raise if it overlaps another such call on the same context."""

    @functools.wraps(method)
    def guarded(self: ExecutionContext, *args: object, **kwargs: object) -> Any:
        return state_of(self).guard.call(lambda it: method(it, *args, **kwargs), self)

    return cast(_Method, guarded)


class ExecutionContext(RuntimeObject[Executor]):
    """Runs an engine. Get one from `Engine.create_execution_context`.

    `run` does everything in one call. To reuse buffers, bind them with `set_input_shape` and
    `set_tensor_address`, and then call `enqueue_v3`.

    It keeps its engine and its bound buffers alive, and so does each run that is still queued. It
    serves one thread at a time: a call that overlaps another raises TensorRTError, as does a `name`
    that the engine lacks. Setters return True, as NVIDIA's do, and raise where those return False.
    """

    __slots__ = ()

    def __init__(self, *args: object, **kwargs: object) -> None:
        engine = engine_among(args, "make an ExecutionContext with Engine.create_execution_context")
        super().__init__(Executor(engine))

    def close(self) -> None:
        """Lets go of the context and its bound buffers, which queued runs keep until they end."""
        super().close()
        ordering.release_finished()

    # The common case

    @_exclusive
    @delays_exit
    def run(
        self,
        feeds: Mapping[str, Any],
        *,
        out: Mapping[str, Any] | None = None,
        output_memory: Any = None,
        stream: Any = None,
    ) -> dict[str, Any]:
        """Runs the engine on `feeds`, and returns every output by name.

        It neither uses nor changes what `set_input_shape` and `set_tensor_address` have set.

        The context caches up to 1 GiB of staging memory until it is closed.

        Args:
            feeds: An array, Buffer, list or DLPack producer for each input, by name. Each is
                copied to the GPU unless it can be used where it is. A feed changes only if it is
                also the `out` of an output that updates it in place.
            out: Objects to write outputs into, by name, which are then those outputs' results.
                Each must be writable and contiguous, with the exact dtype and shape.
            output_memory: A MemoryType or a memory resource. The other results are then Buffers
                in that memory, and not numpy arrays. Either way they are the caller's to keep.
            stream: A CUDA stream to queue the work on, in which case only results that are fresh
                numpy arrays are waited for. With None, the run is complete on return.

        Raises:
            DataTypeError: A feed or an `out` has the wrong dtype.
            RangeError: A shape does not fit the engine or the active profile.
            AccessError: An `out` is read-only, is not contiguous, or overlaps another tensor.
            TensorRTError: An input is missing, or the run fails.
        """
        return inference.run(self._use(), feeds, out, output_memory, stream)

    # Shapes

    @property
    def active_optimization_profile(self) -> int:
        """The index of the profile that input shapes must fit. It starts as 0."""
        return self._use().profile

    @_exclusive
    @delays_exit
    def set_optimization_profile_async(self, profile_index: int, stream: Any = None) -> bool:
        """Selects the engine's profile `profile_index`, after which input shapes must be set again.

        The switch is queued on `stream`, or on the context's own for None. Later runs wait for it,
        on whatever stream. Raises RangeError if there is no such profile.
        """
        executor = self._use()
        executor.set_profile(executor.signature.profile(profile_index), executor.stream_for(stream))
        executor.bindings.shapes, executor.bindings.discovered = {}, {}
        return True

    @_exclusive
    def set_input_shape(self, name: str, shape: ranges.ShapeLike) -> bool:
        """Sets the `shape` that the input `name` has for `enqueue_v3`.

        Raises RangeError if it does not fit the engine, or is outside the active profile.
        """
        executor, shape = self._use(), ranges.shape_of(shape)
        port = executor.signature.input(name)
        executor.set_shape(port, shape)
        executor.bindings.shapes[port], executor.bindings.discovered = shape, {}
        return True

    @_exclusive
    def get_tensor_shape(self, name: str) -> Shape:
        """The shape of the tensor `name`, given the input shapes that have been set.

        A length that is not known yet is -1. One that depends on the data is that of the last
        `enqueue_v3`.
        """
        executor = self._use()
        shape = executor.shape_of(executor.signature[name])
        return executor.bindings.discovered.get(name, shape) if -1 in shape else shape

    @_exclusive
    def get_max_output_size(self, name: str) -> int:
        """The most bytes that the output `name` can need, given the input shapes that are set.

        Raises TensorRTError if one of those is still open, or if TensorRT knows no limit.
        """
        executor = self._use()
        port = executor.signature.output(name)
        with executor.engine.on_device():
            executor.resolve_shapes(executor.bindings)
            nbytes: int = executor.native.getMaxOutputSize(port.encoded)
        if nbytes < 0:
            raise errors.invalid_state(f"TensorRT knows no limit to the size of {port}")
        return nbytes

    # Binding and running

    @_exclusive
    def set_tensor_address(self, name: str, buffer: Any) -> bool:
        """Binds memory to the tensor `name` for `enqueue_v3`, with no copy.

        `buffer` is a Buffer or anything that `Buffer.wrap` takes, and is kept alive while it is
        bound. Its own shape is ignored. None unbinds the tensor.

        Raises:
            DataTypeError: It has another dtype, or is a bare address.
            RangeError: It is too small, is on another device, or is for a device tensor and its
                address is not a multiple of 256.
            AccessError: The engine cannot use that memory in place, or it is a read-only output.
        """
        executor = self._use()
        port = executor.signature[name]
        if buffer is None:
            executor.bindings.tensors.pop(port, None)
            return True
        if isinstance(buffer, int):
            raise DataTypeError(
                f"{port} takes a Buffer, since a bare address cannot be checked: "
                "see Buffer.wrap and Buffer.from_address"
            )
        tensor = inference.tensor_for(port, buffer, in_place=True)
        port.check_place(tensor, executor.device)
        with contextlib.suppress(TensorRTError):  # the input shapes may yet come to agree
            shape = executor.shape_of(port)
            if -1 not in shape:
                port.check_size(tensor, shape)
        executor.bindings.tensors[port] = tensor
        return True

    @_exclusive
    @delays_exit
    def enqueue_v3(self, stream: Any = None) -> bool:
        """Queues a run with the bound buffers on `stream`. With None, it also waits for the run.

        The run comes after queued copies of its buffers, and later uses of them wait for it.

        It also comes after the context's earlier runs, on whatever stream. An input that holds a
        shape is bound to host memory, and read at each run. An output whose shape depends on the
        data is checked during the run, and `get_max_output_size` is a size that always fits.

        Raises:
            TensorRTError: A tensor is unbound, an input's shape is not set, or the run fails.
            RangeError: A tensor has outgrown its buffer, or the stream is on another device.
            AccessError: An output overlaps another tensor, or is not bound to the same buffer as
                the input that it updates in place.
        """
        executor = self._use()
        bindings = executor.bindings
        unbound = ", ".join(str(it) for it in executor.signature if it not in bindings.tensors)
        if unbound:
            raise errors.invalid_state(f"nothing is bound to {unbound}: call set_tensor_address")
        chosen = executor.stream_for(stream)
        executor.enqueue(bindings, executor.resolve_shapes(bindings), chosen)
        if stream is None:
            chosen.synchronize()
        return True

    def execute_async_v3(self, stream_handle: Any) -> bool:
        """Does what `enqueue_v3` does, under the name that NVIDIA's module has for it.

        `stream_handle` is a stream, or a bare `cudaStream_t` as an int, which cannot be checked.
        """
        if isinstance(stream_handle, int):
            stream_handle = Stream.from_address(stream_handle, self._use().device)
        return self.enqueue_v3(stream_handle)

    # Debugging

    def set_debug_listener(
        self, listener: Callable[[str, Buffer], object] | None, *, memory: Any = MemoryType.CPU
    ) -> bool:
        """Has runs call `listener(name, buffer)` for each tensor whose debug state is on.

        The buffer is a copy in `memory`, a MemoryType or a memory resource, and is the listener's
        to keep. If the listener raises, it is not called again in that run, which raises the same.
        It can be replaced or set to None at any time, even by itself.

        Raises DataTypeError if `listener` is not callable, or is a coroutine function.

        The copy is in host memory by default. Apart from replacing itself, the listener cannot use
        its own context.
        """
        executor = self._use()
        if listener is None:
            executor.listener = None
            return True
        if not callable(listener) or inspect.iscoroutinefunction(listener):
            raise DataTypeError(
                f"a listener is a plain function of a name and a Buffer, not {listener!r}"
            )
        with executor.engine.on_device():
            chosen = Listener(listener, resource_for(memory))
        if not executor.is_listening:
            executor.guard.call(Executor.start_listening, executor)
        executor.listener = chosen
        return True

    def get_debug_listener(self) -> Callable[[str, Buffer], object] | None:
        """The function that `set_debug_listener` was last given, or None."""
        listener = self._use().listener
        return None if listener is None else listener.function

    def set_tensor_debug_state(self, name: str, flag: bool) -> bool:
        """Shows the tensor `name` to the debug listener if `flag` is true, or else stops that.

        Raises TensorRTError unless it is among the `debug_tensors` that the plan was built with.
        """
        return self._set("setTensorDebugState", self._debug_tensor(name), bool(flag))

    @_exclusive
    def get_debug_state(self, name: str) -> bool:
        """Whether the listener is shown `name`, which must be one of the plan's `debug_tensors`."""
        return bool(self._use().native.getDebugState(self._debug_tensor(name)))

    def set_all_tensors_debug_state(self, flag: bool) -> bool:
        """Does `set_tensor_debug_state` with `flag` for each of the plan's `debug_tensors`."""
        return self._set("setAllTensorsDebugState", bool(flag))

    def set_unfused_tensors_debug_state(self, flag: bool) -> bool:
        """Shows every unfused tensor to the debug listener if `flag` is true, or else stops that.

        The plan must be built with `debug_unfused_tensors`. Raises TensorRTError before 10.12.
        """
        return self._set("setUnfusedTensorsDebugState", bool(flag))

    @_exclusive
    def get_unfused_tensors_debug_state(self) -> bool:
        """Whether the listener is shown unfused tensors. Raises TensorRTError before 10.12."""
        return bool(self._use().native.getUnfusedTensorsDebugState())

    @property
    def unfused_tensors_debug_state(self) -> bool:
        """`get_unfused_tensors_debug_state` and its setter, as an attribute."""
        return self.get_unfused_tensors_debug_state()

    @unfused_tensors_debug_state.setter
    def unfused_tensors_debug_state(self, flag: bool) -> None:
        self.set_unfused_tensors_debug_state(flag)

    def _debug_tensor(self, name: str) -> bytes:
        if not self._use().engine.native.isDebugTensor(c_name(name)):
            raise errors.invalid_argument(
                f"{name!r} is not a debug tensor: name it in debug_tensors when building the plan"
            )
        return c_name(name)

    @_exclusive
    def _set(self, method: str, *arguments: object) -> bool:
        executor = self._use()
        with executor.engine.on_device():
            executor.native.require("setting the debug state", method, *arguments)
        return True
