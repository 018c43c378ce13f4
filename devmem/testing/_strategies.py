"""Hypothesis strategies for dtypes, shapes, Buffers, offsets and byte ranges."""

from __future__ import annotations

import importlib
import itertools
import math
import struct
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, Callable

from devmem import ranges
from devmem._core import lazy
from devmem._tensor.memory import resource_for
from devmem._tensor.python import TYPECODES
from devmem.buffer import Buffer
from devmem.dtypes import DataType, MemoryType, integer_limits, is_numpys_own
from devmem.errors import DataTypeError, RangeError

if TYPE_CHECKING:
    from hypothesis import strategies as st
else:
    st = lazy.module("hypothesis.strategies", globals())

# Where C's integers wrap, and one number that none of them holds.
_LIMITS = 2**31, 2**32, 2**62, 2**63, 2**64, -(2**63), -(2**64), 2**100
_LETTERS = "abAB01 \0\né字😀"  # of each length in UTF-8, and those at which C would stop
_MOST_DRAWN = 128  # values for one Buffer: Hypothesis gives up on an example that draws too much
_RUN = 31  # values that a larger one repeats. It is odd, so that rows seldom equal each other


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
    elements repeats a shorter run of values, and is printed as `numpy.resize` of that. Each
    argument is a value or a strategy for one.

    Args:
        dtype: The type of the elements. By default, `dtypes()`. With BYTES they are strings.
        shape: A length, or a tuple of lengths. By default, `shapes()`.
        memory: The MemoryType or memory resource to allocate in.
        elements: The values, which are converted as by `Buffer.from_array`. By default they are
            any that the type holds, including NaN and the infinities. Give `st.floats` the type's
            `width`, or its values may overflow, or round to outside its bounds.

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
        count, is_raw = math.prod(shape), values is None and dtype is not DataType.BYTES
        drawn = count if count <= _MOST_DRAWN else _RUN
        each = _scalars(dtype)[0] if is_raw else st.text(_LETTERS) if values is None else values
        run = draw(st.lists(each, min_size=drawn, max_size=drawn))

        def first(count: int) -> Buffer:
            items = list(itertools.islice(itertools.cycle(run), count))
            flat = _packed(items, dtype) if is_raw else items
            return Buffer.from_array(flat, dtype=dtype).view(shape=count)

        repeats, rest = divmod(count, 8 * _RUN)  # which is whole bytes of any dtype
        data = first(8 * _RUN).get_owned_slice() * repeats if repeats else b""
        source = Buffer.from_array(data + first(rest).get_owned_slice(), dtype=dtype)
        buffer = Buffer.from_array(source.view(shape=shape), memory)
        # Bytes that a user's `elements` gave may not be text.
        is_binary = values is not None and dtype is DataType.BYTES
        shown = first(drawn).to_strings(None) if is_binary else first(drawn).tolist()
        repeated = _Source(f"numpy.resize(numpy.array({shown}, object), {shape})")
        contents = _nested(shown, shape) if drawn == count else repeated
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
    """Returns a strategy for `(start, stop)`, many of which are empty or reach an end.

    Args:
        size: A number of bytes, or a Buffer for its `nbytes`.
        align: What both ends are a multiple of. `Buffer.view` needs the dtype's `itemsize`.
        valid: True gives ranges with `0 <= start <= stop <= size`. False gives the others: just
            past the end, reversed, negative, and so large that C would wrap them. None gives both.

    Raises:
        RangeError: `size` is negative, or `align` is less than 1.
    """
    return _ranges(*_in_units(size, align, valid), valid)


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


def _packed(items: list[Any], dtype: DataType) -> bytes:
    """The bytes of what `_scalars` gave. For these, no type needs numpy."""
    if dtype.kind == "complex":
        items = [half for it in items for half in it]
    elif dtype.bits < 8:
        shifts = range(0, 8, dtype.bits)
        groups = (items[at : at + len(shifts)] for at in range(0, len(items), len(shifts)))
        items = [sum(it << shift for it, shift in zip(group, shifts)) for group in groups]
    return struct.pack(f"={len(items)}{_scalars(dtype)[1]}", *items)


@cache
def _scalars(dtype: DataType) -> tuple[st.SearchStrategy[Any], str]:
    """A strategy for an element, which if complex is a pair, and its code in `struct`."""
    if not is_numpys_own(dtype):  # every bit pattern of these is a value
        return st.integers(0, 2**dtype.bits - 1), "H" if dtype.bits == 16 else "B"
    if dtype is DataType.BOOL:
        return st.booleans(), "?"
    if dtype.kind in ("int", "uint"):
        return st.integers(*integer_limits(dtype)), TYPECODES[dtype]
    width: Any = dtype.alignment * 8
    part, code = st.floats(width=width), {16: "e", 32: "f", 64: "d"}[width]
    return (st.tuples(part, part) if dtype.kind == "complex" else part), code


class _Source:
    """An argument that Hypothesis prints as this code."""

    def __init__(self, code: str) -> None:
        self._code = code

    def __repr__(self) -> str:
        return self._code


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
    return _choose(valid, _inside(last), _outside(last, align)).map(lambda it: it * align)


@lru_cache(256)
def _ranges(last: int, align: int, valid: bool | None) -> st.SearchStrategy[tuple[int, int]]:
    inside, outside = _inside(last), _outside(last, align)
    good: st.SearchStrategy[Any] = st.one_of(
        st.tuples(inside, inside).map(sorted),
        st.tuples(st.just(0), inside),
        st.tuples(inside, st.just(last)),
        inside.map(lambda it: (it, it)),
    )
    if last > 2:  # half touch neither end: only those tell a stop from a length or from the size
        inner = st.lists(st.integers(1, last - 1), min_size=2, max_size=2, unique=True)
        good = _either(good, inner.map(sorted))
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


def _outside(last: int, align: int) -> st.SearchStrategy[int]:
    near = st.sampled_from([last + 1, -1, last + 2, -2, last + 3, -3])
    # A limit plus a valid offset is what wraps to that offset, in bytes or in elements.
    limits = st.sampled_from([*(it // align for it in _LIMITS), *_LIMITS])
    far = st.tuples(limits, st.integers(-2, 2) | st.integers(0, last)).map(sum)
    return st.one_of(near, far, st.integers()).map(lambda it: ~it if 0 <= it <= last else it)


def _choose(
    valid: bool | None, good: st.SearchStrategy[Any], bad: st.SearchStrategy[Any]
) -> st.SearchStrategy[Any]:
    return _either(good, bad) if valid is None else good if valid else bad


def _either(one: st.SearchStrategy[Any], other: st.SearchStrategy[Any]) -> st.SearchStrategy[Any]:
    """Each half of the time, where `one | other` would weigh them by their numbers of branches."""
    return st.booleans().flatmap(lambda is_other: other if is_other else one)
