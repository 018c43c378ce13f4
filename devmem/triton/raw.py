"""Calls to any function of Triton's C API, on devmem's objects. These are unchecked.

>>> import ctypes
>>> from devmem import triton
>>> from devmem.triton import raw
>>> live = ctypes.c_bool()
>>> with triton.Server() as server:
...     raw.check(raw.functions().TRITONSERVER_ServerIsLive(raw.handle(server), live))
>>> live.value
True
"""

from __future__ import annotations

from ctypes import c_void_p

from devmem._core.handle import LentPointer, state_of
from devmem.errors import DataTypeError
from devmem.triton._api import LIBRARY
from devmem.triton.server import Server
from devmem_raw import tritonserver

__all__ = ["check", "functions", "handle"]


def functions() -> tritonserver.Functions:
    """The loaded library's functions, as attributes with their C names.

    Reading one that the library is too old to have raises AttributeError.
    """
    return LIBRARY.get().raw


def handle(owner: Server) -> c_void_p:
    """The `TRITONSERVER_Server` of `owner`, which stays valid while you hold the result.

    Never stop or delete it. `owner.stop()` still unloads the models, after which most calls return
    an error.

    Raises ClosedError unless `owner` is running, and DataTypeError for any other kind of object.
    """
    if not isinstance(owner, Server):
        raise DataTypeError(f"expected a Server, not {owner!r}")
    native = state_of(owner).use()
    return LentPointer(native.value, native)  # needed: it may outlive `stop`


def check(error: int | None) -> None:
    """Raises the TritonError for `error`, which a function returned, unless it is null.

    It deletes the error.
    """
    if error:
        raise LIBRARY.get().take_error(error)
