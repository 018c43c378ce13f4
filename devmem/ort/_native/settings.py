"""What SessionOptions and RunOptions share.

Both hold Python values, from which a native object is built when the library needs one.
"""

from __future__ import annotations

import copy
import os
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Callable, Generic, NamedTuple, TypeVar

from devmem import ranges
from devmem._core.handle import Handle
from devmem.errors import DataTypeError
from devmem.ort._native.api import Api, c_path, c_string
from devmem.ort._native.option_entries import OPTION_ENTRIES
from devmem.ort._native.providers import Request
from devmem.ort.errors import InvalidValue
from devmem_raw import onnxruntime_data as raw

if TYPE_CHECKING:
    from devmem._tensor.view import TensorView

_Value = TypeVar("_Value")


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


def signed(value: Any, name: str) -> int:
    return ranges.bounded(value, -ranges.MAX_INT, ranges.MAX_INT, name)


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
    """All that has been set on an options object. It is immutable, so copies can share it."""

    values: dict[str, Any]
    config: dict[str, str]
    adapters: tuple[Adapter, ...] = ()
    """A run's LoRA adapters. The fields below are for sessions alone."""
    calls: tuple[tuple[Any, ...], ...] = ()
    initializers: tuple[tuple[str, TensorView, bool], ...] = ()
    files: tuple[tuple[str, TensorView], ...] = ()
    providers: tuple[Request, ...] = ()
    policy: int | Callable[..., Any] | None = None
    read_func: tuple[Callable[..., object], int] | None = None
    """What supplies a compiled model's data, and the most bytes that it may give."""
    operators: tuple[Any, ...] = ()
    exposed: tuple[str, ...] = ()
    """A session's `expose=`."""
    edit: Callable[[Any], None] | None = None
    """A change that `devmem.ort.debug` makes to the `_onnx.model.Model`."""

    @property
    def edits_model(self) -> bool:
        return bool(self.operators or self.exposed or self.edit)


class Adapter:
    """The base of LoraAdapter, by which the modules below it recognise one."""

    __slots__ = ("_parameters",)

    if TYPE_CHECKING:
        _parameters: dict[str, TensorView]


parameters_of: Callable[[Adapter], dict[str, TensorView]] = attrgetter("_parameters")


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
            raise RuntimeError(f"{type(self).__name__} does not have configuration with key: {key}")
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
        if key not in OPTION_ENTRIES:
            add_config(handle, c_string(key, "a config key"), c_string(value, "a config value"))
    return handle


def refuse_operators(options: Options, user: str) -> None:
    """For a `user` of the options that loads a model where devmem cannot change it first."""
    if settings_of(options).operators:
        raise InvalidValue(f"{user} cannot use Python operators")


def reads_config_from_model() -> bool:
    """Whether the library lets a model's own metadata replace a session's options."""
    return os.environ.get("ORT_LOAD_CONFIG_FROM_MODEL", "0") not in ("", "0")
