"""`OrtValue`: the official package's handle on a value, built on the same tensors as Buffer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from devmem import arrays, dlpack, memory, ranges, slices
from devmem.buffer import Buffer
from devmem.convert import as_tensor
from devmem.dtypes import BY_ONNX_CODE, DataType, MemoryType
from devmem.errors import AccessError, DataTypeError, RangeError
from devmem.mr.resource import innermost
from devmem.ort import items
from devmem.ort.allocator import Allocator
from devmem.ort.errors import InvalidValue, UpdateShapeError, UpdateTypeError
from devmem.ort.items import Item, ItemHolder
from devmem.ort.memory_info import MemoryInfo, for_device
from devmem.ranges import ShapeLike
from devmem.tensor import Tensor

if TYPE_CHECKING:
    from numpy.typing import NDArray


class OrtValue(ItemHolder):
    """A tensor, sequence, map or empty optional. It keeps its memory alive, as do its arrays.

    `OrtValue(x)` shares a Buffer or anything that `Buffer.wrap` takes, and `Buffer.wrap(value)`
    goes the other way.
    """

    __slots__ = ("__dict__", "_is_copy", "_type")

    def __init__(self, data: Any) -> None:
        self._hold(as_tensor(data, in_place=True))

    @classmethod
    def _of(cls, item: Item, type_name: str = "") -> OrtValue:
        return cls.__new__(cls)._hold(item, type_name)

    def _hold(self, item: Item, type_name: str = "") -> OrtValue:
        is_tensor = isinstance(item, Tensor)
        self._state = item if isinstance(item, Tensor) else None
        self._composite = None if is_tensor else (item,)
        self._type, self._is_copy = type_name, False
        return self

    @classmethod
    def ortvalue_from_numpy(
        cls, numpy_obj: Any, /, device_type: str = "cpu", device_id: int = 0, vendor_id: int = -1
    ) -> OrtValue:
        """Shares a contiguous array on the CPU. Anything else is copied.

        A copy on the CPU is refused as an output, since results would never reach the array.
        """
        if device_type.lower() != "cpu":
            place = _memory_for(for_device(device_type, device_id))
            return cls._of(as_tensor(numpy_obj).copy_to(place))
        try:
            return cls(numpy_obj)
        except AccessError:
            value = cls._of(as_tensor(numpy_obj).clone())
            value._is_copy = True
            return value

    @classmethod
    def ortvalue_from_numpy_with_onnx_type(cls, data: Any, /, onnx_element_type: int) -> OrtValue:
        """Takes the bits of `data` to be of another type of the same width, such as bfloat16.

        For a packed type, bytes give the shape, and the first of them hold the elements.
        """
        value = cls.ortvalue_from_numpy(data)
        value._state = _bits_as(value._use(), element_type(onnx_element_type))
        return value

    @classmethod
    def ortvalue_from_shape_and_type(
        cls,
        shape: ShapeLike,
        element_type: Any,
        device_type: str = "cpu",
        device_id: int = 0,
        vendor_id: int = -1,
        memory_info: MemoryInfo | None = None,
    ) -> OrtValue:
        """A zeroed tensor. `element_type` is a dtype or ONNX's number for one."""
        info = memory_info or for_device(device_type, device_id)
        return allocate(shape, element_type, _memory_for(info))

    @classmethod
    def from_dlpack(cls, data: Any, /) -> OrtValue:
        return cls(Buffer.from_dlpack(data, copy=False))

    def has_value(self) -> bool:
        return self._item() is not None

    def is_tensor(self) -> bool:
        return isinstance(self._item(), Tensor)

    def is_tensor_sequence(self) -> bool:
        return isinstance(self._item(), list) and "map" not in self._type

    def is_sparse_tensor(self) -> bool:
        """Never, since sparse tensors are not supported."""
        self._item()
        return False

    def data_type(self) -> str:
        item = self._item()
        return f"tensor({item.dtype.onnx_name})" if isinstance(item, Tensor) else self._type

    def element_type(self) -> int:
        """ONNX's number for the dtype."""
        return self._use().dtype.onnx_code

    def shape(self) -> list[int]:
        return list(self._use().shape)

    def tensor_size_in_bytes(self) -> int:
        return self._use().nbytes

    def data_ptr(self) -> int:
        """A bare address, or a provider's token, which keeps nothing alive."""
        return self._use().address

    def device_name(self) -> str:
        block = self._use().allocation
        if block.memory_type is MemoryType.OPAQUE:
            info = getattr(innermost(block.resource), "memory_info", None)
            return str(info.name if info else "opaque").lower().partition("_")[0]
        return "cpu" if block.memory_type in (MemoryType.CPU, MemoryType.PINNED) else "cuda"

    def numpy(self) -> Any:
        """An array that shares host memory, or else a copy. Sequences are lists, and maps dicts."""
        return items.to_python(self._item(), _share_or_copy)

    def update_inplace(self, data: Any) -> None:
        """Overwrites the tensor with data of its dtype and its number of bytes."""
        target = self._use()
        source = as_tensor(data, target.dtype)
        target.check_writable()
        if "uint" in str(source.dtype) and str(target.dtype).startswith(("bfloat", "float8")):
            source = _bits_as(source, target.dtype)  # the official way to fill what numpy lacks
        if source.dtype is not target.dtype or target.dtype is DataType.BYTES:
            raise UpdateTypeError(
                f"a value of {target.dtype} cannot be updated with {source.dtype}"
            )
        if source.nbytes != target.nbytes:
            raise UpdateShapeError(f"shape {source.shape} does not fill a value of {target.shape}")
        target.copy_from(source)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        on_host = self._use().allocation.memory_type.host_accessible
        return Buffer._of(self._use()).__array__(dtype, copy if on_host or copy is False else True)

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        return dlpack.export(self._use(), stream, max_version, dl_device, copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        return dlpack.device_of(self._use())

    def close(self) -> None:
        self._state = self._composite = None

    @property
    def closed(self) -> bool:
        return self._state is None and self._composite is None

    def __enter__(self) -> OrtValue:
        self._item()
        return self

    def __repr__(self) -> str:
        shape = "" if self._state is None else self.shape()
        return f"<OrtValue {'closed' if self.closed else self.data_type()}{shape}>"

    def _item(self) -> Item:
        composite = self._composite
        return composite[0] if composite else self._use()

    def _use(self) -> Tensor:
        if self._composite:
            raise DataTypeError(f"this OrtValue is a {self._type}, and not a tensor")
        return super()._use()

    def _use_in_place(self) -> Tensor:
        if self._is_copy:
            raise arrays.not_in_place("it is a copy of an array's data", "use a contiguous array")
        return self._use()


def copy_tensors(src: Sequence[OrtValue], dst: Sequence[OrtValue], stream: Any = None) -> None:
    """Copies each of `src` into its match in `dst`, which must have its dtype and shape."""
    if len(src) != len(dst):
        raise InvalidValue(f"there are {len(src)} sources and {len(dst)} destinations")
    pairs = [(as_tensor(source), as_tensor(to, in_place=True)) for source, to in zip(src, dst)]
    for index, (source, target) in enumerate(pairs):
        target.check_writable()
        if source.dtype is not target.dtype:
            raise DataTypeError(f"pair {index} is {source.dtype} and {target.dtype}")
        if (source.shape, source.nbytes) != (target.shape, target.nbytes):
            raise RangeError(f"pair {index} has shapes {source.shape} and {target.shape}")
    for source, target in pairs:
        target.copy_from(source, 0, stream)


def element_type(given: Any) -> DataType:
    """For a dtype, or ONNX's number for one."""
    found = BY_ONNX_CODE.get(given) if isinstance(given, int) else None
    return found or DataType.of(given)


def allocate(shape: ShapeLike, given_type: Any, place: Any) -> OrtValue:
    dtype = element_type(given_type)
    if dtype is DataType.BYTES:
        raise DataTypeError("a value of strings is made from the strings, by ortvalue_from_numpy")
    return OrtValue(Buffer.alloc(shape, dtype, place))


def _bits_as(tensor: Tensor, dtype: DataType) -> Tensor:
    if dtype.itemsize != tensor.dtype.itemsize or DataType.BYTES in (dtype, tensor.dtype):
        raise DataTypeError(f"the bits of {tensor.dtype} cannot be taken as {dtype}")
    return slices.view(tensor, 0, ranges.byte_size(tensor.shape, dtype.bits), dtype, tensor.shape)


def _memory_for(info: MemoryInfo) -> Any:
    if info.memory_type is MemoryType.OPAQUE:
        return Allocator(None, info)
    on_device = info.memory_type is not MemoryType.CPU
    return memory.resource_for(info.memory_type, info.device_id if on_device else None)


def _share_or_copy(tensor: Tensor) -> Any:
    can_share = tensor.allocation.memory_type.host_accessible and arrays.can_share(tensor)
    return arrays.share(tensor) if can_share else arrays.copy_out(tensor)
