"""The CUDA array interface, version 3, in both directions."""

from __future__ import annotations

import sys
from functools import partial
from typing import Any

from devmem import dtypes, ranges
from devmem._tensor import arrays, handover, memory, strided
from devmem._tensor.view import TensorView
from devmem.dtypes import DataType, MemoryType
from devmem.errors import AccessError

_LEGACY_STREAM = 1


def export(tensor: TensorView) -> dict[str, Any]:
    """The tensor's `__cuda_array_interface__`.

    Raises AttributeError, as the protocol asks, for what it cannot describe.
    """
    block: Any = tensor.allocation
    dtype = DataType.UINT8 if tensor.dtype is DataType.BYTES else tensor.dtype
    if not getattr(block, "kernels_can_use", False):
        raise AttributeError(f"{block.memory_type.name} memory has no __cuda_array_interface__")
    if not dtypes.is_numpys_own(dtype) or not arrays.can_share(tensor):
        raise AttributeError(f"__cuda_array_interface__ cannot describe {tensor.dtype}: use DLPack")
    address = block.prepare_kernel_access(
        tensor.offset, tensor.nbytes, not tensor.readonly, _LEGACY_STREAM
    )
    order = "|" if dtype.itemsize == 1 else "<" if sys.byteorder == "little" else ">"
    return {
        "version": 3,
        "data": (address if tensor.nbytes else 0, tensor.readonly),
        "shape": tensor.shape,
        "strides": None,
        "typestr": f"{order}{dtype.kind[0]}{dtype.itemsize}",
        "stream": _LEGACY_STREAM,
    }


def consume(producer: Any, interface: dict[str, Any], in_place: bool) -> TensorView:
    """Shares the producer's memory, and orders each use of it after the stream that it then names.

    Strided or unaligned data is copied, unless `in_place`.
    """
    try:
        (address, readonly), shape = interface["data"], ranges.shape_of(interface["shape"])
        dtype = dtypes.stored_as(interface["typestr"])
    except KeyError as error:
        raise AccessError(f"__cuda_array_interface__ lacks {error}") from None
    strides, stream = interface.get("strides"), interface.get("stream")
    if interface.get("mask") is not None or dtype is DataType.BYTES or stream == 0:
        raise AccessError("a CUDA array with a mask, strings or stream 0 is not supported")
    nbytes = ranges.bytes_for(shape, dtype.bits)
    address = ranges.address_of_block(0 if address is None else address, nbytes)
    if strides is None:
        strides = [it * dtype.itemsize for it in ranges.row_major_strides(shape)]
    strides = [ranges.bounded(it, -(2**63), 2**63 - 1, "a stride") for it in strides]
    if len(strides) != len(shape):
        raise AccessError(f"a CUDA array of shape {shape} cannot have the strides {strides}")
    is_plain = ranges.is_row_major(shape, [it / dtype.itemsize for it in strides])
    is_plain = is_plain and not (nbytes and address % dtype.alignment)
    if not is_plain:
        if in_place:
            raise arrays.not_contiguous(shape, strides)
        address, nbytes = strided.span_of(address, shape, strides, dtype.itemsize)
    kind, device = _locate(address if nbytes else 0)
    # needed: the producer owns the memory
    block = memory.borrow(address, nbytes, memory_type=kind, device_id=device, keep=producer)
    # Before version 3 there was no stream, and producers used the default one.
    memory.order_after_producer(block, stream or _LEGACY_STREAM)
    if not is_plain:
        return strided.on_device(block, shape, strides, dtype)
    handover.ask_at_each_use(block, device, partial(_stream_of, producer))
    return TensorView.whole(block, shape, dtype, bool(readonly))


def _stream_of(producer: Any, consumers_stream: int) -> int:
    return ranges.address_of_block(producer.__cuda_array_interface__.get("stream") or 0, 0)


def _locate(address: int) -> tuple[MemoryType, int]:
    """The kind of memory at `address`, and its device, according to CUDA."""
    from devmem.cuda.runtime import get_runtime
    from devmem_raw import cudart as raw

    runtime = get_runtime()
    current = runtime.device(None)
    if not address:
        return MemoryType.GPU, current
    found = runtime.abi.cudaPointerAttributes()
    runtime.cudaPointerGetAttributes(found, address)
    if found.type == raw.cudaMemoryTypeUnregistered:
        raise AccessError(f"{address:#x} is not memory that CUDA knows")
    if found.type == raw.cudaMemoryTypeHost and found.hostPointer == address:
        return MemoryType.PINNED, found.device
    is_managed = found.type == raw.cudaMemoryTypeManaged
    return MemoryType.MANAGED if is_managed else MemoryType.GPU, max(found.device, 0)
