"""Writes a file whole or not at all."""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Iterator
from typing import BinaryIO

from devmem.cli import signals


@contextlib.contextmanager
def replacing(path: str) -> Iterator[BinaryIO]:
    """A new file, which takes the place and the permissions of `path` if the block succeeds."""
    target = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(target), f".devmem-{os.urandom(4).hex()}.part")
    with signals.unwinding():
        try:
            with open(draft, "xb") as file:
                with contextlib.suppress(OSError):
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, target)
        finally:
            with contextlib.suppress(OSError):
                os.unlink(draft)
