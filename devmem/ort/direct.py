"""The tuned path of `run` for plain arrays and Buffers of any shape and size, with no copy.

It makes the same native call as the plain path, with its arguments prepared once for each set of
names, and it leaves the checking of shapes to the library.
"""

from __future__ import annotations

from collections import deque
from ctypes import addressof, c_char, c_void_p
from functools import partial
from typing import Any

from devmem import arrays, dtypes
from devmem.buffer import Buffer
from devmem.dtypes import MemoryType
from devmem.mr.ordering import UNFINISHED
from devmem.ort import tensors
from devmem.ort.api import argument, c_strings
from devmem.ort.call import is_misfit
from devmem.ort.model import Model
from devmem.ort.options import RunOptions
from devmem.ort.recipe import MAX_IDLE, Recipe
from devmem.ort.slots import Reader, Window

_CPU = MemoryType.CPU
_first_byte: Any = c_char.from_buffer  # which takes only contiguous, writable memory


class Direct:
    """For any number of callers. Each that runs at the same time gets a frame of its own."""

    def __init__(self, model: Model, recipe: Recipe) -> None:
        self.recipe, self._model = recipe, model
        self._idle: deque[_Frame] = deque(maxlen=MAX_IDLE)

    def run(self, output_names: Any, feed: Any, options: RunOptions | None) -> list[Any] | None:
        """The results, or None if this run must take another path."""
        idle = self._idle
        try:
            frame = idle.pop()
        except IndexError:
            frame = _Frame(self._model, self.recipe, type(self) is Steady)
        results = frame.run(feed, options)
        if frame.is_misfit:
            self.recipe = self.recipe._replace(known_outputs={})
            idle.clear()
        else:
            idle.append(frame)
        return results


class Steady(Direct):
    """For one set of shapes too. Like a replay, it checks that a run is one that it can make."""

    def run(self, output_names: Any, feed: Any, options: RunOptions | None) -> list[Any] | None:
        wanted, _, inputs, _, _ = self.recipe
        if UNFINISHED or type(feed) is not dict or len(feed) != len(inputs):
            return None
        if type(output_names) is not type(wanted) or output_names != wanted:
            return None
        return Direct.run(self, output_names, feed, options)


class _Frame:
    def __init__(self, model: Model, recipe: Recipe, is_steady: bool) -> None:
        import numpy as np

        self._shapes = {name: it[0] for name, it in recipe.inputs.items()} if is_steady else None
        api, self._model, self.is_misfit = model.api, model, False
        self._ndarray, self._empty = np.ndarray, np.empty
        inputs = [model.feedable[name] for name in recipe.inputs]
        outputs = [model.outputs[name] for name in recipe.names]
        given, results = (c_void_p * len(inputs))(), (c_void_p * len(outputs))()
        self._inputs = [
            (node.name, dtype, dtype.numpy_dtype, Window(model, tensors.slot(api, given, i), dtype))
            for i, node in enumerate(inputs)
            if (dtype := node.dtype)
        ]
        windows = [it[-1] for it in self._inputs]
        self._known, self._unknown, self._blank = [], [], [None] * len(outputs)
        for i, node in enumerate(outputs):
            assert node.dtype is not None
            place = model, tensors.slot(api, results, i), node.dtype
            if node.name in recipe.known_outputs:
                shape, dtype = recipe.known_outputs[node.name]
                is_plain = all(shape) and dtypes.is_numpys_own(dtype)
                self._known.append((i, shape, dtype.numpy_dtype, is_plain, Window(*place)))
            else:
                self._unknown.append((i, Reader(*place, windows).read))
        names_in, names_out = (c_strings(it._c_name for it in nodes) for nodes in (inputs, outputs))
        arguments = names_in, given, len(inputs), names_out, len(outputs), results
        self._arguments = tuple(map(argument, arguments))
        usual = map(argument, (model.handle, model.default_options))
        self._start = partial(model.native_run, *usual, *self._arguments)

    def run(self, feed: dict[str, Any], options: RunOptions | None) -> list[Any] | None:
        keep = []
        for name, dtype, numpy_dtype, window in self._inputs:
            value = feed.get(name)
            if type(value) is self._ndarray and value.dtype == numpy_dtype:
                try:
                    address = addressof(_first_byte(value))
                except (TypeError, ValueError, BufferError):
                    if not value.flags.c_contiguous:
                        return None
                    address = arrays.address_of(value)
                if address % dtype.alignment:
                    return None
                place = address, value.nbytes, value.shape
            elif type(value) is Buffer and (value := value._state) is not None:
                block, offset, nbytes, shape, given, _ = value
                if given is not dtype or block.memory_type is not _CPU:
                    return None
                place = block.address + offset, nbytes, shape
            else:
                return None
            keep.append(value)
            if place != window.place:
                if self._shapes is not None and place[2] != self._shapes[name]:
                    return None
                window.aim(place)

        results: list[Any] = self._blank[:]
        for index, shape, numpy_dtype, is_plain, window in self._known:
            results[index] = array = self._empty(shape, numpy_dtype)
            address = addressof(_first_byte(array)) if is_plain else arrays.address_of(array)
            if address != window.place[0]:
                window.aim((address, array.nbytes, shape))

        model = self._model
        if options is None:
            status = self._start()
        else:
            status = model.native_run(model.handle, model.run_options(options), *self._arguments)
        if status:
            error = model.api.error(status)
            try:
                if self._known and is_misfit(error):
                    self.is_misfit = True
                    return None
                model.check_inputs(feed)  # which says it better, if an input is at fault
                raise error
            finally:
                del error  # whose traceback leads back to this frame
        for index, read in self._unknown:
            results[index] = read()
        return results
