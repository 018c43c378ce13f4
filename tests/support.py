"""Helpers that more than one test module needs."""

import ctypes
import gc
import os
import subprocess
import sys
import textwrap
from pathlib import Path

from devmem import MemoryType, mr

ROOT = Path(__file__).resolve().parent.parent


def run_python(source, *args, env=None, cwd=ROOT, timeout=60):
    """Runs `source` in a new interpreter, which must succeed in silence, and returns its output."""
    paths = os.pathsep.join(str(ROOT / folder) for folder in ("", "bindings", "tools"))
    done = subprocess.run(
        [sys.executable, "-X", "faulthandler", "-c", textwrap.dedent(source), *map(str, args)],
        env={**os.environ, "PYTHONPATH": paths, **(env or {})},
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=timeout,
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stdout + done.stderr
    return done.stdout.strip()


class RecordingResource:
    """A user's resource, with no base class, which insists on being used correctly."""

    memory_type = MemoryType.CPU
    device_id = 0

    def __init__(self):
        self.blocks = {}
        self.log = []

    def allocate_sync(self, nbytes, alignment):
        address = mr.HostResource().allocate_sync(nbytes, alignment)
        self.blocks[address] = nbytes, alignment
        self.log.append("allocate")
        return address

    def deallocate_sync(self, address, nbytes, alignment):
        assert self.blocks.pop(address) == (nbytes, alignment)
        self.log.append("deallocate")
        mr.HostResource().deallocate_sync(address, nbytes, alignment)


class Producer:
    """Offers an array through DLPack alone."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


class MallocInfo(ctypes.Structure):
    _fields_ = [("counters", ctypes.c_size_t * 10)]


def heap_in_use():
    """Bytes that glibc has handed out, which counts native objects that have no handle."""

    gc.collect()
    info = ctypes.CFUNCTYPE(MallocInfo)(("mallinfo2", ctypes.CDLL(None)))()
    return info.counters[4] + info.counters[7]  # mapped blocks, and blocks on the heap
