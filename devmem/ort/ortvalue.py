"""`OrtValue`: an input or result in the form that the official package's device API takes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Callable, TypeVar, cast

from devmem import ort, ranges
from devmem._core import lazy
from devmem._core.handle import state_of
from devmem._memory.resources import innermost
from devmem._tensor import arrays, dlpack, memory, slices
from devmem._tensor.convert import as_tensor
from devmem._tensor.view import TensorView
from devmem.buffer import Buffer
from devmem.dtypes import DataType, MemoryType, is_numpys_own
from devmem.errors import AccessError, DataTypeError, RangeError
from devmem.ort._native.types import SparseHolder, element_type, parts_of
from devmem.ort._values import items
from devmem.ort._values.devices import memory_of, zeros
from devmem.ort._values.items import Held, Item, ItemHolder
from devmem.ort.allocator import Allocator
from devmem.ort.devices import OrtSyncStream
from devmem.ort.errors import InvalidValue, UpdateShapeError, UpdateTypeError, WrongKind
from devmem.ort.memory_info import MemoryInfo
from devmem.ranges import ShapeLike

if TYPE_CHECKING:
    import numpy.typing as npt
else:
    npt = lazy.module("numpy.typing", globals())

_Self = TypeVar("_Self", bound="OrtValue")


class OrtValue(ItemHolder):
    """A tensor on any device, or a sparse tensor, sequence, map or empty optional.

    `OrtValue(data)` shares the memory of `data`, which is a Buffer or anything that `Buffer.wrap`
    takes. It raises AccessError if that would need a copy. `Buffer.wrap(value)` goes the other
    way. The memory lives as long as the value, or any array or Buffer that shares it, so
    `numpy_obj` and `session`, by which the official package keeps it alive, are not needed.

    Methods that need a tensor, such as `shape`, raise DataTypeError for any other kind of value.
    """

    __slots__ = ("__dict__",)

    _type, _is_copy = "", False

    def __init__(self, data: Any, numpy_obj: object = None, session: object = None) -> None:
        if type(data) is TensorView:
            self._state, self._composite = data, None
            return
        if isinstance(data, OrtValue) and data._composite:  # noqa: SLF001
            data = Held(data._item(), data.data_type())  # noqa: SLF001
        held = data if type(data) is Held else Held(as_tensor(data, in_place=True))
        item, self._type, self._is_copy = held
        self._state = item if isinstance(item, TensorView) else None
        self._composite = None if self._state else (item,)

    @classmethod
    def ortvalue_from_numpy(
        cls: type[_Self],
        numpy_obj: Any,
        /,
        device_type: str = "cpu",
        device_id: int = 0,
        vendor_id: int = -1,
    ) -> _Self:
        """Makes a value from an array, sharing its memory where that is possible.

        On the CPU, a contiguous array of numbers is shared and kept alive. Any other is copied,
        and the copy is refused as an output, since results would never reach the array.

        Args:
            numpy_obj: The array.
            device_type: Where the value is to be, such as "cpu", "cuda" or "webgpu". For any but
                the CPU, the data is copied there.
            device_id: Which device of that type, counting from 0.
            vendor_id: For "gpu" or "npu", its maker's PCI id. -1 is NVIDIA's or Huawei's.
        """
        if str(device_type).lower() != "cpu":
            info = memory_of(device_type, device_id, vendor_id)
            if info.name != "Cpu":
                return cls(as_tensor(numpy_obj).copy_to(_memory_for(info)))
        try:
            return cls(numpy_obj)
        except AccessError:
            return cls(Held(as_tensor(numpy_obj).clone(), is_copy=True))

    @classmethod
    def ortvalue_from_numpy_with_onnx_type(
        cls: type[_Self], data: Any, /, onnx_element_type: int
    ) -> _Self:
        """Makes a CPU value that reads the bits of the array `data` as another element type.

        `onnx_element_type` is ONNX's number for a type of the same width, such as 16 for bfloat16
        with a uint16 array. Another width raises DataTypeError. For a packed type such as int4,
        `data` is an array of bytes with the tensor's shape, whose first bytes hold the elements.
        Memory is shared as by `ortvalue_from_numpy`.
        """
        return cls.ortvalue_from_numpy(data)._retype(element_type(onnx_element_type))  # noqa: SLF001

    @classmethod
    def ortvalue_from_shape_and_type(
        cls: type[_Self],
        shape: ShapeLike,
        element_type: Any,
        device_type: str = "cpu",
        device_id: int = 0,
        vendor_id: int = -1,
        memory_info: MemoryInfo | None = None,
    ) -> _Self:
        """Allocates a tensor that is filled with zeros.

        Args:
            shape: The length of each axis.
            element_type: A dtype, or ONNX's number for one.
            device_type: Where to allocate, such as "cpu", "cuda" or "webgpu".
            device_id: Which device of that type, counting from 0.
            vendor_id: For "gpu" or "npu", its maker's PCI id. -1 is NVIDIA's or Huawei's.
            memory_info: Where to allocate, in place of `device_type` and `device_id`.

        Raises:
            DataTypeError: The type is unknown, or is string.
            OutOfMemoryError: There is not enough memory.
        """
        info = memory_info or memory_of(device_type, device_id, vendor_id)
        return cls(zeros(shape, element_type, _memory_for(info)))

    # The compiled module's names, whose third argument is an OrtDevice or a MemoryInfo.
    ortvalue_from_shape_and_onnx_type = ortvalue_from_shape_and_type
    ortvalue_from_shape_and_onnx_type_for_memory_info = ortvalue_from_shape_and_type
    ortvalue_from_shape_and_type_for_memory_info = ortvalue_from_shape_and_type

    @classmethod
    def ort_value_from_sparse_tensor(cls: type[_Self], sparse_tensor: ort.SparseTensor) -> _Self:
        """Makes a value that holds `sparse_tensor`. Nothing is copied."""
        if not isinstance(sparse_tensor, SparseHolder):
            raise DataTypeError(f"expected a SparseTensor, not {type(sparse_tensor).__name__}")
        return cls(Held(sparse_tensor, sparse_tensor.data_type()))

    def as_sparse_tensor(self) -> ort.SparseTensor:
        """The SparseTensor that it holds. Raises DataTypeError if it holds anything else."""
        item: Any = self._item()
        if not isinstance(item, SparseHolder):
            raise WrongKind(f"this OrtValue is a {self.data_type()}, and not a sparse tensor")
        return cast("ort.SparseTensor", item)

    @classmethod
    def from_dlpack(cls: type[_Self], data: Any, /) -> _Self:
        """Shares the memory of `data`, a DLPack producer such as a torch tensor.

        Raises AccessError if that would need a copy.
        """
        return cls(Buffer.from_dlpack(data, copy=False))

    def has_value(self) -> bool:
        """False for an optional that holds nothing, and otherwise True."""
        return self._item() is not None

    def is_tensor(self) -> bool:
        """Whether this is a tensor."""
        return isinstance(self._item(), TensorView)

    def is_tensor_sequence(self) -> bool:
        """Whether this is a sequence of tensors. A sequence of maps is not."""
        return isinstance(self._item(), list) and "map" not in self._type

    def is_sparse_tensor(self) -> bool:
        """Whether this is a sparse tensor."""
        return isinstance(self._item(), SparseHolder)

    def data_type(self) -> str:
        """The value's type as ONNX spells it, such as "tensor(float)" or "seq(tensor(int64))"."""
        item = self._item()
        return f"tensor({item.dtype.onnx_name})" if isinstance(item, TensorView) else self._type

    def element_type(self) -> int:
        """ONNX's number for the tensor's dtype, such as 1 for float32."""
        return self._dense().dtype.onnx_code

    def shape(self) -> list[int]:
        """The length of each of the tensor's axes."""
        return list(self._dense().shape)

    def tensor_size_in_bytes(self) -> int:
        """The size of the tensor's data, in bytes."""
        return self._use().nbytes

    def data_ptr(self) -> int:
        """The bare address of the tensor's data, which keeps nothing alive.

        For OPAQUE memory it is the provider's token, to which no offset may be added.
        """
        tensor = self._use()
        tensor.allocation.expose()
        return tensor.address

    def device_name(self) -> str:
        """Where the tensor is, such as "cpu", "cuda" or "webgpu". Pinned memory is "cpu"."""
        block = self._dense().allocation
        if block.memory_type is MemoryType.OPAQUE:
            info = getattr(innermost(block.resource), "memory_info", None)
            return str(info.name if info else "opaque").lower().partition("_")[0]
        return "cpu" if block.memory_type in (MemoryType.CPU, MemoryType.PINNED) else "cuda"

    def numpy(self) -> Any:
        """The tensor as an array. A sequence gives a list, a map a dict, an empty optional None.

        An array shares the value's memory, and keeps it alive, if the host can access it and numpy
        has the same layout. Otherwise it is a copy, as for GPU memory and strings.
        """
        return items.to_python(self._item(), _share_or_copy)

    def update_inplace(self, data: Any) -> None:
        """Overwrites the tensor with `data`, which must have its dtype and its size in bytes.

        A bfloat16 or float8 tensor also takes its bits, as unsigned integers of the same width.

        Raises:
            DataTypeError: The dtypes differ, or the tensor holds strings.
            RangeError: The sizes differ.
            AccessError: The tensor is read-only.
        """
        target = self._use()
        source = as_tensor(data, target.dtype)
        target.check_writable()
        is_foreign = target.dtype.bits >= 8 and not is_numpys_own(target.dtype)
        if source.dtype.kind == "uint" and target.dtype.kind == "float" and is_foreign:
            source = _bits_as(source, target.dtype)  # the official way to fill what numpy lacks
        if source.dtype is not target.dtype or target.dtype is DataType.BYTES:
            raise UpdateTypeError(
                f"a value of {target.dtype} cannot be updated with {source.dtype}"
            )
        if source.nbytes != target.nbytes:
            raise UpdateShapeError(f"shape {source.shape} does not fill a value of {target.shape}")
        target.copy_from(source)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> npt.NDArray[Any]:
        on_host = self._use().allocation.memory_type.host_accessible
        return Buffer.wrap(self._use()).__array__(dtype, copy if on_host or copy is False else True)

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        return dlpack.export(self._use(), stream, max_version, dl_device, copy)

    def to_dlpack(self) -> object:
        """A DLPack capsule that shares the tensor's memory, and keeps it alive."""
        return self.__dlpack__()

    def __dlpack_device__(self) -> tuple[int, int]:
        return dlpack.device_of(self._use())

    def close(self) -> None:
        """Lets go of the memory. Arrays, Buffers and bindings that share it stay valid."""
        self._composite = None
        super().close()

    @property
    def closed(self) -> bool:
        """Whether `close()` has been called."""
        return self._state is None and self._composite is None

    def __enter__(self) -> OrtValue:
        self._item()
        return self

    def __repr__(self) -> str:
        shape = "" if self._state is None else self.shape()
        return f"<OrtValue {'closed' if self.closed else self.data_type()}{shape}>"

    def _get_c_value(self) -> OrtValue:
        """Private in the official package, but libraries that are built on it call it."""
        return self

    _ortvalue = property(_get_c_value)

    def _dense(self) -> TensorView:
        """The tensor, or one with a sparse tensor's dtype and shape. Never read from it."""
        item = self._item()
        if isinstance(item, SparseHolder):
            return parts_of(item).as_if_dense()
        return self._use()

    def _retype(self: _Self, dtype: DataType) -> _Self:
        self._state = _bits_as(self._use(), dtype)
        return self

    def _item(self) -> Item:
        composite = self._composite
        return composite[0] if composite else self._use()

    def _use(self) -> TensorView:
        if self._composite:
            raise WrongKind(f"this OrtValue is a {self._type}, and not a tensor")
        return super()._use()

    def _use_in_place(self) -> TensorView:
        if self._is_copy:
            raise arrays.not_in_place("it is a copy of an array's data", "use a contiguous array")
        return self._use()


class OrtValueVector(list[OrtValue]):
    """A list of OrtValues, for `run_with_ortvaluevector`. Its values cannot be pickled."""

    def push_back(self, dlpack_tensor: Any) -> None:
        """Appends `dlpack_tensor`, a capsule, a producer or an OrtValue. Its memory is shared."""
        is_value = isinstance(dlpack_tensor, OrtValue)
        self.append(dlpack_tensor if is_value else OrtValue.from_dlpack(dlpack_tensor))

    def push_back_batch(
        self,
        torch_tensors: Sequence[Any],
        data_ptrs: Sequence[int],
        element_types: Sequence[Any],
        shapes: Sequence[Sequence[int]],
        devices: Sequence[Any],
    ) -> None:
        """Appends each of `torch_tensors`, whose memory is shared and kept alive.

        A tensor describes itself, so `element_types` and `devices` are not read. Raises
        InvalidArgument, and appends nothing, if `data_ptrs` or `shapes` say anything else.
        """
        values = [OrtValue(it) for it in torch_tensors]
        described = [(address, list(shape)) for address, shape in zip(data_ptrs, shapes)]
        if described != [(it.data_ptr(), it.shape()) for it in values]:
            raise InvalidValue("data_ptrs and shapes must be those of the tensors")
        self.extend(values)

    def element_type_at(self, idx: int) -> int:
        """ONNX's number for the dtype of value `idx`."""
        return self[idx].element_type()

    def dlpack_at(self, idx: int) -> object:
        """A DLPack capsule that shares the memory of value `idx`."""
        return self[idx].to_dlpack()

    def to_dlpacks(self, to_tensor: Callable[[Any], Any] | None) -> list[Any]:
        """A DLPack capsule for each value, or what the function `to_tensor` makes of it."""
        capsules = [it.to_dlpack() for it in self]
        return capsules if to_tensor is None else list(map(to_tensor, capsules))

    def reserve(self, count: int) -> None:
        """Changes nothing, whatever `count` is: a list sizes itself."""

    def shrink_to_fit(self) -> None:
        """Changes nothing: a list sizes itself."""


def copy_tensors(src: Sequence[OrtValue], dst: Sequence[OrtValue], stream: Any = None) -> None:
    """Copies tensors, within a device or between devices. All are checked before any is copied.

    Args:
        src: The tensors to read.
        dst: One tensor to write for each of `src`, with the same dtype and shape.
        stream: A CUDA stream to queue the copies on. With None, or an OrtSyncStream that is not
            CUDA's, they are complete on return.

    Raises:
        InvalidArgument: The lists differ in length.
        DataTypeError: A pair differs in dtype.
        RangeError: A pair differs in shape.
        AccessError: A destination cannot be written in place.
    """
    if len(src) != len(dst):
        raise InvalidValue(f"there are {len(src)} sources and {len(dst)} destinations")
    pairs = [(as_tensor(source), as_tensor(to, in_place=True)) for source, to in zip(src, dst)]
    for index, (source, target) in enumerate(pairs):
        target.check_writable()
        if source.dtype is not target.dtype:
            raise DataTypeError(f"pair {index} is {source.dtype} and {target.dtype}")
        if (source.shape, source.nbytes) != (target.shape, target.nbytes):
            raise RangeError(f"pair {index} has shapes {source.shape} and {target.shape}")
    if pairs and isinstance(stream, OrtSyncStream) and not state_of(stream).is_cuda:
        stream = None  # the C API cannot wait for such a stream
    for source, target in pairs:
        target.copy_from(source, 0, stream)


def _bits_as(tensor: TensorView, dtype: DataType) -> TensorView:
    if dtype.itemsize != tensor.dtype.itemsize or DataType.BYTES in (dtype, tensor.dtype):
        raise DataTypeError(f"the bits of {tensor.dtype} cannot be taken as {dtype}")
    return slices.view(tensor, 0, ranges.bytes_for(tensor.shape, dtype.bits), dtype, tensor.shape)


def _memory_for(info: MemoryInfo) -> Any:
    if info.memory_type is MemoryType.OPAQUE:
        return Allocator(None, info)
    on_device = info.memory_type is not MemoryType.CPU
    return memory.resource_for(info.memory_type, info.device_id if on_device else None)


def _share_or_copy(tensor: TensorView) -> Any:
    can_share = tensor.allocation.memory_type.host_accessible and arrays.can_share(tensor)
    return arrays.share(tensor) if can_share else arrays.copy_out(tensor)
