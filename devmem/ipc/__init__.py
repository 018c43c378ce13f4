"""Shares a Buffer with another process on this machine, without a copy.

>>> from devmem import Buffer, ipc
>>> buffer = Buffer.alloc(2, "uint8", ipc.SharedMemoryResource())
>>> with ipc.share(buffer) as export:
...     theirs = ipc.attach(export.ticket)  # in the process that you send the ticket to
>>> theirs.copy_from_slice(0, b"hi")
>>> buffer.get_owned_slice()
b'hi'
"""

from devmem.ipc.exports import Export, attach, share
from devmem.ipc.resource import SharedMemoryResource

__all__ = ["Export", "SharedMemoryResource", "attach", "share"]
