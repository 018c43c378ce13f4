"""The command on machines that lack a wheel, or that hold it to fewer CPUs."""

import http.server
import json
import os
import platform
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from devmem._discovery import machine
from devmem.cli.console import CommandError
from devmem.cli.install import download, wheels
from tests.cli import support
from tests.cli.support import spawn


@pytest.fixture(autouse=True)
def empty_index(monkeypatch):
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", "wheels")


def test_with_too_old_a_glibc_install_asks_once_and_gives_the_cause(devmem, monkeypatch):
    monkeypatch.setattr(machine, "glibc", lambda: (2, 17))
    message = devmem("install", "onnxruntime").refused()
    assert message.count("Asking pip") == 1
    assert "glibc 2.17: they need glibc 2.27" in message
    assert ("conda-forge" in message, "network" in message) == (True, False)


def test_that_needs_no_pip_to_tell(devmem, monkeypatch):
    monkeypatch.setattr(machine, "processor", lambda: "riscv64")
    monkeypatch.setattr(download, "_pip", lambda: None)
    message = devmem("install", "onnxruntime").refused()
    assert ("Linux on riscv64" in message, "pip" in message) == (True, False)


def test_a_wheel_of_the_users_own_index_is_taken_all_the_same(devmem, monkeypatch):
    monkeypatch.setattr(machine, "glibc", lambda: None)
    support.cudart_wheel("13.0.1")
    assert "Installed nvidia-cuda-runtime 13.0.1" in devmem("install", "cudart").ok()


def test_an_old_pip_is_told_apart(devmem, monkeypatch):
    old = "import sys; print('pip 20.2.4 from /x'); sys.exit('--version' not in sys.argv)"
    monkeypatch.setattr(download, "_pip", lambda: [sys.executable, "-c", old])
    message = devmem("install", "onnxruntime").refused()
    assert message.count("Asking pip") == 1
    assert all(it in message for it in ("pip 20.2 does not know", "--upgrade pip", "conda-forge"))


def test_an_index_without_it_is_not_blamed_on_the_network(devmem, monkeypatch):
    monkeypatch.setattr(download, "any_python", lambda: ["3.14"])
    message = devmem("install", "onnxruntime").refused()
    assert "Its index has no such wheel" in message
    assert ("conda-forge" in message, "network" in message) == (True, False)


@pytest.mark.parametrize(
    ("status", "asked", "words"),
    [(None, 1, "With no network"), (403, 2, "HTTP status 403"), (404, 2, "has no such wheel")],
)
def test_an_index_that_is_deaf_or_refuses_is_told_from_an_empty_one(
    status, asked, words, devmem, monkeypatch
):
    class Index(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(status)

    with http.server.HTTPServer(("127.0.0.1", 0), Index) as server:
        settings = {"INDEX_URL": f"http://127.0.0.1:{server.server_port}", "RETRIES": "0"}
        for name, value in {**settings, "EXTRA_INDEX_URL": "", "NO_INDEX": "0"}.items():
            monkeypatch.setenv(f"PIP_{name}", value)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(download, "any_python", lambda: ["3.14", "3.13"])
        serving = threading.Thread(target=server.serve_forever)
        serving.start() if status else server.server_close()
        try:
            message = devmem("install", "onnxruntime").refused()
        finally:
            if status:
                server.shutdown()
    assert (message.count("Asking pip"), words in message) == (asked, True)


@pytest.mark.parametrize(
    ("kernel", "own"), [("x86_64", "manylinux2014_i686"), ("aarch64", "linux_armv7l")]
)
def test_a_32_bit_python_takes_its_own_wheel_and_not_the_kernels(kernel, own, monkeypatch):
    fitting, wide = (
        wheels.read(support.wheel("some", "1", {}, f"py3-none-{it}"))
        for it in (own, f"linux_{kernel}")
    )
    monkeypatch.setattr(platform, "machine", lambda: kernel)
    monkeypatch.setattr(sys, "maxsize", 2**31 - 1)
    fitting.check_platform()
    with pytest.raises(
        CommandError, match=f"is for linux_{kernel}, and this is Linux on {own[-4:]}|armv7l"
    ):
        wide.check_platform()


def test_the_doctor_shows_the_threads_and_their_source(devmem, monkeypatch):
    def threads(**options):
        found = json.loads(spawn("doctor", "onnxruntime", "--json", **options).out)
        return found["libraries"]["onnxruntime"]["details"]["threads"]

    monkeypatch.delenv("DEVMEM_NUM_THREADS", raising=False)
    if os.cpu_count() > 1:
        one = {min(os.sched_getaffinity(0))}
        held = threads(preexec_fn=lambda: os.sched_setaffinity(0, one))
        assert held.startswith("1 (the affinity mask, with 1 of ")
    assert threads(env={"DEVMEM_NUM_THREADS": "3"}) == "3 (DEVMEM_NUM_THREADS)"
    monkeypatch.setenv("DEVMEM_NUM_THREADS", "many")
    result = devmem("doctor", "onnxruntime")
    assert (result.code, "Correct DEVMEM_NUM_THREADS" in result.out) == (1, True)


@pytest.mark.parametrize("module", ["ctypes", "argparse", "devmem.cli.subcommands"])
def test_ctrl_c_while_the_command_starts_is_silent(module):
    Path("sitecustomize.py").write_text(
        "import os, sys\n"
        f"sys.modules.pop({module!r}, None)\n"
        "sys.addaudithook(lambda event, arguments: event == 'import' and 'devmem' in sys.modules\n"
        f"    and arguments[0] == {module!r} and os.kill(os.getpid(), {int(signal.SIGINT)}))\n"
    )
    paths = os.pathsep.join(map(str, (Path.cwd(), support.ROOT, support.ROOT / "bindings")))
    done = subprocess.run(
        [sys.executable, "-m", "devmem", "inspect", "double.onnx"],
        env={**os.environ, "PYTHONPATH": paths},
        capture_output=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell may ignore it
    )
    assert (done.returncode, done.stdout, done.stderr) == (-signal.SIGINT, b"", b"")
