"""What one run shows about all runs with the same names, or with the same shapes too."""

from __future__ import annotations

from typing import Any, NamedTuple

from devmem.buffer import Buffer
from devmem.dtypes import DataType
from devmem.ort.model import Model
from devmem.ort.signature import Dimension

Layouts = dict[str, tuple[tuple[int, ...], DataType]]

MAX_IDLE = 16
"""Each caller that follows a recipe at the same time needs native objects of its own."""
LARGEST_BOUND = 2**22
"""A larger result is better off in the library's arena, whose pages are mapped already."""


class Recipe(NamedTuple):
    output_names: Any
    """As the caller gave them."""
    names: list[str]
    inputs: Layouts
    buffers: set[str]
    known_outputs: Layouts

    @classmethod
    def of(cls, output_names: Any, names: list[str], feed: dict[str, Any]) -> Recipe:
        buffers = {name for name, value in feed.items() if type(value) is Buffer}
        wanted = None if output_names is None else output_names[:]
        return cls(wanted, names, _layouts(feed), buffers, {})

    def steady(self, model: Model, feed: dict[str, Any], results: list[Any]) -> Recipe:
        """For the shapes in `feed`, which gave `results`."""
        lengths: dict[Dimension, int] = {}
        for name, value in feed.items():
            lengths.update(zip(model.feedable[name].shape, value.shape))
        lengths.pop(None, None)
        # Only a shape that the model both declares and has been seen to honour is bound.
        known = {
            name: result
            for name, result in zip(self.names, results)
            if name not in feed
            and result.nbytes <= LARGEST_BOUND
            and list(result.shape)
            == [it if isinstance(it, int) else lengths.get(it) for it in model.outputs[name].shape]
        }
        return self.of(self.output_names, self.names, feed)._replace(known_outputs=_layouts(known))


def _layouts(tensors: dict[str, Any]) -> Layouts:
    return {name: (it.shape, DataType.of(it.dtype)) for name, it in tensors.items()}
