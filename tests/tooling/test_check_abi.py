"""Spoils a copy of one of our headers, and expects the check to say how."""

import shutil
from pathlib import Path

import nvidia
import pytest

import check_abi


def check(library, include, name, old, new, tmp_path):
    ours = shutil.copytree(check_abi.HEADERS, tmp_path / "ours")
    for header in ours.iterdir():
        header.write_text(header.read_text().replace(old, new))
    return check_abi.main([library, str(include), "--ours", str(ours / name)])


@pytest.mark.parametrize(
    ("old", "new", "report"),
    [
        ("cudaErrorNotReady = 600", "cudaErrorNotReady = 601", "constant cudaErrorNotReady"),
        ("cudaStreamPerThread 2", "cudaStreamPerThread 3", "constant cudaStreamPerThread"),
        ("cudaMalloc(void **, size_t)", "cudaMalloc(void **, int)", "function cudaMalloc:"),
        ("cudaFree(void *)", "cudaFree(void *, int)", "function cudaFree:"),
        ("cudaFreeHost(", "cudaFreeHosts(", "function cudaFreeHosts: the maker does not"),
        ("*devicePointer, *hostPointer", "*hostPointer, *devicePointer", "offset of cudaPointer"),
        ("unused[64]", "unused[56]", "size of struct cudaMemPoolProps"),
        ("int id;", "unsigned id;", "type of cudaMemLocation.id"),
    ],
)
def test_a_difference_from_nvidias_headers_is_caught(old, new, report, tmp_path, capsys):
    include = Path(nvidia.__path__[0], "cu13", "include")
    assert check_abi.main(["cudart", str(include)]) == 0
    assert check("cudart", include, "cudart13.h", old, new, tmp_path) == 1
    assert report in capsys.readouterr().out


@pytest.mark.parametrize(
    ("old", "new", "report"),
    [
        ("void *CreateStatus;", "", "offset of OrtApi.Run: ours is 64, the maker's is 72"),
        ("*DisableProfiling, *EnableMemPattern", "*EnableMemPattern, *DisableProfiling", "offset"),
        ("size_t *starts", "uint32_t *starts", "type of OrtApi.GetStr"),
    ],
)
def test_a_moved_or_changed_slot_is_caught(old, new, report, tmp_path, capsys):
    shutil.copy(check_abi.HEADERS / "onnxruntime.h", tmp_path / "onnxruntime_c_api.h")
    assert check_abi.main(["onnxruntime", str(tmp_path)]) == 0
    assert check("onnxruntime", tmp_path, "onnxruntime.h", old, new, tmp_path) == 1
    assert report in capsys.readouterr().out


def test_missing_headers_are_not_a_pass(tmp_path, capsys):
    assert check_abi.main(["tritonserver", str(tmp_path)]) == 2
    assert "no tritonserver.h" in capsys.readouterr().err
