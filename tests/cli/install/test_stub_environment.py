"""When `install triton` may not leave its environment out. These all end before the library loads.

tests/triton/test_installed.py has the installs that succeed.
"""

import os
import sys
from pathlib import Path

import pytest

from devmem.cli.install import stub_environment
from tests.cli import support

pytestmark = pytest.mark.uses("glibc")


@pytest.fixture
def install(devmem, monkeypatch):
    """Installs a wheel whose Python backend suits no Python here."""
    members = {
        "nvidia_pytriton.libs/libtritonserver-0123abcd.so": "",
        "pytriton/tritonserver/python_backend_stubs/2.7/triton_python_backend_stub": "",
    }
    path = support.wheel("nvidia-pytriton", "0.7.0", members)
    monkeypatch.setattr(stub_environment, "_pythons", lambda: [sys.executable])
    return lambda *arguments: devmem("install", "triton", "--wheel", path, *arguments)


def test_a_python_that_was_named_must_suit(install, home):
    assert "serves Python 2.7, not" in install("--python", sys.executable).refused()
    assert "cannot run" in install("--python", "absent").refused()
    assert not (home / "tritonserver").exists()


@pytest.mark.parametrize(
    ("version", "words"), [("2.0.0", "needs numpy 1"), ("1.26.4", "no Python suits")]
)
def test_a_numpy_wheel_that_was_given_must_suit(version, words, install, home):
    assert words in install("--wheel", support.wheel("numpy", version, {})).refused()
    assert not (home / "tritonserver").exists()


@pytest.mark.parametrize(
    ("python", "package"),
    [(sys.executable, "numpy"), ("uninstalled", "mine")],
    ids=["its Python exists", "it has the user's packages"],
)
def test_an_environment_is_not_given_up_for_none(python, package, install, home):
    environment = home / "tritonserver" / "copy-0123abcd" / "environment"
    (environment / "lib" / "python3.11" / "site-packages" / package).mkdir(parents=True)
    (environment / "bin").mkdir()
    os.symlink(python, environment / "bin" / "python3")
    record = "format=1\ncopy=copy-0123abcd\nlibrary=libtritonserver.so\nversion=0.7.0\n"
    Path(home, "tritonserver", "current").write_text(record)
    before = sorted((home / "tritonserver").rglob("*"))

    message = install().refused()
    assert "no Python suits" in message
    assert f"{environment} and its packages would be lost" in message
    assert "devmem uninstall triton" in message
    assert sorted((home / "tritonserver").rglob("*")) == before
    assert Path(home, "tritonserver", "current").read_text() == record
