"""Arguments, exit codes, signals and the standard streams."""

import os
import re
import shlex
import signal
from pathlib import Path

import numpy as np
import pytest

from devmem import __version__
from tests.cli.support import finish, identity, model, spawn, started
from tests.ort.models import ENDLESS
from tests.support import ROOT


@pytest.mark.parametrize(
    "command", ["doctor", "install", "uninstall", "shim", "exec", "inspect", "run", "compare"]
)
def test_each_command_is_listed_and_has_help_with_examples(command, devmem):
    assert command in devmem("--help").ok()
    assert f"examples:\n  devmem {command}" in devmem(command, "--help").ok()


def test_version(devmem):
    assert devmem("--version").ok() == f"devmem {__version__}\n"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "commands"),
        ("docter", "invalid choice"),
        ("doctor onnx", "choose from onnxruntime, cudart, triton, tensorrt"),
        ("install", "LIBRARY"),
        ("install x.whl", "--wheel"),
        ("install onnxruntime --version '1.2 other'", "not a version"),
        ("shim --remove --wheel here", "not allowed with"),
        ("run double.onnx --repeat 0", "from 1 to"),
        ("run double.onnx --max-input-size big", "not a size"),
        ("run double.onnx -o double.onnx", "must end in .npz"),
    ],
)
def test_wrong_arguments_exit_with_2(arguments, words, devmem):
    assert words in devmem(*shlex.split(arguments)).refused(2)


@pytest.mark.parametrize(
    "arguments", ["run double.onnx x=[[1,2,3,4]]", "inspect double.onnx --json"]
)
def test_a_closed_pipe_ends_it_quietly(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        assert spawn(*arguments.split(), stdout=pipe) == (141, "", "")


@pytest.mark.uses("POSIX files")
def test_a_full_disk_under_standard_output_is_one_line():
    with open("/dev/full", "wb") as full:
        result = spawn("inspect", "double.onnx", stdout=full)
    assert result.refused() == "devmem: error: No space left on device\n"


@pytest.mark.uses("POSIX signals")
def test_ctrl_c_ends_a_native_call_at_once_and_quietly():
    np.save("x.npy", np.float64([1]))
    Path("out.npz").write_text("precious")
    with started("run", model(ENDLESS), "x.npy", "-o", "out.npz") as process:
        assert b"converted" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert finish(process) == (-signal.SIGINT, "", "")
    assert Path("out.npz").read_text() == "precious"


def test_text_that_the_terminal_cannot_encode_is_escaped():
    result = spawn("run", identity("string"), 'x=["é"]', env={"PYTHONIOENCODING": "ascii"})
    assert result.ok() == "y: string [1]\n  ['\\xe9']\n"


def test_without_numpy_run_says_so():
    assert "needs numpy" in spawn("run", "double.onnx", bare=True).refused()


def test_the_sessions_in_the_manual_are_true(devmem):
    page = (ROOT / "docs" / "command.md").read_text("utf-8")
    sessions = "".join(re.findall(r"```console\n(.*?)```", page, re.DOTALL)).split("$ devmem ")[1:]
    assert sessions
    for session in sessions:
        command, _, expected = session.partition("\n")
        assert devmem(*shlex.split(command)).ok() == expected
