"""Which copy of TensorRT this process uses."""

from devmem._discovery.loader import PathLike
from devmem.tensorrt._abi import api, releases


def load_library(path: PathLike) -> None:
    """Uses the TensorRT at `path`, a file or a folder. Call it before anything else.

    Raises LibraryError if that cannot be loaded, if its release or this platform is unsupported,
    or if another copy is in use already.
    """
    releases.check_platform()
    api.LIBRARY.choose(path)


def get_library_path() -> str:
    """The file that TensorRT was loaded from. This loads it, or raises LibraryError."""
    api.get_api()
    return api.LIBRARY.path


def get_version_string() -> str:
    """The library's version, such as "10.3.0.26". This loads it, or raises LibraryError.

    TensorRT-RTX's versions begin with 1.
    """
    return ".".join(map(str, api.get_api().version))
