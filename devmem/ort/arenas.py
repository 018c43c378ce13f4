"""Arenas that belong to the process, and that any number of sessions can share."""

from __future__ import annotations

import enum
from collections.abc import Mapping
from ctypes import c_size_t
from typing import Any

from devmem import ranges
from devmem._core.handle import Handle
from devmem.errors import DataTypeError
from devmem.ort._native.api import Api, c_entries, c_string, c_strings, get_api
from devmem.ort.errors import Refused
from devmem.ort.memory_info import MemoryInfo

# The most that each setting can be. The first four may be given by position.
_LIMITS = {
    "max_mem": ranges.MAX_BYTES,
    "arena_extend_strategy": 1,
    "initial_chunk_size_bytes": ranges.MAX_INT,
    "max_dead_bytes_per_chunk": ranges.MAX_INT,
    "initial_growth_chunk_size_bytes": ranges.MAX_INT,
    "max_power_of_two_extend_bytes": ranges.MAX_BYTES,
}


class ArenaExtendStrategy(enum.IntEnum):
    """How an arena grows: by twice as much each time, or by just what is asked for."""

    kNextPowerOfTwo = 0
    kSameAsRequested = 1


class OrtArenaCfg:
    """The settings of an arena: a dict of any of these attributes, or the first four in order.

    -1 leaves a setting to the library. An unknown name raises InvalidArgument, and a number that
    is out of range raises RangeError.

    Attributes:
        max_mem: The most bytes that it may hold. The default, 0, sets no limit.
        arena_extend_strategy: An ArenaExtendStrategy.
        initial_chunk_size_bytes: The size of its first region, if it grows by powers of two.
        max_dead_bytes_per_chunk: How many bytes a block may waste before it is split.
        initial_growth_chunk_size_bytes: The size of its first region after it has been shrunk.
        max_power_of_two_extend_bytes: The size at which doubling stops.
    """

    max_mem: int = 0
    arena_extend_strategy: int = -1
    initial_chunk_size_bytes: int = -1
    max_dead_bytes_per_chunk: int = -1
    initial_growth_chunk_size_bytes: int = -1
    max_power_of_two_extend_bytes: int = -1

    def __init__(self, *settings: int | Mapping[str, int]) -> None:
        given: Any = dict(zip(_LIMITS, settings))
        if len(settings) == 1 and isinstance(settings[0], Mapping):
            given = settings[0]
        elif len(settings) != 4:
            raise DataTypeError("an OrtArenaCfg takes one dict, or four numbers")
        for name, value in given.items():
            setattr(self, name, value)

    def __setattr__(self, name: str, value: int) -> None:
        if name not in _LIMITS:
            raise Refused(f"an arena has no setting {name!r}, only {', '.join(_LIMITS)}")
        least = 0 if name == "max_mem" else -1
        super().__setattr__(name, ranges.bounded(value, least, _LIMITS[name], name))

    def __repr__(self) -> str:
        return f"OrtArenaCfg({vars(self)})"


def create_and_register_allocator(mem_info: MemoryInfo, arena_cfg: OrtArenaCfg | None) -> None:
    """Gives the process a CPU allocator, for sessions that set "session.use_env_allocators" to "1".

    It is an arena if `mem_info` says ORT_ARENA_ALLOCATOR, with `arena_cfg` as its settings, or the
    defaults for None. It serves the sessions that are made until the next call. Raises
    InvalidArgument for other memory than the CPU's.
    """
    api = get_api()
    api.CreateAndRegisterAllocator(api.env, *_arguments(api, mem_info, arena_cfg))


def create_and_register_allocator_v2(
    provider_type: str,
    mem_info: MemoryInfo,
    options: Mapping[str, str],
    arena_cfg: OrtArenaCfg | None,
) -> None:
    """Like `create_and_register_allocator`, for the provider named `provider_type`.

    `options` are that provider's. `mem_info` and `arena_cfg` are as in that function.
    """
    api, name = get_api(), c_string(provider_type, "provider_type")
    arguments = _arguments(api, mem_info, arena_cfg)
    api.CreateAndRegisterAllocatorV2(api.env, name, *arguments, *c_entries(options, "an option"))


def _arguments(
    api: Api, info: MemoryInfo, settings: OrtArenaCfg | None
) -> tuple[MemoryInfo, Handle]:
    if not isinstance(info, MemoryInfo):
        raise DataTypeError(f"mem_info must be a MemoryInfo, not {info!r}")
    if not isinstance(settings, (OrtArenaCfg, type(None))):
        raise DataTypeError(f"arena_cfg must be an OrtArenaCfg or None, not {settings!r}")
    given = {} if settings is None else {k: v for k, v in vars(settings).items() if v >= 0}
    entries = c_strings(map(str.encode, given)), (c_size_t * len(given))(*given.values())
    return info, api.new("ArenaCfg", api.CreateArenaCfgV2, *entries, len(given))
