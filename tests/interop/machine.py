"""An environment in which other people's packages run on the shim, and on the official package."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.cli.support import Result
from tests.support import ROOT

PROGRAMS = Path(__file__).with_name("programs")
SETTINGS = {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "NUMBA_DISABLE_JIT": "1",  # or importing rembg compiles, for a minute, what it will not use
    "ORT_DISABLE_TELEMETRY": "1",
}


class Machine:
    """A virtual environment with devmem, where pip finds no official package that it may use."""

    def __init__(self, folder):
        self.folder, self.official = folder, folder / "official"
        hidden = ("PYTHON", "DEVMEM_", "CONDA_", "LD_LIBRARY_PATH")
        self.variables = {
            **{key: value for key, value in os.environ.items() if not key.startswith(hidden)},
            "PATH": f"{folder / 'venv' / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "DEVMEM_HOME": str(folder / "home"),
            "PIP_NO_BINARY": "onnxruntime,onnxruntime-gpu",  # and they have no source releases
        }
        self.run(sys.executable, "-m", "venv", "venv").ok()
        self.run("pip", "install", ROOT).ok()

    def install(self, *requirements, shim=()):
        """Installs those on the shim, and the official package of its release in a folder apart."""
        self.run("devmem", "install", "onnxruntime").ok()
        version = re.search(r"\d+\.\d+\.\d+", self.run("devmem", "shim", *shim).ok())[0]
        self.run("pip", "install", "--no-compile", *requirements).ok()
        self.run("pip", "check").ok()
        assert not list(self.folder.rglob("onnxruntime_pybind11_state*.so"))
        apart = "--no-deps", "--target", self.official, f"onnxruntime=={version}"
        self.run("pip", "install", *apart, PIP_NO_BINARY="").ok()
        return self

    def run(self, *command, cwd=None, **variables):
        done = subprocess.run(
            command,
            capture_output=True,
            text=True,
            cwd=cwd or self.folder,
            env={**self.variables, **variables},
        )
        return Result(done.returncode, done.stdout, done.stderr)

    def offline(self, *command, **variables):
        """Its output. It starts in an empty folder, which is its home, so it finds no cache."""
        with tempfile.TemporaryDirectory(dir=self.folder) as home:
            return self.run(*command, cwd=home, HOME=home, **SETTINGS, **variables).ok()

    def traced(self, *command, **variables):
        """Its output, and how many processes loaded libonnxruntime and the compiled module."""
        logs = self.folder / "logs"
        shutil.rmtree(logs, ignore_errors=True)
        logs.mkdir()
        trace = {"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": str(logs / "loaded")}
        output = self.offline(*command, **trace, **variables)
        lines = [line for log in logs.iterdir() for line in log.read_text().splitlines()]
        started = [it for it in lines if "calling init:" in it]
        names = ("/libonnxruntime.so", "/onnxruntime_pybind11_state")
        return output, *(sum(name in it for it in started) for name in names)

    def compare(self, *command, processes=1):
        """The command's output, which is the same with the official package and with the shim."""
        theirs, _, compiled = self.traced(*command, PYTHONPATH=str(self.official))
        assert compiled >= processes
        ours, library, compiled = self.traced(*command)
        assert ours == theirs, f"official:\n{theirs}\nshim:\n{ours}"
        assert compiled == 0
        assert library >= processes
        return ours
