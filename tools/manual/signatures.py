"""Signatures as a user would write them: with public names, and no alias or type variable."""

from __future__ import annotations

import inspect
import re
import typing
from typing import Any

from sphinx.util.typing import stringify_annotation

import public_api


def of_function(function: Any, owner: Any = None, skip: int = 0) -> str:
    """`skip` counts the first parameters that the caller does not give."""
    hints = {key: of_type(it, owner) for key, it in typing.get_type_hints(function).items()}
    parameters = [
        it.replace(annotation=_source(hints.get(it.name)), default=_default(it.default))
        for it in list(inspect.signature(function).parameters.values())[skip:]
        if it.name[0] != "_"
    ]
    returned = None if function.__name__ in ("__init__", "__new__") else hints.get("return")
    if returned and hasattr(function, "__wrapped__"):  # by `contextmanager`
        returned = returned.replace("Iterator[", "ContextManager[")
    return str(inspect.Signature(parameters, return_annotation=_source(returned)))


def of_class(kind: Any) -> str:
    """Nothing for a class that users do not call."""
    if not public_api.is_called_by_users(kind):
        return ""
    if hasattr(kind, "_fields"):
        return f"({', '.join(kind._fields)})"
    return of_function(maker, kind, skip=1) if (maker := public_api.maker(kind)) else ""


def of_type(hint: Any, owner: Any = None) -> str:
    def shorten(found: re.Match[str]) -> str:
        path, name = found[0], found[0].rpartition(".")[2]
        if name == "_Self":
            return str(owner.__name__)
        if path.startswith("devmem."):
            return name if public_api.is_public_class(path) else "Any"
        return path if path.startswith(("numpy.", "logging.", "devmem_raw.")) else name

    text = stringify_annotation(hint, "fully-qualified").replace("[[...],", "[...,")
    text = re.sub(r"(numpy\.(?:ndarray|dtype))\[(?:[^][]|\[[^][]*\])*\]", r"\1", text)
    return re.sub(r"\w+(\.\w+)+|_Self", shorten, text).replace("SupportsIndex", "int")


def _default(value: Any) -> Any:
    if value is inspect.Parameter.empty:
        return value
    return _source(public_api._literal(value))


def _source(text: str | None) -> Any:
    return public_api._Source(text) if text else inspect.Parameter.empty
