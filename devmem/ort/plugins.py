"""Provider libraries that are loaded at run time."""

from __future__ import annotations

from devmem.handle import Handle
from devmem.library import PathLike
from devmem.ort.api import c_path, c_string, get_api
from devmem.ort.errors import InvalidValue
from devmem.ort.serial import DEVICES

_registered: dict[str, Handle] = {}


def register_execution_provider_library(registration_name: str, library_path: PathLike) -> None:
    """Loads a provider plugin. Needs version 1.22."""
    api, name = get_api(), c_string(registration_name, "registration_name")
    registration = Handle(
        lambda _: DEVICES.release(api.UnregisterExecutionProviderLibrary, api.env, name)
    )
    api.RegisterExecutionProviderLibrary(api.env, name, c_path(library_path))
    registration.value = api.env
    _registered[registration_name] = registration


def unregister_execution_provider_library(registration_name: str) -> None:
    """The plugin goes once the sessions, allocators and memory made since it came have gone."""
    if _registered.pop(registration_name, None) is None:
        raise InvalidValue(f"no provider library is registered as {registration_name!r}")


def in_use() -> tuple[Handle, ...]:
    """Whatever may run a plugin's code holds these."""
    return tuple(_registered.copy().values())
