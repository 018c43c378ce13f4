"""`--random`: seeded values for the inputs that the user did not give."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from devmem import ranges
from devmem._core.diagnose import suggest
from devmem._tensor import arrays
from devmem.cli import console
from devmem.cli.console import CommandError, errors_about
from devmem.cli.run.inputs import Inputs, check_strings
from devmem.dtypes import INTEGER_KINDS, DataType, integer_limits
from devmem.ort._native.types import type_of
from devmem.ort.signature import ValueType

_WORDS = ("alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta")
_CHUNK = 2**20  # elements, which are drawn in a wider type than most inputs have


def add(
    inputs: Inputs,
    dimensions: Sequence[tuple[str, int]],
    spans: Sequence[tuple[str, list[float]]],
    seed: int,
) -> None:
    """Gives a value to each input that `inputs` lacks, and reports the lengths that it chose.

    `dimensions` and `spans` are the values of --dim and --range.
    """
    wanted = {it.name: type_of(it) for it in inputs.missing()}
    lengths = _known_lengths(inputs, dimensions)
    for name, _ in spans:
        if inputs.node(name).name not in wanted:
            raise CommandError(f"--range is for an input that --random makes, and not for {name!r}")
    open_axes = (it for name, kind in wanted.items() for it in _axes(name, kind))
    for axis in dict.fromkeys(it for it in open_axes if type(it) is str and it not in lengths):
        lengths[axis] = length = _sum_of(axis, lengths)
        console.tell(f"devmem: dimension {axis!r} was not given, so it is {length}: --dim sets it")
    for name, kind in wanted.items():
        with errors_about(f"input {name!r}"):
            shape = [lengths[it] if isinstance(it, str) else it for it in _axes(name, kind)]
            # Each input has a stream of its own, so that giving one does not change the others.
            random = np.random.default_rng([seed, *name.encode(errors="surrogateescape")])
            span = dict(spans).get(name)
            inputs.values[name] = _value(inputs, name, kind, tuple(shape), span, random)


def _axes(name: str, kind: ValueType) -> list[int | str]:
    """Each axis's length or symbol. One with neither is called INPUT:AXIS."""
    return [f"{name}:{axis}" if it is None else it for axis, it in enumerate(kind.shape)]


def _sum_of(symbol: str, lengths: dict[str, int]) -> int:
    """Exporters name a decoder's mask "past_length + length". A name with no length counts 1."""
    terms = [it.strip() for it in symbol.split("+")]
    return sum(int(it) if it.isdecimal() and len(terms) > 1 else lengths.get(it, 1) for it in terms)


def _known_lengths(inputs: Inputs, dimensions: Sequence[tuple[str, int]]) -> dict[str, int]:
    """The lengths that --dim gives, and those that the given inputs have."""
    axes = {name: _axes(name, type_of(node)) for name, node in inputs.nodes.items()}
    symbols = {it: None for names in axes.values() for it in names if isinstance(it, str)}
    lengths: dict[str, int] = {}
    for name, value in inputs.values.items():
        pairs = zip(axes[name], getattr(value, "shape", ()))
        lengths.update((it, length) for it, length in pairs if isinstance(it, str))
    for symbol, length in dimensions:
        if symbol not in symbols:
            raise CommandError(f"the model has no dimension {symbol!r}{suggest(symbol, symbols)}")
        if lengths.setdefault(symbol, length) != length:
            raise CommandError(f"dimension {symbol!r} is given as {lengths[symbol]} and {length}")
    return lengths


def _value(
    inputs: Inputs,
    name: str,
    kind: ValueType,
    shape: tuple[int, ...],
    span: list[float] | None,
    random: np.random.Generator,
) -> Any:
    dtype = kind.element
    if dtype is None:
        raise CommandError(f"--random cannot make a {kind}: give it as NAME=JSON")
    count = math.prod(shape)
    inputs.reserve(count * dtype.itemsize)
    ranges.bytes_for(shape, 64)  # numpy refuses huge lengths even beside a 0
    if dtype is DataType.BYTES:
        if span:
            raise CommandError("--range is for numbers, and this input takes strings")
        check_strings(count)
        return np.array(_WORDS, object)[random.integers(len(_WORDS), size=count)].reshape(shape)
    low, high = span or _default_span(name, dtype)
    if dtype.kind in INTEGER_KINDS:
        _check_integers(low, high, dtype)
    elif span:
        with errors_about("--range"):  # whether or not a draw would come near its ends
            arrays.cast(np.array(span, float), dtype)
    values = np.empty(count, dtype.numpy_dtype)
    for start in range(0, count, _CHUNK):
        part = values[start : start + _CHUNK]
        if dtype.kind in INTEGER_KINDS:
            wide = np.int64 if dtype.kind == "int" else np.uint64
            part[:] = random.integers(int(low), int(high), part.size, wide, endpoint=True)
        else:
            part[:] = arrays.cast(random.uniform(low, high, part.size), dtype)
    return values.reshape(shape)


def _default_span(name: str, dtype: DataType) -> tuple[int, int]:
    """The default range: 1 for masks, 0 for other integers (always a valid index), or 0 to 1."""
    if dtype.kind in INTEGER_KINDS and "mask" in name.lower():
        return 1, 1
    if dtype.kind in ("int", "uint"):
        return 0, 0
    return 0, 1


def _check_integers(low: float, high: float, dtype: DataType) -> None:
    least, most = integer_limits(dtype)
    if not (least <= low and high <= most and (low, high) == (int(low), int(high))):
        raise CommandError(
            f"--range is {low}:{high}, but {dtype} holds integers from {least} to {most}"
        )
