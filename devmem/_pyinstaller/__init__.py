"""PyInstaller's hooks for devmem. It finds them through the `pyinstaller40` entry point.

The hooks run the functions here in a process apart, which has none of this module's globals.
"""

from __future__ import annotations


def hook_folders() -> list[str]:
    return [f"{folder}/hooks" for folder in __path__]


def onnxruntime_files() -> list[str]:
    """The library that devmem finds here, and the providers' libraries that lie beside it."""
    import os

    from devmem import LibraryError, ort
    from devmem._discovery import loader

    try:
        library = loader.full_path(loader.ONNXRUNTIME, ort.get_library_path())
    except LibraryError:
        return []
    folder = os.path.dirname(library)
    providers = [it for it in sorted(os.listdir(folder)) if "onnxruntime_providers_" in it]
    return [library, *(os.path.join(folder, it) for it in providers)]


def subpackages_folder() -> str | None:
    """The folder from which the shim imports `onnxruntime.tools` and its like, if it does."""
    from pathlib import Path

    from devmem.cli.standin import shim
    from devmem.ort._standin import subpackages

    folders = subpackages.folders() if shim.find() else ()
    return next((it for it in folders if Path(it, "tools", "__init__.py").is_file()), None)
