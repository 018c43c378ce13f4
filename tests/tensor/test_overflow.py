"""A finite number never becomes infinite, whichever way it is converted."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from devmem import Buffer, DataType, DataTypeError
from tests.support import dtype_param

FLOATS = [dtype_param(it) for it in DataType if it.kind in ("float", "complex")]


def written(values, dtype):
    buffer = Buffer.alloc(len(values), dtype)
    buffer.copy_from_slice(0, values)
    return buffer


WAYS = {
    "a list": lambda values, dtype: Buffer.from_array(values, dtype=dtype),
    "a tuple": lambda values, dtype: Buffer.from_array(tuple(values), dtype=dtype),
    "an array": lambda values, dtype: Buffer.from_array(np.array(values), dtype=dtype),
    "scalars": lambda values, dtype: Buffer.from_array(list(np.array(values)), dtype=dtype),
    "a copy": written,
}


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
@pytest.mark.parametrize(
    ("dtype", "largest", "too_large"),
    [
        ("float16", 65504.0, 70000.0),
        ("float16", 65504, -65520),
        ("float32", float(np.finfo("f4").max), -1e39),
        ("complex64", 2.0**127 * 1j, 1e39j),
        ("complex64", 1j, complex(math.inf, 1e39)),
    ],
)
def test_what_is_past_the_range_is_refused_and_infinity_itself_is_not(
    way, dtype, largest, too_large
):
    assert way([largest, -math.inf], dtype).tolist() == [largest, -math.inf]
    with pytest.raises(DataTypeError, match=f"does not fit {dtype}"):
        way([1, too_large], dtype)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "complex128"])
def test_an_integer_that_no_float_holds_is_refused(dtype):
    with pytest.raises(DataTypeError, match=f"does not fit {dtype}"):
        Buffer.from_array([math.inf, math.nan, 10**400], dtype=dtype)


@pytest.mark.parametrize("dtype", FLOATS)
@given(
    st.builds(math.ldexp, st.floats(-1, 1), st.integers(-20, 140)),
    st.sampled_from(list(WAYS.values())),
)
def test_a_number_is_refused_or_stays_finite(dtype, number, way):
    try:
        stored = way([number], dtype).item()
    except DataTypeError:
        stored = None
    assert stored is None or abs(stored) < math.inf
    assert stored is not None or not 0.5 <= number <= 4  # which every float type holds
