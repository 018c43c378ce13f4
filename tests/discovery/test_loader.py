import _ctypes
import ctypes
import pickle
import shutil
import subprocess
import sys

import pytest

from devmem import LibraryError, ort
from devmem._discovery import installed, loader, system_libraries
from devmem_raw import cudart
from tests.cli.support import compiled
from tests.support import run_python

SPEC = loader.Spec("sample", ("libsample.so.1",), ("maker/lib",), ("SAMPLE_HOME",), (), "get it")
# Users have folders like this one, so it must always open.
FORMAT_1 = "format=1\ncopy=copy-0123abcd\nlibrary=maker/lib/libsample.so.3\nversion=3.0\n"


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

    answer, found = loader.load(SPEC, bind, path)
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

    expected = place("data/sample/copy-0123abcd/maker/lib/libsample.so.3")
    (tmp_path / "data/sample/current").write_text(FORMAT_1)
    monkeypatch.setenv("DEVMEM_HOME", str(tmp_path / "data"))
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


def test_only_a_frozen_program_looks_beside_itself(place, tmp_path, monkeypatch):
    expected = place("app/libsample.so.1")
    monkeypatch.setattr(sys, "executable", str(tmp_path / "app" / "app"))
    monkeypatch.chdir(tmp_path / "app")
    with pytest.raises(LibraryError):
        find()
    monkeypatch.setattr(loader, "_FROZEN", True)
    assert find() == expected


def test_the_newest_copy_in_a_folder_wins(place, tmp_path):
    place("libsample.so.1.9.0")
    place("libsample_extras.so.3")
    assert place("libsample.so.1.10.0") == find(tmp_path)


@pytest.mark.parametrize(
    ("spec", "copies", "others"),
    [
        (
            loader.ONNXRUNTIME,
            "libonnxruntime.so libonnxruntime.so.1.32.0 libonnxruntime.1.32.0.dylib "
            "libonnxruntime.dylib onnxruntime.dll libonnxruntime-0123abcd.so.1",
            "libonnxruntime_providers_shared.so onnxruntime_pybind11_state.so libonnxruntime.a "
            "libonnxruntime.so.debug libonnxruntime-genai.so libonnxruntime-abc.so onnxruntime",
        ),
        (
            loader.CUDART,
            "libcudart.so.11.0 cudart64_13.dll cudart64_110.dll libcudart-09529672.so.12.6.77",
            "cudart32_110.dll libcudart_static.a cudart.lib libcudart2.so xcudart.dll",
        ),
        (
            loader.TENSORRT,
            "libnvinfer.so.10 nvinfer_10.dll tensorrt_rtx_1_6.dll libnvinfer_lean.so.11",
            "libnvinfer_plugin.so.10 nvinfer_builder_resource_10.dll libtensorrt.so "
            "tensorrt_rtx.so",
        ),
    ],
)
def test_a_librarys_files_are_known_by_name_on_every_platform(spec, copies, others):
    assert list(filter(spec.matches, [*copies.split(), *others.split()])) == copies.split()


@pytest.fixture
def record(place, tmp_path, monkeypatch):
    place("data/sample/copy-0123abcd/maker/lib/libsample.so.3")
    monkeypatch.setenv("DEVMEM_HOME", str(tmp_path / "data"))
    return tmp_path / "data/sample/current"


@pytest.mark.parametrize(
    "text", [FORMAT_1, "\ufeff" + FORMAT_1.replace("\n", "\r\n"), FORMAT_1 + "added=later\n"]
)
def test_an_install_in_format_1_opens_and_its_folder_can_be_named(text, record, place, monkeypatch):
    record.write_bytes(text.encode())
    expected = str(record.parent / "copy-0123abcd/maker/lib/libsample.so.3")
    assert find() == expected
    monkeypatch.syspath_prepend(place("site/maker/lib/libsample.so").partition("/maker")[0])
    assert find() != expected
    monkeypatch.setenv("DEVMEM_SAMPLE", str(record.parent))
    assert find() == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("format=2\n", "is in format 2, and this devmem reads format 1: upgrade devmem"),
        ("", "damaged"),
        (FORMAT_1.replace("copy-", "../sample/copy-"), "damaged"),
        (FORMAT_1.replace("=maker", "=/maker"), "damaged"),
    ],
)
def test_an_install_that_cannot_be_read_is_reported_and_gives_way(
    text, words, record, place, tmp_path, monkeypatch
):
    record.write_text(text)
    for path in (None, record.parent):
        with pytest.raises(LibraryError, match=words):
            find(path)
    monkeypatch.setenv("SAMPLE_HOME", str(tmp_path / "sdk"))
    assert place("sdk/libsample.so") == find()


@pytest.mark.parametrize(
    ("system", "variables", "expected"),
    [
        ("linux", {}, "/home/me/.local/share/devmem"),
        ("linux", {"XDG_DATA_HOME": "/data"}, "/data/devmem"),
        ("linux", {"XDG_DATA_HOME": "relative"}, "/home/me/.local/share/devmem"),
        ("linux", {"XDG_DATA_HOME": "/data", "DEVMEM_HOME": "~/mine"}, "/home/me/mine"),
        ("darwin", {}, "/home/me/Library/Application Support/devmem"),
        ("win32", {"LOCALAPPDATA": "/local", "XDG_DATA_HOME": "/data"}, "/local/devmem"),
    ],
)
def test_the_data_folder_follows_the_platform(system, variables, expected, monkeypatch):
    monkeypatch.setattr(sys, "platform", system)
    for name, value in {
        "HOME": "/home/me",
        "DEVMEM_HOME": "",
        "XDG_DATA_HOME": "",
        **variables,
    }.items():
        monkeypatch.setenv(name, value)
    assert installed.data_folder() == expected


def test_finding_a_wheel_imports_nothing(place, tmp_path):
    source = f"""
        import sys
        from devmem._discovery import loader
        from devmem._discovery.loader import Spec
        sys.path.append(sys.argv[1])
        before = set(sys.modules)
        loader.load({SPEC!r}, id)
        print(set(sys.modules) - before, "devmem._discovery.installed" in before)
    """
    place("site/maker/lib/libsample.so")
    assert run_python(source, tmp_path / "site") == "set() False"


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
    functions, _ = loader.load(loader.CUDART, cudart.Functions)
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


def test_a_failed_search_is_recorded_and_pickles(tmp_path, monkeypatch):
    def failure():
        with pytest.raises(LibraryError) as caught:
            find()
        copy = pickle.loads(pickle.dumps(caught.value))
        assert (type(copy), str(copy)) == (LibraryError, str(caught.value))
        assert str(copy) == f"{copy.search.summary()}\nTo mend it: {copy.search.remedy}"
        return [it.source for it in copy.search.attempts if it.found]

    assert failure() == []
    (tmp_path / "libsample.so").write_text("broken")
    monkeypatch.setenv("SAMPLE_HOME", str(tmp_path))
    assert failure() == ["SDK folders"]


def test_the_working_directory_is_searched_if_devmem_itself_is_there(place, tmp_path, monkeypatch):
    expected = place("maker/lib/libsample.so.1")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend("")
    with pytest.raises(LibraryError):
        find()
    monkeypatch.setattr(loader, "__file__", str(tmp_path / "devmem" / "_discovery" / "loader.py"))
    assert find() == expected


@pytest.fixture
def system(tmp_path, monkeypatch):
    """A distribution's folders and loader's cache, which start out empty."""
    monkeypatch.setattr(system_libraries, "CACHE", str(tmp_path / "ld.so.cache"))
    folders = [f"{tmp_path}{it}" for it in system_libraries.FOLDERS]
    monkeypatch.setattr(system_libraries, "FOLDERS", folders)


def for_another_processor(path):
    with open(path, "r+b") as file:
        file.seek(18)
        file.write(b"\x16\x00")
    return path


@pytest.mark.parametrize("folder", ["usr/lib/arm-linux-gnueabihf", "usr/lib64", "usr/lib"])
def test_a_distributions_copy_is_found_under_any_version(system, place, folder):
    place(f"{folder}/libsample.so.1.9")
    assert place(f"{folder}/libsample.so.1.21") == find()


def test_the_loaders_cache_leads_to_other_folders(system, place, tmp_path):
    expected = place("opt/some vendor/libsample.so.1.21")
    table = f"libsample.so.1.21\0{expected}\0libsample.so.9\0/gone/libsample.so.9\0"
    (tmp_path / "ld.so.cache").write_bytes(b"glibc-ld.so.cache1.1\2" + bytes(75) + table.encode())
    assert find() == expected


def test_the_real_cache_is_understood(monkeypatch):
    monkeypatch.setattr(system_libraries, "FOLDERS", ())
    spec = SPEC._replace(name="c", sonames=())
    assert (
        dict(loader.searches(spec, []))["the system's folders"] == loader.loaded_copies(spec) != []
    )


def test_a_copy_for_another_architecture_is_passed_over(system, place, tmp_path, monkeypatch):
    for_another_processor(place("usr/lib/s390x-linux-gnu/libsample.so.2"))
    foreign = for_another_processor(place("sdk/libsample.so.2"))
    monkeypatch.setenv("SAMPLE_HOME", str(tmp_path / "sdk"))
    with pytest.raises(LibraryError, match=f"{foreign} is for another architecture") as caught:
        find()
    assert not any(it.found for it in caught.value.search.attempts)
    assert place("usr/lib/x86_64-linux-gnu/libsample.so.1.5") == find()


@pytest.mark.parametrize("setting", ["/absent:", ":/absent", "/absent::/other", "/absent;"])
def test_an_empty_entry_in_the_loaders_path_is_not_the_working_directory(setting, place, tmp_path):
    source = f"""
        from devmem import LibraryError
        from devmem._discovery.loader import Spec, load
        try:
            print(load({SPEC!r}, id)[1])
        except LibraryError:
            print("not found")
    """
    place("libsample.so.1")
    assert run_python(source, cwd=tmp_path, env={"LD_LIBRARY_PATH": setting}) == "not found"


def test_musls_words_for_an_absent_file_are_understood(place, tmp_path, monkeypatch):
    def musl(path):
        if path.endswith("/libsample.so") and "libneeded.so" not in opened:
            needs = f"libneeded.so: No such file or directory (needed by {path})"
            raise OSError(f"Error loading shared library {needs}")
        if "/" not in path:
            raise OSError(f"Error loading shared library {path}: No such file or directory")
        opened.append(path.rpartition("/")[2])
        return real(path)

    opened, real = [], ctypes.CDLL
    monkeypatch.setattr(ctypes, "CDLL", musl)
    with pytest.raises(LibraryError) as caught:
        find()
    assert not any(it.found for it in caught.value.search.attempts)
    place("libneeded.so")
    assert place("libsample.so") == find(tmp_path)


def test_with_no_sys_a_build_that_would_abort_is_refused_and_one_that_copes_loads(tmp_path):
    source = """
        import sys
        from devmem import LibraryError, ort
        from devmem._discovery import loader
        loader._CPU_LISTS = ["/absent/cpu/possible"]
        try:
            ort.load_library(sys.argv[1])
        except LibraryError as error:
            print(error)
        print(ort.get_version_string())
    """
    aborts = compiled(str(tmp_path / "libonnxruntime.so"), "abort();")
    *error, version = run_python(source, aborts).splitlines()
    assert "it crashes as it loads, and /absent/cpu, where" in "".join(error)
    assert version == ort.get_version_string()


def test_windows_own_folders_come_last_on_its_path(place, tmp_path, monkeypatch):
    monkeypatch.setattr(loader, "_WINDOWS", True)
    monkeypatch.setenv("SYSTEMROOT", str(tmp_path / "Windows"))
    folders = [tmp_path / it for it in ("Windows/System32", "WindowsApps")]
    monkeypatch.setenv("LD_LIBRARY_PATH", ":".join(map(str, folders)))
    assert place("Windows/System32/libsample.so") == find()
    assert place("WindowsApps/libsample.so") == find()
