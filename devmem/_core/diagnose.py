"""Helps errors and warnings name the tensor, the file, the likely typo and the user's line."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Collection
from types import FrameType
from typing import TypeVar

_Error = TypeVar("_Error", bound=Exception)

ZIP = (b"PK\x03\x04", b"PK\x05\x06")
ONNX = b"\x08"  # the tag of a ModelProto's first field
# What people mistake for a model, a plan or an array, by its first bytes.
_FILE_SIGNATURES: dict[bytes | tuple[bytes, ...], str] = {
    b"version https://git-lfs": "a git-LFS pointer; `git lfs pull` fetches the real file",
    ZIP: "a zip archive, such as a PyTorch checkpoint; unpack it or export it to ONNX",
    b"\x1f\x8b": "gzip-compressed; unpack it first",
    b"\x80": "a pickle, which devmem never loads",
    b"\x89HDF": "an HDF5 file, which devmem cannot read; if it is a Keras model, export it to ONNX",
    b"GGUF": "a GGUF model, and not ONNX",
    (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*"): "an image",
    b"RIFF": "an image, a sound or a video",
    b"PAR1": "a Parquet table",
    b"<": "a web page; download the raw file",
}


def file_type(start: bytes) -> str | None:
    """What a file that starts with these bytes is, as the words after "it is", if that is known."""
    if start.startswith(b"BM") and start[6:10] == bytes(4):  # text may start with those letters
        return "an image"
    found = (what for magic, what in _FILE_SIGNATURES.items() if start.lstrip().startswith(magic))
    return next(found, None)


def about(subject: object, error: _Error) -> _Error:
    """`error` itself, with the tensor or file that it concerns at the start of its message."""
    error.args = (f"{subject}: {error}",)
    return error


def suggest(name: object, known: Collection[str], closeness: float = 0.6, most: int = 1) -> str:
    """The end of a message about a `name` that is not among `known`."""
    import difflib

    close = difflib.get_close_matches(str(name), known, n=most, cutoff=closeness)
    if close:
        return f"; did you mean {' or '.join(map(repr, close))}?"
    return f"; it has {', '.join(map(repr, list(known)[:20])) or 'none'}"


def calling_line() -> tuple[str, int]:
    """The file and line of the nearest caller outside devmem."""
    frame, _ = _nearest_outside()
    return frame.f_code.co_filename, frame.f_lineno


def warn(message: str) -> None:
    """Issues a UserWarning that points to the nearest caller outside devmem."""
    _, level = _nearest_outside()
    warnings.warn(message, stacklevel=level)


def _nearest_outside() -> tuple[FrameType, int]:
    """That frame, and its `stacklevel` as seen from the function that asks."""
    frame, level = sys._getframe(), 0  # noqa: SLF001
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("devmem."):
        frame, level = frame.f_back, level + 1
    return frame, level
