"""Lists the execution providers, and registers those that come as plugins."""

from __future__ import annotations

import os

from devmem._core.handle import Finalizer
from devmem._core.weak import WeakValues
from devmem._discovery.loader import PathLike
from devmem.ort._native.api import c_path, c_string, get_api, get_library
from devmem.ort._native.providers import PLUGINS, built_in
from devmem.ort._native.serial import DEVICES
from devmem.ort.errors import Fail, NotRegistered

_KNOWN = """Tensorrt CUDA MIGraphX OpenVINO Dnnl VitisAI QNN Nnapi VSINPU Js CoreML Dml Rknpu WebNN
WebGpu Xnnpack CANN Azure CPU"""


class _Plugin:
    """Holds what unloads the library at `path` when it is dropped."""

    def __init__(self, path: bytes, unload: Finalizer) -> None:
        self.path, self._unload = path, unload


_loaded: WeakValues[_Plugin] = WeakValues()


def get_all_providers() -> list[str]:
    """Names the execution providers that ONNX Runtime can be built with, and any plugins.

    Most cannot be used with any one library. `get_available_providers` names those that can.
    """
    known = [f"{name}ExecutionProvider" for name in _KNOWN.split()]
    return list(dict.fromkeys(known + get_available_providers()))


def get_available_providers() -> list[str]:
    """Names the providers in this library, the preferred first, and then registered plugins.

    One that is listed may still fail to start, as CUDA's does without a GPU.
    """
    names = built_in(get_library())
    if PLUGINS:
        from devmem.ort.devices import get_ep_devices

        names += [it.ep_name for it in get_ep_devices()]
    return list(dict.fromkeys(names))


def register_execution_provider_library(registration_name: str, library_path: PathLike) -> None:
    """Loads the provider plugin at `library_path` for this process. Needs ONNX Runtime 1.22.

    Its provider can then be named in `providers=`, and its devices are in `get_ep_devices()`.
    `registration_name` is a name of your choice, by which to unregister it. Raises OrtError if
    that name is taken, or the file cannot be loaded.
    """
    api, name = get_api(), c_string(registration_name, "registration_name")
    path = c_path(os.path.realpath(library_path) if os.path.exists(library_path) else library_path)
    if registration_name in PLUGINS:
        raise Fail(f"a provider library is already registered as {registration_name!r}")
    # One that was unregistered stays loaded, under its name, for as long as it is in use.
    while (held := _loaded.get(name)) is not None:
        if held.path == path:
            PLUGINS[registration_name] = held
            return
        name += b"'"
    DEVICES.call(api.RegisterExecutionProviderLibrary, api.env, name, c_path(library_path))
    unload = Finalizer(
        lambda: DEVICES.release(api.UnregisterExecutionProviderLibrary, api.env, name)
    )
    PLUGINS[registration_name] = _loaded[name] = _Plugin(path, unload)


def unregister_execution_provider_library(registration_name: str) -> None:
    """Unloads the plugin that was registered as `registration_name`, once that is safe.

    It stays loaded until the sessions, allocators and memory made while it was registered have
    gone. Raises InvalidArgument if no plugin has that name.
    """
    if PLUGINS.pop(registration_name, None) is None:
        raise NotRegistered(f"no provider library is registered as {registration_name!r}")
