"""`Server`: start Triton, and manage its models."""

from __future__ import annotations

import copy
import dataclasses
import time
from collections.abc import Mapping
from ctypes import byref, c_bool
from typing import Any, Callable

from devmem import ranges
from devmem.handle import Handle
from devmem.library import PathLike
from devmem.triton import config, repository
from devmem.triton.api import c_string
from devmem.triton.errors import InvalidArgumentError, NotRunningError, UnavailableError
from devmem.triton.metrics import MetricFormat
from devmem.triton.model import Model
from devmem.triton.options import Options
from devmem.triton.running import Running


class _Models(dict[tuple[str, int], Model]):
    """By name and version. A name alone, or with version -1, also gives a Model."""

    def __init__(self, server: Server, models: list[Model]) -> None:
        super().__init__({(model.name, model.version): model for model in models})
        self._server = server

    def __missing__(self, key: Any) -> Model:
        name, version = key if isinstance(key, tuple) else (key, -1)
        if version != -1 or all(name != listed for listed, _ in self):
            raise KeyError(f"the server has no model {key!r}")
        return self._server.model(name)


class Server:
    """Takes Options, or their fields as keywords. `with` starts it and stops it.

    It opens no socket, and leaves the process's environment as it is.
    """

    def __init__(self, options: Options | None = None, **kwargs: Any) -> None:
        if not isinstance(options, (Options, type(None))):
            raise InvalidArgumentError("Server takes Options; pass a path as model_repository=")
        self.options = (
            dataclasses.replace(options or Options(), **kwargs) if kwargs else options or Options()
        )
        self._state: tuple[Running, Handle] | None = None

    def start(
        self,
        wait_until_ready: bool = False,
        polling_interval: float = 0.1,
        timeout: float | None = None,
    ) -> Server:
        """Loads the models. With `exit_on_error`, one that fails raises, with its reason."""
        if not self.closed:
            raise InvalidArgumentError("the server has started already")
        running = Running(copy.deepcopy(self.options))
        stopper = Handle(lambda _: running.stop_later())
        stopper.value = id(running)
        self._state = running, stopper
        if wait_until_ready and not _wait(self.ready, polling_interval, timeout):
            raise UnavailableError(f"the server was not ready within {timeout} seconds")
        return self

    def stop(self) -> None:
        """Cancels streams, and waits up to `exit_timeout` for other requests. It is idempotent."""
        state, self._state = self._state, None
        if state is not None:
            state[1].disown()
            state[0].stop()

    close = stop

    @property
    def closed(self) -> bool:
        """Whether it is not running. It can be started again."""
        state = self._state
        return state is None or state[0].has_stopped

    def __enter__(self) -> Server:
        return self.start() if self.closed else self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def __reduce__(self) -> str:
        raise TypeError("a Server cannot be copied or pickled")

    def live(self) -> bool:
        running = self._running()
        return bool(running.api.get(c_bool, running.api.ServerIsLive, running.use()))

    def ready(self) -> bool:
        running = self._running()
        return bool(running.api.get(c_bool, running.api.ServerIsReady, running.use()))

    def metadata(self) -> dict[str, Any]:
        running = self._running()
        return dict(running.api.json(running.api.ServerMetadata, running.use()))

    def metrics(self, metric_format: MetricFormat = MetricFormat.PROMETHEUS) -> str:
        running, form = self._running(), ranges.member_of(MetricFormat, metric_format, "the format")
        server = running.use()
        snapshot = Handle(running.api.MetricsDelete, server)
        running.api.ServerMetrics(server, byref(snapshot))
        return running.api.text(running.api.MetricsFormatted, snapshot, form)

    def model(self, model_name: str, model_version: int = -1) -> Model:
        self._running()
        return Model(self, model_name, model_version)

    def models(self, exclude_not_ready: bool = False) -> dict[tuple[str, int], Model]:
        """The repository index."""
        listed = [
            Model(self, it["name"], int(it.get("version", -1)), it.get("state"), it.get("reason"))
            for it in self._running().index(exclude_not_ready)
        ]
        return _Models(self, listed)

    def load(self, model_name: str, parameters: Mapping[str, Any] | None = None) -> Model:
        """Loads or reloads a model. Needs `ModelControlMode.EXPLICIT`."""
        running, model = self._running(), self.model(model_name)
        repository.check_plain(model_name, "the model name")
        text = (parameters or {}).get("config", "")
        repository.check_config(config.from_json(text) if isinstance(text, str) else (), None)
        running.check_repositories([model_name])
        api, server = running.api, running.use()
        given = api.parameters(parameters or {})
        if parameters:
            running.watched(
                lambda: api.ServerLoadModelWithParameters(server, model._c_name, given, len(given))
            )
        else:
            running.watched(lambda: api.ServerLoadModel(server, model._c_name))
        return model

    def unload(
        self,
        model: str | Model,
        unload_dependents: bool = False,
        wait_until_unloaded: bool = False,
        polling_interval: float = 0.1,
        timeout: float | None = None,
    ) -> None:
        running, name = self._running(), model.name if isinstance(model, Model) else model
        function = "ServerUnloadModelAndDependents" if unload_dependents else "ServerUnloadModel"
        gone = {None, "UNAVAILABLE", *["UNLOADING"] * running.watch.has_lost_a_stub()}
        getattr(running.api, function)(running.use(), c_string(name, "a model's name"))

        def has_gone() -> bool:
            states = {it.get("state") for it in running.index() if it["name"] == name}
            return states <= gone

        if wait_until_unloaded and not _wait(has_gone, polling_interval, timeout):
            raise UnavailableError(f"{name} was not unloaded within {timeout} seconds")

    def poll_model_repository(self) -> None:
        """Applies the changes in the repositories. Needs `ModelControlMode.POLL`."""
        running = self._running()
        server = running.use()
        running.check_repositories(())
        running.watched(lambda: running.api.ServerPollModelRepository(server))
        running.check_repositories(None)

    def register_model_repository(
        self, repository_path: PathLike, name_mapping: Mapping[str, str] | None = None
    ) -> None:
        """`name_mapping` gives models other names, by the names of their folders."""
        running = self._running()
        for name in (name_mapping or {}).values():
            repository.check_plain(name, "the model name")
        names, path = (
            running.api.parameters(name_mapping or {}),
            running.add_repository(repository_path),
        )
        running.api.ServerRegisterModelRepository(running.use(), path, names, len(names))
        running.names.update(name_mapping or {})

    def unregister_model_repository(self, repository_path: PathLike) -> None:
        self._running().remove_repository(repository_path)

    def _running(self) -> Running:
        state = self._state
        if state is None:
            raise NotRunningError("the server is not running: call start(), or use `with`")
        return state[0]


def _wait(is_done: Callable[[], bool], interval: float, timeout: float | None) -> bool:
    started = time.monotonic()
    while not is_done():
        if timeout is not None and time.monotonic() - started >= timeout:
            return False
        time.sleep(interval)
    return True
