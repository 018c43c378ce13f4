"""The folder of backends that Triton is given: the library's own, and devmem's beside them."""

from __future__ import annotations

import os
from pathlib import Path

from devmem._core.locks import new_lock
from devmem.errors import LibraryError
from devmem.triton._api import LIBRARY
from devmem.triton._backend import entry
from devmem.triton._python_backend import stub
from devmem.triton._python_backend.workspace import Workspace
from devmem.triton.options import Options


class Backends:
    """A private folder at `path`, with devmem's backends and a link to each of the others.

    The wheel's Python backend is set up only once a model needs it, since that takes a Python with
    numpy 1. If there is none, `python_fault` says so, and such models fail to load with its text.
    """

    def __init__(self, space: Workspace, options: Options) -> None:
        self._space, self._python, self._lock = space, options.python_executable, new_lock()
        self._libraries = Path(LIBRARY.path).resolve().parent
        wheel = stub.find_wheel(LIBRARY.path)
        self.home = wheel or self._libraries.parent
        """The folder that has the library's own backends, agents and caches."""
        self._wheel = None if options.backend_directory else wheel
        self._theirs = Path(os.path.abspath(options.backend_directory or self.home / "backends"))
        self.path, self.python_fault = space.new_path(), ""
        self.path.mkdir()
        entry.install(self.path / entry.ADDED, "that backend only serves models from add_model")
        if not any(self._theirs.glob(f"{entry.ONNX}/*")):
            entry.install(self.path / entry.ONNX)
        self.refresh(needs_python=self._python is not None)
        if self.python_fault:
            raise LibraryError(self.python_fault)

    def refresh(self, needs_python: bool) -> None:
        """Brings the links up to date. Call it just before Triton loads models."""
        with self._lock:
            for backend in self._theirs.glob("*"):
                link = self.path / backend.name
                if os.path.lexists(link):
                    continue
                if not self._wheel or backend.name != "python":
                    link.symlink_to(backend)
                elif needs_python:
                    link.symlink_to(self._python_backend(self._wheel))

    def _python_backend(self, wheel: Path) -> Path:
        try:
            return Path(
                stub.make_backends(self._space, wheel, self._libraries, self._python), "python"
            )
        except LibraryError as error:
            self.python_fault, folder = str(error), self._space.new_path()
            folder.mkdir()
            entry.install(folder / "python", self.python_fault)
            return folder / "python"
