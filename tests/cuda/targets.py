"""What the CUDA contract runs on: the real GPU if there is one, and otherwise the double.

DEVMEM_TEST_CUDA overrides that with a list such as "gpu", or "11,13" for those doubles.
"""

import ctypes
import functools
import os
import subprocess
from pathlib import Path

from devmem import cuda
from devmem.cuda import runtime
from devmem_raw import cudart
from tests.support import ROOT, run_python

SOURCES = sorted((Path(__file__).parent / "double").glob("*.c"))
CACHE = Path(os.environ.get("DEVMEM_TEST_CACHE", ROOT / ".cache"))


@functools.cache
def names():
    chosen = os.environ.get("DEVMEM_TEST_CUDA")
    if chosen:
        return chosen.split(",")
    has_gpu = run_python("from devmem import cuda; print(cuda.is_available())") == "True"
    return ["gpu"] if has_gpu else ["11", "12", "13"]


def nvidia_folder(major):
    folder = CACHE / f"cuda{major}" / "nvidia"
    assert folder.is_dir(), f"{folder} is missing: tools/dev test installs it"
    return folder


def build_double(major):
    path = CACHE / f"cuda{major}" / "double.so"
    includes = [f"-I{it}" for it in nvidia_folder(major).glob("*/include")]
    newest = max(it.stat().st_mtime for it in SOURCES[0].parent.iterdir())
    if not path.exists() or path.stat().st_mtime < newest:
        flags = ["-shared", "-fPIC", "-g", "-Wall", "-Werror", "-Wl,-Bsymbolic", "-pthread"]
        subprocess.run(["cc", *flags, *includes, *SOURCES, "-o", path], check=True)
    return path


class Target:
    """`raw` makes calls behind devmem's back, as another library in the process would."""

    def __init__(self, name):
        self.is_double = name != "gpu"
        self.path = str(build_double(name)) if self.is_double else cuda.get_library_path()
        self.dll = ctypes.CDLL(self.path)
        self.raw = cudart.Functions(self.dll)
        self.runtime = runtime.Runtime(self.dll)
        self.device_count = self.runtime.device_count()
        self.last_device = self.device_count - 1
        self._ballast = {}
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
        """Keeps a real stream busy for a while. The double's streams are never early."""
        if not self.is_double:
            device, size = stream.device_id, 2**28
            if device not in self._ballast:
                self._ballast[device] = cuda.DeviceResource(device).allocate_sync(size)
            for _ in range(100):
                self.kernel(stream, self._ballast[device], 0, size)
        return stream

    def kind_of(self, address):
        """The `cudaMemoryType` and the device, as the library sees them."""
        found = self.runtime.abi.cudaPointerAttributes()
        self.runtime.cudaPointerGetAttributes(found, address)
        return found.type, found.device

    def run_python(self, source):
        return run_python(source, env={"DEVMEM_CUDART": self.path})
