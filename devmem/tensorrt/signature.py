"""The terms in which an engine describes its inputs and outputs."""

import enum
import math
from typing import Any

from devmem import ranges
from devmem.dtypes import DataType
from devmem_raw import tensorrt as raw


class TensorIOMode(enum.IntEnum):
    """Whether a tensor is an input or an output of its engine."""

    INPUT = raw.TensorIOMode_kINPUT
    OUTPUT = raw.TensorIOMode_kOUTPUT


class TensorLocation(enum.IntEnum):
    """Whether an engine needs a tensor in memory that the GPU can use, or on the host."""

    DEVICE = raw.TensorLocation_kDEVICE
    HOST = raw.TensorLocation_kHOST


def nptype(dtype: Any) -> type[Any]:
    """numpy's scalar type for `dtype`, such as the result of `Engine.get_tensor_dtype`.

    Raises DataTypeError if numpy has none.
    """
    return DataType.of(dtype).numpy_dtype.type


def volume(shape: ranges.ShapeLike) -> int:
    """The number of elements in `shape`. Raises RangeError if it has an open length, -1."""
    return math.prod(ranges.shape_of(shape))
