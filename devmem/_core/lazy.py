"""Puts off a package's imports until their first use."""

from __future__ import annotations

import sys

TYPE_CHECKING = False  # `import devmem` imports this, and typing would take most of its time
if TYPE_CHECKING:
    from typing import Any, Callable


def on_demand(package: str, **modules: str) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """A `__getattr__` and a `__dir__` for `package`, which import each name on first use.

    Each keyword is a module of the package. Its value lists that module's names, with spaces.
    The module's own name among them stands for the module.
    """
    homes = {name: module for module, names in modules.items() for name in names.split()}
    known = vars(sys.modules[package])

    def get(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module = __import__(f"{package}.{homes[name]}", fromlist=[name])
        known[name] = module if name == homes[name] else getattr(module, name)
        return known[name]

    return get, lambda: sorted({*known, *homes})
