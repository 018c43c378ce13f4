"""Triton from the folder that `devmem install` fills, under a Python that has numpy 2."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import tiny_models
import triton_models
from devmem import triton
from devmem._discovery import installed
from tests.cli.support import Result
from tests.support import ROOT

FORMAT_1 = "format=1\ncopy=copy-0123abcd\nlibrary=nvidia_pytriton.libs/{}\nversion=0.7.0\n"
PATHS = f"{ROOT}{os.pathsep}{ROOT / 'bindings'}"
OFFLINE = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "", "PIP_CONFIG_FILE": os.devnull}
# The system's Python is found whatever the PATH says, so this has the search give only argv[1].
INSTALL = """
import sys
from devmem.cli.install import stub_environment
from devmem.cli.main import main
stub_environment._pythons = lambda: sys.argv[1:2]
sys.exit(main(["install", "triton", "--wheel", *sys.argv[2:]]))
"""
SERVE = """
import numpy as np
from devmem import LibraryError, triton
x, floats = np.float32([[1, 2, 3, 4]]), ("float32", [-1, 4])
with triton.Server(model_repository="onnx") as server:
    server.add_model("add", lambda x: {"y": x + 1}, inputs={"x": floats}, outputs={"y": floats})
    print(np.__version__[0])
    for name in ("add", "double"):
        print(server.model(name).run({"x": x})["y"].to_numpy().tolist())
try:
    triton.Server(model_repository="python").start()
except LibraryError as error:
    print(error)
"""


@pytest.fixture
def python(tmp_path):
    """Runs the Python that has numpy 2, with no index for pip and `tmp_path` as the data folder."""

    def run(*arguments, **variables):
        variables = {**OFFLINE, "DEVMEM_HOME": str(tmp_path), "PYTHONPATH": PATHS, **variables}
        done = subprocess.run(
            [os.environ["DEVMEM_TEST_NUMPY2_PYTHON"], *arguments],
            env={**os.environ, **variables},
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=120,
        )
        return Result(done.returncode, done.stdout, done.stderr)

    return run


@pytest.fixture
def copy(tmp_path):
    """The copy of an install in format 1, which has no environment yet."""
    path, copy = Path(triton.get_library_path()), tmp_path / "tritonserver" / "copy-0123abcd"
    copy.mkdir(parents=True)
    for name in ("nvidia_pytriton.libs", "pytriton"):
        (copy / name).symlink_to(path.parent.parent / name)
    (copy.parent / "current").write_text(FORMAT_1.format(path.name))
    return copy


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    """The wheels of Triton and numpy 1, put together again from what pip unpacked here."""
    packages, folder = Path(triton.get_library_path()).parents[1], tmp_path_factory.mktemp("wheels")
    parts = {"triton": ["nvidia_pytriton*", "pytriton"], "numpy": ["numpy*"]}
    for name, patterns in parts.items():
        with zipfile.ZipFile(folder / name, "w") as archive:
            for path in (it for top in patterns for it in packages.glob(f"{top}/**/*")):
                if not {"__pycache__", "tests"} & {*path.relative_to(packages).parts}:
                    archive.write(path, path.relative_to(packages))
    return folder / "triton", folder / "numpy"


def examined(python, *flags):
    command = *flags, "-m", "devmem", "doctor", "triton", "--json"
    found = json.loads(python(*command).ok())["libraries"]["triton"]
    assert (found["status"], found["source"]) == ("ok", "devmem install"), found
    assert (found["version"][:2], found["problem"]) == ("2.", None)
    return found


def test_an_install_in_format_1_serves_a_python_that_has_numpy_2(copy, python):
    (copy / "environment").symlink_to(sys.prefix)
    found = examined(python)
    assert found["details"]["python"] == str(copy / "environment" / "bin" / "python3")
    assert "with numpy 1." in found["details"]["python_version"]
    assert (found["providers"], found["notes"]) == (["devmem", "onnxruntime", "python"], [])


def test_with_no_environment_all_but_python_backend_models_are_served(copy, python, tmp_path):
    (tmp_path / "onnx" / "double" / "1").mkdir(parents=True)
    (tmp_path / "onnx" / "double" / "1" / "model.onnx").write_bytes(tiny_models.double())
    triton_models.write(tmp_path / "python", "plain")
    *served, refusal = python("-c", SERVE).ok().splitlines()
    assert served == ["2", "[[2.0, 3.0, 4.0, 5.0]]", "[[2.0, 4.0, 6.0, 8.0]]"]
    assert "needs numpy 1" in refusal
    assert "run `devmem install triton`" in refusal

    found = examined(python)
    assert found["providers"] == ["devmem", "onnxruntime"]
    assert found["details"] == {"backends": "devmem (functions), onnxruntime (through devmem)"}
    assert found["notes"] == [f"Python-backend models are unavailable: {refusal}"]


def test_doctor_needs_no_numpy_and_says_what_does(copy, python):
    (copy / "environment").symlink_to(sys.prefix)
    found = examined(python, "-S")
    assert found["providers"] == ["python"]
    assert found["notes"] == [
        f"{it} are unavailable: this Python has no numpy: pip install numpy"
        for it in ("Functions", "ONNX models")
    ]


def test_doctor_fails_if_a_function_gives_a_wrong_result(copy, python, tmp_path):
    fault = "from devmem.triton._backend.function import Function as F\n"
    (tmp_path / "sitecustomize.py").write_text(f"{fault}F._call = lambda _, x, __: {{'y': x['x']}}")
    result = python("-m", "devmem", "doctor", "triton", PYTHONPATH=f"{tmp_path}{os.pathsep}{PATHS}")
    assert result.code == 1
    assert "it gave [1.0, 2.0, -3.5] where [2.0, 4.0, -7.0] is right" in result.out


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("exit 1", "no Python suits"),
        ('[ "$3" = venv ] && exit 1; exec {} "$@"', "made no environment"),
        ('exec {} "$@"', "pip could not get numpy<2"),
    ],
    ids=["no Python", "no venv", "no numpy 1"],
)
def test_install_succeeds_without_the_environment(script, cause, wheels, python, tmp_path):
    candidate = tmp_path / "python3"
    # With that variable, `sys.executable` is this script, which is then asked for the environment.
    lines = "#!/bin/sh", 'export PYTHONEXECUTABLE="$0"' * ("venv" in script), script
    candidate.write_text("\n".join(lines).format(sys.executable))
    candidate.chmod(0o700)
    report, left_out = python("-c", INSTALL, candidate, wheels[0]).ok().split("\nLeft out: ")
    assert "triton: ok" in report
    assert "Python-backend models are unavailable" in report
    for words in ("Python-backend models", cause, "Functions, ONNX", "`devmem install triton`"):
        assert words in left_out
    copy = installed.read(tmp_path / "tritonserver").copy
    assert not {"environment", "downloads"} & {*os.listdir(copy)}


def test_the_environment_can_be_added_later_and_is_then_kept(copy, wheels, python):
    offline = "-c", INSTALL, sys.executable, wheels[0]
    assert "pip could not get numpy<2" in python(*offline, "--python", sys.executable).refused()
    text = python(*offline, "--wheel", wheels[1]).ok()
    assert "with numpy 1." in text
    assert "Left out" not in text

    current = installed.read(copy.parent)
    assert "would be lost" in python(*offline).refused()
    assert installed.read(copy.parent) == current

    for link in Path(current.copy).glob("environment/bin/python*"):  # as if it was uninstalled
        link.unlink()
        link.symlink_to("absent")
    assert "Left out" in python(*offline).ok()
