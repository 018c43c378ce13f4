"""What the CUDA contract runs on: the real GPU if there is one, and otherwise the double.

DEVMEM_TEST_CUDA overrides that with a list such as "gpu", or "11,13" for those doubles.
"""

import contextlib
import ctypes
import functools
import os
import subprocess
import zlib
from pathlib import Path
from types import SimpleNamespace

import pytest

from devmem import MemoryType, cuda
from devmem.cuda import runtime
from devmem_raw import cudart
from tests.support import ROOT, run_python

SOURCES = sorted((Path(__file__).parent / "double").glob("*.c"))
CACHE = Path(os.environ.get("DEVMEM_TEST_CACHE", ROOT / ".cache"))
DELAY = int(os.environ.get("DEVMEM_TEST_DELAY_MS", "100")) * 1000
"""The microseconds for which `delay` holds up a real stream."""


@functools.cache
def names():
    chosen = os.environ.get("DEVMEM_TEST_CUDA")
    if chosen:
        return chosen.split(",")
    has_gpu = run_python("from devmem import cuda; print(cuda.is_available())") == "True"
    return ["gpu"] if has_gpu else ["11", "12", "13"]


def marks_for(name):
    """The README's test command has only the newest double, unless others were asked for."""
    is_other = name in ("11", "12") and not os.environ.get("DEVMEM_TEST_CUDA")
    return [pytest.mark.other_double] * is_other


each_major = pytest.mark.parametrize(
    "major", [*(pytest.param(it, marks=pytest.mark.other_double) for it in (11, 12)), 13]
)
"""For a test of NVIDIA's own library, whose older wheels come with the other doubles."""


def nvidia_folder(major):
    folder = CACHE / f"cuda{major}" / "nvidia"
    assert folder.is_dir(), f"{folder} is missing: tools/dev doubles installs it"
    return folder


def build_double(major):
    """Each version of the sources has a folder, so that checkouts can share the cache."""
    contents = b"".join(it.read_bytes() for it in sorted(SOURCES[0].parent.iterdir()))
    path = CACHE / f"cuda{major}" / f"double-{zlib.crc32(contents):08x}" / "double.so"
    if not path.exists():
        compile_double(major, SOURCES, path)
    return path


def compile_double(major, sources, path, *options):
    includes = [f"-I{it}" for it in nvidia_folder(major).glob("*/include")]
    flags = ["-shared", "-fPIC", "-g", "-Wall", "-Werror", "-Wl,-Bsymbolic", "-pthread", *options]
    path.parent.mkdir(exist_ok=True)
    unfinished = path.with_name(f"{path.name}.{os.getpid()}")
    subprocess.run(["cc", *flags, *includes, *sources, "-o", unfinished], check=True)
    unfinished.replace(path)


class Target:
    """`raw` makes calls behind devmem's back, as another library in the process would.

    `name` is one of `names()`, or the Path of a double that has been built with more in it.
    """

    def __init__(self, name):
        self.is_double = name != "gpu"
        if self.is_double:
            self.path = str(name if isinstance(name, Path) else build_double(name))
        else:
            self.path = cuda.get_library_path()
        self.dll = ctypes.CDLL(self.path)
        self.raw = cudart.Functions(self.dll)
        self.runtime = runtime.Cudart(self.dll)
        self.device_count = self.runtime.device_count()
        self.last_device = self.device_count - 1
        self.calls_block = not self.is_double or bool(self.dll.double_calls_block())
        """Whether a free, or a copy of pageable memory, may wait for the work before it."""
        self._delays = []
        if self.is_double:
            self.dll.double_take_faults.restype = ctypes.c_char_p

    def faults(self):
        return self.dll.double_take_faults().decode().splitlines() if self.is_double else []

    def live_objects(self):
        return self.dll.double_live_objects() if self.is_double else 0

    def current_device(self):
        device = ctypes.c_int()
        assert self.raw.cudaGetDevice(device) == 0
        return device.value

    def kernel(self, stream, address, byte, nbytes):
        """Queues a fill that devmem knows nothing about."""
        with self.runtime.on(stream.device_id):
            assert self.raw.cudaMemsetAsync(address, byte, nbytes, stream.address) == 0

    def delay(self, stream):
        """Holds up a stream, for a time that does not depend on the GPU. Follow it with `racing`.

        The double's streams are never early, so they need no time.
        """
        sleep = ctypes.cast(ctypes.CDLL(None).usleep, cudart.cudaHostFn_t)
        event, runtime = ctypes.c_void_p(), self.runtime
        with runtime.on(stream.device_id):
            runtime.cudaLaunchHostFunc(stream.address, sleep, 0 if self.is_double else DELAY)
            runtime.cudaEventCreateWithFlags(event, cudart.cudaEventDisableTiming)
            runtime.cudaEventRecord(event, stream.address)
        self._delays.append((stream.device_id, event))
        return stream

    def racing(self, *pageable):
        """Call it just before the step that has to wait. It fails if a delay has ended already.

        `pageable` are the ends of the queued copies. CUDA itself may wait for one of CPU memory.
        """
        finished = self.forget_delays()
        assert finished, "nothing was delayed"
        if not (self.calls_block and any(it.memory_type is MemoryType.CPU for it in pageable)):
            assert not any(finished), "a delay ended too soon: see DEVMEM_TEST_DELAY_MS"

    def forget_delays(self):
        """Says, for each delay since the last call, whether it has ended."""
        finished = []
        while self._delays:
            device, event = self._delays.pop()
            with self.runtime.on(device):
                finished.append(self.runtime.cudaEventQuery(event))
                self.runtime.cudaEventDestroy(event)
        return finished

    @contextlib.contextmanager
    def capture(self, stream, mode=cudart.cudaStreamCaptureModeGlobal):
        """Captures a graph, which must survive the block. What it gives can then `launch()` it."""
        address, graph, captured = stream.address, ctypes.c_void_p(), SimpleNamespace()
        with cuda.device(stream.device_id):
            assert self.raw.cudaStreamBeginCapture(address, mode) == 0
        try:
            yield captured
        finally:
            with cuda.device(stream.device_id):
                status = self.raw.cudaStreamEndCapture(address, graph)
        assert (status, self.faults()) == (0, [])

        def launch():
            runnable = ctypes.c_void_p()
            with cuda.device(stream.device_id):
                self.runtime.cudaGraphInstantiateWithFlags(runnable, graph, 0)
                self.runtime.cudaGraphLaunch(runnable, address)
                self.runtime.cudaStreamSynchronize(address)
                self.runtime.cudaGraphExecDestroy(runnable)

        captured.launch = launch

    def blocking_stream(self, device):
        """A stream that is ordered with the default one, as devmem's own never are."""
        return self.their_stream(device, cudart.cudaStreamDefault)

    @contextlib.contextmanager
    def their_stream(self, device, flags=cudart.cudaStreamNonBlocking):
        """A stream that devmem did not make."""
        handle = ctypes.c_void_p()
        with cuda.device(device):
            self.runtime.cudaStreamCreateWithFlags(handle, flags)
        yield cuda.Stream.from_address(handle.value, device)
        with cuda.device(device):
            self.runtime.cudaStreamDestroy(handle)

    def kind_of(self, address):
        """The `cudaMemoryType` and the device, as the library sees them."""
        found = self.runtime.abi.cudaPointerAttributes()
        self.runtime.cudaPointerGetAttributes(found, address)
        return found.type, found.device

    def run_python(self, source):
        return run_python(source, env={"DEVMEM_CUDART": self.path})
