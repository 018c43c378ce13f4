"""Makes native servers, and deletes them at a moment that is safe for the others."""

from __future__ import annotations

from ctypes import byref

from devmem._core.handle import Handle
from devmem._core.locks import GlobalLock
from devmem._core.process import after_exit_handlers, after_fork, skip_destructors_at_exit
from devmem.triton._api import Api


class _Servers:
    """Counts the process's native servers in use, and lists those that wait to be deleted."""

    counting = GlobalLock()
    in_use = 0
    stopped: tuple[int, ...] = ()


def create(api: Api, options: Handle, keep: object) -> Handle:
    """Starts a native server, whose handle keeps `keep` alive.

    Deleting any server frees memory pools that all of them share. So none is deleted until the last
    is dropped.
    """

    def release(address: int | None) -> None:
        with _Servers.counting.lock:
            _Servers.in_use -= 1
            _Servers.stopped += (address,) if address else ()
            if not _Servers.in_use:  # needed: deleting one server breaks the others
                stopped, _Servers.stopped = _Servers.stopped, ()
                for server in stopped:
                    api.ServerDelete(server)

    handle = Handle(release, keep)
    with _Servers.counting.lock:
        _Servers.in_use += 1
    try:
        api.ServerNew(byref(handle), options)
    finally:
        if not handle.value:
            release(None)
    return handle


@after_fork
@after_exit_handlers
def _leave_undeleted_servers() -> None:
    """The library's destructors crash if a server is left: a parent's, or one still held."""
    if _Servers.in_use:
        skip_destructors_at_exit()
