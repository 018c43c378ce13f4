"""The config entries that stand for attributes of SessionOptions.

From 1.29 the library acts on these itself, which would go unseen by what reads the attributes, such
as the model cache. So devmem sets the attribute, and does not pass the entry on.
"""

from __future__ import annotations

from typing import Any, Callable

from devmem.ort.errors import InvalidValue
from devmem_raw import onnxruntime_data as raw

_SWITCH = {"0": False, "1": True, "false": False, "true": True}
_MODES = {"sequential": raw.ORT_SEQUENTIAL, "parallel": raw.ORT_PARALLEL}
_LEVELS = {
    "disable_all": raw.ORT_DISABLE_ALL,
    "enable_basic": raw.ORT_ENABLE_BASIC,
    "enable_extended": raw.ORT_ENABLE_EXTENDED,
    "enable_layout": raw.ORT_ENABLE_LAYOUT,
    "enable_all": raw.ORT_ENABLE_ALL,
}
OPTION_ENTRIES: dict[str, Callable[[str], Any] | dict[str, Any]] = {
    "session.intra_op_num_threads": int,
    "session.inter_op_num_threads": int,
    "session.log_severity_level": int,
    "session.log_verbosity_level": int,
    "session.log_id": str,
    "session.optimized_model_filepath": str,
    "session.enable_profiling": str,
    "session.enable_cpu_mem_arena": _SWITCH,
    "session.enable_mem_pattern": _SWITCH,
    "session.use_per_session_threads": _SWITCH,
    "session.use_deterministic_compute": _SWITCH,
    "session.execution_mode": _MODES,
    "session.graph_optimization_level": _LEVELS,
}
"""How to read each one's value: with a function, or from a table."""


def attributes_for(key: str, value: str) -> dict[str, Any]:
    """The attributes that a config entry sets, which for most is none. Raises InvalidArgument."""
    reader = OPTION_ENTRIES.get(key)
    if reader is None:
        return {}
    word = value.lower().removeprefix("ort_")
    try:
        setting = reader[word] if isinstance(reader, dict) else reader(value)
    except (KeyError, ValueError):
        wanted = f"one of {[*reader]}" if isinstance(reader, dict) else "a whole number"
        raise InvalidValue(f"the config entry {key} is {wanted}, and not {value!r}") from None
    name = key.removeprefix("session.").replace("log_id", "logid")
    if name == "enable_profiling":  # whose value is the start of the profile's path
        return {name: True, "profile_file_prefix": value} if value else {name: False}
    return {name: setting}
