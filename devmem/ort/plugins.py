"""Plugins: execution providers that come in shared libraries of their own."""

from __future__ import annotations

import os
import weakref

from devmem._core.handle import Finalizer
from devmem._discovery.loader import PathLike
from devmem.ort._native.api import c_path, c_string, get_api
from devmem.ort._native.serial import DEVICES
from devmem.ort.errors import Fail, NotRegistered


class _Plugin:
    """Holds what unloads the library at `path` when it is dropped."""

    def __init__(self, path: bytes, unload: Finalizer) -> None:
        self.path, self._unload = path, unload


_registered: dict[str, _Plugin] = {}
_loaded: weakref.WeakValueDictionary[bytes, _Plugin] = weakref.WeakValueDictionary()


def register_execution_provider_library(registration_name: str, library_path: PathLike) -> None:
    """Loads the provider plugin at `library_path` for this process. Needs ONNX Runtime 1.22.

    Its provider can then be named in `providers=`, and its devices are in `get_ep_devices()`.
    `registration_name` is a name of your choice, by which to unregister it. Raises OrtError if
    that name is taken, or the file cannot be loaded.
    """
    api, name = get_api(), c_string(registration_name, "registration_name")
    path = c_path(os.path.realpath(library_path) if os.path.exists(library_path) else library_path)
    if registration_name in _registered:
        raise Fail(f"a provider library is already registered as {registration_name!r}")
    # One that was unregistered stays loaded, under its name, for as long as it is in use.
    while (held := _loaded.get(name)) is not None:
        if held.path == path:
            _registered[registration_name] = held
            return
        name += b"'"
    DEVICES.call(api.RegisterExecutionProviderLibrary, api.env, name, c_path(library_path))
    unload = Finalizer(
        lambda: DEVICES.release(api.UnregisterExecutionProviderLibrary, api.env, name)
    )
    _registered[registration_name] = _loaded[name] = _Plugin(path, unload)


def unregister_execution_provider_library(registration_name: str) -> None:
    """Unloads the plugin that was registered as `registration_name`, once that is safe.

    It stays loaded until the sessions, allocators and memory made while it was registered have
    gone. Raises InvalidArgument if no plugin has that name.
    """
    if _registered.pop(registration_name, None) is None:
        raise NotRegistered(f"no provider library is registered as {registration_name!r}")


def in_use() -> tuple[object, ...]:
    """An owner for each registered plugin. Anything that may run a plugin's code holds these."""
    return tuple(_registered.copy().values())
