"""DLPack in both directions, with versioned and legacy capsules."""

from __future__ import annotations

import ctypes
import sys
from ctypes import c_char_p, c_int, c_void_p, py_object
from typing import Any

from devmem import ranges
from devmem._core.cpython import HAS_PYTHON_API, keep_forever, python_api
from devmem._core.handle import Handle
from devmem._memory.allocation import Allocation
from devmem._memory.heap import array_at
from devmem._tensor import arrays, handover, memory, strided
from devmem._tensor.view import TensorView
from devmem.dtypes import BY_DLPACK_CODE, ON_GPU, DataType, MemoryType
from devmem.errors import AccessError, DataTypeError
from devmem_raw import dlpack as raw

_VERSION = (raw.DLPACK_MAJOR_VERSION, 1)
_LEGACY, _VERSIONED = b"dltensor", b"dltensor_versioned"
_STRUCTS: dict[bytes, Any] = {
    _LEGACY: raw.DLManagedTensor,
    _VERSIONED: raw.DLManagedTensorVersioned,
}
_USED = keep_forever({name: b"used_" + name for name in _STRUCTS})  # a capsule borrows its name
_MEMORY_TYPES = {it.dlpack_code: it for it in MemoryType}
_LEGACY_STREAM, _NO_STREAM = 1, -1
# Deleters may touch Python objects, so this prototype keeps the GIL.
_Deleter = ctypes.PYFUNCTYPE(None, c_void_p)

if HAS_PYTHON_API:
    _capsule_name = python_api("PyCapsule_GetName", c_char_p, py_object)
    _capsule_pointer = python_api("PyCapsule_GetPointer", c_void_p, py_object, c_char_p)
    _rename_capsule = python_api("PyCapsule_SetName", c_int, py_object, c_char_p)


def is_producer(value: object) -> bool:
    return hasattr(value, "__dlpack__") or type(value).__name__ == "PyCapsule"


def consume(producer: Any, in_place: bool = False) -> TensorView:
    """Shares a producer's or a capsule's memory. Strided data is copied unless `in_place`."""
    _check_interpreter()
    capsule, exporter = producer, None
    if hasattr(producer, "__dlpack__"):
        exporter = _resolve_torch(producer, in_place)
        capsule = _capsule_from(exporter, in_place)
    name = _capsule_name(capsule) if type(capsule).__name__ == "PyCapsule" else None
    if name not in _STRUCTS:
        raise AccessError(f"{capsule!r} is not a DLPack capsule, or has been consumed already")
    managed = _STRUCTS[name].from_address(_capsule_pointer(capsule, name))
    if name == _VERSIONED and managed.version.major != raw.DLPACK_MAJOR_VERSION:
        raise AccessError(f"DLPack {managed.version.major}.x is not supported, only 1.x")

    deleter = ctypes.cast(managed.deleter, c_void_p).value
    lease = arrays.lease(producer) if arrays.is_numpy(producer) else None
    owner = Handle(_Deleter(deleter) if deleter else id, lease)
    # Until the capsule is renamed it stays the producer's, so a refusal here changes nothing.
    tensor = _describe(managed.dl_tensor, getattr(managed, "flags", 0), owner, in_place, exporter)
    address = ctypes.addressof(managed)
    try:
        _rename_capsule(capsule, _USED[name])
        owner.value = address
    except BaseException:  # an interrupt, on one side or the other of the renaming
        owner.value = address if _capsule_name(capsule) != name else None
        raise
    return tensor


def device_of(tensor: TensorView) -> tuple[int, int]:
    """What `__dlpack_device__` returns: a DLDeviceType and a device number."""
    block = tensor.allocation
    if block.memory_type.dlpack_code is None:
        raise AccessError("OPAQUE memory has no address for DLPack: copy it with to()")
    if block.memory_type is MemoryType.MANAGED:
        return raw.kDLCUDAManaged, 0  # which belongs to no one GPU
    if block.memory_type is MemoryType.GPU:
        return raw.kDLCUDA, block.device_id
    return raw.kDLCPU, 0  # pinned memory too, since torch rejects kDLCUDAHost


def export(
    tensor: TensorView,
    stream: Any,
    max_version: tuple[int, int] | None,
    device: tuple[int, int] | None,
    copy: bool | None,
) -> object:
    """What `__dlpack__` does, with its arguments."""
    _check_interpreter()
    if tensor.dtype.dlpack_code is None:
        raise AccessError("DLPack has no strings: export view(dtype='uint8') for the raw bytes")
    here = device_of(tensor)
    if device is not None and tuple(device) != here:
        if tuple(device) != (raw.kDLCPU, 0) or copy is False:
            raise AccessError(f"cannot export from DLPack device {here} to {device}: use to()")
        tensor, copy = tensor.copy_to(memory.resource_for(MemoryType.CPU)), True
    elif copy:
        tensor = tensor.clone()
    tensor.allocation.prepare_export(tensor.offset, tensor.nbytes, not tensor.readonly, stream)
    return _new_capsule(tensor, max_version, bool(copy))


def _new_capsule(tensor: TensorView, max_version: tuple[int, int] | None, copied: bool) -> object:
    """A capsule that keeps the tensor's allocation alive until its consumer lets go.

    numpy builds it, for a carrier array, and it is then pointed at the tensor. A destructor
    written with ctypes would crash whenever a capsule is dropped with an exception pending.
    """
    import numpy as np

    # The carrier is never read. Its rank reserves room for the shape in numpy's struct.
    carrier = array_at(1, (1,) * len(tensor.shape), np.dtype("u1"), tensor.allocation)
    capsule = _request(carrier, False) if max_version and max_version[0] >= 1 else None
    capsule = capsule or carrier.__dlpack__()
    name = _capsule_name(capsule)
    managed = _STRUCTS[name].from_address(_capsule_pointer(capsule, name))
    if name == _VERSIONED:
        managed.flags = (
            raw.DLPACK_FLAG_BITMASK_READ_ONLY * tensor.readonly
            | raw.DLPACK_FLAG_BITMASK_IS_COPIED * copied
        )
    elif tensor.readonly:
        raise AccessError(
            "a legacy DLPack capsule cannot say that this buffer is read-only: export a clone(), "
            "or use numpy 2.1 or later and a consumer that passes max_version"
        )

    described = managed.dl_tensor
    described.data, described.byte_offset = tensor.address, 0
    described.device = raw.DLDevice(*device_of(tensor))
    described.dtype = raw.DLDataType(tensor.dtype.dlpack_code, tensor.dtype.bits, 1)
    for axis, stride in enumerate(ranges.row_major_strides(tensor.shape)):
        described.shape[axis] = tensor.shape[axis]
        if described.strides:
            described.strides[axis] = stride
    return capsule


def _check_interpreter() -> None:
    if not HAS_PYTHON_API:
        raise AccessError("DLPack needs CPython")


def _capsule_from(producer: Any, in_place: bool) -> object:
    """Asks a producer for a capsule, with the producer's device current."""
    try:
        kind, device_id = getattr(producer, "__dlpack_device__", lambda: (raw.kDLCPU, 0))()
        memory_type = _MEMORY_TYPES.get(kind, MemoryType.CPU)
        stream = {}
        with memory.on_device(memory_type, device_id):
            if memory_type in ON_GPU:
                from devmem.cuda._sharing import is_capturing

                stream["stream"] = _NO_STREAM if is_capturing(device_id) else _LEGACY_STREAM
            return _request(producer, in_place, **stream)
    except Exception as error:
        raise arrays.refusal(AccessError, "by DLPack", error) from None


def _resolve_torch(tensor: Any, in_place: bool) -> Any:
    """Makes a torch tensor safe to export. Any other producer is returned as it is.

    torch's capsules ignore its lazy negation, and do not stop `resize_` or `set_` from freeing the
    memory.
    """
    torch = sys.modules.get("torch")
    if torch is None or not isinstance(tensor, torch.Tensor):
        return tensor
    if tensor.is_neg() or tensor.is_conj():
        if in_place:
            raise arrays.not_in_place("it is lazily negated or conjugated", "clone it")
        tensor = tensor.resolve_neg().resolve_conj()
    if tensor.layout != torch.strided:
        return tensor
    if tensor.device.type == "cpu":  # numpy() is torch's one way to fix a storage's size
        torch.empty(0, dtype=torch.uint8, device="cpu").set_(tensor.untyped_storage()).numpy()
    return tensor[...]


def _request(producer: Any, in_place: bool, **stream: int) -> object:
    try:
        return producer.__dlpack__(max_version=_VERSION, copy=False if in_place else None, **stream)
    except TypeError as error:
        if type(error) is not TypeError:  # a library's own, about the data
            raise
    return producer.__dlpack__(**stream)  # it predates these keywords


def _describe(
    described: Any, flags: int, owner: Handle, in_place: bool, exporter: Any
) -> TensorView:
    """The tensor that a DLTensor describes. It holds `owner`, unless it had to be a copy."""
    dtype = _dtype(described.dtype, flags)
    memory_type = _MEMORY_TYPES.get(described.device.device_type)
    if memory_type is None:
        raise AccessError(f"DLPack device type {described.device.device_type} is not supported")
    rank = ranges.bounded(described.ndim, 0, ranges.MAX_RANK, "the rank")
    shape = ranges.shape_of(described.shape[:rank])
    nbytes = ranges.bytes_for(shape, dtype.bits)
    address = ranges.address_of_block(described.data or 0, nbytes) + described.byte_offset
    readonly = bool(flags & raw.DLPACK_FLAG_BITMASK_READ_ONLY)
    is_copy = flags & raw.DLPACK_FLAG_BITMASK_IS_COPIED
    if in_place and is_copy:
        raise arrays.not_in_place("its producer exported a copy", "use Buffer.from_array")

    strides = described.strides[:rank] if described.strides else ranges.row_major_strides(shape)
    device_id = described.device.device_id
    if ranges.is_row_major(shape, strides) and not (nbytes and address % dtype.alignment):
        block = _borrow(address, nbytes, owner, memory_type, device_id)
        if memory_type in ON_GPU and exporter is not None and not is_copy:
            _keep_asking(exporter, block, device_id)
        return TensorView.whole(block, shape, dtype, readonly)
    if in_place or dtype.bits < 8:
        raise arrays.not_contiguous(shape, strides)
    steps = [stride * dtype.itemsize for stride in strides]
    if memory_type not in ON_GPU:
        return strided.on_host(address, shape, steps, dtype)
    steps = [ctypes.c_int64(it).value for it in steps]  # CuPy divides a negative one as unsigned
    span = strided.span_of(address, shape, steps, dtype.itemsize)
    return strided.on_device(_borrow(*span, owner, memory_type, device_id), shape, steps, dtype)


def _borrow(address: int, nbytes: int, owner: Handle, kind: MemoryType, device: int) -> Allocation:
    """A block that is used after the work which its producer, on `device`, has queued so far."""
    home = 0 if kind is MemoryType.CPU else device
    if kind is MemoryType.MANAGED and nbytes:
        home = memory.owner_of_managed(address, device)
    block = memory.borrow(address, nbytes, owner, kind, home)
    if kind in ON_GPU:
        memory.order_after_producer(block, _LEGACY_STREAM, device)
    return block


def _keep_asking(producer: Any, block: Allocation, device: int) -> None:
    """Orders each use of `block` after the producer's later work too."""
    from devmem.cuda._sharing import current_streams

    def ask(stream: int) -> None:
        _request(producer, True, stream=stream)  # a capsule that nobody takes frees itself

    # Their exports only wait for the current stream, which is followed once for all tensors.
    if type(producer).__module__.partition(".")[0] not in current_streams(device):
        handover.ask_at_each_use(block, device, ask)


def _dtype(described: Any, flags: int) -> DataType:
    dtype = BY_DLPACK_CODE.get((described.code, described.bits))
    padded = described.bits < 8 and flags & raw.DLPACK_FLAG_BITMASK_IS_SUBBYTE_TYPE_PADDED
    if dtype is None or described.lanes != 1 or padded:
        raise DataTypeError(
            f"DLPack type code {described.code} with {described.lanes} lanes of {described.bits} "
            f"{'padded ' if padded else ''}bits is not supported"
        )
    return dtype
