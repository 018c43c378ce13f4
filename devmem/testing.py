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

from __future__ import annotations

import gc
import importlib
import itertools
import math
import struct
from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, Callable
from weakref import WeakKeyDictionary

from devmem import ranges
from devmem._core import blocks, lazy
from devmem._core.diagnose import calling_line
from devmem._core.handle import peek_state
from devmem._core.locks import new_lock
from devmem._memory import ordering
from devmem._memory.allocation import Allocation
from devmem._tensor.memory import resource_for
from devmem._tensor.python import TYPECODES
from devmem.buffer import Buffer
from devmem.dtypes import DataType, MemoryType, integer_limits, is_numpys_own
from devmem.errors import DataTypeError, RangeError

if TYPE_CHECKING:
    from hypothesis import strategies as st
else:
    st = lazy.module("hypothesis.strategies", globals())

__all__ = ["buffers", "byte_ranges", "dtypes", "no_leaks", "offsets", "shapes"]

# Where C's integers wrap, and one number that none of them holds.
_LIMITS = 2**31, 2**32, 2**62, 2**63, 2**64, -(2**63), -(2**64), 2**100
_LETTERS = "abAB01 \0\né字😀"  # of each length in UTF-8, and those at which C would stop
_MOST_DRAWN = 128  # values for one Buffer: Hypothesis gives up on an example that draws too much


def dtypes(
    *kinds: str, in_numpy: bool | None = None, packed: bool | None = None
) -> st.SearchStrategy[DataType]:
    """Returns a strategy for DataTypes, by default all of them. It shrinks towards UINT8.

    Args:
        *kinds: The kinds to draw from: "bool", "int" (signed), "uint", "float", "complex" or
            "bytes" (strings).
        in_numpy: True gives only the numeric types that numpy itself has, and False the others.
        packed: True gives only the types of less than a byte, and False the others.

    Raises:
        RangeError: A kind is unknown, or no type meets all the conditions.
    """
    _require_hypothesis()
    known = sorted({it.kind for it in DataType})
    for kind in kinds:
        if kind not in known:
            raise RangeError(f"{kind!r} is not a kind of dtype; those are {', '.join(known)}")
    chosen = [
        it
        for it in sorted(DataType, key=lambda it: it is not DataType.UINT8)
        if it.kind in (kinds or known)
        and in_numpy in (None, is_numpys_own(it))
        and packed in (None, it.bits < 8)
    ]
    if not chosen:
        raise RangeError(f"no dtype has {kinds=}, {in_numpy=} and {packed=}")
    return st.sampled_from(chosen)


def shapes(
    *,
    min_dims: int = 0,
    max_dims: int | None = None,
    min_side: int = 0,
    max_side: int | None = None,
) -> st.SearchStrategy[tuple[int, ...]]:
    """Returns a strategy for shapes. By default they include `()` and axes of length 0.

    Args:
        min_dims: The fewest axes.
        max_dims: The most axes. By default, three more than the fewest.
        min_side: The least length of an axis.
        max_side: The greatest length. By default, four more than the least.

    Raises:
        RangeError: A bound is negative, a maximum is below its minimum, or the rank is over 64.
    """
    _require_hypothesis()
    fewest, most = _bounds(min_dims, max_dims, 3, ranges.MAX_RANK, "dims")
    sides = st.integers(*_bounds(min_side, max_side, 4, ranges.MAX_BYTES, "side"))
    return st.lists(sides, min_size=fewest, max_size=most).map(tuple)


def buffers(
    dtype: Any = None, shape: Any = None, memory: Any = MemoryType.CPU, *, elements: Any = None
) -> st.SearchStrategy[Buffer]:
    """Returns a strategy for writable Buffers, whose contents shrink towards zeros.

    Each example is a new Buffer, so a test may change or close it. Hypothesis prints a failing one
    as the call that makes it, with the contents that it had at first. A Buffer of more than 128
    elements repeats a shorter run of values. Each argument is a value or a strategy for one.

    Args:
        dtype: The type of the elements. By default, `dtypes()`. With BYTES they are strings.
        shape: A length, or a tuple of lengths. By default, `shapes()`.
        memory: The MemoryType or memory resource to allocate in.
        elements: The values, which are converted as by `Buffer.from_array`. By default they are
            any that the type holds, including NaN and the infinities.

    Raises:
        DataTypeError: An argument has the wrong type.
        RangeError: The shape is negative.
    """
    _require_hypothesis()
    types = dtypes() if dtype is None else _strategy(dtype, DataType.of)
    sizes = shapes() if shape is None else _strategy(shape, ranges.shape_of)
    places = _strategy(memory, lambda it: (it, resource_for(it))[0])
    values = None if elements is None else _strategy(elements, lambda it: it)

    @st.composite
    def buffers(draw: st.DrawFn) -> Buffer:
        dtype, shape, memory = draw(types), draw(sizes), draw(places)
        ranges.byte_size(shape, dtype.bits)
        place = {} if memory is MemoryType.CPU else {"memory": memory}
        if not all(shape):  # which nested lists cannot always express
            empty = Buffer.alloc(shape, dtype, memory)
            return draw(_shown_as(empty, "alloc", shape, str(dtype), **place))
        source = _draw_flat(draw, dtype, math.prod(shape), values).view(shape=shape)
        # Bytes that a user's `elements` gave may not be text.
        shown = source.to_strings(None) if values is not None and dtype.kind == "bytes" else None
        contents = source.tolist() if shown is None else _nested(shown, shape)
        buffer = Buffer.from_array(source, memory)
        return draw(_shown_as(buffer, "from_array", contents, dtype=str(dtype), **place))

    return buffers()


def offsets(
    size: int | Buffer, *, align: int = 1, valid: bool | None = True
) -> st.SearchStrategy[int]:
    """Returns a strategy for byte offsets, which favours those at and next to each end.

    Args:
        size: A number of bytes, or a Buffer for its `nbytes`.
        align: What every offset is a multiple of, such as a dtype's `itemsize`.
        valid: True gives offsets from 0 to `size`, both included. False gives the others: just
            past the end, negative, and near the limits of C's integers. None gives both.

    Raises:
        RangeError: `size` is negative, or `align` is less than 1.
    """
    return _offsets(*_in_units(size, align, valid), valid)


def byte_ranges(
    size: int | Buffer, *, align: int = 1, valid: bool | None = True
) -> st.SearchStrategy[tuple[int, int]]:
    """Returns a strategy for `(start, stop)`, which favours ranges that are empty or reach an end.

    Args:
        size: A number of bytes, or a Buffer for its `nbytes`.
        align: What both ends are a multiple of. `Buffer.view` needs the dtype's `itemsize`.
        valid: True gives ranges with `0 <= start <= stop <= size`. False gives the others: just
            past the end, reversed, negative, and so large that C would wrap them. None gives both.

    Raises:
        RangeError: `size` is negative, or `align` is less than 1.
    """
    return _ranges(*_in_units(size, align, valid), valid)


def no_leaks() -> AbstractContextManager[None]:
    """Returns a context manager that raises AssertionError if its block leaks a Buffer.

    A Buffer that was made in the block, on any thread, has leaked if it is still open and something
    refers to it, even a local variable. So has one whose memory was allocated in the block and is
    still held, as by an array, a memoryview or a stepper. The error gives the line that made each.

    If the block raises, nothing is checked. Blocks can nest. Draw examples before the block, since
    Hypothesis keeps them. The check does not see memory that had no Buffer, a block after `detach`,
    or an array's hold on memory that is older than the block: `mr.TrackingResource` counts those.
    """
    return _checked_block()


def _require_hypothesis() -> None:
    try:
        importlib.import_module("hypothesis")
    except ImportError as error:
        message = "devmem.testing's strategies need Hypothesis: pip install hypothesis"
        raise ImportError(message, name="hypothesis") from error


def _bounds(low: int, high: int | None, spread: int, limit: int, what: str) -> tuple[int, int]:
    low = ranges.bounded(low, 0, limit, f"min_{what}")
    high = min(low + spread, limit) if high is None else high
    return low, ranges.bounded(high, low, limit, f"max_{what}")


def _strategy(value: Any, check: Callable[[Any], Any]) -> st.SearchStrategy[Any]:
    """A strategy for `check(value)`. A plain value is checked now, and not when it is drawn."""
    return value.map(check) if isinstance(value, st.SearchStrategy) else st.just(check(value))


def _draw_flat(
    draw: st.DrawFn, dtype: DataType, count: int, values: st.SearchStrategy[Any] | None
) -> Buffer:
    """A flat host Buffer of `count` elements. With no `values`, no type needs numpy."""

    def several(each: st.SearchStrategy[Any], count: int) -> list[Any]:
        # An odd length, so that the rows of a large Buffer seldom repeat each other.
        drawn = count if count <= _MOST_DRAWN else 31
        run = draw(st.lists(each, min_size=drawn, max_size=drawn))
        return list(itertools.islice(itertools.cycle(run), count))

    if values is not None or dtype is DataType.BYTES:
        return Buffer.from_array(
            several(st.text(_LETTERS) if values is None else values, count), dtype=dtype
        )
    each, code = _scalars(dtype)
    items = several(each, count * 2 if dtype.kind == "complex" else count)
    if dtype.bits < 8:
        shifts = range(0, 8, dtype.bits)
        groups = (items[at : at + len(shifts)] for at in range(0, count, len(shifts)))
        items = [sum(it << shift for it, shift in zip(group, shifts)) for group in groups]
    return Buffer.from_array(struct.pack(f"={len(items)}{code}", *items), dtype=dtype)


@cache
def _scalars(dtype: DataType) -> tuple[st.SearchStrategy[Any], str]:
    """A strategy for an element, or for half of a complex one, and its code in `struct`."""
    if not is_numpys_own(dtype):  # every bit pattern of these is a value
        return st.integers(0, 2**dtype.bits - 1), "H" if dtype.bits == 16 else "B"
    if dtype is DataType.BOOL:
        return st.booleans(), "?"
    if dtype.kind in ("int", "uint"):
        return st.integers(*integer_limits(dtype)), TYPECODES[dtype]
    width: Any = dtype.alignment * 8
    return st.floats(width=width), {16: "e", 32: "f", 64: "d"}[width]


def _nested(items: list[Any], shape: tuple[int, ...]) -> Any:
    for length in reversed(shape):
        items = [items[at : at + length] for at in range(0, len(items), length)]
    return items[0]


def _shown_as(buffer: Buffer, method: str, *args: Any, **kwargs: Any) -> st.SearchStrategy[Buffer]:
    """A strategy for `buffer` alone. Hypothesis prints what `builds` made as the call to it."""
    once = [buffer]  # Hypothesis caches strategies, and must not keep the Buffer with this one

    def make(*args: Any, **kwargs: Any) -> Buffer:
        return once.pop()

    make.__name__ = make.__qualname__ = f"Buffer.{method}"
    return st.builds(make, *map(st.just, args), **{key: st.just(kwargs[key]) for key in kwargs})


def _in_units(size: int | Buffer, align: int, valid: object) -> tuple[int, int]:
    """Checks the arguments of a range. Returns the last valid offset over `align`, and `align`."""
    _require_hypothesis()
    if valid not in (True, False, None):
        raise DataTypeError(f"valid must be True, False or None, not {valid!r}")
    if isinstance(size, st.SearchStrategy):
        raise DataTypeError("size must be a number or a Buffer: draw it first, or use flatmap")
    nbytes = size.nbytes if isinstance(size, Buffer) else size
    align = ranges.bounded(align, 1, ranges.MAX_BYTES, "align")
    return ranges.bounded(nbytes, 0, ranges.MAX_BYTES, "size") // align, align


# These two are cached, since a test asks for one for each Buffer that it draws.
@lru_cache(256)
def _offsets(last: int, align: int, valid: bool | None) -> st.SearchStrategy[int]:
    return _choose(valid, _inside(last), _outside(last)).map(lambda it: it * align)


@lru_cache(256)
def _ranges(last: int, align: int, valid: bool | None) -> st.SearchStrategy[tuple[int, int]]:
    inside, outside = _inside(last), _outside(last)
    good = st.one_of(
        st.tuples(inside, inside).map(sorted),
        st.tuples(st.just(0), inside),
        st.tuples(inside, st.just(last)),
        inside.map(lambda it: (it, it)),
    )
    bad = st.one_of(
        st.tuples(inside, st.just(last + 1)),
        st.tuples(st.just(-1), inside),
        inside.map(lambda it: (it, it - 1)),
        st.tuples(inside, outside),
        st.tuples(outside, inside | outside),
        st.tuples(inside, inside).map(lambda it: (max(it), min(it) - 1)),
        outside.map(lambda it: (it, it)),
    )
    return _choose(valid, good, bad).map(lambda it: (it[0] * align, it[1] * align))


def _inside(last: int) -> st.SearchStrategy[int]:
    edges = sorted({0, min(1, last), max(last - 1, 0), last})
    return st.integers(0, last) | st.sampled_from(edges)


def _outside(last: int) -> st.SearchStrategy[int]:
    near = st.sampled_from([last + 1, -1, last + 2, -2, last + 3, -3])
    # A limit plus a valid offset is what wraps to that offset.
    far = st.tuples(st.sampled_from(_LIMITS), st.integers(-2, 2) | st.integers(0, last)).map(sum)
    return st.one_of(near, far, st.integers()).map(lambda it: ~it if 0 <= it <= last else it)


def _choose(
    valid: bool | None, good: st.SearchStrategy[Any], bad: st.SearchStrategy[Any]
) -> st.SearchStrategy[Any]:
    if valid is None:  # `good | bad` would weigh each by how many branches it has
        return st.booleans().flatmap(lambda is_bad: bad if is_bad else good)
    return good if valid else bad


class _Watch:
    """What has been made during one `no_leaks` block. It keeps none of it alive."""

    def __init__(self) -> None:
        self.buffers: WeakKeyDictionary[Buffer, str] = WeakKeyDictionary()
        # Each with a description of its first Buffer, or "" until it has one.
        self.blocks: WeakKeyDictionary[Allocation, str] = WeakKeyDictionary()

    def note(self, made: Buffer | Allocation) -> None:
        if isinstance(made, Allocation):
            self.blocks.setdefault(made, "")
            return
        (filename, lineno), block = calling_line(), peek_state(made).allocation
        description = f"{made.dtype}{list(made.shape)} made at {filename}:{lineno}"
        self.buffers.setdefault(made, description)
        if self.blocks.get(block) == "":
            self.blocks[block] = description

    def leaks(self) -> list[str]:
        states = [(peek_state(it), text) for it, text in _alive(self.buffers)]
        found = [f"{text} is still open" for state, text in states if state]
        reported = {state.allocation for state, _ in states if state}
        held = [text for it, text in _alive(self.blocks) if text and it not in reported]
        return found + [f"{it} has gone, but an array or the like holds its memory" for it in held]


def _alive(records: WeakKeyDictionary[Any, str]) -> list[tuple[Any, str]]:
    """Its items, even while another thread or the collector changes it."""
    keys = [reference() for reference in records.keyrefs()]
    return [(it, records[it]) for it in keys if it is not None]


_WATCHES: list[_Watch] = []
_LOCK = new_lock(is_brief=True)
# Every constructor of these classes fills this slot. While a block is watched, a property stands in
# for the slot, so that the constructors need no code for it and cost nothing more at other times.
_SLOTS = [(it, vars(it)[name]) for it, name in [(Buffer, "_device_id"), (Allocation, "device_id")]]


def _spy_on(slot: Any) -> property:
    def fill(made: Any, value: int) -> None:
        slot.__set__(made, value)
        for watch in _WATCHES[:]:
            watch.note(made)

    return property(slot.__get__, fill)


@blocks.contextmanager
def _checked_block() -> Iterator[None]:
    watch = _Watch()
    try:
        with _LOCK:
            _WATCHES.append(watch)
            for kind, slot in _SLOTS:
                setattr(kind, slot.__name__, _spy_on(slot))
        yield
    finally:
        with _LOCK:
            _WATCHES[:] = [it for it in _WATCHES if it is not watch]
            for kind, slot in () if _WATCHES else _SLOTS:
                setattr(kind, slot.__name__, slot)
    # Cycles and queued copies let go by themselves. PyPy frees one link of a chain at a time.
    for let_go in (gc.collect, ordering.drain, gc.collect, gc.collect):
        if not watch.leaks():
            return
        let_go()
    if leaks := watch.leaks():
        count = "1 Buffer" if len(leaks) == 1 else f"{len(leaks)} Buffers"
        raise AssertionError("\n  ".join([f"{count} leaked:", *leaks]))
