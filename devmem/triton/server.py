"""`Server`: start Triton, and manage its models."""

from __future__ import annotations

import copy
import dataclasses
import re
from collections.abc import Iterable, Mapping
from ctypes import byref
from typing import Any

from devmem import ranges
from devmem._core.handle import Closeable, Finalizer, Handle
from devmem._discovery.loader import PathLike
from devmem.triton import _config, _definitions
from devmem.triton._backend import entry
from devmem.triton._python_backend import repository
from devmem.triton._responses.threads import wait_until
from devmem.triton._server.native import STARTING, NativeServer
from devmem.triton.errors import (
    InvalidArgumentError,
    NotRunningError,
    UnavailableError,
    UnsupportedError,
    as_invalid_argument,
)
from devmem.triton.metrics import MetricFormat
from devmem.triton.model import Model
from devmem.triton.options import Options


class _Models(dict[tuple[str, int], Model]):
    """Models by (name, version). A name alone, or with version -1, also gives a Model."""

    def __init__(self, server: Server, models: list[Model]) -> None:
        super().__init__({(model.name, model.version): model for model in models})
        self._server = server

    def __missing__(self, key: Any) -> Model:
        name, version = key if isinstance(key, tuple) else (key, -1)
        if version != -1 or all(name != listed for listed, _ in self):
            raise KeyError(f"the server has no model {key!r}")
        return self._server.model(name)


class Server(Closeable[NativeServer]):
    """Triton Inference Server, running in this process.

    Pass `options`, or the fields of `Options` as keywords, or both: the keywords win. They are kept
    in the attribute `options`, and read at each start. `with` starts the server and stops it. It
    also stops when nothing refers to it or to its Models, and at exit.

    It opens no socket, and leaves the process's environment as it is. While it is not running,
    calls that need it raise an InvalidArgumentError that is also a ClosedError. In a forked child
    they raise ForkError.

    Your code runs on Triton's threads only as a model that you added, as the resource that you
    chose for outputs, or as a finalizer that Python's cycle collector happens to run there.
    """

    def __init__(self, options: Options | None = None, **kwargs: Any) -> None:
        if not isinstance(options, (Options, type(None))):
            raise InvalidArgumentError("Server takes Options; pass a path as model_repository=")
        options = options or Options()
        self.options = dataclasses.replace(options, **kwargs) if kwargs else options
        self._state = None

    def start(
        self,
        wait_until_ready: bool = False,
        polling_interval: float = 0.1,
        timeout: float | None = None,
    ) -> Server:
        """Starts the server, loads its models, and returns the server.

        Args:
            wait_until_ready: Whether to wait, after loading, until `ready()` is true.
            polling_interval: The seconds between two checks of that.
            timeout: The most seconds to wait for that, or None for no limit.

        Raises:
            InvalidArgumentError: It is running already, or an option is wrong.
            NotFoundError: A model repository is not a folder.
            InternalError: A model failed to load, and `exit_on_error` is on. The message says why.
            TritonError: The library could not start, for the reason in the message.
            LibraryError: The library cannot be loaded, or a model is for the Python backend, and no
                Python suits that.
            UnavailableError: It was not ready within `timeout`. It is left running.
        """
        callback = self.options.log_callback  # which is not copied, as a method's object would be
        options = copy.deepcopy(self.options, {id(callback): callback})
        with STARTING.lock:  # needed: a start sets up what all servers share
            if not self.closed:
                raise InvalidArgumentError("the server has started already")
            native = NativeServer(options)
            self._state, self._stop_when_dropped = native, Finalizer(native.stop_later)
        if wait_until_ready and not wait_until(self.ready, polling_interval, timeout):
            raise UnavailableError(f"the server was not ready within {timeout} seconds")
        return self

    def stop(self) -> None:
        """Stops the server and unloads its models. Stopping twice is harmless.

        It cancels streams, and gives other requests `exit_timeout` seconds, after which they fail.
        Outputs stay valid. Raises InternalError if a sequence stays open, or a model does not
        unload, for as long again.

        When `exit_timeout` runs out, it also kills the Python backend's processes. With a
        repository, stopping takes a second or two. A stopped server keeps a few threads until the
        last one stops, since deleting any server frees what they all share.
        """
        native, self._state = self._state, None
        if native is None:
            return
        if entry.is_inside(list(native.repositories.added.values())):
            native.stop_later()  # or it would wait for the very call that it is in
        else:
            native.stop()

    def close(self) -> None:
        """The same as `stop()`."""
        self.stop()

    @property
    def closed(self) -> bool:
        """Whether the server is not running. It can be started again."""
        native = self._state
        return native is None or native.handle is None

    def __enter__(self) -> Server:
        return self.start() if self.closed else self

    def live(self) -> bool:
        """Whether the server has started properly and can answer calls."""
        return self._use().ask("IsLive")

    def ready(self) -> bool:
        """Whether it can take requests. With `strict_readiness`, every model must be ready."""
        return self._use().is_ready()

    def metadata(self) -> dict[str, Any]:
        """The server's name, version and extensions."""
        return self._use().report("Metadata")

    def metrics(self, metric_format: MetricFormat = MetricFormat.PROMETHEUS) -> str:
        """The metrics of the whole process, as text in `metric_format`."""
        native, form = self._use(), ranges.member_of(MetricFormat, metric_format, "the format")
        server = native.use()
        snapshot = Handle(native.api.MetricsDelete, server)
        native.api.ServerMetrics(server, byref(snapshot))
        return native.api.text(native.api.MetricsFormatted, snapshot, form)

    def model(self, model_name: str, model_version: int = -1) -> Model:
        """The model `model_name`, at `model_version` or, for -1, the one that its policy picks.

        This neither loads the model nor checks that it exists.
        """
        self._use()
        return Model(self, model_name, model_version)

    def models(self, exclude_not_ready: bool = False) -> dict[tuple[str, int], Model]:
        """The models in the repositories, or with `exclude_not_ready` only those that are ready.

        The keys are (name, version), and a name alone can be looked up too. Each Model has its
        `state` and `reason` as of this call.
        """
        listed = [
            Model(self, it["name"], int(it.get("version", -1)), it.get("state"), it.get("reason"))
            for it in self._use().control.index(exclude_not_ready)
        ]
        return _Models(self, listed)

    def load(self, model_name: str, parameters: Mapping[str, Any] | None = None) -> Model:
        """Loads or reloads a model, and returns it. Needs `ModelControlMode.EXPLICIT`.

        Args:
            model_name: The model's name in a repository.
            parameters: Triton's load parameters. "config" is a JSON str that replaces the model's
                config, and "file:<path>" is the bytes of one of its files.

        Raises:
            InvalidArgumentError: The name, or a value in the config, is not safe to pass to a
                shell.
            TritonError: The model did not load. If its process died, the server has stopped too.
        """
        native, model = self._use(), self.model(model_name)
        native.control.check_is_explicit(UnavailableError)
        if parameters or not native.repositories.has_onnx(model_name):
            repository.check_plain(model_name, "the model name")
        given = parameters or {}
        text = given.get("config", "")
        fields = list(_config.from_json(text)) if isinstance(text, str) else []
        repository.check_config(fields, None)
        files = (str(it).endswith("/model.py") for it in given)
        native.repositories.prepare([model_name], repository.may_be_python(fields, files))
        native.control.load(model_name, given)
        return model

    def add_model(
        self,
        name: str,
        model: Any,
        *,
        inputs: Mapping[str, Any] | None = None,
        outputs: Mapping[str, Any] | Iterable[str] | None = None,
        max_batch_size: int = 0,
        batch_delay: float = 0.0,
        instances: int = 1,
        state: Mapping[str, Any] | None = None,
        config: Mapping[str, Any] | None = None,
    ) -> Model:
        """Serves `model` from this process, until `unload` or `stop`, and returns its Model.

        It works in every `ModelControlMode`. In POLL, this and `unload` also poll your
        repositories.

        For a function:

        - Inputs are copies in host memory, and strings come in an object array. Each instance keeps
          the memory of each input, up to 32 MiB, and reuses it if the function has let go.
        - An output is an array, a Buffer or a DLPack producer of exactly the declared dtype, or a
          list, which is converted.
        - A tensor of shape `[]` is a scalar in the function, and `(1,)` for the caller. In a batch
          it is `(rows,)` in the function, and `(rows, 1)` for the caller.
        - An exception, or an output that is missing, unknown or of the wrong dtype or shape, is
          that request's InternalError. A TritonError that the function raises keeps its class.

        A `state` starts with no length on an axis of -1, and a request that fails leaves it as it
        was. Different sequences batch together, and a state then needs a shape other than `[]`.
        `state={}` gives sequences with no tensors.

        In an ensemble, each step takes the latest tensor of each name that it wants, and batches by
        itself. Tensors that no step makes are the inputs, and those that no step takes are the
        outputs.

        Args:
            name: The name to serve it under, of ASCII letters, digits and any of _ . - +
            model: One of these:

                - A function, which takes arrays as keywords and returns a dict of arrays. The
                  inputs are its own to keep. A generator is a stream. With a parameter named
                  `request` it gets a `RequestContext`, and each request has a call of its own.
                - An ONNX model: a path, bytes or a session.
                - A list of steps, which is an ensemble. Each is the name of a loaded model, or a
                  pair of that and a dict of new names for its tensors. Like names are joined.
            inputs: A dtype and a shape for each name, as in {"x": ("float32", [-1])}. -1 is any
                length, and the batch's axis is left out. Strings arrive as the dtype says, `str` or
                `bytes`. Only a function needs this. Inputs for which it has defaults are optional.
            outputs: The same for outputs. For the other kinds, a list of names picks among them.
            max_batch_size: Above 0, each tensor's first axis is a batch of at most that many rows.
                Requests that wait together, and agree in their other axes, run in one call.
            batch_delay: The most seconds that a request waits for others to join it.
            instances: How many calls or streams may run at once, each on a thread of its own.
            state: Makes it a model of sequences, and names the tensors that Triton keeps between a
                sequence's requests. They start as zeros. A function declares them as it does
                `inputs`, and both takes and returns each. For an ONNX model it is a dict from an
                output to the input that it feeds.
            config: Other fields of Triton's model config, laid out as `Model.config` gives them.

        Raises:
            AlreadyExistsError: The server has a model of that name.
            InvalidArgumentError: An argument is wrong, or does not suit the model.
            UnsupportedError: `config` has a setting that devmem does not honour.
            OrtError: The ONNX model cannot be loaded.
        """
        native, added = self._use(), self.model(name)
        if not re.fullmatch(r"[\w+-][\w.+-]{0,254}", name, re.ASCII):
            raise InvalidArgumentError(
                f"{name!r} will not do as a model's name: use up to 255 ASCII letters, digits and "
                "any of _ . - +, with no dot at the start"
            )
        with as_invalid_argument():
            base = _definitions.base_config(
                name, max_batch_size, batch_delay, instances, state is not None, config or {}
            )
            whole, source = _definitions.define(
                base, model, inputs, outputs, state, lambda step: self.model(step).config()
            )
        native.control.add(whole, source)
        return added

    def unload(
        self,
        model: str | Model,
        unload_dependents: bool = False,
        wait_until_unloaded: bool = False,
        polling_interval: float = 0.1,
        timeout: float | None = None,
    ) -> None:
        """Starts to unload a model. One from a repository needs `ModelControlMode.EXPLICIT`.

        One from `add_model` is forgotten too, so its name is free again.

        Args:
            model: A Model or its name. All of its versions are unloaded.
            unload_dependents: Whether to unload the models that were loaded along with it, such as
                the steps of an ensemble.
            wait_until_unloaded: Whether to wait until it has gone.
            polling_interval: The seconds between two checks of that.
            timeout: The most seconds to wait for that, or None for no limit.

        Raises:
            UnavailableError: It had not gone within `timeout`.
        """
        native, name = self._use(), model.name if isinstance(model, Model) else model
        function = "ServerUnloadModelAndDependents" if unload_dependents else "ServerUnloadModel"
        gone = {None, "UNAVAILABLE", *["UNLOADING"] * native.watch.has_lost_a_stub()}
        if name not in {*native.repositories.added, *native.repositories.withdrawn}:
            native.control.check_is_explicit(UnavailableError)
        source = native.repositories.added.get(name)
        native.control.remove(name, function)

        def has_gone() -> bool:
            if source is not None:  # its folder has gone, so the index no longer has it
                return not entry.is_loaded(source)
            return all(
                it.get("state") in gone for it in native.control.index() if it["name"] == name
            )

        if wait_until_unloaded and not wait_until(has_gone, polling_interval, timeout):
            raise UnavailableError(f"{name} was not unloaded within {timeout} seconds")

    def poll_model_repository(self) -> None:
        """Loads, reloads and unloads models to match the repositories.

        Needs `ModelControlMode.POLL`. If a model is not safe to pass to a shell, this applies the
        other changes and then raises InvalidArgumentError.
        """
        native = self._use()
        native.control.poll()
        native.repositories.check(None)

    def register_model_repository(
        self, repository_path: PathLike, name_mapping: Mapping[str, str] | None = None
    ) -> None:
        """Adds the repository at `repository_path`, so that `load` finds its models.

        `name_mapping` maps a model's folder to the name to serve it under. Needs
        `ModelControlMode.EXPLICIT`. Raises NotFoundError if the path is not a folder.
        """
        native, renamed = self._use(), name_mapping or {}
        native.control.check_is_explicit(UnsupportedError)
        for name in renamed.values():
            repository.check_plain(name, "the model name")
        native.repositories.register(native.use(), repository_path, renamed)

    def unregister_model_repository(self, repository_path: PathLike) -> None:
        """Removes the repository at `repository_path`. Models loaded from it stay loaded.

        Needs `ModelControlMode.EXPLICIT`. Raises TritonError if it is not one of the server's.
        """
        native = self._use()
        native.control.check_is_explicit(UnsupportedError)
        native.repositories.unregister(native.use(), repository_path)

    def _use(self) -> NativeServer:
        state = self._state
        if state is None:
            raise NotRunningError("the server is not running: call start(), or use `with`")
        return state
