"""`tools/dev gpu` itself, on a machine that is made up here. `tools/dev rehearsal` runs this.

That machine's one GPU and its TensorRT are the doubles, which the tests are not told. It has no
managed memory, no compiler, no .cache, no devmem in its Python, and only the packages that the
command is documented to need. So a test that leans on any of those fails here, and not on hardware.
"""

import importlib.metadata
import os
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import gpu
from tests.cuda import targets as cuda_targets
from tests.support import ROOT
from tests.tensorrt import targets

PACKAGES = ("numpy", "pytest", "hypothesis", "onnx", "onnxruntime")
SECONDS = 280  # within this test's own limit, whose kill would leave the part running
# Every other function is found in the double, which this links to.
ONE_PLAIN_GPU = """
int cudaGetDeviceCount(int *count) { return *count = 1, 0; }
int cudaMallocManaged(void) { return 801; /* cudaErrorNotSupported */ }
"""


def make_python(folder):
    """A virtual environment with links to this one's PACKAGES, and to what they require."""
    venv.create(folder, symlinks=True)
    site = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    waiting = list(PACKAGES)
    while waiting:
        package = importlib.metadata.distribution(waiting.pop())
        for top in {it.parts[0] for it in package.files} - {"..", "__pycache__"}:
            if not (site / top).exists():
                (site / top).symlink_to(package.locate_file(top))
        required = map(Requirement, package.requires or ())
        waiting += [
            it.name for it in required if not it.marker or it.marker.evaluate({"extra": ""})
        ]
    return folder / "bin" / "python"


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    """The environment variables of that machine, with no TensorRT."""
    root = tmp_path_factory.mktemp("machine")
    cudart, double = root / "libcudart.so.13", cuda_targets.build_double(targets.CUDA)
    command = ["cc", "-shared", "-fPIC", "-xc", "-", "-xnone", "-Wl,--no-as-needed", double]
    subprocess.run([*command, "-o", cudart], input=ONE_PLAIN_GPU, text=True, check=True)
    python = make_python(root / "venv")
    for compiler in ("cc", "c++"):
        python.with_name(compiler).symlink_to("/bin/false")
    return {
        "PATH": f"{python.parent}{os.pathsep}{os.defpath}",
        "HOME": str(root),
        "DEVMEM_CUDART": str(cudart),
        "DEVMEM_TENSORRT": str(root / "no TensorRT"),
        "DEVMEM_TEST_CACHE": str(root / "no cache"),
        "DEVMEM_TEST_DELAY_MS": "1",  # the double's streams are never early
    }


def run(folder, variables, *arguments):
    """The exit code and each part's status. The logs are printed, for a failure to show."""
    command = [ROOT / "tools" / "dev", "gpu", f"--seconds={SECONDS}", *arguments]
    code = subprocess.run(command, env={**variables, "OUT": str(folder)}).returncode
    for log in folder.glob("*.log"):
        print(*(it for it in log.read_text().splitlines() if " PASSED " not in it), sep="\n")
    rows = [it.split(" | ") for it in (folder / "summary.md").read_text().splitlines()[2:]]
    return code, {name.strip("| "): status for name, status, *_ in rows}


def test_it_passes_at_the_first_try_and_names_what_is_absent(machine, tmp_path):
    expected = {**dict.fromkeys(gpu.parts(), "absent"), "doctor": "passed", "cuda": "passed"}
    assert run(tmp_path, machine) == (0, expected)


def test_the_tensorrt_part_passes_where_there_is_a_tensorrt(machine, tmp_path):
    variables = {**machine, "DEVMEM_TENSORRT": str(targets.install_double(tmp_path, "1.7"))}
    assert run(tmp_path / "out", variables, "tensorrt") == (0, {"tensorrt": "passed"})


def test_with_no_gpu_no_part_passes(machine, tmp_path):
    variables = {**machine, "DEVMEM_CUDART": str(tmp_path)}
    assert run(tmp_path, variables) == (1, dict.fromkeys(gpu.parts(), "failed"))
