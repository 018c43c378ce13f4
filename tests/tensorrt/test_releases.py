import ctypes
import platform
import subprocess
import sys

import pytest

from devmem import LibraryError, tensorrt
from devmem._discovery import loader
from devmem.tensorrt._abi import api, releases
from tests.support import ROOT
from tests.tensorrt import targets
from tests.tensorrt.support import rows


def newest(major):
    return max(minor for it, minor in releases.SUPPORTED if it == major)


def test_the_manual_and_the_remedy_name_the_newest_releases():
    manual = (ROOT / "docs" / "tensorrt.md").read_text(encoding="utf-8")
    assert f"| 10.0 to 10.{newest(10)}, 11.0 to 11.{newest(11)} |" in manual
    assert f"| 1.5 to 1.{newest(1)} |" in manual
    assert f"libs==1.{newest(1)}.*" in loader.TENSORRT.remedy


@targets.on(*targets.RELEASES)
def test_each_release_is_called_through_its_own_slots(double):
    seen = {}
    context = double.context("chain")
    context.set_debug_listener(seen.__setitem__)
    context.set_all_tensors_debug_state(True)
    assert (context.run({"tensor_0": [0]})["tensor_4"].tolist(), len(seen)) == ([4], 4)
    assert double.context("pair").run({"a": rows(2), "b": rows(2)})["whole"][1, 3] == 14
    assert double.engine("fill").get_tensor_profile_values(0, "length")[2] == (1000,)
    assert double.context("nonzero").run({"x": [0, 1, 0, 1]})["indices"].tolist() == [[1, 3]]
    assert tensorrt.get_version_string() == "{}.{}.1.99".format(*double.release)


@pytest.fixture
def unloaded(monkeypatch):
    monkeypatch.setattr(api, "LIBRARY", loader.Once(loader.TENSORRT, api.Api))


@targets.on("11.4")
@pytest.mark.parametrize(
    "name",
    [
        *(releases.name_of((major, newest(major) + 1)) for major in (1, 10, 11)),
        *("TensorRT 12.0", "TensorRT-RTX 1.4"),
    ],
)
def test_another_release_is_refused_before_any_virtual_call(double, unloaded, name, tmp_path):
    path = targets.install_double(tmp_path, name.split()[1])
    with pytest.raises(
        LibraryError, match=f"it is {name}, whose C.. ABI.*supports TensorRT 10.0 to"
    ):
        tensorrt.load_library(path.parent)
    assert ctypes.CFUNCTYPE(ctypes.c_char_p)(("double_take_trace", ctypes.CDLL(path)))() == b""


@targets.on("11.4")
def test_tensorrt_8_is_refused_by_name(double, unloaded, tmp_path):
    source, path = "int getInferLibVersion(void) { return 8602; }", tmp_path / "libnvinfer.so.8"
    subprocess.run(["cc", "-shared", "-xc", "-", "-o", path], input=source, text=True, check=True)
    with pytest.raises(LibraryError, match=r"it is TensorRT 8\.6"):
        tensorrt.load_library(path)


@pytest.mark.parametrize(
    ("system", "machine", "maxsize"),
    [("win32", "AMD64", 2**63), ("linux", "ppc64le", 2**63), ("linux", "aarch64", 2**31)],
)
def test_another_platform_is_refused_before_loading(
    unloaded, system, machine, maxsize, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", system)
        patch.setattr(sys, "maxsize", maxsize - 1)
        patch.setattr(platform, "machine", lambda: machine)
        for use in (
            tensorrt.Runtime,
            tensorrt.get_version_string,
            lambda: tensorrt.load_library(""),
        ):
            with pytest.raises(LibraryError, match=f"not for ..-bit {system} on {machine}"):
                use()
