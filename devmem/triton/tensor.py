"""`Tensor`: a Buffer with the official package's members."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from devmem import slices
from devmem.buffer import Buffer
from devmem.dtypes import DataType, MemoryType
from devmem.ranges import ShapeLike
from devmem.triton.errors import InvalidDevice, InvalidType

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Tensor(Buffer):
    __slots__ = ()

    @property
    def shape(self) -> tuple[int, ...]:
        """It can be set to another with as many elements."""
        return self._shape

    @shape.setter
    def shape(self, shape: ShapeLike) -> None:
        self._state = reshaped = slices.view(self._use(), 0, None, shape=shape)
        self._shape = reshaped.shape

    @property
    def data_type(self) -> DataType:
        return self.dtype

    @property
    def data_ptr(self) -> int:
        """A bare address, which keeps nothing alive."""
        return self.address

    @property
    def memory_type_id(self) -> int:
        return self.device_id

    @property
    def size(self) -> int:
        """In bytes."""
        return self.nbytes

    def to_string_array(self) -> NDArray[Any]:
        """An object array of str."""
        return self._objects("utf-8")

    def to_bytes_array(self) -> NDArray[Any]:
        """An object array of bytes."""
        return self._objects(None)

    @classmethod
    def from_string_array(cls, string_array: Any) -> Tensor:
        return cls.from_strings(string_array)

    @classmethod
    def from_bytes_array(cls, bytes_array: Any) -> Tensor:
        return cls.from_strings(bytes_array)

    def to_host(self) -> Tensor:
        return self.to(MemoryType.CPU)

    def to_device(self, device: Any) -> Tensor:
        """`device` is a MemoryType, one with a number in a tuple, "cpu", "gpu" or "gpu:1"."""
        memory, number = parse_device(device)
        return self.to(memory, device_id=number)

    def _objects(self, encoding: Any) -> NDArray[Any]:
        import numpy as np

        if self.dtype is not DataType.BYTES:
            raise InvalidType(f"strings need dtype bytes, and this is {self.dtype}")
        array = np.array(self.to_strings(encoding), object)
        return array.reshape(self.shape) if self._use().holds_strings else array


def parse_device(device: Any) -> tuple[Any, int | None]:
    """A MemoryType or a resource, and the device's number if that was given."""
    if isinstance(device, str):
        name, _, number = device.upper().partition(":")
        if name not in MemoryType.__members__ or not (number or "0").isdecimal():
            raise InvalidDevice(f'a device is "cpu", "gpu" or "gpu:N", and not {device!r}')
        return MemoryType[name], int(number or 0)
    return (device[0], device[1]) if type(device) is tuple and len(device) == 2 else (device, None)
