"""A frame's slots: windows on the caller's memory, and the places where results appear."""

from __future__ import annotations

import math
import struct
from ctypes import POINTER, Array, byref, c_char, c_int, c_int64, c_size_t, c_void_p, cast, sizeof
from functools import partial
from typing import TYPE_CHECKING, Any, Callable

from devmem import ranges
from devmem._core import lazy
from devmem._core.cpython import HAS_PYTHON_API
from devmem._core.handle import Handle, handle_to_bytes
from devmem._core.process import after_fork
from devmem._memory.heap import array_at
from devmem.dtypes import array_dtype, array_type
from devmem.errors import DataTypeError
from devmem.ort._native.api import Api, argument
from devmem.ort._native.types import ELEMENT_CODES, Port, shape_query
from devmem.ort._values.places import Places

if TYPE_CHECKING:
    import numpy as np

    from devmem.ort.memory_info import MemoryInfo
else:
    np = lazy.module("numpy", globals())

LARGEST_COPY = 4 * 1024
"""A result of up to this many bytes is copied, which is quicker than sharing it."""
# In numpy's C ABI, an array's data pointer comes straight after the object header. Reading it
# there, as `ADDRESSES[id(array) >> WORD_SHIFT]`, takes a fifth of the time of any other way.
ADDRESSES: Any = cast(object.__basicsize__, POINTER(c_size_t)) if HAS_PYTHON_API else None
WORD_SHIFT = sizeof(c_size_t).bit_length() - 1
SHAPES = [(struct.Struct(f"{it}q").pack, argument(it)) for it in range(ranges.MAX_RANK + 1)]
"""For each rank, what packs a shape for the library, and that rank as an argument."""
ANY_SIZE = argument(ranges.MAX_BYTES)
"""The size of a window's memory, which the library only compares with that of its shape."""

OWNERS: dict[tuple[Any, ...], Callable[[Any], Any]] = {}
"""For a shape and a dtype, what makes the base of an array that shares such a result.

Given the result's address, it returns an object that has that pair as `result`, and will release
whatever is set as its `value`. Its class is slow to make, so that waits until the pair comes twice.
"""
_MAX_OWNERS = 512
_seen: set[tuple[Any, ...]] = set()


@after_fork
def forget_owners() -> None:
    _seen.clear()
    OWNERS.clear()


def frame_calls(api: Api) -> tuple[Any, ...]:
    """What a frame's loops call, and their arguments that all its slots can share.

    Those are: the functions that create a window, release one, and release a result; the host's
    memory info; an address, as a number and as a pointer to bytes; and a shape and its rank.
    """
    create, data = api.unchecked("CreateTensorWithDataAsOrtValue"), POINTER(c_char)()
    functions = create, api.release_instantly, api.ReleaseValue
    address, host = c_void_p.from_buffer(data), argument(api.cpu_memory)
    return *functions, host, address, data, POINTER(c_int64)(), c_size_t()


def element(pointers: Array[c_void_p], index: int, kind: Any = c_void_p) -> Any:
    """An object of that `kind` whose value is `pointers[index]`."""
    return kind.from_buffer(pointers, index * sizeof(c_void_p))


class Window:
    """Puts in `pointer` a native value that describes memory, and owns none of it.

    Between runs it dangles, so it is pointed at its memory before each, unless that has not moved.

    Attributes:
        place: The address and shape of the host memory that it shows, or None.
        array_type, array_dtype: What an array must have to go in as it is. Both are None until
            there can be such an array.
        waits: Whether filling the slot waits until the run may use the memory.
        writer: For an input of strings, what puts a few of them in the slot.
    """

    def __init__(self, places: Places, port: Port, pointer: c_void_p, waits: bool = True) -> None:
        self.places, self.waits, api = places, waits, places.api
        self.port, self.name, self.pointer = port, port.name, pointer
        self.place: Any = None
        self.writer: Any = None
        self._release = api.release_instantly
        self._create = api.unchecked("CreateTensorWithDataAsOrtValue")
        self.value, self._address = Handle(self._release), c_void_p()
        self.created, self._host = byref(self.value), argument(api.cpu_memory)
        self.code = port.dtype and c_int.from_param(ELEMENT_CODES[port.dtype])
        self.expect_arrays()

    def expect_arrays(self) -> None:
        """Sets `array_type` and `array_dtype`, if numpy or ml_dtypes has been imported by now."""
        self.array_dtype = array_dtype(self.port.dtype) if HAS_PYTHON_API else None
        self.array_type = None if self.array_dtype is None else array_type()

    def point_at(
        self, place: tuple[int, tuple[int, ...]], device: MemoryInfo | None = None
    ) -> None:
        value, address, self.place = self.value, self._address, None
        old, value.value = value.value, None
        self._release(old)
        address.value, shape = place
        pack, rank = SHAPES[len(shape)]
        memory = self._host if device is None else argument(device)
        if status := self._create(
            memory, address, ANY_SIZE, pack(*shape), rank, self.code, self.created
        ):
            raise self.places.api.error(status)
        self.pointer.value, self.place = value.value, place if device is None else None


class Output:
    """Owns `value`, in which the library puts a result.

    The frame reads a result by `as_array` if it can, and otherwise calls `take`. Either way, that
    leaves the slot empty. With no `value`, a Window has the slot, and there is nothing to read.

    Attributes:
        as_array: `ndarray`, the dtype, `value`, and calls that get the result's address and shape.
        is_plain: Whether one of `OWNERS` will do: a result needs no copy, and no `result_owner`.
    """

    def __init__(self, places: Places, port: Port, value: Any) -> None:
        self.places, self.port, self.name, self.value = places, port, port.name, value
        if value is not None:
            value.__init__(places.api.ReleaseValue)
        self.as_array: Any = None
        self.take: Callable[[], Any] | None = None

    def read_arrays(self, calls: tuple[Any, ...], copies: bool) -> bool:
        """Sets `as_array` and returns True, if an array can hold the result as it lies.

        `calls` is from `frame_calls`. With `copies`, no result is shared.
        """
        api, dtype, (*_, data, lengths, rank) = self.places.api, self.port.dtype, calls
        if dtype is None or dtype.bits < 8:
            return False
        try:
            numpy_dtype, self.itemsize = dtype.numpy_dtype, dtype.itemsize
        except DataTypeError:
            return False
        get_data = partial(api.unchecked("GetTensorMutableData"), self.value, byref(data))
        get_shape = shape_query(api, self.value, lengths, rank)
        self.as_array = np.ndarray, numpy_dtype, self.value, get_data, get_shape
        # PyPy's arrays do not hold a base that is a ctypes array.
        self._copies, self.is_plain = (
            copies,
            HAS_PYTHON_API and not (copies or self.places.result_owner),
        )
        return True

    def share(self, address: Any, shape: tuple[int, ...]) -> Any:
        """An array of a large result, for which `OWNERS` has nothing."""
        release, dtype = self.places.api.ReleaseValue, self.as_array[1]
        if len(_seen) >= _MAX_OWNERS:
            forget_owners()
        if self.is_plain and (result := (shape, dtype)) in _seen:
            nbytes = math.prod(shape) * self.itemsize
            OWNERS[result] = handle_to_bytes(nbytes, release, result=result).from_address
        _seen.add((shape, dtype))
        owner = Handle(release, self.places.result_owner)
        owner.value = self.value.disown()
        array = array_at(address, shape, dtype, owner)
        return array.copy() if self._copies else array
