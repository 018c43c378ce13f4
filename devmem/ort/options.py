"""Run options, and what all options share. They are plain values until the library needs them."""

from __future__ import annotations

import os
import threading
import weakref
from collections.abc import Iterator
from typing import Any, Callable, ClassVar, Generic, TypeVar

from devmem import ranges
from devmem.errors import DataTypeError
from devmem.handle import Handle
from devmem.ort.api import Api, c_path, c_string
from devmem.process import PROCESS, after_fork, hastens_exit
from devmem_raw import onnxruntime as raw

_Value = TypeVar("_Value")


class Option(Generic[_Value]):
    """An attribute that is checked when it is set, and given to `function` if it was changed.

    A switch's function takes no value: calling it gives the opposite of the default. An option with
    no function is applied by its owner, or has no counterpart in the C API.
    """

    def __init__(
        self, default: _Value, check: Callable[[Any, str], _Value], function: str = ""
    ) -> None:
        self.default, self._check, self._function = default, check, function

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, options: Options | None, owner: type | None = None) -> _Value:
        values = {} if options is None else options._values
        return values.get(self._name, self.default)  # type: ignore[no-any-return]

    def __set__(self, options: Options, value: Any) -> None:
        options._values = {**options._values, self._name: self._check(value, self._name)}

    def apply(self, api: Api, handle: Handle, value: Any) -> None:
        if value == self.default or not self._function:
            return
        if isinstance(value, str):
            value = c_path(value) if self._check is path else c_string(value, self._name)
        getattr(api, self._function)(handle, *(() if self._check is switch else (value,)))


def count(value: Any, name: str) -> int:
    return ranges.bounded(value, 0, ranges.MAX_INT, name)


def severity(value: Any, name: str) -> int:
    return ranges.bounded(value, -1, raw.ORT_LOGGING_LEVEL_FATAL, name)


def switch(value: Any, name: str) -> bool:
    if isinstance(value, str):
        raise DataTypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def text(value: Any, name: str) -> str:
    c_string(value, name)
    return str(value)


def path(value: Any, name: str) -> str:
    return text(os.fsdecode(value) if isinstance(value, os.PathLike) else value, name)


class Options:
    # The dicts are replaced and never changed, so a copy or another thread can share them.
    __slots__ = ("_config", "_values")

    def __init__(self) -> None:
        self._values: dict[str, Any] = {}
        self._config: dict[str, str] = {}

    def _add_config(self, key: str, value: str) -> None:
        entry = {text(key, "a config key"): text(value, "a config value")}
        self._config = {**self._config, **entry}

    def _get_config(self, key: str) -> str:
        if key not in self._config:
            raise RuntimeError(f"{type(self).__name__} has no config entry {key!r}")
        return self._config[key]

    def _build(self, api: Api, kind: str, add_config: Any) -> Handle:
        handle = api.new(kind, getattr(api, f"Create{kind}"))
        for name, value in self._values.items():
            option = next(vars(it)[name] for it in type(self).__mro__ if name in vars(it))
            option.apply(api, handle, value)
        for key, value in self._config.items():
            add_config(handle, c_string(key, "a config key"), c_string(value, "a config value"))
        return handle

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in self._values.items())
        return f"{type(self).__name__}({settings})"


class RunOptions(Options):
    """Settings for runs. Set `terminate` from another thread to stop those that use it."""

    __slots__ = ("__weakref__", "_built", "_followers", "_in_use", "_terminate")

    logid = Option("", text, "RunOptionsSetRunTag")
    log_severity_level = Option(-1, severity, "RunOptionsSetRunLogSeverityLevel")
    log_verbosity_level = Option(0, count, "RunOptionsSetRunLogVerbosityLevel")
    only_execute_path_to_fetches = Option(False, switch)

    _lock = threading.RLock()
    _built_ones: ClassVar[weakref.WeakSet[RunOptions]] = weakref.WeakSet()

    def __init__(self) -> None:
        super().__init__()
        self._terminate = False
        self._followers: weakref.WeakSet[RunOptions] = weakref.WeakSet()
        self._built: tuple[object, ...] = (None,) * 4
        self._in_use: list[tuple[Api, weakref.ref[Handle]]] = []

    def add_run_config_entry(self, key: str, value: str) -> None:
        self._add_config(key, value)

    def get_run_config_entry(self, key: str) -> str:
        return self._get_config(key)

    @property
    def terminate(self) -> bool:
        return self._terminate

    @terminate.setter
    def terminate(self, value: bool) -> None:
        with self._lock:
            self._terminate = switch(value, "terminate")
            for follower in list(self._followers) if value else ():
                follower.terminate = True
            for api, reference in self._in_use:
                handle = reference()
                if handle is not None:
                    (api.RunOptionsSetTerminate if value else api.RunOptionsUnsetTerminate)(handle)

    def __copy__(self) -> RunOptions:
        copy = type(self)()
        copy._values, copy._config, copy._terminate = self._values, self._config, self._terminate
        return copy

    def __deepcopy__(self, memo: object) -> RunOptions:
        return self.__copy__()

    def __reduce__(self) -> str:
        raise TypeError("RunOptions cannot be pickled, as `terminate` works within one process")

    @classmethod
    def _under(cls, options: RunOptions | None) -> RunOptions:
        """A copy that can be terminated alone, and is also terminated with the original."""
        if options is None:
            return cls()
        if not isinstance(options, RunOptions):
            raise DataTypeError(f"run_options must be a RunOptions, not {type(options).__name__}")
        with cls._lock:
            follower = options.__copy__()
            options._followers.add(follower)
        return follower

    def _native(self, api: Api) -> Handle:
        """Changed settings get a new native object, since a run may be reading the old one."""
        values, config, process, handle = self._built
        if values is self._values and config is self._config and process is PROCESS.identity:
            return handle  # type: ignore[return-value]
        with self._lock:
            values, config = self._values, self._config
            handle = self._build(api, "RunOptions", api.AddRunConfigEntry)
            vars(handle)["graph_id"] = config.get("gpu_graph_id", "0")
            self._in_use = [it for it in self._in_use if it[1]() is not None]
            self._in_use.append((api, weakref.ref(handle)))
            self._built_ones.add(self)
            self.terminate = self._terminate
            self._built = values, config, PROCESS.identity, handle
            return handle


@hastens_exit
def _terminate_all() -> Iterator[None]:
    with RunOptions._lock:
        running = [options for options in RunOptions._built_ones if not options.terminate]
    for options in running:
        options.terminate = True
    yield
    for options in running:  # later exit handlers may still run models
        options.terminate = False


after_fork(lambda: setattr(RunOptions, "_lock", threading.RLock()))
