"""Tells whether a path, or some bytes, would still load as the same model.

That takes the model's file and every file of external data that it names to be untouched.
"""

from __future__ import annotations

import contextlib
import os
import stat
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple, Optional

from devmem._core.blocks import contextmanager
from devmem.ort._onnx import wire
from devmem.ort._onnx.model_file import ModelSource, anchored, opened


class Stamp(NamedTuple):
    """A file's metadata, which any write changes, even if the modification time is put back."""

    device: int
    inode: int
    nbytes: int
    modified_ns: int
    changed_ns: int
    access: int
    """A hash of its mode, its owner and its number of links."""


Identity = dict[str, Optional[Stamp]]
"""The stamp of each file that is there, by its path, in an order that the model alone decides."""

FOLDER_OPTION = "session.model_external_initializers_file_folder_path"

# How the entry of external data that names a tensor's file starts, up to the tag of its value.
_LOCATION = wire.field(wire.ENTRY_KEY, "location") + wire.field(wire.ENTRY_VALUE, "")[:1]
_LARGE, _BLOCK = 2**16, 2**20
_MOST_FIELDS = 100_000  # a file that is no model may read as millions of tiny ones
_FIELDS_BEFORE_DATA = 100  # a tensor of strings has a field for each, which is slow to walk


def identify(source: ModelSource, config: Mapping[str, str]) -> Identity:
    """Stamps the files of the model `source`: bytes or an absolute path. `config` may move them."""
    paths, folders = [], [config.get(FOLDER_OPTION, os.curdir)]
    if isinstance(source, str):
        paths.append(source)
        folders = [os.path.dirname(source), *filter(None, [config.get(FOLDER_OPTION)])]
    found = {path: stamp_of(path) for path in paths}
    # What cannot be read is for the library to refuse, in its own words.
    with contextlib.suppress(OSError, ValueError, OverflowError), opened(source) as data:
        for name in sorted({*locations(data)}):
            paths += [os.path.join(folder, name) for folder in folders]
    return {path: stamp_of(path) for path in paths} | found


def anchored_config(source: ModelSource, config: dict[str, str], version: int) -> dict[str, str]:
    """A session's `config`, made to find the same external data from any working directory."""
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
    access = abs(hash((found.st_mode, found.st_uid, found.st_gid, found.st_nlink)))
    times = found.st_mtime_ns, found.st_ctime_ns
    return Stamp(found.st_dev, found.st_ino, found.st_size, *times, access)


def is_same(then: Stamp | None, now: Stamp | None) -> bool:
    """Whether a file is untouched, or has had only a `chmod`, a `chown` or a new link."""
    if then and now and then.access != now.access:  # which accounts for a new `changed_ns`
        return then[:4] == now[:4]
    return then == now


@contextmanager
def unchanged(source: ModelSource | None, identity: Identity) -> Iterator[wire.FileBytes]:
    """The model that was loaded. Raises OSError if it has gone or changed by the block's end."""
    if source is None:
        raise FileNotFoundError
    with opened(source) as data:
        yield data
    if isinstance(source, str) and not is_same(identity[source], stamp_of(source)):
        raise FileNotFoundError(source)


def read_again(source: ModelSource, identity: Identity, most: int) -> bytes | None:
    """The model that was loaded, or None if it has changed or is over `most` bytes."""
    with contextlib.suppress(OSError), unchanged(source, identity) as data:
        return data[0 : data.size] if data.size <= most else None
    return None


def locations(data: wire.FileBytes) -> Iterator[str]:
    """The external files that a model names. It searches all of the model but its large weights."""
    searched = 0
    for start, stop in [*_large_weights(data), (data.size, data.size)]:
        for block in range(searched, start, _BLOCK):
            text, at = data[block : min(block + _BLOCK + len(_LOCATION) - 1, start)], -1
            while (at := text.find(_LOCATION, at + 1)) >= 0:
                with contextlib.suppress(wire.Malformed):  # a chance match, in some other data
                    tag = block + at + len(_LOCATION) - 1
                    *_, first, last = next(wire.fields(data, tag, data.size))
                    yield os.fsdecode(data[first : min(last, first + _LARGE)])
        searched = stop


def _large_weights(data: wire.FileBytes) -> Iterator[tuple[int, int]]:
    """Where the data of each large initializer starts and stops."""

    def inside(number: int, start: int, stop: int) -> list[tuple[int, ...]]:
        first = islice(wire.fields(data, start, stop), _MOST_FIELDS * (stop - start > _LARGE))
        return [it[3:] for it in first if it[0] == number and it[4] - it[3] > _LARGE]

    for graph in inside(wire.MODEL_GRAPH, 0, data.size):
        for tensor in inside(wire.GRAPH_INITIALIZER, *graph):
            for *_, start, stop in islice(wire.fields(data, *tensor), _FIELDS_BEFORE_DATA):
                if stop - start > _LARGE:
                    yield start, stop
