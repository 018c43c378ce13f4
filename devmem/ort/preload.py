"""Loads NVIDIA's libraries ahead of the CUDA provider, which does not look in wheels for them."""

from __future__ import annotations

import os
import sys

from devmem._core.diagnose import warn
from devmem._discovery import loader, machine
from devmem._discovery.loader import PathLike
from devmem.errors import LibraryError
from devmem.ort._load import cuda_libraries


class _NoDirectory(LibraryError, RuntimeError):
    """Also the class of error that the official package raises."""


def preload_dlls(
    cuda: bool = True, cudnn: bool = True, msvc: bool = True, directory: PathLike | None = None
) -> None:
    """Loads the libraries that the CUDA provider needs. Call it before making a session on it.

    It loads libonnxruntime, so it comes after any `load_library`. With a build that has no CUDA
    provider it loads nothing of NVIDIA's. A library that the provider cannot do without, and that
    does not load, is a warning.

    Args:
        cuda: Whether to load cuBLAS, cuFFT, cuRAND, NVRTC and the CUDA runtime.
        cudnn: Whether to load cuDNN 9.
        msvc: Whether to load the Visual C++ runtime, on Windows.
        directory: A folder that has the libraries, absolute or relative to the `onnxruntime` folder
            of the wheel. With "", they come from NVIDIA's wheels. None is the same, except that on
            Windows torch's copies are used if they fit. The system loader is the last resort.

    Raises:
        LibraryError: libonnxruntime is missing, or `directory` is, which is a RuntimeError too.
    """
    if msvc and sys.platform == "win32":
        _load_visual_cpp()
    major = cuda_libraries.provider_cuda() if cuda or cudnn else None
    if major is None:
        return
    if major < cuda_libraries.OLDEST_CUDA:
        warn(f"nothing is preloaded for a build for CUDA {major}")
        return

    folder = cuda_libraries.torchs_folder(major) if directory is None else os.fspath(directory)
    if folder:
        package = os.path.dirname(cuda_libraries.onnxruntime_folder())
        folder = os.path.normpath(os.path.join(package, folder))
        if not os.path.isdir(folder):
            raise _NoDirectory(f"cannot preload from directory={directory!r}: there is no {folder}")
    wanted = cuda_libraries.toolkit(major) if cuda else []
    wanted += cuda_libraries.cudnn(major) if cudnn else []
    failures = cuda_libraries.load(wanted, folder)
    if needed := [it for it in failures if not it.is_optional]:
        reasons = "".join(f"\n  {it.file}: {failures[it]}" for it in needed)
        remedy = f"To mend it: {cuda_libraries.pip_command(needed)}"
        warn(f"the CUDA provider lacks these libraries:{reasons}\n{remedy}")


def _load_visual_cpp() -> None:
    names = ["vcruntime140", "msvcp140", *["vcruntime140_1"] * (machine.processor() == "x86_64")]
    try:
        for name in names:
            loader.open_library(f"{name}.dll")
    except OSError as error:
        warn(f"install Microsoft's Visual C++ Redistributable: {error}")
