import gc
import math
import re
import sys
import threading

import numpy as np
import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

from devmem import Buffer, DataType, DataTypeError, MemoryType, RangeError, mr, ort, ranges, triton
from devmem.cli.doctor.probes import doubling_model
from devmem.testing import buffers, byte_ranges, dtypes, no_leaks, offsets, shapes
from tests.support import python_calls, run_python


def sample(strategy, count=100):
    found = []

    @settings(max_examples=count)
    @given(strategy)
    def collect(value):
        found.append(value)

    collect()
    return found


def report(strategy, check):
    """What Hypothesis prints as the argument with which `check` fails."""

    @settings(phases=[Phase.generate, Phase.shrink], max_examples=100)
    @given(strategy)
    def fails(value):
        check(value)

    with pytest.raises(AssertionError) as caught:
        fails()
    return re.search(r"value=(.*),\n\)", "\n".join(caught.value.__notes__), re.DOTALL)[1]


def test_dtypes_can_be_filtered():
    assert {*sample(dtypes())} == {*DataType}
    assert {*map(str, sample(dtypes("int", "bytes", in_numpy=False)))} == {"int4", "int2", "bytes"}
    assert {it.bits for it in sample(dtypes("float", in_numpy=True))} == {16, 32, 64}
    assert {it.bits for it in sample(dtypes(packed=True))} == {2, 4}
    assert min(it.bits for it in sample(dtypes(packed=False))) == 8


def test_shapes_keep_to_their_bounds_and_include_empty_ones():
    assert {*sample(shapes(max_dims=1, max_side=1))} == {(), (0,), (1,)}
    assert {*sample(shapes(min_dims=2, max_dims=2, min_side=7, max_side=7))} == {(7, 7)}


@pytest.mark.parametrize("dtype", DataType)
def test_buffers_of_every_dtype_have_their_shape_and_varied_contents(dtype):
    drawn = sample(buffers(dtype, (3, 1)), 8)
    assert {(it.dtype, it.shape, it.readonly) for it in drawn} == {(dtype, (3, 1), False)}
    assert len({repr(it.tolist()) for it in drawn}) > 2


def test_buffers_take_values_or_strategies_and_give_their_memory_back():
    tracking = mr.TrackingResource(mr.HostResource())
    drawn = sample(buffers(dtypes("int"), shapes(max_dims=1), st.just(tracking)), 20)
    assert {(it.dtype.kind, it.resource) for it in drawn} == {("int", tracking)}
    assert tracking.current_bytes == sum(it.nbytes for it in drawn)
    drawn.clear()
    gc.collect()
    assert tracking.leaks() == []
    assert {it.item() for it in sample(buffers("f4", (), elements=st.integers(1, 2)))} == {1, 2}
    assert sample(buffers(bytes, 2, elements=b"\xff"))[0].to_strings(None) == [b"\xff"] * 2


@pytest.mark.parametrize("dtype", ["int64", "complex64", "int2", "uint4", bytes])
def test_a_large_buffer_repeats_a_run_of_values(dtype):
    drawn = [repr(it) for buffer in sample(buffers(dtype, 1001), 5) for it in buffer.tolist()]
    for values in (drawn[at : at + 1001] for at in range(0, len(drawn), 1001)):
        assert values[31:] == values[:-31]
    assert len({*drawn}) > 2


def test_a_failure_is_shrunk_and_shown_as_it_was_before_the_test_changed_it():
    def check(buffer):
        with buffer:
            values = buffer.tolist()
            buffer.copy_from_slice(0, [9])
        assert values[1] < 5

    assert report(buffers("int8", 2), check) == "Buffer.from_array([0, 5], dtype='int8')"


@pytest.mark.parametrize(
    ("dtype", "shape", "elements"),
    [
        ("int8", (0, 3), None),
        ("float16", (), None),
        (bytes, (2, 1), None),
        (bytes, (1, 2), b"\xff"),
        (bytes, (20, 30), st.binary(min_size=1)),
        ("uint64", (2, 248), st.integers(2**63 + 1, 2**63 + 9)),
    ],
)
def test_what_is_shown_makes_the_same_buffer(dtype, shape, elements):
    seen = []

    def check(buffer):
        seen.append((buffer.dtype, buffer.shape, buffer.get_owned_slice()))
        raise AssertionError

    made = eval(report(buffers(dtype, shape, elements=elements), check), {"numpy": np, **globals()})
    assert (made.dtype, made.shape, made.get_owned_slice()) == seen[-1]


def test_floats_include_nan():
    first = settings(phases=[Phase.generate], max_examples=1000)
    found = find(buffers("f4", 4), lambda it: any(map(math.isnan, it.tolist())), settings=first)
    assert np.isnan(found.to_numpy()).any()


@pytest.mark.parametrize(("size", "align"), [(0, 1), (1, 1), (1003, 4), (sys.maxsize, 1)])
def test_valid_ranges_are_aligned_and_reach_the_edges(size, align):
    drawn, end = sample(byte_ranges(size, align=align)), size - size % align
    assert all(ranges.span(*it, size) == it and it[0] % align == it[1] % align == 0 for it in drawn)
    assert {(0, 0), (0, end), (end, end)} <= {*drawn}


def test_many_ranges_touch_neither_end():
    assert sum(0 < start < stop < 16 for start, stop in sample(byte_ranges(16), 60)) > 20


def test_aligned_offsets_come_near_the_limits_of_c_in_bytes():
    drawn = sample(offsets(1000, align=8, valid=False), 300)
    assert sum(any(abs(it - 2**bits) <= 1000 for it in drawn) for bits in (31, 32, 63, 64)) > 2


@pytest.mark.parametrize(("size", "align"), [(0, 1), (10, 4), (sys.maxsize, 1)])
def test_invalid_ranges_and_offsets_are_never_valid(size, align):
    for start, stop in sample(byte_ranges(size, align=align, valid=False), 50):
        assert not 0 <= start <= stop <= size
    assert not any(0 <= it <= size for it in sample(offsets(size, align=align, valid=False), 50))


def test_invalid_ranges_include_each_usual_mistake():
    drawn = sample(byte_ranges(Buffer.alloc(25, "float32"), valid=False))
    assert any(0 <= start <= 100 and stop == 101 for start, stop in drawn)
    assert any(0 <= stop < start <= 100 for start, stop in drawn)
    assert any(start == -1 for start, _ in drawn)
    assert any(max(it) >= 2**63 for it in drawn)


def test_offsets_reach_both_ends_from_both_sides():
    assert {*sample(offsets(9, align=4))} == {0, 4, 8}
    assert {-1, 0, 1000, 1001} <= {*sample(offsets(1000, valid=None), 200)}


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: dtypes("float32"), RangeError, "not a kind of dtype; those are bool"),
        (lambda: dtypes("complex", packed=True), RangeError, "no dtype has"),
        (lambda: shapes(min_dims=2, max_dims=1), RangeError, "max_dims must be from 2"),
        (lambda: shapes(min_side=-1), RangeError, "min_side must be from 0"),
        (lambda: buffers("float"), DataTypeError, "say which"),
        (lambda: buffers(shape=(2, -1)), RangeError, "each dimension"),
        (lambda: buffers(memory="cpu"), DataTypeError, "not a memory resource"),
        (lambda: byte_ranges(-1), RangeError, "size must be from 0"),
        (lambda: byte_ranges(buffers()), DataTypeError, "draw it first"),
        (lambda: byte_ranges(4, align=0), RangeError, "align must be from 1"),
        (lambda: offsets(4, valid="no"), DataTypeError, "valid must be"),
    ],
)
def test_a_bad_argument_is_refused_at_once(make, error, message):
    with pytest.raises(error, match=message):
        make()


@pytest.mark.parametrize(
    "make",
    [
        lambda: Buffer.alloc(4, "uint8"),
        lambda: Buffer.alloc(4, "uint8", mr.HostResource()).view(),
        lambda: Buffer.wrap(bytearray(4)),
        lambda: triton.Tensor.from_array(b"abcd"),
    ],
)
def test_a_leak_is_named_with_the_line_that_made_it(make):
    with pytest.raises(AssertionError) as caught, no_leaks():
        kept = make()
    line = f"{__file__}:{make.__code__.co_firstlineno}"
    assert str(caught.value) == f"1 Buffer leaked:\n  uint8[4] made at {line} is still open"
    assert not kept.closed


@pytest.mark.parametrize("share", [Buffer.as_numpy, Buffer.as_memoryview])
def test_memory_that_outlives_its_buffer_is_a_leak_unless_it_is_older(share):
    older, kept = Buffer.alloc(4, "uint8"), []
    with no_leaks():
        kept.append(share(older.view(1)))
    with pytest.raises(AssertionError, match="holds its memory"), no_leaks(), older.clone() as new:
        kept.append(share(new))


def test_a_subclass_may_compare_as_it_likes():
    class Equal(Buffer):
        def __eq__(self, other):
            return True

    kept = []
    with pytest.raises(AssertionError, match="2 Buffers leaked"), no_leaks():
        kept += Equal.alloc(1, "uint8"), Equal.alloc(1, "uint8")


def test_what_is_closed_dropped_or_only_in_a_cycle_is_no_leak():
    with no_leaks():
        closed = Buffer.alloc(4, "uint8")
        closed.close()
        cycle = [Buffer.alloc(4, "uint8").as_numpy(), Buffer.alloc(4, "uint8")]
        cycle.append(cycle)
        del cycle
    assert closed.closed


def test_runs_leak_nothing_but_the_outputs_that_are_kept():
    def run():
        x = Buffer.alloc(3, "float32")
        return session.run(None, {"x": x}, output_memory=MemoryType.CPU)

    with ort.InferenceSession(doubling_model()) as session:
        with no_leaks():
            assert [run()[0].shape for _ in range(5)] == [(3,)] * 5
        with pytest.raises(AssertionError, match="1 Buffer leaked"), no_leaks():
            kept = run()
    assert len(kept) == 1


def test_blocks_nest_and_see_other_threads():
    kept = []
    thread = threading.Thread(target=lambda: kept.append(Buffer.alloc(2, "int8")))

    def outer():
        kept.append(Buffer.alloc(1, "int8"))
        with pytest.raises(AssertionError, match=r"1 Buffer leaked:\n  int8\[2\]"), no_leaks():
            thread.start(), thread.join()
        kept.append(Buffer.alloc(3, "int8"))

    with pytest.raises(AssertionError, match="3 Buffers leaked"), no_leaks():
        outer()


def test_the_blocks_own_error_is_raised_and_nothing_stays_behind():
    before, kept = python_calls(Buffer.alloc, 4, "uint8"), []
    with pytest.raises(KeyError), no_leaks():
        kept.append(Buffer.alloc(4, "uint8")), {}["missing"]
    assert python_calls(Buffer.alloc, 4, "uint8") == before


@pytest.mark.skipif(sys.implementation.name != "cpython", reason="it counts no references")
def test_a_clean_block_does_not_wait_for_the_collector(monkeypatch):
    collections = []
    monkeypatch.setattr(gc, "collect", lambda: collections.append(1))
    with no_leaks():
        Buffer.alloc(4, "uint8").clone()
    assert not collections


def test_only_the_strategies_need_hypothesis_and_nothing_needs_numpy():
    source = """
        import sys
        from devmem import Buffer, DataType, testing
        from devmem._core import lazy

        lazy.import_all("devmem")  # as at exit
        with testing.no_leaks():
            Buffer.alloc(4, "uint8")
        print("hypothesis" in sys.modules)
        sys.modules["hypothesis"] = None
        try:
            testing.buffers()
        except ImportError as error:
            print(error)
        del sys.modules["hypothesis"]

        from hypothesis import given, settings, strategies as st

        @settings(max_examples=3, database=None, derandomize=True, deadline=None)
        @given(st.tuples(*[testing.buffers(it, 1) for it in DataType]))
        def draw(_): ...

        draw()
        print("numpy" in sys.modules)
    """
    advice = "devmem.testing's strategies need Hypothesis: pip install hypothesis"
    assert run_python(source).splitlines() == ["False", advice, "False"]
