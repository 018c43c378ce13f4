import _ctypes
import ctypes
import shutil
import subprocess
import sys

import pytest

from devmem import LibraryError, library, ort
from devmem_raw import cudart
from tests.support import run_python

SPEC = library.Spec("sample", ("libsample.so.1",), ("maker/lib",), ("SAMPLE_HOME",), (), "get it")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    path = tmp_path_factory.mktemp("built") / "built.so"
    command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", path]
    subprocess.run(command, input=b"int sample(void) { return 7; }", check=True)
    return path


@pytest.fixture
def place(built, tmp_path):
    def place(relative):
        (tmp_path / relative).parent.mkdir(parents=True, exist_ok=True)
        return str(shutil.copy(built, tmp_path / relative))

    return place


def find(path=None):
    def bind(dll):
        try:
            return dll.sample()
        finally:
            _ctypes.dlclose(dll._handle)

    answer, found = library.load(SPEC, bind, path)
    assert answer == 7
    return found


def test_each_place_outranks_those_after_it(place, tmp_path, monkeypatch):
    for variable, folder in [
        ("SAMPLE_HOME", "sdk"),
        ("LD_LIBRARY_PATH", "loader"),
        ("CONDA_PREFIX", "conda"),
    ]:
        expected = place(f"{folder}/lib/libsample.so")
        monkeypatch.setenv(variable, str(tmp_path / folder))
        assert find() == expected

    expected = place("site/maker/lib/libsample-0123abcd.so")
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert find() == expected

    expected = place("somewhere else/libsample.so.1")
    loaded = ctypes.CDLL(expected)
    assert find() == expected
    _ctypes.dlclose(loaded._handle)

    expected = place("réglé/libsample.so")
    monkeypatch.setenv("DEVMEM_SAMPLE", str(tmp_path / "réglé"))
    assert find() == expected
    assert find(tmp_path / "sdk") == str(tmp_path / "sdk/lib/libsample.so")
    assert find(place("any-name")) == str(tmp_path / "any-name")


def test_the_newest_copy_in_a_folder_wins(place, tmp_path):
    place("libsample.so.1.9.0")
    place("libsample_extras.so.3")
    assert place("libsample.so.1.10.0") == find(tmp_path)


def test_a_wrong_setting_never_falls_through(place, tmp_path, monkeypatch):
    place("conda/lib/libsample.so")
    monkeypatch.setenv("CONDA_PREFIX", str(tmp_path / "conda"))
    monkeypatch.setenv("DEVMEM_SAMPLE", str(tmp_path / "typo"))
    with pytest.raises(LibraryError, match=r"(?s)typo.*Correct DEVMEM_SAMPLE"):
        find()


def test_the_working_directory_is_never_searched(place, tmp_path, monkeypatch):
    place("libsample.so.1")
    place("maker/lib/libsample.so.1")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", ["", ".", str(tmp_path), *sys.path])
    monkeypatch.setenv("CONDA_PREFIX", ".")
    with pytest.raises(LibraryError):
        find()


def test_a_failure_lists_what_was_tried_and_the_remedy(tmp_path, monkeypatch):
    (tmp_path / "libsample.so").write_text("not a library, though long enough for a header" * 9)
    monkeypatch.setenv("SAMPLE_HOME", str(tmp_path))
    with pytest.raises(LibraryError) as caught:
        find()
    for words in ("installed wheels: not there", "invalid ELF header", "get it", "DEVMEM_SAMPLE"):
        assert words in str(caught.value)


def test_a_broken_copy_gives_way_to_a_good_one(place, tmp_path, monkeypatch):
    (tmp_path / "libsample.so").write_text("broken")
    monkeypatch.setenv("CONDA_PREFIX", str(tmp_path))
    monkeypatch.setenv("SAMPLE_HOME", str(tmp_path / "sdk"))
    assert place("sdk/libsample.so") == find()


def test_the_cuda_runtime_is_found_and_exports_what_we_declare():
    functions, _ = library.load(library.CUDART, cudart.Functions)
    assert all(getattr(functions, name) for name in cudart.PROTOTYPES)
    assert functions.cudaGetErrorName(cudart.cudaErrorNotReady) == b"cudaErrorNotReady"


def test_another_library_is_not_taken_for_onnxruntime(built):
    source = """
        from devmem import LibraryError, ort
        try:
            ort.get_version_string()
        except LibraryError as error:
            print(error)
    """
    assert "OrtGetApiBase" in run_python(source, env={"DEVMEM_ONNXRUNTIME": str(built)})


def test_onnxruntime_can_be_chosen_once(built):
    source = "import sys; from devmem import ort; ort.load_library(sys.argv[1])"
    path = ort.get_library_path()
    run_python(source, path, env={"DEVMEM_ONNXRUNTIME": "/nowhere"})
    ort.load_library(path)
    with pytest.raises(LibraryError, match="in use already"):
        ort.load_library(built)
