"""`Tensor`: a Buffer with the official package's members."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from devmem import ranges
from devmem.buffer import Buffer
from devmem.dtypes import DataType, MemoryType
from devmem.errors import RangeError

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Tensor(Buffer):
    __slots__ = ()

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
        return self._objects(self.to_strings())

    def to_bytes_array(self) -> NDArray[Any]:
        """An object array of bytes."""
        return self._objects(self.to_strings(None))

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
        if isinstance(device, str):
            name, _, number = device.upper().partition(":")
            if name not in MemoryType.__members__ or not (number or "0").isdigit():
                raise RangeError(f'a device is "cpu", "gpu" or "gpu:N", and not {device!r}')
            device = MemoryType[name], int(number or 0)
        memory, number = device if isinstance(device, tuple) else (device, 0)
        return self.to(memory, device_id=ranges.integer(number, "the device's number"))

    def _objects(self, items: list[Any]) -> NDArray[Any]:
        import numpy as np

        array = np.array(items, object)
        return array.reshape(self.shape) if self._use().holds_strings else array
