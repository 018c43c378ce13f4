"""Generated from cudart13.h by tools/generate.py, with ctypesgen. Do not edit."""

from ctypes import CDLL, CFUNCTYPE, POINTER, Structure, c_char, c_int, c_long, c_ulonglong, c_void_p
from typing import Any

class cudaDeviceProp(Structure):
    pass


cudaDeviceProp._fields_ = [
    ("name", (c_char * 256)),
    ("unused", (c_ulonglong * 94)),
]


class cudaPointerAttributes(Structure):
    pass


cudaPointerAttributes._fields_ = [
    ("type", c_int),
    ("device", c_int),
    ("devicePointer", c_void_p),
    ("hostPointer", c_void_p),
    ("unused", (c_long * 8)),
]

# The result type of each function, then its argument types.
PROTOTYPES: dict[str, list[Any]] = {
    "cudaGetDeviceProperties": [c_int, POINTER(cudaDeviceProp), c_int],
    "cudaPointerGetAttributes": [c_int, POINTER(cudaPointerAttributes), c_void_p],
    "cudaStreamGetDevice": [c_int, c_void_p, POINTER(c_int)],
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
