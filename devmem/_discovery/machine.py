"""What kind of machine this is, as far as that decides which libraries it can load."""

from __future__ import annotations

import contextlib
import os
import platform
import sys
import sysconfig

_ALIASES = {"amd64": "x86_64", "arm64": "aarch64", "win32": "i686", "armv8l": "armv7l"}
_IN_32_BITS = {"x86_64": "i686", "aarch64": "armv7l"}
_ELF = b"\x7fELF"


def processor() -> str:
    """The architecture of this Python, as Linux names it. The kernel's own may be wider."""
    is_windows = os.name == "nt"  # where platform.machine() sees through an emulator
    name = sysconfig.get_platform().rpartition("-")[2] if is_windows else platform.machine()
    name = _ALIASES.get(name.lower(), name.lower())
    return name if sys.maxsize > 2**32 else _IN_32_BITS.get(name, name)


def glibc() -> tuple[int, ...] | None:
    """Its version, such as (2, 36), or None with another C library."""
    with contextlib.suppress(AttributeError, OSError, ValueError):
        version = (os.confstr("CS_GNU_LIBC_VERSION") or "").partition(" ")[2]
        return tuple(map(int, version.split(".")[:2]))
    return None


def distribution() -> tuple[list[str], int | None]:
    """This Linux distribution's ID, then those that it is derived from; and its major version."""
    fields = {}
    with contextlib.suppress(OSError), open("/etc/os-release", errors="replace") as file:
        fields = {key: it.strip("\"'\n") for key, _, it in (line.partition("=") for line in file)}
    major = fields.get("VERSION_ID", "").partition(".")[0]
    names = f"{fields.get('ID', '')} {fields.get('ID_LIKE', '')}".split()
    return names, int(major) if major.isdecimal() else None


def is_foreign(path: str) -> bool:
    """Whether `path` is an ELF file for another architecture than this process's."""
    its, ours = _architecture(path), _architecture("/proc/self/exe")
    return bool(its and ours) and its != ours


def _architecture(path: str) -> bytes | None:
    """The word size, byte order and processor in an ELF header."""
    with contextlib.suppress(OSError, ValueError), open(path, "rb") as file:
        header = file.read(20)
        if header.startswith(_ELF) and len(header) == 20:
            return header[4:6] + header[18:]
    return None
