"""`devmem shim`, in virtual environments that have devmem and numpy and no pip of their own."""

import importlib.metadata
import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from devmem import ort
from devmem.cli import signals
from devmem.cli.standin import shim, wheels
from tests.cli.support import VENV_PYTHON, Result, wheel
from tests.support import ROOT, WINDOWS, without_noise

VERSION = ort.get_version_string()
OFFICIAL = {"onnxruntime/__init__.py": "official = True"}
USE = """
import importlib.metadata, onnxruntime, devmem.ort
from onnxruntime.capi.onnxruntime_pybind11_state import Fail
assert issubclass(onnxruntime.InferenceSession, devmem.ort.InferenceSession)
assert Fail is devmem.ort.Fail
session = onnxruntime.InferenceSession("double.onnx")
print(importlib.metadata.version("onnxruntime"), session.run(None, {"x": [[1, 2, 3, 4]]})[0].sum())
"""
FIND = """
import importlib.util, pathlib
(folder,) = importlib.util.find_spec("onnxruntime").submodule_search_locations
print(*(it.resolve(strict=True) for it in pathlib.Path(folder, "capi").glob("libonnxruntime.so*")))
"""


class Environment:
    def __init__(self):
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", "venv"], check=True)
        self.executable = VENV_PYTHON.absolute()
        (self.packages,) = {it.resolve() for it in Path("venv").glob("*/**/site-packages")}
        (self.packages / "devmem.pth").write_text(f"{ROOT}\n{ROOT / 'bindings'}\n")
        for path in Path(importlib.metadata.distribution("numpy").locate_file("")).glob("numpy*"):
            if not WINDOWS:
                (self.packages / path.name).symlink_to(path)
            elif path.is_dir():  # only some users may make symbolic links there
                shutil.copytree(path, self.packages / path.name, copy_function=os.link)

    def run(self, *command, **variables):
        env = {it: os.environ[it] for it in os.environ if not it.startswith(("PYTHON", "PIP_"))}
        env.update(DEVMEM_ONNXRUNTIME=ort.get_library_path(), PIP_CONFIG_FILE=os.devnull)
        done = subprocess.run(command, capture_output=True, text=True, env={**env, **variables})
        return Result(done.returncode, done.stdout, without_noise(done.stderr))

    def python(self, code):
        return self.run(self.executable, "-c", code)

    def devmem(self, *arguments, **variables):
        return self.run(self.executable, "-m", "devmem", *arguments, **variables)

    def pip(self, *arguments):
        own = sys.executable, "-m", "pip", "--python", self.executable
        return self.run(*own, *arguments, PIP_NO_INDEX="1", PIP_DISABLE_PIP_VERSION_CHECK="1")

    def contents(self):
        return {
            os.path.join(folder, name): name in files and Path(folder, name).read_bytes()
            for folder, folders, files in os.walk(self.packages)
            for name in folders + files
        }


@pytest.fixture
def venv():
    return Environment()


@pytest.fixture
def site_packages(monkeypatch):
    """The folder in which a command that runs in this process puts the shim."""
    folder = Path("site-packages").resolve()
    folder.mkdir()
    monkeypatch.setattr(shim, "_site_packages", lambda: folder)
    return folder


def installable(project, version, members, requires=None):
    info = f"{project.replace('-', '_')}-{version}.dist-info"
    metadata = f"Metadata-Version: 2.1\nName: {project}\nVersion: {version}\n"
    metadata += f"Requires-Dist: {requires}\n" if requires else ""
    files = {**members, f"{info}/METADATA": metadata, f"{info}/RECORD": ""}
    return wheel(project, version, files, "py3-none-any")


def test_pip_installs_what_requires_onnxruntime_and_removal_leaves_nothing(venv):
    app, before = installable("app", "1", {}, "onnxruntime>=1.16"), venv.contents()
    assert "No matching distribution found for onnxruntime" in venv.pip("install", app).err
    for _ in range(2):
        assert venv.devmem("shim").ok() == f"Installed onnxruntime {VERSION} in {venv.packages}\n"
    venv.pip("install", app).ok()
    venv.pip("check").ok()
    assert venv.python(USE).ok() == f"{VERSION} 20.0\n"
    assert "Not the official package" in venv.pip("show", "onnxruntime").ok()

    venv.pip("uninstall", "--yes", "app").ok()
    assert "Removed" in venv.devmem("shim", "--remove", DEVMEM_ONNXRUNTIME="/nowhere").ok()
    assert venv.contents() == before
    assert "no shim to remove" in venv.devmem("shim", "--remove").err


def test_it_costs_other_programs_nothing(venv):
    modules = "import sys; print(sorted(sys.modules), sys.meta_path[3:], sys.path)"
    before = venv.python(modules).ok().count(",")
    venv.devmem("shim").ok()
    assert venv.python(modules).ok().count(",") == before


def test_threads_that_import_it_together_all_get_devmem(venv):
    venv.devmem("shim").ok()
    code = """if True:
        import concurrent.futures, importlib
        def use(_):
            import onnxruntime
            return onnxruntime.RunOptions
        assert len(set(concurrent.futures.ThreadPoolExecutor(8).map(use, range(8)))) == 1
        assert importlib.reload(importlib.import_module("onnxruntime")).RunOptions
    """
    venv.python(code).ok()


def test_pip_can_uninstall_it_or_replace_it_with_the_official_package(venv):
    before = venv.contents()
    venv.devmem("shim").ok()
    venv.python(USE).ok()
    venv.pip("uninstall", "--yes", "onnxruntime").ok()
    assert venv.contents() == before

    venv.devmem("shim").ok()
    venv.pip("install", installable("onnxruntime", "1.99.0", OFFICIAL)).ok()
    venv.python("from onnxruntime import official").ok()
    assert not list(venv.packages.glob(f"onnxruntime-{VERSION}*"))
    assert {*os.listdir(venv.packages / "onnxruntime")} <= {"__init__.py", "__pycache__"}


@pytest.mark.parametrize("project", ["onnxruntime", "onnxruntime-gpu"])
def test_the_official_package_is_never_touched(project, venv):
    venv.pip("install", installable(project, "1.99.0", OFFICIAL)).ok()
    before = venv.contents()
    message = venv.devmem("shim").refused()
    steps = ["devmem install onnxruntime", f"pip uninstall {project}\n", "devmem exec --"]
    assert sorted(steps, key=message.index) == steps
    venv.devmem("shim", "--remove").ok()
    assert venv.contents() == before


def test_removal_spares_a_package_that_was_installed_over_it(venv):
    venv.devmem("shim").ok()
    venv.pip("install", installable("onnxruntime-gpu", "1.99.0", OFFICIAL)).ok()
    assert "shim" not in venv.devmem("doctor", "onnxruntime").ok().split()
    venv.devmem("shim", "--remove").ok()
    venv.python("from onnxruntime import official").ok()
    assert not list(venv.packages.glob(f"onnxruntime-{VERSION}*"))
    assert {*os.listdir(venv.packages / "onnxruntime")} <= {"__init__.py", "__pycache__"}


def test_a_package_earlier_on_the_path_is_a_refusal_and_a_later_one_is_not(venv):
    other = Path("other/onnxruntime/__init__.py").resolve()
    other.parent.mkdir(parents=True)
    other.write_text("official = True")
    assert f"is in {other.parents[1]}" in venv.devmem("shim", PYTHONPATH="other").refused()
    (venv.packages / "other.pth").write_text(str(other.parents[1]))
    venv.devmem("shim").ok()
    venv.python(USE).ok()


def test_its_wheel_is_reproducible_and_satisfies_pip(venv):
    before, path = venv.contents(), Path(venv.devmem("shim", "--wheel", "a/b").ok().strip())
    assert (path, venv.contents()) == (Path(f"a/b/onnxruntime-{VERSION}-py3-none-any.whl"), before)
    again = venv.devmem("shim", "--wheel", "c", TZ="Asia/Tokyo").ok().strip()
    assert Path(again).read_bytes() == path.read_bytes()

    venv.pip("install", "--find-links", "a/b", installable("app", "1", {}, "onnxruntime")).ok()
    venv.pip("check").ok()
    assert venv.python(USE).ok() == f"{VERSION} 20.0\n"
    venv.pip("uninstall", "--yes", "app").ok()
    venv.devmem("shim", "--remove").ok()
    assert venv.contents() == before


def test_doctor_reports_it_and_a_version_that_is_out_of_date(venv):
    def report():
        output = venv.devmem("doctor", "onnxruntime", "--json").ok()
        found = json.loads(output)["libraries"]["onnxruntime"]
        del found["details"]["threads"]
        return found["details"], [it for it in found["notes"] if "The shim" in it]

    assert report() == ({}, [])
    venv.devmem("shim").ok()
    assert report() == ({"shim": f"onnxruntime {VERSION} in {venv.packages}"}, [])
    record = venv.packages / f"onnxruntime-{VERSION}.dist-info"
    record.rename(venv.packages / "onnxruntime-1.2.0+devmem.dist-info")
    assert report()[1][0].endswith("To update it: devmem shim")
    venv.devmem("shim").ok()
    assert list(venv.packages.glob("onnxruntime-*")) == [record]


def test_doctor_reports_a_module_that_another_uninstall_took(venv):
    venv.devmem("shim").ok()
    venv.pip("install", installable("onnxruntime-gpu", "1.99.0", OFFICIAL)).ok()
    (venv.packages / "onnxruntime" / "__init__.py").unlink()
    assert "lost its module" in venv.devmem("doctor", "onnxruntime").ok()
    venv.devmem("shim").ok()
    assert "lost its module" not in venv.devmem("doctor", "onnxruntime").ok()


def test_the_official_extras_bring_their_packages(venv):
    venv.devmem("shim").ok()
    installable("sympy", "1", {})
    app = installable("app", "1", {}, "onnxruntime[symbolic]")
    assert "sympy-1" in venv.pip("install", "--find-links", Path(app).parent, app).ok()


def test_it_meets_a_requirement_on_another_build_and_keeps_that_name(venv):
    app, before = installable("app", "1", {}, "onnxruntime-gpu>=1.16"), venv.contents()
    assert "No matching distribution" in venv.pip("install", app).err
    assert "onnxruntime and onnxruntime-gpu" in venv.devmem("shim", "--as", "onnxruntime-gpu").ok()
    venv.pip("install", app).ok()
    venv.devmem("shim").ok()
    venv.pip("check").ok()
    assert f"onnxruntime-gpu=={VERSION}" in venv.pip("freeze").ok().split()
    assert "and onnxruntime-gpu" in venv.devmem("doctor", "onnxruntime").ok()
    assert "pip uninstall" in venv.devmem("shim", "--remove", "--as", "onnxruntime-gpu").refused()
    assert "invalid choice" in venv.devmem("shim", "--as", "numpy").refused(2)
    venv.devmem("shim", "--remove").ok()
    assert "requires onnxruntime-gpu" in venv.pip("check").out

    venv.devmem("shim", "--as", "onnxruntime-gpu", "--wheel", "wheels").ok()
    venv.pip("install", "--find-links", "wheels", app).ok()
    venv.python(USE).ok()
    venv.pip("uninstall", "--yes", "app", "onnxruntime", "onnxruntime-gpu").ok()
    assert venv.contents() == before


def test_pip_freezes_a_pin_that_the_official_wheel_meets(venv):
    venv.devmem("shim").ok()
    assert f"onnxruntime=={ort.get_version_string()}" in venv.pip("freeze").ok().split()


def test_its_folder_has_the_library_for_a_package_that_never_imports_it(venv):
    def is_there(library, **variables):
        notes = venv.devmem("doctor", "onnxruntime", DEVMEM_ONNXRUNTIME=str(library)).ok()
        found = venv.python(FIND).ok().strip()
        assert ("folder lacks this library" in notes) == (found != str(library))
        return found == str(library)

    usual = Path(ort.get_library_path()).resolve()
    other = Path(shutil.copy(usual, ".")).resolve()
    venv.devmem("shim").ok()
    assert (is_there(usual), is_there(other)) == (True, False)
    venv.devmem("shim", DEVMEM_ONNXRUNTIME=str(other)).ok()
    assert (is_there(usual), is_there(other)) == (False, True)
    venv.pip("uninstall", "--yes", "onnxruntime").ok()
    assert other.exists()


def test_its_links_follow_devmem_install_and_are_the_last_resort_of_the_search(venv, tmp_path):
    def devmem(*arguments):
        variables = {"DEVMEM_ONNXRUNTIME": "", "DEVMEM_HOME": str(tmp_path / "home")}
        return venv.devmem(*arguments, **variables).ok()

    venv.devmem("shim").ok()
    library = Path(ort.get_library_path()).resolve()
    members = {f"onnxruntime/capi/{library.name}": library.read_bytes()}
    file = wheel("onnxruntime", VERSION, members, "py3-none-any")
    for _ in range(2):
        assert "lacks this library" not in devmem("install", "onnxruntime", "--wheel", file)
        assert Path(venv.python(FIND).ok().strip()).is_relative_to(tmp_path / "home")
    report = json.loads(devmem("doctor", "onnxruntime", "--json"))["libraries"]["onnxruntime"]
    assert report["source"] == "devmem install"
    elsewhere = {"DEVMEM_ONNXRUNTIME": "", "DEVMEM_HOME": str(tmp_path / "another home")}
    venv.run(venv.executable, "-c", USE, **elsewhere).ok()


@pytest.mark.uses("POSIX files")
def test_a_users_file_in_its_folder_is_never_lost_and_nor_are_its_links(venv):
    capi = venv.packages / "onnxruntime" / "capi"
    capi.mkdir(parents=True)
    (capi / "libonnxruntime_providers_shared.so").write_text("mine")
    before = venv.contents()
    venv.devmem("shim").ok()
    for _ in range(2):
        venv.devmem("shim", DEVMEM_ONNXRUNTIME="", LD_LIBRARY_PATH=str(capi)).ok()
        assert Path(venv.python(FIND).ok().strip()).samefile(ort.get_library_path())
    venv.devmem("shim", "--remove").ok()
    assert venv.contents() == before


@pytest.mark.uses("POSIX files")
def test_removal_takes_the_dead_link_that_pip_leaves(venv):
    before, library = venv.contents(), shutil.copy(os.path.realpath(ort.get_library_path()), ".")
    venv.devmem("shim", DEVMEM_ONNXRUNTIME=library).ok()
    os.unlink(library)
    venv.pip("uninstall", "--yes", "onnxruntime").ok()
    venv.devmem("shim", "--remove").ok()
    assert venv.contents() == before


def test_line_endings_do_not_change_the_wheel(devmem, monkeypatch):
    usual = Path(devmem("shim", "--wheel", "a").ok().strip()).read_bytes()
    module = (wheels.STARTUP / "onnxruntime.py").read_bytes()
    Path("onnxruntime.py").write_bytes(module.replace(b"\n", b"\r\n"))
    monkeypatch.setattr(wheels, "STARTUP", Path())
    assert Path(devmem("shim", "--wheel", "b").ok().strip()).read_bytes() == usual


def test_with_no_library_it_changes_nothing(venv):
    venv.devmem("shim").ok()
    before = venv.contents()
    assert "cannot load" in venv.devmem("shim", DEVMEM_ONNXRUNTIME="/nowhere").refused()
    assert venv.contents() == before


def test_a_read_only_environment_is_told_of_exec(site_packages, devmem, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write anywhere
    assert "devmem exec" in devmem("shim").refused()
    assert not list(site_packages.iterdir())


def test_a_python_that_the_system_manages_is_left_alone(site_packages, devmem, monkeypatch):
    Path("EXTERNALLY-MANAGED").touch()
    monkeypatch.setattr(sysconfig, "get_path", lambda _: os.getcwd())
    monkeypatch.setattr(sys, "base_prefix", sys.prefix)
    assert "use a virtual environment" in devmem("shim").refused()


@pytest.mark.parametrize("failing", ["__init__.py", "RECORD"])
def test_a_failure_part_way_leaves_nothing(failing, site_packages, devmem, monkeypatch):
    def replacing(path, real=signals.replacing):
        if path.endswith(failing):
            raise OSError(28, "No space left on device")
        return real(path)

    monkeypatch.setattr(signals, "replacing", replacing)
    assert "No space" in devmem("shim").refused()
    assert not list(site_packages.iterdir())
