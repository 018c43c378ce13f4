"""With wheels that are made here from the real libraries. `downloads.py` has the makers' own."""

import contextlib
import hashlib
import os
import platform
import signal
import socket
import sys
import sysconfig
from pathlib import Path

import pytest

from devmem import ort
from devmem._discovery import installed
from devmem.cli import console
from devmem.cli.install import download, install, wheels
from tests.cli import support
from tests.cli.support import PLATFORM, cudart_wheel, finish, spawn, started, tree
from tests.support import WINDOWS

LIBRARY = support.library_name("onnxruntime", ".1")
PROVIDERS = support.library_name("onnxruntime_providers_shared")
FOREIGN = "manylinux2014_x86_64" if WINDOWS else "win_amd64"


@pytest.fixture(autouse=True)
def local_pip(monkeypatch):
    """pip sees only the wheels that the test makes."""
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", "wheels")


@pytest.fixture
def previous(home):
    """An install of cudart. Call it to see whether that is still all there is."""
    copy = home / "cudart" / "copy-0123abcd"
    copy.mkdir(parents=True)
    (copy / "libcudart.so").write_text("old")
    record = "format=1\ncopy=copy-0123abcd\nlibrary=libcudart.so\nversion=13.0\n"
    (home / "cudart" / "current").write_text(record)
    return lambda: (
        tree(home / "cudart") == ["copy-0123abcd/libcudart.so", "current"]
        and (home / "cudart" / "current").read_text() == record
    )


@pytest.fixture
def onnxruntime_wheel():
    members = {
        f"onnxruntime/capi/{LIBRARY}": Path(ort.get_library_path()),
        f"onnxruntime/capi/{PROVIDERS}": "needed by other providers",
        "onnxruntime/capi/onnxruntime_pybind11_state.cpython-313.so": "unwanted",
        "onnxruntime/__init__.py": "unwanted",
        "onnxruntime/capi/_pybind_state.py": "unwanted",
        "onnxruntime/quantization/operators/matmul.py": "kept",
        "onnxruntime/LICENSE": "terms",
        "onnxruntime/ThirdPartyNotices.txt": "terms",
    }
    return support.wheel("onnxruntime", "1.99.0", members, f"cp313-cp313-{PLATFORM}")


def test_a_bare_python_installs_a_wheel_file_and_uses_it(onnxruntime_wheel, home):
    assert "devmem install onnxruntime" in spawn("inspect", "double.onnx", bare=True).err
    renamed = onnxruntime_wheel.rename("download (1).zip")
    result = spawn("install", "onnxruntime", "--wheel", renamed, bare=True, env={"PATH": ""})
    assert "found by devmem install" in " ".join(result.ok().split())
    assert "Unpacking onnxruntime 1.99.0" in result.err
    assert tree(Path(installed.read(home / "onnxruntime").copy, "onnxruntime")) == [
        "LICENSE",
        "ThirdPartyNotices.txt",
        f"capi/{LIBRARY}",
        f"capi/{PROVIDERS}",
        "quantization/operators/matmul.py",
    ]
    assert '"load_error": null' in spawn("inspect", "double.onnx", "--json", bare=True).ok()


def test_pip_finds_another_pythons_wheel_and_the_user_hears_which_copy_wins(
    onnxruntime_wheel, devmem, home, monkeypatch
):
    monkeypatch.setattr(download, "any_python", lambda: ["3.14", "3.13", "3.9"])
    support.wheel("onnxruntime", "1.19.2", {}, f"cp39-cp39-{PLATFORM}")
    text = devmem("install", "onnxruntime").ok()
    assert f"1.99.0 from `devmem install` is not used, because {ort.get_library_path()}" in text
    setting = 'set "DEVMEM_ONNXRUNTIME={}"' if WINDOWS else "export DEVMEM_ONNXRUNTIME='{}'"
    assert f"To use 1.99.0: {setting.format(home / 'onnxruntime')}" in text
    assert not list(home.rglob("*.whl"))


@pytest.mark.parametrize("version", ["1.99.0", "1.99.1", "1.99.0+devmem"])
def test_the_shims_wheel_is_not_mistaken_for_the_makers(
    version, onnxruntime_wheel, devmem, monkeypatch
):
    monkeypatch.setattr(download, "any_python", lambda: ["3.13"])
    support.wheel("onnxruntime", version, {"onnxruntime/__init__.py": ""}, "py3-none-any")
    assert "Installed onnxruntime 1.99.0 in" in devmem("install", "onnxruntime").ok()


@pytest.mark.parametrize(
    "way",
    [
        *("variable", "configuration", "link", "Requires-Python"),
        pytest.param("hash", marks=pytest.mark.needs("pip", "26.3")),  # 26.0 takes none from there
    ],
)
def test_whatever_rules_out_the_newest_pythons_wheel_the_next_is_asked_for(way, monkeypatch):
    metadata = "Metadata-Version: 2.1\nName: some\nVersion: 1\nRequires-Python: <3.13\n"
    members = {"some-1.dist-info/METADATA": metadata} if way == "Requires-Python" else {}
    wanted = support.wheel("some", "1", {}, f"cp312-cp312-{PLATFORM}")
    version = "2" if way in ("variable", "configuration") else "1"
    support.wheel("some", version, members, f"cp313-cp313-{PLATFORM}")
    constraints = {
        "hash": f"some==1 --hash=sha256:{hashlib.sha256(wanted.read_bytes()).hexdigest()}",
        "link": f"some @ {wanted.as_uri()}",
        "Requires-Python": "",
    }
    Path("constraints.txt").write_text(constraints.get(way, "some==1"))
    if way == "configuration":
        Path("pip.ini").write_text("[global]\nconstraint = constraints.txt\n")
        monkeypatch.setenv("PIP_CONFIG_FILE", "pip.ini")
    else:
        monkeypatch.setenv("PIP_CONSTRAINT", "constraints.txt")
    assert download.wheel("some", ["3.13", "3.12"], Path()).name == wanted.name


def test_constraints_that_nothing_meets_are_named(devmem, monkeypatch):
    monkeypatch.setattr(download, "any_python", lambda: ["3.13"])
    Path("constraints.txt").write_text("onnxruntime==1.18.0")
    monkeypatch.setenv("PIP_CONSTRAINT", "constraints.txt")
    assert "meets pip's constraints" in devmem("install", "onnxruntime").refused()


def test_pythons_are_tried_from_the_newest():
    minors = [int(it.removeprefix("3.")) for it in download.any_python()]
    assert minors == sorted(minors, reverse=True)
    assert {9, 14, sys.version_info[1]} <= set(minors)


@pytest.fixture
def asked(devmem, monkeypatch):
    """What `devmem install` asks pip for, beside a driver for that CUDA, or none for 0."""

    def asked(name, version, driver, *flags):
        def refuse(requirement, *_):
            raise console.CommandError(requirement)

        monkeypatch.setattr(install.isolation, "probe", lambda *_: {"version": str(driver)})
        monkeypatch.setattr(download, "wheel", refuse)
        result = devmem("install", name, *flags, *[f"--version={version}"] * bool(version))
        return result.err.splitlines()[-1].removeprefix("devmem: error: ")

    return asked


@pytest.mark.parametrize(
    ("name", "version", "driver", "expected"),
    [
        ("onnxruntime", "1.23", 0, "onnxruntime==1.23.*"),
        ("onnxruntime", "1.24.0rc1", 0, "onnxruntime==1.24.0rc1"),
        ("triton", None, 0, "nvidia-pytriton>=0.7"),
        ("cudart", "11.8", 13, "nvidia-cuda-runtime-cu11==11.8.*"),
        ("cudart", None, 12, "nvidia-cuda-runtime-cu12==12.*"),
        ("cudart", None, 14, "nvidia-cuda-runtime==13.*"),
        ("cudart", None, 0, "nvidia-cuda-runtime==13.*"),
    ],
)
def test_what_pip_is_asked_for(name, version, driver, expected, asked):
    if name == "triton" and WINDOWS:
        expected = "NVIDIA makes no triton wheel for win32"
    assert asked(name, version, driver) == expected


@pytest.mark.parametrize(
    ("version", "driver", "expected"),
    [
        (None, 12, ">=1.19,<1.27"),
        (None, 14, ">=1.19"),
        (None, 0, ">=1.19"),
        ("1.30", 12, "==1.30.*"),
    ],
)
def test_the_gpu_build_is_the_newest_that_the_driver_takes(version, driver, expected, asked):
    assert asked("onnxruntime", version, driver, "--gpu") == f"onnxruntime-gpu{expected}"


def test_a_driver_that_is_too_old_for_any_gpu_build_is_refused(devmem, home, monkeypatch):
    monkeypatch.setattr(install.isolation, "probe", lambda *_: {"version": "11"})
    assert "driver is for CUDA 11" in devmem("install", "onnxruntime", "--gpu").refused()
    assert not (home / "onnxruntime").exists()


def test_the_gpu_build_keeps_its_providers_and_says_what_they_lack(devmem, home, monkeypatch):
    provider = f"onnxruntime/capi/{support.library_name('onnxruntime_providers_cuda')}"
    cublas = "cublas64_99.dll" if WINDOWS else "libcublas.so.99"
    members = {f"onnxruntime/capi/{LIBRARY}": Path(ort.get_library_path()), provider: f"{cublas}\0"}
    support.wheel("onnxruntime-gpu", "1.26.0", members)
    monkeypatch.setenv("DEVMEM_ONNXRUNTIME", str(home / "onnxruntime"))
    text = " ".join(devmem("install", "onnxruntime", "--gpu").ok().split())
    assert "Installed onnxruntime-gpu 1.26.0" in text
    assert f"cuda provider lacks {cublas.replace('cublas', 'cublasLt')}, {cublas}," in text
    assert Path(installed.read(home / "onnxruntime").copy, provider).is_file()
    assert (home / "onnxruntime" / "current").read_text().startswith("format=1\n")


def test_gpu_is_refused_where_it_would_give_no_cuda_provider(devmem):
    assert "only for onnxruntime" in devmem("install", "cudart", "--gpu").refused()
    path = support.wheel("onnxruntime", "1.99.0", {f"onnxruntime/capi/{LIBRARY}": ""})
    assert (
        "has no CUDA provider"
        in devmem("install", "onnxruntime", "--gpu", "--wheel", path).refused()
    )


def test_pips_failure_is_passed_on(previous, devmem, monkeypatch):
    monkeypatch.setattr(download, "any_python", lambda: ["3.14"])
    message = devmem("install", "cudart", "--version", "13.99").refused()
    assert "No matching distribution found for nvidia-cuda-runtime==13.99.*" in message
    assert previous()


@pytest.mark.parametrize("constraint", ["", "onnxruntime==1.22.1"])
def test_an_index_out_of_reach_is_asked_for_one_python_only(constraint, devmem, monkeypatch):
    Path("constraints.txt").write_text(constraint)
    monkeypatch.setenv("PIP_CONSTRAINT", "constraints.txt")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.delenv("PIP_NO_INDEX")
        monkeypatch.setenv("PIP_INDEX_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        monkeypatch.setenv("PIP_EXTRA_INDEX_URL", "")
        monkeypatch.setenv("PIP_RETRIES", "1")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        message = devmem("install", "onnxruntime").refused()
    assert message.count("Asking pip") == 1
    assert "give it with --wheel" in message


def test_with_no_pip_it_says_what_to_do():
    message = spawn("install", "onnxruntime", bare=True, env={"PATH": ""}).refused()
    assert all(words in message for words in ("no pip", "ensurepip", "--wheel"))


def cut(path):
    path.write_bytes(path.read_bytes()[:-100])
    return path


FAULTS = {
    "no file": (lambda: "no.whl", "No such file"),
    "cut off": (lambda: cut(cudart_wheel("13.1")), "damaged or cut off"),
    "another project": (lambda: support.wheel("six", "1.0", {}), "six 1.0 has no libcudart"),
    "another system": (
        lambda: cudart_wheel("13.1", tag=f"py3-none-{FOREIGN}"),
        f"is for {FOREIGN}",
    ),
    "another processor": (lambda: cudart_wheel("13.1", tag="py3-none-linux_s390x"), "is for"),
    "no library": (
        lambda: cudart_wheel("13.1", "text" * 99),
        "WinError 193" if WINDOWS else "invalid ELF header",
    ),
    "a crash": (lambda: cudart_wheel("13.1", support.compiled("a.so", "abort();")), "crashed"),
    **{
        name: (lambda name=name: cudart_wheel("13.1", extra={name: "x"}), "outside the folder")
        for name in ("../../LICENSE", "a/../../LICENSE", "/LICENSE", "..\\LICENSE", "C:LICENSE")
    },
}


@pytest.mark.parametrize(
    "fault",
    [pytest.param(it, marks=[pytest.mark.uses("C compiler")] * (it == "a crash")) for it in FAULTS],
)
@pytest.mark.uses("libcudart")
def test_a_faulty_wheel_changes_nothing(fault, previous, devmem):
    make, words = FAULTS[fault]
    assert words in devmem("install", "cudart", "--wheel", make()).refused()
    assert previous()


@pytest.mark.uses("libcudart")
def test_a_wheel_must_fit_the_limit_and_the_version(previous, devmem, monkeypatch):
    arguments = "install", "cudart", "--wheel", cudart_wheel("13.10")
    assert "is version 13.10, not 13.1" in devmem(*arguments, "--version", "13.1").refused()
    monkeypatch.setattr(wheels, "MAX_BYTES", 1024)
    assert "The limit is 1 KiB" in devmem(*arguments).refused()
    assert previous()


@pytest.mark.parametrize(
    ("system", "machine", "fitting"),
    [
        ("linux", "aarch64", {"manylinux_2_28_aarch64"}),
        ("darwin", "arm64", {"macosx_14_0_arm64", "macosx_13_0_universal2"}),
        ("win32", "AMD64", {"win_amd64"}),
        ("win32", "ARM64", {"win_arm64"}),
    ],
)
def test_platform_tags_elsewhere(system, machine, fitting, monkeypatch):
    monkeypatch.setattr(sys, "platform", system)
    monkeypatch.setattr(platform, "machine", lambda: machine)
    monkeypatch.setattr(sysconfig, "get_platform", lambda: f"{system}-{machine.lower()}")
    tags = "manylinux_2_28_aarch64 linux_x86_64 macosx_14_0_arm64 macosx_13_0_universal2 win_amd64"
    accepted = set()
    for tag in [*tags.split(), "win_arm64"]:
        with contextlib.suppress(console.CommandError):
            wheels.Wheel(Path("a.whl"), "a", "1", [f"py3-none-{tag}"], []).check_platform()
            accepted.add(tag)
    assert accepted == fitting


@contextlib.contextmanager
def stalled_install():
    """An install that has unpacked its library, whose trial waits for as long as a file exists."""
    stall = """signal(SIGINT, SIG_DFL); fclose(fopen("stalled", "w"));
        while (!access("stalled", F_OK)) usleep(10000);"""
    path = cudart_wheel("13.1", support.compiled("stall.so", stall))
    try:
        with started("install", "cudart", "--wheel", path, env={"TMPDIR": os.getcwd()}) as process:
            support.wait_for(Path("stalled").exists)
            yield process
    finally:
        Path("stalled").unlink(missing_ok=True)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.uses("C compiler", "POSIX signals")
def test_an_interrupted_install_leaves_the_previous_one_and_nothing_else(number, previous):
    with stalled_install() as process:
        process.send_signal(number)
        assert finish(process).refused(-number).endswith("Trying it\n")
    assert previous()


@pytest.mark.uses("C compiler")
def test_installs_take_turns_and_the_next_clears_up_after_one_that_was_killed(previous, home):
    path = cudart_wheel("13.2")
    with stalled_install() as first, started("install", "cudart", "--wheel", path) as second:
        assert second.stderr.readline().startswith(b"Waiting for another devmem")
        assert Path(installed.read(home / "cudart").library).read_text() == "old"
        first.kill()
        assert "Installed nvidia-cuda-runtime 13.2" in finish(second).ok()
    current = installed.read(home / "cudart")
    assert current.version == "13.2"
    assert sorted(os.listdir(home / "cudart")) == [Path(current.copy).name, "current"]


@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_a_newer_format_is_left_alone(command, previous, devmem, home):
    (home / "cudart" / "current").write_text("format=2")
    assert "is in format 2" in devmem(command, "cudart").refused()
    assert tree(home / "cudart") == ["copy-0123abcd/libcudart.so", "current"]


@pytest.mark.uses("libcudart")
def test_installing_again_mends_a_damaged_record(previous, devmem, home):
    (home / "cudart" / "current").write_bytes(bytes(40))
    devmem("install", "cudart", "--wheel", cudart_wheel("13.2")).ok()
    assert installed.read(home / "cudart").version == "13.2"
    assert len(os.listdir(home / "cudart")) == 2


def test_uninstall_removes_only_what_install_made(previous, devmem, home):
    (home / "cudart" / "copy-of-my-notes").write_text("mine")
    assert devmem("uninstall", "cudart").ok().startswith("Removed")
    assert tree(home / "cudart") == ["copy-of-my-notes"]
    assert devmem("uninstall", "cudart").ok() == ""


def test_a_terminal_sees_a_percentage(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with console.Progress("Unpacking", 2048) as progress:
        progress.advance(1024)
        progress.advance(1024)
    assert capsys.readouterr().err == "\rUnpacking (2 KiB)  50%\rUnpacking (2 KiB) 100%\n"
