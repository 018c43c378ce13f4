"""`devmem install` with the makers' own wheels, which are large. `tools/dev installs` runs this."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import triton_models
from tests.cli.support import Result
from tests.support import ROOT

SERVE = """
import numpy as np
from devmem.triton import Server
with Server(model_repository="models") as server:
    y = server.model("plain").run({"x": np.float32([1, 2])})["y"]
print(np.__version__[0], y.to_numpy().tolist())
"""


def run(*command, **variables):
    hidden = ("PYTHONPATH", "DEVMEM_ONNXRUNTIME", "DEVMEM_CUDART", "CONDA_PREFIX")
    env = {key: value for key, value in os.environ.items() if key not in hidden}
    done = subprocess.run(command, capture_output=True, text=True, env={**env, **variables})
    return Result(done.returncode, done.stdout, done.stderr)


def environment(python, *packages):
    """The folder of programs of a new one, with devmem in it."""
    run(python, "-m", "venv", "venv").ok()
    tools = Path("venv", "bin").absolute()
    run(tools / "pip", "install", "--no-compile", ROOT, *packages).ok()
    return tools


def examined(tools, name, **variables):
    return json.loads(run(tools / "devmem", "doctor", name, "--json", **variables).out)[
        "libraries"
    ][name]


def test_python_3_9_runs_the_newest_onnxruntime(home):
    tools = environment(os.environ["DEVMEM_TEST_OLD_PYTHON"], "onnxruntime")
    assert "is not used" in run(tools / "devmem", "install", "onnxruntime").ok()
    assert examined(tools, "onnxruntime")["version"] == "1.19.2"
    chosen = examined(tools, "onnxruntime", DEVMEM_ONNXRUNTIME=str(home / "onnxruntime"))
    assert int(chosen["version"].split(".")[1]) >= 24

    run(tools / "pip", "uninstall", "--yes", "onnxruntime").ok()
    assert examined(tools, "onnxruntime")["path"] == chosen["path"]
    assert "[[2., 4., 6., 8.]]" in run(tools / "devmem", "run", "double.onnx", "x=[[1,2,3,4]]").ok()
    run(tools / "devmem", "install", "onnxruntime", "--version", "1.20").ok()
    assert examined(tools, "onnxruntime")["version"].startswith("1.20.")


def test_the_gpu_build_loads_its_provider_or_names_what_that_lacks(devmem, home, monkeypatch):
    monkeypatch.setenv("DEVMEM_ONNXRUNTIME", str(home / "onnxruntime"))
    text = " ".join(devmem("install", "onnxruntime", "--gpu").ok().split())
    assert "CUDAExecutionProvider" in text
    assert re.search(r"cuda provider (works|lacks libcu)", text)


@pytest.mark.parametrize("major", ["11", "12", "13"])
def test_each_cuda_runtime(major, devmem, home, monkeypatch):
    monkeypatch.setenv("DEVMEM_CUDART", str(home / "cudart"))
    assert f"version {major}." in " ".join(
        devmem("install", "cudart", "--version", major).ok().split()
    )
    assert list(home.rglob("L[Ii][Cc][Ee][Nn]*"))


def test_triton_beside_numpy_2_whose_models_see_the_users_packages():
    tools = environment(os.environ["DEVMEM_TEST_OLD_PYTHON"], "numpy>=2", "six")
    run(tools / "devmem", "install", "triton").ok()
    triton_models.write(Path("models"), "plain", prelude="import six")
    assert run(tools / "python", "-c", SERVE).ok() == "2 [2.0, 4.0]\n"


def test_what_was_added_for_tritons_models_outlasts_an_install():
    old = os.environ["DEVMEM_TEST_OLD_PYTHON"]
    tools = environment(old)
    run(tools / "devmem", "install", "triton").ok()
    python = examined(tools, "triton")["details"]["python"]
    run(tools / "pip", "--python", python, "install", "six").ok()

    other = run(tools / "devmem", "install", "triton", "--python", sys.executable)
    assert "would be lost" in other.refused()
    run(tools / "devmem", "install", "triton").ok()
    assert not os.path.exists(python)
    run(examined(tools, "triton")["details"]["python"], "-c", "import six, numpy").ok()


def test_triton_offline_from_a_python_that_has_no_numpy_1(home):
    tools, old = (
        environment(os.environ["DEVMEM_TEST_NEW_PYTHON"]),
        os.environ["DEVMEM_TEST_OLD_PYTHON"],
    )
    fetch = "download", "--no-deps", "--only-binary=:all:", "--python-version=3.9"
    run(sys.executable, "-m", "pip", *fetch, "nvidia-pytriton", "numpy<2").ok()
    arguments = [
        tools / "devmem",
        "install",
        "triton",
        *(f"--wheel={it}" for it in Path().glob("*.whl")),
    ]
    offline = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "", "PIP_CONFIG_FILE": os.devnull}

    message = run(*arguments, "--python", tools / "python", **offline).refused()
    assert "is not for Python 3.13" in message
    assert not (home / "tritonserver").exists()

    run(*arguments, PATH=f"{tools}:{os.path.dirname(old)}:{os.defpath}", **offline).ok()
    triton_models.write(Path("models"), "plain")
    assert run(tools / "python", "-c", SERVE).ok() == "2 [2.0, 4.0]\n"
    assert examined(tools, "triton")["details"]["python_version"].startswith("3.9.")
