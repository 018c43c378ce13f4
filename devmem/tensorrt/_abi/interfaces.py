"""C++ objects whose virtual methods are Python functions."""

from __future__ import annotations

import _ctypes
import contextlib
import ctypes
import platform
from ctypes import POINTER, addressof, byref, c_void_p, pointer, sizeof
from typing import Any, Callable

from devmem._core import callbacks
from devmem._core.cpython import keep_forever
from devmem.errors import LibraryError
from devmem.tensorrt._abi.releases import FFI_DEFAULT_ABI
from devmem_raw import tensorrt as raw
from devmem_raw import tensorrt_libffi as ffi

_ROOM = 256  # for libffi's descriptions and closures, which take 32 to 64 bytes
_Type = ffi._ffi_type  # noqa: SLF001 (libffi's own name for the struct)


class Interface:
    """A vtable that implements version 1.0 of the interface `name`. It is never freed.

    A method that an interrupt cuts short is called again, so that TensorRT gets its true result.
    """

    def __init__(self, name: str, vtable: Any, **methods: Callable[..., Any]) -> None:
        # A null type_info comes before the slots. TensorRT never owns or destroys these objects.
        self._memory = (c_void_p * (2 + len(vtable._fields_)))()
        self.slots = vtable.from_buffer(self._memory, 2 * sizeof(c_void_p))
        known: dict[str, Any] = {
            "getAPILanguage": lambda this: raw.APILanguage_kCPP,
            "getInterfaceInfo": _returning(raw.InterfaceInfo(name.encode(), 1, 0)),
            **dict.fromkeys(("destruct", "destroy"), lambda this: None),
            **methods,
        }
        self.callbacks = {}
        for slot, kind in vtable._fields_:
            method = known[slot]
            made = callbacks.make(kind, method, method) if callable(method) else kind(method)
            self.callbacks[slot] = made
            setattr(self.slots, slot, made)
        keep_forever(self)

    def new(self) -> c_void_p:
        """An instance, which is its vtable pointer alone. Its `this` is its `addressof`."""
        return c_void_p(addressof(self.slots))


def _returning(info: raw.InterfaceInfo) -> int:
    """The address of a method that returns `info`. A ctypes callback cannot return a struct."""
    library = _libffi()
    functions = ffi.Functions(library)
    address, int32 = (
        pointer(_Type.in_dll(library, f"ffi_type_{it}")) for it in ("pointer", "sint32")
    )
    members = (POINTER(_Type) * 4)(address, int32, int32)  # and a null
    result, parameters = _Type(0, 0, ffi.FFI_TYPE_STRUCT, members), pointer(address)
    description, code = (c_void_p * _ROOM)(), c_void_p()

    def answer(cif: int, returned: int, arguments: object, data: int) -> None:
        ctypes.memmove(returned, addressof(info), sizeof(info))

    handler = callbacks.make(ffi.PROTOTYPES["ffi_prep_closure_loc"][3], answer, answer)
    keep_forever((library, members, result, parameters, description))
    closure = functions.ffi_closure_alloc(_ROOM, byref(code))
    abi = FFI_DEFAULT_ABI[platform.machine()]
    if (
        not closure
        or functions.ffi_prep_cif(description, abi, 1, result, parameters)
        or functions.ffi_prep_closure_loc(closure, description, handler, None, code)
    ):
        raise LibraryError("libffi could not make a callback that TensorRT needs")
    return code.value or 0


def _libffi() -> ctypes.CDLL:
    """The libffi that ctypes uses, or the system's if that one is linked in and hidden."""
    for path in (getattr(_ctypes, "__file__", None), "libffi.so.8", "libffi.so.7", "libffi.so.6"):
        with contextlib.suppress(OSError):
            library = ctypes.CDLL(path)
            if hasattr(library, "ffi_prep_closure_loc") and hasattr(library, "ffi_type_pointer"):
                return library
    raise LibraryError("TensorRT's callbacks need libffi: install your system's libffi package")
