"""Whether the cache is on, where it is, and how large it may grow."""

from __future__ import annotations

import os

from devmem._core import sizes
from devmem.errors import DataTypeError, DevmemError, RangeError
from devmem.ort._onnx.model_file import anchored
from devmem.ort.errors import InvalidValue

VARIABLE, SIZE_VARIABLE = "DEVMEM_MODEL_CACHE", "DEVMEM_MODEL_CACHE_SIZE"
DEFAULT_LIMIT = 10 * 2**30
_ON, _OFF = ("1", "true", "yes", "on"), ("", "0", "false", "no", "off")


class NotCached(DevmemError):
    """The reason why a model is to be loaded as usual."""


def choice_of(cache: object) -> bool | str:
    """A session's `cache=`, with the variable applied: off, on in the usual folder, or a folder."""
    if cache is None or cache is True:
        named = os.environ.get(VARIABLE, "").strip()
        if named.lower() in _ON + _OFF:
            return cache is True or named.lower() in _ON
        cache = named
    if cache is False:
        return False
    if not isinstance(cache, (str, os.PathLike)):
        raise DataTypeError(f"cache must be True, False or a folder, not {cache!r}")
    folder = os.fsdecode(cache)
    if not folder or "\0" in folder:
        raise InvalidValue(f"cache must be True, False or a folder, not {folder!r}")
    try:
        return anchored(os.path.expanduser(folder))
    except OSError:  # the working directory is gone, and the cache will say that it cannot be used
        return folder


def folder_of(choice: bool | str) -> str:
    """Raises LibraryError if it is the usual folder, and the user has no home."""
    if isinstance(choice, str):
        return choice
    from devmem._discovery import installed

    return installed.cache_folder()


def limit() -> int:
    """The most bytes that the entries may take. Raises RangeError for a bad variable."""
    text = os.environ.get(SIZE_VARIABLE, "").strip()
    nbytes = sizes.parse(text) if text else DEFAULT_LIMIT
    if nbytes is None:
        raise RangeError(f"{SIZE_VARIABLE} must be a size, such as 500M or 8G, not {text!r}")
    return nbytes
