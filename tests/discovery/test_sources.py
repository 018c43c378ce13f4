"""What a user is told on machines that have no wheel. Only the machine's description is made up."""

import platform
import sys
import types

import pytest

from devmem import LibraryError
from devmem._discovery import loader, machine, sources


@pytest.fixture
def advice(monkeypatch):
    def advice(name, system, processor, glibc=None, names=(), version=None):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", system)
            patch.setattr(machine, "processor", lambda: processor)
            patch.setattr(machine, "glibc", lambda: glibc)
            patch.setattr(machine, "distribution", lambda: (list(names), version))
            return sources.remedy(name, "the usual way", "VARIABLE")

    return advice


@pytest.mark.parametrize(
    "where",
    [
        ("onnxruntime", "linux", "aarch64", (2, 27)),
        ("onnxruntime", "win32", "aarch64"),
        ("onnxruntime", "darwin", "x86_64"),
        ("cudart", "linux", "x86_64", (2, 17)),
    ],
)
def test_where_a_wheel_fits_that_is_the_advice(advice, where):
    assert advice(*where) == "the usual way, or set VARIABLE to the library or its folder."


@pytest.mark.parametrize(
    ("where", "said", "unsaid"),
    [
        (
            ("onnxruntime", "linux", "armv7l", (2, 41), ["raspbian", "debian"], 13),
            ["made for Linux on armv7l", "\n  apt install libonnxruntime1.21"],
            ["conda", "1.16.3", "based on"],
        ),
        (
            ("onnxruntime", "linux", "armv7l", (2, 36), ["debian"], 12),
            ["based on Debian 13", "--build_shared_lib"],
            ["\n  apt"],
        ),
        (
            ("onnxruntime", "linux", "x86_64", (2, 17), ["centos", "rhel", "fedora"], 7),
            ["glibc 2.17: they need glibc 2.27", "conda-forge onnxruntime-cpp", "1.16.3"],
            ["apt", "dnf"],
        ),
        (
            ("onnxruntime", "linux", "x86_64", None, ["alpine"]),
            ["musl", "apk add onnxruntime"],
            ["conda", "1.16.3"],
        ),
        (("onnxruntime", "win32", "i686"), ["Windows on i686", "1.16.3"], ["conda"]),
        (("onnxruntime", "freebsd14", "x86_64"), ["--build_shared_lib"], ["conda", "1.16.3"]),
        (("tritonserver", "linux", "x86_64", (2, 31)), ["glibc 2.35", "container"], ["conda"]),
        (("cudart", "linux", "riscv64", (2, 41)), ["If you have a build"], ["conda", "container"]),
    ],
)
def test_elsewhere_it_is_the_cause_and_the_sources_that_exist(advice, where, said, unsaid):
    text = advice(*where)
    assert [it for it in [*said, *unsaid, "the usual way", "network"] if it in text] == said
    assert "VARIABLE" in text


def test_a_python_can_rule_wheels_out(advice, monkeypatch):
    hook = types.SimpleNamespace(manylinux_compatible=lambda *version: version[:2] <= (2, 17))
    monkeypatch.setitem(sys.modules, "_manylinux", hook)
    assert "_manylinux" in advice("onnxruntime", "linux", "x86_64", (2, 36))
    assert "the usual way" in advice("cudart", "linux", "x86_64", (2, 36))


def test_a_library_error_has_that_advice(monkeypatch):
    monkeypatch.setattr(machine, "processor", lambda: "mips")
    monkeypatch.setattr(loader, "searches", lambda *_: [])
    monkeypatch.delenv("DEVMEM_ONNXRUNTIME", raising=False)
    with pytest.raises(LibraryError, match=r"To mend it: No wheel .* on mips\. Get it in one"):
        loader.load(loader.ONNXRUNTIME, id)


@pytest.mark.parametrize(
    ("kernel", "bits", "expected"),
    [
        ("x86_64", 32, "i686"),
        ("aarch64", 32, "armv7l"),
        ("armv8l", 32, "armv7l"),
        ("arm64", 64, "aarch64"),
        ("riscv64", 64, "riscv64"),
    ],
)
def test_the_processor_is_pythons_and_not_the_kernels(kernel, bits, expected, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(platform, "machine", lambda: kernel)
    monkeypatch.setattr(sys, "maxsize", 2 ** (bits - 1) - 1)
    assert machine.processor() == expected
