"""Generated from tensorrt_libffi.h by tools/generate.py, with ctypesgen. Do not edit."""

from ctypes import CDLL, CFUNCTYPE, POINTER, Structure, c_int, c_size_t, c_uint, c_ushort, c_void_p
from typing import Any

FFI_TYPE_STRUCT = 13


class _ffi_type(Structure):
    pass


_ffi_type._fields_ = [
    ("size", c_size_t),
    ("alignment", c_ushort),
    ("type", c_ushort),
    ("elements", POINTER(POINTER(_ffi_type))),
]

# The result type of each function, then its argument types.
PROTOTYPES: dict[str, list[Any]] = {
    "ffi_prep_cif": [c_int, c_void_p, c_int, c_uint, POINTER(_ffi_type), POINTER(POINTER(_ffi_type))],
    "ffi_closure_alloc": [c_void_p, c_size_t, POINTER(c_void_p)],
    "ffi_prep_closure_loc": [c_int, c_void_p, c_void_p, CFUNCTYPE(None, c_void_p, c_void_p, POINTER(c_void_p), c_void_p), c_void_p, c_void_p],
}


class Functions:
    """The functions in `PROTOTYPES`, each looked up in a loaded library on first use."""

    def __init__(self, library: CDLL) -> None:
        self._library = library

    def __getattr__(self, name: str) -> Any:
        if name not in PROTOTYPES:
            raise AttributeError(name)
        function = CFUNCTYPE(*PROTOTYPES[name])((name, self._library))
        setattr(self, name, function)
        return function
