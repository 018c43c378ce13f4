"""The attributes that programs read and set on the official session, and its model's metadata."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Callable, Generic, TypeVar, cast

from devmem import ort
from devmem.ort._standin import COMPILED, errors

_Value = TypeVar("_Value")


class Kept(Generic[_Value]):
    """An attribute that is read when it is first used, and may be set.

    Unlike `functools.cached_property`, it never takes a lock, which a fork could leave held.
    """

    def __init__(self, read: Callable[[Any], _Value]) -> None:
        self._read = read

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, session: Any, owner: type | None = None) -> _Value:
        if session is None:
            return cast(_Value, self)
        return cast(_Value, vars(session).setdefault(self._name, self._read(session)))


@errors.official(COMPILED)
class ModelMetadata:
    """The fields of `devmem.ort.ModelMetadata`. Setting one does not change the model."""

    producer_name = graph_name = domain = description = graph_description = ""
    version = 0

    def __init__(self, fields: ort.ModelMetadata) -> None:
        for name, value in fields._asdict().items():
            setattr(self, name, value)

    @property
    def custom_metadata_map(self) -> dict[str, str]:
        """A new dict each time, since programs go on to edit it."""
        return dict(self._custom)

    @custom_metadata_map.setter
    def custom_metadata_map(self, entries: Mapping[str, str]) -> None:
        self._custom = dict(entries)
