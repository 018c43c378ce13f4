"""Lets a package put off importing the modules that most programs never use."""

from __future__ import annotations

import sys
from typing import Any, Callable


def on_demand(package: str, **modules: str) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """A package's `__getattr__` and `__dir__`. Each keyword is a module, with its names."""
    homes = {name: module for module, names in modules.items() for name in names.split()}
    known = vars(sys.modules[package])

    def get(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        known[name] = getattr(__import__(f"{package}.{homes[name]}", fromlist=[name]), name)
        return known[name]

    return get, lambda: sorted({*known, *homes})
