"""Spoils a copy of one of our headers, and expects the check to say how."""

import re
import shutil

import pytest

import check_abi
from tests.cuda.targets import CACHE


def check(library, include, name, old, new, tmp_path):
    ours = shutil.copytree(check_abi.HEADERS, tmp_path / "ours")
    for header in ours.rglob("*.h"):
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
        ("    int device;\n", "    long before; int device;\n", "offset of cudaPointer"),
        ("char bytes[16]", "char bytes[8]", "size of struct CUuuid_st"),
        ("cudaError_t cudaDeviceReset(void);", "", "function cudaDeviceReset: ours lacks it"),
        ("cudaErrorNotReady = 600,", "", "constant cudaErrorNotReady: ours lacks it"),
        (
            "struct cudaHostNodeParams {",
            "struct other {",
            "cudaHostNodeParams: ours lacks it",
        ),
        ("unsigned timeoutMs;", "int timeoutMs;", "type of cudaExternalSemaphoreWaitParams.params"),
    ],
)
def test_a_difference_from_nvidias_headers_is_caught(old, new, report, tmp_path, capsys):
    include = CACHE / "cuda13" / "nvidia" / "cu13" / "include"
    assert check("cudart", include, "cudart13.h", old, new, tmp_path) == 1
    assert report in capsys.readouterr().out


@pytest.mark.parametrize(
    ("old", "new", "report"),
    [
        ("OrtStatus *(*CreateStatus)", "//", "offset of OrtApi.Run: ours is 64, the maker's is 72"),
        (
            "OrtStatus *(*DisableProfiling)(",
            "void *DisableProfiling; //",
            "ours lacks",
        ),
        (
            "OrtStatus *(*SignalSemaphore)",
            "void (*SignalSemaphore)",
            "type of OrtInteropApi",
        ),
        ("size_t *starts", "uint32_t *starts", "type of OrtApi.GetStr"),
    ],
)
def test_a_moved_or_changed_slot_is_caught(old, new, report, tmp_path, capsys):
    theirs = shutil.copytree(check_abi.HEADERS, tmp_path / "theirs")
    (theirs / "onnxruntime_c_api.h").write_text('#include "onnxruntime_structs.h"')
    assert check("onnxruntime", theirs, "onnxruntime_structs.h", old, new, tmp_path) == 1
    assert report in capsys.readouterr().out


def test_tritons_backend_header_is_read_although_it_is_not_valid_c(tmp_path, capsys):
    theirs = shutil.copytree(check_abi.HEADERS, tmp_path / "include/triton/core")
    header = theirs / "tritonbackend.h"
    text = re.sub(r"typedef (struct \w+)\s+\w+;", r"\1;", header.read_text())
    header.write_text(text.replace('"tritonserver.h"', '"triton/core/tritonserver.h"'))
    old, new = "uint32_t part, const void **, uint64_t", "uint32_t part, const void **, uint32_t"
    assert check_abi.main(["tritonbackend", str(tmp_path / "include")]) == 0
    assert check("tritonbackend", tmp_path / "include", header.name, old, new, tmp_path) == 1
    assert "function TRITONBACKEND_InputBuffer:" in capsys.readouterr().out


def test_missing_headers_are_not_a_pass(tmp_path, capsys):
    assert check_abi.main(["tritonserver", str(tmp_path)]) == 2
    assert "no tritonserver.h" in capsys.readouterr().err
