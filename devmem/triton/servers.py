"""What all the native servers in a process have in common."""

from __future__ import annotations

import ctypes
import functools
import threading
from ctypes import byref

from devmem.handle import Handle
from devmem.process import after_fork
from devmem.triton.api import Api


class _Servers:
    lock = threading.RLock()
    in_use = 0
    stopped: tuple[int, ...] = ()


def create(api: Api, options: Handle, keep: object) -> Handle:
    """Deleting any server frees memory pools that all share, so deletes wait for the last one."""

    def release(address: int | None) -> None:
        with _Servers.lock:
            _Servers.in_use -= 1
            _Servers.stopped += (address,) if address else ()
            if not _Servers.in_use:
                stopped, _Servers.stopped = _Servers.stopped, ()
                for server in stopped:
                    api.ServerDelete(server)

    handle = Handle(release, keep)
    with _Servers.lock:
        _Servers.in_use += 1
    try:
        api.ServerNew(byref(handle), options)
    finally:
        if not handle.value:
            release(None)
    return handle


@functools.cache
def skip_destructors_at_exit() -> None:
    """The library's static destructors crash if a server was never deleted.

    So once Python has shut down, flush C's streams and leave with the status that it chose.
    """
    libc = ctypes.CDLL(None)
    libc.on_exit(libc._exit, None)
    libc["__cxa_atexit"](libc.fflush, None, None)


@after_fork
def _leave_the_parents_servers() -> None:
    _Servers.lock = threading.RLock()
    if _Servers.in_use:
        skip_destructors_at_exit()
