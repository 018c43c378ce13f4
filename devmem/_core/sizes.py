"""A number of bytes, as people write it."""

from __future__ import annotations

import re


def parse(text: str) -> int | None:
    """The bytes in a size such as "500M" or "8 GiB", by powers of 1024. None for other text."""
    match = re.fullmatch(r"([0-9]{1,15}(?:\.[0-9]+)?) ?([KMGT]?)I?B?", text.upper())
    return int(float(match[1]) * 1024 ** " KMGT".index(match[2] or " ")) if match else None
