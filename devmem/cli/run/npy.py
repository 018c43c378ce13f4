"""Reads an .npy array in two steps, so that its header can be refused before its data is read."""

from __future__ import annotations

import functools
import io
import math
import sys
import warnings
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from devmem import ranges
from devmem.cli import console
from devmem.cli.console import CommandError
from devmem.cli.run import limits

MAGIC = b"\x93NUMPY"


class Array:
    """The array in a `file` of `size` bytes. Only its header is read at first."""

    def __init__(self, file: IO[bytes], size: int) -> None:
        self.shape, self.dtype = _read_header(file, size)
        self.nbytes = math.prod(self.shape) * self.dtype.itemsize
        self.read = functools.partial(_read_array, file)


def _read_header(file: IO[bytes], size: int) -> tuple[tuple[int, ...], np.dtype[Any]]:
    """The shape and dtype of the array in a `file` of `size` bytes.

    Raises CommandError unless it holds numbers or strings, and fills the file exactly.
    """
    start = io.BytesIO(file.read(limits.NPY_HEADER_BYTES))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about files from Python 2
            # Version 3 differs from 2 only for the names of fields, which no tensor has.
            version = {1: "1_0", 2: "2_0", 3: "2_0"}[np.lib.format.read_magic(start)[0]]
            shape, _, dtype = getattr(np.lib.format, f"read_array_header_{version}")(start)
    except Exception:  # its parser can raise nearly anything
        most = limits.NPY_HEADER_BYTES
        raise CommandError(f"its .npy header is damaged, cut off or over {most} bytes") from None
    if dtype.hasobject:
        raise CommandError(
            "it holds pickled objects, which devmem never loads: "
            "save numbers, or strings with array.astype(str)"
        )
    if dtype.kind not in "biufcSU":
        raise CommandError(
            f"it holds {dtype}, and not plain numbers or strings. "
            "If that was bfloat16, float8 or int4, save it as float32"
        )
    shape = tuple(map(int, ranges.shape_of(shape)))
    nbytes, held = ranges.bytes_for(shape, dtype.itemsize * 8), size - start.tell()
    if nbytes != held:
        fault = "cut off or damaged" if nbytes > held else "damaged, or holds more than one array"
        raise CommandError(
            f"its header claims {console.size(nbytes)} (shape {list(shape)} of {dtype.name}), "
            f"and {console.size(held)} follow: it is {fault}"
        )
    return shape, dtype


def _read_array(file: IO[bytes]) -> NDArray[Any]:
    """The array of a `file` that `_read_header` accepted, in C order and native byte order."""
    file.seek(0)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            array: NDArray[Any] = np.lib.format.read_array(file, allow_pickle=False)
    except (ValueError, TypeError) as error:  # cut off, or a shape that this numpy cannot make
        raise CommandError(error) from None
    array = array.astype(array.dtype.newbyteorder("="), order="C", copy=False)
    has_text = array.dtype.kind == "U" and array.nbytes
    if has_text and array.ravel().view(np.uint32).max() > sys.maxunicode:
        raise CommandError("its strings are not Unicode")
    return array
