"""The package metadata under which devmem stands in for `onnxruntime`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from devmem.errors import LibraryError
from devmem.ort._standin import PACKAGE, folder
from devmem.ort.environment import get_version_string

MARKER = "__devmem_shim__"
"""The variable by which the shim's module is known. Installed shims have it, so it stays."""


def version() -> str:
    """The library's, with no label, so that the official wheel meets a pin of it. It loads that."""
    import re

    # A build may add to its version in ways that pip would refuse.
    return re.split(r"[^\d.]", get_version_string())[0].rstrip(".")


def metadata(project: str = PACKAGE) -> str:
    """The content of a METADATA file, for the shim or for another name of it.

    It does not require devmem, so that no installer goes to an index for a package of that name.
    The extras are the official package's.
    """
    requirements = (
        "Requires-Dist: numpy\n"
        "Provides-Extra: quantization\n"
        'Requires-Dist: ml_dtypes; extra == "quantization"\n'
        "Provides-Extra: symbolic\n"
        'Requires-Dist: sympy; extra == "symbolic"\n'
    )
    return (
        "Metadata-Version: 2.1\n"
        f"Name: {project}\n"
        f"Version: {version()}\n"
        "Summary: Not the official package: a shim that makes `import onnxruntime` give devmem\n"
        "Classifier: Private :: Do Not Upload\n"
        "Requires-Python: >=3.9\n"
        + f"Requires-Dist: {PACKAGE}\n" * (project != PACKAGE)
        + requirements
    )


class MetadataFinder:
    """Answers `importlib.metadata.version("onnxruntime")` where no such package is installed.

    Programs such as optimum ask that before they import it. It goes last on `sys.meta_path`.
    """

    def find_spec(self, *arguments: object) -> None:
        return None

    def find_distributions(self, context: Any = None) -> Iterator[object]:
        if (getattr(context, "name", None) or "").lower() != "onnxruntime":
            return
        import importlib.metadata
        import pathlib

        try:
            files = {"METADATA": metadata()}
        except LibraryError:  # with no library, the package is as good as absent
            return

        class Distribution(importlib.metadata.Distribution):
            def read_text(self, filename: str) -> str | None:
                return files.get(filename)

            def locate_file(self, path: Any) -> Any:
                return pathlib.Path(folder.find()).parent / path

        if not any(importlib.metadata.MetadataPathFinder().find_distributions(context)):
            yield Distribution()
