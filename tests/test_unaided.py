"""A newcomer's first steps, with nothing set that would tell devmem where its library is."""

import importlib.util
import json
import os
import re

import pytest

from tests.cli.support import spawn
from tests.support import ROOT, run_python

EXAMPLES = ROOT / "examples"


@pytest.fixture(autouse=True)
def nothing_is_set(tmp_path, monkeypatch):
    for name in [it for it in os.environ if it.startswith(("DEVMEM_", "CONDA_", "LD_LIBRARY_"))]:
        monkeypatch.delenv(name)
    for name in ("HOME", "XDG_DATA_HOME", "LOCALAPPDATA"):  # where `devmem install` may have been
        monkeypatch.setenv(name, str(tmp_path))


def test_the_readmes_short_example_runs():
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    assert "assert " in code
    run_python(code, cwd=EXAMPLES)


def test_the_readmes_command_runs():
    assert (
        "[[2., 4., 6., 8.]]" in spawn("run", "double.onnx", "x=[[1, 2, 3, 4]]", cwd=EXAMPLES).ok()
    )


def test_the_doctor_finds_the_wheels_library_or_else_the_systems():
    found = json.loads(spawn("doctor", "--json").ok())["libraries"]["onnxruntime"]
    has_wheel = importlib.util.find_spec("onnxruntime")
    source = "installed wheels" if has_wheel else "the system's folders"
    assert (found["status"], found["source"]) == ("ok", source)
