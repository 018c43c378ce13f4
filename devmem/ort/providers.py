"""Execution providers: which the library has, and giving a session those that were asked for."""

from __future__ import annotations

import ctypes
import warnings
from collections.abc import Iterable, Mapping, Sequence
from ctypes import POINTER, byref, c_int, c_void_p
from typing import Any, Union

from devmem.errors import OrtError
from devmem.handle import Handle
from devmem.ort.api import LIBRARY, Api, c_string, c_strings, get_api
from devmem.ort.errors import EPFail, InvalidValue
from devmem.ort.signature import suggest

Provider = Union[str, "tuple[str, Mapping[Any, Any]]"]

CPU = "CPUExecutionProvider"
# These have functions of their own. The library takes all others by a short name.
_DEDICATED = {"CUDAExecutionProvider": "CUDA", "TensorrtExecutionProvider": "TensorRT"}
_UPPER_CASE = {"Azure", "Xnnpack", "Js"}


def get_available_providers() -> list[str]:
    """The providers that the loaded library was built with, the preferred first."""
    api = get_api()
    names, count = POINTER(c_void_p)(), c_int()
    try:
        api.GetAvailableProviders(byref(names), byref(count))
        return [ctypes.string_at(name).decode() for name in names[: count.value]]
    finally:
        if names:
            api.ReleaseAvailableProviders(names, count)


def normalize(
    providers: Sequence[Provider] | None, provider_options: Sequence[Mapping[Any, Any]] | None
) -> dict[str, dict[str, str]]:
    """Each provider that was asked for, in order, with its options."""
    if providers is None:
        return {}
    if isinstance(providers, str) or not isinstance(providers, Sequence):
        raise InvalidValue(f"providers must be a list, such as [{CPU!r}], not {providers!r}")
    if provider_options is None:
        pairs: Iterable[Any] = [(it, {}) if isinstance(it, str) else it for it in providers]
    elif isinstance(provider_options, Sequence) and len(provider_options) == len(providers):
        pairs = zip(providers, provider_options)
    else:
        raise InvalidValue("provider_options must be a list with one dict for each provider")

    wanted: dict[str, dict[str, str]] = {}
    for pair in pairs:
        name, options = pair if isinstance(pair, tuple) and len(pair) == 2 else (None, None)
        if not isinstance(name, str) or not isinstance(options, Mapping):
            raise InvalidValue(f"a provider is a name with or without a dict, and not {pair!r}")
        wanted.setdefault(name, {str(key): str(value) for key, value in options.items()})
    return wanted


def append(api: Api, options: Handle, wanted: Mapping[str, Mapping[str, str]]) -> list[str]:
    """Adds the providers that work and returns their names. It is an error if none does."""
    added, faults = [], []
    for name, settings in wanted.items():
        try:
            if name != CPU:  # which every session has, and which ignores its options
                _append(api, options, name, settings)
            added.append(name)
        except OrtError as error:
            faults.append(f"cannot use {name}: {error}")
    if faults and not added:
        raise EPFail(f"{'; '.join(faults)}. To fall back on the CPU, also list {CPU}")
    if faults:
        warnings.warn(f"{'; '.join(faults)}. Using {', '.join(added)}", stacklevel=3)
    return added if CPU in added else [*added, CPU]


def _append(api: Api, options: Handle, name: str, settings: Mapping[str, str]) -> None:
    available = get_available_providers()
    if name not in available:
        hint = suggest(name, available, closeness=0.95)  # all these names are much alike
        raise EPFail(f"{LIBRARY.path} has no such provider{hint}")
    entries = (
        c_strings(c_string(key, "a provider option") for key in settings),
        c_strings(c_string(value, "a provider option") for value in settings.values()),
        len(settings),
    )
    if name in _DEDICATED:
        kind = f"{_DEDICATED[name]}ProviderOptions"
        native = api.new(kind, getattr(api, f"Create{kind}"))
        getattr(api, f"Update{kind}")(native, *entries)
        getattr(api, f"SessionOptionsAppendExecutionProvider_{_DEDICATED[name]}_V2")(
            options, native
        )
    else:
        short = name.removesuffix("ExecutionProvider")
        short = short.upper() if short in _UPPER_CASE else short.replace("WebGpu", "WebGPU")
        api.SessionOptionsAppendExecutionProvider(options, short.encode(), *entries)
