"""ONNX Runtime's allocators as memory resources, and the arenas that sessions can share."""

from __future__ import annotations

from collections.abc import Mapping
from ctypes import byref, c_int64, c_size_t, c_void_p
from functools import partial
from typing import Any, NamedTuple

from devmem import ranges
from devmem._core.handle import Finalizer, Handle, RuntimeObject, state_of
from devmem._core.interrupts import uninterrupted
from devmem._core.process import FORKS, PROCESS, delays_exit
from devmem._memory.allocation import Allocation, host_block
from devmem._tensor import memory
from devmem._tensor.view import TensorView
from devmem.buffer import Buffer
from devmem.dtypes import DataType, MemoryType
from devmem.errors import DataTypeError, OrtError, RangeError
from devmem.mr._base import BuiltinResource
from devmem.ort._native.api import (
    Api,
    WrappedApi,
    c_entries,
    c_string,
    c_strings,
    get_api,
    pairs_at,
)
from devmem.ort._native.providers import plugins_in_use
from devmem.ort._native.serial import DEVICES, Serial
from devmem.ort.errors import InvalidValue, OutOfMemory, Refused
from devmem.ort.memory_info import MemoryInfo
from devmem.ort.metadata import MemoryStats
from devmem.ranges import ShapeLike

# The most that each setting of an arena can be. The first four may be given by position.
_ARENA_LIMITS = {
    "max_mem": ranges.MAX_BYTES,
    "arena_extend_strategy": 1,
    "initial_chunk_size_bytes": ranges.MAX_INT,
    "max_dead_bytes_per_chunk": ranges.MAX_INT,
    "initial_growth_chunk_size_bytes": ranges.MAX_INT,
    "max_power_of_two_extend_bytes": ranges.MAX_BYTES,
}


class _Block(NamedTuple):
    """An allocated block. `base` is the library's address for it, before any alignment."""

    base: int
    nbytes: int
    allocator: Handle


class Allocator(BuiltinResource):
    """One of ONNX Runtime's allocators, usable wherever a memory resource is.

    Any thread may use it, and its calls run one at a time. It keeps its session's model loaded,
    as does each block that it has handed out, so they may be closed in any order. For OPAQUE
    memory, a block's address is the provider's token for it, and has no alignment.

    Memory that is neither the host's nor CUDA's is `MemoryType.OPAQUE`. Its Buffers have every
    checked copy, but no address or partial views, and a small copy costs as much as a full one.
    Calls on all opaque memory run one at a time across the process.

    Args:
        session: The InferenceSession whose allocator to use. None means the process's own: the
            default CPU allocator, or the one that a plugin provider shares for its device, which
            needs ONNX Runtime 1.23.
        memory_info: The memory to allocate. None means the CPU's.

    Raises:
        InvalidArgument: No provider has an allocator for that memory.
        DataTypeError: An argument is of the wrong type.
    """

    def __init__(self, session: Any = None, memory_info: MemoryInfo | None = None) -> None:
        model = state_of(session).model if isinstance(session, RuntimeObject) else None
        session = model.handle if model else session
        if not (session is None or isinstance(session, Handle)):
            raise DataTypeError(f"session must be an InferenceSession or None, not {session!r}")
        if not (memory_info is None or isinstance(memory_info, MemoryInfo)):
            raise DataTypeError(f"memory_info must be a MemoryInfo, not {memory_info!r}")
        info = memory_info or MemoryInfo()
        self._serial = DEVICES if info.memory_type is MemoryType.OPAQUE else Serial()
        api = get_api()
        if info.memory_type is MemoryType.GPU:
            from devmem.ort._native import gpu

            api = gpu.for_allocator(api, info.device_id)
        self._api = api = WrappedApi(api, self._serial.wrap)
        self._allocate, self._free = api.AllocatorAlloc, api.AllocatorFree
        if session is not None:
            try:
                handle = api.new("Allocator", api.CreateAllocator, session, info, keep=session)
            except OrtError as error:
                raise InvalidValue(
                    f"the session's providers do not use {info!r}: {error}"
                ) from None
        else:
            handle = Handle(id, plugins_in_use())  # these are the library's, and never released
            if info.name == "Cpu":
                handle.value = api.allocator
            else:
                api.GetSharedAllocator(api.env, info, byref(handle))
            if not handle.value:
                raise InvalidValue(f"no provider shares an allocator for {info!r}: pass a session")
        self._handle = handle
        self._info = MemoryInfo.from_address(api.get(c_void_p, api.AllocatorGetInfo, handle))
        self.memory_type, self.device_id = self._info.memory_type, self._info.device_id
        self._process = PROCESS.identity
        self._blocks: dict[int, _Block] = {}
        self._adopted: dict[int, list[int]] = {}
        self._is_orphan = False
        """Whether its session has gone, so that its blocks alone keep the model loaded."""
        if model:
            self._serve(model.places)

    def _serve(self, places: Any) -> None:
        """Takes GPU memory straight from CUDA, if the session with those Places `avoids_arena`."""
        if places.avoids_arena and self.memory_type is MemoryType.GPU:
            from devmem.ort._native import gpu

            self._allocate = self._api.wrap("AllocatorAlloc", gpu.allocate)
            self._free = self._api.wrap("AllocatorFree", gpu.free)

    @property
    def memory_info(self) -> MemoryInfo:
        """The memory that this allocator hands out, as the library describes it."""
        return self._info

    def alloc(self, count: ShapeLike, dtype: Any, *, zero: bool = True) -> Buffer:
        """Allocates a Buffer, which frees its block once it and its views have gone.

        Args:
            count: The number of elements, or a shape.
            dtype: The element type, as `Buffer.alloc` takes it.
            zero: Whether to fill the memory with zeros.

        Raises:
            OutOfMemoryError: The library cannot allocate that much.
        """
        return Buffer.alloc(count, dtype, self, zero=zero)

    @uninterrupted
    def free(self, address: int) -> None:
        """Frees the block at `address`, which `Buffer.detach` or `allocate_sync` handed over.

        Nothing may use the block afterwards. This works after `close()` too, and does nothing in
        a forked child. Raises RangeError if this allocator has no such block.
        """
        if self._process is not PROCESS.identity:
            return  # a forked child frees nothing that it inherited
        block = self._pop(self._blocks, address)
        self._free(block.allocator, block.base)

    def adopt(self, address: int, shape: ShapeLike, dtype: Any, owner: object = None) -> Buffer:
        """A Buffer over a block that something else owns, in this allocator's kind of memory.

        The block at `address` holds a tensor of that `shape` and `dtype`, and the Buffer keeps
        `owner` alive. Unchecked: you vouch for the block.
        """
        shape, dtype = ranges.shape_of(shape), DataType.of(dtype)
        nbytes = ranges.bytes_for(shape, dtype.bits)
        address = ranges.address_of_block(address, nbytes)
        if self.memory_type is MemoryType.OPAQUE and nbytes:  # its copies must know its size
            adopted, serial = self._adopted, self._serial

            def forget() -> None:
                adopted[address].remove(nbytes)
                if not adopted[address]:
                    del adopted[address]

            serial.call(lambda: adopted.setdefault(address, []).append(nbytes))
            owner = Finalizer(partial(serial.release, forget), owner)
        block = memory.borrow(address, nbytes, owner, self.memory_type, self.device_id)
        block.resource = self
        return Buffer.wrap(TensorView.whole(block, shape, dtype))

    def get_memory_stats(self) -> MemoryStats | None:
        """The sizes of its arena, or None if it has none or ONNX Runtime is older than 1.23."""
        api, handle = self._api, self._use()
        if api.version < 23:
            return None
        found = pairs_at(api, api.new("KeyValuePairs", api.AllocatorGetStats, handle))
        sizes = [int(found[it]) for it in ("InUse", "TotalAllocated", "MaxInUse") if it in found]
        return MemoryStats(*sizes) if len(sizes) == 3 else None

    def close(self) -> None:
        """Stops new allocations. Blocks that are in use stay valid, and can still be freed."""
        super().close()
        self._handle = None

    def __repr__(self) -> str:
        return f"Allocator({self._info!r})"

    @delays_exit
    def _take(self, stream: Any, nbytes: int, alignment: int) -> int:
        handle = self._use()
        base = Handle(partial(self._free, handle))  # until the block is on record
        # The library promises 64 bytes on the host and 256 on a GPU. A token cannot be rounded.
        promised = 256 if self.memory_type is MemoryType.GPU else 16
        slack = (
            alignment if alignment > promised and self.memory_type is not MemoryType.OPAQUE else 0
        )
        try:
            self._allocate(handle, (nbytes or 1) + slack, byref(base))
        except OrtError as error:
            raise OutOfMemory(f"cannot allocate {nbytes} bytes from {self!r}: {error}") from None
        if not base.value:
            raise OutOfMemory(f"cannot allocate {nbytes} bytes from {self!r}")
        address = base.value + (-base.value % alignment if slack else 0)
        block = _Block(base.value, nbytes, handle)
        base.value, self._blocks[address] = None, block
        return address

    @uninterrupted
    def _give_back(self, stream: Any, address: int, nbytes: int, alignment: int) -> None:
        self.free(address)

    def copy_to_host(self, address: int, offset: int, target: memoryview) -> None:
        """Copies part of a block to the host. It costs as much as copying the whole block.

        Args:
            address: The block's own address, with nothing added.
            offset: Where in the block to start, in bytes.
            target: A writable memoryview of bytes, all of which is filled.

        Raises:
            RangeError: This allocator has no such block, or the range does not fit in it.
        """
        staged = self._download(address)
        start, stop = ranges.extent(offset, target.nbytes, staged.nbytes)
        target[:] = staged.host[start:stop]

    def copy_from_host(self, address: int, offset: int, source: memoryview) -> None:
        """Copies from the host into part of a block.

        The library copies only whole blocks, so a partial write first reads the block back.

        Args:
            address: The block's own address, with nothing added.
            offset: Where in the block to start, in bytes.
            source: A memoryview of bytes, all of which is copied.

        Raises:
            RangeError: This allocator has no such block, or the range does not fit in it.
        """
        nbytes = self._size(address)
        start, stop = ranges.extent(offset, source.nbytes, nbytes)

        def write() -> None:
            is_whole = source.nbytes == nbytes
            staged = host_block(bytearray(nbytes)) if is_whole else self._download(address)
            staged.host[start:stop] = source
            self._copy(address, staged, upload=True)

        self._serial.call(write)

    def _use(self) -> Handle:
        handle = super()._use()
        PROCESS.check(self._process, "this Allocator")
        return handle

    def _size(self, address: int) -> int:
        PROCESS.check(self._process, "this Allocator")
        block, adopted = self._blocks.get(address), self._adopted.get(address, [])[:]
        if not (block or adopted):
            raise RangeError(f"{address!r} is not a block of this allocator")
        return block.nbytes if block else max(adopted)

    def _download(self, address: int) -> Allocation:
        staged = host_block(bytearray(self._size(address)))
        self._copy(address, staged, upload=False)
        return staged

    @delays_exit
    def _copy(self, address: int, staged: Allocation, upload: bool) -> None:
        api, nbytes = self._api, staged.nbytes
        if self.memory_type is not MemoryType.OPAQUE:
            block = memory.borrow(address, nbytes, None, self.memory_type, self.device_id)
            target, source = (block, staged) if upload else (staged, block)
            target.copy_from(0, source, 0, nbytes, None)
            return
        layout = nbytes, c_int64(nbytes), 1, DataType.UINT8.onnx_code
        ends = [
            api.new("Value", api.CreateTensorWithDataAsOrtValue, info, at, *layout)
            for info, at in ((api.cpu_memory, staged.address), (self._info, address))
        ]
        api.CopyTensors(api.env, *map(byref, ends if upload else ends[::-1]), None, 1)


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
        given: Any = dict(zip(_ARENA_LIMITS, settings))
        if len(settings) == 1 and isinstance(settings[0], Mapping):
            given = settings[0]
        elif len(settings) != 4:
            raise DataTypeError("an OrtArenaCfg takes one dict, or four numbers")
        for name, value in given.items():
            setattr(self, name, value)

    def __setattr__(self, name: str, value: int) -> None:
        if name not in _ARENA_LIMITS:
            raise Refused(f"an arena has no setting {name!r}, only {', '.join(_ARENA_LIMITS)}")
        least = 0 if name == "max_mem" else -1
        super().__setattr__(name, ranges.bounded(value, least, _ARENA_LIMITS[name], name))

    def __repr__(self) -> str:
        return f"OrtArenaCfg({vars(self)})"


def create_and_register_allocator(mem_info: MemoryInfo, arena_cfg: OrtArenaCfg | None) -> None:
    """Gives the process a CPU allocator, for sessions that set "session.use_env_allocators" to "1".

    It is an arena if `mem_info` says ORT_ARENA_ALLOCATOR, with `arena_cfg` as its settings, or the
    defaults for None. It serves the sessions that are made until the next call. Raises
    InvalidArgument for other memory than the CPU's.
    """
    api = get_api()
    api.CreateAndRegisterAllocator(api.env, *_arena_arguments(api, mem_info, arena_cfg))
    api.arena_forks = FORKS.busy


def create_and_register_allocator_v2(
    provider_type: str,
    mem_info: MemoryInfo,
    options: Mapping[str, str],
    arena_cfg: OrtArenaCfg | None,
) -> None:
    """Like `create_and_register_allocator`, for the provider named `provider_type`.

    `options` are that provider's. `mem_info` and `arena_cfg` are as in that function.
    """
    from devmem.ort._native import cuda_libraries

    api, name = get_api(), c_string(provider_type, "provider_type")
    arguments = _arena_arguments(api, mem_info, arena_cfg)
    cuda_libraries.supply_provider(provider_type)
    api.CreateAndRegisterAllocatorV2(api.env, name, *arguments, *c_entries(options, "an option"))


def _arena_arguments(
    api: Api, info: MemoryInfo, settings: OrtArenaCfg | None
) -> tuple[MemoryInfo, Handle]:
    if not isinstance(info, MemoryInfo):
        raise DataTypeError(f"mem_info must be a MemoryInfo, not {info!r}")
    if not isinstance(settings, (OrtArenaCfg, type(None))):
        raise DataTypeError(f"arena_cfg must be an OrtArenaCfg or None, not {settings!r}")
    given = {} if settings is None else {k: v for k, v in vars(settings).items() if v >= 0}
    entries = c_strings(map(str.encode, given)), (c_size_t * len(given))(*given.values())
    return info, api.new("ArenaCfg", api.CreateArenaCfgV2, *entries, len(given))
