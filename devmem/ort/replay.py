"""The tuned path of `run`, for small inputs in shapes that have been seen before.

Most of a small run's time goes into checking the inputs and building native values for them.
Here that is done once for each combination of names, dtypes and shapes. Later runs copy their
inputs into those values and their results out, so no result is ever overwritten.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from devmem import arrays
from devmem.buffer import Buffer
from devmem.dtypes import DataType, MemoryType
from devmem.ort.call import Call
from devmem.ort.errors import InvalidShape
from devmem.ort.model import Model
from devmem.ort.options import RunOptions
from devmem.ort.signature import Dimension
from devmem.tensor import Tensor

if TYPE_CHECKING:
    from numpy.typing import NDArray

MAX_BYTES = 64 * 1024
"""For the inputs of a run together, and for its outputs. Above this, copying stops paying."""
MAX_RECIPES = 64
MAX_FRAMES = 16
"""For one recipe. Each caller that runs at the same time needs its own."""

_CPU = MemoryType.CPU
_Layout = tuple[tuple[int, ...], DataType]


class _Recipe(NamedTuple):
    """What a checked run showed about all runs with the same key."""

    inputs: dict[str, _Layout]
    buffers: set[str]
    names: list[str]
    known_outputs: dict[str, _Layout]
    frames: list[_Frame]


class _Frame:
    """A call over memory of its own, for one caller at a time."""

    __slots__ = ("array_stages", "buffer_stages", "call", "results")

    def __init__(self, model: Model, recipe: _Recipe) -> None:
        inputs, bound = _scratch(recipe.inputs), _scratch(recipe.known_outputs)
        self.call = Call(model, inputs, recipe.names, bound, repeated=True)
        self.array_stages = [
            (name, arrays.share(tensor))
            for name, tensor in inputs.items()
            if name not in recipe.buffers
        ]
        self.buffer_stages = [(name, inputs[name].allocation.host) for name in recipe.buffers]
        self.results = [
            arrays.share(bound[name]).copy if name in bound else _taker(self.call, name)
            for name in recipe.names
        ]


class Replayer:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._recipes: dict[tuple[Any, ...], _Recipe] = {}

    def run(
        self, output_names: Any, feed: Any, options: RunOptions | None
    ) -> list[NDArray[Any]] | None:
        """The results, or None if this run must take the plain path."""
        try:
            recipe = self._recipes.get(_key(output_names, feed))
        except (AttributeError, TypeError):
            return None
        if recipe is None:
            return None
        frames = recipe.frames
        try:
            frame = frames.pop()
        except IndexError:
            frame = _Frame(self._model, recipe)

        for name, stage in frame.array_stages:
            stage[...] = feed[name]
        for name, memory in frame.buffer_stages:
            tensor = feed[name]._state
            if (
                tensor is None
                or tensor.allocation.memory_type is not _CPU
                or tensor.allocation.pending
            ):
                return None
            block, start, nbytes, _, _, _ = tensor
            memory[:] = block.host[start : start + nbytes]
        try:
            call = frame.call
            status = call.start() if options is None else call.start_with(options)
            if status:  # there are no echoes, as an output that is an input is never bound
                call.finish(status)
        except InvalidShape:
            # A model may declare an output shape, honour it for some inputs and not for others.
            # Memory of that shape is then refused, and the library must allocate after all.
            return None
        results = []
        for result in frame.results:  # before Python 3.12, a comprehension costs a function call
            results.append(result())
        if len(frames) < MAX_FRAMES:
            frames.append(frame)
        return results

    def learn(
        self, output_names: Any, feed: Any, inputs: dict[str, Tensor], outputs: dict[str, Tensor]
    ) -> None:
        """Takes note of a plain run that succeeded."""
        ndarray = sys.modules["numpy"].ndarray
        if not (
            type(feed) is dict
            and (output_names is None or type(output_names) in (list, tuple))
            and len(output_names or self._model.output_list) == len(outputs)
            and all(type(value) in (ndarray, Buffer) for value in feed.values())
            and _can_stage(list(inputs.values()))
        ):
            return
        key = _key(output_names, feed)
        known = {
            name: tensor
            for name, tensor in outputs.items()
            if name not in inputs and self._declared_shape(name, inputs) == tensor.shape
        }
        if not _can_stage(list(known.values())):
            known = {}
        earlier = self._recipes.get(key)
        if earlier is not None:
            known = {name: known[name] for name in known if name in earlier.known_outputs}
        if len(self._recipes) >= MAX_RECIPES:
            self._recipes = dict(list(self._recipes.copy().items())[MAX_RECIPES // 4 :])
        buffers = {name for name, value in feed.items() if type(value) is Buffer}
        self._recipes[key] = _Recipe(_layouts(inputs), buffers, list(outputs), _layouts(known), [])

    def _declared_shape(self, output: str, inputs: dict[str, Tensor]) -> tuple[int | None, ...]:
        lengths: dict[Dimension, int] = {}
        for name, node in self._model.inputs.items():
            if name in inputs:
                lengths.update(zip(node.shape, inputs[name].shape))
        lengths.pop(None, None)
        shape = self._model.outputs[output].shape
        return tuple(it if isinstance(it, int) else lengths.get(it) for it in shape)


def _key(output_names: Any, feed: Any) -> tuple[Any, ...]:
    key: tuple[Any, ...] = () if output_names is None else (type(output_names), *output_names[:])
    for name, value in feed.items():
        key += (name, type(value), value.dtype, value.shape)
    return key


def _can_stage(tensors: Sequence[Tensor]) -> bool:
    return sum(tensor.nbytes for tensor in tensors) <= MAX_BYTES and all(
        tensor.dtype is not DataType.BYTES and tensor.dtype.bits >= 8 for tensor in tensors
    )


def _layouts(tensors: dict[str, Tensor]) -> dict[str, _Layout]:
    return {name: (tensor.shape, tensor.dtype) for name, tensor in tensors.items()}


def _scratch(layouts: dict[str, _Layout]) -> dict[str, Tensor]:
    return {name: Buffer.alloc(*layout)._use() for name, layout in layouts.items()}


def _taker(call: Call, name: str) -> Any:
    return lambda: as_array(call.take(name))


def as_array(tensor: Tensor) -> NDArray[Any]:
    """A result as an array. A small one is copied, so as not to pin the session's arena."""
    if tensor.nbytes > MAX_BYTES and arrays.can_share(tensor):
        return arrays.share(tensor)
    return arrays.copy_out(tensor)
