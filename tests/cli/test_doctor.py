import json
import os
from pathlib import Path

import pytest

from devmem import cuda, library, ort
from tests.cli.support import compiled, spawn
from tests.cuda import targets


def report(result):
    assert result.err == ""
    document = json.loads(result.out)
    assert document["format"] == 1
    return document["libraries"]


def test_it_reports_the_real_libraries(devmem):
    result = devmem("doctor", "--json")
    found = report(result)
    assert (result.code, list(found)) == (0, ["onnxruntime", "cudart", "triton", "tensorrt"])
    onnxruntime, cudart = found["onnxruntime"], found["cudart"]
    assert (onnxruntime["status"], onnxruntime["path"]) == ("ok", ort.get_library_path())
    assert onnxruntime["version"] == ort.get_version_string()
    assert "CPUExecutionProvider" in onnxruntime["providers"]
    assert onnxruntime["devices"][0].startswith("CPU")
    assert cudart["status"] == ("ok" if cuda.is_available() else "no device")
    assert cudart["version"] == "{}.{}".format(*cuda.runtime_version())


def test_it_needs_no_numpy_and_tells_a_missing_library_from_a_working_one():
    env = {"DEVMEM_ONNXRUNTIME": ort.get_library_path()}
    result = spawn("doctor", "onnxruntime", "triton", bare=True, env=env)
    assert (result.code, result.err) == (1, "")
    text = " ".join(result.out.split())
    for words in (
        "numpy none",
        "onnxruntime: ok",
        "found by DEVMEM_ONNXRUNTIME",
        "triton: missing",
        "installed wheels: not there",
        "remedy devmem install triton",
    ):
        assert words in text


def test_it_copies_through_each_gpu_of_the_double(devmem, monkeypatch):
    monkeypatch.setenv("DEVMEM_CUDART", str(targets.build_double("13")))
    cudart = report(devmem("doctor", "cudart", "--json"))["cudart"]
    assert (cudart["status"], cudart["problem"]) == ("ok", None)
    assert [it.split()[0] for it in cudart["devices"]] == ["cuda:0", "cuda:1"]


@pytest.mark.parametrize(
    ("on_load", "words"),
    [
        ("raise(SIGSEGV);", "crashed (Segmentation fault) while loading {}"),
        ('puts("farewell"); exit(0);', "exited early while loading {}\nfarewell"),
        ("", "undefined symbol"),
    ],
)
def test_a_broken_library_does_not_take_the_report_down(on_load, words, devmem, monkeypatch):
    path = compiled("libcudart.so", on_load)
    monkeypatch.setenv("DEVMEM_CUDART", str(path))
    result = devmem("doctor", "cudart", "onnxruntime", "--json")
    cudart, onnxruntime = report(result).values()
    assert (result.code, cudart["status"], onnxruntime["status"]) == (1, "broken", "ok")
    assert words.format(path) in cudart["problem"]
    assert "Correct DEVMEM_CUDART" in cudart["remedy"]


def test_a_library_that_hangs_is_ended(devmem, monkeypatch):
    path = compiled("libcudart.so", "for (;;) pause();")
    monkeypatch.setenv("DEVMEM_CUDART", str(path))
    cudart = report(devmem("doctor", "cudart", "--json", "--timeout", 1))["cudart"]
    assert "no answer in 1 s" in cudart["problem"]
    assert Path(f"/proc/self/task/{os.getpid()}/children").read_text() == ""


def test_a_copy_that_was_passed_over_and_a_newer_install_are_noted(home):
    Path("libonnxruntime.so").write_text("broken")
    (home / "onnxruntime").mkdir(parents=True)
    (home / "onnxruntime" / "current").write_text("format=2")
    env = {"CONDA_PREFIX": os.getcwd(), "LD_LIBRARY_PATH": os.path.dirname(ort.get_library_path())}
    found = report(spawn("doctor", "onnxruntime", "--json", bare=True, env=env))["onnxruntime"]
    assert (found["status"], found["source"]) == ("ok", "LD_LIBRARY_PATH")
    assert "is in format 2" in found["notes"][0]
    assert "libonnxruntime.so (the conda prefix) could not be used" in found["notes"][1]


def test_nothing_is_imported_from_the_working_directory(devmem):
    Path("json.py").write_text("raise SystemExit(3)")
    assert "onnxruntime: ok" in devmem("doctor", "onnxruntime").ok()


def test_a_wheel_that_crashes_on_load_is_to_be_uninstalled(devmem, monkeypatch):
    folder = Path("site-packages", "onnxruntime", "capi")
    folder.mkdir(parents=True)
    compiled(str(folder / "libonnxruntime.so.1.19.2"), "raise(SIGSEGV);")
    monkeypatch.syspath_prepend(folder.parent.parent.resolve())
    monkeypatch.setattr(library, "loaded_copies", lambda _: [])
    found = report(devmem("doctor", "onnxruntime", "--json"))["onnxruntime"]
    assert found["remedy"].startswith("Uninstall the wheel")
    assert "is not used. To use it: export DEVMEM_ONNXRUNTIME" in found["notes"][0]
