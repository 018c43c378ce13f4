"""Official names that the C API cannot serve. Each imports, and raises NotImplemented when used."""

from __future__ import annotations

import enum
from typing import Any, Callable, NoReturn

from devmem.ort.errors import NO_C_API, TOO_NEW, unavailable


class _Absent:
    def __new__(cls, *arguments: object, **keywords: object) -> Any:
        raise unavailable(cls.__name__, TOO_NEW)


def function(name: str, reason: str = NO_C_API) -> Callable[..., NoReturn]:
    """For devmem's own modules: a stand-in for the official function `name`."""

    def refuse(*arguments: object, **keywords: object) -> NoReturn:
        raise unavailable(name, reason)

    refuse.__name__ = refuse.__qualname__ = name
    refuse.__doc__ = f"Raises NotImplemented: {reason}."
    return refuse


class ModelPackage(_Absent):
    """Edits a folder of a model's variants, in the official package. Raises NotImplemented."""

    open = staticmethod(function("ModelPackage.open", TOO_NEW))
    compute_directory_hash = staticmethod(function("ModelPackage.compute_directory_hash", TOO_NEW))


class ModelPackageContext(_Absent):
    """Reads a model package, in the official package. Raises NotImplemented."""


class ModelPackageComponentContext(_Absent):
    """One component of a model package, in the official package. Raises NotImplemented."""


class ModelPackageOptions(_Absent):
    """Chooses a model package's variant, in the official package. Raises NotImplemented."""


class ModelPackageWriteMode(enum.IntEnum):
    """How the official package's `ModelPackage` lays out what it writes."""

    PRESERVE = 0
    DENSE = 1


class OrtEpContextData(_Absent):
    """Compiled data on its way to a function, in the official package. Raises NotImplemented."""


class OrtEpContextDataBuffer(_Absent):
    """Compiled data on its way from a function, in the official package. Raises NotImplemented."""
