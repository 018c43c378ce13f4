"""Installs devmem as a user would: outside the checkout, with no compiler on the path."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest

import tiny_models
from devmem import ort
from tests.support import ROOT

PROGRAM = """
import sys, devmem
from devmem import Buffer, LibraryError, ort

assert devmem.__file__.startswith(sys.prefix)
x = Buffer.from_array([[1, 2, 3, 4]], dtype="float32")
try:
    print(ort.InferenceSession("model.onnx").run(None, {"x": x})[0].tolist())
except LibraryError as error:
    print(x.to_numpy().tolist(), error)
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as it is now, committed to a new repository."""
    path = tmp_path_factory.mktemp("source") / "devmem"
    shutil.copytree(ROOT, path, ignore=shutil.ignore_patterns(".*", "__pycache__", "dist"))
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "Test"]):
        run("git", *command, cwd=path)
    return path


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, repository)
    return next(folder.glob("*.whl"))


def test_the_wheel_is_pure_python_and_needs_only_numpy(wheel):
    assert wheel.name.endswith("-py3-none-any.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        metadata = archive.read(next(it for it in names if it.endswith("METADATA"))).decode()
    code = [name for name in names if ".dist-info/" not in name]
    assert {name.split("/")[0] for name in code} == {"devmem", "devmem_raw"}
    assert {name.rsplit(".")[-1] for name in code} == {"py", "typed"}
    required = [it for it in metadata.splitlines() if "Requires-Dist" in it and "extra" not in it]
    assert required == ["Requires-Dist: numpy>=1.24"]


def test_the_wheel_has_the_files_that_nothing_imports(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        entries = archive.read(next(it for it in names if it.endswith("entry_points.txt")))
    assert b"[pyinstaller40]" in entries
    for folder in ("devmem/cli/standin/startup", "devmem/_pyinstaller"):
        assert {str(it.relative_to(ROOT)) for it in (ROOT / folder).rglob("*.py")} <= set(names)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_a_model_or_says_what_to_install(
    source, wheel, repository, tmp_path
):
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    tools = tmp_path / "venv" / "bin"
    (tools / "git").symlink_to(shutil.which("git"))
    (tmp_path / "model.onnx").write_bytes(tiny_models.double())
    hidden = ("PYTHON", "DEVMEM_", "CONDA_", "LD_LIBRARY_PATH")
    env = {key: value for key, value in os.environ.items() if not key.startswith(hidden)}
    pins = (ROOT / "tools" / "pins" / "test.txt").as_uri()
    env.update(PATH=str(tools), PIP_CONSTRAINT=pins, PIP_BUILD_CONSTRAINT=pins)
    requirement = wheel if source == "wheel" else f"git+{repository.as_uri()}"
    run(tools / "pip", "install", "--no-compile", requirement, env=env)

    message = run(tools / "python", "-c", PROGRAM, env=env, cwd=tmp_path)
    assert message.startswith("[[1.0, 2.0, 3.0, 4.0]] cannot load libonnxruntime")
    assert 'pip install "onnxruntime' in message

    shutil.copy(ort.get_library_path(), tmp_path / "libonnxruntime.so")
    env["DEVMEM_ONNXRUNTIME"] = str(tmp_path)
    assert run(tools / "python", "-c", PROGRAM, env=env, cwd=tmp_path) == "[[2.0, 4.0, 6.0, 8.0]]\n"
