"""The stand-in's `SessionOptions` and `RunOptions`."""

from __future__ import annotations

import copy
import os
from collections.abc import Mapping
from typing import Any

from devmem import ort
from devmem._core.process import delays_exit
from devmem._discovery.loader import PathLike
from devmem.ort._native.api import c_path, get_api
from devmem.ort._native.settings import Option, change, settings_of, signed
from devmem.ort._onnx import model_file
from devmem.ort._onnx.identity import FOLDER_OPTION
from devmem.ort._onnx.model_file import ModelSource
from devmem.ort._standin import COMPILED, environment, errors, pickles, providers

_IN_A_MODEL = """intra_op_num_threads inter_op_num_threads execution_mode graph_optimization_level
enable_profiling"""


@errors.official(COMPILED, errors.usual)
class SessionOptions(ort.SessionOptions):
    """Settings for loading a model. `devmem.ort.SessionOptions` explains each."""

    __slots__ = ()

    log_verbosity_level = Option(0, signed, "SetSessionLogVerbosityLevel")

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, os.fsdecode(value) if isinstance(value, bytes) else value)

    def add_session_config_entry(self, key: str, value: str) -> None:
        """Sets the library's session setting `key` to `value`. It never sets an attribute."""
        self._add_config(key, value)

    def add_free_dimension_override_by_name(self, name: str, length: int) -> None:
        """Fixes the symbolic dimension `name` at `length`. A negative one leaves it free."""
        if length >= 0:
            super().add_free_dimension_override_by_name(name, length)

    def add_free_dimension_override_by_denotation(self, denotation: str, length: int) -> None:
        """Fixes each dimension that has `denotation` at `length`, unless that is negative."""
        if length >= 0:
            super().add_free_dimension_override_by_denotation(denotation, length)

    @delays_exit
    def register_custom_ops_library(self, library_path: PathLike) -> None:
        """Adds the custom operators of the library at `library_path`, or raises Fail at once."""
        api = get_api()
        trial = api.new("SessionOptions", api.CreateSessionOptions)
        api.RegisterCustomOpsLibrary_V2(trial, c_path(library_path))
        super().register_custom_ops_library(library_path)

    def add_provider(self, name: str, options: Mapping[Any, Any]) -> None:
        """Adds the execution provider `name` with `options`, or raises if the library lacks it."""
        providers.check_known(name)
        if name not in ort.get_available_providers():
            raise ort.InvalidArgument(
                f"Failed to add provider of type '{name}' to SessionOptions. "
                "Provider configuration is not supported."
            )
        super().add_provider(name, options)

    def __reduce__(self) -> tuple[Any, ...]:
        return pickles.by_name(SessionOptions, super().__reduce__())


@errors.official(COMPILED, errors.usual)
class RunOptions(ort.RunOptions):
    """Settings for a run. `devmem.ort.RunOptions` explains each."""

    __slots__ = ()

    log_verbosity_level = Option(0, signed, "RunOptionsSetRunLogVerbosityLevel")


def get_default_session_options() -> SessionOptions:
    """The options of a session that is given none. Programs replace this function."""
    return SessionOptions()


def for_load(source: ModelSource, options: Any, has_providers: bool) -> tuple[ModelSource, Any]:
    """The model and `options`, or copies that `devmem.ort` takes as the official package would."""
    if not isinstance(options, ort.SessionOptions):
        raise TypeError(f"sess_options must be a SessionOptions, not {options!r}")
    if has_providers and options.has_providers():
        providers.warn(
            "Specified 'providers'/'provider_options' when creating InferenceSession but "
            "SessionOptions has already been configured with providers. InferenceSession will "
            "only use the providers passed to InferenceSession()."
        )
        change(options := copy.copy(options), providers=())
    sizes = environment.pool_sizes
    has_own_pools = settings_of(options).values.get("use_per_session_threads")
    if sizes and has_own_pools:
        raise RuntimeError("use_per_session_threads must be false when using a global thread pool")
    if sizes and not get_api().global_threads:
        options = copy.copy(options)
        options.use_per_session_threads = True
        options.intra_op_num_threads, options.inter_op_num_threads = sizes
    # A model that is being saved must be the user's own, with no seeds added.
    seed = None if options.optimized_model_filepath else environment.random_seed
    return (
        (source, options) if seed is None else _seeded(model_file.retained(source), options, seed)
    )


def _seeded(source: str | bytes, options: Any, seed: int) -> tuple[ModelSource, Any]:
    from devmem.ort._onnx import seeds

    model = seeds.with_seed(source, seed)
    if model and isinstance(source, str) and FOLDER_OPTION not in settings_of(options).config:
        options = copy.copy(options)  # bytes do not say where their external data is
        options.add_session_config_entry(
            FOLDER_OPTION, os.path.dirname(model_file.anchored(source))
        )
    return model or source, options


def stored_in(metadata: Mapping[str, str]) -> SessionOptions | None:
    """The options that a model has in its custom `metadata`, if it has any."""
    if "ort_config" not in metadata:
        return None
    import json

    options, stored = SessionOptions(), json.loads(metadata["ort_config"])
    for name, value in stored.get("session_options", {}).items():
        if name in _IN_A_MODEL.split():
            setattr(options, name, value)
    return options
