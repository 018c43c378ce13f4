"""A Buffer's copies by byte range, each with a tuned path for small ranges of host memory.

A tuned path takes only what it can see to be right, and leaves every refusal to the plain one.
"""

from __future__ import annotations

from typing import Any

from devmem import arrays, dtypes, ranges, slices
from devmem.dtypes import MemoryType
from devmem.mr.allocation import LARGE_COPY
from devmem.mr.ordering import UNFINISHED
from devmem.tensor import Tensor, TensorHolder


class Copies(TensorHolder):
    """`_quick` has what the tuned paths need, once a plain copy has worked it out.

    It keeps nothing alive, so they take `_state` into a local too.
    """

    __slots__ = ("_quick",)

    _quick: tuple[memoryview, int, int, Any, Any, int] | None
    """The bytes, how many can be read and written, ndarray, numpy's dtype and its size."""

    def copy_from_slice(self, offset: int, source: Any, *, stream: Any = None) -> None:
        """Writes all of `source`, starting `offset` bytes in. Overlap acts like memmove.

        Raw bytes (bytes, bytearray, a byte memoryview) are copied as they are. Typed data must
        have this buffer's dtype and an offset aligned to it, and is copied in logical order. A
        list converts, unless that would drop a fraction or overflow an integer.
        """
        tensor, quick = self._state, self._quick
        if tensor and quick and stream is None and type(offset) is int and not UNFINISHED:
            memory, _, writable, ndarray, dtype, itemsize = quick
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
        self._tune(tensor)

    def read_into(self, offset: int, target: Any, *, stream: Any = None) -> None:
        """Fills all of `target` from `offset` bytes in, by the rules of `copy_from_slice`.

        The target must be writable and contiguous.
        """
        part, outside = slices.match(self._use(), offset, target, in_place=True)
        outside.check_writable()
        outside.copy_from(part, 0, stream)

    def get_owned_slice(self, start: int = 0, stop: int | None = None) -> bytes:
        """A copy of the bytes from `start` up to `stop`, which by default is the end."""
        tensor, quick = self._state, self._quick
        if (
            tensor
            and quick
            and type(start) is int
            and type(stop) is int
            and 0 <= start <= stop <= quick[1]
            and not UNFINISHED
        ):
            return quick[0][start:stop].tobytes()
        tensor = self._use()
        start, stop = ranges.span(start, stop, tensor.nbytes)
        self._tune(tensor)
        return tensor.allocation.read(tensor.offset + start, tensor.offset + stop)

    def _tune(self, tensor: Tensor) -> None:
        block, offset, nbytes, _, dtype, readonly = tensor
        if block.memory_type is MemoryType.CPU and not (self._quick and self._quick[3]):
            ndarray = arrays.array_type() if dtypes.is_numpys_own(dtype) else None
            typed = dtype.numpy_dtype if ndarray else None
            memory, writable = block.host[offset : offset + nbytes], -1 if readonly else nbytes
            self._quick = memory, nbytes, writable, ndarray, typed, dtype.itemsize
