"""Which copy of libtritonserver this process uses."""

from __future__ import annotations

from devmem._discovery.loader import PathLike
from devmem.triton._api import LIBRARY


def load_library(path: PathLike) -> None:
    """Uses the libtritonserver at `path`, a file or a folder. Call it before anything else.

    Raises LibraryError if that cannot be loaded, or if another copy is in use already.
    """
    LIBRARY.choose(path)


def get_library_path() -> str:
    """The file that Triton was loaded from. This loads it, or raises LibraryError."""
    LIBRARY.get()
    return LIBRARY.path
