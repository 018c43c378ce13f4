"""Puts off a package's imports until their first use."""

from __future__ import annotations

import sys

TYPE_CHECKING = False  # `import devmem` imports this, and typing would take most of its time
if TYPE_CHECKING:
    from typing import Any, Callable

_STAND_INS: list[_StandIn] = []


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
        module = _import(f"{package}.{homes[name]}")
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


def module(name: str, namespace: dict[str, Any]) -> Any:
    """Stands in `namespace` for the module `name`, and gives way to it when it is first used.

    After that it costs nothing, unlike an import inside a function.
    """
    _STAND_INS.append(stand_in := _StandIn(name, namespace))
    return stand_in


def modules(namespace: dict[str, Any], package: str, names: str) -> list[Any]:
    """`module` for each of `names`, which are in `package` and have spaces between."""
    return [module(f"{package}.{name}", namespace) for name in names.split()]


class _StandIn:
    def __init__(self, name: str, namespace: dict[str, Any]) -> None:
        self.stands_for, self.has_given_way, self._namespace = name, False, namespace

    def give_way(self) -> Any:
        found = _import(self.stands_for)
        for key, value in self._namespace.copy().items():
            if value is self:
                self._namespace[key] = found
        self.has_given_way = True
        return found

    def __getattr__(self, attribute: str) -> Any:
        return getattr(self.give_way(), attribute)


def _import(name: str) -> Any:
    return __import__(name, fromlist=["__name__"])


def import_all(package: str) -> None:
    """Imports what `package` has put off. Call it at exit: finalizers that run later cannot."""
    owner = sys.modules.get(package)
    for name in dir(owner):
        _unless_gone(getattr, owner, name)
    replace_stand_ins()


def replace_stand_ins() -> None:
    """Imports each of devmem's modules that has a stand-in, or waits for the thread that is."""
    for stand_in in _STAND_INS:  # which may grow meanwhile
        name = stand_in.stands_for
        if not stand_in.has_given_way and (name.startswith("devmem.") or sys.modules.get(name)):
            _unless_gone(stand_in.give_way)


def _unless_gone(function: Callable[..., object], *arguments: object) -> None:
    """Calls a function that imports, and ignores files that have been removed."""
    try:  # noqa: SIM105 (contextlib is slow to import)
        function(*arguments)
    except ImportError:
        pass
