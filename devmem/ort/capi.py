"""The rarer names of the official package: those of `onnxruntime.capi`, and some that only raise.

>>> from devmem.ort import capi
>>> capi.check_and_normalize_provider_args([("CPUExecutionProvider", {"a": 1})], None, [])
(['CPUExecutionProvider'], [{'a': '1'}])

When devmem stands in for the official package, its `capi` modules have the names in `__all__`
here, and those of `devmem.ort`.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from ctypes import c_char_p, c_int, c_int32, c_size_t, c_uint32, c_void_p
from functools import partial
from typing import Any

from devmem._discovery.loader import PathLike
from devmem.ort._load.provider_options import normalize
from devmem.ort._native.api import Api, c_path, c_string, get_api
from devmem.ort._native.enums import Choice
from devmem.ort._native.providers import plugins_in_use
from devmem.ort._native.refusals import unavailable, unavailable_function
from devmem.ort._onnx import model_file
from devmem.ort.devices import (
    OrtEpDevice,
    OrtHardwareDevice,
    get_ort_device_type,
    get_vendor_id_for_device_type,
)
from devmem.ort.errors import InvalidValue
from devmem.ort.ortvalue import OrtValueVector
from devmem.ort.session import InferenceSession as Session
from devmem.ort.session_options import SessionOptions
from devmem.ort.sparse import SparseBlockSparseView, SparseCooView, SparseCsrView
from devmem_raw import onnxruntime_data as raw

__all__ = [
    "ArenaExtendStrategy",
    "OrtCompiledModelCompatibility",
    "OrtDeviceEpIncompatibilityReason",
    "OrtValueVector",
    "Session",
    "SparseBlockSparseView",
    "SparseCooView",
    "SparseCsrView",
    "check_and_normalize_provider_args",
    "get_compatibility_info_from_model",
    "get_compatibility_info_from_model_bytes",
    "get_default_session_options",
    "get_hardware_device_ep_incompatibility_details",
    "get_hardware_devices",
    "get_model_compatibility_for_ep_devices",
    "get_ort_device_type",
    "get_vendor_id_for_device_type",
    "kNextPowerOfTwo",
    "kSameAsRequested",
]


class ArenaExtendStrategy(Choice):
    """How an arena grows: by twice as much each time, or by just what is asked for."""

    kNextPowerOfTwo = 0
    kSameAsRequested = 1


kNextPowerOfTwo, kSameAsRequested = ArenaExtendStrategy


def get_default_session_options() -> SessionOptions:
    """A new SessionOptions."""
    return SessionOptions()


def check_and_normalize_provider_args(
    providers: Sequence[Any] | None,
    provider_options: Sequence[Mapping[Any, Any]] | None,
    available_provider_names: Sequence[str],
) -> tuple[list[str], list[dict[str, str]]]:
    """A session's `providers` and `provider_options`, as a list of names and a list of dicts.

    Raises InvalidArgument if they are malformed. `available_provider_names` is not read: a session
    warns of a provider that it cannot use.
    """
    requests = normalize(providers, provider_options)
    return [it.name for it in requests], [it.options for it in requests]


class OrtCompiledModelCompatibility(Choice):
    """How well a model that a provider compiled suits the provider and devices here."""

    EP_NOT_APPLICABLE = raw.OrtCompiledModelCompatibility_EP_NOT_APPLICABLE
    EP_SUPPORTED_OPTIMAL = raw.OrtCompiledModelCompatibility_EP_SUPPORTED_OPTIMAL
    EP_SUPPORTED_PREFER_RECOMPILATION = (
        raw.OrtCompiledModelCompatibility_EP_SUPPORTED_PREFER_RECOMPILATION
    )
    EP_UNSUPPORTED = raw.OrtCompiledModelCompatibility_EP_UNSUPPORTED


class OrtDeviceEpIncompatibilityReason(Choice):
    """The bits of a "reasons_bitmask": why a provider cannot use a device."""

    NONE = 0
    DRIVER_INCOMPATIBLE = 1
    DEVICE_INCOMPATIBLE = 2
    MISSING_DEPENDENCY = 4
    UNKNOWN = -(2**31)


def get_hardware_devices() -> list[OrtHardwareDevice]:
    """The processors that the library found, whether or not a provider offers them. Needs 1.24."""
    return [device for device, _ in _hardware(get_api())]


def get_hardware_device_ep_incompatibility_details(
    ep_name: str, device: OrtHardwareDevice
) -> dict[str, Any]:
    """Why the provider `ep_name` cannot use `device`. Needs ONNX Runtime 1.24.

    Returns its "reasons_bitmask", which is 0 if it can, its "notes" and its "error_code". Raises
    InvalidArgument for an unknown provider or device.
    """
    api, name = get_api(), c_string(ep_name, "ep_name")
    pointer = next((at for it, at in _hardware(api) if it == device), None)
    if pointer is None:
        raise InvalidValue(f"{device!r} is not among get_hardware_devices()")
    kind, function = "DeviceEpIncompatibilityDetails", api.GetHardwareDeviceEpIncompatibilityDetails
    details = api.new(kind, function, api.env, name, pointer, keep=plugins_in_use())
    bits, notes, code = (
        api.get(c_type, getattr(api, f"{kind}_Get{it}"), details)
        for it, c_type in {
            "ReasonsBitmask": c_uint32,
            "Notes": c_char_p,
            "ErrorCode": c_int32,
        }.items()
    )
    notes = notes.decode(errors="replace") if notes else None
    return {"reasons_bitmask": bits, "notes": notes, "error_code": code}


def get_compatibility_info_from_model(model_path: PathLike, ep_type: str) -> str | None:
    """What the provider `ep_type` noted in the model at `model_path` when it compiled it.

    Returns None if it noted nothing. Needs ONNX Runtime 1.24.
    """
    api = get_api()
    return _note(api, partial(api.GetCompatibilityInfoFromModel, c_path(model_path)), ep_type)


def get_compatibility_info_from_model_bytes(model_data: bytes, ep_type: str) -> str | None:
    """`get_compatibility_info_from_model`, for the model `model_data` and provider `ep_type`."""
    api, data = get_api(), model_file.retained(memoryview(model_data))
    return _note(api, partial(api.GetCompatibilityInfoFromModelBytes, data, len(data)), ep_type)


def get_model_compatibility_for_ep_devices(
    ep_devices: Sequence[OrtEpDevice], compatibility_info: str
) -> OrtCompiledModelCompatibility:
    """Asks the provider of `ep_devices` about a model's `compatibility_info`. Needs 1.23."""
    api, loaded, note = get_api(), plugins_in_use(), c_string(compatibility_info, "the info")
    if not all(isinstance(it, OrtEpDevice) for it in ep_devices):
        raise InvalidValue("a device is not among get_ep_devices()")
    pointers = (c_void_p * len(ep_devices))(*(it._as_parameter_ for it in ep_devices))
    answer = api.get(c_int, api.GetModelCompatibilityForEpDevices, pointers, len(pointers), note)
    del loaded
    return OrtCompiledModelCompatibility(answer)


def _hardware(api: Api) -> list[tuple[OrtHardwareDevice, int]]:
    pointers = (c_void_p * api.get(c_size_t, api.GetNumHardwareDevices, api.env))()
    if pointers:
        api.GetHardwareDevices(api.env, pointers, len(pointers))
    return [(OrtHardwareDevice.from_address(it), it) for it in pointers]


def _note(api: Api, function: Any, provider: str) -> str | None:
    return api.text(function, c_string(provider, "ep_type")) or None


class ModelPackage:
    """Writes a model package, in the official package. Raises NotImplemented.

    The C API can only read one, which `ModelPackageContext` does.
    """

    open = staticmethod(unavailable_function("ModelPackage.open"))
    compute_directory_hash = staticmethod(
        unavailable_function("ModelPackage.compute_directory_hash")
    )

    def __new__(cls, *arguments: object, **keywords: object) -> Any:
        raise unavailable("ModelPackage")


class ModelPackageWriteMode(Choice):
    """How the official package's `ModelPackage` lays out what it writes."""

    PRESERVE = 0
    DENSE = 1
