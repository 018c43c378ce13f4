"""A new process that loads a tiny model, runs it and prints the result. Linux only."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import tiny_models
from benchmarks import Case

_BUFFERS = """
from devmem import Buffer, MemoryType, ort
x = Buffer.from_array([[1, 2, 3, 4]], dtype="float32")
(y,) = ort.InferenceSession("model.onnx").run(None, {"x": x}, output_memory=MemoryType.CPU)
print(y.get_owned_slice().hex())
assert "numpy" not in __import__("sys").modules
"""
_ARRAYS = """
import numpy, {} as ort
x = numpy.array([[1, 2, 3, 4]], "float32")
(y,) = ort.InferenceSession("model.onnx").run(None, dict(x=x))
print(y.tobytes().hex())
"""
_PEAK = 'print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])'


def cases() -> Iterator[Case]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "model.onnx").write_bytes(tiny_models.double())
        for work, script, unit in (
            ("Start to first result, Buffers only", _BUFFERS, "ms"),
            ("Peak memory, Buffers only", _BUFFERS, "MiB"),
            ("Start to first result, with numpy", _ARRAYS.format("devmem.ort"), "ms"),
        ):
            ours = partial(_start, script, folder, unit)
            peer = partial(_start, _ARRAYS.format("onnxruntime"), folder, unit)
            yield Case(work, "`onnxruntime`", ours, peer, unit=unit)


def _start(script: str, folder: str, unit: str) -> tuple[float, str]:
    # Both sides get compiled bytecode, as they do once pip has installed them.
    cached = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": f"{folder}/bytecode"}
    command, started = [sys.executable, "-uc", script + _PEAK], time.perf_counter()
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, cwd=folder, env=os.environ | cached
    ) as child:
        assert child.stdout is not None
        result = child.stdout.readline()
        milliseconds = (time.perf_counter() - started) * 1000
        mebibytes = int(child.stdout.read()) / 1024
    return milliseconds if unit == "ms" else mebibytes, result
