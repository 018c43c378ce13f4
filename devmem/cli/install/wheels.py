"""Reads a wheel file, and unpacks some of it."""

from __future__ import annotations

import email
import os
import platform
import re
import shutil
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Callable, NamedTuple

from devmem._core.blocks import contextmanager
from devmem._discovery import installed
from devmem._discovery.machine import processor
from devmem.cli import archives, console
from devmem.cli.console import CommandError

MAX_BYTES = 8 * 2**30
"""The most that is unpacked from one wheel."""

_CHUNK = 2**20
_SYSTEMS = {"linux": "linux", "darwin": "macosx", "win32": "win"}
_PROCESSORS = (("x86_64", "amd64"), ("aarch64", "arm64"), ("i686", "win32"), ("armv7l", "armv6l"))


class Wheel(NamedTuple):
    """A wheel file, with its metadata and the names of the files in it."""

    path: Path
    project: str
    version: str
    tags: list[str]
    members: list[str]

    def check_platform(self) -> None:
        """Raises CommandError if it is for another operating system or processor."""
        system, machine = _SYSTEMS.get(sys.platform, sys.platform), processor()
        processors = next((it for it in _PROCESSORS if machine == it[0]), (machine,))
        offered = sorted({tag.rpartition("-")[2] for tag in self.tags})
        if not any(
            it == "any" or (system in it and it.endswith((*processors, "universal2")))
            for it in offered
        ):
            raise CommandError(
                f"{self.path.name} is for {', '.join(offered) or 'no platform'}, "
                f"and this is {platform.system()} on {machine}"
            )

    def unpack(self, wanted: Callable[[str], bool], folder: Path) -> None:
        """Writes the members whose names are `wanted` into `folder`.

        Each becomes a plain file, so that no link can lead a later one out of the folder.
        """
        with _opened(self.path) as archive:
            members = [it for it in archive.infolist() if not it.is_dir() and wanted(it.filename)]
            total, free = sum(it.file_size for it in members), shutil.disk_usage(folder).free
            if total > min(MAX_BYTES, free):
                raise CommandError(
                    f"it unpacks to {console.size(total)}. The limit is "
                    f"{console.size(MAX_BYTES)}, and {console.size(free)} is free"
                )
            with console.Progress(f"Unpacking {self.project} {self.version}", total) as progress:
                for member in members:
                    _extract(archive, member, folder / member.filename, progress)


def read(path: Path) -> Wheel:
    """Identifies a wheel by its metadata, since its file may have been renamed."""
    with _opened(path) as archive:
        names = archive.namelist()
        for name in names:
            if not installed.is_inside(name.removesuffix("/")):
                raise CommandError(f"its member {name!r} would land outside the folder")

        def headers(kind: str, key: str) -> list[str]:
            for name in names:
                if re.fullmatch(rf"[^/]+\.dist-info/{kind}", name):
                    with archive.open(name) as file:
                        message = email.message_from_bytes(file.read(_CHUNK))
                    if key in message:
                        return ["".join(str(it).split()) for it in message.get_all(key, [])]
            raise CommandError(f"it is not a wheel: it has no {key} in a {kind} file")

        project = re.sub(r"[-_.]+", "-", headers("METADATA", "Name")[0]).lower()
        version = headers("METADATA", "Version")[0]
        return Wheel(path, project, version, headers("WHEEL", "Tag"), names)


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    with console.errors_about(path), path.open("rb") as file, archives.opened(file) as archive:
        yield archive


def _extract(
    archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: Path, progress: console.Progress
) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Wheels that were made on Windows have no modes, and a library there needs none.
    mode = 0o777 if member.external_attr >> 16 & 0o111 else 0o666
    path.touch(mode, exist_ok=False)
    with archive.open(member) as source, path.open("wb") as target:
        while chunk := source.read(_CHUNK):
            target.write(chunk)
            progress.advance(len(chunk))
        target.flush()
        os.fsync(target.fileno())
