"""Host views that users hold. Each hangs on an anchor that keeps the allocation alive."""

from __future__ import annotations

import ctypes
from typing import TYPE_CHECKING, Any

from devmem.tensor import Tensor

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class _Anchor:
    """The `base` of an array. It has no buffer protocol, so numpy cannot make it writable."""

    __slots__ = ("__array_interface__", "keep")

    def __init__(self, interface: dict[str, Any], keep: object) -> None:
        self.__array_interface__ = interface
        self.keep = keep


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
    anchor = (ctypes.c_ubyte * tensor.nbytes).from_address(tensor.address or 1)
    anchor._allocation = tensor.allocation  # type: ignore[attr-defined]
    view = memoryview(anchor).cast("B") if tensor.nbytes else memoryview(bytearray())
    return view.toreadonly() if tensor.readonly else view
