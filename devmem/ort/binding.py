"""`IOBinding`: inputs and outputs that are named one by one, and may be on a device."""

from __future__ import annotations

from typing import Any

from devmem import arrays, ranges
from devmem.buffer import Buffer
from devmem.dtypes import MemoryType
from devmem.handle import RuntimeObject
from devmem.ort import items, ortvalue
from devmem.ort.call import Call
from devmem.ort.errors import Fail, InvalidAccess, InvalidValue
from devmem.ort.items import Item
from devmem.ort.memory_info import MemoryInfo, for_device
from devmem.ort.model import Model, check_apart
from devmem.ort.options import RunOptions
from devmem.ort.ortvalue import OrtValue
from devmem.ort.prepared import IDLE
from devmem.ranges import ShapeLike
from devmem.tensor import Tensor


class _Bound:
    """The dicts are replaced and never changed, so a run keeps those that it began with."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.inputs: dict[str, Item] = {}
        self.outputs: dict[str, Tensor | MemoryInfo] = {}
        self.results: dict[str, Item] = {}
        self.reusable: tuple[object, object, Call] | None = None


class IOBinding(RuntimeObject[_Bound]):
    """Keeps its session and what is bound alive. Inputs are read when it runs.

    It is one thread's object: a run that overlaps another raises. Each run gets new memory for
    the outputs that were bound to a device alone, so earlier results stand and shapes may change.
    """

    __slots__ = ("__dict__", "_idle")

    def __init__(self, session: Any) -> None:
        super().__init__(_Bound(session._use().model))
        self._idle = {IDLE: None}

    def bind_cpu_input(self, name: str, arr_on_cpu: Any) -> None:
        """Shares a contiguous array, and copies any other. It takes whatever `run` does."""
        bound = self._use()
        bound.inputs = {**bound.inputs, name: bound.model.check_value("input", name, arr_on_cpu)}

    def bind_ortvalue_input(self, name: str, ortvalue: Any) -> None:
        self.bind_cpu_input(name, ortvalue)

    def bind_input(
        self,
        name: str,
        device_type: str,
        device_id: int,
        element_type: Any,
        shape: ShapeLike,
        buffer_ptr: int,
    ) -> None:
        """Unchecked: the caller vouches for the memory at `buffer_ptr`, and keeps it alive."""
        self.bind_cpu_input(name, self._at(device_type, device_id, element_type, shape, buffer_ptr))

    def bind_ortvalue_output(self, name: str, ortvalue: Any) -> None:
        """Takes an OrtValue, a Buffer or an array, by the rules of `run`'s `out`."""
        bound = self._use()
        tensor: Any = bound.model.check_value("output", name, ortvalue)
        bound.outputs = {**bound.outputs, name: tensor}

    def bind_output(
        self,
        name: str,
        device_type: str = "cpu",
        device_id: int = 0,
        element_type: Any = None,
        shape: ShapeLike | None = None,
        buffer_ptr: int | None = None,
    ) -> None:
        """Has the library allocate an output on a device. With `buffer_ptr` it is unchecked."""
        bound = self._use()
        if buffer_ptr is None:
            bound.model.check_names([name])
            bound.outputs = {**bound.outputs, name: self._reachable(device_type, device_id)}
        elif element_type is None or shape is None:
            raise InvalidValue("buffer_ptr needs element_type and shape")
        else:
            place = self._at(device_type, device_id, element_type, shape, buffer_ptr)
            self.bind_ortvalue_output(name, place)

    def get_outputs(self) -> list[OrtValue]:
        """The results of the last run, in the order that they were bound."""
        outputs = self._use().model.outputs
        return [OrtValue._of(item, outputs[name].type) for name, item in self._results().items()]

    def copy_outputs_to_cpu(self) -> list[Any]:
        return [items.to_python(item, arrays.copy_out) for item in self._results().values()]

    def clear_binding_inputs(self) -> None:
        bound = self._use()
        bound.inputs, bound.reusable = {}, None

    def clear_binding_outputs(self) -> None:
        bound = self._use()
        bound.outputs, bound.results, bound.reusable = {}, {}, None

    def synchronize_inputs(self) -> None:
        """Waits for the copies queued on the inputs. A run does so itself."""
        _settle(list(self._use().inputs.values()))

    def synchronize_outputs(self) -> None:
        """Waits for the copies queued on the outputs. A run is complete when it returns."""
        _settle(list(self._results().values()))

    def _results(self) -> dict[str, Item]:
        bound = self._use()
        return {
            name: place if isinstance(place, Tensor) else bound.results.get(name)
            for name, place in bound.outputs.items()
        }

    def _reachable(self, device_type: str, device_id: int) -> MemoryInfo:
        info = for_device(device_type, device_id)
        if info.name != "Cpu" and not self._use().model.allocator(info):
            raise InvalidAccess(f"no provider of this session can reach {device_type}:{device_id}")
        return info

    def _at(self, device_type: str, device_id: int, dtype: Any, shape: Any, address: int) -> Buffer:
        info, dtype = self._reachable(device_type, device_id), ortvalue.element_type(dtype)
        allocator = self._use().model.allocator(info)
        if info.memory_type is not MemoryType.OPAQUE or allocator is None:
            return Buffer.from_address(
                address, shape, dtype, info.memory_type, device_id=info.device_id
            )
        shape = ranges.shape_of(shape)
        nbytes = ranges.byte_size(shape, dtype.bits)
        block = allocator._adopt(ranges.address_of_block(address, nbytes), nbytes, None)
        return Buffer._of(Tensor.whole(block, shape, dtype))

    def _run(self, model: Model, options: RunOptions | None) -> None:
        bound = self._use()
        if bound.model is not model:
            raise InvalidValue("an IOBinding works only with the session that made it")
        try:
            del self._idle[IDLE]  # as in PreparedCall
            _run(bound, options)
            self._idle[IDLE] = None
        except BaseException as error:
            if error.args == (IDLE,):
                raise Fail("this binding is running already: make one for each thread") from None
            self._idle[IDLE] = None
            raise


def _run(bound: _Bound, options: RunOptions | None) -> None:
    inputs, outputs, reusable = bound.inputs, bound.outputs, bound.reusable
    bound.results = {}
    if reusable and reusable[0] is inputs and reusable[1] is outputs:
        call = reusable[2]
        call.settle()
    else:
        if not outputs:
            raise InvalidValue("the binding has no outputs")
        places = {name: it for name, it in outputs.items() if isinstance(it, Tensor)}
        devices = {
            name: it
            for name, it in outputs.items()
            if isinstance(it, MemoryInfo) and it.name != "Cpu"
        }
        bound.model.check_complete(inputs)
        check_apart(places, inputs, may_update=True)  # as a shared key-value cache needs
        call = Call(bound.model, inputs, list(outputs), places, devices, repeated=True)
        bound.reusable = None if devices else (inputs, outputs, call)
    try:
        call.run(options)
        bound.results = {
            name: call.take(name) for name, it in outputs.items() if isinstance(it, MemoryInfo)
        }
    except BaseException:
        bound.reusable = None  # it may hold results that were never taken
        raise


def _settle(values: list[Item]) -> None:
    for tensor in items.tensors_in(values):
        tensor.allocation.settle(tensor.offset, tensor.nbytes, True)
