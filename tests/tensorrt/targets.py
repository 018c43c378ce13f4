"""What the TensorRT contract runs on: the real library if there is a GPU, and otherwise the double.

A target is "gpu", or the release that the double plays. DEVMEM_TEST_TENSORRT lists others.
"""

import ctypes
import functools
import os
import shutil
import subprocess
import tempfile
import zlib
from pathlib import Path

import pytest

from devmem import LibraryError, tensorrt
from devmem.tensorrt._abi import api, releases
from tests.cuda import targets as cuda_targets
from tests.support import ROOT, run_python
from tests.tensorrt import models

RELEASES = [f"{major}.{minor}" for major, minor in releases.SUPPORTED]
CUDA = "13"
CACHE = cuda_targets.CACHE
SOURCES = Path(__file__).parent / "double"


def names():
    chosen = os.environ.get("DEVMEM_TEST_TENSORRT")
    if chosen:
        return chosen.split(",")
    return ["gpu"] if cuda_targets.names() == ["gpu"] else ["10.3", "11.4", "1.7"]


def marks_for(name):
    """The README's test command has only the newest of the three, unless others are chosen."""
    is_other = name in ("10.3", "1.7") and not os.environ.get("DEVMEM_TEST_TENSORRT")
    return [pytest.mark.other_double] * is_other


def on(*chosen):
    """Has the double play these releases for a test, and not the usual three."""

    def mark(test):
        test.releases = chosen
        return test

    return mark


def installed(name):
    """A folder of NVIDIA's wheels."""
    folder = CACHE / "tensorrt" / name
    assert folder.is_dir(), f"{folder} is missing: tools/dev tensorrt or abi installs it"
    return folder


def layouts_header():
    """Tells the double which header lays out each release. See double/object.h."""
    lines = []
    for module in sorted(set(releases.SUPPORTED.values())):
        lines += [f"namespace {module} {{", f'#include "{module}.h"', "}"]
        lines += ["#undef TENSORRT_RELEASE", "#undef TENSORRT_RTX"]
    rows = (f"X({major}, {minor}, {it})" for (major, minor), it in releases.SUPPORTED.items())
    return "\n".join([*lines, f"#define EACH_RELEASE(X) {' '.join(rows)}", ""])


@functools.cache
def build_double():
    """Each version of the sources has a file, which appears whole, since processes share it."""
    cudart, layouts = cuda_targets.build_double(CUDA), layouts_header()
    headers = [*(ROOT / "headers").glob("tensorrt*.h"), *(ROOT / "headers").glob("tensorrt/*")]
    contents = b"".join(it.read_bytes() for it in sorted([*SOURCES.iterdir(), *headers]))
    path = cudart.with_name(f"tensorrt-{zlib.crc32(contents + layouts.encode()):08x}.so")
    if not path.exists():
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            Path(folder, "tensorrt_layouts.h").write_text(layouts)
            includes = [
                ROOT / "headers",
                folder,
                *cuda_targets.nvidia_folder(CUDA).glob("*/include"),
            ]
            # Several copies are loaded at once, and must share nothing.
            flags = ["-std=gnu++20", "-shared", "-fPIC", "-fno-gnu-unique", "-Wl,-Bsymbolic"]
            flags += ["-pthread", "-Wall", "-Werror", *(f"-I{it}" for it in includes)]
            unfinished = Path(folder, path.name)
            command = ["c++", *flags, SOURCES / "library.cpp", cudart, "-o", unfinished]
            subprocess.run(command, check=True)
            unfinished.replace(path)
    return path


def install_double(root, release):
    """Makes a folder with the double under each name that an installation has."""
    folder, major = root / release, release.split(".")[0]
    first, *others = (
        ["tensorrt_rtx", "tensorrt_onnxparser_rtx", "nvinfer_plugin"]
        if major == "1"
        else ["nvinfer", "nvonnxparser", "nvinfer_plugin"]
    )
    folder.mkdir()
    path = Path(shutil.copy(build_double(), folder / f"lib{first}.so.{major}"))
    for stem in others:
        (folder / f"lib{stem}.so.{major}").symlink_to(path)
    return path


def find_real():
    """The machine's own TensorRT, or else the one that tools/dev installed."""
    try:
        return tensorrt.get_library_path()
    except LibraryError:
        if not (CACHE / "tensorrt" / "rtx").is_dir():
            raise
    tensorrt.load_library(installed("rtx") / "tensorrt_rtx_libs")
    return tensorrt.get_library_path()


class Target:
    def __init__(self, name, root):
        self.is_double = name != "gpu"
        self.path = str(install_double(root, name) if self.is_double else find_real())
        self.dll = ctypes.CDLL(self.path)
        self.api = api.Api(self.dll) if self.is_double else api.get_api()
        self.release = self.api.release
        self.is_rtx = releases.is_rtx(self.release)
        self._plans = {}
        if self.is_double:
            self.dll.double_take_trace.restype = ctypes.c_char_p

    def build(self, name, **options):
        if name == "nonzero" and self.is_rtx and not self.is_double:
            pytest.skip("TensorRT-RTX cannot build NonZero")
        defaults = {"compute_capabilities": ["current"] * self.is_rtx, **models.options(name)}
        return tensorrt.build_serialized_engine(models.onnx(name), **{**defaults, **options})

    def plan(self, name):
        if name not in self._plans:
            self._plans[name] = self.build(name)
        return self._plans[name]

    def engine(self, name, logger=None, **options):
        plan = self.build(name, **options) if options else self.plan(name)
        return tensorrt.Runtime(logger).deserialize_cuda_engine(plan)

    def context(self, name, logger=None, **options):
        return self.engine(name, logger, **options).create_execution_context()

    def trouble(self, method, how):
        self.dll.double_trouble(method.encode(), how.encode())

    def trace(self):
        return self.dll.double_take_trace().decode().split()

    def declared(self):
        """The slots that devmem has for calling this release, named as in a trace."""
        ours = ("INoCopy", "ILogger", "IDebugListener", "IOutputAllocator")
        slots = self.api.slots
        names = {f"{kind[1:]}::{it}" for kind in slots if kind not in ours for it in slots[kind]}
        return {it for it in names if f"{it}V2" not in names}

    def run_python(self, source, tmp_path):
        """`source` starts with `plan`, the chain's, and `Buffer`, `cuda` and `tensorrt`."""
        cudart = {"DEVMEM_CUDART": str(cuda_targets.build_double(CUDA))} if self.is_double else {}
        prologue = """
            import sys, textwrap
            from devmem import Buffer, MemoryType, cuda, tensorrt
            plan = open(sys.argv[2], "rb").read()
            exec(textwrap.dedent(sys.argv[1]))
        """
        (tmp_path / "chain.plan").write_bytes(self.plan("chain"))
        env = {"DEVMEM_TENSORRT": self.path, **cudart}
        return run_python(prologue, source, tmp_path / "chain.plan", env=env)
