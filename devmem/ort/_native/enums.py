"""The base of the enums that the official package has in its compiled module."""

from __future__ import annotations

import enum


class Choice(enum.IntEnum):
    """An IntEnum that prints as its name, and is true even if its number is 0."""

    def __str__(self) -> str:
        return f"{type(self).__name__}.{self.name}"

    def __format__(self, spec: str) -> str:
        return format(self.value, spec) if spec else str(self)

    def __bool__(self) -> bool:
        """So that `level or default` keeps ORT_DISABLE_ALL."""
        return True
