"""The folder of the `onnxruntime` package, in whose `capi` other packages look for the library."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
from typing import TYPE_CHECKING

from devmem import ort
from devmem._core import lazy
from devmem._discovery import loader
from devmem.errors import LibraryError

if TYPE_CHECKING:
    import pathlib
else:
    pathlib = lazy.module("pathlib", globals())


def _library() -> pathlib.Path:
    return pathlib.Path(loader.full_path(loader.ONNXRUNTIME, ort.get_library_path()))


def native_files() -> list[pathlib.Path]:
    """The library in use, and then its providers and the libraries that those open."""
    library = _library()
    # A provider may open others by name, as OpenVINO does its plugins. A wheel's folder holds only
    # what belongs to it, but any other may be shared with the whole system.
    beside = library.parent.glob(
        "*" if library.parent.name == "capi" else "*onnxruntime_providers_*"
    )
    native = (it for it in beside if it.suffix not in (".py", ".pyi") and "pybind" not in it.name)
    return [library, *sorted(it for it in native if it != library and it.is_file())]


def link(file: pathlib.Path, capi: pathlib.Path) -> None:
    """Makes a link to `file` in the folder `capi`, or on Windows a copy. Raises FileExistsError."""
    place = capi / file.name
    if sys.platform != "win32":
        place.symlink_to(file)
        return
    # Few users may make symbolic links there, and a hard one to a loaded file cannot be removed.
    import shutil

    from devmem._core import files

    if place.exists():
        raise FileExistsError(place)
    with files.replacing(str(place)) as target, file.open("rb") as source:
        shutil.copyfileobj(source, target)


@functools.cache
def find() -> str:
    """A folder whose `capi` has the library in use. This loads that, and never raises.

    A library that is not laid out as in a wheel gets a folder of links, among the user's caches.
    """
    with contextlib.suppress(LibraryError, OSError):
        for library in (given := _library(), given.resolve()):
            if library.parent.name == "capi":
                return str(library.parents[1])
        import hashlib

        from devmem._discovery import installed

        key = hashlib.sha256(os.fsencode(f"{library} {library.stat().st_size}")).hexdigest()[:16]
        capi = pathlib.Path(installed.cache_folder(), "packages", key, "onnxruntime", "capi")
        capi.mkdir(parents=True, exist_ok=True)
        (capi.parent / "__init__.py").touch()
        for file in native_files():
            with contextlib.suppress(FileExistsError):
                link(file, capi)
        return str(capi.parent)
    return os.path.dirname(__file__)
