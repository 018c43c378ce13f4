import contextlib
import json
import locale
import os
import platform
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path
from typing import NamedTuple

import pytest

import tiny_models
from devmem import cuda
from tests.support import ROOT, WINDOWS, without_noise

PLATFORM = "win_amd64" if WINDOWS else f"manylinux2014_{platform.machine()}"
LOADER_PATH = "PATH" if WINDOWS else "LD_LIBRARY_PATH"
VENV_PYTHON = Path("venv", "Scripts/python.exe" if WINDOWS else "bin/python")


def library_name(stem, version=""):
    return f"{stem}.dll" if WINDOWS else f"lib{stem}.so{version}"


class Result(NamedTuple):
    code: int
    out: str
    err: str

    def ok(self):
        assert self.code == 0, self.out + self.err
        return self.out

    def json(self, code=0):
        """The report, which must be strict JSON and all of standard output."""
        assert self.code == code, self.out + self.err
        report = json.loads(self.out, parse_constant=pytest.fail)
        assert report["format"] == 1
        return report

    def refused(self, code=1):
        assert (self.code, self.out) == (code, ""), self.out + self.err
        assert "Traceback" not in self.err
        return self.err


@contextlib.contextmanager
def started(*arguments, bare=False, env=None, **options):
    """A `bare` Python has no site-packages: no numpy, no pip and no maker's wheel."""
    hidden = ("DEVMEM_ONNXRUNTIME", "DEVMEM_CUDART", "CONDA_PREFIX", "LD_LIBRARY_PATH") * bare
    variables = {key: value for key, value in os.environ.items() if key not in hidden}
    variables.update(PYTHONPATH=f"{ROOT}{os.pathsep}{ROOT / 'bindings'}", **env or {})
    command = [sys.executable, *["-S"] * bare, "-m", "devmem", *map(str, arguments)]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # A shell's background jobs ignore SIGINT, and nohup ignores SIGHUP. A child inherits an
    # ignored signal, but gets the default action for one that has a handler.
    stops = [it for it in signal.Signals if it.name in ("SIGINT", "SIGTERM", "SIGHUP")]
    previous = {it: signal.signal(it, signal.default_int_handler) for it in stops}
    process = subprocess.Popen(command, env=variables, **{**pipes, **options})
    for number, handler in previous.items():
        signal.signal(number, handler)
    with process:
        try:
            yield process
        finally:
            process.kill()


def text_of(output):
    """What a child printed, in the platform's encoding and with its line endings."""
    text = output.decode(locale.getpreferredencoding(False) if WINDOWS else "utf-8")
    return without_noise(text.replace(os.linesep, "\n"))


def finish(process, given=b""):
    streams = process.communicate(given, timeout=120)
    return Result(process.returncode, *(text_of(it or b"") for it in streams))


def spawn(*arguments, given=b"", **options):
    with started(*arguments, **options) as process:
        return finish(process, given)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def model(graph, path="model.onnx", **options):
    Path(path).write_bytes(tiny_models.build(graph, **options))
    return path


def identity(onnx_type):
    graph = f"same ({onnx_type}[] x) => ({onnx_type}[] y) {{ y = Identity(x) }}"
    return model(graph)


def compiled(name, on_load):
    """A library that runs those C statements as it loads."""
    source = f"""
        #include <signal.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <unistd.h>
        __attribute__((constructor)) static void start(void) {{ {on_load} }}
    """
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-xc", "-", "-o", name], input=source.encode(), check=True
    )
    return Path(name).resolve()


def wheel(project, version, members, tag=f"py3-none-{PLATFORM}"):
    stem = f"{project.replace('-', '_')}-{version}"
    path = Path("wheels", f"{stem}-{tag}.whl").resolve()
    path.parent.mkdir(exist_ok=True)
    identity = f"Name: {project}\nVersion: {version}\n"
    metadata = {
        f"{stem}.dist-info/METADATA": f"Metadata-Version: 2.1\n{identity}",
        f"{stem}.dist-info/WHEEL": f"Wheel-Version: 1.0\nTag: {tag}\n",
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in {**metadata, **members}.items():
            archive.writestr(name, content.read_bytes() if isinstance(content, Path) else content)
    return path


def cudart_wheel(version, library=None, project="nvidia-cuda-runtime", extra=None, **options):
    """By default it has the real library, which is the smallest that can be installed."""
    name = "bin/x86_64/cudart64_13.dll" if WINDOWS else "lib/libcudart.so.13"
    members = {f"nvidia/cu13/{name}": library or Path(cuda.get_library_path())}
    return wheel(project, version, {**members, **(extra or {})}, **options)


def tree(folder):
    return sorted(it.relative_to(folder).as_posix() for it in folder.rglob("*") if it.is_file())
