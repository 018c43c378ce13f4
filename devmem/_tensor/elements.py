"""A tensor's elements as Python's own numbers and strings. It needs no numpy for any type."""

from __future__ import annotations

import array
import math
import struct
from functools import cache
from typing import Any

from devmem._tensor import strings
from devmem._tensor.python import TYPECODES
from devmem._tensor.view import TensorView
from devmem.dtypes import DataType

# For each float that the standard library lacks: the bits of its exponent, and that one's bias.
_EXPONENTS = {
    DataType.BFLOAT16: (8, 127),
    DataType.FLOAT8_E4M3FN: (4, 7),
    DataType.FLOAT8_E4M3FNUZ: (4, 8),
    DataType.FLOAT8_E5M2: (5, 15),
    DataType.FLOAT8_E5M2FNUZ: (5, 16),
    DataType.FLOAT4_E2M1FN: (2, 1),
}


def nested(tensor: TensorView) -> Any:
    """Lists within lists, one level for each axis. With no axes, it is the element itself."""
    items, shape = flat(tensor), tensor.shape
    for axis in range(len(shape) - 1, 0, -1):
        length = shape[axis]
        items = [items[it * length : (it + 1) * length] for it in range(math.prod(shape[:axis]))]
    return items if shape else items[0]


def flat(tensor: TensorView) -> list[Any]:
    """The elements in row-major order."""
    if tensor.holds_strings:
        return strings.decode(strings.unframe(tensor))
    data, dtype, count = tensor.read(), tensor.dtype, math.prod(tensor.shape)
    if dtype is DataType.BYTES:  # whose shape counts raw bytes
        return list(data)
    if dtype is DataType.BOOL:
        return list(map(bool, data))
    if dtype in TYPECODES:
        return array.array(TYPECODES[dtype], data).tolist()
    if dtype is DataType.FLOAT16:
        return list(struct.unpack(f"{count}e", data))
    if dtype.kind == "complex":
        parts = array.array("f" if dtype.bits == 64 else "d", data)
        return list(map(complex, parts[::2], parts[1::2]))
    codes: Any = array.array("H", data) if dtype.bits == 16 else data
    if dtype.bits < 8:
        shifts, mask = range(0, 8, dtype.bits), 2**dtype.bits - 1
        codes = [byte >> shift & mask for byte in data for shift in shifts][:count]
    return list(map(_values(dtype).__getitem__, codes))


@cache
def _values(dtype: DataType) -> list[float]:
    """What each bit pattern of a narrow type stands for."""
    codes, sign = range(2**dtype.bits), 2 ** (dtype.bits - 1)
    if dtype.kind != "float":
        return [it - 2 * sign if it >= sign and dtype.kind == "int" else it for it in codes]
    if dtype is DataType.FLOAT8_E8M0FNU:
        return [*(2.0 ** (it - 127) for it in codes[:-1]), math.nan]
    exponent_bits, bias = _EXPONENTS[dtype]
    fraction_bits = dtype.bits - 1 - exponent_bits
    one, sizes = 2**fraction_bits, []
    for code in range(sign):
        exponent, fraction = divmod(code, one)
        significand = fraction + one * (exponent > 0)
        sizes.append(math.ldexp(significand, max(exponent, 1) - bias - fraction_bits))
    if dtype in (DataType.BFLOAT16, DataType.FLOAT8_E5M2):  # which follow IEEE 754
        sizes[-one:] = [math.inf, *[math.nan] * (one - 1)]
    elif dtype is DataType.FLOAT8_E4M3FN:
        sizes[-1] = math.nan
    values = [*sizes, *(-it for it in sizes)]
    if dtype.name.endswith("FNUZ"):  # these have a NaN in place of a negative zero
        values[sign] = math.nan
    return values
