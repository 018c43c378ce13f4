"""Writes a file whole or not at all."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import BinaryIO

from devmem._core import files
from devmem.cli import signals


@contextlib.contextmanager
def replacing(path: str) -> Iterator[BinaryIO]:
    """`files.replacing`, which also cleans up if the command is asked to stop."""
    with signals.unwinding(), files.replacing(path) as file:
        yield file
