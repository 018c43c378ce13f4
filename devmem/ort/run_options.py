"""`RunOptions`, and what it shares with `SessionOptions`.

Options are held as Python values. A native object is built from them when the library needs one.
"""

from __future__ import annotations

import copy
import os
import weakref
from collections.abc import Iterator
from ctypes import c_void_p
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Callable, Generic, NamedTuple, TypeVar

from devmem import ranges
from devmem._core.handle import Handle
from devmem._core.locks import new_lock
from devmem._core.process import PROCESS, after_fork, cancels_at_exit
from devmem.errors import DataTypeError
from devmem.ort._native.api import Api, c_path, c_string, get_api
from devmem.ort.errors import InvalidValue
from devmem_raw import onnxruntime_data as raw

if TYPE_CHECKING:
    from devmem._tensor.view import TensorView
    from devmem.ort.providers import Request

_Value = TypeVar("_Value")

_lock = new_lock()
_built: weakref.WeakSet[RunOptions] = weakref.WeakSet()


class Option(Generic[_Value]):
    """An attribute of an options class, which `check` validates whenever it is set.

    `function` names the C function that applies a value other than the default. For a `switch`
    it takes no value, and selects the opposite of the default. An option with no function is
    applied by its owner, or has no counterpart in the C API.
    """

    def __init__(
        self, default: _Value, check: Callable[[Any, str], _Value], function: str = ""
    ) -> None:
        self.default, self._check, self._function = default, check, function

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, options: Options | None, owner: type | None = None) -> _Value:
        values = {} if options is None else settings_of(options).values
        return values.get(self._name, self.default)  # type: ignore[no-any-return]

    def __set__(self, options: Options, value: Any) -> None:
        entry = {self._name: self._check(value, self._name)}
        change(options, values={**settings_of(options).values, **entry})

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


class Settings(NamedTuple):
    """All that has been set. It is replaced and never changed, so copies and threads share it."""

    values: dict[str, Any]
    config: dict[str, str]
    adapters: tuple[Adapter, ...] = ()
    """A run's LoRA adapters. The rest are for sessions alone."""
    calls: tuple[tuple[Any, ...], ...] = ()
    initializers: tuple[tuple[str, TensorView, bool], ...] = ()
    files: tuple[tuple[str, TensorView], ...] = ()
    providers: tuple[Request, ...] = ()
    policy: int | Callable[..., Any] | None = None


class Adapter:
    """LoraAdapter's base, by which the layers below it know one."""

    __slots__ = ("_parameters",)

    _parameters: dict[str, TensorView]


def _parameters_of(adapter: Adapter) -> dict[str, TensorView]:
    return adapter._parameters  # noqa: SLF001


class Options:
    """The base of both options classes: the `Option`s that were set, and the config entries."""

    __slots__ = ("_settings",)

    def __init__(self) -> None:
        self._settings = Settings({}, {})

    def _add_config(self, key: str, value: str) -> None:
        entry = {text(key, "a config key"): text(value, "a config value")}
        change(self, config={**self._settings.config, **entry})

    def _get_config(self, key: str) -> str:
        if key not in self._settings.config:
            raise RuntimeError(f"{type(self).__name__} has no config entry {key!r}")
        return self._settings.config[key]

    def __deepcopy__(self, memo: object) -> Any:
        return copy.copy(self)

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in self._settings.values.items())
        return f"{type(self).__name__}({settings})"


settings_of: Callable[[Options], Settings] = attrgetter("_settings")


def change(options: Options, **fields: Any) -> None:
    """Gives `options` new Settings, in which `fields` are replaced."""
    options._settings = settings_of(options)._replace(**fields)  # noqa: SLF001


def build(api: Api, options: Options, kind: str, add_config: Any) -> Handle:
    """A new `Ort<kind>`, with the attributes and config entries of `options`."""
    handle, settings = api.new(kind, getattr(api, f"Create{kind}")), settings_of(options)
    for name, value in settings.values.items():
        option = next(vars(it)[name] for it in type(options).__mro__ if name in vars(it))
        option.apply(api, handle, value)
    for key, value in settings.config.items():
        add_config(handle, c_string(key, "a config key"), c_string(value, "a config value"))
    return handle


class NativeRunOptions(c_void_p):
    """An `OrtRunOptions`, and what a run needs to know of it."""

    __slots__ = ("graph_id", "handle")

    def __init__(self, handle: Handle, graph_id: str) -> None:
        c_void_p.__init__(self, handle.value)  # super() fails in a ctypes subclass on PyPy
        self.handle, self.graph_id = handle, graph_id


class RunOptions(Options):
    """Settings for a run, and a way to stop it from another thread.

    One object may serve many runs at once, and has nothing to close. It can be copied, but not
    pickled. Setting a misspelt attribute raises AttributeError, and a bad value raises
    TypeError or ValueError.

    Attributes:
        terminate: Set it to True to stop the runs that use these options.
        logid: A tag for the log messages of these runs. The default is "".
        log_severity_level: The least severe message to log: 0 (verbose), 1 (info), 2 (warning),
            3 (error) or 4 (fatal). The default, -1, uses the session's level.
        log_verbosity_level: How much a debug build of the library logs at severity 0. The
            default is 0.
        only_execute_path_to_fetches: Accepted for compatibility, and changes nothing.
    """

    __slots__ = ("__weakref__", "_built", "_followers", "_in_use", "_terminate")

    logid = Option("", text, "RunOptionsSetRunTag")
    log_severity_level = Option(-1, severity, "RunOptionsSetRunLogSeverityLevel")
    log_verbosity_level = Option(0, count, "RunOptionsSetRunLogVerbosityLevel")
    only_execute_path_to_fetches = Option(False, switch)

    def __init__(self) -> None:
        super().__init__()
        self._terminate = False
        self._followers: weakref.WeakSet[RunOptions] = weakref.WeakSet()
        self._built: tuple[Any, ...] = (None,) * 3
        self._in_use: list[tuple[Api, weakref.ref[NativeRunOptions]]] = []

    def add_run_config_entry(self, key: str, value: str) -> None:
        """Sets the library's run setting `key`, such as "gpu_graph_id", to the string `value`.

        It replaces an earlier value. Keys are not checked, and the library ignores unknown ones.
        """
        self._add_config(key, value)

    def get_run_config_entry(self, key: str) -> str:
        """The value that was added for `key`. Raises RuntimeError if there is none."""
        return self._get_config(key)

    def add_active_adapter(self, adapter: Adapter) -> None:
        """Gives the weights of the LoraAdapter `adapter` to these options' runs.

        They are fed as inputs of those names, so the model must have them. A prepared call, whose
        inputs are fixed, refuses such options. Raises InvalidArgument if `adapter` has not been
        loaded, or shares a name with one that is active.
        """
        parameters, active = getattr(adapter, "_parameters", None), self._settings.adapters
        if parameters is None or not isinstance(adapter, Adapter):
            raise InvalidValue(f"{adapter!r} is not a LoraAdapter on which Load has been called")
        others = [it for it in active if it is not adapter]
        for name in (name for it in others for name in _parameters_of(it) if name in parameters):
            raise InvalidValue(f"an adapter that is active has the parameter {name!r} already")
        change(self, adapters=(*others, adapter))

    @property
    def terminate(self) -> bool:
        """Whether runs with these options are to stop. Any thread may set it.

        While it is True, a run in progress raises Fail before its next operator, and so does each
        later run. Set it to False to use the options again.
        """
        return self._terminate

    @terminate.setter
    def terminate(self, value: bool) -> None:
        with _lock:
            self._terminate = switch(value, "terminate")
            for follower in list(self._followers) if value else ():
                follower.terminate = True
            for api, reference in self._in_use:
                native = reference()
                if native is not None:
                    (api.RunOptionsSetTerminate if value else api.RunOptionsUnsetTerminate)(native)

    def __copy__(self) -> RunOptions:
        twin = type(self)()
        change(twin, **self._settings._asdict())
        twin.terminate = self._terminate
        return twin

    def __reduce__(self) -> str:
        raise TypeError("RunOptions cannot be pickled, as `terminate` works within one process")

    def _follower(self) -> RunOptions:
        with _lock:
            follower = copy.copy(self)
            self._followers.add(follower)
        return follower

    def _native(self) -> NativeRunOptions:
        settings, process, native = self._built
        if settings is not self._settings or process is not PROCESS.identity:
            with _lock:
                api = get_api()  # never a serial one: terminate would wait
                settings = self._settings
                handle = build(api, self, "RunOptions", api.AddRunConfigEntry)
                native = NativeRunOptions(handle, settings.config.get("gpu_graph_id", "0"))
                self._in_use = [it for it in self._in_use if it[1]() is not None]
                self._in_use.append((api, weakref.ref(native)))
                _built.add(self)
                self.terminate = self._terminate
                self._built = settings, PROCESS.identity, native
        return native  # type: ignore[no-any-return]


def native_of(options: RunOptions) -> NativeRunOptions:
    """The native object for `options`. A change builds another, as a run may be using it."""
    if not isinstance(options, RunOptions):
        raise DataTypeError(f"run_options must be a RunOptions, not {type(options).__name__}")
    return options._native()  # noqa: SLF001


def with_adapters(feed: Any, options: RunOptions | None) -> Any:
    """`feed`, and the parameters of the active adapters.

    The library has adapters of its own, but ignores them in a run that is bound, as many are here.
    """
    if not isinstance(options, RunOptions) or not hasattr(feed, "items"):
        return feed  # for the run to refuse, if it is wrong
    for parameters in map(_parameters_of, settings_of(options).adapters):
        feed = dict(feed.items())
        for name in feed.keys() & parameters:
            raise InvalidValue(f"input {name!r} is given, and is a parameter of an adapter too")
        feed.update(parameters)
    return feed


def follower_of(options: RunOptions | None) -> RunOptions:
    """A copy that can be terminated alone, and is also terminated with the original."""
    if options is None:
        return RunOptions()
    native_of(options)  # which checks them
    return options._follower()  # noqa: SLF001


@cancels_at_exit
def _terminate_all() -> Iterator[None]:
    with _lock:
        running = [options for options in _built if not options.terminate]
    for options in running:
        options.terminate = True
    yield
    for options in running:  # later exit handlers may still run models
        options.terminate = False


@after_fork
def _replace_lock() -> None:
    global _lock
    _lock = new_lock()
