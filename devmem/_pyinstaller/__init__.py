"""PyInstaller's hooks for devmem. It finds them through the `pyinstaller40` entry point.

The hooks run the functions here in a process apart, which has none of this module's globals.
"""

from __future__ import annotations


def hook_folders() -> list[str]:
    return [f"{folder}/hooks" for folder in __path__]


def onnxruntime_files() -> list[str]:
    """The library that devmem finds here, with its providers and the libraries that they open."""
    from devmem import LibraryError
    from devmem.ort._standin import folder

    try:
        return list(map(str, folder.native_files()))
    except LibraryError:
        return []


def subpackages_folder() -> str | None:
    """The folder from which the shim imports `onnxruntime.tools` and its like, if it does."""
    from pathlib import Path

    from devmem.cli.standin import shim
    from devmem.ort._standin import subpackages

    folders = subpackages.folders() if shim.find() else ()
    return next((it for it in folders if Path(it, "tools", "__init__.py").is_file()), None)
