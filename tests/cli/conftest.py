import pytest

import tiny_models
from devmem.cli.main import main
from tests.cli.support import Result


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
        return Result(main(list(map(str, arguments))), *capfd.readouterr())

    return run
