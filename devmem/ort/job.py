"""The plain path of `run`: checks everything now, and computes later on any thread."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from devmem import memory
from devmem.buffer import Buffer
from devmem.dtypes import DataType
from devmem.ort import items
from devmem.ort.call import Call
from devmem.ort.errors import InvalidValue
from devmem.ort.items import Item
from devmem.ort.model import Model
from devmem.ort.options import RunOptions
from devmem.process import PROCESS, delays_exit
from devmem.tensor import Tensor


class Job:
    """Holds the model and the memory, so the session and the Buffers may be closed meanwhile."""

    def __init__(
        self,
        model: Model,
        output_names: Sequence[str] | None,
        feed: Mapping[str, Any],
        out: Mapping[str, Any] | None = None,
        output_memory: Any = None,
    ) -> None:
        self.names = model.check_names(output_names)
        self._model, self._inputs = model, model.check_inputs(feed)
        self._bound = {} if out is None else model.check_outputs(out, self._inputs)
        if not self._bound.keys() <= set(self.names):
            raise InvalidValue(f"out= has {list(self._bound)}, but {self.names} were asked for")
        self._out, self._memory = dict(out or {}), output_memory
        self._resource = None if output_memory is None else memory.resource_for(output_memory)

    def run(self, options: RunOptions | None) -> list[Any]:
        made = self.compute(options)
        results = {name: items.to_python(it, self._present) for name, it in made.items()}
        results.update(self._out)
        return [results[name] for name in self.names]

    @delays_exit
    def compute(self, options: RunOptions | None) -> dict[str, Item]:
        """The outputs that are not in `out`."""
        PROCESS.end_thread_if_exiting()
        model, resource = self._model, self._resource
        fresh = [name for name in dict.fromkeys(self.names) if name not in self._bound]
        device = None if resource is None else model.device_of(resource, resource)
        devices = {
            name: device
            for name in fresh
            if device and model.outputs[name].dtype not in (None, DataType.BYTES)
        }
        call = Call(model, self._inputs, self.names, self._bound, devices)
        call.run(options)
        return {name: call.take(name) for name in fresh}

    def _present(self, tensor: Tensor) -> Any:
        if self._resource is None:
            return items.as_array(tensor)
        is_there = self._memory is tensor.allocation.memory_type and not tensor.readonly
        return Buffer._of(tensor if is_there else tensor.copy_to(self._resource))
