"""Loads a model that must be changed first: for Python operators, or to expose inner tensors."""

from __future__ import annotations

import contextlib
import os
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from devmem._core.handle import Handle
from devmem.errors import OrtError
from devmem.ort._load.configure import Configured
from devmem.ort._native.settings import Settings
from devmem.ort._onnx import edits, model_file, wire
from devmem.ort._onnx.identity import FOLDER_OPTION
from devmem.ort._onnx.message import Message
from devmem.ort._onnx.model import ORT_FORMAT, Model
from devmem.ort.errors import InvalidValue

if TYPE_CHECKING:
    from devmem.ort._onnx.zipmaps import ZipMap

_NEEDS_ONNX = "only an ONNX file can be looked into or given Python operators"
_FINDS_FOLDER = 23
"""The first version of the library that is known to be told a folder of external data."""


def create(
    configured: Configured, source: str | bytes, settings: Settings, config: dict[str, str]
) -> tuple[Handle, dict[str, ZipMap]]:
    """`Configured.create_for_runs`, for the model as `settings` change it."""
    if not settings.operators:
        return _create_once(configured, source, settings, config)
    if configured.saves_model or config.get("ep.context_enable") == "1":
        raise InvalidValue("a model cannot be saved with Python operators in it")
    from devmem.ort._operators.domain import Domain

    configured.operators = domain = Domain(settings.operators, configured.native)
    configured.keep.append(domain.borrowed)
    while True:  # only a load tells a node's dtypes, and so whether it is the library's after all
        try:
            created = _create_once(configured, source, settings, config)
            if domain.is_settled:
                return created
            del created
        except OrtError:
            if domain.is_settled:
                raise


def _create_once(
    configured: Configured, source: str | bytes, settings: Settings, config: dict[str, str]
) -> tuple[Handle, dict[str, ZipMap]]:
    with contextlib.ExitStack() as stack:
        try:
            model = _edited(configured, source, settings, stack)
        except (RecursionError, wire.Malformed) as error:
            reason = str(error)
        else:
            if configured.operators:
                stack.enter_context(configured.operators.loading())
            return configured.create_for_runs(model, config, isinstance(model, bytes))
    if reason != ORT_FORMAT:
        configured.create(source, {})  # which says what is wrong with a damaged file
    raise InvalidValue(f"{_NEEDS_ONNX}: {reason}")


def _edited(
    configured: Configured, source: str | bytes, settings: Settings, stack: contextlib.ExitStack
) -> str | bytes:
    """What to load in the place of `source`. A file lasts as long as `stack`."""
    if isinstance(source, str) and not os.path.isfile(source):
        model_file.check_exists(source)
        raise InvalidValue(f"{_NEEDS_ONNX}: {source} is not a regular file")
    api, domain = configured.api, configured.operators
    with model_file.opened(source) as data:
        model = Model(data)
        if settings.exposed:
            edits.expose(model, settings.exposed)
        if settings.edit:
            settings.edit(model)
        if not ((domain and domain.take_nodes(model)) or settings.exposed or settings.edit):
            return source
        entries = edits.external_files(model, [name for name, _ in settings.files])
        is_told = api.version >= _FINDS_FOLDER and settings.config.get(FOLDER_OPTION)
        if isinstance(source, bytes) or is_told or not entries:
            return model.message.encode()
        folder = os.path.dirname(model_file.anchored(source))
        if api.version >= _FINDS_FOLDER:
            configured.set_data_folder(_past_links(source, folder, entries))
            return model.message.encode()
        copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), "model.onnx").resolve()
        edits.move(entries, folder, str(copy.parent))
        copy.write_bytes(model.message.encode())
        return str(copy)


def _past_links(path: str, folder: str, entries: list[Message]) -> str:
    """In a hub's cache, a model and its data are links into one other folder. This gives that.

    The library follows a link out of the model's folder only if it sees the model's own lead there.
    """
    linked = Path(path).resolve().parent
    files = {Path(folder, it.text(wire.ENTRY_VALUE)).resolve() for it in entries}
    if not (os.path.islink(path) and all(it.is_relative_to(linked) for it in files)):
        return folder
    edits.move(entries, folder, str(linked))
    return str(linked)
