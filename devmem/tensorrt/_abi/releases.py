"""The releases and platforms whose C++ ABI has been checked, and which tables each one uses.

Slots move, even within a major version, and a call through the wrong one crashes. So nothing is
assumed of a release that is not listed here.
"""

from __future__ import annotations

import platform
import sys

from devmem.errors import LibraryError

Release = tuple[int, int]
"""Major and minor. TensorRT-RTX counts from 1.0."""

_RTX = 1

# Each row is a major version, its first and last minor, and the module of devmem_raw that has their
# vtables. CONTRIBUTING.md says how to add a release.
_LAYOUTS = (
    (10, 0, 7, "tensorrt10"),
    (10, 8, 8, "tensorrt10_8"),
    (10, 9, 10, "tensorrt10"),
    (10, 11, 11, "tensorrt10_11"),
    (10, 12, 14, "tensorrt10_12"),
    (10, 15, 16, "tensorrt10_15"),
    (11, 0, 4, "tensorrt11"),
    (_RTX, 5, 7, "tensorrt11_rtx"),
)

SUPPORTED: dict[Release, str] = {
    (major, minor): module
    for major, first, last, module in _LAYOUTS
    for minor in range(first, last + 1)
}
"""The module of each release that devmem takes."""

FFI_DEFAULT_ABI = {"x86_64": 2, "aarch64": 1}
"""libffi's number for the calling convention of each machine that has been checked."""


def raw_module_of(release: Release) -> str:
    """The module of devmem_raw with those vtables of a release that `devmem_raw.tensorrt` lacks.

    Raises OSError for an unsupported release, which makes the loader try the next copy.
    """
    if release in SUPPORTED:
        return SUPPORTED[release]
    majors: dict[int, list[Release]] = {}
    for known in SUPPORTED:
        majors.setdefault(known[0], []).append(known)
    spans = (f"{name_of(min(it))} to {major}.{max(it)[1]}" for major, it in majors.items())
    raise OSError(
        f"it is {name_of(release)}, whose C++ ABI devmem has not checked; "
        f"it supports {', '.join(spans)}"
    )


def is_rtx(release: Release) -> bool:
    return release[0] == _RTX


def name_of(release: Release) -> str:
    return f"TensorRT{'-RTX' * is_rtx(release)} {release[0]}.{release[1]}"


def check_platform() -> None:
    machine, bits = platform.machine(), sys.maxsize.bit_length() + 1
    if sys.platform != "linux" or machine not in FFI_DEFAULT_ABI or bits != 64:
        raise LibraryError(
            "devmem calls TensorRT through its C++ ABI, which has been checked for 64-bit Linux "
            f"on {' and '.join(FFI_DEFAULT_ABI)}, not for {bits}-bit {sys.platform} on {machine}"
        )
