"""Objects with Python's buffer protocol, as tensors."""

from __future__ import annotations

import array
import ctypes
import sys
from ctypes import c_int, c_void_p, py_object

from devmem import arrays, views
from devmem.dtypes import DataType
from devmem.errors import DataTypeError
from devmem.handle import HAS_PYTHON_API, python_api
from devmem.tensor import Tensor

_KINDS = {
    **dict.fromkeys("bhilqn", "int"),
    **dict.fromkeys("cBHILQN", "uint"),
    **dict.fromkeys("efd", "float"),
    **dict.fromkeys(("Zf", "Zd", "F", "D"), "complex"),
}
_FOREIGN_ORDER = (">", "!") if sys.byteorder == "little" else ("<",)

if HAS_PYTHON_API:
    _get_buffer = python_api("PyObject_GetBuffer", c_int, py_object, c_void_p, c_int)
    _release_buffer = python_api("PyBuffer_Release", None, c_void_p)
    # Room for a Py_buffer, which is in the stable ABI and starts with the address.
    _PyBuffer = c_void_p * 12


def is_raw(value: object) -> bool:
    """Whether `value` is plain bytes. An array of uint8 is typed data, and so is not."""
    if isinstance(value, (bytes, bytearray)):
        return True
    if isinstance(value, array.array) or hasattr(value, "dtype"):
        return False
    try:
        return memoryview(value).format.lstrip("@=<>!") in ("B", "c")  # type: ignore[arg-type]
    except TypeError:
        return False


def from_memoryview(view: memoryview, in_place: bool = False) -> Tensor:
    """Holds `view`, which stops its owner from resizing or closing the memory."""
    dtype, shape = _dtype(view), view.shape or ()
    if view.itemsize > 1 and view.format.startswith(_FOREIGN_ORDER):
        import numpy as np

        return arrays.from_array(np.asarray(view), in_place)
    if view.c_contiguous or not view.nbytes:
        address = _address(view) if view.nbytes else 0
        if not address % dtype.alignment:
            return views.borrow(view, address, shape, dtype, view.readonly)
    if in_place:
        fault = "is not aligned for its dtype" if view.c_contiguous else "is not C-contiguous"
        raise arrays.not_in_place(f"the memory {fault}", "copy it with Buffer.from_array")
    views.settle(view)
    return Tensor.of_bytes(view.tobytes(), shape, dtype)


def _dtype(view: memoryview) -> DataType:
    code = view.format.lstrip("@=<>!")
    if code == "?":
        return DataType.BOOL
    if code not in _KINDS:
        raise DataTypeError(f"buffer format {view.format!r} is not a supported data type")
    return DataType.of(f"{_KINDS[code]}{view.itemsize * 8}")


def _address(view: memoryview) -> int:
    if not view.readonly:
        return ctypes.addressof(ctypes.c_char.from_buffer(view))
    if not HAS_PYTHON_API:
        return int(view._pypy_raw_address())  # type: ignore[attr-defined]
    request = _PyBuffer()
    try:
        _get_buffer(view, request, 0)
        return request[0] or 0
    finally:
        _release_buffer(request)
