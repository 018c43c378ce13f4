"""`Tensor`: a Buffer with the official package's members."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from devmem import dtypes, ranges
from devmem._core import lazy
from devmem._tensor import slices
from devmem._tensor.view import TensorView
from devmem.buffer import Buffer
from devmem.dtypes import DataType, MemoryType
from devmem.errors import RangeError
from devmem.ranges import ShapeLike
from devmem.triton import memory
from devmem.triton.errors import InvalidType, as_invalid_argument

if TYPE_CHECKING:
    import numpy.typing as npt
else:
    npt = lazy.module("numpy.typing", globals())


class Tensor(Buffer):
    """A `devmem.Buffer` that also has the members of the official package's Tensor.

    Outputs are Tensors. Each keeps its memory alive, even after the server has stopped. To make
    one, use `Tensor.from_array` or another of Buffer's class methods, or else the official
    constructor, `Tensor(data_type, shape, memory_buffer)`, which copies nothing.

    Args:
        data_type: The type of the elements.
        shape: The length of each dimension. For BYTES it counts strings.
        memory_buffer: A `MemoryBuffer`, which the elements must fill exactly. For BYTES that is
            checked when they are read or sent.

    Raises:
        InvalidArgumentError: They do not fill it, or it is unaligned or not within its owner.
    """

    __slots__ = ()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._become(_view_of(*args, **kwargs))

    def _become(self, tensor: TensorView) -> None:
        self._state, self._quick = tensor, None
        block, _, self._nbytes, self._shape, self._dtype, self._readonly = tensor
        self._memory_type, self._device_id = block.memory_type, block.device_id

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each dimension. It can be set to a shape with as many elements."""
        return self._shape

    @shape.setter
    def shape(self, shape: ShapeLike) -> None:
        self._become(slices.view(self._use(), 0, None, shape=shape))

    @property
    def data_type(self) -> DataType:
        """The official name for `dtype`.

        Setting it reinterprets the bytes. The shape becomes flat if it no longer fits them.
        """
        return self.dtype

    @data_type.setter
    def data_type(self, data_type: Any) -> None:
        tensor = self._use()
        try:
            self._become(slices.view(tensor, 0, None, data_type, tensor.shape))
        except RangeError:
            self._become(slices.view(tensor, 0, None, data_type))

    @property
    def memory_buffer(self) -> memory.MemoryBuffer:
        """Describes the bytes, and keeps them alive even if this Tensor is closed.

        Setting it points this Tensor at other memory of the same size.
        """
        owner = Buffer.wrap(self._use())
        return memory.describe(owner, owner)  # needed: it may outlive this Tensor

    @memory_buffer.setter
    def memory_buffer(self, memory_buffer: memory.MemoryBuffer) -> None:
        tensor = self._use()
        self._become(_view_of(tensor.dtype, tensor.shape, memory_buffer))

    @property
    def data_ptr(self) -> int:
        """The official name for `address`: a bare address, which keeps nothing alive."""
        return self.address

    @property
    def memory_type_id(self) -> int:
        """The official name for `device_id`."""
        return self.device_id

    @property
    def size(self) -> int:
        """The official name for `nbytes`: the size in bytes, not in elements."""
        return self.nbytes

    def to_string_array(self) -> npt.NDArray[Any]:
        """A copy as a numpy object array of str, decoded as UTF-8.

        Raises InvalidArgumentError unless the dtype is BYTES.
        """
        return self._objects("utf-8")

    def to_bytes_array(self) -> npt.NDArray[Any]:
        """A copy as a numpy object array of bytes.

        Raises InvalidArgumentError unless the dtype is BYTES.
        """
        return self._objects(None)

    @classmethod
    def from_string_array(cls, string_array: Any) -> Tensor:
        """A BYTES tensor with a copy of `string_array`, an array or list of str, as UTF-8."""
        return cls.from_bytes_array(string_array)

    @classmethod
    def from_bytes_array(cls, bytes_array: Any) -> Tensor:
        """A BYTES tensor with a copy of `bytes_array`, an array or list of bytes."""
        with as_invalid_argument():
            return cls.from_strings(bytes_array)

    @classmethod
    def from_dlpack(cls, obj: Any, *, copy: bool | None = None) -> Tensor:
        """`Buffer.from_dlpack` of `obj` and `copy`, whose errors are InvalidArgumentErrors too."""
        with as_invalid_argument():
            return super().from_dlpack(obj, copy=copy)

    def to_host(self) -> Tensor:
        """A Tensor in CPU memory. It shares this one's bytes if they are there already."""
        return self.to(MemoryType.CPU)

    def to_device(self, device: Any) -> Tensor:
        """A Tensor on `device`. It shares this one's bytes if they are there already.

        `device` is a MemoryType, a MemoryType or DLDeviceType paired with a device's number, or a
        name such as "cpu", "gpu" or "gpu:1". Raises InvalidArgumentError for any other, and
        UnsupportedError for a GPU that CUDA cannot provide.
        """
        with memory.refusing_a_bad_device():
            place, number = memory.parse_device(device)
            return self.to(place, device_id=number)

    def _objects(self, encoding: Any) -> npt.NDArray[Any]:
        import numpy as np

        if self.dtype is not DataType.BYTES:
            raise InvalidType(f"strings need dtype bytes, and this is {self.dtype}")
        array = np.array(self.to_strings(encoding), object)
        return array.reshape(self.shape) if self._use().holds_strings else array


tensor_of = Tensor._of  # noqa: SLF001
"""Wraps a TensorView in a Tensor."""


def _view_of(data_type: Any, shape: ShapeLike, memory_buffer: memory.MemoryBuffer) -> TensorView:
    with as_invalid_argument():
        dtype, lengths = dtypes.stored_as(data_type), ranges.shape_of(shape)
        return slices.view(memory.bytes_of(memory_buffer), 0, None, dtype, lengths)
