"""CUDA IPC. A block must not be freed while it is imported, so each importer holds a lease.

A lease is a shared lock on the export's segment, which the system drops if its holder dies.
"""

from __future__ import annotations

import fcntl
import threading
from ctypes import byref

from devmem._core.handle import Finalizer, Handle
from devmem._core.process import PROCESS, delays_exit
from devmem._memory.allocation import Allocation
from devmem._tensor import memory
from devmem.cuda.runtime import get_runtime
from devmem.dtypes import MemoryType
from devmem.errors import ClosedError
from devmem.ipc._segment import Segment
from devmem_raw import cudart as raw


@delays_exit
def export(block: Allocation) -> str:
    """The block's CUDA IPC handle, in hexadecimal."""
    runtime, handle = get_runtime(), raw.cudaIpcMemHandle_t()
    with runtime.on(block.device_id):
        runtime.cudaIpcGetMemHandle(byref(handle), block.address)
    return bytes(handle).hex()


@delays_exit
def attach(record: Segment, handle: str, nbytes: int, device_id: int) -> Allocation:
    """Maps another process's block, and holds a lease on its `record` while it is mapped."""
    runtime = get_runtime()
    device = runtime.device(device_id)
    fcntl.flock(record, fcntl.LOCK_SH)
    if not record.is_valid:
        raise ClosedError("the other process has stopped sharing this")
    native = raw.cudaIpcMemHandle_t.from_buffer_copy(bytes.fromhex(handle))
    calls = runtime.cudaIpcOpenMemHandle, runtime.cudaIpcCloseMemHandle
    # A forked child shares the lock, so closing the descriptor would not be enough to end it.
    lease = Finalizer(lambda: fcntl.flock(record, fcntl.LOCK_UN))
    # needed: the lease lasts as long as the mapping
    mapping = runtime.new(*calls, device, native, raw.cudaIpcMemLazyEnablePeerAccess, keep=lease)
    return memory.borrow(mapping.value or 0, nbytes, mapping, MemoryType.GPU, device)


def hold_while_leased(record: Segment, block: Allocation) -> None:
    """Keeps `block` alive until no importer has a lease on `record`, which has been revoked.

    A finalizer may call this, so any waiting is left to a thread.
    """

    def wait(kept: Allocation) -> None:
        fcntl.flock(record, fcntl.LOCK_EX)
        fcntl.flock(record, fcntl.LOCK_UN)

    try:
        fcntl.flock(record, fcntl.LOCK_EX | fcntl.LOCK_NB)
        fcntl.flock(record, fcntl.LOCK_UN)
    except BlockingIOError:
        if PROCESS.running is None:  # no thread starts during exit, so let the driver free it
            (block.handle or Handle(id)).disown()
        else:
            threading.Thread(target=wait, args=(block,), name="devmem.ipc", daemon=True).start()
