"""Makes a session from the cache, after filling its entry if need be."""

from __future__ import annotations

import contextlib
import copy
import ctypes
import os
import sys
from typing import Any, Callable

from devmem._core.handle import Handle
from devmem.errors import DevmemError
from devmem.ort._load.cache import settings
from devmem.ort._load.cache.folder import MODEL, Entry, Folder
from devmem.ort._load.cache.key import PARALLEL_PACKING, Recipe, check_cacheable, key_of
from devmem.ort._load.cache.settings import NotCached
from devmem.ort._load.configure import Configured
from devmem.ort._native import types
from devmem.ort._native.api import Api
from devmem.ort._native.cancellation import Cancellation
from devmem.ort._native.providers import Request
from devmem.ort._native.settings import change, settings_of
from devmem.ort._onnx.identity import FOLDER_OPTION, stamp_of
from devmem.ort._onnx.model_file import ModelSource
from devmem.ort.errors import ModelLoadCanceled
from devmem_raw import onnxruntime_data as raw

Create = Callable[[ModelSource, Any], Handle]
"""Makes a native session from a model and SessionOptions, with the recipe's providers."""


def load(
    api: Api, choice: bool | str, recipe: Recipe, cancellation: Cancellation
) -> tuple[tuple[Handle, Any] | None, str | None]:
    """Loads through the cache.

    Returns what `Configured.create_for_runs` does and None, or else None and why it could not.
    """

    def configure(options: Any) -> Configured:
        options = copy.copy(options)
        change(options, providers=())
        wanted = [Request(*it) for it in recipe.providers.items()]
        return Configured(options, wanted, cancellation)

    def create(source: ModelSource, options: Any) -> Handle:
        return configure(options).create(source, recipe.config)

    try:
        check_cacheable(recipe)
        root, limit = settings.folder_of(choice), settings.limit()
        with contextlib.suppress(OSError):  # a cache that is read-only still serves
            Folder(root).create()
        folder = Folder(root)
        key = key_of(api, recipe, folder)

        def usable_entry() -> Entry | None:
            entry = folder.use(key)
            return None if entry and entry.refusal and 0 < entry.nbytes <= limit else entry

        entry = usable_entry()
        if entry is None:
            folder.create()
            with folder.locked(cancellation.check):  # the others wait, and then find it filled
                entry = usable_entry() or _fill(api, folder, key, limit, recipe, create)
        if entry.refusal:
            raise NotCached(entry.refusal)
        _check_unchanged(recipe)
        path, options = folder.model_path(key), _as_saved(recipe.options)
        if finds_files := api.version >= 23:
            options.add_session_config_entry(FOLDER_OPTION, os.path.dirname(path))
        return configure(options).create_for_runs(path, recipe.config, finds_files), None
    except ModelLoadCanceled:
        raise
    except (DevmemError, OSError) as error:
        return None, str(error)
    finally:
        _return_freed_memory()


def _return_freed_memory() -> None:
    """glibc would keep what a fill freed, and each weight that a load packed and threw away."""
    if sys.platform == "linux":
        with contextlib.suppress(AttributeError, OSError):  # another C library, or a static Python
            ctypes.CDLL(None).malloc_trim(ctypes.c_size_t(0))


def _fill(api: Api, folder: Folder, key: str, limit: int, recipe: Recipe, create: Create) -> Entry:
    source, nbytes, refusal = recipe.source, 0, ""
    # The library cannot save, or load again, the packed form of some weights.
    for packed in (True, False):
        draft = folder.new_draft()
        try:
            nbytes, refusal = _save(api, draft, recipe, create, packed), ""
            break
        except ModelLoadCanceled:  # which says nothing about the model
            raise
        except (DevmemError, OSError) as error:
            refusal = f"its optimised form cannot be saved and loaded again: {error}"[:2000]
    if refusal:  # and if the fault is the model's own, this raises
        create(source, _quiet(recipe.options))
    elif nbytes > limit:
        refusal = f"it would take {nbytes:,} bytes, which is over {settings.SIZE_VARIABLE}"
    _check_unchanged(recipe)
    if key_of(api, recipe, folder) != key:  # which stamps do not show on every system
        raise NotCached("it changed while it was being loaded")
    name = source if isinstance(source, str) else "(given as bytes)"
    entry = Entry(name, api.version_string, {}, nbytes, refusal)
    return folder.publish(folder.new_draft() if refusal else draft, key, entry, limit)


def _save(api: Api, draft: str, recipe: Recipe, create: Create, packed: bool) -> int:
    """Saves the model in `draft`, checks that it is like the original, and gives its size."""
    import shutil

    from devmem.ort._load.cache import layout

    least = sum(it.nbytes for it in recipe.identity.values() if it)
    least += len(recipe.source) if isinstance(recipe.source, bytes) else 0
    if least > shutil.disk_usage(draft).free:
        raise NotCached("the disk is too full")
    # A name of its own, so that a reader can never pair one fill's model with another's weights.
    weights = os.path.join(draft, f"weights-{os.urandom(8).hex()}")
    model = os.path.join(draft, MODEL)
    original = _describe(
        api, create(recipe.source, _saving(recipe.options, model, weights, packed))
    )
    layout.check_and_align(model, weights)
    if _describe(api, create(model, _quiet(_as_saved(recipe.options)))) != original:
        raise NotCached("it has other inputs, outputs or metadata")
    return sum(it.stat().st_size for it in os.scandir(draft))


def _describe(api: Api, session: Handle) -> object:
    """All that a session tells about its model."""
    from devmem.ort._native import metadata

    roles = ("Input", "Output", "OverridableInitializer")
    nodes = [types.read_nodes(api, session, role) for role in roles]
    ports = [[(it.name, types.type_of(it)) for it in group] for group in nodes]
    return ports, metadata.read(api, session)


def _check_unchanged(recipe: Recipe) -> None:
    for path, stamp in recipe.identity.items():
        if stamp_of(path) != stamp:
            raise NotCached(f"{path} changed while it was being loaded")


def _saving(options: Any, model: str, weights: str, packed: bool) -> Any:
    options = _quiet(options)
    options.optimized_model_filepath = model
    for key, value in {
        "save_model_format": "ONNX",
        "optimized_model_external_initializers_file_name": os.path.basename(weights),
        "optimized_model_external_initializers_min_size_in_bytes": "1024",
        "save_external_prepacked_constant_initializers": str(int(packed)),
    }.items():
        options.add_session_config_entry(f"session.{key}", value)
    return options


def _as_saved(options: Any) -> Any:
    """The options with which to load a model that was saved under `options`."""
    options = copy.copy(options)
    options.graph_optimization_level = raw.ORT_DISABLE_ALL
    # The library packs each weight again to look up its saved copy, which is most of a warm load.
    config = {PARALLEL_PACKING: "1", **settings_of(options).config}
    change(options, config={key: it for key, it in config.items() if key != FOLDER_OPTION})
    return options


def _quiet(options: Any) -> Any:
    """For a session that is not the user's. Saving warns that the model suits only this machine."""
    options = copy.copy(options)
    options.log_severity_level, options.enable_profiling = raw.ORT_LOGGING_LEVEL_FATAL, False
    return options
