"""An entry's key: a digest of all that could make the library optimise a model differently."""

from __future__ import annotations

import contextlib
import copy
import os
import sys
from typing import Any, NamedTuple

from devmem._discovery import loader
from devmem.ort._load.cache import digests
from devmem.ort._load.cache.folder import KEY_LENGTH, Folder
from devmem.ort._load.cache.settings import NotCached
from devmem.ort._native.api import LIBRARY, Api
from devmem.ort._native.option_entries import OPTION_ENTRIES
from devmem.ort._native.providers import AZURE, ON_CPU
from devmem.ort._native.settings import change, reads_config_from_model, settings_of
from devmem.ort._onnx.identity import FOLDER_OPTION, Identity
from devmem.ort._onnx.model_file import ModelSource, opened

PARALLEL_PACKING = "session.prepack.enable_parallel"
# These are known to leave the graph alone. Everything else is part of the key.
_HARMLESS = {
    *("intra_op_num_threads", "inter_op_num_threads", "enable_cpu_mem_arena", "enable_mem_pattern"),
    *("logid", "log_severity_level", "log_verbosity_level", "enable_mem_reuse", "execution_order"),
    *("enable_profiling", "profile_file_prefix", "session.force_spinning_stop"),
    *("session.intra_op.allow_spinning", "session.inter_op.allow_spinning"),
    *("session.intra_op_thread_affinities", "ORT_DISABLE_TELEMETRY", "use_per_session_threads"),
    *("ORT_INTRA_OP_NUM_THREADS", "ORT_INTER_OP_NUM_THREADS"),
    *OPTION_ENTRIES,  # since the attributes that they set are in the key
    FOLDER_OPTION,  # since the contents of the files in it are in the key
    PARALLEL_PACKING,
}
_SETTINGS_IN_KEY = {"values", "config", "calls", "providers"}
_FEATURES = {"vendor_id", "flags", "Features", "CPU implementer", "isa", "features", "cpu"}


class Recipe(NamedTuple):
    """What a session is made from. `source` is bytes or an absolute path."""

    source: ModelSource
    options: Any
    config: dict[str, str]
    providers: dict[str, dict[str, str]]
    identity: Identity


def check_cacheable(recipe: Recipe) -> None:
    """Raises NotCached if a cached copy might behave differently from the model itself."""
    source, options, config, providers, _ = recipe
    settings = settings_of(options)
    for name in providers.keys() - ON_CPU:
        raise NotCached(f"{name} may compile the model, or fit it to one device")
    if sys.byteorder == "big":
        raise NotCached("on a big-endian machine, the library misreads weights that it maps")
    if settings.policy is not None:
        raise NotCached("a policy chooses its providers")
    if config.get("session.record_ep_graph_assignment_info") == "1":
        raise NotCached("it records where the nodes of the original graph go")
    if settings.edits_model:
        raise NotCached("it has Python operators or exposed tensors")
    if settings.initializers or settings.files:
        raise NotCached("its options have initializers in memory")
    if options.optimized_model_filepath or any(it.startswith("ep.context") for it in config):
        raise NotCached("its options save a model of their own")
    if reads_config_from_model():
        raise NotCached("ORT_LOAD_CONFIG_FROM_MODEL lets the model replace its options")
    for library in _custom_libraries(options):
        if not os.path.isabs(library):
            raise NotCached(f"only the system loader knows which file {library} is")
    for name, value in settings._asdict().items():
        if name not in _SETTINGS_IN_KEY and value not in ((), None):
            raise NotCached(f"its options have a setting that the cache cannot save: {name}")
    if isinstance(source, str) and not os.path.isfile(source):
        raise NotCached("it is not a regular file")
    is_named_so = isinstance(source, str) and source.lower().endswith(".ort")
    with opened(source) as data:
        if is_named_so or data[4:8] == b"ORTM":  # the library goes by either
            raise NotCached("it is in the ORT format, which is optimised already")


def key_of(api: Api, recipe: Recipe, folder: Folder) -> str:
    """Raises OSError or NotCached if a file cannot be read."""
    source, options, config, providers, identity = recipe
    settings, unset = settings_of(options), copy.copy(options)
    change(unset, values={})
    values = {name: it for name, it in settings.values.items() if it != getattr(unset, name, None)}
    variables = {name: it for name, it in os.environ.items() if name.startswith(("ORT_", "MLAS_"))}
    library = loader.full_path(loader.ONNXRUNTIME, LIBRARY.path)
    parts = [
        digests.of_bytes(source) if isinstance(source, bytes) else None,
        [stamp and folder.digest(path) for path, stamp in identity.items()],
        [folder.digest(it) for it in (library, *_custom_libraries(options))],
        (api.version_string, api.GetBuildInfoString(), _processor()),
        [it for it in providers.items() if it != (AZURE, {})],
        [it for it in settings.calls if it[0] != "register_custom_ops_library"],
        *(
            sorted((name, _plain(it)) for name, it in group.items() if name not in _HARMLESS)
            for group in (values, config, variables)
        ),
    ]
    return digests.of_text(ascii(parts + _links_out(recipe)))[:KEY_LENGTH]


def _links_out(recipe: Recipe) -> list[Any]:
    """Where each file of external data is, if it is outside the model's folder.

    Whether the library follows a link to there depends on that, and an entry would not ask it.
    """
    source, _, config, _, identity = recipe
    model = source if isinstance(source, str) else ""
    base = os.path.join(os.path.realpath(config.get(FOLDER_OPTION) or os.path.dirname(model)), "")
    files = (os.path.realpath(it) for it, stamp in identity.items() if stamp and it != model)
    return [
        (it, base, model and os.path.realpath(model)) for it in files if not it.startswith(base)
    ]


def _plain(value: object) -> object:
    """An enum's text differs between versions of Python, which may share a cache."""
    return int(value) if isinstance(value, int) else value


def _custom_libraries(options: Any) -> list[str]:
    return [it[1] for it in settings_of(options).calls if it[0] == "register_custom_ops_library"]


def _processor() -> list[str]:
    """The first processor's features. Where the system does not list them, the machine's name."""
    with contextlib.suppress(OSError), open("/proc/cpuinfo", errors="replace") as file:
        lines = file.read(2**13).partition("\n\n")[0].splitlines()
        if features := [it for it in lines if it.partition(":")[0].strip() in _FEATURES]:
            return features
    import platform

    return [platform.node(), platform.machine(), platform.processor()]
