"""Helpers that more than one test module needs."""

import ctypes
import gc
import os
import platform
import re
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

from devmem import MemoryType, mr
from devmem.dtypes import is_numpys_own

ROOT = Path(__file__).resolve().parent.parent
WINDOWS = sys.platform == "win32"
FULL_LINUX = sys.platform == "linux" and platform.machine() in ("x86_64", "aarch64")
"""Whether this is a Linux for which there are wheels of everything that the tests use."""
SWAPPED = ">" if sys.byteorder == "little" else "<"
"""numpy's prefix for the byte order that is not this machine's."""
PETABYTE = min(2**50, sys.maxsize)
"""A size that is valid and cannot be allocated: with 32 bits the largest, once it is aligned."""
OFFICIAL_IS_LOADED = (
    'bool(__import__("ctypes").windll.kernel32.GetModuleHandleW("onnxruntime_pybind11_state.pyd"))'
    if WINDOWS
    else '("pybind11" in open("/proc/self/maps").read())'
)
"""An expression for a child to evaluate: whether it has the official package's compiled module."""


def without_noise(stderr):
    """Leaves out what some builds of ONNX Runtime print by themselves, and not through a logger."""
    if WINDOWS:  # with no display, as under Wine
        return stderr.replace("Failed to create DXGI factory.\n", "")
    debians = r"Schema error: Trying to register schema .* already registered .*\n\n"
    return stderr if FULL_LINUX else re.sub(debians, "", stderr)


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
    assert (done.returncode, without_noise(done.stderr)) == (0, ""), done.stdout + done.stderr
    return done.stdout.strip()


def eventually(condition, seconds=10):
    """Whether it comes true, as when another thread is about to let go of something."""
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.001)
    return condition()


def python_calls(function, *arguments):
    """How many Python functions run for the call, which tells a shortcut from the general path."""
    events = []
    sys.setprofile(lambda frame, event, _: events.append(event))
    try:
        function(*arguments)
    finally:
        sys.setprofile(None)
    return events.count("call")


def runs_in(file, function, *arguments):
    """Whether the call runs any code of the module with that `file` name."""
    files = set()
    sys.setprofile(lambda frame, *_: files.add(os.path.basename(frame.f_code.co_filename)))
    try:
        function(*arguments)
    finally:
        sys.setprofile(None)
    return file in files


def dtype_param(dtype, *marks):
    """A DataType as the parameter of a test that makes numpy arrays of it."""
    is_plain = is_numpys_own(dtype) or dtype.kind == "bytes"
    return pytest.param(dtype, marks=[*marks, *[pytest.mark.uses("ml_dtypes")] * (not is_plain)])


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
