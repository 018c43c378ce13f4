"""Chooses a session's providers as the official package does, and says when to fall back."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from devmem import ort
from devmem._core.blocks import contextmanager
from devmem._core.process import delays_exit
from devmem.dtypes import DataType
from devmem.errors import OrtError
from devmem.ort._load import provider_options as strict
from devmem.ort._load.configure import Configured
from devmem.ort._native import logs
from devmem.ort._native.api import get_library
from devmem.ort._native.cancellation import Cancellation
from devmem.ort._native.providers import CPU, NOT_THREAD_SAFE, ON_CPU, ON_CUDA, Request
from devmem.ort._standin import COLLECTION
from devmem_raw import onnxruntime_data as raw

_CUDA = "CUDAExecutionProvider"
_LAST_WITH_ROCM = 22
_warned: dict[Any, Any] = {}


def warn(message: str) -> None:
    """Issues a UserWarning from the official module, which programs' filters may name."""
    warnings.warn_explicit(message, UserWarning, f"<{COLLECTION}>", 1, COLLECTION, _warned)


def check_and_normalize_provider_args(
    providers: Sequence[Any] | None,
    provider_options: Sequence[Mapping[Any, Any]] | None,
    available_provider_names: Sequence[str],
) -> tuple[list[str], list[dict[str, str]]]:
    """A session's `providers` and `provider_options`, as a list of names and a list of dicts.

    It warns of each that is repeated, or not among `available_provider_names`. Raises ValueError
    if they are malformed.
    """
    try:
        requests = strict.normalize(providers, provider_options)
    except ValueError as error:
        raise ValueError(*error.args) from None
    names = _names(providers)
    for position, name in enumerate(names):
        if name not in available_provider_names:
            warn(
                f"Specified provider '{name}' is not in available provider names."
                f"Available providers: '{', '.join(available_provider_names)}'"
            )
        if name in names[:position]:
            warn(f"Duplicate provider '{name}' encountered, ignoring.")
    return [it.name for it in requests], [it.options for it in requests]


def fallback_for(providers: Any, available: Sequence[str]) -> list[str]:
    """The providers to try if these fail: CUDA's too, if it was listed with a TensorRT one."""
    names = _names(providers)
    has_tensorrt = any(it in names and it in available for it in ON_CUDA - {_CUDA})
    return [_CUDA, CPU] if has_tensorrt and _CUDA in names else [CPU]


def usable(providers: Any, provider_options: Any, available: Sequence[str]) -> list[Request]:
    """Those that this machine has, or else the CPU's. With none asked for, the list is empty.

    Raises ValueError or RuntimeError where the official package does, and falls back.
    """
    names, options = check_and_normalize_provider_args(providers, provider_options, available)
    for name in names:
        check_known(name)
    requests = [
        Request(name, {key: it for key, it in given.items() if not strict.is_dropped(name, key)})
        for name, given in zip(names, options)
        if name in available
    ]
    return [it for it in requests if _loads(it)] or [Request(CPU, {})] * bool(names)


def check_known(name: str) -> None:
    """Raises RuntimeError unless some build of this release has that provider."""
    is_rocm = name == "ROCMExecutionProvider" and get_library().version <= _LAST_WITH_ROCM
    if name not in ON_CPU and name not in ort.get_all_providers() and not is_rocm:
        raise RuntimeError(f"Unknown Provider Type: {name}")


@contextmanager
def blaming(requests: list[Request]) -> Iterator[None]:
    """Makes a load's error a RuntimeError, if the providers cannot load any model at all.

    The C API reports a provider that fails to start just as it reports a bad model.
    """
    try:
        yield
    except (ort.Fail, ort.RuntimeException, ort.EPFail) as error:
        if all(it.name in ON_CPU for it in requests) or _can_start(requests):
            raise
        raise RuntimeError(*error.args) from None


def _names(providers: Any) -> list[Any]:
    given = [providers] if isinstance(providers, str) else providers or ()
    return [it[0] if isinstance(it, tuple) and it else it for it in given]


@delays_exit
def _loads(request: Request) -> bool:
    """False, with a log message, if its libraries are missing. Other faults are RuntimeErrors."""
    if request.name in ON_CPU | NOT_THREAD_SAFE:  # which have no library of their own
        return True
    try:
        Configured(ort.SessionOptions(), [request], Cancellation())
    except ort.EPFail as error:
        cause = str(error).removesuffix(strict.TO_FALL_BACK)
        if not any(it in cause for it in ("Failed to load", "LoadLibrary", "Error loading")):
            raise RuntimeError(cause) from None
        message = f"Failed to create {request.name}: {cause.partition(': ')[2]}"
        if get_library().log_severity <= raw.ORT_LOGGING_LEVEL_WARNING:
            logs.log(raw.ORT_LOGGING_LEVEL_WARNING, "onnxruntime", "Default", "devmem", message)
        return False
    return True


@delays_exit
def _can_start(requests: list[Request]) -> bool:
    from devmem.ort._onnx import one_node

    options = ort.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, raw.ORT_LOGGING_LEVEL_FATAL
    model = one_node.model("Identity", one_node.tensor(DataType.FLOAT32, 1), 1)
    try:
        Configured(options, requests, Cancellation()).create(model, {})
    except OrtError:
        return False
    return True
