"""Words devmem's own refusals as the errors that the official package would raise."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Callable, NoReturn

from devmem._core import diagnose
from devmem._core.blocks import contextmanager
from devmem.errors import AccessError, DataTypeError, DevmemError, RangeError
from devmem.ort import errors

NO_C_API = "it is part of the official package's compiled module, and not of the C API"
_AS_OFFICIAL: dict[type[DevmemError], type[DevmemError]] = {
    DataTypeError: errors.InvalidType,
    RangeError: errors.InvalidShape,
    AccessError: errors.InvalidAccess,
}


def about(subject: str, error: DevmemError) -> DevmemError:
    """Prefixes `error` with `subject`, and makes a bad dtype, range or access InvalidArgument.

    The result keeps devmem's class too, so a handler for either catches it.
    """
    kind = _AS_OFFICIAL.get(type(error))
    return diagnose.about(subject, kind(*error.args) if kind else error)


@contextmanager
def as_refused(kind: type[DevmemError] = errors.InvalidArgument) -> Iterator[None]:
    """Makes the library's errors of that `kind` an InvalidArgument that is a RuntimeError too."""
    try:
        yield
    except kind as error:
        raise errors.Refused(*error.args) from None


def unavailable(name: str, reason: str = NO_C_API) -> errors.NotImplemented:
    """The error for using an official name that is here only so that programs import."""
    return errors.NotImplemented(f"devmem cannot provide {name}: {reason}")


def unavailable_function(name: str, reason: str = NO_C_API) -> Callable[..., NoReturn]:
    """A function called `name` that only raises, so that programs can import that name."""

    def refuse(*arguments: object, **keywords: object) -> NoReturn:
        raise unavailable(name, reason)

    refuse.__name__ = refuse.__qualname__ = name
    refuse.__doc__ = f"Raises NotImplemented: {reason}."
    return refuse
