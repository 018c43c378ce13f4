import os

import pytest

import tiny_models
from devmem.cli.main import main
from tests.cli.support import Result
from tests.support import without_noise


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Each test has a data folder and a working directory of its own."""
    monkeypatch.setenv("DEVMEM_HOME", str(tmp_path / "mes données"))
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    (tmp_path / "work" / "double.onnx").write_bytes(tiny_models.double())
    return tmp_path / "mes données"


@pytest.fixture
def devmem(capfd):
    """Runs the command in this process."""

    def run(*arguments):
        code = main(list(map(str, arguments)))
        out, err = (it.replace(os.linesep, "\n") for it in capfd.readouterr())
        return Result(code, out, without_noise(err))

    return run
