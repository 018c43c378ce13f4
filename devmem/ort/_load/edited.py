"""Loads a model that must be changed first: for Python operators, or to expose inner tensors."""

from __future__ import annotations

from typing import TYPE_CHECKING

from devmem._core.handle import Handle
from devmem.ort._load.configure import Configured
from devmem.ort._native.api import c_string
from devmem.ort._native.settings import Settings
from devmem.ort._onnx import edits, model_file, wire
from devmem.ort._onnx.identity import FOLDER_OPTION
from devmem.ort._onnx.model import Model
from devmem.ort.errors import InvalidValue

if TYPE_CHECKING:
    from devmem.ort._onnx.zipmaps import ZipMap


def create(
    configured: Configured, source: str | bytes, settings: Settings, config: dict[str, str]
) -> tuple[Handle, dict[str, ZipMap]]:
    """`Configured.create_for_runs`, for the model as `settings` change it."""
    if not settings.operators:
        return configured.create_for_runs(_edited(configured, source, settings), config, True)
    if configured.saves_model or config.get("ep.context_enable") == "1":
        raise InvalidValue("a model cannot be saved with Python operators in it")
    from devmem.ort._operators.domain import Domain

    configured.operators = domain = Domain(settings.operators, configured.native)
    configured.keep.append(domain.borrowed)
    while True:  # a node's dtypes are known only once it has loaded, so that may take two loads
        model = _edited(configured, source, settings)
        with domain.loading():
            created = configured.create_for_runs(model, config, isinstance(model, bytes))
        if domain.is_settled:
            return created
        del created, model


def _edited(configured: Configured, source: str | bytes, settings: Settings) -> str | bytes:
    api, domain = configured.api, configured.operators
    try:
        with model_file.opened(source) as data:
            model = Model(data)
            if settings.exposed:
                edits.expose(model, settings.exposed)
            if settings.edit:
                settings.edit(model)
            if not ((domain and domain.take_nodes(model)) or settings.exposed or settings.edit):
                return source
            if isinstance(source, str) and not settings.config.get(FOLDER_OPTION):
                supplied = [name for name, _ in settings.files]
                folder = edits.relocate(model, model_file.anchored(source), api.version, supplied)
                if api.version >= edits.FINDS_FOLDER:
                    api.AddSessionConfigEntry(
                        configured.native, FOLDER_OPTION.encode(), c_string(folder, "a path")
                    )
            return model.message.encode()
    except (OSError, RecursionError, wire.Malformed) as error:
        reason = str(error) if isinstance(error, wire.Malformed) else "it is not a regular file"
    configured.create(source, {})  # which says what is wrong with a damaged or missing file
    raise InvalidValue(f"only an ONNX file can be looked into or given Python operators: {reason}")
