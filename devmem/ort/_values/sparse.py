"""Between sparse tensors and the library's values. Both ways are copies."""

from __future__ import annotations

import ctypes
import math
from ctypes import POINTER, byref, c_int, c_int32, c_int64, c_size_t, c_void_p
from typing import Any

from devmem import ranges
from devmem._core.handle import Handle
from devmem._tensor import strings
from devmem._tensor.view import TensorView
from devmem.dtypes import DataType
from devmem.errors import DataTypeError
from devmem.ort._native import types
from devmem.ort._native.api import Api, c_strings
from devmem.ort._native.types import SparseParts
from devmem.ort._values import tensors
from devmem.ort.sparse import SparseTensor
from devmem_raw import onnxruntime_data as raw

# Each format's arrays of indices, and their type.
_INDICES = {
    raw.ORT_SPARSE_COO: ([raw.ORT_SPARSE_COO_INDICES], DataType.INT64),
    raw.ORT_SPARSE_CSRC: (
        [raw.ORT_SPARSE_CSR_INNER_INDICES, raw.ORT_SPARSE_CSR_OUTER_INDICES],
        DataType.INT64,
    ),
    raw.ORT_SPARSE_BLOCK_SPARSE: ([raw.ORT_SPARSE_BLOCK_SPARSE_INDICES], DataType.INT32),
}


def to_native(api: Api, parts: SparseParts) -> Handle:
    form, values, indices = parts.format, parts.values, parts.indices
    layout = *_c_shape(parts.shape), types.ELEMENT_CODES[values.dtype]
    value = api.new("Value", api.CreateSparseTensorAsOrtValue, api.allocator, *layout)
    data: Any = values.address
    if values.dtype is DataType.BYTES:
        items = strings.unframe(values)
        if any(b"\0" in it for it in items):
            raise DataTypeError("the C API cannot put a NUL in a sparse tensor's strings")
        data = c_strings(items)
    start = value, api.cpu_memory, *_c_shape(values.shape), data
    if form == raw.ORT_SPARSE_BLOCK_SPARSE:
        places = ctypes.cast(indices[0].address, POINTER(c_int32))
        api.FillSparseTensorBlockSparse(*start, *_c_shape(indices[0].shape), places)
        return value
    fill = api.FillSparseTensorCoo if form == raw.ORT_SPARSE_COO else api.FillSparseTensorCsr
    lists = [(ctypes.cast(it.address, POINTER(c_int64)), math.prod(it.shape)) for it in indices]
    fill(*start, *(part for it in lists for part in it))
    return value


def from_native(api: Api, value: Handle, dtype: DataType) -> SparseTensor:
    def shape_from(function: Any, *arguments: object) -> tuple[int, ...]:
        info = api.new("TensorTypeAndShapeInfo", function, value, *arguments)
        return types.dimensions(api, info)

    def read_indices(which: int, kind: DataType) -> TensorView:
        address = api.get(c_void_p, api.GetSparseTensorIndices, value, which, byref(c_size_t()))
        return _copy(address, shape_from(api.GetSparseTensorIndicesTypeShape, which), kind)

    form = api.get(c_int, api.GetSparseTensorFormat, value)
    stored = shape_from(api.GetSparseTensorValuesTypeAndShape)
    if dtype is DataType.BYTES:
        values = tensors.read_strings(api, value, stored)
    else:
        values = _copy(api.get(c_void_p, api.GetSparseTensorValues, value), stored, dtype)
    which, kind = _INDICES[form]
    indices = tuple(read_indices(it, kind) for it in which)
    return SparseTensor(SparseParts(form, shape_from(api.GetTensorTypeAndShape), values, indices))


def _c_shape(shape: tuple[int, ...]) -> tuple[ctypes.Array[c_int64], int]:
    return (c_int64 * len(shape))(*shape), len(shape)


def _copy(address: int | None, shape: tuple[int, ...], dtype: DataType) -> TensorView:
    data = ctypes.string_at(address or 0, ranges.bytes_for(shape, dtype.bits))
    return TensorView.of_bytes(data, shape, dtype)
