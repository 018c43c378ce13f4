"""The tuned path of `run` for small inputs in shapes that keep coming back.

Most of a small run's time goes into building native values. Here they are built once. Each run
copies its inputs into them and its results out, so no result is ever overwritten.
"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from devmem import arrays
from devmem.buffer import Buffer
from devmem.dtypes import DataType, MemoryType
from devmem.ort.call import Call
from devmem.ort.direct import Reader
from devmem.ort.errors import InvalidShape
from devmem.ort.items import LARGEST_COPY
from devmem.ort.model import Model
from devmem.ort.options import RunOptions
from devmem.ort.signature import Dimension
from devmem.tensor import Tensor

if TYPE_CHECKING:
    from numpy.typing import NDArray

_CPU = MemoryType.CPU
_Layouts = dict[str, tuple[tuple[int, ...], DataType]]


class Recipe(NamedTuple):
    """What one run showed about all runs with the same names, dtypes and shapes."""

    inputs: _Layouts
    buffers: set[str]
    names: list[str]
    known_outputs: _Layouts

    @classmethod
    def of(cls, model: Model, feed: dict[str, Any], results: dict[str, Any]) -> Recipe:
        lengths: dict[Dimension, int] = {}
        for name, value in feed.items():
            lengths.update(zip(model.feedable[name].shape, value.shape))
        lengths.pop(None, None)
        # Only a shape that the model both declares and has been seen to honour is bound.
        known = {
            name: result
            for name, result in results.items()
            if name not in feed
            and list(result.shape)
            == [it if isinstance(it, int) else lengths.get(it) for it in model.outputs[name].shape]
        }
        buffers = {name for name, value in feed.items() if type(value) is Buffer}
        return cls(
            _layouts(feed), buffers, list(results), _layouts(known if is_small(known) else {})
        )


class Replay:
    """A call over memory of its own, for one caller at a time."""

    __slots__ = ("_array_stages", "_buffer_stages", "_call", "_results")

    def __init__(self, model: Model, recipe: Recipe) -> None:
        inputs, bound = _scratch(recipe.inputs), _scratch(recipe.known_outputs)
        self._call = call = Call(model, inputs, recipe.names, bound, repeated=True)
        self._array_stages = [
            (name, arrays.share(it)) for name, it in inputs.items() if name not in recipe.buffers
        ]
        self._buffer_stages = [(name, inputs[name].allocation.host) for name in recipe.buffers]
        self._results: list[Any] = [
            arrays.share(bound[name]).copy
            if name in bound
            else partial(Reader(model, call.slots[name], dtype), [])  # inputs are small
            for name in recipe.names
            if (dtype := model.outputs[name].dtype)
        ]

    def run(self, feed: dict[str, Any], options: RunOptions | None) -> list[NDArray[Any]] | None:
        """The results, or None if this run must take another path."""
        for name, stage in self._array_stages:
            stage[...] = feed[name]
        for name, memory in self._buffer_stages:
            tensor = feed[name]._state
            if tensor is None:
                return None
            block, start, nbytes, _, _, _ = tensor
            if block.memory_type is not _CPU:
                return None
            memory[:] = block.host[start : start + nbytes]
        call = self._call
        status = call.start() if options is None else call.start_with(options)
        if status:  # there are no echoes, as an output that is an input is never bound
            try:
                call.finish(status)
            except InvalidShape:  # the model keeps to its declared shape only for some inputs
                return None
        results = []
        for result in self._results:  # before Python 3.12, a comprehension costs a function call
            results.append(result())
        return results


def is_small(tensors: dict[str, Any]) -> bool:
    return sum(tensor.nbytes for tensor in tensors.values()) <= LARGEST_COPY


def _layouts(tensors: dict[str, Any]) -> _Layouts:
    return {name: (it.shape, DataType.of(it.dtype)) for name, it in tensors.items()}


def _scratch(layouts: _Layouts) -> dict[str, Tensor]:
    return {name: Buffer.alloc(*layout)._use() for name, layout in layouts.items()}
