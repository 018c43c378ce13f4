"""The library's allocators, as memory resources."""

from __future__ import annotations

from ctypes import byref, c_int64, c_void_p
from functools import partial
from typing import Any, NamedTuple

from devmem import memory, ranges
from devmem.buffer import Buffer
from devmem.dtypes import DataType, MemoryType
from devmem.errors import ClosedError, DataTypeError, OrtError, RangeError
from devmem.handle import Handle, RuntimeObject
from devmem.mr import DEFAULT_ALIGNMENT, MemoryResourceBase
from devmem.mr.allocation import Allocation, host_block
from devmem.mr.resource import check_request
from devmem.ort import plugins
from devmem.ort.api import get_api
from devmem.ort.errors import InvalidValue, OutOfMemory
from devmem.ort.memory_info import MemoryInfo
from devmem.ort.serial import DEVICES, Serial, SerialApi
from devmem.process import PROCESS, delays_exit
from devmem.ranges import ShapeLike


class _Block(NamedTuple):
    base: int
    nbytes: int
    allocator: Handle


class Allocator(MemoryResourceBase):
    """A session's allocator for `memory_info`, or with no session the process's own.

    That is the default CPU allocator, or the one that a plugin provider shares for its device.
    Calls on one Allocator are serialised. It keeps its session's native object alive.
    """

    def __init__(self, session: Any = None, memory_info: MemoryInfo | None = None) -> None:
        if not (session is None or isinstance(session, RuntimeObject)):
            raise DataTypeError(f"session must be an InferenceSession or None, not {session!r}")
        if not (memory_info is None or isinstance(memory_info, MemoryInfo)):
            raise DataTypeError(f"memory_info must be a MemoryInfo, not {memory_info!r}")
        self._open(
            None if session is None else session._use().model.handle, memory_info or MemoryInfo()
        )

    def _open(self, session: Handle | None, info: MemoryInfo) -> Allocator:
        self._serial = DEVICES if info.memory_type is MemoryType.OPAQUE else Serial()
        self._api = api = SerialApi(get_api(), self._serial)
        if session is not None:
            try:
                handle = api.new(
                    "Allocator", api.CreateAllocator, session, info._pointer, keep=session
                )
            except OrtError as error:
                raise InvalidValue(
                    f"the session's providers do not use {info!r}: {error}"
                ) from None
        else:
            handle = Handle(id, plugins.in_use())  # these are the library's, and never released
            if info.name == "Cpu":
                handle.value = api.allocator
            else:
                api.GetSharedAllocator(api.env, info._pointer, byref(handle))
            if not handle.value:
                raise InvalidValue(f"no provider shares an allocator for {info!r}: pass a session")
        self._handle: Handle | None = handle
        self._info = MemoryInfo._copy_of(api.get(c_void_p, api.AllocatorGetInfo, handle))
        self.memory_type, self.device_id = self._info.memory_type, self._info.device_id
        self._process = PROCESS.identity
        self._blocks: dict[int, _Block] = {}
        self._adopted: dict[int, list[int]] = {}
        return self

    @property
    def memory_info(self) -> MemoryInfo:
        return self._info

    def alloc(self, count: ShapeLike, dtype: Any, *, zero: bool = True) -> Buffer:
        """A Buffer of `count` elements, or of that shape."""
        return Buffer.alloc(count, dtype, self, zero=zero)

    def free(self, address: int) -> None:
        """Frees a block that `Buffer.detach` handed over. Nothing may use it afterwards."""
        if self._process is not PROCESS.identity:
            return  # a forked child frees nothing that it inherited
        block = self._blocks.pop(address, None)
        if block is None:
            raise RangeError(f"{address!r} is not a block of this allocator, or was freed already")
        self._api.AllocatorFree(block.allocator, block.base)

    def close(self) -> None:
        super().close()
        self._handle = None

    def __repr__(self) -> str:
        return f"Allocator({self._info!r})"

    # As a resource

    @delays_exit
    def allocate_sync(self, nbytes: int, alignment: int = DEFAULT_ALIGNMENT) -> int:
        nbytes, alignment = check_request(self, nbytes, alignment)
        handle, base = self._use(), c_void_p()
        # The library promises 64 bytes on the host and 256 on a GPU. A token cannot be rounded.
        promised = 256 if self.memory_type is MemoryType.GPU else 16
        slack = (
            alignment if alignment > promised and self.memory_type is not MemoryType.OPAQUE else 0
        )
        try:
            self._api.AllocatorAlloc(handle, (nbytes or 1) + slack, byref(base))
        except OrtError as error:
            raise OutOfMemory(f"cannot allocate {nbytes} bytes from {self!r}: {error}") from None
        if not base.value:
            raise OutOfMemory(f"cannot allocate {nbytes} bytes from {self!r}")
        address = base.value + (-base.value % alignment if slack else 0)
        self._blocks[address] = _Block(base.value, nbytes, handle)
        return address

    def deallocate_sync(
        self, address: int, nbytes: int, alignment: int = DEFAULT_ALIGNMENT
    ) -> None:
        self.free(address)

    def copy_to_host(self, address: int, offset: int, target: memoryview) -> None:
        staged = self._download(address)
        start, stop = ranges.extent(offset, target.nbytes, staged.nbytes)
        target[:] = staged.host[start:stop]

    def copy_from_host(self, address: int, offset: int, source: memoryview) -> None:
        """The library copies only whole blocks, so a partial write first reads the rest."""
        nbytes = self._size(address)
        start, stop = ranges.extent(offset, source.nbytes, nbytes)

        def write() -> None:
            is_whole = source.nbytes == nbytes
            staged = host_block(bytearray(nbytes)) if is_whole else self._download(address)
            staged.host[start:stop] = source
            self._copy(address, staged, upload=True)

        self._serial.call(write)

    def _adopt(self, address: int, nbytes: int, keep: object) -> Allocation:
        """A block of this kind of memory that `keep` owns, such as the result of a run."""
        if self.memory_type is MemoryType.OPAQUE and nbytes:  # its copies must know its size
            adopted, serial = self._adopted, self._serial

            def forget(_: int) -> None:
                adopted[address].remove(nbytes)
                if not adopted[address]:
                    del adopted[address]

            serial.call(lambda: adopted.setdefault(address, []).append(nbytes))
            keep = token = Handle(partial(serial.release, forget), keep)
            token.value = address
        block = memory.borrow(address, nbytes, keep, self.memory_type, self.device_id)
        block.resource = self
        return block

    def _use(self) -> Handle:
        handle = self._handle
        if handle is None:
            raise ClosedError("this Allocator is closed")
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
            for info, at in ((api.cpu_memory, staged.address), (self._info._pointer, address))
        ]
        api.CopyTensors(api.env, *map(byref, ends if upload else ends[::-1]), None, 1)
