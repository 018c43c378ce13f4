"""The pickle of a Buffer. Stored ones name `load_buffer` here: see `_core.moved`."""

from __future__ import annotations

import pickle
import sys
from typing import Any

from devmem._core.cpython import hidden_from_collector
from devmem._tensor import arrays, memory, python, slices
from devmem._tensor.view import TensorView
from devmem.dtypes import ON_HOST, DataType, MemoryType
from devmem.errors import DevmemError

FORMAT = 1


class FormatError(DevmemError, pickle.UnpicklingError):
    """A pickle is in a later format, or from a machine with the other byte order."""


def check_format(version: object, newest: int, what: str) -> None:
    """Raises FormatError unless `version` is from 1 to `newest`."""
    if version not in range(1, newest + 1):
        raise FormatError(f"this {what} was pickled in format {version}: upgrade devmem to open it")


def reduce_buffer(kind: type, tensor: TensorView, protocol: int) -> tuple[Any, ...]:
    """The function and arguments that rebuild a Buffer of class `kind`."""
    memory_type, out_of_band = tensor.allocation.memory_type, protocol >= 5
    raw = arrays.memoryview_of(tensor) if out_of_band and memory_type in ON_HOST else tensor.read()
    data = hidden_from_collector(pickle.PickleBuffer(raw)) if out_of_band else raw
    description = str(tensor.dtype), tensor.shape, memory_type.name, tensor.readonly, sys.byteorder
    return load_buffer, (FORMAT, kind, data, *description)


def load_buffer(version: int, *fields: Any) -> Any:
    """Rebuilds a Buffer. It shares the data if it can, so that out of band nothing is copied."""
    check_format(version, FORMAT, "Buffer")
    kind, data, dtype_name, shape, place, readonly, byteorder = fields
    dtype, resource = DataType.of(dtype_name), memory.resource_for(_available(MemoryType[place]))
    if byteorder != sys.byteorder and dtype.itemsize > 1:
        raise FormatError(f"this Buffer was pickled on a {byteorder}-endian machine")
    tensor = python.from_memoryview(pickle.PickleBuffer(data).raw())
    if (
        resource.memory_type is not MemoryType.CPU
        or tensor.address % dtype.alignment
        or (tensor.readonly and not readonly)
    ):
        tensor = tensor.copy_to(resource)
    return kind.wrap(slices.view(tensor, 0, None, dtype, shape)._replace(readonly=bool(readonly)))


def _available(memory_type: MemoryType) -> MemoryType:
    """The memory to load into. A pickle must open anywhere, so with no GPU that is the CPU."""
    if memory_type in (MemoryType.CPU, MemoryType.OPAQUE):
        return MemoryType.CPU
    from devmem import cuda

    return memory_type if cuda.is_available() else MemoryType.CPU
