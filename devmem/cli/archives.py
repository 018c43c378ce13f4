"""Opens zip archives, which wheels and .npz files both are."""

from __future__ import annotations

import struct
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO

from devmem._core.blocks import contextmanager
from devmem.cli.console import CommandError

_DEFLATE_BEST_RATIO = 1032
_ENCRYPTED = 1
# zipfile reports damage in all of these ways.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    NotImplementedError,
    UnicodeError,
)


@contextmanager
def opened(file: IO[bytes]) -> Iterator[zipfile.ZipFile]:
    """The archive in `file`. Damage that shows now or during the block is a CommandError.

    Each member's `file_size` is plausible, and reading one unpacks no more than was asked for.
    """
    size = file.seek(0, 2)
    try:
        try:
            archive = zipfile.ZipFile(file)
        except (OSError, ValueError, OverflowError) as error:  # from seeking where it was told to
            raise zipfile.BadZipFile(error) from None
        with archive:
            for member in archive.infolist():
                _check(member, size)
            yield archive
    except _DAMAGE as error:
        raise CommandError(f"the archive is damaged or cut off ({error})") from None


def _check(member: zipfile.ZipInfo, archive_size: int) -> None:
    name = repr(member.filename)
    if member.flag_bits & _ENCRYPTED:
        raise CommandError(f"{name} is encrypted")
    # zipfile unpacks a block of bzip2 or LZMA whole, however large that turns out.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise CommandError(f"{name} is compressed with something other than deflate")
    if not 0 <= member.header_offset <= archive_size - member.compress_size:
        raise zipfile.BadZipFile(f"{name} lies outside it")
    if member.file_size > member.compress_size * _DEFLATE_BEST_RATIO:
        raise zipfile.BadZipFile(f"{name} claims more bytes than it can hold")
