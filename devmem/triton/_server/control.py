"""Loads, adds and unloads a server's models, and finds out why one has failed."""

from __future__ import annotations

import contextlib
import json
import re
import weakref
from collections.abc import Mapping
from typing import Any, Callable, Protocol

from devmem._core.handle import Handle
from devmem._core.locks import new_lock
from devmem.errors import LibraryError, TritonError
from devmem.triton import _logs
from devmem.triton._api import Api, c_string
from devmem.triton._backend.contract import Config, Source
from devmem.triton._python_backend.workspace import Workspace
from devmem.triton._responses.threads import POLL_SECONDS, wait_until
from devmem.triton._server.backends import Backends
from devmem.triton._server.repositories import Repositories
from devmem.triton.errors import InternalError, InvalidArgumentError
from devmem.triton.options import ModelControlMode

_PREAMBLE = re.compile(r"^(Poll failed for .*?': |Invalid (argument|config override): )+")
_NO_BACKEND = "it has no config that names a backend, and no file such as 1/model.onnx"


class Running(Protocol):
    """What this needs of a NativeServer."""

    api: Api
    workspace: Workspace
    repositories: Repositories

    def use(self) -> Handle: ...
    def ask(self, question: str, *arguments: object) -> bool: ...
    def run_load(self, call: Callable[[], Any]) -> Any: ...


class Control:
    """Changes which models `server` has. Where `mode` is NONE, Triton's own is EXPLICIT."""

    def __init__(self, server: Running, mode: ModelControlMode, backends: Backends) -> None:
        self._server, self._mode, self._backends = weakref.proxy(server), mode, backends
        self._api, self._repositories = server.api, server.repositories
        self._is_polled = mode == ModelControlMode.POLL
        self._lock = new_lock()  # or an add and a remove of one name would undo each other

    def index(self, ready_only: bool = False) -> list[dict[str, Any]]:
        """Triton's list of models, less those that were added and have gone."""
        self._repositories.check(())
        gone = self._repositories.withdrawn
        listed = self._repositories.index(self._server.use(), ready_only)
        return [it for it in listed if it["name"] not in gone or it.get("state") != "UNAVAILABLE"]

    def check_is_explicit(self, refusal: type[TritonError]) -> None:
        """Raises `refusal` unless the user may load, unload and register."""
        if self._mode != ModelControlMode.EXPLICIT:
            raise refusal("that is not allowed unless model_control_mode is EXPLICIT")

    def check_loaded(self, wanted: list[str] | None) -> None:
        """Raises unless the `wanted` models, or all, are ready in each version and namespace."""
        index = self.index()
        listed = {it["name"] for it in index}
        index += [{"name": name} for name in wanted or () if name not in listed]
        reasons = (
            (it["name"], it.get("reason") or self._why_unread(it["name"], {}))
            for it in index
            if it.get("state") != "READY" and (wanted is None or it["name"] in wanted)
        )
        faults = [
            f"{name}: {reason or 'it is missing, or has no version'}" for name, reason in reasons
        ]
        if faults:
            self._check_python("".join(faults))
            raise InternalError(f"failed to load all models. {'; '.join(faults)}")

    def load(self, name: str, parameters: Mapping[str, Any]) -> None:
        """Loads a model with Triton's `parameters`. Call `repositories.prepare` first."""
        try:
            self._load(name, parameters)
        except TritonError as error:
            self._check_python(str(error))
            if "failed to poll" in str(error) and (reason := self._why_unread(name, parameters)):
                error.args = (f"{error}: {reason}",)
            raise

    def poll(self) -> None:
        api, handle = self._api, self._server.use()
        self._repositories.prepare(())
        self._server.run_load(lambda: api.ServerPollModelRepository(handle))

    def add(self, config: Config, source: Source | None) -> None:
        """Loads a model that has no folder, on another thread so that no interrupt can halve that.

        If it fails, no trace of it is left.
        """
        self._server.run_load(lambda: self._add(config, source))

    def remove(self, name: str, function: str = "ServerUnloadModel") -> None:
        """Starts to unload a model by the library's `function`. An added one is forgotten."""
        with self._lock:
            if self._is_polled:
                self._repositories.withdraw(name)
                self.poll()
            else:
                getattr(self._api, function)(self._server.use(), c_string(name, "a model's name"))
                self._repositories.withdraw(name)

    def unload_added(self, handle: Handle, has_had_sequences: bool) -> None:
        """For a stop. `ServerStop` would wait for their open sequences, and then sleep a second."""
        names = list(self._repositories.added)
        if names and not self._is_polled:
            for name in reversed(names):
                self._api.ServerUnloadModel(handle, name.encode())
            self._wait_until_gone(handle, names)
        elif names and has_had_sequences:
            for name in names:
                self._repositories.withdraw(name)
            self._api.ServerPollModelRepository(handle)

    def _add(self, config: Config, source: Source | None) -> None:
        name, handle = config["name"], self._server.use()
        # An ensemble's load would read its steps again, which NONE never does. With their
        # repositories hidden, Triton reports a failure, but loads it over the steps that it has.
        hides = source is None and self._mode == ModelControlMode.NONE
        with self._lock, contextlib.ExitStack() as stack:
            self._repositories.add(handle, config, source)
            if hides:
                stack.enter_context(self._repositories.hidden(handle))
            with contextlib.suppress(TritonError):
                self._load(name, {})
            if not self._server.ask("ModelIsReady", name.encode(), -1):
                # As JSON, a config's unknown field is named too.
                reasons = [self._why_unread(name, {"config": json.dumps(config)})]
                reasons += [it.get("reason") for it in self.index() if it["name"] == name]
                self.remove(name)
                reason = next(filter(None, reasons), "it failed to load")
                raise InvalidArgumentError(f"{name}: {_PREAMBLE.sub('', reason)}")

    def _load(self, name: str, parameters: Mapping[str, Any]) -> None:
        api, handle, given = self._api, self._server.use(), self._api.parameters(parameters)
        self._wait_until_gone(handle, [name])
        if self._is_polled:
            self.poll()
        else:
            self._server.run_load(
                lambda: api.ServerLoadModelWithParameters(handle, name.encode(), given, len(given))
            )

    def _why_unread(self, name: str, parameters: Mapping[str, Any]) -> str | None:
        """Triton only logs why it cannot read a model's folder. So this has it fail again."""
        path = self._server.workspace.new_path()
        for line in _logs.errors_from(self._api, lambda: self._load(name, parameters), path):
            if line.startswith("Poll failed") and f"{name}': " in line:
                return _NO_BACKEND if "determine backend" in line else _PREAMBLE.sub("", line)
        return None

    def _check_python(self, reasons: str) -> None:
        """Raises LibraryError if a model has failed for want of a Python that suits its backend."""
        fault = self._backends.python_fault
        if fault and fault in reasons:
            raise LibraryError(fault) from None

    def _wait_until_gone(self, handle: Handle, names: list[str]) -> None:
        """Gives models that are unloading, and have a folder, a second to finish.

        Call it before a load too. Models of one name share their metrics, and if one is made just
        as the other goes, Triton frees those under it.
        """

        def have_gone() -> bool:
            listed = self._repositories.index(handle)
            return all(it.get("state") != "UNLOADING" for it in listed if it["name"] in names)

        wait_until(have_gone, POLL_SECONDS, 1)
