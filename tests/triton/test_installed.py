"""Triton from the folder that `devmem install` fills."""

import json
import os
import subprocess
import sys
from pathlib import Path

from devmem import triton

FORMAT_1 = "format=1\ncopy=copy-0123abcd\nlibrary=nvidia_pytriton.libs/{}\nversion=0.7.0\n"


def test_an_install_in_format_1_serves_a_python_that_has_numpy_2(tmp_path):
    path, copy = Path(triton.get_library_path()), tmp_path / "tritonserver" / "copy-0123abcd"
    copy.mkdir(parents=True)
    for name in ("nvidia_pytriton.libs", "pytriton"):
        (copy / name).symlink_to(path.parent.parent / name)
    (copy / "environment").symlink_to(sys.prefix)
    (copy.parent / "current").write_text(FORMAT_1.format(path.name))

    command = [
        os.environ["DEVMEM_TEST_NUMPY2_PYTHON"],
        "-m",
        "devmem",
        "doctor",
        "triton",
        "--json",
    ]
    env = {**os.environ, "DEVMEM_HOME": str(tmp_path)}
    report = json.loads(subprocess.run(command, capture_output=True, env=env).stdout)
    found = report["libraries"]["triton"]
    assert (found["status"], found["source"]) == ("ok", "devmem install"), found
    assert report["numpy"].startswith("2.")
    assert "with numpy 1." in found["details"]["python_version"]
    assert (found["providers"], found["version"][:2]) == (["python"], "2.")
