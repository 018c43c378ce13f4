"""Shares a Buffer with another process on this machine, without a copy."""

from devmem.ipc.exports import Export, attach, share
from devmem.ipc.resource import SharedMemoryResource

__all__ = ["Export", "SharedMemoryResource", "attach", "share"]
