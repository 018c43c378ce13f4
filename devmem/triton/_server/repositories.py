"""A server's repositories: a mirror of each of the user's, and a private one for added models."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from typing import Any

from devmem._core.blocks import contextmanager
from devmem._core.handle import Handle
from devmem._core.locks import new_lock
from devmem.triton import _config
from devmem.triton._api import Api, c_string
from devmem.triton._backend import entry
from devmem.triton._backend.contract import Config, Source
from devmem.triton._python_backend.repository import Mirror
from devmem.triton._python_backend.workspace import Workspace
from devmem.triton._server.backends import Backends
from devmem.triton.errors import AlreadyExistsError, InvalidArgumentError
from devmem_raw import tritonserver as raw


class Repositories:
    """The folders in which Triton finds models. An ensemble's steps must be in one, to be found.

    Attributes:
        private: The repository that has a folder, with only a config, for each added model.
        added: The source of each of those by its name, or None for an ensemble.
        withdrawn: The names of models that were added and have gone, which Triton still lists.
        renamed: The name of each model that is not named after its folder, by folder.
    """

    def __init__(self, api: Api, space: Workspace, backends: Backends) -> None:
        self._api, self._space, self._backends, self._lock = api, space, backends, new_lock()
        self._mirrors: dict[str, Mirror] = {}
        self._remote: list[bytes] = []
        self.private = space.new_path()
        self.private.mkdir()
        self.added: dict[str, Source | None] = {}
        self.withdrawn: set[str] = set()
        self.renamed: dict[str, str] = {}

    def mirror(self, path: Any) -> bytes:
        """Mirrors a local repository, and returns the path to give Triton for it."""
        source = os.fsdecode(path)
        if "://" in source:  # Triton downloads it to a folder with a plain name
            self._remote.append(c_string(source, "a repository"))
            return self._remote[-1]
        key = os.path.abspath(source)
        if key not in self._mirrors:
            self._mirrors[key] = Mirror(source, self._space.new_path())
        return os.fsencode(self._mirrors[key].path)

    def register(self, server: Handle, path: Any, renamed: Mapping[str, str]) -> None:
        """Adds a repository to a running server. `renamed` has models' names by their folder."""
        names = self._api.parameters(renamed)
        with self._lock:
            self._api.ServerRegisterModelRepository(server, self.mirror(path), names, len(names))
            self.renamed.update(renamed)

    def unregister(self, server: Handle, path: Any) -> None:
        with self._lock:
            mirror = self._mirrors.get(os.path.abspath(path))
            known_as = os.fsencode(mirror.path) if mirror else c_string(os.fsdecode(path), "a path")
            self._api.ServerUnregisterModelRepository(server, known_as)
            self._mirrors.pop(os.path.abspath(path), None)

    @contextmanager
    def hidden(self, server: Handle) -> Iterator[None]:
        """Keeps Triton from reading the user's repositories, of which none may rename a model."""
        with self._lock, ExitStack() as stack:
            for path in {*self._remote, *(os.fsencode(it.path) for it in self._mirrors.values())}:
                self._api.ServerUnregisterModelRepository(server, path)
                stack.callback(self._api.ServerRegisterModelRepository, server, path, None, 0)
            yield

    def has_onnx(self, name: str) -> bool:
        """Whether a repository has an ONNX model of that name, which no shell will see."""
        with self._lock:
            self.check(())
            return any(name in it.onnx for it in self._mirrors.values())

    def check(self, models: Iterable[str] | None) -> None:
        """Brings the mirrors up to date. Raises if one of `models`, or of all, is unsafe."""
        with self._lock:
            for mirror in self._mirrors.values():
                mirror.refresh()
                for name in mirror.refused if models is None else models:
                    if name in mirror.refused:
                        raise InvalidArgumentError(mirror.refused[name])

    def prepare(self, models: Iterable[str] | None, needs_python: bool = False) -> None:
        """`check`s `models` before a load, and sets up the backends that any model may need."""
        with self._lock:
            self.check(models)
            needs_python |= bool(self._remote) or any(
                it.has_python for it in self._mirrors.values()
            )
        self._backends.refresh(needs_python)

    def index(self, server: Handle, ready_only: bool = False) -> list[dict[str, Any]]:
        """Triton's list of the models in the repositories, as of the last `check`."""
        flags = raw.TRITONSERVER_INDEX_FLAG_READY * ready_only
        with self._lock:  # the library takes none of its own to read its set of repositories
            return list(self._api.json(self._api.ServerModelIndex, server, flags))

    def add(self, server: Handle, config: Config, source: Source | None) -> None:
        """Makes a model's folder, whole or not at all. Raises if its name is taken."""
        name, draft = config["name"], self._space.new_path()
        text = _config.to_text(config)
        with self._lock:
            self.check(())
            listed = {it["name"] for it in self.index(server)} - self.withdrawn
            if name in listed or name in self.added:
                remedy = ": unload it first" * (name in self.added)
                raise AlreadyExistsError(f"the server has a model named {name!r}{remedy}")
            (draft / "1").mkdir(parents=True)
            (draft / "config.pbtxt").write_text(text)
            if source is not None:
                entry.SOURCES[str(self.private / name)] = source
            draft.rename(self.private / name)
            self.added[name] = source
            self.withdrawn.discard(name)

    def withdraw(self, name: str) -> None:
        """Removes an added model's folder, and lets go of its source."""
        with self._lock:
            if name in self.added:
                shutil.rmtree((self.private / name).rename(self._space.new_path()))
                entry.SOURCES.pop(str(self.private / name), None)
                self.withdrawn.add(name)
                del self.added[name]
