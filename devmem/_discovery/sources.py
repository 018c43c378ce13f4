"""Where a user who lacks a library can get it for this machine."""

from __future__ import annotations

import contextlib
import importlib
import sys
from typing import NamedTuple

from devmem._discovery import machine

_LINUX = ("linux x86_64", "linux aarch64")
_WINDOWS, _MACOS = "win32 x86_64", ("darwin aarch64", "darwin x86_64")
_SYSTEMS = {"linux": "Linux", "win32": "Windows", "darwin": "macOS"}
_RELEASES = "https://github.com/microsoft/onnxruntime/releases"


class Wheels(NamedTuple):
    """The maker's wheels that have a library: their platforms, and the oldest glibc of any."""

    platforms: tuple[str, ...]
    glibc: tuple[int, int]


WHEELS = {
    "onnxruntime": Wheels((*_LINUX, _WINDOWS, "win32 aarch64", *_MACOS), (2, 27)),
    "cudart": Wheels((*_LINUX, _WINDOWS), (2, 17)),
    "tritonserver": Wheels(_LINUX, (2, 35)),
    "tensorrt": Wheels((*_LINUX, _WINDOWS), (2, 28)),
}
_CONDA_PACKAGES = {
    "onnxruntime": ("onnxruntime-cpp", (*_LINUX, "linux ppc64le", _WINDOWS, *_MACOS)),
    "cudart": ("cuda-cudart", (*_LINUX, "linux ppc64le", _WINDOWS)),
}
_APT = "apt install libonnxruntime1.21"
# How each gets it, and from which of its versions on.
_DISTRIBUTIONS = {
    "debian": (_APT, 13),
    "raspbian": (_APT, 13),
    "ubuntu": (f"{_APT} (or a later number)", 25),
    "alpine": ("apk add onnxruntime (from the community repository of a recent release)", 0),
    "arch": ("pacman -S onnxruntime", 0),
    "fedora": ("dnf install onnxruntime", 39),
}


def remedy(name: str, usual: str, variable: str) -> str:
    """What to tell a user who lacks the library `name`. `usual` is the way through a wheel."""
    cause = why_no_wheel(name)
    if cause is None:
        return f"{usual}, or set {variable} to the library or its folder."
    return f"{cause}. {without_a_wheel(name, variable)}"


def why_no_wheel(name: str) -> str | None:
    """Why none of the maker's wheels of a library fits this machine, or None if one may."""
    if name not in WHEELS:
        return None
    platforms, oldest = WHEELS[name]
    glibc, missing = machine.glibc(), f"No wheel of lib{name} is made for"
    if _platform() not in platforms:
        return f"{missing} {_SYSTEMS.get(sys.platform, sys.platform)} on {machine.processor()}"
    if sys.platform != "linux":
        return None
    if glibc is None:
        return f"{missing} a C library other than glibc, such as musl"
    needed = "they need glibc {}.{}".format(*oldest)
    if glibc < oldest:
        return f"{missing} glibc {glibc[0]}.{glibc[1]}: {needed}"
    if _is_ruled_out(oldest):
        return f"{missing} this Python: {needed}, which its _manylinux module rules out"
    return None


def without_a_wheel(name: str, variable: str) -> str:
    """A sentence, and a line for each other source of the library that exists for this machine."""
    here, glibc, ways = _platform(), machine.glibc(), []
    names, version = machine.distribution()
    # Of a derived distribution, only one that rolls is sure to have its parent's packages.
    known = [_DISTRIBUTIONS[it] for it in (names[:1] if version else names) if it in _DISTRIBUTIONS]
    ways += [it for it, since in known[:1] if name == "onnxruntime" and (version or since) >= since]
    package, platforms = _CONDA_PACKAGES.get(name, ("", ()))
    if here in platforms and (glibc or sys.platform != "linux"):
        ways.append(f"conda install -c conda-forge {package}")
    if name == "onnxruntime":
        if here == "win32 i686" or (here in _LINUX and glibc and why_no_wheel(name)):
            ways.append(f"the archive of an older release, 1.16.3, from {_RELEASES}")
        if "debian" in names and not any(_APT in it for it in ways):
            ways.append(f"a system or container that is based on Debian 13, and there: {_APT}")
        ways.append("a build from source, with --build_shared_lib")
    elif here in _LINUX:
        ways.append("NVIDIA's container images, or JetPack on a Jetson")
    if not ways:
        return f"If you have a build for this machine, set {variable} to it."
    lines = "".join(f"\n  {it}" for it in ways)
    return f"Get it in one of these ways, and set {variable} to it if it is not found:{lines}"


def _platform() -> str:
    return f"{sys.platform} {machine.processor()}"


def _is_ruled_out(glibc: tuple[int, int]) -> bool:
    """Whether this Python tells installers to refuse wheels for that glibc, as PEP 600 lets it."""
    with contextlib.suppress(ImportError, AttributeError):
        is_compatible = importlib.import_module("_manylinux").manylinux_compatible
        return is_compatible(*glibc, machine.processor()) is False
    return False
