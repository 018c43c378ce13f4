"""Numbers that are written with a point or an exponent, and that an integer type may receive."""

from __future__ import annotations

import contextlib
import math
from typing import Any

from devmem.cli.console import CommandError

_EXACT_DIGITS = 15


class Rounded(float):
    """A whole float that is not quite the number in `text`, from which it was read."""

    text: str


def parse(text: str) -> float:
    """Parses a float. It is a Rounded if rounding changed it to a whole number."""
    number = float(text)
    if math.isinf(number):
        raise CommandError(f"{text[:60]} is too large for any type. Infinity is written Infinity")
    is_short = len(text) <= _EXACT_DIGITS and "e" not in text.lower()
    if is_short or not number.is_integer() or _integer_in(text) == number:
        return number
    rounded = Rounded(number)
    rounded.text = text
    return rounded


def for_integers(value: Any) -> Any:
    """`value`, with each Rounded in it, or in its lists and dicts, replaced by the exact integer.

    Raises CommandError for one that has a fraction.
    """
    outermost = [value]
    unvisited: list[Any] = [outermost]
    while unvisited:
        group = unvisited.pop()
        for key, item in group.items() if type(group) is dict else enumerate(group):
            if type(item) is Rounded:
                group[key] = _integer_in(item.text)
                if group[key] is None:
                    raise CommandError(f"{item.text[:60]} is not an integer")
            elif type(item) in (list, dict):
                unvisited.append(item)
    return outermost[0]


def _integer_in(text: str) -> int | None:
    from decimal import Decimal

    with contextlib.suppress(ArithmeticError):  # an exponent that even a Decimal cannot hold
        number = Decimal(text)
        return int(number) if number == int(number) else None
    return None
