"""Puts off a package's imports until their first use."""

from __future__ import annotations

import sys

TYPE_CHECKING = False  # `import devmem` imports this, and typing would take most of its time
if TYPE_CHECKING:
    from typing import Any, Callable


def on_demand(
    package: str, names: dict[str, str], adopts: bool = False
) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """A `__getattr__` and a `__dir__` for `package`, which import each name on first use.

    `names` lists each module's public names, with spaces between. The module's own name stands for
    the module. If the package `adopts` them, it becomes their `__module__` as soon as their module
    is imported. Pickles then name the package, and survive a move inside it.
    """
    homes = {name: module for module, listed in names.items() for name in listed.split()}
    known = vars(sys.modules[package])

    def get(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module = __import__(f"{package}.{homes[name]}", fromlist=["__name__"])
        found = module if name == homes[name] else getattr(module, name)
        if adopts:
            found.__module__ = package
        return known.setdefault(name, found)

    class Package(type(sys)):  # type: ignore[misc]
        def __setattr__(self, child: str, module: object) -> None:
            """The import system calls this once it has run a submodule."""
            super().__setattr__(child, module)
            for name in names.get(child, "").split():
                get(name)

        def __reduce__(self) -> tuple[Any, ...]:
            """cloudpickle sends only a plain module by its name, unless told to."""
            return __import__, (package, None, None, ["__name__"])

    if adopts:
        sys.modules[package].__class__ = Package
    return get, lambda: sorted({*known, *homes})


def import_all(package: str) -> None:
    """Imports each name that `package` has put off, if its files are still there."""
    module = sys.modules.get(package)
    for name in dir(module):
        try:  # noqa: SIM105 (contextlib is slow to import)
            getattr(module, name)
        except ImportError:
            pass
