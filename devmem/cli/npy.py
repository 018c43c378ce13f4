"""Reads an .npy array in two steps, so that its header can be refused before its data is read."""

from __future__ import annotations

import io
import math
import sys
import warnings
from typing import IO, TYPE_CHECKING, Any, NamedTuple

import numpy as np

from devmem import ranges
from devmem.cli import console, limits
from devmem.cli.console import CommandError

if TYPE_CHECKING:
    from numpy.typing import NDArray

MAGIC = b"\x93NUMPY"
_CHUNK = 2**20


class Header(NamedTuple):
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    is_fortran: bool
    nbytes: int
    offset: int


def read_header(file: IO[bytes], size: int) -> Header:
    """`size` is the file's. The array is one of numbers or strings, and fills the rest exactly."""
    start = io.BytesIO(file.read(limits.NPY_HEADER_BYTES))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about files from Python 2
            # Version 3 differs from 2 only for the names of fields, which no tensor has.
            readers = {1: "1_0", 2: "2_0", 3: "2_0"}
            major = np.lib.format.read_magic(start)[0]
            shape, is_fortran, dtype = getattr(
                np.lib.format, f"read_array_header_{readers[major]}"
            )(start)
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
    nbytes, held = ranges.byte_size(shape, dtype.itemsize * 8), size - start.tell()
    if nbytes != held:
        fault = "cut off or damaged" if nbytes > held else "damaged, or holds more than one array"
        raise CommandError(
            f"its header claims {console.size(nbytes)} (shape {list(shape)} of {dtype.name}), "
            f"and {console.size(held)} follow: it is {fault}"
        )
    return Header(shape, dtype, is_fortran, nbytes, start.tell())


def read_data(file: IO[bytes], header: Header) -> NDArray[Any]:
    """In C order and native byte order."""
    data, done = np.empty(header.nbytes, np.uint8), 0
    file.seek(header.offset)
    while done < header.nbytes:
        chunk = file.read(min(_CHUNK, header.nbytes - done))
        if not chunk:
            raise CommandError(f"it is cut off after {done} of its {header.nbytes} bytes")
        data[done : done + len(chunk)] = np.frombuffer(chunk, np.uint8)
        done += len(chunk)
    if header.dtype.kind == "U":
        characters = data.view(np.dtype(np.uint32).newbyteorder(header.dtype.byteorder))
        if characters.max(initial=0) > sys.maxunicode:
            raise CommandError("its strings are not Unicode")
    flat = (
        data.view(header.dtype)
        if header.nbytes
        else np.zeros(math.prod(header.shape), header.dtype)
    )
    try:
        array = flat.reshape(header.shape, order="F" if header.is_fortran else "C")
    except ValueError as error:  # numpy 1 stops at 32 dimensions
        raise CommandError(str(error)) from None
    return array.astype(array.dtype.newbyteorder("="), order="C", copy=False)
