"""Python operators and a NaN scan, beside onnxruntime-extensions and Polygraphy. Linux only."""

from __future__ import annotations

import importlib
import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from huggingface_hub import hf_hub_download

from benchmarks import Case
from benchmarks.inference import options_of
from benchmarks.minilm import tokens
from devmem import ort

_PEERS = str(Path(__file__).resolve().parents[2] / ".cache" / "operator-peers")
_DOMAIN = "ai.onnx.contrib"  # the only one that PyOp takes

# Each of these sets `found` to the name of the first tensor that is not finite, or to None.
_SCAN = """
from devmem.ort import debug
found = debug.find_nonfinite(model, feed)
found = found and found.tensor
"""
_MARK_ALL = f"""
sys.path.append({_PEERS!r})
from polygraphy import constants, logger
from polygraphy.backend.onnx import BytesFromOnnx, ModifyOutputs, OnnxFromPath
from polygraphy.backend.onnxrt import OnnxrtRunner, SessionFromOnnx
logger.G_LOGGER.module_severity = logger.G_LOGGER.ERROR
marked = ModifyOutputs(OnnxFromPath(model), outputs=constants.MARK_ALL)
with OnnxrtRunner(SessionFromOnnx(BytesFromOnnx(marked))) as runner:
    tensors = runner.infer(feed)
    found = next((name for name, it in tensors.items() if not numpy.isfinite(it).all()), None)
"""
_PLAIN = """
import onnxruntime
(output,) = onnxruntime.InferenceSession(model).run(None, feed)
found = None if numpy.isfinite(output).all() else "last_hidden_state"
"""
_PROGRAM = """
import pickle, sys, numpy
model, feed = pickle.load(sys.stdin.buffer)
{}
print(found, open("/proc/self/status").read().split("VmHWM:")[1].split()[0], flush=True)
"""


def cases() -> Iterator[Case]:
    yield from _negations()
    yield from _scans()


def _negations() -> Iterator[Case]:
    sys.path.append(_PEERS)
    extensions = importlib.import_module("onnxruntime_extensions")
    extensions.onnx_op(op_type="Negate")(lambda x: -x)  # float32 in and out, by default
    negate = ort.operator(_DOMAIN, "Negate", inputs=["float32"], outputs=["float32"])(lambda x: -x)
    our_options, peer_options = options_of(ort), options_of(onnxruntime)
    our_options.add_operators(negate)
    peer_options.register_custom_ops_library(extensions.get_library_path())
    for work, nodes, length in (
        ("A Python operator on 4 MiB", 1, 2**20),
        ("A Python operator on 16 B", 1, 4),
        ("21 Python operators on 16 B", 21, 4),
    ):
        model, feed = _chain(nodes), {"x0": np.random.default_rng(0).random(length, np.float32)}
        ours = ort.InferenceSession(model, our_options, ["CPUExecutionProvider"])
        peer = onnxruntime.InferenceSession(model, peer_options, ["CPUExecutionProvider"])
        yield Case(work, "PyOp", partial(ours.run, None, feed), partial(peer.run, None, feed))


def _chain(count: int) -> bytes:
    nodes = " ".join(f"x{it + 1} = {_DOMAIN}.Negate(x{it})" for it in range(count))
    header = f'<ir_version: 8, opset_import: ["" : 18, "{_DOMAIN}" : 1]>'
    text = f"{header} chain (float[N] x0) => (float[N] x{count}) {{ {nodes} }}"
    return bytes(onnx.parser.parse_model(text).SerializeToString())


def _scans() -> Iterator[Case]:
    model = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    with tempfile.TemporaryDirectory() as folder:

        @cache
        def planted() -> tuple[str, str]:
            """A sound model shows only that both find nothing. This has a NaN for them to name."""
            spoilt = _with_a_nan(model, folder)
            ours, peer = (_scan(it, spoilt, folder, "ms")[1] for it in (_SCAN, _MARK_ALL))
            assert ours != "None", "the scan missed a NaN"
            return ours, peer

        for work, unit in (("Peak memory of", "MiB"), ("Start to the result of", "ms")):
            for name, script in (("Polygraphy", _MARK_ALL), ("A plain `run`", _PLAIN)):
                ours, peer = (partial(_scan, it, model, folder, unit) for it in (_SCAN, script))
                rounds = 3 if unit == "MiB" else 9
                yield Case(f"{work} a NaN scan", name, ours, peer, planted, unit, rounds)


def _with_a_nan(path: str, folder: str) -> str:
    model = onnx.load(path)
    (bias,) = (it for it in model.graph.initializer if "layer.3.output.dense.bias" in it.name)
    bias.raw_data = np.float32("nan").tobytes() + bias.raw_data[4:]
    onnx.save(model, spoilt := f"{folder}/spoilt.onnx")
    return spoilt


def _scan(script: str, model: str, folder: str, unit: str) -> tuple[float, str]:
    # Both sides get compiled bytecode, as they do once pip has installed them.
    cached = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": f"{folder}/bytecode"}
    command, pipe = [sys.executable, "-c", _PROGRAM.format(script)], subprocess.PIPE
    given, started = pickle.dumps((model, tokens(8, 256))), time.perf_counter()
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=os.environ | cached) as child:
        assert child.stdin is not None
        assert child.stdout is not None
        with child.stdin:
            child.stdin.write(given)
        found, kibibytes = child.stdout.readline().decode().split()
        milliseconds = (time.perf_counter() - started) * 1000
    return milliseconds if unit == "ms" else int(kibibytes) / 1024, found
