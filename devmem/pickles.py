"""The pickle of a Buffer.

Stored ones name `load_buffer`, this module, and the class by its module, so none may move.
"""

from __future__ import annotations

import pickle
import sys
from typing import Any

from devmem import memory, pybuffer, slices, views
from devmem.dtypes import DataType, MemoryType
from devmem.errors import DevmemError
from devmem.tensor import Tensor

FORMAT = 1


class FormatError(DevmemError, pickle.UnpicklingError):
    pass


def check_format(version: object, newest: int, what: str) -> None:
    if version not in range(1, newest + 1):
        raise FormatError(f"this {what} was pickled in format {version}: upgrade devmem to open it")


def reduce_buffer(kind: type, tensor: Tensor, protocol: int) -> tuple[Any, ...]:
    memory_type = tensor.allocation.memory_type
    data: object
    if protocol >= 5 and memory_type in (MemoryType.CPU, MemoryType.PINNED):
        data = pickle.PickleBuffer(views.memoryview_of(tensor))
    else:
        data = pickle.PickleBuffer(tensor.read()) if protocol >= 5 else tensor.read()
    description = str(tensor.dtype), tensor.shape, memory_type.name, tensor.readonly, sys.byteorder
    return load_buffer, (FORMAT, kind, data, *description)


def load_buffer(version: int, *fields: Any) -> Any:
    """It shares the data that it is given if it can, so that out of band nothing is copied."""
    check_format(version, FORMAT, "Buffer")
    kind, data, dtype_name, shape, place, readonly, byteorder = fields
    dtype, resource = DataType.of(dtype_name), memory.resource_for(_available(MemoryType[place]))
    if byteorder != sys.byteorder and dtype.itemsize > 1:
        raise FormatError(f"this Buffer was pickled on a {byteorder}-endian machine")
    tensor = pybuffer.from_memoryview(pickle.PickleBuffer(data).raw())
    if (
        resource.memory_type is not MemoryType.CPU
        or tensor.address % dtype.alignment
        or (tensor.readonly and not readonly)
    ):
        tensor = tensor.copy_to(resource)
    return kind._of(slices.view(tensor, 0, None, dtype, shape)._replace(readonly=bool(readonly)))


def _available(memory_type: MemoryType) -> MemoryType:
    """A pickle must open anywhere, so the host stands in for a device that is not here."""
    if memory_type in (MemoryType.CPU, MemoryType.OPAQUE):
        return MemoryType.CPU
    from devmem import cuda

    return memory_type if cuda.is_available() else MemoryType.CPU
