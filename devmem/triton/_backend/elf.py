"""Writes a shared library that has no code, and only names addresses in this process.

Triton opens a backend with `dlopen`, and finds its entry points with `dlsym`. An absolute symbol
comes back unchanged, so it can be a ctypes callback. Nothing in the file is mapped as executable.
"""

from __future__ import annotations

import struct
from collections.abc import Mapping

_HEADER, _SEGMENT = struct.Struct("=16sHHIQQQIHHH6x"), struct.Struct("=IIQQQQQQ")
_SYMBOL, _DYNAMIC = struct.Struct("=IBxHQ8x"), struct.Struct("=10Q16x")
_ET_DYN, _PT_LOAD, _PT_DYNAMIC, _PT_GNU_STACK = 3, 1, 2, 0x6474E551
_DT_HASH, _DT_STRTAB, _DT_SYMTAB, _DT_STRSZ, _DT_SYMENT = 4, 5, 6, 10, 11
_READ_WRITE, _GLOBAL_FUNCTION, _SHN_ABS, _LARGEST_PAGE = 6, 0x12, 0xFFF1, 2**16


def library(addresses: Mapping[str, int], like: str) -> bytes:
    """A library that exports `addresses`, for the processor of the 64-bit library at `like`."""
    with open(like, "rb") as file:
        identity, _, machine, version, _, _, _, flags, *_ = _HEADER.unpack(file.read(_HEADER.size))
    names, symbols = b"\0", bytes(_SYMBOL.size)
    for name, address in addresses.items():
        symbols += _SYMBOL.pack(len(names), _GLOBAL_FUNCTION, _SHN_ABS, address)
        names += name.encode() + b"\0"
    # The hash table has one bucket, whose chain leads from the last symbol down to the first.
    count = len(addresses)
    hashes = struct.pack(f"={count + 4}I", 1, count + 1, count, 0, *range(count))

    dynamic_at = _HEADER.size + 3 * _SEGMENT.size
    symbols_at = dynamic_at + _DYNAMIC.size
    hashes_at = symbols_at + len(symbols)
    names_at = hashes_at + len(hashes)
    header = _HEADER.pack(
        *(identity, _ET_DYN, machine, version, 0, _HEADER.size, 0, flags),
        *(_HEADER.size, _SEGMENT.size, 3),
    )
    segments = [
        _SEGMENT.pack(kind, _READ_WRITE, start, start, start, size, size, alignment)
        for kind, start, size, alignment in (
            (_PT_LOAD, 0, names_at + len(names), _LARGEST_PAGE),
            (_PT_DYNAMIC, dynamic_at, _DYNAMIC.size, 8),
            (_PT_GNU_STACK, 0, 0, 16),  # without it, the loader would make stacks executable
        )
    ]
    dynamic = _DYNAMIC.pack(
        *(_DT_HASH, hashes_at, _DT_SYMTAB, symbols_at, _DT_SYMENT, _SYMBOL.size),
        *(_DT_STRTAB, names_at, _DT_STRSZ, len(names)),
    )
    return b"".join([header, *segments, dynamic, symbols, hashes, names])
