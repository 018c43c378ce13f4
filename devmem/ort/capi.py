"""What programs import from `onnxruntime.capi`, beyond the names of `devmem.ort`.

>>> from devmem.ort import capi
>>> capi.check_and_normalize_provider_args([("CPUExecutionProvider", {"a": 1})], None, [])
(['CPUExecutionProvider'], [{'a': '1'}])

When devmem stands in for the official package, its `capi` modules have these names and those.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from devmem.ort import providers as _providers
from devmem.ort.arenas import ArenaExtendStrategy
from devmem.ort.compatibility import (
    OrtCompiledModelCompatibility,
    OrtDeviceEpIncompatibilityReason,
    get_compatibility_info_from_model,
    get_compatibility_info_from_model_bytes,
    get_hardware_device_ep_incompatibility_details,
    get_hardware_devices,
    get_model_compatibility_for_ep_devices,
)
from devmem.ort.device import get_ort_device_type, get_vendor_id_for_device_type
from devmem.ort.session import InferenceSession as Session
from devmem.ort.session_options import SessionOptions
from devmem.ort.sparse import SparseBlockSparseView, SparseCooView, SparseCsrView
from devmem.ort.value_vector import OrtValueVector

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
    requests = _providers.normalize(providers, provider_options)
    return [it.name for it in requests], [it.options for it in requests]
