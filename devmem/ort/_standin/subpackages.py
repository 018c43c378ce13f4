"""Imports the official package's pure-Python subpackages, from the user's copy of its wheel."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType

from devmem._core.blocks import contextmanager
from devmem.errors import LibraryError
from devmem.ort.environment import get_library_path

NAMES = ("backend", "datasets", "quantization", "tools", "transformers")
CAPI_MODULES = (
    *("build_and_package_info", "convert_npz_to_onnx_adapter"),
    *("onnxruntime_collect_build_info", "onnxruntime_validation", "version_info"),
)
"""The pure-Python modules of `onnxruntime.capi`, which come from the wheel in the same way."""
_TOP = {*NAMES, *(f"capi.{it}" for it in CAPI_MODULES)}


def folders() -> Iterator[str]:
    """The `onnxruntime` folders that may have the subpackages, the best match first.

    They are the one that the library came from, any on `sys.path`, and that of `devmem install`.
    """
    from devmem._discovery import installed

    # No `yield` is in a `with`, whose exit would run in a finalizer and could drop an interrupt.
    capi, install = "", None
    with contextlib.suppress(LibraryError):
        capi = os.path.dirname(os.path.realpath(get_library_path()))
    if os.path.basename(capi) == "capi":
        yield os.path.dirname(capi)
    yield from (os.path.join(it, "onnxruntime") for it in sys.path if isinstance(it, str))
    with contextlib.suppress(LibraryError):
        install = installed.read(installed.folder_of("onnxruntime"))
    if install:
        yield os.path.join(install.copy, "onnxruntime")


class Finder:
    """Finds the subpackages and their modules. It goes first on `sys.meta_path`."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, _, rest = name.partition(".")
        if package != "onnxruntime" or not {rest, rest.partition(".")[0]} & _TOP:
            return None
        spec = _find_subpackage(name) if rest in _TOP else PathFinder.find_spec(name, path)
        if spec and spec.origin and type(spec.loader) is SourceFileLoader:
            spec.loader = _Loader(name, spec.origin)
        return spec


def _find_subpackage(name: str) -> ModuleSpec:
    for folder in folders():
        spec = PathFinder.find_spec(name, [os.path.join(folder, *name.split(".")[1:-1])])
        if spec and spec.loader:  # and not a folder that an uninstall left behind
            return spec
    # With `name=`, `from onnxruntime import quantization` would replace this message.
    raise ModuleNotFoundError(
        f"No module named {name!r}: onnxruntime is devmem.ort here, which takes that subpackage "
        "from your own copy of the official wheel, and found none. `devmem install onnxruntime` "
        "keeps one; run it again if your install lacks it"
    )


class _Loader(SourceFileLoader):
    """Explains the errors of code that was written for a later Python."""

    def get_code(self, fullname: str) -> CodeType | None:
        with self._explaining():
            return super().get_code(fullname)

    def exec_module(self, module: ModuleType) -> None:
        with self._explaining():
            super().exec_module(module)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (SyntaxError, TypeError) as error:
            # Python 3.9 parses the annotation `int | None`, and fails when it evaluates it.
            is_union = sys.version_info < (3, 10) and "for |:" in str(error)
            if isinstance(error, TypeError) and not is_union:
                raise
            python = "{}.{}".format(*sys.version_info)
            raise ImportError(
                f"{self.name} is from an ONNX Runtime wheel for a later Python than {python}: "
                f"{error}. Install a release that has a wheel for Python {python}, with "
                "`devmem install onnxruntime --version V`: 1.19 for Python 3.9, 1.23 for 3.10",
                path=self.path,
            ) from error
