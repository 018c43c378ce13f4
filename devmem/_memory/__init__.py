"""Blocks of memory: who owns each, how it is copied, and what queued work may still use it."""

from typing import Any

UNFINISHED: set[Any] = set()
"""Each `ordering.Marker` that is not known to have passed. While it is empty, no access waits."""
