"""A Buffer's copies by byte range.

Small copies of host memory have a fast path. It takes only what it can see to be valid, and leaves
everything else, with every refusal, to the general path below it.
"""

from __future__ import annotations

from typing import Any

from devmem import dtypes, ranges
from devmem._memory.allocation import LARGE_COPY, THREADS_CAN_SHARE_VIEWS
from devmem._memory.ordering import UNFINISHED
from devmem._tensor import arrays, slices
from devmem._tensor.view import TensorHolder, TensorView
from devmem.dtypes import CPU, DataType
from devmem.mr.host import host_bytes

_Quick = tuple[Any, int, int, Any, Any, int]
"""A memoryview, the bytes that can be read and written, ndarray, numpy's dtype and its size."""
_NOT_QUICK: _Quick = None, -1, -1, None, None, 1
_NUMPY_TYPES: dict[DataType, tuple[Any, Any]] = {}


class _FreshViews:
    """Stands in for a memoryview that threads could not share. Each span is checked already."""

    def __init__(self, address: int) -> None:
        self._address = address

    def __getitem__(self, span: slice) -> memoryview:
        return host_bytes(self._address + span.start, span.stop - span.start)

    def __setitem__(self, span: slice, data: bytes) -> None:
        self[span][:] = data


class Copies(TensorHolder):
    """The base of Buffer that has its copying methods.

    `_quick` caches what the fast paths need. It does not keep the block alive, so they take
    `_state` into a local too.
    """

    __slots__ = ("_quick",)

    _quick: _Quick | None

    def copy_from_slice(self, offset: int, source: Any, *, stream: Any = None) -> None:
        """Writes all of `source` into this buffer. Overlap acts like memmove.

        Args:
            offset: Where to start writing, in bytes.
            source: Raw bytes (bytes, bytearray, a byte memoryview) are copied as they are. Typed
                data, such as an array or a Buffer, must have this buffer's dtype, and is copied
                in row-major order whatever its strides. A list or a number is converted.
            stream: The stream to queue a copy to or from a device on.

        Raises:
            RangeError: It does not fit, or `offset` is not a multiple of typed data's item size.
            DataTypeError: The dtypes differ, or converting would drop a fraction or overflow.
            AccessError: This buffer is read-only.
        """
        tensor = self._state
        if tensor and stream is None and type(offset) is int and not UNFINISHED:
            memory, _, writable, ndarray, dtype, itemsize = self._quick or self._prepare(tensor)
            data = source
            if type(source) is ndarray and source.dtype is dtype and not offset % itemsize:
                data = source.tobytes() if source.nbytes < LARGE_COPY else None
            if type(data) is bytes:
                size = len(data)
                if 0 <= offset <= writable - size and size < LARGE_COPY:
                    memory[offset : offset + size] = data
                    return
        tensor = self._use()
        tensor.check_writable()
        part, outside = slices.match(tensor, offset, source, in_place=False)
        part.copy_from(outside, 0, stream)
        self._quick = None  # numpy may have been imported since it was worked out

    def read_into(self, offset: int, target: Any, *, stream: Any = None) -> None:
        """Fills all of `target` from this buffer.

        Args:
            offset: Where to start reading, in bytes.
            target: Raw bytes, such as a bytearray, or an array or Buffer of this buffer's dtype.
            stream: The stream to queue a copy to or from a device on.

        Raises:
            RangeError: Too few bytes follow `offset`, or it is not aligned for a typed target.
            DataTypeError: The dtypes differ.
            AccessError: The target is read-only or not contiguous.
        """
        part, outside = slices.match(self._use(), offset, target, in_place=True)
        outside.check_writable()
        outside.copy_from(part, 0, stream)

    def get_owned_slice(self, start: int = 0, stop: int | None = None) -> bytes:
        """Returns a copy of the bytes from offset `start` up to `stop`, by default the end.

        Raises RangeError unless `0 <= start <= stop <= nbytes`.
        """
        tensor = self._state
        if tensor and type(start) is int and type(stop) is int and not UNFINISHED:
            quick = self._quick or self._prepare(tensor)
            if 0 <= start <= stop <= quick[1]:
                return quick[0][start:stop].tobytes()  # type: ignore[no-any-return]
        tensor = self._use()
        start, stop = ranges.span(start, stop, tensor.nbytes)
        return tensor.allocation.read(tensor.offset + start, tensor.offset + stop)

    def _prepare(self, tensor: TensorView) -> _Quick:
        block, offset, nbytes, _, dtype, readonly = tensor
        quick = _NOT_QUICK
        if block.memory_type is CPU:
            memory: Any = block.host if THREADS_CAN_SHARE_VIEWS else _FreshViews(tensor.address)
            if THREADS_CAN_SHARE_VIEWS and nbytes != block.nbytes:
                memory = memory[offset : offset + nbytes]
            ndarray, element = _NUMPY_TYPES.get(dtype) or _numpy_types(dtype)
            quick = memory, nbytes, -1 if readonly else nbytes, ndarray, element, dtype.itemsize
        self._quick = quick
        return quick


def _numpy_types(dtype: DataType) -> tuple[Any, Any]:
    """The class and dtype of arrays that hold the same bytes, if numpy is imported and has them."""
    ndarray = arrays.array_type()
    if ndarray is None or not dtypes.is_numpys_own(dtype):
        return None, None
    return _NUMPY_TYPES.setdefault(dtype, (ndarray, dtype.numpy_dtype))
