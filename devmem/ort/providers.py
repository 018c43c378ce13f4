"""Execution providers: which the library has, and giving a session those that were asked for."""

from __future__ import annotations

import ctypes
import warnings
from collections.abc import Iterable, Mapping, Sequence
from ctypes import POINTER, byref, c_int, c_void_p
from typing import TYPE_CHECKING, Any, NamedTuple, Union

from devmem.errors import OrtError
from devmem.handle import Handle
from devmem.ort import plugins
from devmem.ort.api import LIBRARY, Api, c_string, c_strings, get_api
from devmem.ort.errors import EPFail, InvalidValue
from devmem.ort.signature import suggest

if TYPE_CHECKING:
    from devmem.ort.devices import OrtEpDevice

Provider = Union[str, "tuple[str, Mapping[Any, Any]]"]

CPU = "CPUExecutionProvider"
# These have functions of their own. The library takes most others by a short name.
_DEDICATED = {"CUDAExecutionProvider": "CUDA", "TensorrtExecutionProvider": "TensorRT"}
_UPPER_CASE = {"Azure", "Dml", "Js", "WebNN", "Xnnpack"}
_KNOWN = """Tensorrt CUDA MIGraphX OpenVINO Dnnl VitisAI QNN Nnapi VSINPU Js CoreML Dml Rknpu WebNN
WebGpu Xnnpack CANN Azure CPU"""


class Request(NamedTuple):
    name: str
    options: dict[str, str]
    devices: tuple[OrtEpDevice, ...] = ()


def get_all_providers() -> list[str]:
    """The providers that ONNX Runtime can be built with, and any others that are available."""
    known = [f"{name}ExecutionProvider" for name in _KNOWN.split()]
    return list(dict.fromkeys(known + get_available_providers()))


def get_available_providers() -> list[str]:
    """Those that the library was built with, the preferred first, and then plugins."""
    from devmem.ort.devices import get_ep_devices

    plugged_in = [it.ep_name for it in get_ep_devices()] if plugins.in_use() else []
    return list(dict.fromkeys(_built_in(get_api()) + plugged_in))


def _built_in(api: Api) -> list[str]:
    names, count = POINTER(c_void_p)(), c_int()
    try:
        api.GetAvailableProviders(byref(names), byref(count))
        return [ctypes.string_at(name).decode() for name in names[: count.value]]
    finally:
        if names:
            api.ReleaseAvailableProviders(names, count)


def normalize(
    providers: Sequence[Provider] | None, provider_options: Sequence[Mapping[Any, Any]] | None
) -> list[Request]:
    """Each provider that was asked for, in order."""
    if providers is None:
        return []
    providers = [providers] if isinstance(providers, str) else providers
    if not isinstance(providers, Sequence):
        raise InvalidValue(f"providers must be a list, such as [{CPU!r}], not {providers!r}")
    if not provider_options:
        pairs: Iterable[Any] = [(it, {}) if isinstance(it, str) else it for it in providers]
    elif isinstance(provider_options, Sequence) and len(provider_options) == len(providers):
        pairs = zip(providers, (it or {} for it in provider_options))
    else:
        raise InvalidValue("provider_options must be a list with one dict for each provider")

    wanted: dict[str, dict[str, str]] = {}
    for pair in pairs:
        name, options = pair if isinstance(pair, tuple) and len(pair) == 2 else (None, None)
        if not isinstance(name, str) or not isinstance(options, Mapping):
            raise InvalidValue(f"a provider is a name with or without a dict, and not {pair!r}")
        wanted.setdefault(name, {str(key): str(value) for key, value in options.items()})
    return [Request(name, options) for name, options in wanted.items()]


def append(
    api: Api, native: Handle, wanted: Sequence[Request], from_options: Sequence[Request]
) -> dict[str, dict[str, str]]:
    """Adds the providers that work and returns their options. It is an error if none does."""
    if wanted and from_options:
        warnings.warn("providers= takes the place of those in sess_options", stacklevel=5)
    added, faults = {}, []
    for request in wanted or from_options:
        try:
            if request.name != CPU:  # which every session has, and which ignores its options
                _append(api, native, request)
            added[request.name] = {} if request.name == CPU else request.options
        except OrtError as error:
            faults.append(f"cannot use {request.name}: {error}")
    if faults and not added:
        raise EPFail(f"{'; '.join(faults)}. To fall back on the CPU, also list {CPU}")
    if faults:
        warnings.warn(f"{'; '.join(faults)}. Using {', '.join(added)}", stacklevel=5)
    return {**added, CPU: {}}


def _append(api: Api, native: Handle, request: Request) -> None:
    from devmem.ort.devices import get_ep_devices, pointers_of

    name, options, devices = request
    entries = (
        c_strings(c_string(key, "a provider option") for key in options),
        c_strings(c_string(value, "a provider option") for value in options.values()),
        len(options),
    )
    if not devices and name not in _built_in(api):
        available = get_available_providers()
        if name not in available:
            hint = suggest(name, available, closeness=0.95)  # all these names are much alike
            raise EPFail(f"{LIBRARY.path} has no such provider{hint}")
        offered = [it for it in get_ep_devices() if it.ep_name == name]
        index = options.get("device_id", "0")
        if not (index.isdigit() and int(index) < len(offered)):
            raise EPFail(f"it has {len(offered)} devices, and no device {index}")
        devices = (offered[int(index)],)

    if devices:
        pointers = (c_void_p * len(devices))(*pointers_of(api, devices))
        api.SessionOptionsAppendExecutionProvider_V2(
            native, api.env, pointers, len(devices), *entries
        )
    elif name in _DEDICATED:
        kind = f"{_DEDICATED[name]}ProviderOptions"
        settings = api.new(kind, getattr(api, f"Create{kind}"))
        getattr(api, f"Update{kind}")(settings, *entries)
        getattr(api, f"SessionOptionsAppendExecutionProvider_{_DEDICATED[name]}_V2")(
            native, settings
        )
    else:
        short = name.removesuffix("ExecutionProvider")
        short = short.upper() if short in _UPPER_CASE else short.replace("WebGpu", "WebGPU")
        api.SessionOptionsAppendExecutionProvider(native, short.encode(), *entries)
