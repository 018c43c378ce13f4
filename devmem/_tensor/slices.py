"""The rules for taking part of a tensor: as a view, or as one end of a copy."""

from __future__ import annotations

import math
from typing import Any

from devmem import dtypes, ranges
from devmem._memory.allocation import THREADS_CAN_SHARE_VIEWS
from devmem._memory.heap import host_bytes
from devmem._tensor import python
from devmem._tensor.convert import as_tensor
from devmem._tensor.view import TensorView
from devmem.dtypes import CPU, DataType, MemoryType, array_type
from devmem.errors import AccessError, DataTypeError, RangeError

Shortcut = tuple[Any, int, int, Any, Any, int]
"""What a Buffer's small copies need: a memoryview of its bytes, how many may be read and how many
written (-1 for none), the class `ndarray`, numpy's dtype, and the size of an element."""

_NUMPY_TYPES: dict[DataType, tuple[Any, Any]] = {}


def view(
    tensor: TensorView, start: Any, stop: Any, dtype: Any = None, shape: Any = None
) -> TensorView:
    """What `Buffer.view` does, with its arguments."""
    start, stop = ranges.span(start, stop, tensor.nbytes)
    nbytes = stop - start
    dtype = tensor.dtype if dtype is None else dtypes.stored_as(dtype)
    if tensor.allocation.memory_type is MemoryType.OPAQUE:
        if nbytes != tensor.nbytes:
            raise AccessError("a view of OPAQUE memory must cover all of it; copies take offsets")
    elif dtype is tensor.dtype:
        ranges.check_aligned(start, dtype.itemsize, f"the start of a {dtype} view")
    else:
        ranges.check_aligned(tensor.address + start, dtype.alignment, f"a {dtype} view's address")

    if shape is not None:
        shape = ranges.shape_of(shape)
        _check_fills(shape, dtype, nbytes)
    elif dtype is tensor.dtype and nbytes == tensor.nbytes:
        shape = tensor.shape
    elif dtype is tensor.dtype and dtype.bits < 8:
        shape = (_packed_count(tensor, start, stop),)
    else:
        shape = (ranges.element_count(nbytes, dtype.bits),)
    offset = tensor.offset + start
    return TensorView(tensor.allocation, offset, nbytes, shape, dtype, tensor.readonly)


def match(
    tensor: TensorView, offset: Any, other: Any, *, in_place: bool
) -> tuple[TensorView, TensorView]:
    """The part of `tensor` at `offset` that is as long as `other`, and `other` as a tensor."""
    if isinstance(other, bytes):  # `as_tensor` takes a numpy.bytes_ for a string
        other = memoryview(other)
    outside = as_tensor(other, tensor.dtype, in_place=in_place)
    dtype, is_typed = tensor.dtype, not python.is_raw(other)
    if is_typed and outside.dtype is not dtype:
        raise DataTypeError(
            f"this buffer holds {dtype}, and the other side holds {outside.dtype}: "
            "convert the values, or use raw bytes to copy without regard to type"
        )
    start, stop = ranges.extent(offset, outside.nbytes, tensor.nbytes)
    if is_typed:
        ranges.check_aligned(start, dtype.itemsize, f"the byte offset of {dtype} data")
        count = math.prod(outside.shape)
        if dtype.bits < 8 and count != _packed_count(tensor, start, stop):
            raise RangeError(
                f"{count} {dtype} elements at offset {start} must end on a whole byte, "
                "or at the buffer's last element"
            )
    return tensor._replace(offset=tensor.offset + start, nbytes=outside.nbytes), outside


def shortcut_to(tensor: TensorView) -> Shortcut:
    """The Shortcut for `tensor`, which does not keep it alive. Only CPU memory has a usable one."""
    block, offset, nbytes, _, dtype, readonly = tensor
    if block.memory_type is not CPU:
        return None, -1, -1, None, None, 1
    memory: Any = block.host if THREADS_CAN_SHARE_VIEWS else _FreshViews(tensor.address)
    if THREADS_CAN_SHARE_VIEWS and nbytes != block.nbytes:
        memory = memory[offset : offset + nbytes]
    ndarray, element = _NUMPY_TYPES.get(dtype) or _numpy_types(dtype)
    return memory, nbytes, -1 if readonly else nbytes, ndarray, element, dtype.itemsize


class _FreshViews:
    """Stands in for a memoryview that threads could not share. Each span is checked already."""

    def __init__(self, address: int) -> None:
        self._address = address

    def __getitem__(self, span: slice) -> memoryview:
        return host_bytes(self._address + span.start, span.stop - span.start)

    def __setitem__(self, span: slice, data: bytes) -> None:
        self[span][:] = data


def _numpy_types(dtype: DataType) -> tuple[Any, Any]:
    """The class and dtype of arrays that hold the same bytes, if numpy is imported and has them."""
    ndarray = array_type()
    if ndarray is None or not dtypes.is_numpys_own(dtype):
        return None, None
    return _NUMPY_TYPES.setdefault(dtype, (ndarray, dtype.numpy_dtype))


def _packed_count(tensor: TensorView, start: int, stop: int) -> int:
    """The elements in a range of a packed tensor, whose last byte may be partly padding."""
    total = math.prod(tensor.shape)
    first, last = (min(ranges.element_count(it, tensor.dtype.bits), total) for it in (start, stop))
    return last - first


def _check_fills(shape: tuple[int, ...], dtype: DataType, nbytes: int) -> None:
    needed = ranges.bytes_for(shape, dtype.bits)
    # For BYTES, a shape counts either raw bytes or strings, which take four bytes or more.
    if needed != nbytes and not (dtype is DataType.BYTES and 0 < 4 * needed <= nbytes):
        raise RangeError(f"{dtype} of shape {shape} does not fill exactly {nbytes} bytes")
