"""Signatures as a user would write them: with public names, and no alias or type variable."""

from __future__ import annotations

import enum
import inspect
import re
import typing
from typing import Any

from sphinx.util.typing import stringify_annotation

import public_api

_THINGS = [public_api.resolve(it) for it in public_api.public_names()]
CLASSES = [it for it in _THINGS if inspect.isclass(it)]


def of_function(function: Any, owner: Any = None, skip: int = 0) -> str:
    """`skip` counts the first parameters that the caller does not give."""
    hints = {key: of_type(it, owner) for key, it in typing.get_type_hints(function).items()}
    parameters = [
        it.replace(annotation=_source(hints.get(it.name)), default=_default(it.default))
        for it in list(inspect.signature(function).parameters.values())[skip:]
        if it.name[0] != "_"
    ]
    returned = None if function.__name__ in ("__init__", "__new__") else hints.get("return")
    return str(inspect.Signature(parameters, return_annotation=_source(returned)))


def of_class(kind: Any) -> str:
    """Nothing for a class that only devmem can make, or that class methods make."""
    makers = (
        getattr(base, name)
        for base in filter(public_api.is_ours, kind.__mro__)
        for name in ("__init__", "__new__")
        if name in vars(base)
    )
    maker = next(makers, None)
    if not maker or issubclass(kind, enum.Enum) or getattr(kind, "_is_protocol", False):
        return ""
    if hasattr(kind, "_fields"):
        return f"({', '.join(kind._fields)})"
    paths = re.findall(r"devmem\.[\w.]+", str(typing.get_type_hints(maker)))
    signature = of_function(maker, kind, skip=1)
    only_raises = signature == "(*args: object, **kwargs: object)"
    return signature if all(map(_is_public, paths)) and not only_raises else ""


def of_type(hint: Any, owner: Any = None) -> str:
    def shorten(found: re.Match[str]) -> str:
        path, name = found[0], found[0].rpartition(".")[2]
        if name == "_Self":
            return str(owner.__name__)
        if path.startswith("devmem."):
            return name if _is_public(path) else "Any"
        return path if path.startswith(("numpy.", "logging.", "devmem_raw.")) else name

    text = stringify_annotation(hint, "fully-qualified").replace("[[...],", "[...,")
    text = re.sub(r"(numpy\.(?:ndarray|dtype))\[(?:[^][]|\[[^][]*\])*\]", r"\1", text)
    return re.sub(r"\w+(\.\w+)+|_Self", shorten, text).replace("SupportsIndex", "int")


def _is_public(path: str) -> bool:
    return any(path == f"{it.__module__}.{it.__qualname__}" for it in CLASSES)


def _default(value: Any) -> Any:
    if value is inspect.Parameter.empty:
        return value
    return _source(public_api._literal(value))


def _source(text: str | None) -> Any:
    return public_api._Source(text) if text else inspect.Parameter.empty
