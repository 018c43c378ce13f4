"""Which copy of libonnxruntime this process uses."""

from __future__ import annotations

import os

from devmem._discovery.loader import PathLike
from devmem.ort._native.api import LIBRARY, get_library


def load_library(path: PathLike) -> None:
    """Uses the libonnxruntime at `path`, a file or a folder. Call it before anything else.

    Raises LibraryError if that cannot be loaded, or if another copy is in use already.
    """
    get_library(os.fspath(path))


def get_library_path() -> str:
    """The file that ONNX Runtime was loaded from. This loads it, or raises LibraryError."""
    get_library()
    return LIBRARY.path


def get_version_string() -> str:
    """The version of the library, such as "1.24.2". This loads it, or raises LibraryError."""
    return get_library().version_string
