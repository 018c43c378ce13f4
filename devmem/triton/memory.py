"""Where a tensor's bytes are, as the official package describes that."""

from __future__ import annotations

import contextlib
import enum
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NoReturn

from devmem import ranges
from devmem._core.blocks import contextmanager
from devmem._core.handle import state_of
from devmem._tensor import slices
from devmem._tensor.convert import as_tensor
from devmem._tensor.view import TensorView
from devmem.buffer import Buffer
from devmem.dtypes import DataType, MemoryType
from devmem.errors import AccessError, CudaError, DataTypeError, LibraryError, RangeError
from devmem.triton.errors import InvalidDevice, NoCuda, NoGpu, as_invalid_argument


class DLDeviceType(enum.IntEnum):
    """DLPack's kinds of device. With a number, one of the host's or CUDA's names a device."""

    kDLCPU = 1
    kDLCUDA = 2
    kDLCUDAHost = 3
    kDLOpenCL = 4
    kDLVulkan = 7
    kDLMetal = 8
    kDLVPI = 9
    kDLROCM = 10
    kDLROCMHost = 11
    kDLExtDev = 12
    kDLCUDAManaged = 13
    kDLOneAPI = 14
    kDLWebGPU = 15
    kDLHexagon = 16


@dataclass
class MemoryBuffer:
    """A range of memory, for the `Tensor` constructor. Get one from `from_dlpack` or a Tensor.

    If `owner` is a Buffer or a contiguous DLPack producer, the constructor checks that the range
    lies within it. With any other, `data_ptr` is a bare address, and unchecked.

    Args:
        data_ptr: The address of the first byte.
        memory_type: The kind of memory that is there.
        memory_type_id: The number of the device that it is on.
        size: Its length in bytes.
        owner: What keeps the memory valid. A Tensor over the range keeps that alive.
    """

    data_ptr: int
    memory_type: MemoryType
    memory_type_id: int
    size: int
    owner: Any

    @staticmethod
    def from_dlpack(owner: Any) -> MemoryBuffer:
        """Describes all the memory of `owner`, a DLPack producer, without a copy.

        Raises InvalidArgumentError if it is not one, or is not contiguous.
        """
        with as_invalid_argument():
            if not hasattr(owner, "__dlpack__"):
                raise DataTypeError(f"{type(owner).__name__} has no __dlpack__")
            shared = Buffer.wrap(owner)
        return describe(shared, owner)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a MemoryBuffer is an address, and cannot be pickled: pickle its Tensor")


def describe(buffer: Buffer, owner: Any) -> MemoryBuffer:
    """The range that `buffer` covers, which `owner` keeps valid."""
    return MemoryBuffer(buffer.address, buffer.memory_type, buffer.device_id, buffer.nbytes, owner)


def bytes_of(memory: MemoryBuffer) -> TensorView:
    """The range as a flat tensor of bytes, checked against its owner if that can be done."""
    if not isinstance(memory, MemoryBuffer):
        raise DataTypeError(f"memory_buffer must be a MemoryBuffer, not {type(memory).__name__}")
    address, kind, device = memory.data_ptr, memory.memory_type, memory.memory_type_id
    size = ranges.bounded(memory.size, 0, ranges.MAX_BYTES, "size")
    whole = _memory_of(memory.owner)
    if whole is None:
        owner = memory.owner  # needed: nothing else keeps the bytes
        buffer = Buffer.from_address(address, size, "uint8", kind, device_id=device, owner=owner)
        return state_of(buffer)
    start = ranges.integer(address, "data_ptr") - whole.address if size else 0
    if not 0 <= start <= whole.nbytes - size:
        raise RangeError(
            f"{size} bytes at {address:#x} are not within their owner, "
            f"which has {whole.nbytes} at {whole.address:#x}"
        )
    flat = slices.view(whole, 0, None, DataType.UINT8)
    return slices.view(flat, start, start + size)


def _memory_of(owner: Any) -> TensorView | None:
    if hasattr(owner, "__dlpack__"):
        with contextlib.suppress(AccessError, DataTypeError):
            return as_tensor(owner, in_place=True)
    return None


def parse_device(device: Any) -> tuple[Any, int | None]:
    """A MemoryType or a resource, and the device's number if that was given."""
    if isinstance(device, str):
        name, _, number = device.upper().partition(":")
        if name not in MemoryType.__members__ or not (number or "0").isdecimal():
            raise InvalidDevice(f'a device is "cpu", "gpu" or "gpu:N", and not {device!r}')
        return MemoryType[name], int(number or 0)
    if type(device) is not tuple or len(device) != 2:
        return device, None
    kind, number = device
    if isinstance(kind, int):
        kind = next((it for it in MemoryType if it.dlpack_code == kind), None)
        if kind is None:
            raise InvalidDevice(f"Triton has no memory of the DLPack device {device[0]!r}")
    return kind, number


@contextmanager
def refusing_a_bad_device() -> Iterator[None]:
    """Makes the errors of choosing a device the classes that the official package raises too."""
    try:
        with as_invalid_argument():
            yield
    except LibraryError as error:
        raise NoCuda(str(error)) from None
    except CudaError as error:
        raise NoGpu(str(error), error.code) from None
