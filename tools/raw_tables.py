"""ONNX Runtime's tables of functions, which grow with each release."""

from __future__ import annotations

import ctypes
from ctypes import CFUNCTYPE, Structure, addressof, c_void_p, cast
from typing import Any, ClassVar

_versions: dict[int, str] = {}
"""The version of the library that each table came from, by the table's address."""


class TooOldError(AttributeError):
    """The loaded library does not have this slot. So `hasattr` tells whether it has one."""


class Table(Structure):
    """A struct of function pointers, each of which is typed only when it is read.

    Reading a slot that the library is too old to have raises TooOldError, and reads no memory. A
    table that no other table returned is taken to be from the oldest library that has been seen.
    """

    _slots: ClassVar[dict[str, tuple[int, tuple[str, ...]]]] = {}
    _types: ClassVar[dict[str, Any]] = {}

    @classmethod
    def declare(cls, slots: dict[int, dict[str, tuple[str, ...]]], types: dict[str, Any]) -> None:
        """Takes the slots by the version that added them, and the types that they name."""
        cls._slots = {name: (since, it[name]) for since, it in slots.items() for name in it}
        cls._types = types
        cls._fields_ = [(name, c_void_p) for name in cls._slots]

    def __getattribute__(self, name: str) -> Any:
        kind = type(self)
        if name not in kind._slots:
            return Structure.__getattribute__(self, name)
        (since, signature), version = kind._slots[name], _version_of(self)
        if version and since > api_version(version):
            raise TooOldError(f"{name} needs ONNX Runtime 1.{since}, and this library is {version}")
        result, *arguments = (eval(it, {**vars(ctypes)}, kind._types) for it in signature)
        function = CFUNCTYPE(result, *arguments)(Structure.__getattribute__(self, name) or 0)
        if isinstance(getattr(result, "_type_", None), type) and issubclass(result._type_, Table):
            version = self.GetVersionString().decode() if name == "GetApi" else version

            def remember(table: Any, *call: object) -> Any:
                if table and version:
                    _versions[cast(table, c_void_p).value or 0] = version
                return table

            function.errcheck = remember
        return function


def api_version(version: str) -> int:
    """The latest API version that a library is sure to have whole, from its version string."""
    major, minor = map(int, version.split(".")[:2])
    # 1.24.1 was the first of its series. Builds from while its table was growing say 1.24.0.
    return (major - 1) * 1000 + minor - version.startswith("1.24.0")


def _version_of(table: Table) -> str:
    return _versions.get(addressof(table)) or min(_versions.values(), key=api_version, default="")
