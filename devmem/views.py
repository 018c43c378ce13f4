"""Host views that users hold. Each hangs on an anchor that keeps the allocation alive."""

from __future__ import annotations

import ctypes
import functools
import weakref
from typing import TYPE_CHECKING, Any

from devmem.dtypes import DataType
from devmem.handle import HAS_PYTHON_API
from devmem.mr.allocation import Allocation
from devmem.tensor import Tensor

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

PINNED_IN_PLACE: list[weakref.ref[Allocation]] = []


class _Anchor:
    """The `base` of an array. It has no buffer protocol, so numpy cannot make it writable."""

    __slots__ = ("__array_interface__", "_devmem_keep")

    def __init__(self, interface: dict[str, Any], keep: object) -> None:
        self.__array_interface__ = interface
        self._devmem_keep = keep


@functools.lru_cache(maxsize=256)
def _bytes_type(nbytes: int) -> Any:
    """ctypes would forget it, and takes long to make one."""
    return ctypes.c_ubyte * nbytes


def small_array(tensor: Tensor, dtype: np.dtype[Any]) -> NDArray[Any]:
    """A quicker `array_at`, for a writable tensor of a size that is likely to come again."""
    import numpy as np

    block, offset, nbytes, shape, _, _ = tensor
    anchor = _bytes_type(nbytes).from_address(block.address + offset)
    anchor._devmem_keep = block
    return np.ndarray(shape, dtype, anchor)


def array_at(
    address: int,
    shape: tuple[int, ...],
    dtype: np.dtype[Any],
    keep: object,
    readonly: bool = False,
    strides: tuple[int, ...] | None = None,
) -> NDArray[Any]:
    """An array over a bare address, which holds `keep`."""
    import numpy as np

    if not all(shape):  # the address may be null, which numpy refuses
        empty = np.empty(shape, dtype)
        empty.flags.writeable = not readonly
        return empty
    builtin = dtype.isbuiltin == 1  # the interface cannot name ml_dtypes' types
    interface = {
        "version": 3,
        "data": (address, readonly),
        "shape": shape,
        "strides": strides,
        "typestr": dtype.str if builtin else f"V{dtype.itemsize}",
    }
    array = np.asarray(_Anchor(interface, keep))
    return array if builtin else array.view(dtype)


def memoryview_of(tensor: Tensor) -> memoryview:
    tensor.touch(writes=not tensor.readonly)
    if HAS_PYTHON_API:
        anchor = _bytes_type(tensor.nbytes).from_address(tensor.address or 1)
        anchor._devmem_keep = tensor.allocation
    else:  # PyPy's memoryview does not hold a ctypes array, but does hold its own cffi's buffer
        ffi = __import__("cffi").FFI()
        pointer = ffi.gc(ffi.cast("void *", tensor.address or 1), lambda _: tensor)
        anchor = ffi.buffer(pointer, tensor.nbytes)
    view = memoryview(anchor).cast("B") if tensor.nbytes else memoryview(bytearray())
    return view.toreadonly() if tensor.readonly else view


def owner_of(view: Any) -> Allocation | None:
    """The allocation behind an array or memoryview that came from a Buffer."""
    while view is not None:
        keep = getattr(view, "_devmem_keep", None)
        if keep is not None:
            return keep if isinstance(keep, Allocation) else None
        view = view.obj if isinstance(view, memoryview) else getattr(view, "base", None)
    return None


def pinned_block_at(address: int, nbytes: int) -> Allocation | None:
    for reference in PINNED_IN_PLACE[:]:
        block = reference()
        if block and block.address <= address <= block.address + block.nbytes - nbytes:
            return block
    return None


def borrow(
    view: Any, address: int, shape: tuple[int, ...], dtype: DataType, readonly: bool
) -> Tensor:
    """A tensor over a contiguous array or memoryview.

    One that came from a Buffer, or is pinned in place, rejoins that block. So it is still pinned,
    and ordered with the block's queued work.
    """
    block = owner_of(view) or pinned_block_at(address, view.nbytes)
    if block is None or not view.nbytes:
        return Tensor.whole(Allocation(address, view.nbytes, view), shape, dtype, readonly)
    return Tensor(block, address - block.address, view.nbytes, shape, dtype, readonly)


def settle(view: Any) -> None:
    """Call this before copying from an array or memoryview that may have come from a Buffer."""
    for block in (owner_of(view), *(reference() for reference in PINNED_IN_PLACE[:])):
        if block is not None:
            block.touch(0, block.nbytes, False)
