"""What editors and type checkers see of the shim."""

import os
import sys
from pathlib import Path

from tests.cli.standin.test_shim import Environment

TYPED = """import onnxruntime as rt
from onnxruntime.capi.onnxruntime_pybind11_state import NoSuchFile, NotImplemented
from onnxruntime.quantization.quantize import quantize_dynamic

session = rt.InferenceSession("m.onnx", rt.SessionOptions(), providers=["CPUExecutionProvider"])
names: list[str] = [it.name for it in session.get_inputs()] + [rt.__version__]
values: list[rt.OrtValue] = [rt.OrtValue.ortvalue_from_shape_and_type([1], 1)]
binding: rt.IOBinding = session.io_binding()
error: type[Exception] = rt.capi._pybind_state.Fail
number: int = session.get_providers()
rt.InferenceSesion
"""


def test_a_type_checker_sees_its_names_with_their_types(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    venv = Environment()
    venv.devmem("shim").ok()
    Path("app.py").write_text(TYPED)
    options = f"--python-executable={venv.executable}", "--cache-dir", os.devnull
    report = venv.run(sys.executable, "-m", "mypy", "--strict", *options, "app.py").out
    assert [it.split(":")[1] for it in report.splitlines() if "error:" in it] == ["10", "11"], (
        report
    )
