"""The tuned path of `run` for small tensors in shapes that keep coming back.

Most of a small run's time goes into building native values. Here they are built once. Each run
copies its inputs into them and its results out, so no result is ever overwritten.
"""

from __future__ import annotations

from collections import deque
from typing import Any

from devmem import arrays
from devmem.buffer import Buffer
from devmem.dtypes import MemoryType
from devmem.mr.ordering import UNFINISHED
from devmem.ort.call import Call
from devmem.ort.errors import InvalidShape
from devmem.ort.model import Model
from devmem.ort.options import RunOptions
from devmem.ort.recipe import MAX_IDLE, Layouts, Recipe
from devmem.ort.slots import Reader
from devmem.tensor import Tensor

_CPU = MemoryType.CPU


class Replay:
    """For any number of callers. It checks for itself that a run is one that it can make."""

    def __init__(self, model: Model, recipe: Recipe) -> None:
        import numpy as np

        self._model, self._recipe, self._ndarray = model, recipe, np.ndarray
        self._wanted, self._count = recipe.output_names, len(recipe.inputs)
        self._idle: deque[_Stage] = deque(maxlen=MAX_IDLE)

    def run(self, output_names: Any, feed: Any, options: RunOptions | None) -> list[Any] | None:
        """The results, or None if this run must take another path."""
        wanted, idle = self._wanted, self._idle
        if (
            UNFINISHED
            or type(feed) is not dict
            or len(feed) != self._count
            or (
                output_names is not wanted
                and (type(output_names) is not type(wanted) or output_names != wanted)
            )
        ):
            return None
        try:
            stage = idle.pop()
        except IndexError:  # another thread has it, or an error may have left results in it
            stage = _Stage(self._model, self._recipe)
        for name, dtype, shape, array in stage.arrays:
            value = feed.get(name)
            if type(value) is not self._ndarray or value.shape != shape or value.dtype != dtype:
                idle.append(stage)
                return None
            array[...] = value
        for name, element, shape, memory in stage.buffers:
            value = feed.get(name)
            if type(value) is not Buffer or (tensor := value._state) is None:
                idle.append(stage)
                return None
            block, start, nbytes, given_shape, given, _ = tensor
            if given is not element or given_shape != shape or block.memory_type is not _CPU:
                idle.append(stage)
                return None
            memory[:] = block.host[start : start + nbytes]

        call = stage.call
        status = call.start() if options is None else call.start_with(options)
        if status:  # there are no echoes, as an output that is an input is never bound
            try:
                call.finish(status)
            except InvalidShape:  # the model keeps to its declared shape only for some inputs
                self._recipe = self._recipe._replace(known_outputs={})
                idle.clear()
                return None
        results = []
        for result in stage.results:  # before Python 3.12, a comprehension costs a function call
            results.append(result())
        idle.append(stage)
        return results


class _Stage:
    """A call over memory of its own, for one caller at a time."""

    __slots__ = ("arrays", "buffers", "call", "results")

    def __init__(self, model: Model, recipe: Recipe) -> None:
        inputs, bound = _scratch(recipe.inputs), _scratch(recipe.known_outputs)
        self.call = call = Call(model, inputs, recipe.names, bound, repeated=True)
        self.arrays = [
            (name, it.dtype.numpy_dtype, it.shape, arrays.share(it))
            for name, it in inputs.items()
            if name not in recipe.buffers
        ]
        self.buffers = [
            (name, it.dtype, it.shape, it.allocation.host)
            for name, it in inputs.items()
            if name in recipe.buffers
        ]
        self.results: list[Any] = [
            arrays.share(bound[name]).copy
            if name in bound
            else Reader(model, call.slots[name], dtype).read  # the inputs are too small to share
            for name in recipe.names
            if (dtype := model.outputs[name].dtype)
        ]


def _scratch(layouts: Layouts) -> dict[str, Tensor]:
    return {name: Buffer.alloc(*layout)._use() for name, layout in layouts.items()}
