"""`Buffer`: a typed, bounds-checked block of memory."""

from __future__ import annotations

import weakref
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Callable, SupportsIndex, TypeVar, overload

from devmem import (
    arrays,
    dtypes,
    lists,
    pybuffer,
    ranges,
    slices,
    strings,
    views,
)
from devmem.convert import as_tensor
from devmem.copies import Copies
from devmem.dtypes import DataType, MemoryType
from devmem.errors import AccessError, DataTypeError
from devmem.memory import allocate, borrow, resolve_stream, resource_for
from devmem.mr import SynchronousResource, ordering
from devmem.ranges import ShapeLike
from devmem.tensor import Tensor

if TYPE_CHECKING:
    from numpy.typing import NDArray

_Self = TypeVar("_Self", bound="Buffer")


class Buffer(Copies):
    """A row-major tensor whose every access is checked.

    Shapes count elements. Offsets count bytes, and ranges are half-open with no clamping and no
    negative indices. A refused call changes nothing.

    The memory is released when the buffer is closed or collected and nothing else uses it:
    views, arrays, DLPack consumers and prepared calls each keep it alive.

    `dtype` arguments take whatever `DataType.of` takes. `memory` arguments take a MemoryType or
    anything that `mr.get_memory_resource` resolves. `device_id=None` is the current CUDA device.

    With no `stream`, a call is complete when it returns. With one, a copy to or from a device is
    queued and keeps both ends alive; later uses of those bytes, on any stream, wait for it.
    """

    __slots__ = (
        "_described",
        "_device_id",
        "_dtype",
        "_memory_type",
        "_nbytes",
        "_readonly",
        "_shape",
    )

    _device_id: int
    _dtype: DataType
    _memory_type: MemoryType
    _nbytes: int
    _readonly: bool
    _shape: tuple[int, ...]

    def __init__(self, *args: object, **kwargs: object) -> None:
        raise TypeError("make a Buffer with Buffer.alloc, from_array, from_strings or wrap")

    @classmethod
    def _of(cls: type[_Self], tensor: Tensor) -> _Self:
        self = cls.__new__(cls)
        self._state, self._quick = tensor, None
        block, _, self._nbytes, self._shape, self._dtype, self._readonly = tensor
        self._memory_type, self._device_id = block.memory_type, block.device_id
        return self

    # Making one

    @classmethod
    def alloc(
        cls: type[_Self],
        shape: ShapeLike,
        dtype: Any,
        memory: Any = MemoryType.CPU,
        *,
        zero: bool = True,
        device_id: int | None = None,
        stream: Any = None,
    ) -> _Self:
        """A new buffer, zeroed unless `zero=False`. With BYTES, `shape` counts raw bytes."""
        shape, dtype = ranges.shape_of(shape), DataType.of(dtype)
        nbytes = ranges.byte_size(shape, dtype.bits)
        resource = resource_for(memory, device_id)
        stream = resolve_stream(stream, resource)
        block = allocate(resource, nbytes, stream)
        if zero:
            block.zero(stream)
        return cls._of(Tensor.whole(block, shape, dtype))

    @classmethod
    def from_array(
        cls: type[_Self],
        data: Any,
        memory: Any = MemoryType.CPU,
        *,
        dtype: Any = None,
        device_id: int | None = None,
        stream: Any = None,
    ) -> _Self:
        """A copy of an array, list, Buffer or anything `wrap` takes, in logical order.

        With `dtype`, values are converted, unless that would drop a fraction or overflow an
        integer. Raw bytes are taken to hold `dtype` already.
        """
        resource = resource_for(memory, device_id)
        wanted = None if dtype is None else DataType.of(dtype)
        source = as_tensor(data, wanted)
        if wanted is not None and pybuffer.is_raw(data):
            shape = (ranges.element_count(source.nbytes, dtypes.stored_as(dtype).bits),)
            source = (
                source if wanted is source.dtype else source._replace(shape=shape, dtype=wanted)
            )
        elif wanted is not None and wanted is not source.dtype:
            source = arrays.from_array(arrays.cast(arrays.copy_out(source), wanted))
        return cls._of(source.copy_to(resource, stream))

    @classmethod
    def from_strings(cls: type[_Self], items: Iterable[Any]) -> _Self:
        """A BYTES buffer of `items`, which are bytes or str and may be nested or an array.

        Each string is stored after its length, a little-endian uint32, with str as UTF-8.
        """
        if isinstance(items, (str, bytes, bytearray)) or not isinstance(items, Iterable):
            raise DataTypeError(f"expected a list of strings, not {type(items).__name__}")
        source = as_tensor(items) if arrays.is_numpy(items) else None
        if source is None or source.dtype is not DataType.BYTES:
            source = lists.from_list(list(items), DataType.BYTES)
        return cls._of(source.copy_to(resource_for(MemoryType.CPU)))

    @classmethod
    def wrap(cls: type[_Self], obj: Any) -> _Self:
        """Borrows the memory of an array, a DLPack producer or any object with a buffer.

        It keeps `obj` alive and never copies: AccessError says why a layout cannot be shared.
        """
        return cls._of(as_tensor(obj, in_place=True))

    @classmethod
    def from_dlpack(cls: type[_Self], obj: Any, *, copy: bool | None = None) -> _Self:
        """Imports a DLPack producer or capsule. `copy=None` copies only what it cannot share."""
        from devmem import dlpack

        if not dlpack.is_producer(obj):
            raise DataTypeError(f"{type(obj).__name__} has no __dlpack__ and is not a capsule")
        tensor = dlpack.consume(obj, in_place=copy is not None and not copy)
        return cls._of(tensor.clone() if copy else tensor)

    @classmethod
    def from_address(
        cls: type[_Self],
        address: int,
        shape: ShapeLike,
        dtype: Any,
        memory_type: MemoryType,
        *,
        device_id: int = 0,
        owner: object = None,
        release: Callable[[int], object] | None = None,
    ) -> _Self:
        """Unchecked: the caller vouches that this much memory is at `address`.

        `owner` is kept alive as long as the memory is used. The memory is never freed, except by
        `release(address)`, which is called once after the last use.
        """
        shape, dtype = ranges.shape_of(shape), dtypes.stored_as(dtype)
        nbytes = ranges.byte_size(shape, dtype.bits)
        address = ranges.address_of_block(address, nbytes)
        ranges.check_aligned(address, dtype.alignment, f"the address of {dtype} data")
        device_id = ranges.bounded(device_id, 0, ranges.MAX_INT, "device_id")
        if not isinstance(memory_type, MemoryType):
            raise DataTypeError(f"memory_type must be a MemoryType, not {memory_type!r}")
        if release is not None and not callable(release):
            raise DataTypeError(f"release must be callable, and {release!r} is not")
        block = borrow(address, nbytes, owner, memory_type, device_id)
        if release is not None:
            block.release_with(release)
        return cls._of(Tensor.whole(block, shape, dtype))

    # What it is. All but `address` and `resource` can be read after close().

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def dtype(self) -> DataType:
        return self._dtype

    @property
    def nbytes(self) -> int:
        return self._nbytes

    @property
    def memory_type(self) -> MemoryType:
        return self._memory_type

    @property
    def device_id(self) -> int:
        return self._device_id

    @property
    def readonly(self) -> bool:
        return self._readonly

    @property
    def address(self) -> int:
        """A bare address, which keeps nothing alive. It may be 0 for an empty buffer."""
        tensor = self._use()
        if self._memory_type is MemoryType.OPAQUE:
            raise AccessError("OPAQUE memory has no address")
        return tensor.address

    @property
    def resource(self) -> SynchronousResource | None:
        """Where the block came from, or None if it is borrowed."""
        return self._use().allocation.resource

    def __repr__(self) -> str:
        notes = [f"{self._nbytes} bytes", self._memory_type.name]
        if self._memory_type in (MemoryType.GPU, MemoryType.MANAGED):
            notes[-1] += f":{self._device_id}"
        notes += ["read-only"] * self._readonly + ["closed"] * self.closed
        return f"<{type(self).__name__} {self._dtype}{list(self._shape)}, {', '.join(notes)}>"

    # Copying

    def to_numpy(self) -> NDArray[Any]:
        """A copy as an array. Strings become an object array of str."""
        return arrays.copy_out(self._use())

    @overload
    def to_strings(self, encoding: str = ...) -> list[str]: ...
    @overload
    def to_strings(self, encoding: None) -> list[bytes]: ...
    def to_strings(self, encoding: str | None = "utf-8") -> list[str] | list[bytes]:
        """The strings of a BYTES buffer as a flat list, or as bytes with `encoding=None`."""
        items = strings.unframe(self._use())
        return items if encoding is None else strings.decode(items, encoding)

    def clone(self: _Self, *, stream: Any = None) -> _Self:
        """A writable copy, from the same resource or else in the same kind of memory."""
        return self._of(self._use().clone(stream))

    def __copy__(self: _Self) -> _Self:
        return self.clone()

    def __deepcopy__(self: _Self, memo: object) -> _Self:
        return self.clone()

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        from devmem import pickles

        recipe = pickles.reduce_buffer(type(self), self._use(), int(protocol))
        return *recipe, getattr(self, "__dict__", None)

    def __sizeof__(self) -> int:
        """With its host memory, by which Dask and the like decide what to spill or move."""
        is_held = not self.closed and self._memory_type.host_accessible
        return object.__sizeof__(self) + self._nbytes * is_held

    def to(self: _Self, memory: Any, *, device_id: int | None = None, stream: Any = None) -> _Self:
        """A new Buffer in `memory`. It shares this one's bytes if they are there already."""
        tensor = self._use()
        block, resource = tensor.allocation, resource_for(memory, device_id)
        is_there = resource is block.resource or (
            memory is block.memory_type
            and (memory is MemoryType.PINNED or resource.device_id == block.device_id)
        )
        return self._of(tensor if is_there else tensor.copy_to(resource, stream))

    # Sharing

    def view(
        self: _Self,
        start: int = 0,
        stop: int | None = None,
        *,
        dtype: Any = None,
        shape: ShapeLike | None = None,
    ) -> _Self:
        """A Buffer over the bytes from `start` up to `stop`, which `dtype` reinterprets.

        Without `shape` it is flat, unless it is the whole buffer in the same dtype.
        """
        return self._of(slices.view(self._use(), start, stop, dtype, shape))

    def as_memoryview(self) -> memoryview:
        """The bytes, flat and shared."""
        return views.memoryview_of(self._use())

    def as_numpy(self) -> NDArray[Any]:
        """An array that shares the bytes. Strings and packed types need `to_numpy`."""
        return arrays.share(self._use())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        tensor = self._use()
        must_copy = copy or (copy is None and not arrays.can_share(tensor))
        array = arrays.copy_out(tensor) if must_copy else arrays.share(tensor)
        if copy is False and dtype is not None and array.dtype != dtype:
            raise ValueError(f"converting {tensor.dtype} to {dtype} needs a copy")
        return array.astype(array.dtype if dtype is None else dtype, copy=False)

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        from devmem import dlpack

        return dlpack.export(self._use(), stream, max_version, dl_device, copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        from devmem import dlpack

        return dlpack.device_of(self._use())

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        """A consumer holds only this Buffer, so the memory now lasts until that is collected."""
        from devmem import cuda_array

        tensor = self._use()
        interface = cuda_array.export(tensor)
        self._described = tensor.allocation
        return interface

    # Letting go

    def close(self) -> None:
        tensor, self._state = self._state, None
        if tensor is not None and tensor.allocation.pending:
            ordering.reap()

    def detach(self) -> int:
        """Closes the buffer and returns its block's address, which the caller must free.

        That is `resource.deallocate_sync(address, nbytes, mr.DEFAULT_ALIGNMENT)`, so read
        `resource` first. Raises AccessError if the block is borrowed or anything else uses it.
        """
        block, *layout = self._use()
        handle = block.handle
        if handle is None or self._nbytes != block.nbytes:
            raise AccessError("only a buffer that owns its whole block can detach it")
        block.settle(0, block.nbytes, True)
        # Let go, and see whether anything else keeps the block alive.
        alive = weakref.ref(block)
        self._state = None
        del block
        shared = alive()
        if shared is not None:
            self._state = Tensor(shared, *layout)  # type: ignore[arg-type]
            raise AccessError("the block is shared: close or drop its views and exports first")
        return handle.disown()
