"""Tells whether a path, or some bytes, would still load as the same model.

That takes the model's file and every file of external data that it names to be untouched.
"""

from __future__ import annotations

import contextlib
import io
import os
import stat
from collections.abc import Iterator, Mapping
from typing import BinaryIO, NamedTuple, Optional

from devmem.ort._onnx.model_file import ModelSource, anchored, varint


class Stamp(NamedTuple):
    """Any change to a file changes this, even if its size and modification time are put back."""

    device: int
    inode: int
    nbytes: int
    modified_ns: int
    changed_ns: int


Identity = dict[str, Optional[Stamp]]
"""The stamp of each file that is there, by its path, in an order that the model alone decides."""

FOLDER_OPTION = "session.model_external_initializers_file_folder_path"
# How a tensor's external_data starts the entry that names its file.
_LOCATION = b"\x0a\x08location\x12"
_GLANCE, _SMALL, _BLOCK = 2**12, 2**16, 2**20
_FIELDS_BEFORE_DATA = 100
_GRAPH, _INITIALIZER = 7, 5  # field numbers in onnx.proto


def identify(source: ModelSource, config: Mapping[str, str]) -> Identity:
    """`source` is bytes or an absolute path, and `config` has the session's config entries."""
    paths, folders = [], [config.get(FOLDER_OPTION, os.curdir)]
    if isinstance(source, str):
        paths.append(source)
        folders = [os.path.dirname(source), *filter(None, [config.get(FOLDER_OPTION)])]
    found = {path: stamp_of(path) for path in paths}
    # What cannot be read is for the library to refuse, in its own words.
    with contextlib.suppress(OSError, EOFError, ValueError, OverflowError):
        if isinstance(source, bytes) or os.path.isfile(paths[0]):
            with io.BytesIO(source) if isinstance(source, bytes) else open(paths[0], "rb") as file:
                for name in sorted({*_locations(file, 0, file.seek(0, os.SEEK_END), _GRAPH)}):
                    paths += [os.path.join(folder, name) for folder in folders]
    return {path: stamp_of(path) for path in paths} | found


def anchored_config(source: ModelSource, config: dict[str, str], version: int) -> dict[str, str]:
    """`config`, such that it finds the same external data from any working directory."""
    folder = config.get(FOLDER_OPTION) or (os.curdir if isinstance(source, bytes) else None)
    with contextlib.suppress(OSError):  # the working directory may be gone
        if folder and version >= 23:  # an older library may not know the entry
            return {**config, FOLDER_OPTION: anchored(folder)}
    return config


def stamp_of(path: str) -> Stamp | None:
    try:
        found = os.stat(path)
    except (OSError, ValueError):
        return None
    if stat.S_ISDIR(found.st_mode):  # named by metadata whose key happens to be "location"
        return None
    return Stamp(found.st_dev, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns)


def read_again(source: ModelSource, identity: Identity, most: int) -> bytes | None:
    """The model that was loaded, or None if it has changed or is over `most` bytes."""
    if not isinstance(source, str):
        return source if isinstance(source, bytes) and len(source) <= most else None
    with contextlib.suppress(OSError):
        if os.path.isfile(source) and os.path.getsize(source) <= most:
            with open(source, "rb") as file:
                contents = file.read(most)
            return contents if stamp_of(source) == identity[source] else None
    return None


def _locations(file: BinaryIO, start: int, stop: int, notable: int) -> Iterator[str]:
    """The external files named in a ModelProto or its graph, without reading the weights inside.

    `notable` is the field to go into in a model, and to skim in a graph, if it is large.
    """
    searched = position = start
    while stop - searched > _SMALL and position < stop:
        if skipped := _short_fields_at(file, position):
            position += skipped
            continue
        file.seek(position)
        tag, value = varint(file), varint(file)
        if tag & 7 not in (0, 2):
            raise ValueError("not ONNX")
        inside = file.tell()
        after = inside + (value if tag & 7 == 2 else 0)
        if tag >> 3 == notable and after - inside > _SMALL:
            yield from _search(file, searched, position)
            if notable == _GRAPH:
                yield from _locations(file, inside, min(after, stop), _INITIALIZER)
            else:
                yield from _around_data(file, inside, min(after, stop))
            searched = after
        position = after
    yield from _search(file, searched, stop)


def _short_fields_at(file: BinaryIO, position: int) -> int:
    """The length of a run of messages under 16 KiB, such as a graph's thousands of nodes."""
    file.seek(position)
    data, at = file.read(_GLANCE), 0
    while at + 2 < len(data) and data[at] & 0x87 == 2:  # a tag of one byte, and then a length
        low, high = data[at + 1], data[at + 2]
        if low & high & 0x80:
            break
        at += 2 + low if low < 0x80 else 3 + (low & 0x7F | high << 7)
    return at


def _around_data(file: BinaryIO, start: int, stop: int) -> Iterator[str]:
    """The same for a TensorProto. One that has data may still name a file, which then counts."""
    position = file.seek(start)
    for _ in range(_FIELDS_BEFORE_DATA):
        tag, value = (varint(file), varint(file)) if position < stop else (7, 0)
        if tag & 7 not in (0, 2):
            break
        after = file.seek(value if tag & 7 == 2 else 0, os.SEEK_CUR)
        if after - position > _SMALL:
            yield from _search(file, start, position)
            start = after
            break
        position = after
    yield from _search(file, start, stop)


def _search(file: BinaryIO, start: int, stop: int) -> Iterator[str]:
    for block in range(start, stop, _BLOCK):
        file.seek(block)
        data, at = file.read(min(_BLOCK + len(_LOCATION) - 1, stop - block)), -1
        while (at := data.find(_LOCATION, at + 1)) >= 0:
            file.seek(block + at + len(_LOCATION))
            yield os.fsdecode(file.read(min(varint(file), _SMALL)))
