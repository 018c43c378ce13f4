"""Copies a kernel's tensors out of the library's memory, and its results in."""

from __future__ import annotations

from ctypes import POINTER, byref, c_int, c_int64, c_size_t, c_void_p, memmove
from math import prod
from typing import Any

import numpy as np

from devmem._tensor import arrays
from devmem.dtypes import BYTES, DataType
from devmem.errors import DataTypeError
from devmem.ort._native import types
from devmem.ort._native.api import Api
from devmem.ort._values import inputs, strings, tensors
from devmem.ort.signature import ValueType


def read(api: Api, value: Any, dtype: DataType) -> Any:
    """A new array with the contents of a native tensor, which the library may then reuse."""
    lengths, rank = POINTER(c_int64)(), c_size_t()
    api.check(types.shape_query(api, value, lengths, rank)())
    shape = lengths[: rank.value]
    if dtype is BYTES:
        reader = strings.Reader(api, value)
        try:
            texts: list[Any] = reader.texts(prod(shape))
        except DataTypeError:  # they are not all UTF-8
            texts = reader.raw(prod(shape))
        return np.fromiter(texts, object, len(texts)).reshape(shape)
    if dtype.bits < 8:  # which the library packs, and numpy does not
        return arrays.copy_out(tensors.copy_of(api, value))
    array = np.empty(shape, dtype.numpy_dtype)
    if array.size:
        memmove(
            arrays.address_of(array),
            api.get(c_void_p, api.GetTensorMutableData, value),
            array.nbytes,
        )
    return array


def dtype_of(api: Api, tensor_info: Any) -> DataType:
    return types.DTYPES[api.get(c_int, api.GetTensorElementType, tensor_info)]


def checked(result: Any, dtype: DataType) -> Any:
    """A function's result as a contiguous array or as Strings, by the rules of a run's inputs."""
    if result is None:
        raise DataTypeError("it is None")
    is_plain = dtype is not BYTES and type(result) is np.ndarray and result.flags.c_contiguous
    if is_plain and result.dtype == dtype.numpy_dtype:
        return result
    item: Any = inputs.convert(result, ValueType("tensor", dtype))
    if dtype is BYTES and type(item) is strings.Strings:
        return item
    array = arrays.copy_out(item)
    return strings.Strings(array.ravel().tolist(), array.shape) if dtype is BYTES else array


def write(api: Api, context: int, index: int, result: Any) -> None:
    """Makes what `checked` gave the kernel's output `index`."""
    shape, value = result.shape, c_void_p()
    api.KernelContext_GetOutput(
        context, index, (c_int64 * len(shape))(*shape), len(shape), byref(value)
    )
    if type(result) is strings.Strings:
        result.fill(api, value)
    elif result.size:
        address = api.get(c_void_p, api.GetTensorMutableData, value)
        memmove(address, arrays.address_of(result), result.nbytes)
