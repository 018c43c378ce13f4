"""Converts items to native `OrtValue`s and back, in memory that a session can reach."""

from __future__ import annotations

from ctypes import byref, c_int, c_size_t, c_void_p

from devmem import ranges
from devmem._core.handle import Handle, state_of
from devmem._memory.allocation import Allocation
from devmem._tensor.view import TensorView
from devmem.dtypes import DataType, MemoryType
from devmem.ort import errors
from devmem.ort._native.api import Api, c_strings
from devmem.ort._native.types import SparseHolder, parts_of
from devmem.ort._values import tensors
from devmem.ort._values.items import Item, Map
from devmem.ort._values.places import Places
from devmem.ort._values.strings import Strings
from devmem.ort.signature import ValueType
from devmem_raw import onnxruntime_data as raw


def to_native(places: Places, item: Item, kind: ValueType) -> Handle:
    """A native value for `item`, which is not None. It keeps the item's memory alive."""
    api = places.api
    if isinstance(item, TensorView):
        return tensors.to_native(api, item, places.of(item))
    if isinstance(item, Strings):
        return item.to_native(api)
    if isinstance(item, SparseHolder):
        from devmem.ort._values import sparse

        return sparse.to_native(api, parts_of(item))
    assert kind.inner is not None
    if kind.form == "optional":
        return to_native(places, item, kind.inner)
    if not item:
        return _empty_sequence(api, kind.inner)
    parts = [to_native(places, part, kind.inner) for part in item]
    pointers = (c_void_p * len(parts))(*[part.value for part in parts])
    form = raw.ONNX_TYPE_MAP if isinstance(item, Map) else raw.ONNX_TYPE_SEQUENCE
    return api.new("Value", api.CreateValue, pointers, len(parts), form, keep=parts)


def from_native(places: Places, value: Handle, kind: ValueType) -> Item:
    """The item in a native value. A tensor shares its memory, and all else is copied."""
    api = places.api
    if kind.form == "sparse_tensor" and kind.dtype:
        from devmem.ort._values import sparse

        return sparse.from_native(api, value, kind.dtype)
    if kind.inner is None:
        return _tensor(places, value, kind)
    if kind.form == "optional":
        has_value = value.value and api.get(c_int, api.HasValue, value)
        return from_native(places, value, kind.inner) if has_value else None
    if "map" in (kind.form, kind.inner.form):
        from devmem.ort._values import maps

        if kind.form == "map":
            return maps.map_reader(api, value, kind)()
        return list(maps.read_maps(api, value, kind.inner))
    return [
        from_native(places, api.new("Value", api.GetValue, value, index, api.allocator), kind.inner)
        for index in range(api.get(c_size_t, api.GetValueCount, value))
    ]


def _tensor(places: Places, value: Handle, kind: ValueType) -> TensorView:
    api, dtype = places.api, kind.dtype
    assert dtype is not None
    shape = tensors.shape_reader(api, value)()
    if dtype is DataType.BYTES:
        return tensors.read_strings(api, value, shape)
    address = api.get(c_void_p, api.GetTensorMutableData, value) or 0
    nbytes = ranges.bytes_for(shape, dtype.bits)
    if not places.cpu_only:
        from devmem.ort.memory_info import MemoryInfo

        info = MemoryInfo.from_address(api.get(c_void_p, api.GetTensorMemoryInfo, value))
        allocator = None if info.memory_type is MemoryType.CPU else places.allocator(info)
        if allocator is not None:
            return state_of(allocator.adopt(address, shape, dtype, value))
    return TensorView.whole(Allocation(address, nbytes, value), shape, dtype)


def _empty_sequence(api: Api, element: ValueType) -> Handle:
    """Makes an empty sequence by running a one-node model, since the C API has no way to."""
    if element.form != "tensor" or element.dtype is None:
        raise errors.NotImplemented(f"the library cannot make an empty sequence of {element}")

    from devmem.ort._onnx import one_node

    kind = one_node.sequence(one_node.tensor(element.dtype))
    model = one_node.model("SequenceEmpty", kind, dtype=element.dtype.onnx_code)
    value = Handle(api.ReleaseValue)
    no_inputs = c_strings([]), (c_void_p * 0)(), 0
    api.Run(api.small_session(model), None, *no_inputs, c_strings([b"y"]), 1, byref(value))
    return value
