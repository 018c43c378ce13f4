"""Execution providers: which the library has, and giving a session those that were asked for."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable, Mapping, Sequence
from ctypes import POINTER, byref, c_int, c_void_p
from typing import TYPE_CHECKING, Any, NamedTuple, Union

from devmem._core.diagnose import suggest, warn
from devmem._core.handle import Handle
from devmem.errors import OrtError
from devmem.ort import plugins
from devmem.ort._native.api import LIBRARY, Api, c_entries, get_library
from devmem.ort.errors import EPFail, InvalidValue, unavailable

if TYPE_CHECKING:
    from devmem.ort.devices import OrtEpDevice

Provider = Union[str, "tuple[str, Mapping[Any, Any]]"]

CPU = "CPUExecutionProvider"
ON_CUDA = {f"{it}ExecutionProvider" for it in ("CUDA", "Tensorrt", "NvTensorRTRTX")}
_KNOWN = """Tensorrt CUDA MIGraphX OpenVINO Dnnl VitisAI QNN Nnapi VSINPU Js CoreML Dml Rknpu WebNN
WebGpu Xnnpack CANN Azure CPU"""


class Request(NamedTuple):
    """A provider that was asked for, with its options, and its devices if any were chosen."""

    name: str
    options: dict[str, str]
    devices: tuple[OrtEpDevice, ...] = ()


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
    names = _built_in(get_library())
    if plugins.in_use():
        from devmem.ort.devices import get_ep_devices

        names += [it.ep_name for it in get_ep_devices()]
    return list(dict.fromkeys(names))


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
    """Checks the `providers` and `provider_options` of a session, and pairs them up in order."""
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
    """Adds providers to the `native` session options, and returns each one's options by name.

    `wanted` takes the place of `from_options`. One that fails is left out with a warning, and if
    all fail, EPFail is raised. The result always includes the CPU.
    """
    if wanted and from_options:
        warn("providers= takes the place of those in sess_options")
    added, faults = {}, []
    for request in wanted or from_options:
        if request.options.get("gpu_external_alloc", "") not in ("", "0"):
            _refuse_external_allocator(api, request)
        try:
            if request.name != CPU:  # which every session has, and which ignores its options
                _append(api, native, request)
            added[request.name] = {} if request.name == CPU else request.options
        except OrtError as error:
            faults.append(f"cannot use {request.name}: {error}")
    if faults and not added:
        raise EPFail(f"{'; '.join(faults)}. To fall back on the CPU, also list {CPU}")
    if faults:
        warn(f"{'; '.join(faults)}. Using {', '.join(added)}")
    return {**added, CPU: {}}


def _refuse_external_allocator(api: Api, request: Request) -> None:
    """Raised and not warned of, since a fall back to the CPU would be worse than either."""
    if request.name in _built_in(api):
        reason = "the C API drops it, so the provider would use its own memory: leave it out"
        raise unavailable(f"gpu_external_alloc for {request.name}", reason)


def _append(api: Api, native: Handle, request: Request) -> None:
    from devmem.ort._load import provider_options as _appending
    from devmem.ort.devices import get_ep_devices, pointers_of

    name, options, devices = request
    if not devices and name in _built_in(api):
        _appending.append(api, native, name.removesuffix("ExecutionProvider"), options)
        return
    if not devices:
        available = get_available_providers()
        if name not in available:
            hint = suggest(name, available, closeness=0.95)  # all these names are much alike
            raise EPFail(f"{LIBRARY.path} has no such provider{hint}")
        offered = [it for it in get_ep_devices() if it.ep_name == name]
        index = options.get("device_id") or "0"
        if not (index.isdigit() and int(index) < len(offered)):
            raise EPFail(f"it has {len(offered)} devices, and no device {index}")
        devices = (offered[int(index)],)
    pointers = (c_void_p * len(devices))(*pointers_of(api, devices))
    entries = c_entries(_appending.completed(options), "a provider option")
    api.SessionOptionsAppendExecutionProvider_V2(native, api.env, pointers, len(devices), *entries)
