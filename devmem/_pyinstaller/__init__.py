"""PyInstaller's hooks for devmem. It finds them through the `pyinstaller40` entry point.

The hooks run the functions here in a process apart, which has none of this module's globals.
"""

from __future__ import annotations


def hook_folders() -> list[str]:
    return [f"{folder}/hooks" for folder in __path__]


def onnxruntime_files() -> list[str]:
    """The library that devmem finds here, with its providers and the libraries that they open."""
    from pathlib import Path

    from devmem import LibraryError, ort
    from devmem._discovery import loader

    try:
        library = loader.full_path(loader.ONNXRUNTIME, ort.get_library_path())
    except LibraryError:
        return []
    folder = Path(library).parent
    # PyInstaller cannot see what a provider opens by name, such as OpenVINO's plugins. A wheel's
    # folder holds only what belongs to it, but any other may be shared with the whole system.
    beside = folder.glob("*" if folder.name == "capi" else "*onnxruntime_providers_*")
    native = (it for it in beside if it.suffix not in (".py", ".pyi") and "pybind" not in it.name)
    return sorted({library, *(str(it) for it in native if it.is_file())})


def subpackages_folder() -> str | None:
    """The folder from which the shim imports `onnxruntime.tools` and its like, if it does."""
    from pathlib import Path

    from devmem.cli.standin import shim
    from devmem.ort._standin import subpackages

    folders = subpackages.folders() if shim.find() else ()
    return next((it for it in folders if Path(it, "tools", "__init__.py").is_file()), None)
