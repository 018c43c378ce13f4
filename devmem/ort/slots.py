"""The places in a run's arrays of values, as the tuned paths fill and empty them."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from ctypes import POINTER, byref, c_int, c_int64, c_size_t, c_void_p
from functools import partial
from typing import TYPE_CHECKING, Any

from devmem import ranges, views
from devmem.dtypes import DataType
from devmem.handle import Handle
from devmem.mr.host import ANY_LENGTH
from devmem.ort import tensors
from devmem.ort.api import argument
from devmem.ort.items import LARGEST_COPY
from devmem.ort.model import Model
from devmem.ort.signature import ELEMENT_CODES

if TYPE_CHECKING:
    from numpy.typing import NDArray

_RANKS = [(struct.Struct(f"{rank}q").pack, argument(rank)) for rank in range(ranges.MAX_RANK + 1)]
_AS_THE_SHAPE_SAYS = argument(ranges.MAX_BYTES)
_NOWHERE = -1, 0, ()
_anywhere = ANY_LENGTH.from_address


class Window:
    """Keeps a value in `slot` that describes a caller's memory, and owns none of it.

    Between runs it dangles. It is aimed before each, which costs nothing if the allocator has
    handed out the same address again, as it usually does.
    """

    __slots__ = ("_api", "_code", "_create", "_release", "_result", "_slot", "place")

    def __init__(self, model: Model, slot: Handle, dtype: DataType) -> None:
        self._api = api = model.api
        self._slot, self._result, self._code = slot, byref(slot), ELEMENT_CODES[dtype]
        self._release = api.ReleaseValue
        create = api.unchecked("CreateTensorWithDataAsOrtValue")
        self._create = partial(create, argument(api.cpu_memory))
        self.place: tuple[int, int, tuple[int, ...]] = _NOWHERE

    def aim(self, place: tuple[int, int, tuple[int, ...]]) -> None:
        """`place` is the address, the size and the shape of an array or a Buffer."""
        (address, _, shape), slot, self.place = place, self._slot, _NOWHERE
        old, slot.value = slot.value, None
        self._release(old)
        pack, rank = _RANKS[len(shape)]
        status = self._create(
            c_void_p(address), _AS_THE_SHAPE_SAYS, pack(*shape), rank, self._code, self._result
        )
        if status:
            raise self._api.error(status)
        self.place = place


class Reader:
    """Turns the numeric tensor that the library puts in `slot` into an array, and empties it.

    A large result shares the library's memory, unless that is the memory of one of `inputs`.
    """

    def __init__(
        self, model: Model, slot: Handle, dtype: DataType, inputs: Sequence[Window] = ()
    ) -> None:
        import numpy as np

        # A provider's plugin may own the memory, and lives as long as the session.
        api, self._keep = model.api, None if model.cpu_only else model.handle
        self._api, self._slot, self._dtype, self._inputs = api, slot, dtype.numpy_dtype, inputs
        self._ndarray: Any = np.ndarray
        self._release = api.ReleaseValue
        self._lengths, self._rank, self._data = POINTER(c_int64)(), c_size_t(), c_void_p()
        self._get_data = partial(api.unchecked("GetTensorMutableData"), slot, byref(self._data))
        self._get_shape = None
        if api.version >= 24:
            function = api.unchecked("GetTensorElementTypeAndShapeDataReference")
            results = c_int(), self._lengths, self._rank
            self._get_shape = partial(function, slot, *map(byref, results))

    def read(self) -> NDArray[Any]:
        api, slot, get_shape = self._api, self._slot, self._get_shape
        status = self._get_data() or (get_shape and get_shape())
        if status:
            raise api.error(status)
        shape = self._lengths[: self._rank.value] if get_shape else tensors.shape_of(api, slot)
        address = self._data.value or 1
        array: NDArray[Any] = self._ndarray(shape, self._dtype, _anywhere(address))
        if array.nbytes > LARGEST_COPY and not self._is_an_input(address, array.nbytes):
            value = Handle(self._release, self._keep)
            value.value = slot.disown()
            return views.array_at(address, array.shape, self._dtype, value)
        array = array.copy()
        old, slot.value = slot.value, None
        self._release(old)
        return array

    def _is_an_input(self, address: int, nbytes: int) -> bool:
        return any(ranges.overlap(address, nbytes, *it.place[:2]) for it in self._inputs)
