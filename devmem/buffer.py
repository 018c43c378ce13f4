"""`Buffer`: a typed, bounds-checked block of memory."""

from __future__ import annotations

import weakref
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Callable, SupportsIndex, TypeVar, overload

from devmem import dtypes, ranges
from devmem._core import lazy
from devmem._core.interrupts import HELD, raise_held
from devmem._memory import UNFINISHED, ordering
from devmem._memory.allocation import LARGE_COPY
from devmem._tensor import arrays, python, slices, strings
from devmem._tensor.convert import as_tensor
from devmem._tensor.memory import (
    SMALL_BLOCK,
    SmallAllocation,
    allocate,
    borrow,
    resolve_stream,
    resource_for,
)
from devmem._tensor.view import TensorHolder, TensorView, new_tuple
from devmem.dtypes import CPU, ON_GPU, DataType, MemoryType, data_type_of
from devmem.errors import AccessError, DataTypeError, RangeError
from devmem.mr import SynchronousResource
from devmem.ranges import ShapeLike

if TYPE_CHECKING:
    import numpy.typing as npt
else:
    npt = lazy.module("numpy.typing", globals())

_Self = TypeVar("_Self", bound="Buffer")


class Buffer(TensorHolder):
    """A row-major tensor, in host or device memory, whose every access is checked.

    Make one with `alloc`, `from_array`, `from_strings`, `wrap` or `from_dlpack`.

    Shapes count elements. They may be `()` or contain a 0, and have at most 64 axes. Offsets count
    bytes, and ranges are half-open with no clamping and no negative indices. Elements are in native
    byte order. A refused call changes nothing.

    The memory is released when the buffer is closed or collected and nothing else uses it:
    views, arrays, DLPack consumers and prepared calls each keep it alive. A Buffer has no buffer
    protocol or `__array_interface__`, because a consumer of those would hold only the Buffer, which
    can be closed. Use `as_memoryview` or `as_numpy`.

    These arguments mean the same in every method:

    - `dtype` is a DataType, or whatever `DataType.of` takes, such as "float32".
    - `memory` is a MemoryType, or a memory resource such as a pool (see `devmem.mr`).
    - `device_id` is a CUDA device's number. None is the resource's device, or else the current one.
    - `stream` is a CUDA stream of devmem, CuPy, torch or cuda.core. With None, a call is complete
      when it returns. With a stream, a copy to or from a device is queued and keeps both ends
      alive; later uses of those bytes, on any stream, wait for it.
    """

    __slots__ = (
        "_described",
        "_device_id",
        "_dtype",
        "_memory_type",
        "_nbytes",
        "_quick",
        "_readonly",
        "_shape",
    )

    _device_id: int
    _dtype: DataType
    _memory_type: MemoryType
    _nbytes: int
    _quick: slices.Shortcut | None
    _readonly: bool
    _shape: tuple[int, ...]

    def __init__(self, *args: object, **kwargs: object) -> None:
        raise TypeError("make a Buffer with Buffer.alloc, from_array, from_strings or wrap")

    @classmethod
    def _of(cls: type[_Self], tensor: TensorView) -> _Self:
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
        """Allocates a buffer that owns its memory.

        Up to 64 KiB of `MemoryType.CPU` comes from Python's own heap, which is quicker. Its
        `resource` is still a HostResource.

        Args:
            shape: A length, or a tuple of lengths, in elements. With BYTES it counts raw bytes,
                which numpy sees as uint8. Once they are filled, `view(shape=...)` says how many
                strings they hold.
            dtype: The type of the elements.
            memory: The MemoryType or memory resource to allocate in.
            zero: Whether to fill it with zeros. If not, its contents are undefined.
            device_id: The CUDA device. By default, the resource's or else the current one.
            stream: The stream to allocate and zero it on, and later to free it on.

        Raises:
            RangeError: The shape is negative or too large, or the resource is on another device.
            DataTypeError: An argument has the wrong type.
            OutOfMemoryError: There is no room.
        """
        shape, dtype = ranges.shape_of(shape), data_type_of(dtype)
        nbytes = ranges.bytes_for(shape, dtype.bits)
        if memory is CPU and 0 < nbytes <= SMALL_BLOCK and device_id is None and stream is None:
            fields = SmallAllocation(nbytes), 0, nbytes, shape, dtype, False
            return cls._of(new_tuple(TensorView, fields))
        resource = resource_for(memory, device_id)
        stream = resolve_stream(stream, resource)
        block = allocate(resource, nbytes, stream)
        if zero:
            block.zero(stream)
        return cls._of(TensorView.whole(block, shape, dtype))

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
        """Copies `data` into a buffer that owns its memory.

        Args:
            data: An array with any strides, a nested list, a number, a Buffer, or anything that
                `wrap` takes. A list's rows may be any sequences or arrays. With no `dtype`, a
                `numpy.bytes_` is one string.
            memory: The MemoryType or memory resource to allocate in.
            dtype: The type to convert the values to. By default they keep their own. Raw bytes
                are not converted: they are taken to hold this type already.
            device_id: The CUDA device. By default, the resource's or else the current one.
            stream: The stream to queue a copy to or from a device on.

        Raises:
            DataTypeError: `data` is not tensor data, or converting it would drop a fraction or
                overflow.
            RangeError: Nested lists differ in length, or raw bytes end within an element.
            OutOfMemoryError: There is no room.
        """
        resource = resource_for(memory, device_id)
        wanted = None if dtype is None else DataType.of(dtype)
        if isinstance(data, bytes) and wanted not in (None, DataType.BYTES):
            data = memoryview(data)  # `as_tensor` takes a numpy.bytes_ for a string
        source = as_tensor(data, wanted)
        if wanted is not None and python.is_raw(data):
            shape = (ranges.element_count(source.nbytes, dtypes.stored_as(dtype).bits),)
            if wanted is not source.dtype:
                source = source._replace(shape=shape, dtype=wanted)
        elif wanted is not None and wanted is not source.dtype:
            source = arrays.from_array(arrays.cast(arrays.copy_out(source), wanted))
        return cls._of(source.copy_to(resource, stream))

    @classmethod
    def from_strings(cls: type[_Self], items: Iterable[Any]) -> _Self:
        """Copies `items`, a list or array of bytes or str, into a BYTES buffer in host memory.

        Nested lists give it a shape. Each string is stored after its length, a little-endian
        uint32, with str as UTF-8. Raises DataTypeError for an item of any other type.
        """
        if isinstance(items, (str, bytes, bytearray)) or not isinstance(items, Iterable):
            raise DataTypeError(f"expected a list of strings, not {type(items).__name__}")
        source = as_tensor(items) if arrays.is_numpy(items) else None
        if source is None or source.dtype is not DataType.BYTES:
            source = python.from_list(list(items), DataType.BYTES)
        return cls._of(source.copy_to(resource_for(MemoryType.CPU)))

    @classmethod
    def wrap(cls: type[_Self], obj: Any) -> _Self:
        """Makes a buffer over the memory of `obj`, without a copy, and keeps that memory alive.

        `obj` is an array, a DLPack producer, a CUDA array or any object with the buffer protocol.
        The buffer is read-only if `obj` is. Raises AccessError, with the reason, unless the memory
        is C-contiguous, aligned and in native byte order.
        """
        return cls._of(obj if type(obj) is TensorView else as_tensor(obj, in_place=True))

    @classmethod
    def from_dlpack(cls: type[_Self], obj: Any, *, copy: bool | None = None) -> _Self:
        """Imports a tensor through DLPack. The buffer keeps shared memory alive.

        Args:
            obj: An object with `__dlpack__`, or a capsule, which this consumes. A legacy capsule
                has no read-only flag, so it is imported as writable.
            copy: True always copies, and False never does. None shares if it can, and copies
                memory that is strided or unaligned.

        Raises:
            AccessError: It can be neither shared nor copied, or the interpreter is not CPython.
            DataTypeError: `obj` is not a DLPack producer, or its dtype is not supported.
        """
        from devmem._tensor import dlpack

        if not dlpack.is_producer(obj):
            raise DataTypeError(f"{type(obj).__name__} has no __dlpack__ and is not a capsule")
        arrays.refuse_masked(obj)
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
        """Makes a buffer over a bare address. Unchecked: the caller vouches for the memory.

        Args:
            address: Where the first element is. It must be aligned for `dtype`.
            shape: A length, or a tuple of lengths, in elements.
            dtype: The type of the elements.
            memory_type: The kind of memory that is at `address`.
            device_id: The device that the memory is on.
            owner: An object to keep alive for as long as the memory is used.
            release: Called once, with `address`, after the last use. Nothing else frees the memory.

        Raises:
            RangeError: The address is null or unaligned, or the shape is invalid.
            DataTypeError: An argument has the wrong type.
        """
        shape, dtype = ranges.shape_of(shape), dtypes.stored_as(dtype)
        nbytes = ranges.bytes_for(shape, dtype.bits)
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
        return cls._of(TensorView.whole(block, shape, dtype))

    # Its description. All but `address` and `resource` can be read after close().

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each axis, in elements."""
        return self._shape

    @property
    def dtype(self) -> DataType:
        """The type of the elements."""
        return self._dtype

    @property
    def nbytes(self) -> int:
        """The size in bytes."""
        return self._nbytes

    @property
    def memory_type(self) -> MemoryType:
        """Where the bytes live."""
        return self._memory_type

    @property
    def device_id(self) -> int:
        """The number of the device that the memory belongs to. For CPU memory it is normally 0."""
        return self._device_id

    @property
    def readonly(self) -> bool:
        """Whether writes to it are refused."""
        return self._readonly

    @property
    def address(self) -> int:
        """The bare address of the first byte, which keeps nothing alive.

        It may be 0 for an empty buffer. Raises AccessError for OPAQUE memory.
        """
        tensor = self._use()
        if self._memory_type is MemoryType.OPAQUE:
            raise AccessError("OPAQUE memory has no address")
        tensor.allocation.expose()
        return tensor.address

    @property
    def resource(self) -> SynchronousResource | None:
        """The memory resource that the block came from, or None if the block is borrowed."""
        return self._use().allocation.resource  # type: ignore[no-any-return]

    def __repr__(self) -> str:
        notes = [f"{self._nbytes} bytes", self._memory_type.name]
        if self._memory_type in ON_GPU:
            notes[-1] += f":{self._device_id}"
        notes += ["read-only"] * self._readonly + ["closed"] * self.closed
        return f"<{type(self).__name__} {self._dtype}{list(self._shape)}, {', '.join(notes)}>"

    # Copying

    def copy_from_slice(self, offset: int, source: Any, *, stream: Any = None) -> None:
        """Writes all of `source` into this buffer. Overlap acts like memmove.

        Args:
            offset: Where to start writing, in bytes.
            source: Raw bytes (bytes, `numpy.bytes_`, bytearray, mmap, a byte memoryview) are copied
                as they are. Typed data, such as an array or a Buffer, must have this buffer's
                dtype, and is copied in row-major order whatever its strides. A list or a number is
                converted: a float may round, but a finite one never becomes infinite.
            stream: The stream to queue a copy to or from a device on.

        Raises:
            RangeError: It does not fit, or `offset` is not a multiple of typed data's item size.
                Packed data must end on a whole byte, or at this buffer's last element.
            DataTypeError: The dtypes differ, or converting would drop a fraction or overflow.
            AccessError: This buffer is read-only.
        """
        # A shortcut for small host copies. It refuses nothing, and a property test holds it to
        # `ranges`, which checks the general path below.
        tensor = self._state
        if tensor and stream is None and type(offset) is int and not UNFINISHED:
            memory, _, writable, ndarray, dtype, itemsize = self._quick or self._prepare(tensor)
            data = source
            if type(source) is ndarray and source.dtype is dtype and not offset % itemsize:
                data = source.tobytes() if source.nbytes < LARGE_COPY else None
            if type(data) is bytes:
                size = len(data)
                if 0 <= offset <= writable - size and size < LARGE_COPY:
                    memory[offset : offset + size] = data
                    return
        tensor = self._use()
        tensor.check_writable()
        part, outside = slices.match(tensor, offset, source, in_place=False)
        part.copy_from(outside, 0, stream)
        self._quick = None  # numpy may have been imported since it was worked out

    def read_into(self, offset: int, target: Any, *, stream: Any = None) -> None:
        """Fills all of `target` from this buffer.

        Args:
            offset: Where to start reading, in bytes.
            target: Raw bytes, such as a bytearray, or an array or Buffer of this buffer's dtype.
            stream: The stream to queue a copy to or from a device on.

        Raises:
            RangeError: Too few bytes follow `offset`, or it is not aligned for a typed target.
            DataTypeError: The dtypes differ.
            AccessError: The target is read-only or not contiguous.
        """
        part, outside = slices.match(self._use(), offset, target, in_place=True)
        outside.check_writable()
        outside.copy_from(part, 0, stream)

    def get_owned_slice(self, start: int = 0, stop: int | None = None) -> bytes:
        """Returns a copy of the bytes from offset `start` up to `stop`, by default the end.

        Raises RangeError unless `0 <= start <= stop <= nbytes`.
        """
        tensor = self._state  # the same shortcut as in `copy_from_slice`
        if tensor and type(start) is int and type(stop) is int and not UNFINISHED:
            quick = self._quick or self._prepare(tensor)
            if 0 <= start <= stop <= quick[1]:
                return quick[0][start:stop].tobytes()  # type: ignore[no-any-return]
        tensor = self._use()
        start, stop = ranges.span(start, stop, tensor.nbytes)
        return tensor.allocation.read(tensor.offset + start, tensor.offset + stop)

    def _prepare(self, tensor: TensorView) -> slices.Shortcut:
        self._quick = quick = slices.shortcut_to(tensor)
        return quick

    def to_numpy(self) -> npt.NDArray[Any]:
        """Copies the elements, from any kind of memory, into an array that owns them.

        Strings become an object array of str, and packed types take a byte for each element.
        """
        return arrays.copy_out(self._use())

    def tolist(self) -> Any:
        """Copies the elements, from any kind of memory, into nested lists. It needs no numpy.

        Each is a bool, int, float, complex or str with exactly the stored value. A buffer with no
        axes gives its element alone. Raises DataTypeError for a string that is not UTF-8.
        """
        from devmem._tensor import elements

        return elements.nested(self._use())

    def item(self) -> Any:
        """Returns the only element, as `tolist` would. Raises RangeError unless there is one."""
        from devmem._tensor import elements

        tensor = self._use()
        if any(length != 1 for length in tensor.shape):
            raise RangeError(f"item() needs one element, and the shape is {tensor.shape}")
        return elements.flat(tensor)[0]

    @overload
    def to_strings(self, encoding: str = ...) -> list[str]: ...
    @overload
    def to_strings(self, encoding: None) -> list[bytes]: ...
    def to_strings(self, encoding: str | None = "utf-8") -> list[str] | list[bytes]:
        """Returns the strings of a BYTES buffer as a flat list, decoded from `encoding`.

        With `encoding=None` they are bytes. Raises DataTypeError for another dtype or a string that
        does not decode, and RangeError if the bytes are not well-formed strings.
        """
        items = strings.unframe(self._use())
        return items if encoding is None else strings.decode(items, encoding)

    def clone(self: _Self, *, stream: Any = None) -> _Self:
        """Returns a writable copy, from the same resource or else in the same kind of memory.

        A copy of device memory is queued on `stream`, if that is given. `copy.copy` and
        `copy.deepcopy` call this.
        """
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
        """Counts its host memory too, by which Dask and the like decide what to spill or move."""
        is_held = not self.closed and self._memory_type.host_accessible
        return object.__sizeof__(self) + self._nbytes * is_held

    def to(self: _Self, memory: Any, *, device_id: int | None = None, stream: Any = None) -> _Self:
        """Returns a Buffer in `memory`: a copy, or a view if the bytes are there already.

        Args:
            memory: A MemoryType or a memory resource.
            device_id: The CUDA device. By default, the resource's or else the current one.
            stream: The stream to queue a copy to or from a device on.
        """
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
        """Returns a Buffer that shares a range of this one's bytes, and keeps them alive.

        Args:
            start: The offset of the first byte.
            stop: The offset just past the last byte. By default, the end.
            dtype: The type to reinterpret the bytes as. By default, this buffer's.
            shape: The view's shape, in elements. By default it is flat, unless it is the whole
                buffer in the same dtype.

        Raises:
            RangeError: The range is out of bounds or unaligned, or the shape does not fill it.
            AccessError: The memory is OPAQUE, and the range is not all of it.
        """
        return self._of(slices.view(self._use(), start, stop, dtype, shape))

    def as_memoryview(self) -> memoryview:
        """Returns a flat memoryview that shares the bytes, and keeps them alive.

        It first waits for queued copies. Raises AccessError for GPU or OPAQUE memory.
        """
        tensor = self._use()
        tensor.allocation.expose()
        return arrays.memoryview_of(tensor)

    def as_numpy(self) -> npt.NDArray[Any]:
        """Returns an array that shares the bytes, and keeps them alive.

        It first waits for queued copies. Raises AccessError for GPU or OPAQUE memory, and
        DataTypeError for strings and packed types: `to_numpy` copies all of those.
        """
        tensor = self._use()
        tensor.allocation.expose()
        return arrays.share(tensor)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> npt.NDArray[Any]:
        tensor = self._use()
        must_copy = copy or (copy is None and not arrays.can_share(tensor))
        if not must_copy:
            tensor.allocation.expose()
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
        from devmem._tensor import dlpack

        return dlpack.export(self._use(), stream, max_version, dl_device, copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        from devmem._tensor import dlpack

        return dlpack.device_of(self._use())

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        """Describes the memory to CuPy, Numba and the like, if kernels can use it.

        A consumer holds only this Buffer, so from here on the memory lasts until the Buffer is
        collected, even if it is closed.
        """
        from devmem._tensor import cuda_array

        tensor = self._use()
        interface = cuda_array.export(tensor)
        self._described = tensor.allocation  # needed: a consumer may outlast `close`
        return interface

    # Letting go

    def close(self) -> None:
        """Lets go of the memory, which is released once no view, export or queued copy uses it.

        Closing twice is harmless. `shape`, `dtype`, `nbytes`, `memory_type`, `device_id` and
        `readonly` can still be read.
        """
        tensor, self._state, self._quick = self._state, None, None
        if tensor is not None and tensor.allocation.pending:
            ordering.release_finished()
        del tensor
        if HELD:
            raise_held()

    def detach(self) -> int:
        """Closes the buffer and returns its block's address, which the caller must free.

        That is `resource.deallocate_sync(address, nbytes, mr.DEFAULT_ALIGNMENT)`, so read
        `resource` first. C's `free` will not do, since a small block lies in Python's heap. Raises
        AccessError if the block is borrowed or anything else uses it.
        """
        block, *layout = self._use()
        disown = block.disowner()
        if disown is None or self._nbytes != block.nbytes:
            raise AccessError("only a buffer that owns its whole block can detach it")
        block.wait_for_pending(0, block.nbytes, True)
        block.expose()
        # Let go, and see whether anything else keeps the block alive.
        alive = weakref.ref(block)
        self._state = self._quick = None
        del block
        shared = alive()
        if shared is not None:
            self._state = TensorView(shared, *layout)  # type: ignore[arg-type]
            raise AccessError("the block is shared: close or drop its views and exports first")
        return disown()
