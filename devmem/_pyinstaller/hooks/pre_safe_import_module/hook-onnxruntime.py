"""Lets PyInstaller follow imports such as `onnxruntime.quantization` beyond the shim."""

from typing import Any

from PyInstaller import isolated

from devmem._pyinstaller import subpackages_folder


def pre_safe_import_module(api: Any) -> None:
    if folder := isolated.call(subpackages_folder):
        api.append_package_path(folder)
