"""The functions that Triton calls in the backend, and the library file that leads it to them."""

from __future__ import annotations

import ctypes
import functools
import json
import os
import weakref
from collections.abc import Collection
from ctypes import byref, c_bool, c_char_p, c_int, c_int32, c_uint64, c_void_p
from pathlib import Path
from typing import Any, Callable

from devmem._core import callbacks
from devmem._core.handle import Handle
from devmem._core.process import get_ident
from devmem.triton._api import LIBRARY, Api
from devmem.triton._backend import elf
from devmem.triton._backend.contract import Config, Contract, Source, refuse
from devmem.triton._backend.instance import Instance, native_error
from devmem.triton.errors import UnavailableError
from devmem_raw import tritonbackend
from devmem_raw import tritonserver as raw

ADDED, ONNX = "devmem", "onnxruntime"
"""The backend's name for models from `Server.add_model`, and for ONNX models in a repository."""
SOURCES: weakref.WeakValueDictionary[str, Source] = weakref.WeakValueDictionary()
"""The source of each added model, by its folder."""

_TRITONS_SETTINGS = {"auto-complete-config", "backend-directory", "min-compute-capability"}
_MODELS: dict[int, tuple[Contract, Source]] = {}
_INSTANCES: dict[int, Instance] = {}


def install(folder: Path, refusal: str = "") -> None:
    """Makes the new `folder` a backend of that name. The file is of use to this process alone.

    A backend other than `ONNX` fails with `refusal` for a model that is not in `SOURCES`.
    """
    folder.mkdir()
    (folder / f"libtriton_{folder.name}.so").write_bytes(_library())
    (folder / "refusal").write_bytes(os.fsencode(refusal))


def is_loaded(source: Source | None) -> bool:
    """Whether Triton still has a model that runs `source`."""
    return any(it is source for _, it in _MODELS.copy().values())


def is_inside(sources: Collection[Source | None]) -> bool:
    """Whether this thread is one on which Triton runs any of `sources`."""
    own = (it for it in _INSTANCES.copy().values() if it.thread == get_ident())
    return any(it.source in sources for it in own)


@functools.cache
def _library() -> bytes:
    entry_points: dict[str, Callable[..., None]] = {
        "GetBackendAttribute": _prefer_a_device,
        "ModelInitialize": _load_model,
        "ModelFinalize": _unload_model,
        "ModelInstanceInitialize": _load_instance,
        "ModelInstanceFinalize": _unload_instance,
        "ModelInstanceExecute": _execute,
    }
    addresses = {}
    for name, function in entry_points.items():
        prototype = ctypes.CFUNCTYPE(*tritonbackend.PROTOTYPES[f"TRITONBACKEND_{name}"])
        # Triton would answer an error from `_execute` by releasing the requests a second time.
        guarded = function if function is _execute else functools.partial(_status_of, function)
        callback = callbacks.make(prototype, guarded)
        addresses[f"TRITONBACKEND_{name}"] = ctypes.cast(callback, c_void_p).value or 0
    return elf.library(addresses, like=LIBRARY.path)


def _status_of(function: Callable[..., None], *arguments: int) -> int | None:
    try:
        function(LIBRARY.get(), *arguments)
    except BaseException as error:
        return native_error(LIBRARY.get(), error)
    return None


def _prefer_a_device(api: Api, backend: int, attributes: int) -> None:
    """Triton puts a model on every GPU unless told otherwise, which a build for the CPU must be."""
    if api.string(api.BackendName, backend) == ONNX:
        from devmem import ort
        from devmem.triton._backend.onnx import CUDA

        if CUDA in ort.get_available_providers():
            return
    cpu = raw.TRITONSERVER_INSTANCEGROUPKIND_CPU
    api.BackendAttributeAddPreferredInstanceGroup(attributes, cpu, 0, None, 0)


def _load_model(api: Api, model: int) -> None:
    config: Config = api.json(api.ModelConfig, model, 1)
    backend, folder = (
        api.get(c_void_p, api.ModelBackend, model),
        _folder(api.ModelRepository, model),
    )
    source = SOURCES.get(folder)
    if source is None and config["backend"] == ONNX:
        source = _open_onnx(api, model, backend, config, folder)
    elif source is None:
        refusal = Path(_folder(api.BackendArtifacts, backend), "refusal").read_bytes()
        raise UnavailableError(os.fsdecode(refusal))
    contract = Contract(config)
    has_batcher = "dynamic_batching" in config or "oldest" in config.get("sequence_batching", ())
    if contract.is_batched and has_batcher:
        for it in config["input"]:  # so the batcher passes on unlike shapes, for us to group
            it["allow_ragged_batch"] = it.get("allow_ragged_batch") or -1 in it["dims"]
    text, message = json.dumps(config).encode(), Handle(api.MessageDelete)
    api.MessageNewFromSerializedJson(byref(message), text, len(text))
    api.ModelSetConfig(model, 1, message)
    _MODELS[model] = contract, source


def _open_onnx(api: Api, model: int, backend: int, config: Config, folder: str) -> Source:
    from devmem.triton._backend.onnx import OnnxModel

    message = api.get(c_void_p, api.BackendConfig, backend)  # which stays Triton's
    settings = json.loads(api.text(api.MessageSerializeToJson, message))["cmdline"]
    batch_size = int(settings.pop("default-max-batch-size"))
    for key in settings.keys() - _TRITONS_SETTINGS:
        refuse(f"{key!r} of backend_configuration")
    version = Path(folder, str(api.get(c_uint64, api.ModelVersion, model))).resolve()
    file = version / (config["default_model_filename"] or "model.onnx")
    source = OnnxModel(file / "model.onnx" if file.is_dir() else file, config)
    is_whole = config["input"] and config["output"]
    if api.get(c_bool, api.ModelAutoCompleteConfig, model) and not is_whole:
        source.guess_batch_size(config, max(batch_size, 0))
        source.complete(config)
    source.check(config)
    return source


def _folder(function: Any, owner: int) -> str:
    return os.fsdecode(LIBRARY.get().get(c_char_p, function, owner, c_int()))


def _unload_model(api: Api, model: int) -> None:
    _MODELS.pop(model, None)  # Triton also calls this for one that failed to load


def _load_instance(api: Api, instance: int) -> None:
    contract, source = _MODELS[api.get(c_void_p, api.ModelInstanceModel, instance)]
    gpu = None
    if api.get(c_int, api.ModelInstanceKind, instance) == raw.TRITONSERVER_INSTANCEGROUPKIND_GPU:
        gpu = api.get(c_int32, api.ModelInstanceDeviceId, instance)
    _INSTANCES[instance] = Instance(api, instance, contract, source, gpu)


def _unload_instance(api: Api, instance: int) -> None:
    _INSTANCES.pop(instance, None)


def _execute(instance: int, requests: Any, count: int) -> None:
    _INSTANCES[instance].execute(requests, count)
