import subprocess
import sys
from pathlib import Path

import onnx
import pytest

from tests.cli.support import model
from tests.support import ROOT

TRIPLE = """
from devmem import ort
print("loading")

@ort.operator("test", "Triple", inputs=["float32"], outputs=["float32"])
def triple(x):
    print("running")
    return 3 * x
"""


@pytest.fixture(autouse=True)
def custom(monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    proto = onnx.load(model("g (float[1] x) => (float[1] y) { y = test.Triple(x) }"))
    proto.opset_import.add(domain="test", version=1)
    onnx.save(proto, "model.onnx")


def test_a_python_file_serves_each_command_and_cannot_print_into_its_json(devmem):
    Path("ops.py").write_text(TRIPLE)
    options = "--op-library", "ops.py", "--json"
    report = devmem("run", "model.onnx", "x=[2]", "--profile", "--find-nan", *options).json()
    assert (report["outputs"][0]["max"], report["profile"]["nodes"][0]["op_type"]) == (6, "Triple")
    assert devmem("compare", "model.onnx", "model.onnx", "x=[2]", *options).json()["outputs"]
    assert devmem("inspect", "model.onnx", *options).json()["load_error"] is None


@pytest.mark.uses("C compiler")
def test_a_shared_library_is_found_by_its_bare_name(devmem):
    Path("onnxruntime_c_api.h").write_text('#include <stdlib.h>\n#include "onnxruntime_structs.h"')
    source = ROOT / "tests" / "interop" / "triple.c"
    command = ["cc", "-shared", "-fPIC", "-I.", f"-I{ROOT / 'headers'}", source, "-o", "triple.so"]
    subprocess.run(command, check=True)
    assert "[6.]" in devmem("run", "model.onnx", "x=[2]", "--op-library", "triple.so").ok()


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (None, "there is no such file"),
        ("x = 1", "it has no operator"),
        ("\n1 / 0", "line 2 raised ZeroDivisionError"),
        ("raise SystemExit", "line 1 raised SystemExit"),
        ("def", "it raised SyntaxError"),
    ],
)
def test_a_bad_python_file_is_explained(source, words, devmem):
    if source:
        Path("ops.py").write_text(source)
    error = devmem("inspect", "model.onnx", "--op-library", "ops.py").refused()
    assert f"--op-library ops.py: {words}" in error
