"""`IOBinding`: inputs and outputs that are named one by one, and may be on a device."""

from __future__ import annotations

from typing import Any

from devmem import ranges
from devmem._core.handle import OverlapGuard, state_of
from devmem._tensor import arrays, handover
from devmem._tensor.view import TensorView
from devmem.buffer import Buffer
from devmem.dtypes import MemoryType
from devmem.errors import DataTypeError
from devmem.ort import ortvalue
from devmem.ort._run import io_binding
from devmem.ort._run.frame import Plan, check_written
from devmem.ort._run.model import LoadedModel, ModelUser
from devmem.ort._run.ordering import ordered
from devmem.ort._run.runner import Runner
from devmem.ort._values import items as _items
from devmem.ort._values.items import Item
from devmem.ort.allocator import adopt
from devmem.ort.device import OrtDevice
from devmem.ort.devices import memory_of
from devmem.ort.errors import Fail, InvalidAccess, InvalidValue
from devmem.ort.memory_info import MemoryInfo
from devmem.ort.ortvalue import OrtValue, values_of
from devmem.ort.run_options import RunOptions, with_adapters
from devmem.ort.value_vector import OrtValueVector
from devmem.ranges import ShapeLike


class _Bound:
    """The inside of an IOBinding. Each output has a TensorView, a device, or None for the host."""

    def __init__(self, runner: Runner) -> None:
        self.runner, self.model = runner, runner.model
        self.inputs: dict[str, Item] = {}
        self.outputs: dict[str, Any] = {}
        self.results: dict[str, Item] = {}
        self.guard = OverlapGuard(
            lambda: Fail("this binding is running already: make one for each thread")
        )

    def run(self, options: RunOptions | None) -> None:
        inputs, outputs = self.inputs.copy(), self.outputs.copy()  # another thread may bind more
        self.results = {}
        if not outputs:
            raise InvalidValue("the binding has no outputs")
        if options is not None and (adapted := with_adapters(inputs, options)) is not inputs:
            inputs = self.model.check_inputs(adapted)
        if self.model.has_optional_inputs:
            inputs = {name: item for name, item in inputs.items() if item is not None}
        given, devices = [], []
        for name, place in outputs.items():
            if type(place) is TensorView:
                given.append(name)
            elif place is not None:
                devices.append((name, place))
        plan = Plan((*inputs,), (*outputs,), (*given,), True, (*devices,), may_update=True)
        out = outputs if given else None
        if self.model.cpu_only:
            results = self.runner.run_plan(plan, inputs, options, out)
        else:
            with ordered(self.model, inputs, outputs, options) as chosen:
                results = self.runner.run_plan(plan._replace(is_ordered=True), inputs, chosen, out)
        made = dict(zip(outputs, results))
        check_written(given, {name: made.pop(name) for name in given})
        self.results = made


class IOBinding(ModelUser[_Bound]):
    """Inputs and outputs that are bound one by one, for `session.run_with_iobinding`.

    It keeps its `session` and what is bound alive. Inputs are read when it runs. Each run gets new
    memory for the outputs that were bound to a device alone, so earlier results stand and shapes
    may change.

    It is one thread's object: a run that overlaps another raises Fail. Binding a wrong name, dtype
    or shape raises InvalidArgument, and changes nothing.
    """

    __slots__ = ("__dict__",)

    def __init__(self, session: Any) -> None:
        super().__init__(_Bound(state_of(session).runner))

    def bind_cpu_input(self, name: str, arr_on_cpu: Any) -> None:
        """Binds the input `name` to `arr_on_cpu`, which is anything that `run` takes.

        Contiguous memory is shared, so later changes to it reach the model. The rest is copied now.
        """
        bound = self._use()
        bound.inputs[name] = bound.model.check_value("input", name, arr_on_cpu)

    def bind_ortvalue_input(self, name: str, ortvalue: Any) -> None:
        """Binds the input `name` to the memory of `ortvalue`, on the host or on a device."""
        bound = self._use()
        bound.inputs[name] = bound.model.check_value("input", name, ortvalue)

    def bind_input(
        self,
        name: str,
        device_type: str | OrtDevice,
        device_id: int,
        element_type: Any,
        shape: ShapeLike,
        buffer_ptr: int,
    ) -> None:
        """Binds an input to a bare address. Unchecked: you vouch for it, and keep it alive.

        Args:
            name: The input.
            device_type: Where the memory is, such as "cpu" or "cuda".
            device_id: The index of that device.
            element_type: A dtype, or ONNX's number for one.
            shape: The number of elements along each axis.
            buffer_ptr: The address of the first element.
        """
        self.bind_cpu_input(name, self._at(device_type, device_id, element_type, shape, buffer_ptr))

    def bind_ortvalue_output(self, name: str, ortvalue: Any) -> None:
        """Has the output `name` written into `ortvalue`, which is an OrtValue, Buffer or array.

        The rules are those of `run`'s `out`, except that it may be the whole of an input too. A
        run raises Fail if this is an optional output that turns out to have no value.
        """
        bound = self._use()
        tensor: Any = bound.model.check_value("output", name, ortvalue)
        bound.outputs[name] = tensor

    def bind_output(
        self,
        name: str,
        device_type: str | OrtDevice = "cpu",
        device_id: int = 0,
        element_type: Any = None,
        shape: ShapeLike | None = None,
        buffer_ptr: int | None = None,
    ) -> None:
        """Has the library allocate an output on a device, or write it to a bare address.

        Args:
            name: The output.
            device_type: Where it goes, such as "cpu" or "cuda".
            device_id: The index of that device.
            element_type: With `buffer_ptr`, a dtype or ONNX's number for one.
            shape: With `buffer_ptr`, the number of elements along each axis.
            buffer_ptr: An address. Unchecked: you vouch for it, and keep it alive.
        """
        bound = self._use()
        if buffer_ptr is None:
            bound.model.port("output", name)
            is_host = device_type == "cpu" and device_id == 0
            info = None if is_host else self._reachable(device_type, device_id)
            bound.outputs[name] = info if info and info.name != "Cpu" else None
        elif element_type is None or shape is None:
            raise InvalidValue("buffer_ptr needs element_type and shape")
        else:
            place = self._at(device_type, device_id, element_type, shape, buffer_ptr)
            self.bind_ortvalue_output(name, place)

    def get_outputs(self) -> list[OrtValue]:
        """The results of the last run, in the order that they were bound. Nothing is copied."""
        results = self._results()
        return values_of(self._use().model, results, results.values())

    def get_outputs_as_ortvaluevector(self) -> OrtValueVector:
        """`get_outputs`, as an OrtValueVector."""
        return OrtValueVector(self.get_outputs())

    def copy_outputs_to_cpu(self) -> list[Any]:
        """Copies of the results of the last run, as arrays, in the order that they were bound."""
        return [_items.to_python(item, arrays.copy_out) for item in self._results().values()]

    def clear_binding_inputs(self) -> None:
        """Unbinds every input, and lets go of its memory."""
        self._use().inputs = {}

    def clear_binding_outputs(self) -> None:
        """Unbinds every output. Results that you have taken stay valid."""
        bound = self._use()
        bound.outputs, bound.results = {}, {}

    def synchronize_inputs(self) -> None:
        """Waits for all the work on the inputs' devices, and for the copies queued on them.

        A run waits by itself for copies and for the default stream, but not for your other streams.
        """
        self._synchronize("SynchronizeBoundInputs", self._use().inputs)

    def synchronize_outputs(self) -> None:
        """Waits for all the work on the outputs' devices, and for the copies queued on them.

        devmem's own reads wait by themselves. This is for others', after a run that did not wait.
        """
        self._synchronize("SynchronizeBoundOutputs", self._results())

    def _synchronize(self, function: str, items: dict[str, Item]) -> None:
        io_binding.synchronize(self._use().model, function)
        handover.wait_until_ready((), _items.tensors_in([*items.values()]))

    def _results(self) -> dict[str, Item]:
        bound = self._use()
        results = bound.results
        return {
            name: place if type(place) is TensorView else results.get(name)
            for name, place in bound.outputs.copy().items()
        }

    def _reachable(self, device_type: Any, device_id: int) -> MemoryInfo:
        info = memory_of(device_type, device_id)
        if info.name != "Cpu" and not self._use().model.allocator(info):
            raise InvalidAccess(f"no provider of this session can reach {device_type}:{device_id}")
        return info

    def _at(self, device_type: Any, device_id: int, dtype: Any, shape: Any, address: int) -> Buffer:
        info, dtype = self._reachable(device_type, device_id), ortvalue.element_type(dtype)
        allocator = self._use().model.allocator(info)
        if info.memory_type is not MemoryType.OPAQUE or allocator is None:
            return Buffer.from_address(
                address, shape, dtype, info.memory_type, device_id=info.device_id
            )
        shape = ranges.shape_of(shape)
        nbytes = ranges.byte_size(shape, dtype.bits)
        block = adopt(allocator, ranges.address_of_block(address, nbytes), nbytes, None)
        return Buffer.wrap(TensorView.whole(block, shape, dtype))


def run(binding: IOBinding, model: LoadedModel, options: RunOptions | None) -> None:
    """For devmem's own modules: what `run_with_iobinding` does."""
    if not isinstance(binding, IOBinding):
        raise DataTypeError(f"expected an IOBinding, not {type(binding).__name__}")
    bound = state_of(binding)
    if bound.model is not model:
        raise InvalidValue("an IOBinding works only with the session that made it")
    bound.guard.call(bound.run, options)
