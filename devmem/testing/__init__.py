"""Hypothesis strategies for Buffers and byte ranges, and a check for leaked Buffers.

>>> from hypothesis import given, strategies as st
>>> from devmem import testing
>>> @given(testing.buffers(), st.data())
... def test_a_slice_is_as_long_as_its_range(buffer, data):
...     start, stop = data.draw(testing.byte_ranges(buffer))
...     with testing.no_leaks():
...         assert len(buffer.get_owned_slice(start, stop)) == stop - start
>>> test_a_slice_is_as_long_as_its_range()

The strategies need Hypothesis, which the extra `testing` installs, and raise ImportError without
it. `no_leaks` needs nothing else. Neither needs numpy.
"""

from devmem.testing._leaks import no_leaks
from devmem.testing._strategies import buffers, byte_ranges, dtypes, offsets, shapes

__all__ = ["buffers", "byte_ranges", "dtypes", "no_leaks", "offsets", "shapes"]
