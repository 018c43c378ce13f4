"""Applications that PyInstaller and cx_Freeze have built. `tools/dev applications` runs this."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.interop.machine import PROGRAMS, Machine
from tests.support import ROOT

pytestmark = pytest.mark.timeout(900)

OPENVINO = "onnxruntime-openvino==1.24.1"


def test_a_frozen_application_runs_a_model_with_no_python_about(tmp_path):
    machine = Machine(tmp_path)  # one without torch, which `onnxruntime.tools` would bring along
    machine.run("pip", "install", "pyinstaller").ok()
    machine.run("devmem", "install", "onnxruntime").ok()
    machine.run("devmem", "shim").ok()
    machine.run("pyinstaller", PROGRAMS / "frozen.py").ok()
    for name in ("venv", "home"):
        (tmp_path / name).rename(tmp_path / f"no-{name}")
    folder = (tmp_path / "dist" / "frozen").rename(tmp_path / "moved")
    assert not list(folder.rglob("onnxruntime_pybind11_state*.so"))

    for module, place in [("devmem", folder / "_internal"), ("onnxruntime", tmp_path)]:
        command = folder / "frozen", module, ROOT / "examples" / "double.onnx"
        env = {"PATH": "", "HOME": str(folder)}
        result, library = subprocess.check_output(command, env=env, cwd=place).splitlines()
        assert result == b"[[2.0, 4.0, 6.0, 8.0]]"
        assert Path(os.fsdecode(library)).is_relative_to(folder)


@pytest.fixture(scope="module")
def openvino(tmp_path_factory):
    """A machine whose library has a provider that opens plugins of its own, by name."""
    machine = Machine(tmp_path_factory.mktemp("openvino"))
    machine.run("pip", "install", OPENVINO, "pyinstaller", "cx_Freeze").ok()
    return machine


@pytest.mark.parametrize("freezer", ["pyinstaller", "cxfreeze"])
def test_a_frozen_application_keeps_its_provider(freezer, openvino):
    (capi,) = openvino.folder.glob("venv/lib/*/site-packages/onnxruntime/capi")
    options = {
        "pyinstaller": [f"--distpath={freezer}"],
        "cxfreeze": [f"--target-dir={freezer}/provided", f"--include-files={capi}", "--script"],
    }
    openvino.run(freezer, *options[freezer], PROGRAMS / "provided.py").ok()
    folder = openvino.folder / freezer / "provided"
    command = folder / "provided", ROOT / "examples" / "double.onnx"
    env = {"PATH": "", "HOME": str(folder), "ORT_DISABLE_TELEMETRY": "1"}
    result, library = subprocess.check_output(command, env=env, cwd=folder).splitlines()
    assert result == b"OpenVINOExecutionProvider [[2.0, 4.0, 6.0, 8.0]]"
    assert Path(os.fsdecode(library)).is_relative_to(folder)
