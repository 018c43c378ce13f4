"""Where `devmem install` keeps libraries, and the record that says which copy is the current one.

    <data folder>/<library>/current          the record: lines of key=value, in UTF-8
    <data folder>/<library>/copy-<8 hex>/    the files, laid out as in the maker's wheel

Whatever a later format changes, its record keeps that name and a `format` line.
"""

from __future__ import annotations

import os
import sys
from typing import NamedTuple

from devmem.errors import LibraryError, NewerFormatError

FORMAT = 1
RECORD = "current"
STUB_ENVIRONMENT = "environment"
"""The virtual environment of Triton's Python models, within a copy."""
STUB_PACKAGES = "DEVMEM_STUB_PACKAGES"
"""A variable that lists folders from which that environment takes the packages it lacks."""

_LONGEST_RECORD = 65536


class Install(NamedTuple):
    """One installed version. `copy` is the path of its folder, and `library` that of its file."""

    copy: str
    library: str
    version: str

    def record(self) -> bytes:
        """The content of the `current` file that names this install."""
        fields = {
            "format": FORMAT,
            "copy": os.path.basename(self.copy),
            "library": os.path.relpath(self.library, self.copy).replace(os.sep, "/"),
            "version": self.version,
        }
        return "".join(f"{key}={value}\n" for key, value in fields.items()).encode()


def data_folder() -> str:
    """DEVMEM_HOME, or else devmem's folder among the user's application data."""
    return _users_folder("XDG_DATA_HOME", "~/.local/share", "~/Library/Application Support")


def cache_folder() -> str:
    """devmem's folder among the user's caches. With DEVMEM_HOME, it is the data folder."""
    return _users_folder("XDG_CACHE_HOME", "~/.cache", "~/Library/Caches")


def _users_folder(variable: str, usual: str, on_macos: str) -> str:
    chosen = os.environ.get("DEVMEM_HOME")
    if chosen:
        return os.path.abspath(os.path.expanduser(chosen))
    variable, usual = {
        "win32": ("LOCALAPPDATA", "~/AppData/Local"),
        "darwin": (variable, on_macos),
    }.get(sys.platform, (variable, usual))
    for root in (os.environ.get(variable, ""), os.path.expanduser(usual)):
        if os.path.isabs(root):
            return os.path.normpath(os.path.join(root, "devmem"))
    raise LibraryError("this user has no home folder: set DEVMEM_HOME to a folder for devmem")


def folder_of(name: str) -> str:
    """The folder of the library called `name`, which is the same for all of its versions."""
    return os.path.join(data_folder(), name)


def read(folder: str) -> Install | None:
    """The install in a library's `folder`, or None. An unreadable record is a LibraryError."""
    path = os.path.join(folder, RECORD)
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            lines = file.read(_LONGEST_RECORD).splitlines()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None
    except OSError as error:
        raise LibraryError(f"cannot read {path}: {error.strerror}") from None
    fields = {key.strip(): value.strip() for key, _, value in (it.partition("=") for it in lines)}
    try:
        written = int(fields["format"])
        if written > FORMAT:
            raise NewerFormatError(
                f"{folder} is in format {written}, and this devmem reads format {FORMAT}: "
                "upgrade devmem, or set DEVMEM_HOME to another folder"
            )
        if written == FORMAT and is_inside(fields["copy"]) and is_inside(fields["library"]):
            copy = os.path.join(folder, fields["copy"])
            library = os.path.join(copy, *fields["library"].split("/"))
            return Install(copy, library, fields["version"])
    except (KeyError, ValueError):
        pass
    raise LibraryError(f"{path} is damaged: install the library again")


def is_inside(relative: str) -> bool:
    """Whether a path with forward slashes stays below its folder, on every platform."""
    # Windows drops the dots and spaces that end a name.
    climbs = any(not part.strip(". ") for part in relative.split("/"))
    return not climbs and not any(character in relative for character in "\\:\0")
