"""The tuned path of `run` for plain arrays and Buffers of any shape and size.

It makes the same native calls as the plain path, with their arguments prepared once for each
set of names, and it leaves the checking of shapes to the library.
"""

from __future__ import annotations

import struct
from ctypes import POINTER, byref, c_int, c_int64, c_size_t, c_void_p
from functools import partial
from typing import TYPE_CHECKING, Any

from devmem import arrays, ranges, views
from devmem.buffer import Buffer
from devmem.dtypes import DataType, MemoryType
from devmem.handle import Handle
from devmem.mr.host import ANY_LENGTH
from devmem.ort import tensors
from devmem.ort.api import argument, c_strings
from devmem.ort.items import LARGEST_COPY
from devmem.ort.model import Model
from devmem.ort.options import RunOptions
from devmem.ort.signature import ELEMENT_CODES

if TYPE_CHECKING:
    from numpy.typing import NDArray

_CPU = MemoryType.CPU
_PACK_SHAPE = [struct.Struct(f"{rank}q").pack for rank in range(ranges.MAX_RANK + 1)]
_RANK = [argument(rank) for rank in range(ranges.MAX_RANK + 1)]


class Reader:
    """Turns the numeric tensor that the library puts in `slot` into an array, and empties it."""

    def __init__(self, model: Model, slot: Handle, dtype: DataType) -> None:
        import numpy as np

        # A provider's plugin may own the memory, and lives as long as the session.
        api, self._keep = model.api, None if model.cpu_only else model.handle
        self._api, self._slot, self._dtype = api, slot, dtype.numpy_dtype
        self._ndarray: Any = np.ndarray
        self._lengths, self._rank, self._data = POINTER(c_int64)(), c_size_t(), c_void_p()
        self._get_data = partial(api.unchecked("GetTensorMutableData"), slot, byref(self._data))
        self._get_shape = None
        if api.version >= 24:
            function = api.unchecked("GetTensorElementTypeAndShapeDataReference")
            results = c_int(), self._lengths, self._rank
            self._get_shape = partial(function, slot, *map(byref, results))

    def __call__(self, inputs: list[tuple[int, int]]) -> NDArray[Any]:
        """`inputs` are the ranges of addresses that the result must not share."""
        api, slot = self._api, self._slot
        status = self._get_data() or (self._get_shape and self._get_shape())
        if status:
            raise api.error(status)
        shape = (
            self._lengths[: self._rank.value] if self._get_shape else tensors.shape_of(api, slot)
        )
        address = self._data.value or 1
        array: NDArray[Any] = self._ndarray(shape, self._dtype, ANY_LENGTH.from_address(address))
        if array.nbytes > LARGEST_COPY and not any(
            ranges.overlap(address, array.nbytes, *it) for it in inputs
        ):
            value = Handle(api.ReleaseValue, self._keep)
            value.value = slot.disown()
            return views.array_at(address, array.shape, self._dtype, value)
        array = array.copy()
        api.ReleaseValue(slot.disown())
        return array


class Direct:
    """For one set of names, all of them numeric tensors, and for one caller at a time."""

    def __init__(self, model: Model, input_names: list[str], output_names: list[str]) -> None:
        import numpy as np

        api, self._ndarray = model.api, np.ndarray
        self._model, self._release = model, api.ReleaseValue
        self._create = partial(
            api.unchecked("CreateTensorWithDataAsOrtValue"), argument(api.cpu_memory)
        )
        inputs = [model.feedable[name] for name in input_names]
        outputs = [model.outputs[name] for name in output_names]
        given, results = (c_void_p * len(inputs))(), (c_void_p * len(outputs))()
        self._slots = [tensors.slot(api, given, index) for index in range(len(inputs))]
        self._inputs = [
            (node.name, dtype, dtype.numpy_dtype, ELEMENT_CODES[dtype], byref(slot))
            for node, slot in zip(inputs, self._slots)
            if (dtype := node.dtype)
        ]
        self._readers = [
            Reader(model, tensors.slot(api, results, index), node.dtype)
            for index, node in enumerate(outputs)
            if node.dtype
        ]
        names_in, names_out = (c_strings(it._c_name for it in nodes) for nodes in (inputs, outputs))
        arguments = names_in, given, len(inputs), names_out, len(outputs), results
        self._arguments = tuple(map(argument, arguments))
        self._start = partial(
            model.native_run,
            argument(model.handle),
            argument(model.default_options),
            *self._arguments,
        )

    def run(self, feed: dict[str, Any], options: RunOptions | None) -> list[Any] | None:
        """The results, or None if an input needs the plain path."""
        keep, extents = [], []
        try:
            for name, dtype, numpy_dtype, code, slot in self._inputs:
                value = feed[name]
                if type(value) is self._ndarray and value.dtype == numpy_dtype:
                    flags = value.flags
                    if not (flags.c_contiguous and flags.aligned):
                        return None
                    address, nbytes, shape = arrays.address_of(value), value.nbytes, value.shape
                elif type(value) is Buffer and (value := value._state) is not None:
                    block, offset, nbytes, shape, given, _ = value
                    if given is not dtype or block.memory_type is not _CPU:
                        return None
                    address = block.address + offset
                else:
                    return None
                keep.append(value)
                extents.append((address, nbytes))
                rank = len(shape)
                layout = _PACK_SHAPE[rank](*shape), _RANK[rank], code
                status = self._create(c_void_p(address), c_size_t(nbytes), *layout, slot)
                if status:
                    raise self._model.api.error(status)

            model = self._model
            if options is None:
                status = self._start()
            else:
                status = model.native_run(
                    model.handle, model.run_options(options), *self._arguments
                )
            if status:
                error = model.api.error(status)
                model.check_inputs(feed)  # which says it better, if an input is at fault
                raise error
            results = []
            for reader in self._readers:
                results.append(reader(extents))
            return results
        finally:
            for handle in self._slots:
                self._release(handle.disown())
