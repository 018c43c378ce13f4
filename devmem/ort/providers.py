"""Lists the execution providers, and registers those that come as plugins."""

from __future__ import annotations

from devmem._discovery.loader import PathLike
from devmem.ort._native import plugins
from devmem.ort._native.api import get_library
from devmem.ort._native.providers import CPU, CUDA, PLUGINS, built_in
from devmem.ort.errors import NotRegistered

_KNOWN = """Tensorrt CUDA MIGraphX OpenVINO Dnnl VitisAI QNN Nnapi VSINPU Js CoreML Dml Rknpu WebNN
WebGpu Xnnpack CANN Azure CPU"""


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
    plugins.register_bundled()
    if PLUGINS:
        from devmem.ort.devices import get_ep_devices

        names += [it.ep_name for it in get_ep_devices()]
        if CUDA in names and plugins.bundles_cuda():  # a session tries them in this order
            names.insert(names.index(CPU), CUDA)
    return list(dict.fromkeys(names))


def register_execution_provider_library(registration_name: str, library_path: PathLike) -> None:
    """Loads the provider plugin at `library_path` for this process. Needs ONNX Runtime 1.22.

    Its provider can then be named in `providers=`, and its devices are in `get_ep_devices()`.
    `registration_name` is a name of your choice, by which to unregister it. Raises OrtError if
    that name is taken, or the file cannot be loaded.

    The provider's `device_id` option counts the devices that it offers, or for CUDA and TensorRT is
    the GPU's number. `SessionOptions.add_provider_for_devices` refuses a `device_id` of another GPU
    than the one it is given.
    """
    plugins.register(registration_name, library_path)


def unregister_execution_provider_library(registration_name: str) -> None:
    """Unloads the plugin that was registered as `registration_name`, once that is safe.

    It stays loaded until the sessions, allocators and memory made while it was registered have
    gone. Raises InvalidArgument if no plugin has that name.

    The name can be registered again at once, even while the plugin is still loaded.
    """
    if registration_name == CUDA:
        plugins.register_bundled()
    if PLUGINS.pop(registration_name, None) is None:
        raise NotRegistered(f"no provider library is registered as {registration_name!r}")
