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
_SUPPORTED = "TensorRT 10.0 to 10.16, 11.0 and 11.1, and TensorRT-RTX 1.5 and 1.6"

FFI_DEFAULT_ABI = {"x86_64": 2, "aarch64": 1}
"""libffi's number for the calling convention of each machine that has been checked."""


def layers_of(release: Release) -> list[str]:
    """Modules of devmem_raw, which are named for their headers. A later one's slot overrides."""
    if (10, 0) <= release <= (10, 16):
        minors = [8] if release == (10, 8) else [it for it in (11, 12, 15) if it <= release[1]]
        return ["tensorrt", "tensorrt10", *(f"tensorrt10_{it}" for it in minors)]
    if release in ((11, 0), (11, 1)):
        return ["tensorrt", "tensorrt11", "tensorrt11_enterprise"]
    if release in ((_RTX, 5), (_RTX, 6)):
        return ["tensorrt", "tensorrt11", "tensorrt11_rtx"]
    raise OSError(
        f"it is {name_of(release)}, whose C++ ABI devmem has not checked; it supports {_SUPPORTED}"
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
